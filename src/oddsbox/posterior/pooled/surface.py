"""log M(μ, τ), which depends on no prior, as Chebyshev tiles that are fitted where posteriors need them."""

from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Rows, where_true
from ...numerics.roots import climb
from .axes import chebyshev_basis
from .conditional import Studies
from .smoothing import log_likelihood

# Nodes along μ and τ. With many studies most tiles hold nothing, and a sketch is enough to show it.
FULL, SKETCH, MANY = (19, 15), (5, 5), 100
STRIP_RATIO, REACH, MAX_TILES = 2.5, 8.0, 3000


class Tile(NamedTuple):
    """A rectangle. Where `taus` starts at 0, its second coordinate is τ², and elsewhere log τ."""

    means: tuple[float, float]
    taus: tuple[float, float]

    def tau_at(self, unit: Floats) -> Floats:
        low, high = self.taus
        share = (unit + 1) / 2
        return np.asarray(high * np.sqrt(share) if low == 0 else low * (high / low) ** share)

    def tau_unit(self, tau: Floats) -> Floats:
        low, high = self.taus
        share = (tau / (high or 1)) ** 2 if low == 0 else np.log(tau / low) / np.log(high / low)
        return np.asarray(2 * share - 1)


class Fit(NamedTuple):
    """A tile's series (mean, tau), and its errors along each.

    With a `margin` of −1 or 1 it also stands for all means on that side, where it gives an upper bound:
    log M is concave in μ, so it lies below the line through the last two nodes.
    """

    tile: Tile
    series: Floats
    errors: tuple[float, float]
    margin: int = 0

    @property
    def span(self) -> tuple[float, float, float, float]:
        """It serves the means from the first to before the second, and τ after the third up to the last."""
        low, high = self.tile.taus
        means = (-np.inf, *self.tile.means, np.inf)
        return means[self.margin + 1], means[self.margin + 2], low if high else -1, high


class Surface:
    def __init__(self, studies: Studies) -> None:
        self.studies, self._fits = studies, list[Fit]()
        self._heights: dict[tuple[Tile, tuple[int, int]], Floats] = {}
        self.decay = studies.two_sided
        self._strips: set[int] = set()
        self.age = 0  # how often the fits have been renumbered
        self._first_strip = float(studies.scale.min(initial=1.0))

    def rough(self, tau: float) -> tuple[float, float]:
        """The centre and width of M along μ, were each likelihood normal."""
        weights = self.studies.copies / (self.studies.scale**2 + tau * tau)
        if not len(weights):
            return 0.0, 1.0 + tau
        return float(weights @ self.studies.centre / weights.sum()), float(weights.sum() ** -0.5)

    def __call__(self, means: Floats, taus: Floats) -> tuple[Floats, Floats, Rows]:
        """log M (mean, tau) at sorted means and taus, the errors, and the fits that gave them."""
        self._lay(taus)
        values, owners = np.empty((len(means), len(taus))), np.empty((len(means), len(taus)), dtype=np.intp)
        spans = np.array([fit.span for fit in self._fits]).T
        rows, columns = means.searchsorted(spans[:2]), taus.searchsorted(spans[2:], "right")
        bases = {}  # the tiles of a strip share one
        for number in where_true((rows[0] < rows[1]) & (columns[0] < columns[1])).tolist():
            tile, series, _, margin = self._fits[number]
            along, across = slice(*rows[:, number]), slice(*columns[:, number])
            unit = (2 * means[along] - tile.means[0] - tile.means[1]) / (tile.means[1] - tile.means[0])
            first = np.array([np.ones_like(unit), unit]).T if margin else chebyshev_basis(unit, len(series))
            if tile.taus not in bases:
                bases[tile.taus] = chebyshev_basis(tile.tau_unit(taus[across]), FULL[1]).T
            values[along, across] = first @ series @ bases[tile.taus][: series.shape[1]]
            owners[along, across] = number
        errors = np.array([sum(fit.errors) for fit in self._fits])[owners]
        return values + np.where(errors > 1, 8 * errors, 0), np.minimum(errors, 1), owners

    def heights(self, tiles: list[Tile], shape: tuple[int, int]) -> Floats:
        """log M at each tile's nodes, computed once."""
        if new := [(tile, shape) for tile in tiles if (tile, shape) not in self._heights]:
            self._heights |= zip(new, _heights(self.studies, [tile for tile, _ in new], shape), strict=True)
        return np.array([self._heights[tile, shape] for tile in tiles])

    def improve(self, numbers: Rows) -> None:
        """Replace these fits by better ones."""
        wanted, sketched = [], []
        for fit in (self._fits[number] for number in numbers):
            (left, right), taus = fit.tile
            if fit.margin:
                edge = right if fit.margin > 0 else left
                far = edge + 2 * fit.margin * (right - left)
                sketched.append((Tile((min(edge, far), max(edge, far)), taus), [fit.margin]))
            elif len(fit.series) < FULL[0]:
                wanted.append((fit.tile, list[int]()))
            elif fit.errors[0] >= fit.errors[1]:
                wanted += [(Tile(half, taus), []) for half in pairwise((left, (left + right) / 2, right))]
            else:
                middle = float(fit.tile.tau_at(np.zeros(1))[0])
                wanted += [(Tile((left, right), half), []) for half in pairwise((taus[0], middle, taus[1]))]
        gone, self.age = set(numbers.tolist()), self.age + 1
        self._fits = [fit for number, fit in enumerate(self._fits) if number not in gone]
        self._fit(wanted, sketched)

    def _lay(self, taus: Floats) -> None:
        """One tile about the centre for each strip of τ that has none. τ = 0 is a strip by itself."""
        ratios = np.maximum(taus / self._first_strip, 1)
        levels = np.where(taus > 0, np.ceil(np.log(ratios) / np.log(STRIP_RATIO)), -1)
        # Rounding may name the neighbour of the strip that holds a τ on an edge.
        levels += (taus > self._edge(levels)).astype(int) - ((levels > 0) & (taus <= self._edge(levels - 1)))
        tiles = []
        for level in sorted(set(levels.astype(int).tolist()) - self._strips):
            low, high = self._edge(np.array([level - 1.0, level])).tolist()
            centre, width = self.rough(high) if high else self.peak
            reach = min(REACH * width, 3 + 2 * high)
            tiles.append((Tile((centre - reach, centre + reach), (low, high)), [-1, 1]))
            self._strips.add(level)
        self._fit([], tiles)

    def _edge(self, levels: Floats) -> Floats:
        return np.where(levels < 0, 0, self._first_strip * STRIP_RATIO**levels)

    @cached_property
    def peak(self) -> tuple[float, float]:
        """The centre and width of M at τ = 0, or of its bend if it has no peak."""
        centre, width = self.rough(0)
        if {-1.0, 1.0} <= set(self.studies.plateau) or self.studies.two_sided:
            peak = climb(lambda at, x: _common(self.studies, x), np.array([centre]), np.array([width]))
            return float(peak[0][0]), float(peak[1][0])
        return centre, width

    def _fit(self, wanted: list[tuple[Tile, list[int]]], new: list[tuple[Tile, list[int]]]) -> None:
        """Fit tiles, each with the sides on which nothing lies beyond it yet."""
        many = len(self.studies) > MANY
        for jobs, shape in ((wanted, FULL), (new, SKETCH)) if many else ((wanted + new, FULL),):
            for place, heights in enumerate(self.heights([tile for tile, _ in jobs], shape) if jobs else ()):
                self._fits += _fits(*jobs[place], heights)
        if len(self._fits) > MAX_TILES:
            raise ConvergenceError("The pooled likelihood could not be tabulated to the required accuracy.")


class Lessened(Surface):
    """A whole pool's surface without one study. It has the same tiles, so it costs only that study's work."""

    def __init__(self, whole: Surface, study: Studies) -> None:
        super().__init__(whole.studies)
        self.whole, self.study, self.decay = whole, study, whole.decay - study.two_sided

    @cached_property
    def peak(self) -> tuple[float, float]:
        return self.whole.peak

    def heights(self, tiles: list[Tile], shape: tuple[int, int]) -> Floats:
        return self.whole.heights(tiles, shape) - _heights(self.study, tiles, shape)


def _heights(studies: Studies, tiles: list[Tile], shape: tuple[int, int]) -> Floats:
    left, right = np.array([tile.means for tile in tiles]).T[:, :, None]
    means = (left + right) / 2 + (right - left) / 2 * _nodes(shape[0])
    taus = np.array([tile.tau_at(_nodes(shape[1])) for tile in tiles])
    values, flat, first = np.empty((len(tiles), *shape)), taus[:, -1] == 0, taus[:, 0] == 0
    values[first] = at_zero = _common(studies, means[first])[:, :, None]
    # A strip from 0 is averaged at its second τ twice, which keeps all tiles one shape.
    taus[first, 0] = taus[first, 1]
    values[~flat] = log_likelihood(studies, means[~flat], taus[~flat])
    values[first, :, :1] = at_zero
    return values


def _common(studies: Studies, means: Floats) -> Floats:
    """log M at τ = 0."""
    points = np.broadcast_to(means[..., None], (*means.shape, len(studies)))
    return np.asarray(studies.log_likelihood(np.arange(len(studies)), points) @ studies.copies)


def _fits(tile: Tile, margins: list[int], heights: Floats) -> list[Fit]:
    across = heights @ _to_series(heights.shape[1]).T
    series, noise = _to_series(len(heights)) @ across, 2e-13 + 2e-14 * np.abs(heights).max()
    # The last term alone could vanish by symmetry.
    along_mean, along_tau = (max(np.abs(s[-2:].T * [0.25, 1]).max() - noise, 0) for s in (series, series.T))
    fits, gap = [Fit(tile, series, (along_mean, along_tau))], 1 + _nodes(len(heights))[1]
    for side in margins:
        edge, inner = across[::-side][:2]
        slope = (edge - inner) / gap
        line = np.array([edge - slope, side * slope])
        fits.append(Fit(tile, line, (max(1 - along_tau, 0), along_tau), side))
    return fits


@cache
def _nodes(size: int) -> Floats:
    return chebyshev.chebpts2(size)


@cache
def _to_series(size: int) -> Floats:
    return np.linalg.inv(chebyshev.chebvander(_nodes(size), size - 1))
