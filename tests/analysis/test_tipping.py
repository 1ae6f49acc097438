import math

import pytest
from pytest import approx

import oddsbox as ob

MAMMOGRAPHY = ob.Table.from_totals(54, 122, 14, 65)


@pytest.mark.parametrize(
    ("totals", "want"),
    [((54, 122, 14, 65), 8.236038), ((52, 307, 27, 295), 7.612821), ((27, 295, 52, 307), 7.612821)],
)
def test_known_tipping_points(totals, want):
    assert ob.tipping_point(ob.Table.from_totals(*totals)).value == approx(want, abs=1e-6)


@pytest.mark.parametrize(("measure", "threshold"), [("or", 1.2), ("rd", -0.1)])
def test_the_verdict_turns_at_the_tipping_point(measure, threshold):
    point = ob.tipping_point(MAMMOGRAPHY, measure, threshold, level=0.9)
    before, after = (
        ob.analyze(MAMMOGRAPHY, ob.Dirichlet(point.value * step), measure) for step in (0.9999, 1.0001)
    )
    assert (before.verdict(threshold, 0.9), after.verdict(threshold, 0.9)) == ("greater", "depends on prior")
    assert ob.analyze(MAMMOGRAPHY, point.prior, measure).cdf(threshold).upper == approx(0.05, abs=1e-9)


def test_there_is_nothing_to_tip_without_a_conclusion():
    point = ob.tipping_point(ob.Table(5, 5, 4, 6))
    assert (point.value, point.prior) == (0, None)


def borrowing(events):
    return lambda weight: ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(events, 300, (0, weight)))


def test_a_growing_range_of_borrowing_weights():
    point = ob.tipping_point(MAMMOGRAPHY, family=borrowing(150), within=(0, 1))
    assert point.prior.second.weight == point.value
    assert ob.analyze(MAMMOGRAPHY, point.prior).cdf(1).upper == approx(0.025, abs=1e-9)


def test_it_says_so_when_nothing_in_the_range_tips_it():
    point = ob.tipping_point(MAMMOGRAPHY, family=borrowing(45), within=(0, 1))
    assert (point.value, point.prior) == (math.inf, None)
    assert "nothing from 0 to 1 tips" in repr(point)
