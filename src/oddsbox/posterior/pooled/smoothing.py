"""The likelihood of μ and τ: each study's own, averaged over a normal log odds ratio."""

from collections.abc import Iterator

import numpy as np

from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Mask, Rows, where_true
from ...numerics.batching import slices
from ...numerics.density import Density
from .conditional import Studies

# Points share a lattice of at most this many nodes. Past that, a short one each costs less.
MAX_SHARED = 900
# On a plateau a lattice's step grows by a factor of e in this many nodes.
STRETCH = 6.0
AT_A_TIME, MAX_HALVINGS = 20_000, 8
_LADDER = np.array([-12.0, -4, -1, 1, 4, 12])


def log_likelihood(studies: Studies, means: Floats, taus: Floats) -> Floats:
    """log M (tile, mean, tau) on tiles, each of sorted means (tile, mean) and taus (tile, tau) above 0."""
    total = np.zeros((*means.shape, taus.shape[1]))
    # One call fits the tables of L wherever they are about to be needed, for less than many would.
    studies.log_likelihood(np.arange(len(studies)), studies.centre + studies.scale * _LADDER[:, None])
    tile, study = np.divmod(np.arange(len(means) * len(studies)), max(len(studies), 1))
    for part in slices(len(tile), AT_A_TIME // 8):
        logs = _log_averages(studies, study[part], means[tile[part]], taus[tile[part]])
        firsts = where_true(np.diff(tile[part], prepend=-1) > 0)
        total[tile[part][firsts]] += np.add.reduceat(logs * studies.copies[study[part], None, None], firsts)
    return total


def _log_averages(studies: Studies, study: Rows, means: Floats, taus: Floats) -> Floats:
    """log ∫ L(δ)·N(δ; μ, τ²) dδ (row, mean, tau), by the trapezoid rule on one lattice for each row."""
    logs = np.empty((*means.shape, taus.shape[1]))
    lattices, rows = _Lattices(studies, study, means, taus), np.arange(len(study))
    for _ in range(MAX_HALVINGS):
        sizes = lattices.sizes(rows)
        long = (sizes > MAX_SHARED) & (logs[0].size > 1)
        for part in slices(int(long.sum()), max(AT_A_TIME // logs[0].size, 1)):
            at = rows[long][part]
            points = np.broadcast_arrays(study[at, None, None], means[at, :, None], taus[at, None, :])
            each, mean, tau = (array.reshape(-1, 1) for array in points)
            logs[at] = _log_averages(studies, each[:, 0], mean, tau).reshape(points[0].shape)
        rows, sizes = rows[~long], sizes[~long]
        settled = np.zeros(len(rows), dtype=bool)
        for at in _alike(sizes, taus[rows, -1] > 3.5 * taus[rows, 0]):
            nodes, log_weights = lattices.nodes(rows[at], int(sizes[at].max()))
            log_weights += studies.log_likelihood(study[rows[at]], nodes)
            # The least τ sets the step, so one that is several times as great needs only every third node.
            own, settled[at] = rows[at], True
            first = int((taus[own] < 3.5 * taus[own, :1]).sum(axis=1).max())
            coarse = [(slice(first, None), 3)] * (first < taus.shape[1])
            for columns, stride in [(slice(first), 1), *coarse]:
                thinned = nodes[::stride].T, log_weights[::stride].T + np.log(stride)
                logs[own, :, columns], resolved = _sums(*thinned, means[own], taus[own, columns])
                settled[at] &= resolved
        if settled.all():
            return logs
        rows = rows[~settled]
        lattices.density[rows] *= 1.5
    raise ConvergenceError("A study's likelihood could not be averaged to the required accuracy.")


def _alike(sizes: Rows, kinds: Mask) -> Iterator[Rows]:
    """Groups of one kind and nearly one size, as all in a group are padded to the longest."""
    keys = 2 * np.ceil(np.log(sizes) / np.log(1.5)) + kinds
    for own in (where_true(keys == key) for key in np.unique(keys)):
        yield from (own[part] for part in slices(len(own), max(AT_A_TIME // int(sizes[own].max()), 1)))


class _Lattices:
    """For each row, nodes that span and resolve its integrands, which lie between those at its corners.

    Where the integrand runs out along a plateau, the step grows smoothly from that of L to that of τ.
    """

    def __init__(self, studies: Studies, study: Rows, means: Floats, taus: Floats) -> None:
        corners = [(0, 0), (0, -1), (-1, 0), (-1, -1)][: 4 if means.shape[1] > 1 else 1]
        mean, tau = np.hstack([[means[:, i], taus[:, j]] for i, j in corners])
        each = np.tile(study, len(corners))
        centre, variance = studies.centre[each], studies.scale[each] ** 2
        level = studies.plateau[each] * (mean - centre) > 0
        kept = np.where(level, 1, variance / (tau * tau + variance))

        def log_kernel(at: Rows, x: Floats) -> Floats:
            return np.asarray(studies.log_likelihood(each[at], x) - ((x - mean[at]) / tau[at]) ** 2 / 2)

        start, spread = centre + kept * (mean - centre), tau * np.sqrt(kept)
        peaks = Density.near(log_kernel, start, spread, centre[:, None])
        low, high, width = (part.reshape(len(corners), -1) for part in (*peaks.window, peaks.width))

        self.origin, plateau = studies.centre[study], studies.plateau[study]
        self.way = np.where(plateau < 0, -1.0, 1.0)
        near, far = np.sort(self.way * (np.array([low.min(axis=0), high.max(axis=0)]) - self.origin), axis=0)
        # Steps that resolve the normal alone, and its product with an L that has poles π off the line.
        wide = 0.7 * taus[:, 0]
        fine = (np.minimum(0.7 * width.min(axis=0), wide) ** -2 + 8 * ((plateau == 0) | (near < 40))) ** -0.5
        self.step, self.growth = fine, np.where((plateau != 0) & (wide > 4 * fine), wide - fine, 0)
        stretched = self.growth > 0
        longest = STRETCH * np.log(wide / fine) + far / np.where(stretched, self.growth, 1)
        self.first = np.where(stretched, np.minimum(near, 0) / fine - STRETCH, near / fine)
        self.last = np.where(stretched, np.minimum(far / fine, np.maximum(longest, 0)), far / fine)
        self.density = np.ones(len(study))

    def sizes(self, rows: Rows) -> Rows:
        return np.asarray(np.minimum((self.last - self.first)[rows] * self.density[rows], 1e7) + 2, np.intp)

    def nodes(self, rows: Rows, size: int) -> tuple[Floats, Floats]:
        """The nodes (node, row) and the logs of their weights."""
        pace = (self.last - self.first)[rows] / (size - 1)
        step, growth = self.step[rows], self.growth[rows]
        place = self.first[rows] + np.arange(size)[:, None] * pace
        distance, slope = place * step, np.broadcast_to(step, place.shape)
        if len(at := where_true(growth > 0)):
            rise = place[:, at] / STRETCH + np.log(step[at] / growth[at])
            bend, slope = np.logaddexp(0, rise), slope.copy()
            distance[:, at] += growth[at] * STRETCH * bend
            slope[:, at] += growth[at] * np.exp(rise - bend)
        return self.origin[rows] + self.way[rows] * distance, np.log(slope * pace)


def _sums(nodes: Floats, log_weights: Floats, means: Floats, taus: Floats) -> tuple[Floats, Mask]:
    """The logs (row, mean, tau) of weighted sums of normal densities, and whether each row's are resolved."""
    rows, size = nodes.shape
    # The exponent is a quadratic in the node, so one matrix product gives it for every mean and τ.
    middle = nodes[:, size // 2, None]
    offset, shift = nodes - middle, (means - middle)[:, :, None]
    top = log_weights.max(axis=1, keepdims=True)
    powers = np.stack([log_weights - top, offset, -offset * offset / 2, np.ones_like(offset)], axis=2)
    precision = taus[:, None, :] ** -2
    factors = np.stack(np.broadcast_arrays(1.0, shift * precision, precision, 0.0), axis=1).reshape(
        rows, 4, -1
    )
    # Every fourth node is near enough to the peak to scale it.
    peak = (powers[:, ::4] @ factors).max(axis=1)
    factors[:, 3] = -peak
    phase = 0.985 * np.pi * np.arange(size)
    waves, sums = np.array([np.ones(size), np.cos(phase), np.sin(phase)]), np.empty((rows, 3, peak.shape[1]))
    for part in slices(rows, max(40_000 // (size * peak.shape[1]), 1)):
        terms = powers[part] @ factors[part]
        sums[part] = waves @ np.exp(terms.clip(-100, 600, out=terms), out=terms)
    logs = (peak + top + np.log(sums[:, 0])).reshape(rows, means.shape[1], -1) - shift * shift * precision / 2
    # What a lattice holds at its highest frequency is about the square root of what it aliases.
    ripple = np.hypot(sums[:, 1], sums[:, 2]) / sums[:, 0]
    return logs - np.log(np.sqrt(2 * np.pi) * taus)[:, None], ripple.max(axis=1) < 1e-4
