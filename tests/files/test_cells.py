from datetime import datetime

import pandas as pd
import pytest

from oddsbox.data.cells import as_label
from oddsbox.files.decimals import parse_counts


def parse(cells, decimal=None, has_commas=False):
    return parse_counts(pd.DataFrame({"a": cells}), decimal, has_commas)["a"].tolist()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12.0", 12),
        ("12,5", 12.5),
        ("0.125", 0.125),
        ("1234.567", 1234.567),
        ("1.234.567", 1234567),
        ("1,234.5", 1234.5),
        ("1'200", 1200),
        ("1\u202f200,5", 1200.5),
        ("1,23,456", 123456),
        ("6,4E+07", 6.4e7),
        ("−3", -3),
        ("1,2,3", "1,2,3"),
        ("12%", "12%"),
        ("1 2", "1 2"),
        ("-", "-"),
    ],
)
def test_spellings(text, value):
    assert parse([text]) == [value]


def test_other_counts_show_that_a_count_is_whole_but_never_a_fraction():
    assert parse(["1.200", "2,5"], has_commas=True) == [1200, 2.5]
    with pytest.raises(ValueError, match=r"'1\.200' is ambiguous.*'2\.5'"):
        parse(["1.200", "2.5"])


def test_between_commas_only_a_point_is_in_doubt():
    assert parse(["1,200"], has_commas=True) == [1200]
    assert parse(["1.200"], ".", has_commas=True) == [1.2]
    with pytest.raises(ValueError, match=r"row 1, .*'1\.200' is ambiguous"):
        parse(["1,200", "1.200"], has_commas=True)


@pytest.mark.parametrize("cells", [["1.200"], ["1,200", "7"], ["1.200", "2.5", "2,5"]])
def test_ambiguous_counts(cells):
    with pytest.raises(ValueError, match="ambiguous"):
        parse(cells)


def test_labels():
    cells = [7.0, 1.5, " 007 ", None, datetime(2020, 1, 2)]
    assert list(map(as_label, cells)) == ["7", "1.5", "007", "", "2020-01-02"]
