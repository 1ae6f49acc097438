"""Walley's analysis of the ECMO trial, and verdicts and tipping points for published tables."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from findings import GREY, INK, LINES, Findings, ends, span
from scipy.stats import fisher_exact

import oddsbox as ob

COUNTS = ["events1", "total1", "events2", "total2"]
TRIALS = pd.DataFrame(
    [
        ("Mammography", "benign on tomosynthesis", 54, 122, 14, 65, "Albert 2017, in Andrade 2025"),
        ("ECMO", "survival", 9, 9, 6, 10, "Ware 1989, in Walley 1996"),
        ("Streptomycin", "improvement", 38, 55, 17, 52, "MRC 1948"),
        ("Indomethacin", "pancreatitis", 27, 295, 52, 307, "Elmunzer et al. 2012"),
        ("Aspirin (MRC-1)", "death", 49, 615, 67, 624, "in Fleiss 1993"),
        ("Magnesium (Morton)", "death", 1, 40, 2, 36, "Morton 1984, in Egger et al. 2001"),
        ("Magnesium (ISIS-4)", "death", 2216, 29011, 2103, 29039, "ISIS-4 1995"),
    ],
    columns=["study", "event", *COUNTS, "source"],
).set_index("study")
TABLES = {name: ob.Table.from_totals(*row) for name, row in TRIALS[COUNTS].iterrows()}
S, WALLEY, NEEDED = 2, 0.815, 0.975
SETS = {
    "Jeffreys": ob.Beta(0.5, 0.5),
    "Kumaraswamy box": ob.Kumaraswamy((0.5, 2), (0.5, 2)),
    "Dirichlet": ob.Dirichlet(S),
    "neutral normal": ob.Normal(0, (0.35, 5)),
    "partisan normal": ob.Normal((-0.5, 0.5), (0.35, 5)),
}


def imprecise_beta(strength: float) -> ob.PriorSet:
    return ob.Beta.from_mean((0, 1), strength)


def ecmo(page: Findings) -> None:
    table = TABLES["ECMO"]
    result = ob.analyze(table, imprecise_beta(S), "rd")
    better, gain = result.probability(0), result.mean()
    fisher = fisher_exact(np.reshape(table.counts, (2, 2)), alternative="greater").pvalue
    assert round(better.lower, 3) == WALLEY and result.verdict() == "depends on prior"
    assert np.isclose(ob.analyze(table, imprecise_beta(1), "rd").cdf(0).upper, fisher)
    tip = ob.tipping_point(table, "rd", family=imprecise_beta, within=(0, 10))
    assert 0 < tip.value < 1

    figure, ax = plt.subplots(figsize=(6, 3.6))
    strengths = np.linspace(0.01, 3, 60)
    families = {
        "Imprecise Beta: s for each group": imprecise_beta,
        "Imprecise Dirichlet: s in all": ob.Dirichlet,
    }
    for (name, family), look in zip(families.items(), LINES, strict=False):
        lower = [ob.analyze(table, family(s)).probability(1).lower for s in strengths]
        ax.plot(strengths, lower, label=name, **look)
    ax.axhline(NEEDED, color=GREY, linestyle=":", label=f"Needed for the verdict “greater”: {NEEDED}")
    ax.plot(S, WALLEY, "o", color=INK, label=f"Walley (1996): {WALLEY}")
    ax.set(xlim=(0, 3), xlabel="Prior strength s", ylabel="Lower probability that ECMO is better")
    ax.legend(loc="lower left")
    page.say(f"""
        ## Walley's ECMO analysis

        Of the infants in Ware's (1989) trial, {table.a:g} of {table.totals[0]:g} survived on ECMO and
        {table.c:g} of {table.totals[1]:g} on conventional treatment. Under `Beta.from_mean((0, 1), {S})`, the
        lower probability that ECMO is better is **{better.lower:.6f}**, which reproduces the {WALLEY} of
        Walley (1996); the upper is {better.upper:.3f}. The expected gain in survival is
        {span(gain.lower, gain.upper)}. The verdict is "{result.verdict()}": it is
        "{tip.verdict}" only up to a strength of {tip.value:.3f} in each group. At strength 1 the upper
        probability of no benefit is Fisher's one-sided p-value, {fisher:.4f}.
    """)
    page.figure("ecmo", figure, "The lower probability that ECMO is better, against the prior strength")


def published(page: Findings) -> None:
    results = {name: ob.analyze_many(TRIALS, priors) for name, priors in SETS.items()}
    verdicts = pd.DataFrame({name: each["verdict"] for name, each in results.items()})
    tips = pd.Series({name: ob.tipping_point(table).value for name, table in TABLES.items()})
    firm = verdicts["Dirichlet"].isin(["greater", "less"])
    assert (firm == (tips > S)).all()
    page.say("""
        ## Published tables

        The odds ratio is that of the first group, the treated one in the trials, against the second.
    """)
    page.table("counts", TRIALS.reset_index())
    page.say(f"""
        The intervals are under the imprecise Dirichlet model with s = {S}. The tipping point is the least s
        that overturns a verdict of "greater" or "less": a number of imaginary patients, placed as badly for
        the conclusion as can be. It is 0 where there was no such verdict to overturn.
    """)
    rows = [
        {"study": name}
        | ends("median OR", (result := ob.analyze(table, SETS["Dirichlet"])).quantile(0.5))
        | ends("robust 95% interval", result.interval())
        | ends("P(OR > 1)", result.probability(1))
        | {"verdict": result.verdict(), "tipping point": tips[name]}
        for name, table in TABLES.items()
    ]
    page.table("bounds", pd.DataFrame(rows), {"tipping point": ".2f"})
    page.figure("forest", ob.plots.forest(results["Dirichlet"]).figure, "Robust intervals for the odds ratio")

    def listed(chosen: pd.Series) -> str:
        return "; ".join(chosen.index[chosen]) or "none"

    same = verdicts.drop(columns="partisan normal").nunique(axis=1) == 1
    unsettled = same & (verdicts["partisan normal"] == "depends on prior")
    page.say(f"""
        The choice of set matters too. Beside that model we put Jeffreys' prior,
        `{SETS["Kumaraswamy box"]}`, and neutral priors on the log OR,
        `{SETS["neutral normal"]}`.

        - An effect under all four: {listed(same & firm)}.
        - Inconclusive under all four: {listed(same & ~firm)}.
        - A verdict that changes with the set: {listed(~same)}.

        A verdict is only as robust as its set is wide. `{SETS["partisan normal"]}` admits
        firm beliefs in either direction, and under it these also depend on the prior: {listed(unsettled)}.
    """)
    assert (verdicts["Jeffreys"][same & ~firm] == "inconclusive").all()
    page.table("verdicts", verdicts.reset_index())


def main() -> None:
    page = Findings("trials", "Real trials")
    ecmo(page)
    published(page)
    page.write()


if __name__ == "__main__":
    main()
