"""Designs against the verdict of every table, summed by SciPy's binomial distribution."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import beta, binom, hypergeom, norm

import oddsbox as ob
from oddsbox.analysis.design.judge import Judge

# Under this set, P(effect > 0) is at least one less Fisher's one-sided p-value (Altham 1969).
FISHER = ob.Beta.from_mean((0, 1), 1)
UNIFORM, HISTORY = ob.Beta(1, 1), ob.Beta.from_history(30, 100, (0, 1))
MIXTURE = ob.Arms(UNIFORM, ob.Mixture(ob.Beta(11, 32), UNIFORM, (0.5, 0.9)))
LOGLINEAR = ob.LogLinear([0, 0, 0.3], np.eye(3))


def by_fisher(n1, n2):
    """Whether each table (a, c) is "greater"."""
    a, c = np.indices((n1 + 1, n2 + 1))
    return hypergeom.sf(a - 1, n1 + n2, a + c, n1) <= 0.025


def chance(happens, first, second):
    n1, n2 = np.subtract(happens.shape, 1)
    return binom.pmf(np.arange(n1 + 1), n1, first) @ happens @ binom.pmf(np.arange(n2 + 1), n2, second)


def enumerated(sizes, *question):
    a, c = np.indices(np.add(sizes, 1)).reshape(2, -1)
    tables = pd.DataFrame({"events1": a, "total1": sizes[0], "events2": c, "total2": sizes[1]})
    verdicts = ob.analyze_many(tables, *question, n_jobs=1)["verdict"].fillna("inconclusive")
    return verdicts.to_numpy(str).reshape(np.add(sizes, 1))


@pytest.mark.parametrize(
    ("priors", "measure", "threshold", "sizes"),
    [
        (ob.Dirichlet(2), "or", None, (40, 37)),
        (ob.Dirichlet(2), "rd", -0.1, (9, 12)),
        (ob.Dirichlet((1, 4), [0, (0.2, 0.6), 0, (0.4, 0.8)]), "or", 2, (8, 6)),
        (ob.Dirichlet(1), "or", None, (1, 70)),
        (ob.Kumaraswamy((0.5, 2), (0.5, 2)), "rr", 1.25, (14, 9)),
        (ob.Beta((0.5, 9), (0.5, 9)), "log_or", None, (12, 15)),
        (FISHER, "log_rr", 0.2, (11, 7)),
        (ob.Arms(UNIFORM, HISTORY), "or", None, (9, 10)),
        (MIXTURE, "rd", 0.1, (12, 9)),
        (ob.NearIgnorance(1), "rr", None, (9, 8)),
        (ob.NearIgnorance(2.5), "rd", 0.3, (12, 10)),
        (ob.NearIgnorance((0.5, 1.5)), "or", None, (7, 8)),
        (ob.Normal((-0.5, 0.5), (0.5, 2)), "or", None, (7, 6)),
        (ob.Normal(1, 0.2), "rr", 1.5, (9, 8)),
        (ob.Normal(0.2, 1, on="rr"), "rr", 0.8, (8, 7)),
        (ob.Normal(0.2, 1, on="rr"), "or", 2, (6, 7)),
        (ob.Normal(0.2, 1, on="rr"), "rd", 0.1, (5, 6)),
        (ob.Normal(-0.7, 0.1, on="rr"), "rd", -0.2, (8, 6)),
        (ob.Mixture(ob.Normal(1, 0.2), ob.Normal(0, 2), 0.8), "or", None, (8, 8)),
        (LOGLINEAR, "or", 1.5, (6, 5)),
        (ob.LogLinear([0, 0, (-0.3, 0.3)], np.eye(3)), "or", None, (5, 4)),
        (ob.LogLinear([(-1, 1), 0, (-0.3, 0.3)], np.eye(3) + 0.3), "or", None, (7, 6)),
        (LOGLINEAR, "rd", 0.1, (4, 4)),
        ([ob.Beta.from_mean((0.2, 0.5), (1, 9)), ob.Beta(3, 1), ob.Dirichlet(1)], "rd", 0.1, (36, 34)),
        (ob.Contaminated(ob.Beta((1, 3), 1), 0.05), "or", None, (20, 18)),
        (ob.AnyOf([UNIFORM, ob.NearIgnorance(1)]), "rr", 1.5, (9, 8)),
        (ob.DensityRatio(ob.Beta((1, 2), 1), 2), "rd", None, (7, 6)),
        (ob.Contaminated(ob.Beta(9, 1), 0.1), "or", None, (13, 12)),
        (ob.Contaminated(ob.Beta(9, 1), 0.1), "rd", 0.1, (8, 7)),
        (ob.Contaminated(ob.Normal(0, 1), 0.05), "or", 1.5, (8, 7)),
    ],
    ids=str,
)
def test_boundary_agrees_with_full_enumeration(priors, measure, threshold, sizes):
    every = enumerated(sizes, priors, measure, 0.7, threshold)
    plan = ob.design(*sizes, priors, measure=measure, threshold=threshold, level=0.7)
    for verdict, found in plan.chances(0.02, 0.4).items():  # from a part of the tables only
        assert found == pytest.approx(chance(every == verdict, 0.02, 0.4), abs=1e-11)
    runs = plan.boundary()
    spelt_out = runs["verdict"].repeat(runs["events1_to"] - runs["events1_from"] + 1)
    assert spelt_out.tolist() == every.T.ravel().tolist()
    assert len(set(every.ravel())) > 1


@pytest.mark.parametrize("risks", [(0.33, 0.24), (0, 0), (1, 0), (1, 1), (0.004, 1e-9), (0.97, 0.9)])
def test_chances_are_those_of_fishers_test(risks):
    chances = ob.design(700, 310, FISHER).chances(*risks)
    assert chances["greater"] == pytest.approx(chance(by_fisher(700, 310), *risks), abs=1e-11)
    assert chances.sum() == pytest.approx(1, abs=1e-11)


@pytest.mark.parametrize("priors", [ob.Dirichlet(2), ob.NearIgnorance((1, 2))], ids=str)
def test_tables_judged_are_in_proportion_to_the_size(monkeypatch, priors):
    judged, tails = set(), Judge.tails
    monkeypatch.setattr(
        Judge,
        "tails",
        lambda self, a, c, cut: judged.update(zip(a, c, strict=True)) or tails(self, a, c, cut),
    )
    ob.design(600, 600, priors).boundary()
    assert len(judged) < 20 * 600


@pytest.mark.parametrize(
    ("measure", "threshold", "first", "within", "most"),
    [
        ("or", None, lambda risk: risk, (0, 1), 1),
        ("or", 3, lambda risk: expit(logit(risk) + np.log(3)), (0.1, 0.4), 0.4),
        ("rr", 1.25, lambda risk: 1.25 * risk, (0, 1), 0.8),
        ("rd", 0.1, lambda risk: risk + 0.1, (0.2, 1), 0.9),
    ],
)
def test_greatest_type_one_error(measure, threshold, first, within, most):
    every = enumerated((23, 17), ob.Beta(0.5, 0.5), measure, 0.95, threshold)
    plan = ob.design(23, 17, ob.Beta(0.5, 0.5), measure=measure, threshold=threshold)
    risks = np.linspace(within[0], most, 4001)
    chances = binom.pmf(np.c_[0:24], 23, np.minimum(first(risks), 1)), binom.pmf(np.c_[0:18], 17, risks)
    for name, (error, risk1, risk2) in plan.type_one_error(within=within).iterrows():
        wrong = np.isin(every, ["greater", "less"] if name == "either" else name)
        assert -1e-11 < error - np.einsum("ar,ac,cr->r", chances[0], wrong, chances[1]).max() < 1e-6
        assert (error, risk1) == pytest.approx((chance(wrong, risk1, risk2), first(risk2)), abs=1e-11)


def test_a_margin_on_the_rd_under_a_prior_on_the_rr_needs_no_census():
    plan = ob.design(900, 900, ob.Normal(0, 1, on="rr"), measure="rd", threshold=0.05)
    wald = norm.cdf(0.05 / np.sqrt(2 * 0.21 / 900) - norm.ppf(0.975))
    assert plan.chances(0.3, 0.3)["less"] == pytest.approx(wald, abs=0.01)


def test_report_says_only_what_applies():
    page = ob.design(1, 9, UNIFORM).report(risks=(0.3, 0.3))
    assert "<h2>Design</h2>" in page and "no true claim" in page
    assert "depends on prior" not in page.lower() and "every prior" not in page
    assert "depends on prior" in ob.design(5, 5, [ob.Beta.from_mean(0, 1)]).report()


def test_prior_probability():
    normal = ob.design(9, 9, ob.Normal((-0.2, 0.3), 0.5), measure="rd").prior_probability()
    assert (normal.lower, normal.upper) == pytest.approx(norm.cdf([-0.4, 0.6]))
    both = ob.design(9, 9, [ob.Normal(0.2, 1, on="rr"), ob.Normal(-0.3, 1)]).prior_probability()
    assert (both.lower, both.upper) == pytest.approx(norm.cdf([-0.3, 0.2]))
    arms = ob.design(9, 9, ob.Arms(ob.Beta(2, 5), UNIFORM)).prior_probability()
    assert arms.lower == pytest.approx(beta.mean(2, 5))


@pytest.mark.parametrize(
    ("risks", "power", "allocation", "top"),
    [
        ((0.6, 0.2), 0.8, 1, 60),
        ((0.75, 0.25), 0.5, 0.7, 50),
        ((0.45, 0.1), 0.9, 2.5, 50),
        ((0.2, 0), 0.7, 1, 60),
    ],
)
def test_sample_size_against_the_power_of_every_size(risks, power, allocation, top):
    sizes = [(int(np.ceil(round(allocation * n, 9))), n) for n in range(1, top)]
    powers = np.array([chance(by_fisher(*each), *risks) for each in sizes])
    least, stays = np.argmax(powers >= power), np.flatnonzero(powers < power)[-1] + 1
    found = ob.sample_size(*risks, FISHER, power=power, allocation=allocation)
    assert (found.least, found.stays, found.claim) == (sizes[least], sizes[stays], "greater")
    assert (found.least_power, found.stays_power) == pytest.approx(powers[[least, stays]], abs=1e-11)


@pytest.mark.parametrize(
    ("priors", "risks", "claim"),
    [
        (ob.Beta.from_mean((0.1, 0.6), (1, 6)), (0.92, 0.08), "greater"),
        (ob.Contaminated(ob.Beta((1, 2), 1), 0.02), (0.05, 0.9), "less"),
    ],
    ids=str,
)
def test_sample_size_under_a_set_that_must_be_searched(priors, risks, claim):
    powers = np.array([chance(enumerated((n, n), priors) == claim, *risks) for n in range(1, 16)])
    least, stays = np.argmax(powers >= 0.8), np.flatnonzero(powers < 0.8)[-1] + 1
    found = ob.sample_size(*risks, priors)
    assert (found.least[1], found.stays[1]) == (least + 1, stays + 1)
    assert (found.least_power, found.stays_power) == pytest.approx(powers[[least, stays]], abs=1e-11)


def test_rounding_a_small_group_up_makes_teeth_in_a_large_trial():
    def power(n2):
        return ob.design(int(np.ceil(round(0.4 * n2, 9))), n2, FISHER).chances(0.0475012, 0.02)["greater"]

    found = ob.sample_size(0.0475012, 0.02, FISHER, power=0.9, allocation=0.4)
    sizes = np.arange(found.least[1] - 12, found.stays[1] + 12)
    reached = np.array([power(int(n2)) >= 0.9 for n2 in sizes])
    assert (found.least[1], found.stays[1]) == (sizes[reached][0], sizes[~reached][-1] + 1)


def test_an_optimistic_prior_has_power_at_once_and_loses_it():
    priors = ob.Arms(ob.Beta(3, 9), ob.Beta(9, 3))
    found = ob.sample_size(0.3, 0.6, priors, power=0.9)
    powers = [chance(enumerated((n, n), priors) == "less", 0.3, 0.6) for n in range(1, 24)]
    assert (found.claim, found.least) == ("less", (1, 1))
    assert found.stays[1] == np.flatnonzero(np.less(powers, 0.9))[-1] + 2 > 10


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ob.design(0, 5), "first group's size must be a whole number"),
        (lambda: ob.design(5, 5.5), "second group's size must be a whole number"),
        (lambda: ob.design(5, 5).chances(45, 0.3), "from 0 to 1; got 45. For 45%, give 0.45"),
        (lambda: ob.design(5, 5).chances(0.3, np.nan), "second group's risk must be a number"),
        (
            lambda: ob.design(5, 5, measure="rd", threshold=0.5).type_one_error(within=(0.6, 1)),
            "from 0 to 0.5",
        ),
        (lambda: ob.design(5, 5, ob.Contaminated(ob.Normal(0, 1), 0.1), measure="rd"), "only that can be"),
        (
            lambda: ob.design(9000, 9000, LOGLINEAR, measure="rd", threshold=0.1).chances(0.3, 0.3),
            "the limit is",
        ),
        (lambda: ob.sample_size(0.3, 0.3, LOGLINEAR, measure="rd", threshold=0.1), "the limit is"),
        (lambda: ob.sample_size(0.3, 0.3), "not beyond the threshold"),
        (lambda: ob.sample_size(0, 0, measure="rr", threshold=1.5), "risk ratio is not defined"),
        (
            lambda: ob.design(5, 5, ob.Normal(0, 1), measure="rd", threshold=0.1).prior_probability(),
            "flat on",
        ),
        (lambda: ob.sample_size(0.301, 0.3), "No size up to 100,000"),
        (lambda: ob.sample_size(0.4, 0.3, power=80), "give 0.8"),
        (lambda: ob.sample_size(0.4, 0.3, power=1), "between 0 and 1"),
        (lambda: ob.sample_size(0.4, 0.3, allocation=0), "allocation is the first"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
