import math

import pytest

import oddsbox as ob
from oddsbox.report import empty_cells
from oddsbox.rounding import rounded


def test_a_note_names_the_empty_cells_and_a_cure_that_works():
    table = ob.Table(9, 0, 0, 4)
    [note] = empty_cells.notes(ob.analyze(table))
    assert "cell b (group 1, not event) and cell c (group 2, event) are empty" in note
    assert "from 0.5 to 2, gives a finite bound on the interval" in note
    assert math.isfinite(ob.analyze(table, ob.Beta((0.5, 2), (0.5, 2))).interval().upper)


@pytest.mark.parametrize(("value", "shown"), [(1.096, ["1.09", "1.10", "1.10"]), (-0.5, ["-0.5"] * 3)])
def test_rounding_down_to_the_nearest_and_up(value, shown):
    assert [rounded(value, side, 3) for side in (-1, 0, 1)] == shown
