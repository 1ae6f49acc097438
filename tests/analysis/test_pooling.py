import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import oddsbox as ob

MAGNESIUM = pd.read_csv(Path(__file__).parents[2] / "examples" / "magnesium.csv")
FEW = pd.DataFrame([[3, 17, 8, 11], [0, 9, 2, 10], [12, 30, 20, 25], [5, 60, 14, 50]], columns=list("abcd"))
VAGUE, HALF = ob.Normal(0, 2), ob.HalfNormal(0.5)


def test_magnesium_by_another_quadrature():
    result = ob.pool(MAGNESIUM, VAGUE, heterogeneity=HALF, measure="log_or")
    found = [result.quantile(p).lower for p in (0.025, 0.5, 0.975)]
    assert found == pytest.approx([-1.321148, -0.817290, -0.402052], abs=1e-6)


@pytest.mark.parametrize(
    ("spread", "of", "standing"),
    [
        (ob.HalfNormal((0.2, 1)), "effect", "proved"),
        (ob.HalfNormal((0.2, 1)), "new_study", "proved"),
        (ob.LogNormal((-2, 0), 0.8), "tau", "proved"),
        (ob.HalfCauchy((0.2, 1)), "effect", "searched"),
        ((0, 1), "effect", "searched"),
    ],
)
def test_no_member_passes_a_bound_and_one_attains_it(spread, of, standing):
    result = getattr(ob.pool(FEW, ob.Normal((-0.5, 0.3), (0.4, 3)), heterogeneity=spread), of)
    median, swept = result.quantile(0.5), result.sweep(12, n_jobs=1)["median"]
    assert median.standing == standing
    assert [swept.min(), swept.max()] == pytest.approx([median.lower, median.upper], rel=1e-8)
    again = getattr(ob.pool(FEW, median.upper_prior, heterogeneity=median.upper_heterogeneity), of)
    assert again.quantile(0.5).lower == pytest.approx(median.upper, rel=1e-8)


def test_verify_agrees_and_sweeps_do_not_depend_on_earlier_questions():
    result = ob.pool(FEW, VAGUE, heterogeneity=ob.HalfNormal((0.3, 0.4)))
    at = pd.DataFrame({"tau_scale": [0.35]})
    first = result.sweep(at=at)
    assert result.verify()["agrees"].all()
    assert result.sweep(at=at).equals(first)
    assert pickle.loads(pickle.dumps(result.tau)).quantile(0.5).upper == pytest.approx(
        result.tau.quantile(0.5).upper
    )


def test_sets_built_on_normal_priors():
    base, other = (
        ob.pool(FEW, each, heterogeneity=HALF).new_study.cdf(1).lower for each in (VAGUE, ob.Normal(0, 0.2))
    )
    union = ob.pool(FEW, [VAGUE, ob.Normal(0, 0.2)], heterogeneity=HALF).new_study.cdf(1)
    assert [union.lower, union.upper] == pytest.approx([other, base])
    mixed = ob.pool(FEW, ob.Mixture(VAGUE, ob.Normal(0, 0.2), 0.5), heterogeneity=HALF)
    weight = mixed.posterior_weight().lower
    assert mixed.new_study.cdf(1).lower == pytest.approx(weight * base + (1 - weight) * other)
    wider = ob.pool(FEW, ob.DensityRatio(VAGUE, 3), heterogeneity=HALF).new_study.cdf(1)
    assert wider.upper == pytest.approx(3 * base / (2 * base + 1))
    spiked = ob.pool(FEW, ob.Contaminated(VAGUE, 0.1), heterogeneity=HALF)
    assert spiked.cdf(1).lower < ob.pool(FEW, VAGUE, heterogeneity=HALF).cdf(1).lower < spiked.cdf(1).upper
    with pytest.raises(ValueError, match="only that can be bounded"):
        spiked.tau.mean()


def test_tau_is_verified_over_a_density_ratio_class():
    """Its density jumps at 0, where the reference route's table of it must start."""
    checks = ob.pool(FEW, ob.DensityRatio(VAGUE, 2), heterogeneity=HALF).tau.verify()
    means = checks.query("quantity == 'mean' and check == 'SciPy'")
    assert checks["agrees"].all() and means["difference"].abs().max() < 2e-9
    assert ob.pool(FEW, ob.DensityRatio(VAGUE, 2), heterogeneity=(0, 1)).tau.verify()["agrees"].all()


def test_the_report_says_what_the_sceptical_sd_and_the_prediction_are_of():
    document = ob.pool(FEW, VAGUE).document()
    assert "must hold under every prior for τ" in document.tipping.sentence
    assert "without its sampling error" in document.methods()[0]
    assert "every prior for τ" not in ob.pool(FEW, heterogeneity=HALF).document().tipping.sentence


def test_studies_with_a_zero_cell_do_not_dwarf_the_pooled_interval():
    sparse = pd.DataFrame([[0, 561, 2, 274], [2, 355, 0, 176], [27, 1429, 41, 2854]], columns=list("abcd"))
    low, high = ob.plots.forest(ob.pool(sparse)).get_xlim()
    assert 0.005 < low < 0.5 and 2 < high < 200


def test_leaving_one_out_is_pooling_the_others():
    frame = ob.pool(MAGNESIUM, VAGUE, heterogeneity=HALF).leave_one_out(n_jobs=1)
    for row, name in ((6, "Bertschat 1989"), (15, "ISIS-4 1995")):
        others = ob.pool(MAGNESIUM.drop(row), VAGUE, heterogeneity=HALF)
        assert frame.loc[name, "interval_upper"] == pytest.approx(others.interval().upper, rel=1e-8)
        assert frame.loc[name, "verdict"] == others.verdict()


def test_the_verdict_may_need_some_heterogeneity():
    result = ob.pool(MAGNESIUM, VAGUE, heterogeneity=HALF)
    [(start, end)] = result.tipping_tau().holds
    for tau in (start, end):
        assert ob.pool(MAGNESIUM, VAGUE, heterogeneity=tau).probability(1).upper == pytest.approx(0.025)
    assert 0 < start < 0.5 < end
    sceptic = replace(result, priors=ob.Normal(0, result.tipping_point().value))
    assert sceptic.probability(1).upper == pytest.approx(0.025)


def test_conventional_estimates():
    # For one table Mantel and Haenszel's is Woolf's, and two like tables show no heterogeneity.
    twice = ob.pool(pd.concat([FEW[:1]] * 2), VAGUE, heterogeneity=0, measure="log_or").context()
    woolf = stats.norm(np.log(3 * 11 / (17 * 8)), np.sqrt((1 / FEW.iloc[0]).sum() / 2)).interval(0.95)
    assert twice.iloc[1:, 2:4].to_numpy(float) == pytest.approx(np.array([woolf, woolf]))
    # Two tables estimate τ² by half of what their squared difference has beyond their variances.
    pair = MAGNESIUM.iloc[[1, 15]]
    cells = ob.pool(pair).review.counts
    logs, variances = np.log(cells) @ [1, -1, -1, 1], (1 / cells).sum(axis=1)
    weights = 1 / (variances + (np.ptp(logs) ** 2 - variances.sum()) / 2)
    expected = stats.norm(np.average(logs, weights=weights), weights.sum() ** -0.5).interval(0.95)
    usual = ob.pool(pair, VAGUE, heterogeneity=0, measure="log_or").context().iloc[2, 2:4]
    assert usual.tolist() == pytest.approx(expected)
    assert "not defined" in ob.pool(FEW[1:2], VAGUE, heterogeneity=0).context()["note"].iloc[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": ob.Beta(1, 1)}, "one table's risks.*Use Normal"),
        ({"priors": [VAGUE, ob.Dirichlet(2)]}, "one table's risks"),
        ({"priors": ob.Normal(0, 1, on="rr")}, "another effect"),
        ({"priors": HALF}, "as heterogeneity"),
        ({"heterogeneity": VAGUE}, "0 for a common effect"),
        ({"heterogeneity": -1}, "heterogeneity must be from 0"),
        ({"measure": "rr"}, "baseline is needed"),
        ({"measure": "rd", "baseline": 20}, "For 20%, give 0.2"),
        ({"frame": FEW.replace(9, 8.5)}, "Row 1 .* fractional"),
        ({"frame": FEW.replace(30, -30)}, "Row 2 .* negative"),
        ({"frame": FEW.assign(a=np.nan)}, "nothing to pool"),
    ],
)
def test_refusals_name_the_cure(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ob.pool(**{"frame": FEW} | options)
