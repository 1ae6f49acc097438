import math

import pytest
from scipy import integrate, stats

import oddsbox as ob

INTERVAL = ["interval_lower", "interval_upper"]
WOOLF, EXACT = "sample estimate, Woolf interval", "conditional estimate, exact interval"


def context(*counts, measure="or", priors=None, **options):
    return ob.analyze(ob.Table(*counts), priors or ob.Beta(1, 1), measure).context(**options)


@pytest.mark.parametrize(("name", "shape"), [("uniform prior", 1), ("Jeffreys prior", 0.5)])
def test_usual_priors_match_direct_integration(name, shape):
    first, second = stats.beta(7 + shape, 3 + shape), stats.beta(4 + shape, 6 + shape)
    chance, _ = integrate.quad(lambda x: second.pdf(x) * first.sf(x + 0.1), 0, 0.9)
    row = context(7, 3, 4, 6, measure="rd", priors=ob.Dirichlet(2), threshold=0.1).loc[name]
    assert row["p_greater_lower"] == pytest.approx(chance, abs=1e-8)


@pytest.mark.parametrize(("name", "kind"), [(WOOLF, "sample"), (EXACT, "conditional")])
def test_odds_ratios_match_scipy(name, kind):
    known = stats.contingency.odds_ratio([[54, 68], [14, 51]], kind=kind)
    expected = [known.statistic, *known.confidence_interval(0.9)]
    for measure, scale in (("or", float), ("log_or", math.log)):
        row = context(54, 68, 14, 51, measure=measure, level=0.9).loc[name]
        assert row[["estimate_lower", *INTERVAL]].tolist() == pytest.approx(list(map(scale, expected)))


def test_risk_ratio_matches_the_formula():
    ratio, error = (27 / 295) / (52 / 307), math.sqrt(1 / 27 - 1 / 295 + 1 / 52 - 1 / 307)
    row = context(27, 268, 52, 255, measure="rr").loc["sample estimate, Katz interval"]
    assert row[INTERVAL].tolist() == pytest.approx(
        [ratio * math.exp(z * error) for z in (-1.959964, 1.959964)]
    )


def test_risk_difference_with_no_events_is_each_groups_wilson_limit():
    square = stats.norm.ppf(0.975) ** 2
    row = context(0, 10, 0, 20, measure="rd").loc["sample estimate, Newcombe interval"]
    assert row[INTERVAL].tolist() == pytest.approx([-square / (20 + square), square / (10 + square)])


def test_before_any_data_is_the_prior():
    row = context(9, 0, 6, 4, priors=ob.Normal((-1, 1), 2)).loc["before any data"]
    assert row[INTERVAL].tolist() == pytest.approx([math.exp(z * (1 + 2 * 1.95996398)) for z in (-1, 1)])


@pytest.mark.parametrize(
    ("counts", "name", "note"),
    [
        ((9, 0, 6, 4), WOOLF, "not defined with a zero cell"),
        ((0, 9, 0, 4), EXACT, "not defined when all have the same outcome"),
        ((0, 0, 6, 4), EXACT, "not defined with an empty group"),
        ((1.5, 2, 6, 4), WOOLF, "not defined for fractional counts"),
        ((1e12, 1e12, 1e11, 1e12), EXACT, "not computed for counts this large"),
    ],
)
def test_a_missing_figure_says_why(counts, name, note):
    row = context(*counts).loc[name]
    assert row["note"] == note
    assert row.drop("note").isna().all()


@pytest.mark.parametrize(("measure", "estimate"), [("or", 9), ("rr", 5), ("rd", 0.4)])
def test_huge_counts_do_not_overflow(measure, estimate):
    assert context(1e12, 1e12, 1e11, 9e11, measure=measure)["estimate_lower"].iloc[3] == pytest.approx(
        estimate
    )


def test_flat_margins_say_nothing_of_the_risks_before_data():
    frame = context(7, 3, 4, 6, measure="rr", priors=ob.NearIgnorance(1))
    assert frame.loc["before any data", "note"].startswith("not defined")


@pytest.mark.parametrize("counts", [(0, 5, 3, 2), (4, 0, 1, 3), (1, 1, 1, 0)])
def test_the_conditional_estimate_at_the_edges(counts):
    known = stats.contingency.odds_ratio([counts[:2], counts[2:]])
    row = ob.analyze(ob.Table(*counts), ob.Beta(1, 1)).context().loc["conditional estimate, exact interval"]
    found = row[["estimate_lower", "interval_lower", "interval_upper"]].tolist()
    assert found == pytest.approx([known.statistic, *known.confidence_interval()], rel=1e-7)


def test_the_exact_interval_keeps_its_digits_in_a_large_table():
    # From mpmath at 40 digits. SciPy's is out by 2e-7.
    assert context(3, 2000, 500, 10**7).loc[EXACT, "interval_lower"] == pytest.approx(
        6.16067275345, rel=1e-10
    )
