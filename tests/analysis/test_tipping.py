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


@pytest.mark.parametrize(
    ("family", "own", "axis"),
    [
        (lambda sd: ob.Normal(0, sd), ob.Normal.panel(2), "sd"),
        (lambda sd: ob.Normal(0, sd, on="rr"), ob.Normal(1, (1, 2), on="rr"), "sd"),
        (lambda epsilon: ob.Contaminated(ob.Beta(1, 1), epsilon), 0.5, "ε"),
        (lambda ratio: ob.DensityRatio(ob.Beta(1, 1), ratio), 2, "ratio"),
        (lambda weight: ob.Mixture(ob.Normal(0, 0.05), ob.Normal(0, 2), weight), (0.1, 0.2), "weight"),
        (lambda strength: ob.Beta.from_mean((0.2, 0.4), strength), 2, "strength"),
        (ob.Dirichlet, ob.Kumaraswamy(1, 2), "strength"),
    ],
)
def test_each_set_tips_along_its_own_axis(family, own, axis):
    point = ob.analyze(MAMMOGRAPHY, own if isinstance(own, ob.PriorSet) else family(own)).tipping_point()
    assert (point.axis, point.verdict) == (axis, "greater")
    for priors in (family(point.value), point.prior):
        assert ob.analyze(MAMMOGRAPHY, priors).probability(1).lower == approx(0.975, abs=1e-8)


def test_a_verdict_that_is_lost_and_won_again_is_followed_all_the_way():
    # A little of this history pulls the controls' risk up, and much of it pins that risk down.
    def borrowing(weight):
        return ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(3000, 10_000, weight))

    table = ob.Table.from_totals(400, 1200, 0, 10)
    point = ob.analyze(table, borrowing(0.5)).tipping_point()
    (start, lost), (won, end) = point.holds
    assert (start, lost, end) == (0, point.value, 1)
    near = [0.99 * lost, 1.01 * lost, 0.99 * won, 1.01 * won]
    verdicts = [ob.analyze(table, borrowing(weight)).verdict() for weight in near]
    assert verdicts == ["greater", "inconclusive", "inconclusive", "greater"]
