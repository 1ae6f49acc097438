"""Contaminated sets, density ratio classes and unions, against random members that are built on a grid."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import integrate, optimize, special, stats

import oddsbox as ob
from oddsbox.priors.grammar import from_spec

TABLE, FLAT, BOX = ob.Table(7, 13, 4, 21), ob.Beta(1, 1), ob.Beta((1, 3), 2)
EFFECTS = {
    "or": lambda p, q: p / (1 - p) * (1 - q) / q,
    "log_rr": lambda p, q: np.log(p / q),
    "rd": lambda p, q: p - q,
}


def questions(measure):
    low, high = (1, 2.5) if measure == "or" else (0, 0.3)
    return {
        "mean": (),
        "variance": (),
        "cdf": (high,),
        "quantile": (0.975,),
        "probability": (low, high),
        "density": (high,),
        "expectation": (lambda x: np.abs(np.tanh(x - high)),),
    }


def ends(bounds):
    return bounds.lower, bounds.upper


@pytest.mark.parametrize("base", [BOX, ob.Normal((0, 1), 1)], ids=str)
@pytest.mark.parametrize(
    "around",
    [lambda base: ob.Contaminated(base, 0), lambda base: ob.DensityRatio(base, 1), lambda base: [base]],
)
def test_an_empty_neighbourhood_is_its_base(base, around):
    own, same = ob.analyze(TABLE, base), ob.analyze(TABLE, around(base))
    for name, given in questions("or").items():
        assert ends(getattr(same, name)(*given)) == ends(getattr(own, name)(*given))


@pytest.mark.parametrize("measure", EFFECTS)
@pytest.mark.parametrize(("epsilon", "ratio"), [(0.1, 1), (0, 4)])
def test_no_random_member_passes_a_bound_and_some_come_near(measure, epsilon, ratio):
    rng, risks = np.random.default_rng(5), (np.arange(300) + 0.5) / 300
    first, second = (each.ravel() for each in np.meshgrid(risks, risks))
    likelihood = stats.binom.pmf(7, 20, first) * stats.binom.pmf(4, 25, second)
    effect, asked = EFFECTS[measure](first, second), questions(measure)
    functions = {"mean": effect, "expectation": asked["expectation"][0](effect)}
    answers = []
    for _ in range(150):
        prior, points = (
            np.full(len(effect), (1 - epsilon) / len(effect)),
            rng.choice(len(effect), 2, p=(p := likelihood**0.5) / p.sum()),
        )
        prior[points] += epsilon * rng.dirichlet([0.2, 0.2])
        low, high = np.sort(effect[points])
        raised = [effect > low, (effect > low) & (effect <= high), first > second + rng.normal(0.2, 0.1)][
            rng.integers(3)
        ]
        mass = prior * likelihood * np.where(raised ^ (rng.random() < 0.5), ratio, 1)
        means = [mass @ each / mass.sum() for each in (*functions.values(), effect**2)]
        answers.append([*means[:2], means[2] - means[0] ** 2])
    result = ob.analyze(TABLE, ob.DensityRatio(ob.Contaminated(FLAT, epsilon), ratio), measure)
    for name, found in zip([*functions, "variance"], np.transpose(answers), strict=True):
        lower, upper = ends(getattr(result, name)(*asked[name]))
        assert lower <= found.min() < found.max() <= upper
        assert np.ptp(found) > 0.5 * (upper - lower)


def test_no_member_of_a_set_of_bases_passes_its_bounds():
    rng = np.random.default_rng(1)
    for around in (lambda base: ob.Contaminated(base, 0.05), lambda base: ob.DensityRatio(base, 2)):
        whole = ob.analyze(TABLE, around(BOX), "rd")
        for first, second in rng.uniform(1, 3, (4, 2)):
            one = ob.analyze(TABLE, around(ob.Arms(ob.Beta(first, 2), ob.Beta(second, 2))), "rd")
            for ask in (ob.Analysis.mean, ob.Analysis.interval):
                assert ask(whole).lower <= ask(one).lower < ask(one).upper <= ask(whole).upper


@pytest.mark.parametrize("measure", ["rd", "log_rr"])
def test_contaminated_means_and_variances_match_a_million_point_masses(measure):
    first, second = np.meshgrid(*[(np.arange(1000) + 0.5) / 1000] * 2)
    odds = 0.1 / 0.9 * stats.beta.pdf(first[:1], 8, 14) * stats.beta.pdf(second[:, :1], 5, 22)
    effect, share = EFFECTS[measure](first, second), odds / (1 + odds)
    mean, variance = np.average(effect, weights=odds), np.cov(effect.ravel(), aweights=odds.ravel(), ddof=0)

    def most_about(centre):
        return ((1 - share) * (variance + (mean - centre) ** 2) + share * (effect - centre) ** 2).max()

    means, least = (
        mean + share * (effect - mean),
        ((1 - share) * (variance + share * (effect - mean) ** 2)).min(),
    )
    most = optimize.minimize_scalar(most_about, bounds=(mean - 1, mean + 1), options={"xatol": 1e-7}).fun
    result = ob.analyze(TABLE, ob.Contaminated(FLAT, 0.1), measure)
    assert ends(result.mean()) == approx((means.min(), means.max()), abs=1e-4)
    assert ends(result.variance()) == approx((least, most), rel=2e-4)


def test_contamination_of_the_sign_has_a_closed_form():
    # The likeliest pair of equal risks is the pooled one, and the likeliest of all has the first greater.
    marginal, odds = special.beta(8, 14) * special.beta(5, 22), 0.1 / 0.9
    pooled, greatest = (11 / 45) ** 11 * (34 / 45) ** 34, 0.35**7 * 0.65**13 * 0.16**4 * 0.84**21
    chance = integrate.quad(lambda p: stats.beta.pdf(p, 8, 14) * stats.beta.cdf(p, 5, 22), 0, 1)[0]
    least, most = odds * pooled / marginal, odds * greatest / marginal
    want = chance / (1 + least), (chance + most) / (1 + most)
    assert ends(ob.analyze(TABLE, ob.Contaminated(FLAT, 0.1)).probability(1)) == approx(want, abs=1e-9)


@pytest.mark.parametrize("ratio", [3, 1e6])
def test_a_density_ratio_around_a_normal_distribution_has_closed_forms(ratio):
    result = ob.analyze(TABLE, ob.DensityRatio(ob.Normal(0, 1), ratio), "log_or").before()
    shift = optimize.brentq(lambda x: (ratio - 1) * (stats.norm.pdf(x) - x * stats.norm.sf(x)) - x, 0, 9)

    def variance(cut, factor):  # with the weight `factor` outside ±cut
        outside, gain = 2 * stats.norm.sf(cut), factor - 1
        return (1 + gain * (outside + 2 * cut * stats.norm.pdf(cut))) / (1 + gain * outside)

    cuts = [
        optimize.brentq(lambda x, k=k: variance(x, k) - x * x, 1e-3, 9, xtol=1e-14)
        for k in (1 / ratio, ratio)
    ]
    assert ends(result.mean()) == approx((-shift, shift), rel=1e-8)
    assert ends(result.variance()) == approx(np.square(cuts), rel=1e-7)
    assert result.cdf(0).lower == approx(1 / (1 + ratio))


@pytest.mark.parametrize(
    ("table", "priors", "measure"),
    [
        (TABLE, ob.Contaminated(ob.Kumaraswamy(2, 0.7), 0.1), "rd"),
        (TABLE, ob.Contaminated(ob.Normal(0, 1, on="rr"), 0.1), "log_rr"),
        (ob.Table(9, 0, 6, 4), ob.Contaminated(FLAT, 0.1), "or"),
        (ob.Table(3e8, 7e8, 3.0003e8, 7e8), ob.Contaminated(ob.Normal(1, 0.2), 0.1), "or"),
        (ob.Table(0, 15, 0, 15), ob.DensityRatio(ob.Beta(0.5, 0.5), 1e4), "rd"),
        (TABLE, ob.DensityRatio(ob.Mixture(ob.Normal(2, 0.2), ob.Normal(0, 2), 0.5), 3), "or"),
    ],
    ids=str,
)
def test_the_attaining_priors_give_their_bounds_and_can_be_saved(table, priors, measure):
    result = ob.analyze(table, priors, measure)
    for name, given in questions(measure).items():
        bounds = getattr(result, name)(*given)
        for bound, prior in zip(ends(bounds), (bounds.lower_prior, bounds.upper_prior), strict=True):
            assert from_spec(json.loads(json.dumps(prior.spec(), allow_nan=False))) == prior
            assert pickle.loads(pickle.dumps(prior)) == prior
            again = getattr(ob.analyze(table, prior, measure), name)(*given)
            assert ends(again) == approx((bound, bound), rel=1e-7, abs=1e-12)


def test_a_stepped_prior_answers_for_other_measures():
    prior = ob.Stepped(FLAT, "rd", [0.2], [1, 3])
    first, second = stats.beta(8, 14), stats.beta(5, 22)

    def mass(ratio):  # of first > ratio × second
        def inner(q):
            return second.pdf(q) * (first.sf(ratio * q) + 2 * first.sf(max(ratio * q, q + 0.2)))

        return integrate.quad(inner, 0, 1, points=[0.2, 0.5, 0.8], epsabs=1e-12)[0]

    assert ob.analyze(TABLE, prior, "rr").probability(2).lower == approx(mass(2) / mass(0), abs=1e-9)


def test_both_neighbourhoods_at_once_multiply_the_odds_and_widen_each():
    dirty = ob.Contaminated(FLAT, 0.05)
    one, both = (ob.analyze(TABLE, priors, "rd") for priors in (dirty, ob.DensityRatio(dirty, 2)))
    assert special.logit(both.cdf(0.1).upper) == approx(special.logit(one.cdf(0.1).upper) + np.log(2))
    mean = both.mean()
    assert ob.analyze(TABLE, mean.upper_prior, "rd").mean().lower == approx(mean.upper, abs=1e-9)
    assert mean.upper > max(one.mean().upper, ob.analyze(TABLE, ob.DensityRatio(FLAT, 2), "rd").mean().upper)
    twice = ob.analyze(TABLE, ob.Contaminated(dirty, 0.2)).mean()
    assert ends(twice) == approx(ends(ob.analyze(TABLE, ob.Contaminated(FLAT, 1 - 0.95 * 0.8)).mean()))


def test_contamination_reaches_infinity_only_where_the_likelihood_lets_it():
    priors = ob.Contaminated(ob.Beta(3, 3), 0.01)
    none, one = (ob.analyze(ob.Table(9, others, 6, 4), priors) for others in (0, 1))
    assert none.mean().upper == none.expected_log_or().upper == one.variance().upper == np.inf
    assert one.mean().upper < np.inf
    # This base can put nothing in a cell that has counts, so any point can take all the weight.
    assert ends(ob.analyze(TABLE, ob.Contaminated(ob.Dirichlet(2), 0.01)).probability(1)) == (0, 1)


def test_a_density_ratio_keeps_its_bases_proof():
    base, bounds = (
        ob.analyze(TABLE, each, "rd").cdf(0.1)
        for each in (ob.Dirichlet(2), ob.DensityRatio(ob.Dirichlet(2), 3))
    )
    assert bounds.standing == "proved"
    assert bounds.outer == approx(special.expit(special.logit(ends(base)) + np.log([1 / 3, 3])), abs=1.1e-6)


def test_a_union_names_the_part_that_attains_a_bound():
    table = ob.Table.from_totals(27, 295, 52, 307)
    panel, box = (
        ob.analyze(table, make(0.5)).probability(1) for make in (ob.Normal.panel, ob.Normal.spanning)
    )
    assert (round(panel.upper, 2), round(box.upper, 2), panel.upper_part) == (
        0.05,
        0.77,
        "pessimistic strong",
    )
    assert "far firmer" in ob.Normal.spanning(0.5).describe()
    assert ob.Normal.panel(0.5).describe().count("Zampieri et al. 2021") == 1


@pytest.mark.parametrize(
    "priors",
    [
        ob.Contaminated(FLAT, 0.1),
        ob.DensityRatio(ob.Normal(0, 1), 3),
        ob.Arms(FLAT, ob.Mixture(ob.Beta(9, 30), FLAT, (0.2, 0.8))),
    ],
    ids=str,
)
def test_mpmath_sweeps_and_batches_agree(priors):
    result = ob.analyze(TABLE, priors)
    assert result.verify(digits=10)["agrees"].all()
    swept, interval = result.sweep(interior=8), result.interval()
    assert (swept["interval_lower"].min(), swept["interval_upper"].max()) == approx(ends(interval))
    batch = ob.analyze_many(pd.DataFrame([TABLE.counts, (0, 5, 3, 2)], columns=list("abcd")), priors)
    assert batch.loc[0, ["interval_lower", "interval_upper"]].tolist() == approx(ends(interval))


def test_pools_take_neighbourhoods_of_normal_priors():
    frame = pd.DataFrame([(4, 119, 11, 128), (6, 300, 29, 274)], columns=list("abcd"))
    normal = ob.Normal(0, 1)
    base, wide, dirty = (
        ob.pool(frame, priors, heterogeneity=0.3)
        for priors in (normal, ob.DensityRatio(normal, 3), ob.Contaminated(normal, 0.1))
    )
    chance, bounds = base.new_study.cdf(1).lower, dirty.cdf(0.5)
    assert special.logit(wide.new_study.cdf(1).upper) == approx(special.logit(chance) + np.log(3))
    assert ob.pool(frame, bounds.lower_prior, heterogeneity=0.3).cdf(0.5).lower == approx(bounds.lower)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ob.Contaminated(FLAT, 1), "at least 0 and below 1"),
        (lambda: ob.Contaminated(FLAT, (0, 0.1)), "epsilon must be a number"),
        (lambda: ob.Contaminated(ob.NearIgnorance(1), 0.1), "must have a marginal likelihood"),
        (lambda: ob.Contaminated(ob.DensityRatio(FLAT, 2), 0.1), "on the outside"),
        (lambda: ob.analyze(TABLE, ob.Contaminated(ob.Normal(0, 1), 0.1), "rd"), "of the odds ratio"),
        (lambda: ob.DensityRatio(FLAT, 0.5), "ratio must be at least 1"),
        (lambda: ob.DensityRatio(ob.DensityRatio(FLAT, 1e4), 1e4), "at most 1e\\+06"),
        (lambda: ob.DensityRatio("flat", 2), "base must be a set"),
        (lambda: ob.AnyOf([]), "at least one"),
        (lambda: ob.Spiked(FLAT, 0.1, [[1]]), "two logits"),
        (lambda: ob.Stepped(FLAT, "rd", [0.2, 0.1], [1, 2, 1]), "in order"),
    ],
)
def test_bad_arguments_name_the_rule(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


@pytest.mark.parametrize("table", [(0, 10, 3, 7), (7, 3, 10, 0)])
def test_a_density_ratio_around_a_mixture_with_mass_at_a_ratio_of_0(table):
    # Both tables leave a risk of 0 or 1 some weight. The other risk's odds are BetaPrime(4, 8).
    limit = ob.Mixture(ob.Beta.from_mean(float(table[0] > 0), 2), FLAT, 0.5)
    base = ob.Arms(FLAT, limit) if table[0] else ob.Arms(limit, FLAT)
    result, spread = ob.analyze(ob.Table(*table), ob.DensityRatio(base, 3)), 1 / 12

    def excess(level):
        own = lambda x: (1 + level / x) ** -10 * x / 10 * stats.betaprime.pdf(x, 8, 4)  # noqa: E731
        return spread * integrate.quad(own, 0, np.inf)[0]

    mean = excess(0)
    roots = [optimize.brentq(lambda x, k=k: (k - 1) * excess(x) + mean - x, 0, 9) for k in (1 / 3, 3)]
    assert ends(result.mean()) == approx(roots, rel=1e-7)
    assert ends(result.expectation(lambda x: np.minimum(x, 1e6))) == approx(roots, rel=1e-7)


@pytest.mark.parametrize("around", [lambda base: base, lambda base: ob.DensityRatio(base, 3)])
def test_a_mixture_with_a_limit_part_is_verified(around):
    base = ob.Arms(ob.Mixture(ob.Beta.from_mean(0, 2), FLAT, 0.2), FLAT)
    assert ob.analyze(ob.Table(0, 10, 3, 7), around(base)).verify(digits=10)["agrees"].all()


def test_an_infinite_variance_is_attained_by_its_prior():
    table = ob.Table(1, 0, 0, 1)
    found = ob.analyze(table, ob.Contaminated(ob.Normal(0, 1), 0.05)).variance()
    assert found.upper == ob.analyze(table, found.upper_prior).variance().upper == np.inf
