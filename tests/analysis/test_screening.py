import pandas as pd
import pytest

import oddsbox as ob
from oddsbox.analysis.screening import row_labels, verdict_tally
from oddsbox.data.columns import find_columns

ROWS = [
    ((38, 55, 17, 52), "greater"),
    ((17, 52, 38, 55), "less"),
    ((0, 500, 100, 500), "less"),  # no events where a hundred were expected is a finding
    ((30, 100, 0, 100), "greater"),
    ((50, 100, 50, 100), "inconclusive"),
    ((9, 9, 6, 10), "depends on prior"),
    ((0, 100, 0, 100), "no events observed"),
    (("0", 100, 3, 100_000), "no events observed"),
    ((0, None, 0, 100), "problem"),
]


def test_every_row_is_counted_once():
    frame = pd.DataFrame([counts for counts, _ in ROWS], columns=["ai", "n1i", "ci", "n2i"], index=[7] * 9)
    tally = verdict_tally(ob.analyze_many(frame), find_columns(frame))
    assert tally.to_dict() == pd.Series([name for _, name in ROWS]).value_counts().to_dict()


def test_headings_without_rows_are_kept():
    frame = pd.DataFrame({"a": [-1], "b": [1], "c": [1], "d": [1]})
    assert verdict_tally(ob.analyze_many(frame), find_columns(frame)).tolist() == [0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({}, ["row 0", "row 1", "row 2"]),
        ({"outcome": [1, 1, 1], "kind": list("xxy"), "name": list("pqr")}, ["p", "q", "r"]),
        ({"drug": list("xxy"), "event": ["p", "q", "q"]}, ["x, p", "x, q", "y, q"]),
        ({"year": [1984, None, 1995.5]}, ["1984.0", "row 1", "1995.5"]),
    ],
)
def test_rows_are_named_by_the_columns_that_tell_them_apart(labels, expected):
    frame = pd.DataFrame(labels | dict.fromkeys("abcd", (1, 2, 3)))
    assert row_labels(frame, find_columns(frame), [0, 1, 2]) == expected
