"""The profile likelihood of the effect in one table: what the data say with no prior."""

import numpy as np
from scipy.special import expit, log_expit, xlog1py, xlogy

from ..data.table import Table
from ..numerics.arrays import Floats
from ..posterior.links import LOG, LOGIT, Link

_STEPS = np.linspace(-1, 1, 17)


def log_profile(table: Table, link: Link, effects: Floats) -> Floats:
    """The greatest log likelihood over the baseline risk, at effects on the scale of the link."""
    # It is unimodal in the baseline, so each round can close in on the best point of a grid.
    best, x = np.zeros(len(effects)), np.clip(effects, -link.span, link.span)[:, None]
    for reach in 64 / 8.0 ** np.arange(10):
        grid = best[:, None] + reach * _STEPS
        heights = _log_likelihood(table, link, x, grid)
        best = grid[np.arange(len(grid)), heights.argmax(axis=1)]
    return np.where(np.abs(effects) <= link.span, heights.max(axis=1), -np.inf)


def _log_likelihood(table: Table, link: Link, x: Floats, baseline: Floats) -> Floats:
    """`baseline` is the logit of the second risk's place among those that the effect x allows."""
    a, b, c, d = table.counts
    if link is LOGIT:
        logits = ((a, baseline + x), (b, -baseline - x), (c, baseline), (d, -baseline))
        return np.asarray(sum(count * log_expit(z) for count, z in logits))
    if link is LOG:
        first, second = (expit(baseline) * np.exp(np.minimum(shift, 0)) for shift in (x, -x))
    else:
        first, second = (expit(baseline) * (1 - np.abs(x)) + np.maximum(shift, 0) for shift in (x, -x))
    return np.asarray(xlogy(a, first) + xlog1py(b, -first) + xlogy(c, second) + xlog1py(d, -second))
