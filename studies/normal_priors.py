"""Bickis and Ashleik (2016), slide 17: normal sets, near-ignorance, and the corners of a box of means."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from findings import INK, LINES, MARKERS, Findings, cells, ends, span

import oddsbox as ob
from oddsbox.reference import LogLinearPosterior

SHARES, S, TILT = np.array([0.3, 0.2, 0.1, 0.4]), 2, 1
SETS = {
    f"Imprecise Dirichlet, s = {S}": ob.Dirichlet(S),
    f"Near-ignorance, tilt {TILT}": ob.NearIgnorance(TILT),
    f"Normal, mean ±{TILT}, sd 1": ob.Normal((-TILT, TILT), 1),
    "Log-linear, means ±0.5, identity covariance": ob.LogLinear([(-0.5, 0.5)] * 3, np.eye(3)),
}
SIZES = 10 * 2 ** np.arange(10)
CASES, NOISE = 40, 1e-6
PLACES = ["a corner", "an edge", "a face", "the interior"]


def log_or(counts, priors: ob.PriorSet) -> ob.Analysis:
    return ob.analyze(ob.Table(*counts), priors, "log_or")


def learning(page: Findings) -> None:
    means = {(name, n): log_or(n * SHARES, SETS[name]).mean() for name in SETS for n in [0, *SIZES]}
    dirichlet, ignorance, normal, _ = SETS
    assert all(means[name, 0].upper == np.inf == -means[name, 0].lower for name in (dirichlet, ignorance))
    assert all(np.isfinite(means[name, 0].upper) for name in list(SETS)[2:])
    widths = pd.Series({key: each.upper - each.lower for key, each in means.items()}).unstack(0).loc[SIZES]
    slopes = np.log2(widths.iloc[-1] / widths.iloc[-2])
    a, b, c, d = SHARES
    tilted, shared = 2 * TILT * (1 / SHARES).sum(), S / min(a, d) + S / min(b, c)
    scaled = SIZES[-1] * widths.iloc[-1]
    assert np.allclose(slopes, -1, atol=0.02)
    assert np.allclose(scaled[[dirichlet, ignorance, normal]], [shared, tilted, tilted], rtol=0.01)
    assert means[ignorance, SIZES[0]].upper == np.inf > means[dirichlet, SIZES[0]].upper

    page.say(f"""
        ## Ignorance that still learns

        Slide 17 of Bickis and Ashleik (2016), *Imprecise inference for 2 × 2 tables*, asks for a set that
        says nothing of the log OR beforehand and yet learns. Below is the expected log OR for n observations
        in the proportions {cells(SHARES)}. A bounded set of normal priors is not ignorant at n = 0.
        **`NearIgnorance` is, and it learns**, as does the imprecise Dirichlet model. Near-ignorance starts
        later: one of its bounds stays infinite until every cell exceeds the tilt.
    """)
    rows = [{"set": name} for name in SETS]
    for row, n in itertools.product(rows, [0, *SIZES[[0, 2, 6]]]):
        row |= ends(f"n = {n}", means[row["set"], n])
    page.table("learning", pd.DataFrame(rows))

    figure, ax = plt.subplots(figsize=(6, 4.4))
    for name, look, marker in zip(SETS, LINES, MARKERS, strict=True):
        ax.loglog(widths[name].replace(np.inf, np.nan), marker=marker, ms=4, mfc="white", label=name, **look)
    ax.set(xlabel="Sample size n", ylabel="Upper less lower expected log OR")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:g}")
    ax.legend(loc="lower left")
    page.say(f"""
        **Imprecision falls like 1/n**, faster than the posterior's own spread: the last log-log slopes are
        {span(slopes.min(), slopes.max(), 3)}. To first order n times the width is 2·tilt·Σ 1/p = {tilted:.1f}
        for near-ignorance and for the normal set with the same mean/sd², and
        s/min(p₀₀, p₁₁) + s/min(p₀₁, p₁₀) = {shared:.1f} for the Dirichlet model. At n = {SIZES[-1]:,} we find
        {scaled[ignorance]:.1f}, {scaled[normal]:.1f} and {scaled[dirichlet]:.1f}.
        All the widths are in {page.save("widths", widths[list(SETS)].reset_index(names="n"))}.
    """)
    page.figure("imprecision", figure, "The width of the bounds against the sample size")


def limit(page: Findings) -> None:
    counts = SIZES[1] * SHARES
    sets = {f"Normal, sd {sd}": ob.Normal((-TILT * sd**2, TILT * sd**2), sd) for sd in (1, 3, 10, 30)}
    results = {name: log_or(counts, each) for name, each in sets.items()}
    results["Near-ignorance"] = log_or(counts, ob.NearIgnorance(TILT))
    frame = pd.DataFrame(
        {"set": name} | ends("expected log OR", each.mean()) | ends("95% interval", each.interval())
        for name, each in results.items()
    )
    distances = (frame.iloc[:-1, 1:] - frame.iloc[-1, 1:]).abs().max(axis=1)
    assert distances.is_monotonic_decreasing and distances.iloc[-1] < 0.05
    single = log_or(counts, ob.Normal(0, 3))
    low, median, high = (single.quantile(p).lower for p in (0.025, 0.5, 0.975))
    assert high - median > 1.05 * (median - low)
    page.say(f"""
        ## What a normal prior gives

        The likelihood and a normal prior are both log-concave, so the posterior and its margin for the log OR
        are too, and have one mode. They are not normal: on {cells(counts)} under {single.priors}, the 95%
        interval reaches {median - low:.2f} below the median and {high - median:.2f} above. As the sd grows
        with |mean| ≤ tilt·sd², the bounds on that table tend to those of near-ignorance.
    """)
    page.table("limit", frame)


def against_corners(counts, reach, cov) -> dict:
    """The bound on the expected log OR that the corners of the box ±reach miss by most."""
    bounds = log_or(counts, ob.LogLinear([(-r, r) for r in reach], cov)).mean()
    corners = list(itertools.product(*[(-r, r) for r in reach]))
    values = np.array([log_or(counts, ob.LogLinear(each, cov)).mean().lower for each in corners])
    below, above = values.min() - bounds.lower, bounds.upper - values.max()
    assert min(below, above) > -NOISE
    bound, prior, best = (
        (bounds.lower, bounds.lower_prior, values.argmin())
        if below >= above
        else (bounds.upper, bounds.upper_prior, values.argmax())
    )
    gap = max(below, above) * (max(below, above) > NOISE)
    free = np.sum(np.abs(prior.mean) < np.array(reach) - NOISE) if gap else 0
    found = {"bound": bound, "mean": prior.mean, "best corner": values[best], "corner": corners[best]}
    return found | {"gap": gap, "share": gap / (bounds.upper - bounds.lower), "place": PLACES[free]}


def random_cases():
    """Small tables and boxes with unit variances. Every other one has random correlations."""
    rng = np.random.default_rng(17)
    for case in range(CASES):
        counts = rng.multinomial(rng.integers(4, 31), rng.dirichlet(np.ones(4)))
        correlations = np.corrcoef(rng.normal(size=(3, 6))).round(2) if case % 2 else np.eye(3)
        yield counts, rng.uniform(0.25, 3, 3).round(2), correlations


def profile(ax, counts, reach, cov, found: dict) -> None:
    """The expected log OR along the line through the attaining prior on which it is furthest from an end."""
    free = np.argmin(np.abs(found["mean"]) / reach)
    means = np.tile(found["mean"], (31, 1))
    means[:, free] = np.linspace(-reach[free], reach[free], len(means))
    values = [log_or(counts, ob.LogLinear(mean, cov)).mean().lower for mean in means]
    ax.plot(means[:, free], values, label="Along an edge of the box", **LINES[0])
    ax.axhline(found["best corner"], label="Best of all eight corners", **LINES[1])
    ax.plot(found["mean"][free], found["bound"], "o", color=INK, label="The bound")
    ax.set(xlabel=f"Prior mean of $θ_{free + 1}$", ylabel="Expected log OR")


def corners(page: Findings) -> None:
    plain = (8, 2, 2, 8), np.array([0.25, 3, 1]), np.eye(3)
    cases = list(random_cases())
    found = pd.DataFrame([against_corners(*case) for case in cases])
    examples = [(plain, against_corners(*plain)), (cases[worst := found["gap"].idxmax()], found.loc[worst])]
    figure, axes = plt.subplots(1, 2, figsize=(7, 3.3))
    for ax, kind, ((counts, reach, cov), each) in zip(axes, ("(a)", "(b)"), examples, strict=True):
        assert each["place"] == "an edge"
        for mean, value in ((each["mean"], each["bound"]), (each["corner"], each["best corner"])):
            assert abs(LogLinearPosterior(list(counts), mean, cov, "log_or", 7).mean() - value) < NOISE
        profile(ax, counts, reach, cov, each)
        ax.set_title(f"{kind} Table {cells(counts).strip('`')}")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)

    inputs = [[*counts, *reach, *cov[np.triu_indices(3, 1)]] for counts, reach, cov in cases]
    record = pd.DataFrame(inputs, columns=[*"abcd", "reach1", "reach2", "reach3", "r12", "r13", "r23"])
    link = page.save("corners", record.join(found[["gap", "share", "place"]]))
    missed, first = found["gap"] > 0, examples[0][1]
    where = " and ".join(f"{(found['place'] == place).sum()} on {place}" for place in PLACES[1:3])
    assert "the interior" not in set(found["place"])
    page.say(f"""
        ## The corners of a `LogLinear` box need not give its bounds

        (a) Take {cells(plain[0])}, the identity covariance, and means of (θ1, θ2, θ3) within
        ±({", ".join(f"{r:g}" for r in plain[1])}). The expected log OR reaches {first["bound"]:.4f} on an
        edge, at ({", ".join(f"{m:z.2f}" for m in first["mean"])}), while the best corner gives
        {first["best corner"]:.4f}. Moving the column effect either way changes the log OR in the same
        direction, so the bound lies between the ends.

        (b) We also drew {CASES} small tables and boxes at random ({link}). The corners missed a bound in
        {missed[::2].sum()} of the {CASES // 2} with independent θs and {missed[1::2].sum()} of the
        {CASES // 2} with correlated ones. Of the bounds that they missed, we found {where}.
        The worst miss, drawn below, was {found["gap"][worst]:.3f}, or {found["share"][worst]:.1%} of the
        width. The mpmath route confirms the bound and the best corner of both examples to {NOISE:g}.

        No bound lay in the interior of the box, and none can. The gradient of E[θ3] in the prior mean is
        Σ⁻¹·Cov(θ, θ3), with Σ the prior's covariance and Cov the posterior's, and it never vanishes because
        Var(θ3) > 0. Its components can change sign, which is why oddsbox searches the box. These bounds come
        from that search, so the counts of misses are lower limits.
    """)
    page.figure("corners", figure, "Two boxes in which a point on an edge beats every corner")


def main() -> None:
    page = Findings("normal_priors", "Normal priors and near-ignorance")
    for section in (learning, limit, corners):
        section(page)
    page.write()


if __name__ == "__main__":
    main()
