import io
import itertools
from functools import partial

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import integrate, stats
from scipy.special import digamma

import oddsbox as ob
from oddsbox import plots
from oddsbox.plots.style import OURS

MAMMOGRAPHY, ECMO = ob.Table(54, 68, 14, 51), ob.Table(9, 0, 6, 4)
SHAPES = ob.Beta((0.5, 2), (0.5, 2))


def detached():
    return Figure(layout="constrained", gid=OURS).add_subplot()


def forest(result, ax):
    return plots.forest({"$5% v $10%": result}, ax)


FIGURES = [
    plots.pbox,
    partial(plots.pbox, before=True),
    plots.triplot,
    plots.densities,
    plots.tornado,
    plots.contour,
    plots.strength,
    forest,
]


def legend(ax):
    return " | ".join(" ".join(text.get_text().split()) for text in ax.get_legend().get_texts())


def odds_ratio_cdf(x, a, b, c, d):
    first, second = stats.betaprime(a, b), stats.betaprime(c, d)
    return integrate.quad(lambda odds: second.pdf(odds) * first.cdf(x * odds), 0, 5)[0]


def test_pbox_edges_are_the_corner_cdfs():
    ax = ob.analyze(MAMMOGRAPHY, SHAPES).pbox().plot(detached(), interior=5)
    null, upper, lower, *inside, _ = ax.lines
    for line, shapes in ((upper, (54.5, 70, 16, 51.5)), (lower, (56, 68.5, 14.5, 53))):
        assert np.interp(2.5, *line.get_data()) == pytest.approx(odds_ratio_cdf(2.5, *shapes), abs=1e-4)
    heights = [np.interp(2.5, *line.get_data()) for line in (lower, *inside, upper)]
    assert (len(inside), np.argmin(heights), np.argmax(heights)) == (5, 0, 6)
    assert (null.get_xdata()[0], ax.get_xscale()) == (1, "log")
    assert "Upper CDF, under " in legend(ax)
    assert {"1", "2", "5"} <= {label.get_text() for label in ax.get_xticklabels()}


def test_an_infinite_edge_lies_along_the_floor():
    ax = plots.pbox(ob.analyze(ECMO), detached())
    assert np.interp(ax.get_xlim()[1], *ax.lines[2].get_data()) == 0
    assert "all probability at ∞" in legend(ax)


def test_density_is_of_the_log_ratio():
    result = ob.analyze(ob.Table(0, 0, 0, 0), ob.Normal((-1, 1), 0.5))
    for line, mean in zip(plots.densities(result, detached()).lines[1:], (-1, 1), strict=True):
        x, height = line.get_data()
        assert height == pytest.approx(stats.norm.pdf(np.log(x), mean, 0.5), abs=1e-3)


def test_tornado_puts_the_longest_bar_first():
    ax = plots.tornado(ob.analyze(MAMMOGRAPHY, SHAPES), detached(), quantity="expected_log_or")
    assert ax.get_yticklabels()[0].get_text() == "α: 0.5 to 2\ngroup 2"
    assert ax.patches[0].get_width() == pytest.approx(digamma(16) - digamma(14.5))


def test_contour_boundary_is_where_the_verdict_changes():
    # With no data the posterior is the prior, so "greater" needs mean ≥ 1.96 sd.
    result = ob.analyze(ob.Table(0, 0, 0, 0), ob.Normal((0, 3), (0.5, 1.5)))
    ax = plots.contour(result, detached(), x="prior_sd", y="prior_mean")
    sd, mean = ax.collections[-1].get_paths()[0].vertices.T
    assert mean == pytest.approx(1.96 * sd, rel=0.01)


def test_strength_marks_the_tipping_point():
    ax = plots.strength(ob.analyze(MAMMOGRAPHY), detached())
    assert ax.lines[-1].get_xydata()[0] == pytest.approx([8.236038, 1])


def test_strength_takes_any_family():
    def family(weight):
        return ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(2, 10, (0, weight)))

    ax = plots.strength(ob.analyze(MAMMOGRAPHY), detached(), family=family, within=(0, 1))
    assert ax.get_xlim() == (0, 1)
    assert "Nothing here tips it" in legend(ax)


def test_forest_has_an_arrow_for_each_infinite_end():
    frame = pd.DataFrame([[54, 68, 14, 51], [9, 0, 6, 4], [0, 9, 0, 9], [-1, 1, 1, 1]], columns=list("abcd"))
    ax = plots.forest(ob.analyze_many(frame), detached())
    arrows = {line.get_marker(): list(line.get_ydata()) for line in ax.lines}
    assert (arrows["<"], arrows[">"]) == (list(ax.get_yticks()[2:3]), list(ax.get_yticks()[1:3]))
    assert {"0 to ∞", "no result", "54/122", "0/9"} <= {text.get_text() for text in ax.texts}


@pytest.mark.parametrize("draw", FIGURES)
def test_long_and_odd_labels_appear_as_typed_and_fit(draw):
    groups = "$5% v $10% " + "twice daily for six weeks " * 3, "<b>A&B</b> [red]"
    result = ob.analyze(ob.Table(54, 68, 14, 51, groups, "=1+1"), SHAPES)
    settings = dict(matplotlib.rcParams.copy().items())
    ax, page = detached(), io.StringIO()
    assert draw(result, ax) is ax
    assert dict(matplotlib.rcParams.copy().items()) == settings
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(page, format="svg")
    assert all(
        text in page.getvalue() for text in ("$5% v $10%", "&lt;b&gt;A&amp;B&lt;/b&gt;", "[red]", "=1+1")
    )
    ax.figure.draw_without_rendering()
    drawn, (width, height) = ax.figure.get_tightbbox(), ax.figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01
    parts = [ax.get_legend(), ax.xaxis.label, *ax.get_yticklabels()[1:-1]]
    boxes = [part.get_window_extent() for part in parts]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(
    ("counts", "priors", "measure"),
    [
        ((0, 0, 0, 0), ob.Dirichlet(2), "or"),
        ((0, 0, 6, 4), ob.Beta.from_mean((0, 1), 2), "rd"),
        ((0, 15, 0, 15), ob.Beta.from_mean((0, 1), 2), "log_rr"),
        ((1e9, 1e9, 1e8, 1e9), ob.Kumaraswamy((0.5, 2), 1), "rr"),
        ((9, 0, 6, 4), ob.LogLinear([0, (0, 1), (0, 1)], np.eye(3)), "log_or"),
        ((9, 0, 6, 4), ob.Dirichlet(2, [1, 0, 0, 0]), "or"),
    ],
)
def test_edges_draw_without_warnings(counts, priors, measure):
    result = ob.analyze(ob.Table(*counts), priors, measure)
    for draw in FIGURES:
        if draw is not plots.contour or not priors.is_single:
            ax = draw(result, Figure().add_subplot())
            ax.figure.draw_without_rendering()
            assert np.isfinite([ax.get_xlim(), ax.get_ylim()]).all()


def test_without_axes_the_figure_is_pyplots():
    from matplotlib import pyplot

    figure = plots.pbox(ob.analyze(MAMMOGRAPHY)).figure
    assert figure is pyplot.gcf()
    pyplot.close(figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plots.contour(ob.analyze(ECMO, ob.Beta(1, 1))), "two hyperparameters that vary"),
        (lambda: plots.contour(ob.analyze(ECMO, SHAPES), x="gamma"), "two of alpha_1, beta_1"),
        (lambda: plots.pbox(ob.analyze(ECMO), interior=-1), "interior must be"),
        (lambda: plots.forest({}), "1 to 200 rows"),
        (lambda: plots.forest({name: ob.analyze(ECMO, None, name) for name in ("or", "rd")}), "different"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "priors", [ob.Normal((-3, 3), (0.05, 30)), ob.Beta((0.02, 1), (0.02, 1))], ids=["searched", "proved"]
)
def test_the_drawn_edges_are_the_true_ones(priors):
    result, chances = ob.analyze(ob.Table(9, 0, 6, 4), priors, "log_or"), np.linspace(0.01, 0.99, 23)
    ax = ob.plots.pbox(result)
    curves = [line.get_xydata()[2:-2] for line in ax.lines if len(line.get_xdata()) > 100]
    for curve, exact in zip(curves[:2], result.pbox().quantiles(chances), strict=True):
        drawn = np.interp(chances, curve[:, 1], curve[:, 0])
        assert drawn == pytest.approx(exact, abs=1e-3 * np.ptp(ax.get_xlim()))
