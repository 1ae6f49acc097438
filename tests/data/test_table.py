import dataclasses
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from oddsbox.data.table import MAX_COUNT, Table, as_table

ECMO = Table.from_totals(9, 9, 6, 10, groups=("ECMO", "conventional"), event="survival")


def test_totals_become_cells():
    assert ECMO.counts == (9, 0, 6, 4)
    assert ECMO.totals == (9, 10)


@pytest.mark.parametrize(
    "kind", [int, float, np.uint8, np.int32, np.float32, np.longdouble, Decimal, Fraction]
)
def test_any_number_type_becomes_a_float(kind):
    table = Table(*map(kind, (200, 100, 0, 7)))
    assert table.totals == (300, 7)
    assert {type(count) for count in table.counts} == {float}


def test_counts_are_never_altered():
    assert Table(0.1, 1e-12, MAX_COUNT, 0).counts == (0.1, 1e-12, 1e12, 0)


def test_a_table_is_a_value():
    assert {Table(1, 2, 3, 4), Table(1.0, 2, 3, 4, left_out=5)} == {Table(1, 2, 3, 4)}
    assert pickle.loads(pickle.dumps(ECMO)) == ECMO == eval(repr(ECMO))
    with pytest.raises(dataclasses.FrozenInstanceError):
        ECMO.a = 1


def test_text():
    assert repr(Table(1, 2.5, 3, 40)) == "Table(1, 2.5, 3, 40)"
    assert str(ECMO) == "survival: ECMO 9/9 v conventional 6/10"


@pytest.mark.parametrize(
    ("count", "error", "cause"),
    [
        (-1, ValueError, "negative"),
        (np.nan, ValueError, "missing"),
        (None, ValueError, "missing"),
        (pd.NA, ValueError, "missing"),
        (np.inf, ValueError, "infinite"),
        (1.1e12, ValueError, "too large"),
        pytest.param(10**400, ValueError, "too large", id="huge"),
        (1e-13, ValueError, "too small"),
        (True, TypeError, "not a number"),
        (np.True_, TypeError, "not a number"),
        ("12", TypeError, "not a number"),
        (1j, TypeError, "not a number"),
    ],
)
def test_a_bad_count_is_named_with_its_cure(count, error, cause):
    with pytest.raises(error, match=f"^c = .* is {cause}: give"):
        Table(1, 2, count, 4)
    with pytest.raises(error, match=f"^total1 = .* is {cause}: give"):
        Table.from_totals(0, count, 3, 4)
    with pytest.raises(error, match=cause):
        as_table([[1, 2], [count, 4]])


def test_events_above_the_total():
    with pytest.raises(ValueError, match="events2 = 5 is above total2 = 4"):
        Table.from_totals(1, 2, np.uint8(5), np.uint8(4))


@pytest.mark.parametrize("groups", ["ab", ("a",), ("a", "a"), ("a", "b", "c"), None])
def test_groups_are_two_names(groups):
    with pytest.raises(ValueError, match="two different names"):
        Table(1, 2, 3, 4, groups=groups)


@pytest.mark.parametrize("make", [list, np.array, pd.DataFrame, lambda x: pd.DataFrame(x, dtype="Int32")])
def test_unlabelled_tables(make):
    assert as_table(make([[1, 2], [3, 4]])) == Table(1, 2, 3, 4)


def test_a_frame_keeps_its_labels():
    assert as_table(ECMO) is ECMO
    assert as_table(ECMO.to_frame()) == ECMO


@pytest.mark.parametrize(
    ("obj", "error", "cause"),
    [
        ([1, 2, 3, 4], ValueError, r"shape \(4,\)"),
        ([[1, 2], [3]], ValueError, "2×2"),
        ("1/2 3/4", TypeError, "received str"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 2), ValueError, "missing"),
        (pd.DataFrame({"deaths": [1, 2], "Total": [10, 20]}), ValueError, "from_totals"),
    ],
)
def test_what_is_not_a_table(obj, error, cause):
    with pytest.raises(error, match=cause):
        as_table(obj)


def test_a_table_does_not_need_pandas():
    code = "import sys, oddsbox.data.table as t; t.Table(1, 2, 3, 4); sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_tables_add_if_their_labels_agree():
    named = Table(1, 2, 3, 4, ("drug", "placebo"), "death", left_out=2, missing=(1, 0))
    total = Table(10, 20, 30, 40) + named + named
    assert total == Table(12, 24, 36, 48, ("drug", "placebo"), "death")
    assert (total.left_out, total.missing) == (4, (2, 0))
    with pytest.raises(ValueError, match="the same groups, in one order"):
        named + Table(1, 2, 3, 4, ("placebo", "drug"))
