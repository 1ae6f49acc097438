import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from oddsbox.data.columns import CELLS, TOTALS, find_columns
from oddsbox.data.counts import Kind, read_counts, read_rows
from oddsbox.data.revman import outcomes

REVMAN = """\
Comparison Number,Outcome Number,Subgroup Number,Name,Data Type,Events 1,SD 1,Total 1,Events 2,Total 2,df
1,0,0,Drug v placebo,,,,,,,
1,1,0,Death,DIC,1,,30,3,32,1
1,1,1,Adults,,1,,30,3,32,1
1,1,1,First,,1,0,10,3,11,
1,1,1,Second,,0,0,20,0,21,
1,2,0,Pain,CON,0,,10,0,11,0
1,2,0,First,,0,1.5,10,0,11,
"""


def read(frame):
    return read_counts(frame, find_columns(frame))


@pytest.mark.parametrize(
    "dtype", ["uint8", "int32", "float32", "Int64", "Float32", object, str, "string", "category"]
)
def test_any_dtype_and_index(dtype):
    frame = pd.DataFrame([[1, 10, 2, 200], [5, 4, 0, 1]], columns=TOTALS, index=["x", "x"]).astype(dtype)
    before = frame.copy()
    counts, problems = read(frame)
    np.testing.assert_array_equal(counts, [[1, 9, 2, 198], [np.nan] * 4])
    assert problems[0] is None
    assert problems[1].startswith("'events1' is above 'total1'")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (-1, "negative"),
        (None, "missing"),
        (pd.NA, "missing"),
        ("NA", "missing"),
        ("", "missing"),
        (np.inf, "infinite"),
        (2e12, "too large"),
        (1e-13, "too small"),
        (True, "not a number"),
        ("many", "not a number"),
        ("1_2", "not a number"),
        ([1], "not a number"),
    ],
)
def test_a_bad_row_does_not_spoil_the_others(cell, cause):
    cells = pd.Series([1, cell, " 12.0", Decimal("2.5")], dtype=object)
    counts, problems = read(pd.DataFrame({"events1": cells, "total1": cells, "events2": 3, "total2": 7}))
    np.testing.assert_array_equal(counts, [[1, 0, 3, 4], [np.nan] * 4, [12, 0, 3, 4], [2.5, 0, 3, 4]])
    assert problems[1].startswith(f"'events1' is {cause}")
    assert list(problems[[0, 2, 3]]) == [None] * 3


def test_no_rows():
    counts, problems = read(pd.DataFrame(columns=TOTALS))
    assert (counts.shape, problems.shape) == ((0, 4), (0,))


@pytest.mark.parametrize("dropped", [[], ["df"], ["SD 1"], ["Data Type"]])
@pytest.mark.parametrize("options", [{}, {"dtype": str, "keep_default_na": False}])
def test_only_revmans_trials_are_tables(dropped, options):
    counts, problems = read(pd.read_csv(io.StringIO(REVMAN), **options).drop(columns=dropped))
    assert [problem is None for problem in problems] == [False, False, False, True, True, False, False]
    assert counts[3:5].tolist() == [[1, 9, 3, 8], [0, 20, 0, 21]]
    assert "heading" in problems[0] and "pooled" in problems[2] and "continuous" in problems[6]


@pytest.mark.parametrize("dropped", [[], ["df"]])
def test_revmans_trials_on_their_own(dropped):
    assert list(read(pd.read_csv(io.StringIO(REVMAN)).drop(columns=dropped)[3:5])[1]) == [None, None]


def test_revman_web():
    names = ["Experimental cases", "Experimental N", "Control cases", "Control N", "Experimental SD"]
    _, problems = read(pd.DataFrame([[0, 9, 0, 9, None], [0, 9, 0, 9, 1.5]], columns=names))
    assert problems[0] is None and "continuous" in problems[1]


@pytest.mark.parametrize(
    ("label", "last", "refused"), [("Total", 3, True), ("Total", 4, False), ("C", 3, False)]
)
def test_a_closing_total(label, last, refused):
    frame = pd.DataFrame({"study": ["A", "B", label]} | {cell: [1, 2, last] for cell in CELLS})
    assert [problem is not None for problem in read(frame)[1]] == [False, False, refused]


@pytest.mark.parametrize(
    ("text", "count"), [("1,200", 1200), ("1 200", 1200), ("12 (30%)", 12), ("1.2000", 1.2), ("1.200", None)]
)
def test_text_in_a_frame(text, count):
    counts, problems = read(pd.DataFrame({"a": [text], "b": 1, "c": 1, "d": 1}))
    assert counts[0, 0] == count if count else "ambiguous" in problems[0]


def test_subtotals():
    labels = ["A", "B", "Subtotal (95% CI)", "C", "Subtotal (95% CI)", "Total (95% CI)"]
    frame = pd.DataFrame({"study": labels} | {cell: [1, 2, 3, 5, 5, 8] for cell in CELLS})
    assert [problem is None for problem in read(frame)[1]] == [True, True, False, True, False, False]


def test_kinds_of_row():
    frame = pd.read_csv(io.StringIO(REVMAN + "1,1,1,Third,,,0,9,1,9,\n1,1,1,Fourth,,,0,9,10,9,\n"))
    kinds = [Kind(kind).name for kind in read_rows(frame, find_columns(frame)).kinds]
    assert kinds == [*["SUMMARY"] * 3, *["TABLE"] * 2, *["NOT_BINARY"] * 2, "MISSING", "INVALID"]
    assert outcomes(frame).tolist()[3:7] == ["1.1 Death"] * 2 + ["1.2 Pain"] * 2


WEB = """\
Analysis group,Analysis number,Analysis name,Study,GIV SE,\
Experimental cases,Experimental N,Control cases,Control N
1,1,Death,Ash,0,3,9,1,9
1,1,Death,Elm,0,0,9,0,9
1,2,Survival,Ash,"0,25",0,9,0,9
1,2,Survival,Elm,0,0,9,0,9
"""


def test_revman_web_s_other_rows():
    frame = pd.read_csv(io.StringIO(WEB))
    assert [problem is None for problem in read(frame)[1]] == [True, True, False, False]
    assert outcomes(frame).tolist() == ["1.1 Death"] * 2 + ["1.2 Survival"] * 2
    assert all("pooled" in problem for problem in read(frame.drop(columns="Study"))[1])
