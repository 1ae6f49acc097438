import pandas as pd
import pytest

from oddsbox.data.table import Table

ARMS = ["drug"] * 3 + ["control"] * 7
DIED = ["yes", "no", "no"] + ["yes"] * 3 + ["no"] * 4


def tabulate(arms=ARMS, died=DIED, dtype=None, **names):
    frame = pd.DataFrame({"arm": arms, "died": died}, index=[0] * len(arms), dtype=dtype)
    defaults = {"group": "arm", "outcome": "died", "event": "yes", "reference": "control"}
    return Table.from_records(frame, **defaults | names)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_the_user_orients_the_table(dtype):
    assert tabulate(dtype=dtype) == Table(1, 2, 3, 4, ("drug", "control"), "yes")
    assert tabulate(dtype=dtype, event="no", reference="drug") == Table(4, 3, 2, 1, ("control", "drug"), "no")


def test_missing_rows_are_counted():
    table = tabulate([*ARMS, None, "drug", "drug"], [*DIED, "yes", None, " "])
    assert (table.counts, table.left_out) == ((1, 2, 3, 4), 3)
    assert str(table).endswith("(3 left out as missing)")


@pytest.mark.parametrize(("yes", "no", "event"), [(1.0, 0.0, 1), (True, False, True)])
def test_coded_outcomes(yes, no, event):
    assert tabulate(died=[yes if x == "yes" else no for x in DIED], event=event).counts == (1, 2, 3, 4)


def test_everyone_may_have_the_event():
    assert tabulate(died=["yes"] * 10).counts == (3, 0, 7, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"arms": ["other", *ARMS[1:]]}, "must hold two groups"),
        ({"arms": ["control"] * 10}, "must hold two groups"),
        ({"event": "Yes"}, "event 'Yes' does not occur in column 'died', which holds 'yes', 'no'"),
        ({"reference": "placebo"}, "reference 'placebo' does not occur"),
        ({"died": ["lost", *DIED[1:]]}, "not clear who was free"),
        ({"died": ["yes", "Yes"] * 5}, "not clear who was free"),
        ({"died": ["yes", "unknown"] * 5}, "not clear who was free"),
        ({"group": "rx"}, "no columns are named 'rx'.*'arm', 'died'"),
        ({"group": "died"}, "two different columns"),
    ],
)
def test_doubtful_records_are_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        tabulate(**change)
