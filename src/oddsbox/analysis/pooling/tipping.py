"""How much heterogeneity a pool's verdict can bear."""

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ...posterior.questions import Tail
from ...priors.heterogeneity import Tau
from ...priors.ranges import Given
from ..criterion import GREATER, LESS, Criterion
from .result import PoolAnalysis

# Past this τ, two studies' odds ratios would typically differ a millionfold.
MOST_TAU = 10.0
_LADDER = [0.0, *np.geomspace(0.01, MOST_TAU, 16).tolist()]


class TippingTau(NamedTuple):
    """The `verdict` holds at every fixed τ from `start` to `value`, which is `inf` if it still holds at 10.

    Where no τ gives "greater" or "less", the verdict is None and both numbers are 0.
    """

    verdict: str | None
    start: float
    value: float


def tipping_tau(result: PoolAnalysis, criterion: Criterion) -> TippingTau:
    from scipy.optimize import brentq

    if result.of == "tau":
        raise ValueError("tipping_tau is for the pool or its new study, not for τ itself.")
    question, cut = Tail(criterion.measure), criterion.threshold

    @cache
    def at(tau: Given) -> PoolAnalysis:
        return replace(result, heterogeneity=Tau(tau))

    @cache
    def chances(tau: float) -> list[float]:
        return list(at(tau).envelope.both(question, (cut,), levels=criterion.ends).ravel())

    def margin(tau: float, verdict: str) -> float:
        """How far the least favourable prior is past the level."""
        return (
            chances(tau)[0] - criterion.ends[1] if verdict == GREATER else criterion.ends[0] - chances(tau)[1]
        )

    own = result.judge(criterion)
    wanted = [own] if own in (GREATER, LESS) else [GREATER, LESS]
    # The pool's own verdict holds at some τ that its posterior supports, which may fall between two rungs.
    ladder = sorted({*_LADDER, min(result.tau.quantile(0.5).lower, MOST_TAU)})
    found = next(
        ((place, each) for place, tau in enumerate(ladder) for each in wanted if margin(tau, each) >= 0), None
    )
    if found is None:
        return TippingTau(None, 0.0, 0.0)
    first, verdict = found

    def edge(low: float, high: float) -> float:
        return float(brentq(margin, low, high, (verdict,), xtol=1e-12, rtol=1e-8))

    start = edge(ladder[first - 1], ladder[first]) if first else 0.0
    held = ladder[first]
    for fails in (*ladder[first + 1 :], math.inf):
        if fails == math.inf or margin(fails, verdict) < 0:
            break
        held = fails
    # The verdict may also be lost and won again between two rungs, which a search of their range finds.
    while held > ladder[first]:
        worst = at((ladder[first], held)).ask(question, cut).members[verdict == LESS].heterogeneity
        if margin(worst, verdict) >= 0:
            break
        held, fails = max(tau for tau in ladder if tau < worst), worst
    return TippingTau(verdict, start, edge(held, fails) if fails < math.inf else math.inf)
