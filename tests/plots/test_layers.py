import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy import optimize, special, stats

import oddsbox as ob
from oddsbox import plots
from oddsbox.plots.curves import log_profile
from oddsbox.plots.saving import FORMATS, saved
from oddsbox.posterior.measures import MEASURES

SHAPES = ob.Beta((0.5, 2), (0.5, 2))
HIGH, LOW = ob.analyze(ob.Table(54, 68, 14, 51), SHAPES), ob.analyze(ob.Table(3, 90, 40, 60), SHAPES)


def forest(result, ax, **options):
    return plots.forest({"trial": result}, ax, **options)


def contour(result, ax, **options):
    return plots.contour(result, ax, x="alpha_1", y="alpha_2", **options)


def new():
    return Figure().add_subplot()


def legend(ax):
    return [" ".join(text.get_text().split()) for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    "draw", [plots.pbox, plots.densities, plots.triplot, plots.tornado, plots.strength, forest]
)
def test_two_results_get_their_own_colours_entries_and_room(draw):
    ax = draw(LOW, draw(HIGH, new(), color="teal", label="mine"))
    first, second = (
        each.get_edgecolor() if hasattr(each, "get_edgecolor") else each.get_color()
        for each in ax.get_legend().legend_handles[:2]
    )
    assert to_hex(first) == to_hex("teal") != to_hex(second)
    assert legend(ax)[0].startswith("mine") and "(3/93)" in legend(ax)[1]
    low, high = ax.get_ylim() if draw is plots.strength else ax.get_xlim()
    assert low < LOW.quantile(0.5).upper and HIGH.quantile(0.5).lower < high
    assert ax.get_title("left") == ""


def test_contours_show_each_boundary():
    ax = contour(LOW, contour(HIGH, new(), threshold=1.5, label="a"), label="b")
    assert legend(ax)[0].startswith("a: Verdict “greater”") and legend(ax)[1].startswith("b: No decision")
    assert not ax.child_axes


def test_a_users_own_lines_stay_and_cleared_axes_start_afresh():
    ax = plots.pbox(HIGH, new())
    own = ax.axhline(0.5)
    assert own in plots.pbox(LOW, ax).lines
    ax.clear()
    assert legend(plots.pbox(HIGH, ax)) == legend(plots.pbox(HIGH, new()))


def test_what_cannot_share_axes_is_refused():
    ax = plots.pbox(HIGH, new())
    with pytest.raises(ValueError, match="have the measure 'odds ratio'"):
        plots.pbox(ob.analyze(HIGH.table, measure="rd"), ax)
    with pytest.raises(ValueError, match="color must be"):
        plots.pbox(HIGH, ax, color="sea")


def test_the_band_before_the_data_is_the_priors():
    ax = plots.pbox(ob.analyze(HIGH.table, ob.Normal((0, 1), 0.5), "log_or"), new(), before=True)
    heights = [np.interp(0.4, *line.get_data()) for line in ax.lines[1:3]]
    assert heights == pytest.approx(stats.norm.cdf(0.4, [0, 1], 0.5), abs=1e-4)


def test_a_unions_edge_is_not_said_to_be_one_priors():
    priors = {"firm": ob.Normal(0, 0.2), "vague": ob.Normal(0, 1)}
    ax = plots.pbox(ob.analyze(ob.Table(0, 0, 0, 0), priors, "log_or"), new(), interior=2)
    assert legend(ax)[:3] == ["Upper CDF", "Lower CDF", "Prior at the lower end: vague"]
    assert np.interp([-0.3, 0.3], *ax.lines[1].get_data()) == pytest.approx(
        stats.norm.cdf([-0.3, 1.5]), abs=2e-3
    )


def test_the_triplot_shows_the_prior():
    ax = plots.triplot(ob.analyze(HIGH.table, ob.Normal(0.2, 0.4), "log_or"), new())
    x, height = ax.lines[-1].get_data()
    assert height == pytest.approx(stats.norm.pdf(x, 0.2, 0.4), abs=2e-3)
    assert legend(ax)[:2] == ["Posterior", "Prior"]


@pytest.mark.parametrize("counts", [(54, 68, 14, 51), (9, 0, 6, 4)])
@pytest.mark.parametrize(
    ("measure", "first_risk", "most"),
    [
        ("or", lambda p: 1 / (1 + (1 - p) / p / np.exp(0.3)), 1),
        ("rr", lambda p: p * np.exp(0.3), np.exp(-0.3)),
        ("rd", lambda p: p + 0.3, 0.7),
    ],
)
def test_the_profile_likelihood(counts, measure, first_risk, most):
    def loss(p):
        return -np.log([first_risk(p), 1 - first_risk(p), p, 1 - p]) @ counts

    best = optimize.minimize_scalar(loss, bounds=(0, most), options={"xatol": 1e-12})
    peak = special.xlogy(counts, np.divide(counts, np.repeat([sum(counts[:2]), sum(counts[2:])], 2))).sum()
    found = log_profile(ob.Table(*counts), MEASURES[measure].link, np.array([0.3]))
    assert found + peak == pytest.approx(-best.fun)


def test_a_forest_tells_studies_apart():
    frame = pd.DataFrame({"id": [1, 2, 3], "author": ["Lee", "Lee", "Lee"], "Year": [1989.0, 1991, 1991]})
    ax = plots.forest(ob.analyze_many(frame.assign(a=5, b=9, c=2, d=[9, 8, 7]), ob.Beta(1, 1)), new())
    assert [each.get_text() for each in ax.get_yticklabels()] == [
        "Lee 1989",
        "Lee 1991 (row 1)",
        "Lee 1991 (row 2)",
    ]
    assert {"5/14", "2/11", "First group\nevents/total", "95% interval"} <= {x.get_text() for x in ax.texts}


def test_a_set_with_one_median_is_still_a_set():
    frame = pd.DataFrame({"a": [5], "b": 9, "c": 5, "d": 9})
    assert (
        legend(plots.forest(ob.analyze_many(frame, ob.Normal(0, (1, 2))), new()))[0] == "Robust 95% interval"
    )


def test_files_do_not_depend_on_the_run_or_on_tex_settings():
    result = ob.analyze(ob.Table(54, 68, 14, 51, ("$5% v $10%", "α_1")), SHAPES)

    def files():
        return list(saved(lambda ax: plots.pbox(result, ax), FORMATS).values())

    plain = files()
    with matplotlib.rc_context({"text.usetex": True, "text.parse_math": False, "figure.autolayout": True}):
        assert files() == plain
    assert b"$5% v $10%" in plain[0]


def test_an_edge_that_is_infinite_only_in_part():
    # A tenth of the prior may lie anywhere, so the CDF of the rest is scaled, and raised by 0.1 or not.
    result = ob.analyze(ob.Table(0, 0, 0, 0), ob.Contaminated(ob.Normal(0, 1), 0.1), "log_or")
    upper, lower = plots.pbox(result, new()).lines[1:3]
    x = np.array([-1.5, 0.3, 1.5])
    assert np.interp(x, *lower.get_data()) == pytest.approx(0.9 * stats.norm.cdf(x), abs=3e-3)
    assert np.interp(x, *upper.get_data()) == pytest.approx(0.1 + 0.9 * stats.norm.cdf(x), abs=3e-3)


def test_a_likelihood_is_shown_only_where_there_is_one():
    pooled = ob.pool(
        pd.DataFrame({"a": [5, 9], "b": 20, "c": [10, 8], "d": 20}),
        ob.Normal(0, 1),
        heterogeneity=ob.HalfNormal(0.5),
    )
    assert "Likelihood (scaled)" in legend(plots.triplot(pooled, new()))
    ax = plots.triplot(pooled.tau, new())
    x, height = ax.lines[-1].get_data()
    assert legend(ax) == ["Posterior", "Prior"]
    assert height[x > 0.05] == pytest.approx(stats.halfnorm.pdf(x[x > 0.05], scale=0.5), abs=5e-3)
