"""How far the mammography and ECMO conclusions survive outside the families in which they were reached."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from findings import GREY, LINES, Findings, ends
from scipy.special import expit, logit

import oddsbox as ob

NEEDED = 0.975
BOX, JEFFREYS = ob.Kumaraswamy((0.5, 2), (0.5, 2)), ob.Beta(0.5, 0.5)
TABLES = {"Mammography": ob.Table.from_totals(54, 122, 14, 65), "ECMO": ob.Table.from_totals(9, 9, 6, 10)}
# Each table has the conclusion "greater" under these.
BASES = [
    ("Mammography", "Kumaraswamy box", BOX),
    ("Mammography", "Jeffreys", JEFFREYS),
    ("Mammography", "vague normal", ob.Normal(0, 5)),
    ("ECMO", "Jeffreys", JEFFREYS),
    ("ECMO", "vague normal", ob.Normal(0, 5)),
]


def bounds(page: Findings) -> None:
    rows = []
    for study, base in (("Mammography", BOX), ("ECMO", JEFFREYS)):
        sets = {"its family": base, "density ratio 2": ob.DensityRatio(base, 2)}
        sets |= {f"{epsilon:.0%} contaminated": ob.Contaminated(base, epsilon) for epsilon in (0.01, 0.1)}
        for name, priors in sets.items():
            result = ob.analyze(TABLES[study], priors)
            rows.append(
                {"study": study, "priors": name}
                | ends("robust 95% interval", result.interval())
                | ends("P(OR > 1)", result.probability(1))
                | {"verdict": result.verdict()}
            )
    frame = pd.DataFrame(rows)
    kept = frame.groupby("study")["verdict"].apply(lambda verdicts: (verdicts == "greater").tolist())
    assert kept.to_dict() == {"Mammography": [True, True, False, False], "ECMO": [True, True, True, False]}
    page.say(f"""
        ## Bounds outside the families

        Tomosynthesis called 54 of 122 lesions benign, against 14 of 65 (Albert 2017, in Andrade 2025). The
        odds ratio is above 1 under every prior in `{BOX}`.
        In Ware's (1989) trial 9 of 9 infants survived on ECMO, against 6 of 10, and it is above 1 under
        Jeffreys' prior. We now let each prior be wrong by a factor of 2, or wholly wrong with a small
        probability.
    """)
    page.table("bounds", frame)


def tipping(page: Findings) -> None:
    rows = []
    for study, name, base in BASES:
        table = TABLES[study]
        chance = ob.analyze(table, base).probability(1).lower
        ratio = ob.analyze(table, ob.DensityRatio(base, 2)).tipping_point().value
        epsilon = ob.analyze(table, ob.Contaminated(base, 0.1)).tipping_point().value
        assert np.isclose(ratio, np.exp(logit(chance) - logit(NEEDED)))
        rows.append({"study": study, "base": name, "least P(OR > 1)": chance, "ratio": ratio, "ε": epsilon})
    frame = pd.DataFrame(rows)
    mammography, ecmo = (frame[frame["study"] == study] for study in TABLES)
    of_risks, of_effect = (frame["ε"][(frame["base"] == "vague normal") == is_normal] for is_normal in (0, 1))
    assert mammography["ratio"].min() > ecmo["ratio"].max() and of_risks.max() < of_effect.min()
    assert frame["ε"].idxmin() == 0
    sceptics = {
        study: ob.analyze(table, ob.Normal(0, 5)).tipping_point().value for study, table in TABLES.items()
    }
    page.say("""
        ## What tips them

        Each tipping point is the widest neighbourhood in which every prior still gives "greater". For a
        density ratio it is the base's least odds of an odds ratio above 1, over the 39 to 1 that are needed.
    """)
    page.table("tipping", frame, {"least P(OR > 1)": ".5f", "ratio": ".3g", "ε": ".3g"})
    page.say(f"""
        - **A misjudged shape separates the two.** The mammography conclusion survives a density ratio of
          {np.floor(mammography["ratio"].min()):.0f} around any of these bases. ECMO's is lost by
          {np.ceil(10 * ecmo["ratio"].max()) / 10:.1f} around either.
        - **Contamination of the risks undoes both.** It takes an ε of only {of_risks.min():.1%} to
          {of_risks.max():.1%}, and the least is for the mammography box. A base that is vague about both
          risks has a small marginal likelihood, so a point mass on the likeliest pair of equal risks gains
          much weight from the data.
        - **Contamination of the odds ratio alone is milder.** Around the normal base, where a point cannot
          also choose the baseline risk, it takes {of_effect.min():.1%} to {of_effect.max():.1%}.
        - **A sceptic** with a normal prior about no effect is convinced by the mammography table if its sd is
          above {sceptics["Mammography"]:.3f}, and by ECMO only if it is above {sceptics["ECMO"]:.2f}.
    """)


def curves(page: Findings) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.4), sharey=True)
    ratios, epsilons = np.geomspace(1, 100, 40), np.geomspace(1e-3, 0.2, 40)
    for (study, name, base), look in zip([BASES[0], BASES[1], BASES[3]], LINES, strict=False):
        chance = ob.analyze(TABLES[study], base).probability(1).lower
        left.plot(ratios, expit(logit(chance) - np.log(ratios)), label=f"{study}, {name}", **look)
        dirty = (ob.analyze(TABLES[study], ob.Contaminated(base, epsilon)) for epsilon in epsilons)
        right.plot(epsilons, [result.probability(1).lower for result in dirty], **look)
    for ax, label in ((left, "Density ratio"), (right, "Contamination ε")):
        ax.axhline(NEEDED, color=GREY, linewidth=0.8, label=f"Needed for “greater”: {NEEDED}")
        ax.set(xscale="log", xlabel=label, ylim=(0.85, 1.002))
        ax.xaxis.set_major_formatter("{x:g}")
    left.set_ylabel("Lower probability that OR > 1")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    page.figure(
        "survival", figure, "The lower probability of an odds ratio above 1 as each neighbourhood grows"
    )


def main() -> None:
    page = Findings("beyond_families", "Beyond the families")
    bounds(page)
    tipping(page)
    curves(page)
    page.write()


if __name__ == "__main__":
    main()
