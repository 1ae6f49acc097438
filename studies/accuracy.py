"""Hold the fast engine against the mpmath route on random cases, and print the worst errors.

Usage: python studies/accuracy.py [CASES [FIRST_SEED]]   Exits 1 if any error is above its tolerance.
"""

import math
import sys
import warnings
from functools import cache, partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import oddsbox as ob

MEASURES = ("or", "log_or", "rr", "log_rr", "rd")
# Powers of ten for the four counts, the chance of an empty cell, and powers of ten for the shapes.
REGIMES = {
    "ordinary": ([(0.5, 3.5)] * 4, 0, (-0.5, 0.7)),
    "small": ([(0, 1)] * 4, 0.3, (-0.7, 0.7)),
    "tiny shapes": ([(0, 1)] * 4, 0.4, (-3, 0)),
    "strong priors": ([(0, 2.5)] * 4, 0.15, (0, 3)),
    "rare events": ([(-1, 1.5), (3, 5.5), (0, 4.5), (7, 8)], 0, (-0.5, 0.7)),
    "huge counts": ([(5, 12)] * 4, 0, (-1, 1)),
    "lopsided": ([(0, 9)] * 4, 0.2, (-3, 3)),
}
# mpmath needs seconds for a normal prior, so those families get fewer of the cases.
FAMILIES = {
    "Kumaraswamy": 38,
    "Beta": 25,
    "Dirichlet": 18,
    "from_mean": 8,
    "NearIgnorance": 6,
    "Normal": 3,
    "LogLinear": 2,
}
TOLERANCES = {
    "probability": 1e-9,
    "quantile": 1e-9,
    "far tail": 1e-6,
    "far quantile": 1e-6,
    "mean": 1e-8,
    "variance": 1e-7,
    "moment": 1e-8,
    "density": 1e-7,
}


def random_prior(family, powers, rng):
    shapes = 10 ** rng.uniform(*powers, 4)
    if family in ("Kumaraswamy", "Beta"):
        return ob.Arms(getattr(ob, family)(*shapes[:2]), getattr(ob, family)(*shapes[2:]))
    if family == "Dirichlet":
        shapes[rng.integers(4)] *= rng.random() < 0.6  # often on a face of the simplex
        return ob.Dirichlet(shapes.sum(), shapes / shapes.sum())
    if family == "from_mean":
        return ob.Arms(
            ob.Beta.from_mean(rng.choice([0, 1, rng.random()]), shapes[0]), ob.Kumaraswamy(*shapes[2:])
        )
    if family == "NearIgnorance":
        return ob.NearIgnorance([rng.uniform(-2, 2)] * 2)
    if family == "Normal":
        return ob.Normal(rng.normal(), 10 ** rng.uniform(-1, 0.7))
    root = rng.normal(size=(3, 3))
    return ob.LogLinear(rng.normal(size=3), root @ root.T / 2 + 0.1 * np.eye(3))


def errors(result, exact_at, rng):
    """Errors by kind: absolute for probabilities and for quantiles' probabilities, relative for the rest."""

    def relative(got, want, scale=0.0):
        return 0.0 if got == float(want) else float(abs(got - want) / (max(abs(want), scale) + 1e-280))

    exact = exact_at(1)  # where a prior has several limits, the upper bounds take the greatest
    variance, is_ratio = exact.variance(), result.measure.is_ratio
    spread = 0 if is_ratio or math.isinf(variance) else math.sqrt(variance)
    yield "mean", relative(result.mean().upper, exact.mean(), spread)
    yield "variance", relative(result.variance().upper, variance)
    if is_ratio:
        order = rng.uniform(-3, 3)
        yield "moment", relative(result.moment(order).upper, exact_at(1 if order > 0 else -1).moment(order))

    far, upper = rng.random() < 0.4, rng.random() < 0.5
    p = 10 ** -rng.uniform(3, 15 if upper else 100) if far else rng.uniform(0.001, 0.5)
    p = 1 - (1 - p) if upper else p
    x = result.quantile(1 - p if upper else p).upper
    low, high = result.measure.support
    if not (low < x < high and abs(x) > 1e-300 and variance > 0):
        return  # a limit, or a quantile beyond the range of a double
    tail_at = exact.survival if upper else exact.cdf
    tail, density = tail_at(x), exact.density(x)
    got = result.probability(x).upper if upper else result.cdf(x).upper
    miss = abs(tail - p)
    if miss > (1e-8 * p if far else 1e-10):
        # Where the CDF is steep, no double has the probability p: it must lie between the neighbours'.
        beside = [tail_at(np.nextafter(x, end)) for end in (low, high)]
        miss = max(min(beside) - p, p - max(beside), 0)
    yield ("far tail", relative(got, tail)) if far else ("probability", float(abs(got - tail)))
    yield ("far quantile", float(miss / p)) if far else ("quantile", float(miss))
    yield "density", relative(result.density(x).upper, density)


def run_case(seed):
    warnings.simplefilter("error", RuntimeWarning)
    rng = np.random.default_rng(seed)
    regime, measure = rng.choice(list(REGIMES)), str(rng.choice(MEASURES))
    family = rng.choice(list(FAMILIES), p=np.divide(list(FAMILIES.values()), sum(FAMILIES.values())))
    powers, empty, shapes = REGIMES[regime]
    prior = random_prior(family, shapes, rng)
    while True:
        counts = np.floor(10 ** rng.uniform(*np.transpose(powers))) * (rng.random(4) >= empty)
        needs_margins = family in ("Normal", "NearIgnorance")
        if not needs_margins or min(*counts.reshape(2, 2).sum(0), *counts.reshape(2, 2).sum(1)) > 0:
            break
    result = ob.analyze(ob.Table(*counts), prior, measure)
    exact = cache(
        partial(prior.exact, counts.tolist(), measure, 10 if family in ("Normal", "LogLinear") else 12)
    )
    case = {"seed": seed, "regime": regime, "family": family, "measure": measure}
    found = []
    try:
        found.extend(case | {"kind": kind, "error": error} for kind, error in errors(result, exact, rng))
    except ob.ConvergenceError as error:
        print(f"seed {seed}: {error}", flush=True)
        found.append(case | {"kind": "probability", "error": math.inf})
    for row in found:
        if not row["error"] <= TOLERANCES[row["kind"]]:
            print(
                f"seed {seed}: {row['kind']} {row['error']:.1e}: {counts.tolist()} {prior!r} {measure}",
                flush=True,
            )
    return found


def main(cases=2000, first_seed=0):
    found = Parallel(n_jobs=-1)(delayed(run_case)(seed) for seed in range(first_seed, first_seed + cases))
    frame = pd.DataFrame([row for rows in found for row in rows])
    worst = (
        frame.groupby("kind")["error"].agg(checks="size", worst="max").assign(tolerance=pd.Series(TOLERANCES))
    )
    print(worst.to_string(float_format="{:.1e}".format))
    print(frame.pivot_table("error", "family", "kind", "max").to_string(float_format="{:.0e}".format))
    print(frame.groupby("family")["seed"].nunique().rename("cases").to_string())
    return int(not (frame["error"] <= frame["kind"].map(TOLERANCES)).all())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
