"""The likelihood of a pool's μ at one τ, by plain sums, fixed Gauss rules and SciPy's splines.

mpmath would take hours over a pool's triple integrals, so this route is in doubles, to about nine digits.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import hermite_e, legendre
from scipy.interpolate import make_interp_spline
from scipy.special import logsumexp

from ..errors import ConvergenceError

Array = Any
# Past this log odds ratio, the log likelihood of any table that is taken here is a straight line.
END = 64.0
MOST_TERMS, MOST_VALUES = 20_000_000, 10_000_000
_NODES, _WEIGHTS = legendre.leggauss(12)
_NORMAL, _NORMAL_WEIGHTS = hermite_e.hermegauss(48)


def gauss(edges: Array) -> tuple[Array, Array]:
    """The nodes and weights of a Gauss rule on each panel. The edges run along the last axis."""
    half, shape = np.diff(edges)[..., None] / 2, (*edges.shape[:-1], -1)
    return (edges[..., :-1, None] + half * (1 + _NODES)).reshape(shape), (half * _WEIGHTS).reshape(shape)


class Tables:
    """Tables of whole counts (a, b, c, d), whose log odds ratios are normal about μ."""

    def __init__(self, tables: Sequence[Sequence[float]]) -> None:
        cells, copies = np.unique(np.reshape(tables, (-1, 4)).astype(float), axis=0, return_counts=True)
        down, up = cells[:, [0, 3]].min(axis=1), cells[:, [1, 2]].min(axis=1)
        kept = down + up > 0
        cells, self.copies, self.down, self.up = cells[kept], copies[kept], down[kept], up[kept]
        self.centres, self.variances = np.log(cells + 0.5) @ [1, -1, -1, 1], (1 / (cells + 0.5)).sum(axis=1)
        edges = [-END]
        while edges[-1] < END:
            steps = np.maximum(1.5 * np.sqrt(self.variances), np.abs(edges[-1] - self.centres) / 3)
            edges.append(edges[-1] + steps.min(initial=1.5))
        self.edges = np.array(edges)
        knots = np.interp(np.arange(0, len(edges) - 0.95, 0.1), np.arange(len(edges)), edges)
        if len(knots) * len(cells) > MOST_VALUES or (down + up).max(initial=0) > MOST_TERMS:
            raise ValueError("The studies are too many or too large for the route that verifies a pool.")
        heights = np.reshape([_log_conditional(table, knots) for table in cells], (-1, len(knots)))
        # A study of no tables at all still needs a column.
        self._spline = make_interp_spline(knots, heights.T if len(cells) else knots[:, None] * 0, k=7)
        self.along = cache(self._along)

    def rough(self, tau: float) -> tuple[float, float]:
        """About where the likelihood of μ peaks, and its width."""
        weights = np.append(self.copies / (self.variances + tau * tau), 0.01 / (1 + tau * tau))
        return weights[:-1] @ self.centres / weights.sum(), weights.sum() ** -0.5

    def log_each(self, x: Array) -> Array:
        """Each study's log likelihood (…, study)."""
        past = (x - np.clip(x, -END, END))[..., None]
        return self._spline(np.clip(x, -END, END)) + np.minimum(past * self.down, -past * self.up)

    def _along(self, tau: float, reach: int) -> tuple[Array, Any]:
        """Values of μ out to sinh(reach) widths, or until a study underflows, and log M between them."""
        centre, width = self.rough(tau)
        places = np.arange(-14 * reach, 14 * reach + 1) / 14
        means = centre + width * np.sinh(places)
        if tau == 0:
            return means, lambda x: self.log_each(x)[..., : len(self.copies)] @ self.copies
        # Where every likelihood is smooth across the normal, Gauss–Hermite nodes follow μ.
        smooth = (np.abs(means) > END + 40 * tau) | (tau * tau < self.variances.min(initial=1) / 9)
        heights = self.log_each(means[smooth, None] + tau * _NORMAL)
        top, logs = heights.max(axis=1), np.empty((len(means), heights.shape[2]))
        logs[smooth] = top + np.log(_NORMAL_WEIGHTS @ np.exp(heights - top[:, None]))
        blocks = np.where(smooth, np.nan, np.round((means - centre) / (100 * tau)))
        for block in np.unique(blocks[~smooth]):
            rest = means[blocks == block, None]
            # Each integrand peaks between μ and its study's centre, and is no wider than the normal.
            steps = np.unique(np.round(rest / (2.5 * tau)) + np.arange(-15, 16)) * 2.5 * tau
            nodes, weights = gauss(
                np.union1d(steps, self.edges[(steps[0] < self.edges) & (self.edges < steps[-1])])
            )
            normal = np.exp(np.maximum(-(((rest - nodes) / tau) ** 2) / 2, -700)) * (weights / tau)
            averages = normal @ np.exp(self.log_each(nodes))
            logs[blocks == block] = np.where(averages > 1e-280, np.log(averages + 1e-300), np.nan)
        total = logs[:, : len(self.copies)] @ self.copies
        # Only the run about the peak, as a spline must not bridge a gap.
        runs = np.isnan(total).cumsum()
        finite = (runs == runs[np.nan_to_num(total, nan=-np.inf).argmax()]) & ~np.isnan(total)
        if finite.sum() < 12:
            return means[:0], None
        spline = make_interp_spline(places[finite], total[finite], k=7)
        return means[finite], lambda x: spline(np.arcsinh((x - centre) / width))


def _log_conditional(table: Array, x: Array) -> Array:
    """The log chance of the table among all those with its margins, which move a by a whole number."""
    a, b, c, d = table
    down = int(min(a, d))
    moves = np.arange(-down, min(b, c))
    ratios = np.log((b - moves) * (c - moves) / ((a + moves + 1) * (d + moves + 1)))
    logs = np.concatenate([-ratios[:down][::-1].cumsum()[::-1], [0], ratios[down:].cumsum()])
    mode: Array = np.searchsorted(-ratios, x)
    cells = table + np.outer(mode - down, [1, -1, -1, 1])
    # Terms half an sd apart give the sum of a smooth bell to rounding.
    stride = np.maximum((1 / (cells + 1)).sum(axis=1) ** -0.5 // 2, 1).astype(int)
    terms = mode[:, None] + stride[:, None] * np.arange(-40, 41)
    heights = logs.take(terms, mode="clip") + (terms - down) * x[:, None]
    return -logsumexp(heights, axis=1, b=stride[:, None] * ((terms >= 0) & (terms < len(logs))))


def unreachable() -> ConvergenceError:
    return ConvergenceError("The route that verifies a pool could not reach its tolerance.")
