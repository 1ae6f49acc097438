"""Coverage, type I error and power, by summing over every table that two binomial groups can give."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from findings import GREY, LINES, Findings
from scipy.special import logit
from scipy.stats import binom, hypergeom

import oddsbox as ob

DESIGNS = [(10, 10), (20, 20), (30, 30), (50, 50), (100, 100), (10, 100)]
DRAWN = [(10, 10), (30, 30), (100, 100)]
DEFAULT, WEAKER, JEFFREYS, FISHER = "Dirichlet, s = 2", "Dirichlet, s = 1", "Jeffreys", "Fisher"
SETS = {DEFAULT: ob.Dirichlet(2), WEAKER: ob.Dirichlet(1), JEFFREYS: ob.Beta(0.5, 0.5)}
ALTHAM = ob.Beta.from_mean((0, 1), 1)  # its verdicts are those of Fisher's test
RISKS = np.arange(1, 100) / 100
LEVEL, TAIL, CONTROL, TREATED = 0.95, 0.025, 0.2, 0.5


def outcomes(design: tuple[int, int]) -> pd.DataFrame:
    """Every table, with the second group's events varying fastest."""
    first, second = np.indices(np.add(design, 1)).reshape(2, -1)
    return pd.DataFrame({"events1": first, "total1": design[0], "events2": second, "total2": design[1]})


def chances(total: int, risks) -> np.ndarray:
    """The probability (risk, events) of each number of events."""
    return binom.pmf(np.arange(total + 1), total, np.reshape(risks, (-1, 1)))


def coverage(lower, upper, design: tuple[int, int], risks=RISKS) -> np.ndarray:
    """The probability (first risk, second risk) that the outcome's interval holds the true log OR."""
    first, second = (chances(total, risks) for total in design)
    lower, upper = (np.reshape(np.asarray(end), np.add(design, 1)) for end in (lower, upper))
    truths = np.subtract.outer(logit(risks), logit(risks))[..., None, None]
    covers = ((lower <= truth) & (truth <= upper) for truth in truths)
    return np.array([((row @ held) * second).sum(axis=1) for row, held in zip(first, covers, strict=True)])


def fisher(tables: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The one-sided p-values for "greater" and for "less"."""
    law = hypergeom(tables.total1 + tables.total2, tables.events1 + tables.events2, tables.total1)
    return law.sf(tables.events1 - 1), law.cdf(tables.events1)


def operating(design: tuple[int, int], priors: ob.PriorSet) -> dict[str, np.ndarray]:
    """Type I error by the common risk, power by the first risk, and each table's verdict."""
    plan = ob.design(*design, priors, level=LEVEL)
    runs = plan.boundary()
    verdicts = np.repeat(runs.verdict.to_numpy(str), runs.events1_to - runs.events1_from + 1)
    return {
        "size": np.array([plan.chances(risk, risk)[["greater", "less"]].sum() for risk in RISKS]),
        "power": np.array([plan.chances(risk, CONTROL)["greater"] for risk in RISKS]),
        "verdicts": verdicts.reshape(design[1] + 1, -1).T.ravel(),
    }


def characteristics(design: tuple[int, int]) -> dict[str, dict[str, np.ndarray]]:
    """For each method: its error rates, and for each set its coverage by both risks."""
    tables = outcomes(design)
    found = {name: operating(design, each) for name, each in (SETS | {FISHER: ALTHAM}).items()}
    for name, priors in SETS.items():
        each = ob.analyze_many(tables, priors, "log_or", LEVEL, n_jobs=1)
        assert (each.verdict == found[name]["verdicts"]).all()
        found[name]["coverage"] = coverage(each.interval_lower, each.interval_upper, design)
    p_values = fisher(tables)
    assert np.allclose(1 - ob.analyze_many(tables, ALTHAM, n_jobs=1).p_greater_lower, p_values[0], 0, 1e-8)
    for verdict, p in zip(("greater", "less"), p_values, strict=True):
        assert ((found[FISHER]["verdicts"] == verdict) == (p <= TAIL)).all()
        assert (p[found[DEFAULT]["verdicts"] == verdict] <= TAIL).all()
    return found


def at(risk: float) -> int:
    return int(np.abs(RISKS - risk).argmin())


def summary(found: dict, key: str, reduce) -> pd.DataFrame:
    """A row a design, and a column a method."""
    rows = {
        "{} and {}".format(*design): {
            name: reduce(each[key]) for name, each in methods.items() if key in each
        }
        for design, methods in found.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def show(page: Findings, name: str, frame: pd.DataFrame) -> None:
    page.table(name, frame.reset_index(names="groups of"), dict.fromkeys(frame, ".1%"))


def draw(found: dict) -> plt.Figure:
    figure, axes = plt.subplots(3, len(DRAWN), figsize=(8, 7.2), sharey="row")
    beside = f"First risk (second is {CONTROL})"
    rows = [
        ("coverage", "Coverage", beside, LEVEL),
        ("size", "Type I error", "Common risk", 1 - LEVEL),
        ("power", "Chance of “greater”", beside, None),
    ]
    for column, design in zip(axes.T, DRAWN, strict=True):
        column[0].set_title(f"Groups of {design[0]}")
        for ax, (key, label, across, nominal) in zip(column, rows, strict=True):
            for (name, each), look in zip(found[design].items(), LINES, strict=True):
                if key in each:
                    values = each[key][:, at(CONTROL)] if key == "coverage" else each[key]
                    ax.plot(RISKS, values, label=name, linewidth=1.3, **look)
            if nominal:
                ax.axhline(nominal, color=GREY, linewidth=0.6, zorder=0, label="Nominal")
            ax.set(xlim=(0, 1), xlabel=across, ylabel=label if design == DRAWN[0] else "")
    figure.legend(*axes[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def main() -> None:
    page = Findings("error_rates", "Coverage, type I error and power")
    found = {design: characteristics(design) for design in DESIGNS}
    least, mean = (summary(found, "coverage", reduce) for reduce in (np.min, np.mean))
    size = summary(found, "size", np.max)
    power = summary(found, "power", lambda each: each[at(TREATED)])
    tables = sum(len(outcomes(design)) for design in DESIGNS)
    assert least[DEFAULT].min() >= LEVEL > least[JEFFREYS].max()
    assert size[[DEFAULT, FISHER]].max().max() <= 1 - LEVEL < size[JEFFREYS].min()
    assert (power[DEFAULT] <= power[FISHER] + 1e-12).all() and (power[FISHER] < power[JEFFREYS]).all()
    page.say(f"""
        Each figure is a sum over every table that two binomial groups can give, {tables:,} tables in all,
        so there is no simulation error. The true risks run from {RISKS[0]} to {RISKS[-1]} in steps of
        {RISKS[0]}, and extremes are over that grid. Intervals are at {LEVEL:.0%}, and Fisher's test has
        {TAIL:.1%} in each tail, as a verdict does. "Dirichlet" is the imprecise Dirichlet model.

        ## Coverage

        **The default robust interval, with s = 2, keeps its level: its least coverage is
        {least[DEFAULT].min():.1%}.** It is conservative, with a mean coverage of {mean[DEFAULT].min():.1%} to
        {mean[DEFAULT].max():.1%}. Jeffreys' interval averages {mean[JEFFREYS].min():.1%} to
        {mean[JEFFREYS].max():.1%}, but falls to {least[JEFFREYS].min():.1%}. With s = 1 the least is
        {least[WEAKER].min():.1%}. The table has the least coverage of the odds ratio; the means are in
        {page.save("mean_coverage", mean.reset_index(names="groups of"))}.
    """)
    show(page, "least_coverage", least)
    page.say(f"""
        ## Type I error

        This is the greatest chance of "greater" or "less" when the risks are equal. **With s = 2 it peaks
        at {size[DEFAULT].max():.1%}**, against {size[FISHER].max():.1%} for Fisher's test,
        {size[WEAKER].max():.1%} for s = 1 and {size[JEFFREYS].max():.1%} for Jeffreys' prior. The default's
        control of error is no accident. Fisher's one-sided p-value is the posterior probability under a prior
        that adds one observation to each cell that tells against the effect (Altham 1969), and s = 2 has that
        prior as a limit. So the default never finds an effect that Fisher's test does not. We checked both
        facts on every table.
    """)
    show(page, "type_one_error", size)
    cost, loss = (power[other] - power[DEFAULT] for other in (FISHER, JEFFREYS))
    page.say(f"""
        ## Power

        This is the chance of "greater" when the risks are {TREATED} and {CONTROL}. The default gives up as
        much as {100 * cost.max():.1f} percentage points to Fisher's test (groups of {cost.idxmax()}), and
        {100 * loss.max():.1f} to Jeffreys' prior (groups of {loss.idxmax()}), which exceeds the nominal
        type I error in every design.
    """)
    show(page, "power", power)
    page.figure("curves", draw(found), "Coverage, type I error and power for three sizes of group")
    page.write()


if __name__ == "__main__":
    main()
