"""Bickis and Ashleik (2016), slides 3 to 8: the geometry of independence, and what imprecision does to it."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from findings import BLUE, GREY, INK, PALE, Findings, cells, span
from scipy.optimize import linprog
from scipy.special import expit

import oddsbox as ob

# The four cells as vertices of a regular tetrahedron, whose height is the mass on the diagonal.
VERTICES = np.array([[-1, -1, 1], [-1, 1, -1], [1, -1, -1], [1, 1, 1]])
ROW, COLUMN = (0.2, 0.8), (0.1, 0.9)
DIAGONAL = np.array([1, 0, 0, 1])


def log_or(tables: np.ndarray) -> np.ndarray:
    return 2 * ob.LogLinear.from_cells(tables)[..., 2]


def product(row: float, column: float) -> np.ndarray:
    return np.outer([row, 1 - row], [column, 1 - column]).ravel()


def surface(level: float, least_row: float) -> np.ndarray:
    """Tables (row share, logit, cell) with this log OR. The risks are fixed along each straight ruling."""
    logits = np.linspace(-1, 1, 41) * (abs(level) / 2 + 5)
    row, z = np.meshgrid(np.linspace(least_row, 1 - 1e-6, 13), logits, indexing="ij")
    first, second = expit(z + level / 2), expit(z - level / 2)
    tables = np.stack([row * first, row * (1 - first), (1 - row) * second, (1 - row) * (1 - second)], -1)
    assert np.allclose(log_or(tables), level)
    return tables


def tetrahedron(ax, title: str, levels) -> None:
    """Several surfaces would hide one another, so they are cut open where the rows are equally likely."""
    is_cut = len(levels) > 1
    for level in levels:
        points = np.moveaxis(surface(level, 0.5 if is_cut else 1e-6) @ VERTICES, -1, 0)
        ax.plot_surface(*points, color=PALE, shade=False, alpha=0.6, ec=BLUE, lw=0.1 if is_cut else 0.25)
        if is_cut:
            ax.plot(*points[:, 0], color=INK, linewidth=1.1, zorder=20)
    for pair in itertools.combinations(VERTICES, 2):
        ax.plot(*np.transpose(pair), color=GREY, linewidth=0.9, zorder=30)
    for vertex, name in zip(VERTICES, ("00", "01", "10", "11"), strict=True):
        ax.text(*(vertex * [1, 1.1, 1.15]), f"$p_{{{name}}}$", ha="center", va="center", zorder=40)
    ax.set(title=title, xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))
    ax.set_box_aspect((1, 1, 1))
    ax.view_init(12, -20)
    ax.axis("off")


def panel(figure, *place: int):
    return figure.add_subplot(*place, projection="3d", proj_type="ortho", computed_zorder=False)


def surfaces(page: Findings) -> None:
    figure, levels = plt.figure(figsize=(6.8, 6.6)), range(-6, 7, 2)
    panels = {"(a) log OR = 0": [0], "(b) log OR = 4": [4], "(c) log OR = −6, −4, …, 6, cut open": levels}
    for place, (title, drawn) in enumerate(panels.items(), 1):
        tetrahedron(panel(figure, 2, 2, place), title, drawn)
    ax = figure.add_subplot(2, 2, 4, aspect="equal", xlim=(0, 1), ylim=(0, 1))
    for level in levels:
        cut = 2 * surface(level, 0.5)[0]
        ax.plot(cut[:, 2], cut[:, 0], color=INK, linewidth=1.1)
        label = f"{level}".replace("-", "−")
        box = {"fc": "white", "ec": "none", "pad": 0.5}
        ax.text(*cut[len(cut) // 2, [2, 0]], label, ha="center", va="center", bbox=box)
    ax.set(title="(d) The cut: rows equally likely", xlabel="Second row's risk", ylabel="First row's risk")
    page.say("""
        ## Surfaces of constant odds ratio

        These redraw slides 5 to 7 of Bickis and Ashleik (2016), *Imprecise inference for 2 × 2 tables*. A
        point of the tetrahedron is a table of probabilities, and a vertex puts all the mass in one cell.
        Every surface hangs from the same four edges, and the log OR rises from the bottom edge to the top
        one. The independent tables form a saddle: it holds straight lines, but is not convex.
    """)
    page.figure("surfaces", figure, "Surfaces of constant log odds ratio in the simplex")


def mixing(page: Findings) -> None:
    start, weights = product(ROW[1], COLUMN[1]), np.linspace(0, 1, 101)[:, None]
    others = {"Both margins differ": product(ROW[0], COLUMN[0]), "One is shared": product(ROW[1], COLUMN[0])}
    paths = {name: (1 - weights) * start + weights * end for name, end in others.items()}
    crossing, ruling = paths.values()
    middle = crossing[len(weights) // 2]
    assert np.allclose(log_or(ruling), 0) and np.allclose(log_or(crossing[[0, -1]]), 0)
    covariance = crossing[:, 0] * crossing[:, 3] - crossing[:, 1] * crossing[:, 2]
    assert np.allclose(covariance, (weights * (1 - weights)).ravel() * np.ptp(ROW) * np.ptp(COLUMN))

    figure = plt.figure(figsize=(7, 3.3))
    space, ax = panel(figure, 1, 2, 1), figure.add_subplot(1, 2, 2)
    tetrahedron(space, "(a) Two chords of the independence surface", [0])
    looks = [{"color": INK, "linestyle": dashes} for dashes in ("-", "--")]
    for (name, path), look in zip(paths.items(), looks, strict=True):
        space.plot(*(path @ VERTICES).T, marker="o", ms=4, markevery=[0, -1], zorder=35, **look)
        ax.plot(weights, log_or(path), label=name, **look)
    ax.set(title="(b) Along the chords", xlabel="Weight of the second table", ylabel="Log odds ratio")
    ax.legend(loc="center")
    page.say(f"""
        ## A mixture of independent tables can be dependent

        The tables {cells(start)} and {cells(crossing[-1])} each have an odds ratio of 1. Their equal
        mixture, {cells(middle)}, has an odds ratio of **{np.exp(log_or(middle)):.2f}**. With weight w, a
        mixture's covariance is w(1 − w) times the product of the differences in the two margins, so it is
        independent only if the tables share a margin. A convex set that holds two independent tables with
        no margin in common therefore holds dependent ones.
    """)
    page.figure("mixture", figure, "Mixtures of two independent tables")


def within(pairs, limits: tuple[float, float]) -> list[np.ndarray]:
    """Rows of A, where A·p ≤ 0 keeps the first cell's share of each pair of cells within the limits."""
    unit, (low, high) = np.eye(4), limits
    sums = [(unit[i], unit[i] + unit[j]) for i, j in pairs]
    return [row for first, both in sums for row in (low * both - first, first - high * both)]


def concepts(page: Findings) -> None:
    column_given_row, row_given_column = within([(0, 1), (2, 3)], COLUMN), within([(0, 2), (1, 3)], ROW)
    row_margin = [ROW[0] - np.array([1, 1, 0, 0]), np.array([1, 1, 0, 0]) - ROW[1]]

    def agreement(rows: list[np.ndarray]) -> list[float]:
        rules = {"A_ub": rows, "b_ub": np.zeros(len(rows)), "A_eq": [np.ones(4)], "b_eq": [1]}
        return [sign * linprog(sign * DIAGONAL, **rules).fun for sign in (1, -1)]

    extremes = [product(*margins) @ DIAGONAL for margins in itertools.product(ROW, COLUMN)]
    bounds = {
        "strong independence": [min(extremes), max(extremes)],
        "epistemic independence": agreement(column_given_row + row_given_column),
        "epistemic irrelevance of row to column": agreement(column_given_row + row_margin),
    }
    frame = pd.DataFrame(bounds, ["P(diagonal) lower", "P(diagonal) upper"]).T.reset_index(names="judgement")
    assert (np.diff(frame.iloc[:, 1]) < 0).all() and (np.diff(frame.iloc[:, 2]) > 0).all()
    page.say(f"""
        ## Strong and epistemic independence

        So a convex set cannot in general be independent member by member, and the weaker notions part.
        *Strong independence* takes the convex hull of a patch of the saddle: only its extreme points need
        factorise. *Epistemic irrelevance* asks only that learning the row leaves the column's bounds as they
        were, and *epistemic independence* asks this both ways. Those are linear constraints, so each gives a
        polytope around the hull. With P(first row) from {ROW[0]} to {ROW[1]} and P(first column) from
        {COLUMN[0]} to {COLUMN[1]}, the three differ:
    """)
    page.table("concepts", frame)


def ours(page: Findings, counts=(3, 2, 1, 3), s: float = 2) -> None:
    # Under Dirichlet(s), each group alone can have any Beta prior of strength up to s.
    shared, separate = (
        ob.analyze(ob.Table(*counts), priors, "log_or").mean()
        for priors in (ob.Dirichlet(s), ob.Beta.from_mean((0, 1), (1e-9, s)))
    )
    assert separate.lower < shared.lower and shared.upper < separate.upper
    page.say(f"""
        ## What the sets of oddsbox assume

        None assumes that row and column are independent: that is OR = 1, the thing in question. The notions
        apply instead to the prior for the two groups' risks.

        - `Beta`, `Kumaraswamy` and `Arms` hold every product of a prior for one risk and a prior for the
        other. Their convex hull is the strong product, and has the same bounds on means, probabilities and
        quantiles, though not always on the variance. **They assume strong independence.**
        - Each member of a `Dirichlet` set is a product too, but the groups share one s, so not every pairing
        is allowed. On {cells(counts)} with s = {s}, the expected log OR is
        {span(shared.lower, shared.upper)}; the strong product of the same margins gives
        {span(separate.lower, separate.upper)}. `NearIgnorance` likewise ties the groups by one tilt.
        - `Normal` and `LogLinear` priors in general make the risks dependent.

        No set assumes only epistemic independence, whose bounds would be at least as wide as the strong ones.
    """)


def main() -> None:
    page = Findings("independence", "Independence in the simplex")
    for section in (surfaces, mixing, concepts, ours):
        section(page)
    page.write()


if __name__ == "__main__":
    main()
