"""Andrade (2025): his Table 1 and Figure 1 by three routes, and then over a box of priors."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from findings import BLUE, GREY, INK, LINES, PALE, Findings, ends, span

import oddsbox as ob
from oddsbox.reference import Independent, Risk, series_cdf, series_integral

TABLE = ob.Table.from_totals(
    54, 122, 14, 65, groups=("benign on mammography", "malignant"), event="benign on tomosynthesis"
)
GROUPS = (TABLE.a, TABLE.b), (TABLE.c, TABLE.d)
SHAPE, BOX, TAILS = 1.1, (0.5, 2), (0.025, 0.975)
RISKS = [Risk(*group, SHAPE, SHAPE, "kumaraswamy") for group in GROUPS]
QUANTITIES = ["E[OR]", "Var[OR]", "P(OR ≤ 2)", "2.5% quantile", "97.5% quantile"]
# His Table 1, as text so that the printed precision is kept.
HIS_EXACT = ["2.9332", "0.8875", "0.1507", "1.29", "5.3"]
HIS_MCMC = ["2.9820", "1.1578", "0.1486", "1.434", "5.665"]
# He ran 10 chains, kept the last 10,000 steps of each, and thinned them by 50.
HIS_DRAWS, RUNS = 10 * 10_000 // 50, 2000
AGREEMENT = 1e-8


def quantities(result: ob.Analysis) -> list[ob.Bounds]:
    return [result.mean(), result.variance(), result.cdf(2), *map(result.quantile, TAILS)]


def by_series(result: ob.Analysis) -> np.ndarray:
    """Table 1 from series (1) and the corrected Theorem 1."""

    def moment(r: int) -> float:
        first, second = (
            series_integral(risk, power, -power) / series_integral(risk)
            for risk, power in zip(RISKS, (r, -r), strict=True)
        )
        return first * second

    def quantile(p: float) -> float:
        # The series is slow, so take one Newton step on it. Any disagreement would show as that step.
        start = result.quantile(p).lower
        return start - (series_cdf(*RISKS, start, digits=10) - p) / result.density(start).lower

    cdf = series_cdf(*RISKS, 2, digits=10)
    return np.array([moment(1), moment(2) - moment(1) ** 2, cdf, *map(quantile, TAILS)], dtype=float)


def simulate(size: int) -> np.ndarray:
    """Independent draws of the OR, by rejection from a Beta distribution. It uses nothing of oddsbox."""
    rng, odds = np.random.default_rng(2025), []
    for events, others in GROUPS:
        risk = rng.beta(events + SHAPE, others + 1, 2 * size)
        risk = risk[rng.random(risk.size) < (1 - risk**SHAPE) ** (SHAPE - 1)][:size]
        odds.append(risk / (1 - risk))
    return odds[0] / odds[1]


def estimates(draws: np.ndarray) -> np.ndarray:
    """Table 1 from the draws along the last axis."""
    return np.array(
        [draws.mean(-1), draws.var(-1, ddof=1), (draws <= 2).mean(-1), *np.quantile(draws, TAILS, axis=-1)]
    )


def table_one(page: Findings, result: ob.Analysis, draws: np.ndarray) -> None:
    ours = np.array([each.lower for each in quantities(result)])
    series, simulated = by_series(result), estimates(draws)
    his_error = estimates(draws.reshape(RUNS, HIS_DRAWS)).std(axis=1, ddof=1)
    error = his_error / RUNS**0.5
    exact, mcmc = np.array([HIS_EXACT, HIS_MCMC], dtype=float)
    off, scores = exact / ours - 1, (mcmc - ours) / his_error
    last_digit = np.array([10.0 ** -len(text.partition(".")[2]) for text in HIS_EXACT])
    assert np.allclose(series, ours, rtol=AGREEMENT, atol=0) and (abs(simulated - ours) < 3 * error).all()
    assert (ours - exact > last_digit).all() and (abs(scores) < 2).all()

    page.say(f"""
        ## His Table 1

        The source is J. A. A. Andrade (2025), Appl. Math. Inf. Sci. Lett. 13(1), doi:10.18576/amisl/130102.
        The data are {TABLE.a:g}/{TABLE.totals[0]:g} against {TABLE.c:g}/{TABLE.totals[1]:g}, and each risk
        has a Kumaraswamy({SHAPE}, {SHAPE}) prior. Our quadrature agrees with the mpmath series to a relative
        {AGREEMENT:g}, and with {draws.size:,} independent draws to within three standard errors.
        The series are his equation (1) and his Theorem 1 [as corrected](../../docs/reference-route.md).
    """)
    routes = {"quadrature": ours, "series": series, "simulation": simulated, "standard error": error}
    formats = dict(zip(routes, (".8f", ".8f", ".4f", ".4f"), strict=True))
    page.table("routes", pd.DataFrame({"quantity": QUANTITIES} | routes), formats)

    low, high = exact[-2:]
    page.say(f"""
        **Every figure in his "exact" column is too low**, by {abs(off).min():.1%} to {abs(off).max():.1%},
        which is more than rounding; the worst is {QUANTITIES[abs(off).argmax()]}. His interval leaves
        {result.cdf(low).lower:.1%} of the posterior below it and {result.probability(high).lower:.1%} above.
        **His MCMC column is right within its sampling error.** As we read his account, he kept about
        {HIS_DRAWS:,} draws. For an independent sample of that size, his worst figure is
        {abs(scores).max():.1f} standard errors from the truth.
    """)
    errors = {
        "quantity": QUANTITIES,
        "true": ours,
        "his exact": HIS_EXACT,
        "exact: error": off,
        "his MCMC": HIS_MCMC,
        "MCMC: error": mcmc / ours - 1,
        "MCMC: standard errors": scores,
    }
    formats = {"true": ".4f", "exact: error": "+.1%", "MCMC: error": "+.1%", "MCMC: standard errors": "+.2f"}
    page.table("errors", pd.DataFrame(errors), formats)


def figure_one(page: Findings, result: ob.Analysis, draws: np.ndarray) -> None:
    grid, marked = np.linspace(0.05, 9, 180), np.arange(1, 8, 0.5)
    exact = Independent(*RISKS, "or", digits=10)
    slow = np.array([exact.density(x) for x in marked], dtype=float)
    assert np.allclose(slow, [result.density(x).lower for x in marked], rtol=AGREEMENT, atol=0)
    counts, bins = np.histogram(draws, np.linspace(0, 9, 46))

    figure, ax = plt.subplots(figsize=(6, 3.8))
    heights = counts / draws.size / np.diff(bins)
    ax.bar(bins[:-1], heights, np.diff(bins), align="edge", color=PALE, ec="white", label="Simulation")
    ax.plot(grid, [result.density(x).lower for x in grid], label="Quadrature", **LINES[0])
    ax.plot(marked, slow, "o", color=INK, mfc="white", ms=4.5, label="mpmath quadrature")
    interval = result.interval()
    intervals = [
        ("True 95% interval", (interval.lower, interval.upper), BLUE),
        ("Andrade's MCMC", HIS_MCMC[-2:], GREY),
        ("Andrade's “exact”", HIS_EXACT[-2:], INK),
    ]
    for row, (name, pair, colour) in enumerate(intervals, 1):
        ax.plot(np.array(pair, dtype=float), [-0.035 * row] * 2, "|-", color=colour)
        ax.text(6, -0.035 * row, name, va="center")
    ax.set(xlim=(0, 9), xlabel="Odds ratio", ylabel="Posterior density", yticks=np.arange(0, 0.5, 0.1))
    ax.legend()
    page.say(f"""
        ## His Figure 1

        His figure compares his density with his draws. He tabulates neither, so this is the same comparison
        made afresh, above his two intervals. He saw no draw below 1. P(OR ≤ 1) is {result.cdf(1).lower:.5f},
        so {result.probability(1).lower ** HIS_DRAWS:.0%} of runs of his size would see none.
    """)
    page.figure("density", figure, "The posterior density of the odds ratio, with three intervals")


def over_box(page: Findings) -> None:
    result = ob.analyze(TABLE, ob.Kumaraswamy(BOX, BOX))
    rows = [
        {"quantity": name} | ends("bounds", each) | {"method": each.method, "his exact": his}
        for name, each, his in zip(QUANTITIES, quantities(result), HIS_EXACT, strict=True)
    ]
    outside = [
        row["quantity"]
        for row in rows
        if not row["bounds lower"] <= float(row["his exact"]) <= row["bounds upper"]
    ]
    interval, chance = result.interval(), result.probability(1)
    assert result.verdict() == "greater"
    page.say(f"""
        ## The same table over a box of priors

        Let α and β each run from {BOX[0]} to {BOX[1]}, separately for the two groups. The robust 95% interval
        is {span(interval.lower, interval.upper)} and P(OR > 1) is
        {span(chance.lower, chance.upper, 4)}, so the association holds under
        every prior. Of his "exact" figures, those that no prior in the box can give are
        {" and ".join(outside) or "none"}.
    """)
    page.table("box", pd.DataFrame(rows))
    page.figure("pbox", ob.plots.pbox(result, interior=24).figure, "The p-box of the odds ratio over the box")
    page.say("""
        Both tests read the same tumours, so this odds ratio measures how well they agree. It does not say
        which test calls more tumours benign: that is a paired difference, which oddsbox does not estimate.
    """)


def main() -> None:
    page = Findings("andrade", "Andrade's mammography example, recomputed")
    result, draws = ob.analyze(TABLE, ob.Kumaraswamy(SHAPE, SHAPE)), simulate(RUNS * HIS_DRAWS)
    table_one(page, result, draws)
    figure_one(page, result, draws)
    over_box(page)
    page.write()


if __name__ == "__main__":
    main()
