"""Prior predictive p-values, against SciPy's beta-binomial and noncentral hypergeometric distributions."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

import oddsbox as ob

TABLE = ob.Table.from_totals(44, 124, 57, 125)


def two_sided(below, above):
    return min(1, 2 * min(below, above))


def of_beta(events, total, *shapes):
    chances = stats.betabinom.pmf(np.arange(total + 1), total, *shapes)
    return two_sided(chances[: events + 1].sum(), chances[events:].sum())


def of_normal(counts, mean, sd, log_odds_ratio=lambda x: x):
    a, b, c, d = counts
    x, events = np.linspace(mean - 12 * sd, mean + 12 * sd, 241), np.arange(max(0, a - d), a + min(b, c) + 1)
    logs = stats.hypergeom.logpmf(events, sum(counts), a + b, a + c) + np.outer(
        [*map(log_odds_ratio, x)], events
    )
    chances = special.softmax(stats.norm.logpdf(x, mean, sd)) @ special.softmax(logs, axis=1)
    return two_sided(chances[events <= a].sum(), chances[events >= a].sum())


def test_each_group_has_a_beta_binomial_check():
    found = ob.analyze(TABLE, ob.Arms(ob.Beta(5, 200), ob.Beta((20, 90), 30))).conflict()
    assert found.loc["group 1", "upper"] == approx(of_beta(44, 124, 5, 200), rel=1e-7)
    assert found.loc["group 2", ["lower", "upper"]].tolist() == approx(
        [of_beta(57, 125, 90, 30), 1], rel=1e-7
    )


def test_dirichlet_sets_are_checked_at_their_extreme_rows():
    priors = ob.Dirichlet(100, [(0.05, 0.1), (0.4, 0.5), (0.2, 0.3), (0.2, 0.3)])
    found = ob.analyze(TABLE, priors).conflict().loc["group 1"]
    assert [found["lower"], found["upper"]] == approx(
        [of_beta(44, 124, 5, 50), of_beta(44, 124, 10, 40)], rel=1e-7
    )
    assert ob.analyze(TABLE).conflict()[["lower", "upper"]].to_numpy().tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize(
    ("counts", "mean", "sd"), [((44, 80, 57, 68), 2, 0.1), ((2e4, 3e4, 2e4, 3.1e4), 0, 0.01)]
)
def test_a_normal_prior_is_checked_given_both_margins(counts, mean, sd):
    found = ob.analyze(ob.Table(*counts), ob.Normal(mean, sd)).conflict()
    assert found["lower"].tolist() == approx([of_normal([*map(int, counts)], mean, sd)], rel=1e-6)


def test_a_prior_on_the_risk_ratio_holds_the_baseline_at_its_estimate():
    def log_odds_ratio(x):
        ratio = np.exp(x)
        second = optimize.brentq(
            lambda q: 101 / q - 80 * ratio / (1 - ratio * q) - 68 / (1 - q), 1e-9, min(1, 1 / ratio) - 1e-9
        )
        return special.logit(ratio * second) - special.logit(second)

    ((p, _, _, words),) = ob.analyze(TABLE, ob.Normal(0.2, 0.1, on="rr")).conflict().to_numpy()
    assert p == approx(of_normal((44, 80, 57, 68), 0.2, 0.1, log_odds_ratio), rel=1e-6)
    assert "baseline risk held at its estimate" in words


def test_contamination_can_explain_any_data_by_its_own_share():
    base = of_beta(44, 124, 20, 80)
    found = ob.analyze(TABLE, ob.Contaminated(ob.Beta(20, 80), 0.1)).conflict().iloc[0]
    assert [found["lower"], found["upper"]] == approx([0.9 * base, 0.9 * base + 0.2])


def test_the_text_says_when_every_prior_or_a_named_one_is_in_conflict():
    def text(priors):
        return " ".join(repr(ob.analyze(TABLE, priors)).split())

    assert "The prior is in conflict with the data" in text(ob.Normal(2, 0.1))
    assert "Every prior in the set is in conflict" in text(ob.Normal((1.5, 2), 0.1))
    assert "conflict" not in text(ob.Normal((-2, 2), 0.1))
    named = text({"calm": ob.Normal(0, 1), "zealot": ob.Normal(2, 0.1)}).split(
        "Some of the priors are in conflict"
    )[1]
    assert "zealot" in named and "calm" not in named
