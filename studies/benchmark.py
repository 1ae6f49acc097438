"""Time oddsbox beside a SciPy script and Monte Carlo, on fresh random tables. Prints Markdown tables.

Usage: python studies/benchmark.py [batches] [calls] [commands] [scaling]
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import integrate, optimize, special

import oddsbox as ob

rng = np.random.default_rng()
BOX, IDM = ob.Kumaraswamy((0.5, 2), (0.5, 2)), ob.Dirichlet(2)
NORMAL = ob.Normal((-0.5, 0.8), (0.2, 1.5))
LOGLINEAR = ob.LogLinear(
    [(-0.5, 0.5), (-1, 0), (-0.5, 0.5)], [[1, 0.3, -0.2], [0.3, 0.8, 0.25], [-0.2, 0.25, 0.5]]
)
PROBABILITIES = (0.025, 0.5, 0.975)


def trials(count):
    return pd.DataFrame(
        np.exp(rng.uniform(np.log(3), np.log(3000), (count, 4))).round(), columns=list("abcd")
    )


def safety_reports(count):
    exposed, background = 10 ** rng.uniform(3, 5.5, count), 10 ** rng.uniform(0, 4.5, count)
    events = rng.poisson(10 ** rng.uniform(-1, 2, count))
    return pd.DataFrame(
        {"a": events, "b": exposed, "c": background, "d": rng.uniform(1e7, 1e8, count)}
    ).round()


def meta_analysis(count):
    size, logit = rng.integers(20, 2000, count), rng.normal(-2.5, 0.7, count)
    a, c = (rng.binomial(size, special.expit(logit + effect)) for effect in (rng.normal(-0.3, 0.3, count), 0))
    return pd.DataFrame({"a": a, "b": size - a, "c": c, "d": size - c})


def questions(result):
    return result.interval(), result.quantile(0.5), result.cdf(1)


def by_scipy(a, b, c, d):
    """Three quantiles and P(OR ≤ 1) for Beta(a, b) against Beta(c, d), to nine digits."""
    ends = special.logit([special.betaincinv(c, d, 1e-13), 1 - special.betaincinv(d, c, 1e-13)])
    log_beta = special.betaln(c, d)

    def below(log_or, less=0.0):
        def weighted(z):
            log_density = c * z + (c + d) * special.log_expit(-z) - log_beta
            return math.exp(log_density) * special.betainc(a, b, special.expit(z + log_or))

        return integrate.quad(weighted, *ends, epsabs=1e-9)[0] - less

    centre, reach = np.log(a * d / (b * c)), 4 * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    return below(0), [
        optimize.brentq(below, centre - reach, centre + reach, (p,), 1e-9) for p in PROBABILITIES
    ]


def by_sampling(a, b, c, d, draws=1_000_000):
    """The same to about three digits."""
    log_or = special.logit(rng.beta(a, b, draws)) - special.logit(rng.beta(c, d, draws))
    return np.mean(log_or <= 0), np.quantile(log_or, PROBABILITIES)


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def peer_seconds(peer, count=12):
    """For one table's two extremal posteriors, which the peer is handed for nothing."""
    shapes = trials(count).to_numpy()[:, None] + [[2, 0.5, 0.5, 2], [0.5, 2, 2, 0.5]]
    return sum(seconds(peer, *each) for each in shapes.reshape(-1, 4)) / count


def show(headings, rows):
    print(
        "",
        *(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows]),
        sep="\n",
        flush=True,
    )


def short(duration):
    unit, scale = ("s", 1) if duration >= 1 else ("ms", 1e3) if duration >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{duration * scale:.2g}'):g} {unit}"


def batches():
    def many(tables, count, priors, measure):
        return lambda: seconds(ob.analyze_many, tables(count), priors, measure, n_jobs=1) / count

    def singly(priors, count):
        def ask(counts):
            return questions(ob.analyze(ob.Table(*counts), priors))

        return lambda: sum(seconds(ask, counts) for counts in trials(count).to_numpy()) / count

    jobs = {
        "`analyze_many`, Dirichlet, OR": many(trials, 8000, IDM, "or"),
        "`analyze_many`, Dirichlet, OR, sparse tables": many(safety_reports, 8000, IDM, "or"),
        "`analyze_many`, Kumaraswamy, OR": many(trials, 8000, BOX, "or"),
        "`analyze_many`, Kumaraswamy, RR": many(trials, 2000, BOX, "rr"),
        "`analyze_many`, Dirichlet, RD (a search)": many(trials, 800, IDM, "rd"),
        "`analyze_many`, `Normal` box, OR": many(trials, 400, NORMAL, "or"),
        "`analyze_many`, `Normal` box, RR": many(trials, 50, NORMAL, "rr"),
        "`sweep`, Kumaraswamy, two priors": lambda: (
            seconds(ob.analyze(trials(1).to_numpy().reshape(2, 2), BOX).sweep, 4096, 1) / 2048
        ),
        "`analyze`, Kumaraswamy": singly(BOX, 60),
        "`analyze`, `Normal` box": singly(NORMAL, 20),
        "`analyze`, `LogLinear` box": singly(LOGLINEAR, 4),
        "`pool`, twenty trials, the default sets": lambda: seconds(
            lambda: questions(ob.pool(meta_analysis(20)))
        ),
        "`design`, 500 an arm": lambda: seconds(lambda: ob.design(500, 500).chances(0.35, 0.25)),
    }
    peers = peer_seconds(by_scipy, 40), peer_seconds(by_sampling, 4)
    rows = [
        [name, short(each), f"{peers[0] / each:.2g}×"]
        for name, each in zip(("SciPy script", "Monte Carlo"), peers, strict=True)
    ]
    for name, job in jobs.items():
        ratio, each = sorted((peer_seconds(by_scipy) / (each := job()), each) for _ in range(3))[1]
        rows.append([name, short(each), f"{float(f'{ratio:.2g}'):g}×"])
    show(["job", "time", "against the SciPy script"], rows)


def calls():
    asks = {
        "`probability(low, high)`": lambda result: result.probability(
            result.measure.null - 0.1, result.measure.null + 0.1
        ),
        "`summary`": lambda result: result.summary(),
        "`pbox().to_frame`": lambda result: result.pbox().to_frame(),
        "`verify`": lambda result: result.verify(),
    }
    small, large = (
        ob.Table(*rng.integers(2, 30, 4)),
        ob.Table(*rng.integers(1e6, 1e8) + rng.integers(0, 9000, 4)),
    )
    cases = {
        "Dirichlet OR": (IDM, "or"),
        "Dirichlet RD": (IDM, "rd"),
        "Kumaraswamy OR": (BOX, "or"),
        "`Normal` RR": (NORMAL, "rr"),
    }
    ob.analyze(small).verify()  # imports are timed with the commands
    rows = [
        [
            name,
            *(
                ", ".join(short(seconds(ask, ob.analyze(table, *case))) for table in (small, large))
                for case in cases.values()
            ),
        ]
        for name, ask in asks.items()
    ]
    show(["call (small, large counts)", *cases], rows)


def commands():
    def run(*words):
        return statistics.median(
            seconds(subprocess.run, words, check=True, capture_output=True) for _ in range(3)
        )

    oddsbox, imports = (
        Path(sys.executable).with_name("oddsbox"),
        run(sys.executable, "-c", "import pandas, scipy.stats"),
    )
    rows = [['`python -c "import pandas, scipy.stats"`', short(imports), "1"]]
    with tempfile.TemporaryDirectory() as folder:
        safety_reports(100_000).to_csv(Path(folder, "100000.csv"), index=False)
        lines = {
            "--help": ["--help"],
            "analyze 54/122 14/65": ["analyze", "54/122", "14/65"],
            "analyze 54/122 14/65 --out DIR": ["analyze", "54/122", "14/65", "--out", Path(folder, "one")],
            "batch (100,000 rows) --format csv": ["batch", Path(folder, "100000.csv"), "--format", "csv"],
        }
        for name, words in lines.items():
            rows.append([f"`oddsbox {name}`", short(took := run(oddsbox, *words)), f"{took / imports:.2g}"])
    show(["command", "time", "in imports"], rows)


def scaling():
    medium, large = trials(200_000), trials(1_000_000)
    two = seconds(ob.analyze_many, medium, n_jobs=2)  # first, so that it pays for starting its workers
    again, one = seconds(ob.analyze_many, medium, n_jobs=2), seconds(ob.analyze_many, medium, n_jobs=1)
    tenth, whole = (seconds(ob.analyze_many, frame, n_jobs=1) for frame in (large[:100_000], large))
    tracemalloc.start()
    output = ob.analyze_many(large, n_jobs=1).memory_usage().sum()
    beyond = tracemalloc.get_traced_memory()[1] - output
    rows = [
        ["two workers against one, 200,000 tables, with their start", f"{one / two:.2f}×"],
        ["the same, with the workers running", f"{one / again:.2f}×"],
        ["the time for 1,000,000 tables over that for 100,000", f"{whole / tenth:.1f}"],
        ["peak memory for 1,000,000 tables, beyond the frames", f"{beyond / 1e6:.0f} MB"],
    ]
    show([f"scaling, on {os.cpu_count()} cores", "measured"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (batches, calls, commands, scaling)}
    for name in sys.argv[1:] or parts:
        parts[name]()
