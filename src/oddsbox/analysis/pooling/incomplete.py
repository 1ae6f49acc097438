"""The verdict of a pool of strata over all completions of its missing outcomes."""

from dataclasses import replace

import numpy as np

from ...data.records import MISSING
from ...priors.heterogeneity import Tau
from ..blocks import searched
from ..criterion import VERDICTS, Criterion
from .result import PoolAnalysis


def completed_verdict(result: PoolAnalysis, criterion: Criterion) -> str | None:
    """At a fixed τ, two opposite completions of every stratum are extreme. Under a prior for τ, None."""
    if not isinstance(result.heterogeneity, Tau) or result.of != "effect":
        return None
    review, tails = result.review, []
    missing = review.frame[list(MISSING)].to_numpy(float).repeat(2, axis=1)
    for side, cells in enumerate(([0, 1, 1, 0], [1, 0, 0, 1])):
        completed = replace(result, review=replace(review, cells=review.cells + missing * cells))
        tails.append(searched(completed.envelope, criterion, ("p_greater",))[:, 0, side])
    return VERDICTS[criterion.verdict_codes(*np.array(tails))[0]]
