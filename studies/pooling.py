"""Whether three well-known meta-analyses survive the priors for the effect and for heterogeneity."""

import numpy as np
import pandas as pd
from findings import OUTPUTS, Findings, ends, span

import oddsbox as ob
from oddsbox.rounding import rounded

COUNTS = ["events1", "total1", "events2", "total2"]
# Events and patients, in the treated group and then in the controls.
TUBERCULOSIS = {
    "Aronson 1948": "4/123 11/139",
    "Ferguson and Simes 1949": "6/306 29/303",
    "Stein and Aronson 1953": "180/1541 372/1451",
    "Rosenthal 1960": "3/231 11/220",
    "Rosenthal 1961": "17/1716 65/1665",
    "Coetzee and Berjak 1968": "29/7499 45/7277",
    "Comstock and Webster 1969": "5/2498 3/2341",
    "Frimodt-Moller 1973": "33/5069 47/5808",
    "Vandiviere 1973": "8/2545 10/629",
    "Comstock 1974": "186/50634 141/27338",
    "Comstock 1976": "27/16913 29/17854",
    "Hart and Sutherland 1977": "62/13598 248/12867",
    "Madras 1980": "505/88391 499/88391",
}
_SMALL_TRIALS = """
    2/357 0/176, 2/391 1/207, 1/774 1/185, 0/213 1/109, 1/232 0/116, 0/43 1/47, 1/121 0/124, 5/110 2/114,
    1/382 0/384, 1/284 0/135, 0/294 1/302, 2/563 0/142, 2/278 1/279, 2/418 0/212, 2/395 1/198, 1/203 1/106,
    1/104 2/99, 2/212 0/107, 3/138 1/139, 0/196 0/96, 0/122 1/120, 0/175 1/173, 1/56 0/58, 1/39 0/38,
    0/561 2/276, 2/116 3/111, 1/148 0/143, 1/231 0/242, 1/89 0/88, 1/168 0/172, 0/116 0/61, 1/1172 0/377,
    0/706 0/325, 1/204 2/185, 1/288 0/280, 1/254 0/272, 1/314 0/154, 0/162 0/160, 1/442 0/112, 1/394 0/124
"""
INFARCTIONS = {f"Small trial {number}": each for number, each in enumerate(_SMALL_TRIALS.split(","), 1)}
INFARCTIONS |= {"DREAM": "15/2635 9/2634", "ADOPT": "27/1456 41/2895"}

SETS = {
    "one common effect": (None, 0),
    "default": (None, ob.HalfNormal((0.25, 1))),
    "heavy tail for τ": (None, ob.HalfCauchy((0.25, 1))),
    "any prior on τ up to 1": (None, (0, 1)),
    "sceptics too": (ob.Normal(0, (0.205, 5)), ob.HalfNormal((0.25, 1))),
}


def typed(trials: dict[str, str]) -> pd.DataFrame:
    rows = [list(map(int, each.replace("/", " ").split())) for each in trials.values()]
    return pd.DataFrame(rows, list(trials), COUNTS)


REVIEWS = {
    "Magnesium": (pd.read_csv(OUTPUTS.parent / "examples" / "magnesium.csv"), "magnesium", "death"),
    "BCG": (typed(TUBERCULOSIS), "BCG", "tuberculosis"),
    "Rosiglitazone": (typed(INFARCTIONS), "rosiglitazone", "myocardial infarction"),
}


def pooled(review: str, priors: str = "default"):
    (frame, treatment, event), (effect, spread) = REVIEWS[review], SETS[priors]
    return ob.pool(frame, effect, heterogeneity=spread, groups=(treatment, "control"), event=event)


def overview(page: Findings) -> None:
    rows = [
        {"review": review, "priors": priors}
        | ends("median OR", (result := pooled(review, priors)).quantile(0.5))
        | ends("robust 95% interval", result.interval())
        | ends("P(OR > 1)", result.probability(1))
        | {"verdict": result.verdict()}
        for review in REVIEWS
        for priors in SETS
    ]
    verdicts = pd.DataFrame(rows).groupby("review")["verdict"].agg(list)
    assert verdicts["BCG"] == ["less"] * 4 + ["depends on prior"]
    assert verdicts["Magnesium"] == ["inconclusive", "less", "less", "depends on prior", "less"]
    assert verdicts["Rosiglitazone"][:2] == ["greater", "depends on prior"]
    page.say("""
        The counts are those of 16 trials of magnesium after a myocardial infarction (Egger, Davey Smith and
        Altman 2001), 13 of the BCG vaccine (Colditz et al. 1994, JAMA 271:698) and 42 of rosiglitazone
        (Nissen and Wolski 2007, N Engl J Med 356:2457), as R's metadat package tabulates them.

        The prior for the mean log odds ratio is `Normal(0, (1, 4))`, and that for τ `HalfNormal((0.25, 1))`,
        unless a row's name changes one. The heavy tail is `HalfCauchy((0.25, 1))`, and the sceptics' sds go
        down to 0.205. No conclusion survives every row.
    """)
    page.table("bounds", pd.DataFrame(rows))


def magnesium(page: Findings) -> None:
    result = pooled("Magnesium")
    [(start, end)], new, tau = result.tipping_tau().holds, result.new_study.interval(), result.tau.interval()
    common, others = result.common.interval(), result.common.leave_one_out()
    assert 0 < start < tau.lower and tau.upper < end and new.lower < 1 < new.upper
    assert others.index[others["verdict"] == "less"].tolist() == ["ISIS-4 1995"]
    page.say(f"""
        ## Magnesium: the benefit stands unless heterogeneity is ruled out

        With one common effect, ISIS-4 outweighs the other trials and the interval is
        {span(common.lower, common.upper, 3)}; without that trial alone the verdict would be "less". Any fixed
        τ from {rounded(start, 1, 2)} to {rounded(end, -1, 3)} gives "less", and the data put τ well inside
        that, at {span(tau.lower, tau.upper, 2)}. So it is the belief in no heterogeneity at all that undoes
        the benefit, or a sceptical sd below {result.tipping_point().value:.3f}. A new trial's true odds ratio
        could be {span(new.lower, new.upper, 2)}. No prior here allows for bias in the small trials, which
        would also explain their difference from ISIS-4.
    """)
    page.figure("magnesium", ob.plots.forest(result).figure, "The magnesium trials and their pool")


def bcg(page: Findings) -> None:
    result = pooled("BCG")
    [(start, end)], new = result.tipping_tau().holds, result.new_study.interval()
    assert start == 0 and new.upper > 1 and (result.leave_one_out()["verdict"] == "less").all()
    page.say(f"""
        ## BCG: protective on average, but not surely in a new place

        The verdict "less" holds with any one trial left out, for any fixed τ up to {rounded(end, -1, 3)}, and
        for any sceptical sd down to {rounded(result.tipping_point().value, 1, 3)}. The trials differ so much
        that a new one's true odds ratio could be {span(new.lower, new.upper, 2)}.
    """)
    page.figure("bcg", ob.plots.heterogeneity(result).figure, "The verdict on BCG over the two priors")


def rosiglitazone(page: Findings) -> None:
    result, (a, m, c, n) = pooled("Rosiglitazone"), typed(INFARCTIONS).sum()
    [(start, end)], harm, common = (
        result.tipping_tau().holds,
        result.probability(1),
        result.common.quantile(0.5),
    )
    summed, usual = a * (n - c) / (c * (m - a)), result.context()["estimate_lower"]
    assert start == 0 and summed < 1 < common.lower and np.isclose(usual.iloc[2], 1.43, atol=0.005)
    page.say(f"""
        ## Rosiglitazone: probably harmful, but on the edge of the 95% level

        Summing the tables gives an odds ratio of {summed:.2f}, because ADOPT, whose risks were high, had
        two controls for each patient on the drug. With one common effect the median is
        {span(common.lower, common.upper, 3)}, beside {usual.iloc[2]:.2f} by Mantel and Haenszel, and the
        verdict is "greater". That is lost at a τ of {end:.2f}. Under the default sets the probability of harm
        is {span(harm.lower, harm.upper, 3)}, on both sides of the 0.975 that the verdict needs. The
        conventional random-effects estimate, with ½ added to the tables that have a zero, is only
        {usual.iloc[3]:.2f}.
    """)
    figure = ob.plots.heterogeneity(result).figure
    page.figure("rosiglitazone", figure, "The verdict on rosiglitazone over the two priors")


def main() -> None:
    page = Findings("pooling", "Do three meta-analyses survive the priors?")
    for section in (overview, magnesium, bcg, rosiglitazone):
        section(page)
    page.write()


if __name__ == "__main__":
    main()
