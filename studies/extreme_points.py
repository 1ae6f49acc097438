"""Bickis and Ashleik (2016), slides 16, 18 and 19: do a set's extreme points give its bounds?"""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from findings import INK, LINES, PALE, Findings, cells, ends, span
from scipy.special import digamma
from scipy.stats import qmc

import oddsbox as ob

TABLE, S, TOTAL, BOX = ob.Table(3, 2, 1, 3), 3, 12, (0.5, 2)
CELLS, SIGNS = ["t00", "t01", "t10", "t11"], np.array([1, -1, -1, 1])
QUANTITIES = {"mean": "mean", "interval": "95% interval", "p_greater": "P(effect > null)"}
NOISE = 1e-7


def expected_log_or(t: np.ndarray) -> np.ndarray:
    """The formula of slide 16."""
    return digamma(np.array(TABLE.counts) + S * t) @ SIGNS


def vertices(s: float) -> list[ob.PriorSet]:
    return [ob.Dirichlet(s, t) for t in np.eye(4)]


def arms(shapes) -> ob.Arms:
    return ob.Arms(ob.Kumaraswamy(*shapes[:2]), ob.Kumaraswamy(*shapes[2:]))


def shortfall(tables: pd.DataFrame, priors: ob.PriorSet, members: list, measure: str) -> pd.DataFrame:
    """How far the members fall short of each table's bounds, at the worse end, and if the verdict differs."""
    whole, *parts = (ob.analyze_many(tables, each, measure, n_jobs=1) for each in [priors, *members])
    assert all(part["problem"].isna().all() for part in [whole, *parts])
    gaps = pd.DataFrame(0.0, tables.index, list(QUANTITIES))
    for name, (side, sign) in itertools.product(QUANTITIES, {"lower": -1, "upper": 1}.items()):
        bound = sign * whole[f"{name}_{side}"]
        reached = np.max([sign * part[f"{name}_{side}"] for part in parts], axis=0)
        gap = (bound - reached).where(bound != reached, 0)  # equal infinities leave no gap
        assert (gap > -NOISE).all(), "a member lies outside the bounds"
        gaps[name] = np.maximum(gaps[name], gap.where(gap > NOISE, 0))
    verdicts = pd.concat([part["verdict"] for part in parts], axis=1)
    agreed = verdicts.iloc[:, 0].where(verdicts.nunique(axis=1) == 1, "depends on prior")
    return gaps.assign(verdict=agreed != whole["verdict"])


def simplex(page: Findings) -> None:
    result = ob.analyze(TABLE, ob.Dirichlet(S), "log_or")
    bounds, sweep, at_vertices = result.mean(), result.sweep(n_jobs=1), expected_log_or(np.eye(4))
    assert np.allclose(expected_log_or(sweep[CELLS].to_numpy()), sweep["mean"])
    assert bounds.lower < at_vertices.min() and at_vertices.max() < bounds.upper
    edges = result.pbox().to_frame()
    assert set(edges["lower_prior"]) == {bounds.upper_prior}
    assert set(edges["upper_prior"]) == {bounds.lower_prior}

    # The tetrahedron is unfolded about the face without t10, whose vertex therefore appears three times.
    high = 3**0.5
    places = np.array([[1, high], [2, 0], [3, high], [0, 0], [4, 0], [2, 2 * high]])
    cell_at = np.array([0, 1, 3, 2, 2, 2])
    weights = np.array([w for w in itertools.product(range(41), repeat=3) if sum(w) == 40]) / 40
    figure, ax = plt.subplots(figsize=(6.2, 4.9))
    levels = np.linspace(np.floor(bounds.lower + NOISE) - NOISE, np.ceil(bounds.upper), 13)
    for face in ([0, 1, 2], [0, 1, 3], [1, 2, 4], [0, 2, 5]):
        values = expected_log_or(weights @ np.eye(4)[cell_at[face]])
        shades = ax.tricontourf(*(weights @ places[face]).T, values, levels, cmap="cividis")
        ax.fill(*places[face].T, fill=False, color="white", linewidth=1)
    offsets = [(-26, 4), (0, -19), (26, 4), (0, -19), (0, -19), (0, 17)]
    for place, cell, offset in zip(places, cell_at, offsets, strict=True):
        label = f"$t_{{{CELLS[cell][1:]}}}$ = 1\n{at_vertices[cell]:.2f}"
        ax.annotate(label, place, offset, textcoords="offset points", ha="center", va="center")
    marks = [("Greatest", bounds.upper, bounds.upper_prior, [[0, 2]], "^")]
    marks += [("Least", bounds.lower, bounds.lower_prior, [[1, 3], [1, 4]], "v")]
    for name, value, prior, pairs, marker in marks:
        points = np.array([np.array(prior.t)[cell_at[pair]] @ places[pair] for pair in pairs])
        ax.plot(*points.T, marker, mfc="white", mec=INK, ms=9, label=f"{name}: {value:z.2f}")
    ax.set(aspect="equal", xlim=(-0.3, 4.3), ylim=(-0.4, 3.9))
    ax.axis("off")
    ax.legend(loc="upper left")
    figure.colorbar(shades, shrink=0.75, format="{x:z.1f}", label="Posterior mean of the log odds ratio")
    page.say(f"""
        ## The odds ratio: two priors give everything, but they need not be vertices

        These are the questions of Bickis and Ashleik (2016), *Imprecise inference for 2 × 2 tables*, slides
        16, 18 and 19. Take {cells(TABLE.counts)} and the imprecise Dirichlet model with s = {S}. The
        posterior mean of the log OR runs from {span(bounds.lower, bounds.upper, 5)}, but the vertices reach
        only {span(at_vertices.min(), at_vertices.max(), 5)}. The digamma function is concave, so the
        greatest prior shares its mass between the diagonal cells to make them as equal as it can. The least
        does so off the diagonal. These two priors also give both edges of the p-box, at all {len(edges)}
        values tried. Both are vertices exactly when |a − d| ≥ s and |b − c| ≥ s.
    """)
    page.figure("simplex", figure, "The expected log odds ratio on the four faces of the simplex, unfolded")


def census(page: Findings) -> None:
    counts = [each for each in itertools.product(range(TOTAL + 1), repeat=4) if 0 < sum(each) <= TOTAL]
    tables = pd.DataFrame(counts, columns=list("abcd"))
    full, found = tables.min(axis=1) > 0, {}
    for s, measure in [(1, "log_or"), (2, "log_or"), (4, "log_or"), (2, "log_rr")]:
        gaps = shortfall(tables, ob.Dirichlet(s), vertices(s), measure)
        found[f"log {measure[-2:].upper()}, s = {s}"] = gaps
        close = (abs(tables.a - tables.d) < s) | (abs(tables.b - tables.c) < s)
        assert measure != "log_or" or ((gaps["mean"] > 0) == close)[full].all()
    rows = [
        {"case": name, "quantity": label, "understated": (gap := gaps[column]).gt(0).mean()}
        | {"median gap": gap[gap > 0].median(), "greatest finite gap": gap[gap < np.inf].max()}
        | {"infinite gaps": np.isinf(gap).sum()}
        for name, gaps in found.items()
        for column, label in QUANTITIES.items()
    ]
    assert all(np.isfinite(gaps["mean"][full]).all() for gaps in found.values())
    page.say(f"""
        ## A census of small tables

        Over all {len(tables):,} tables with a total from 1 to {TOTAL}, this is how often the four vertices
        understate a bound. A gap is the shortfall at the worse end, and the median is over the tables that
        have one. On the {full.sum()} tables with no zero cell, the rule above predicts every miss of the
        expected log OR. Infinite gaps need zero cells: if a = d = 0, every vertex leaves one of them empty.
    """)
    page.table("census", pd.DataFrame(rows), {"understated": ".1%"})
    page.say("This counts the tables on which the vertices alone give the wrong verdict.")
    wrong = [(name, gaps["verdict"].sum(), gaps["verdict"][full].sum()) for name, gaps in found.items()]
    page.table("verdicts", pd.DataFrame(wrong, columns=["case", "all tables", "with no zero cell"]))

    box, (low, high) = ob.Kumaraswamy(BOX, BOX), BOX
    corners = [arms((high, low, low, high)), arms((low, high, high, low))]
    inside = qmc.scale(qmc.Halton(4, scramble=False).random(17)[1:], [low] * 4, [high] * 4)
    others = [arms(shapes) for shapes in [*itertools.product(BOX, repeat=4), *inside]]
    assert not shortfall(tables, box, corners, "log_or").to_numpy().any()
    assert not shortfall(tables, box, corners, "log_rr").to_numpy().any()
    shortfall(tables, box, others, "log_or")  # which checks that none of them lies outside
    page.say(f"""
        **For a Kumaraswamy box, two corners suffice.** A risk rises with α and falls with β in
        likelihood-ratio order, and Bayes' rule keeps that order. With shapes from {low} to {high}, the corner
        (α₁ high, β₁ low, α₂ low, β₂ high) and its opposite gave every bound above on every table, for the OR
        and the RR. For the OR, no other corner and none of {len(inside)} interior priors went beyond them.
        Such an order in each hyperparameter is a sufficient condition of the kind that slide 19 asks for.
    """)


def moving_prior(page: Findings) -> None:
    values = np.geomspace(0.1, 30, 121)
    results = {name: ob.analyze(TABLE, ob.Dirichlet(S), name) for name in ("rr", "or")}
    frames = {name: result.pbox().to_frame(values) for name, result in results.items()}
    shares = {name: [prior.t[0] for prior in frame["lower_prior"]] for name, frame in frames.items()}
    edge = frames["rr"]["lower_cdf"].to_numpy()
    splits = np.linspace(0, 1, 101)
    priors = [ob.Dirichlet(S, (t, 0, 0, 1 - t)) for t in splits]
    above = np.array([ob.analyze(TABLE, each, "rr").pbox().lower_cdf(values) for each in priors]) - edge
    nearest = above.max(axis=1).argmin()
    assert above.min() > -NOISE and above[nearest].max() > 1e-3 and np.ptp(shares["rr"]) > 0.99

    figure, axes = plt.subplots(3, sharex=True, figsize=(6.2, 6.6))
    axes[0].fill_between(values, edge, frames["rr"]["upper_cdf"], color=PALE)
    axes[0].plot(values, frames["rr"]["upper_cdf"], label="Upper CDF", **LINES[0])
    axes[0].plot(values, edge, label="Lower CDF", **LINES[1])
    axes[0].set(title="(a) The p-box of the risk ratio", ylabel="P(RR ≤ x)")
    for (name, share), look in zip(shares.items(), LINES, strict=False):
        axes[1].plot(values, share, label=name.upper(), **look)
    axes[1].set(title="(b) The prior that attains the lower CDF", ylabel="$t_{00} = 1 - t_{11}$")
    for row, look in zip((0, nearest, len(splits) // 2), LINES, strict=False):
        axes[2].plot(values, above[row], label=f"$t_{{00}}$ = {splits[row]:g}", **look)
    axes[2].set(title="(c) Three priors' CDFs of the RR, less the lower CDF", ylabel="Excess probability")
    ticks = [0.1, 0.3, 1, 3, 10, 30]
    axes[2].set(xscale="log", xlabel="Threshold x", xticks=ticks, xticklabels=map(str, ticks))
    for ax, place in zip(axes, ("upper left", "upper right", "upper left"), strict=True):
        ax.legend(loc=place)
    page.say(f"""
        ## The risk ratio: the attaining prior moves with the threshold

        On {cells(TABLE.counts)} with s = {S}, the prior that attains the RR's lower CDF crosses the whole
        edge of the simplex from t₀₀ = 1 to t₁₁ = 1 as the threshold moves. No prior has that CDF: the
        nearest of {len(splits)} on that edge is {above[nearest].max():.3f} above it somewhere.
    """)
    page.figure("risk_ratio", figure, "The p-box of the risk ratio, and the priors that attain its edge")


def interpretation(page: Findings, low: float = 1, high: float = 3) -> None:
    rows, steps = [], (np.arange(200) + 0.5) / 200
    for name in ("or", "rr"):
        result = ob.analyze(TABLE, ob.Dirichlet(S), name)
        box, true = result.pbox(), result.probability(low, high)
        least = max(0, box.lower_cdf(high) - box.upper_cdf(low))
        most = box.upper_cdf(high) - box.lower_cdf(low)
        assert least < true.lower and true.upper < most
        # Both means use one midpoint rule, so its error does not pass for a difference between them.
        best = ob.analyze(TABLE, ob.Dirichlet(S), f"log_{name}").mean().upper_prior
        boxes = box, ob.analyze(TABLE, best, name).pbox()
        excess = np.subtract(*(np.log(each.upper_quantile(steps)).mean() for each in boxes))
        assert (excess > NOISE) == (name == "rr")
        read_off = {"read off the p-box lower": least, "read off the p-box upper": most}
        rows.append({"measure": name.upper()} | ends(f"P({low} < effect ≤ {high})", true) | read_off)
    page.say(f"""
        ## What a p-box means when no one prior attains its edge

        It is a list of sharp answers, one for each threshold. Every one-sided probability and every quantile
        read from it is reached, or approached, by some prior in the set, so verdicts and the ends of the
        robust interval keep their meaning. But the edge is then no one's posterior, and what combines several
        thresholds is only an outer bound. Above, the mean of the log RR under the lower CDF exceeds the
        greatest posterior mean by {excess:.3f}; for the OR, whose edge is attained, there is no excess. An
        interval's probability is too wide for both, since it takes its two ends from different priors.
        Ask `Analysis` for such quantities, and do not read them off the p-box.
    """)
    page.table("interval_probability", pd.DataFrame(rows))


def main() -> None:
    page = Findings("extreme_points", "Do the extreme points of a set of priors give its bounds?")
    for section in (simplex, census, moving_prior, interpretation):
        section(page)
    page.write()


if __name__ == "__main__":
    main()
