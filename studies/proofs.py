"""How often proofs close, and whether any sampled member passes one: `python studies/proofs.py 1000`."""

import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import oddsbox as ob
from oddsbox.bounds.sweep import evaluate
from oddsbox.posterior.questions import Between, Tail

MEMBERS = 128
# The stated error of a probability under normal priors, which the members' own values have too.
ERROR = 1e-8
# Regions of practical equivalence.
EQUIVALENT = {"or": (0.8, 1.25), "rr": (0.8, 1.25), "rd": (-0.05, 0.05)}


def table(rng):
    counts = np.floor(10 ** rng.uniform(0, rng.choice([1.5, 3, 5]), 4))
    return ob.Table(*counts * (rng.random(4) > 0.15))


def strength(rng):
    high = 10 ** rng.uniform(-0.5, rng.choice([1.5, 6]))
    return high if rng.random() < 0.5 else (high * 10 ** -rng.uniform(0.2, 3), high)


def span(rng, low, high):
    return tuple(np.sort(rng.uniform(low, high, 2)))


def dirichlet(rng):
    centre = rng.dirichlet([2] * 4)
    box = np.array([centre * rng.random(4), centre + (1 - centre) * rng.random(4)]).T
    return ob.Dirichlet(strength(rng), None if rng.random() < 0.5 else box)


def beta(rng):
    return ob.Beta(strength(rng), strength(rng))


def from_mean(rng):
    return ob.Beta.from_mean((0, 1) if rng.random() < 0.3 else span(rng, 0, 1), strength(rng))


def history(rng):
    total = np.ceil(10 ** rng.uniform(1, 6))
    borrowed = ob.Beta.from_history(np.floor(total * rng.random()), total, (0, 1))
    return ob.Arms(rng.choice([beta, from_mean])(rng), borrowed)


def normal(rng):
    return ob.Normal(span(rng, -2, 2), tuple(10 ** np.array(span(rng, -2, 1.5))))


def log_linear(rng):
    means = [span(rng, -2, 2) if rng.random() < 0.6 else rng.normal() for _ in range(2)]
    return ob.LogLinear([*means, span(rng, -1, 1)], np.diag(10 ** rng.uniform(-1, 1, 3)))


FAMILIES = [dirichlet, dirichlet, dirichlet, beta, from_mean, from_mean, history, history, normal, log_linear]


def excess(result, kind, given, outer, members):
    """By how much, in probability, the members pass an outer bound."""

    def chances(question, *arguments):
        return evaluate(result.families[""], result.data, [(question, arguments)], members)[0]

    below = Tail(result.measure, -1)
    if kind in ("cdf", "probability"):
        least, most = chances(below if kind == "cdf" else Between(result.measure), *given)
        return max(outer[0] - least.min(), most.max() - outer[1])
    low, high = given * 2 if kind == "quantile" else (0.025, 0.975)
    # A risk that is pinned at a limit puts all the probability on one value, which is then every quantile.
    short = np.nextafter(outer[0], -np.inf) - 1e-14 * abs(outer[0])
    is_end = np.isin(outer, result.measure.support)
    excesses = chances(below, short)[1].max() - low, high - chances(below, outer[1])[0].min()
    return np.where(is_end, 0, excesses).max()


def trial(seed):
    """A random set, table and measure whose quantiles no theorem settles, and a question of each kind."""
    rng = np.random.default_rng(seed)
    while True:
        priors, counts, measure = rng.choice(FAMILIES)(rng), table(rng), rng.choice(list(EQUIVALENT))
        with suppress(ValueError):
            result = ob.analyze(counts, priors, measure)
            family = result.families[""]
            if any(
                region.points for region in family.extreme_regions(result.measure.link, 1) or family.regions()
            ):
                break
    members = family.spread(rng.beta(0.4, 0.4, (MEMBERS, len(family.ranges))))
    central = ob.analyze(counts, family.member(family.centred().tolist()), measure)
    ends = [central.quantile(p).lower for p in np.sort(rng.uniform(0.001, 0.999, 2))]
    questions = {
        "CDF": ("cdf", [ends[rng.integers(2)]]),
        "quantile": ("quantile", [rng.uniform(0.01, 0.99)]),
        "interval": ("interval", [0.95]),
        "probability": ("probability", EQUIVALENT[measure]),
    }
    if seed % 10 == 0:
        questions["narrow probability"] = "probability", ends
    rows = []
    for name, (kind, given) in questions.items():
        start, case = time.process_time(), f"{counts!r}, {priors!r}, {measure}, {kind}{tuple(given)}"
        try:
            bounds = getattr(result, kind)(*given)
        except ob.ConvergenceError:
            rows.append((name, False, False, True, time.process_time() - start, case))
            continue
        seconds, is_passed = (
            time.process_time() - start,
            excess(result, kind, given, bounds.outer, members) > ERROR,
        )
        rows.append((name, bounds.standing != "bracketed", is_passed, False, seconds, case))
    return rows


if __name__ == "__main__":
    trials = Parallel(n_jobs=-1)(delayed(trial)(seed) for seed in range(int(sys.argv[1])))
    columns = ["question", "closed", "passed", "failed", "seconds", "case"]
    frame = pd.DataFrame([row for rows in trials for row in rows], columns=columns)
    totals = dict.fromkeys(columns[1:4], "sum") | {"seconds": ["count", "median", "max"]}
    print(frame.groupby("question", sort=False).agg(totals))
    print(frame[~frame["closed"] | frame["passed"]].to_csv(index=False))
    print("Slowest:", *frame.loc[frame["seconds"].idxmax()])
