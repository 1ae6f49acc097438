"""An effect's tail and density under a dependent prior, each as one integral over the lines of δ.

The tail weighs each line's share beyond the effect's level curve by the density of δ. Of the two sides of
a cut only that away from the line's peak is integrated, and only as finely as its weight calls for.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.density import Density, area_beyond
from ..numerics.quadrature import NEGLIGIBLE, WEIGHTS, adapt, between, graded, integrate, panel_error
from ..numerics.roots import Function
from .crossings import CROSSINGS, Cuts
from .curves import trace
from .links import Link
from .slices import Slices

TOLERANCE = 2e-10
# The log of the share of a result that any one neglected part of it may have.
SLIGHT = -28.0
# Edges about the line whose peak the curve cuts, in that peak's standard deviations.
_SCORES = np.array([0, 3.7, -3.7, 7.5, -7.5, 13, -13, 22, -22, 38, -38])
_STEEP, _MAX_ZOOMS = 6.0, 20


class Joint(NamedTuple):
    """Posteriors that are a prior on δ times their case among the slices, and so have this density of δ.

    `rates` (corner, row) say how fast the logits' density falls as both risks go to 0, or to 1.
    """

    marginal: Density
    log_prior: Function
    slices: Slices
    cases: Rows
    rates: Floats


class _Probe(NamedTuple):
    """At each cut: the position, the log kernel, its slope inwards, and its curvature."""

    cuts: Cuts
    t: Floats
    log_kernel: Floats
    slope: Floats
    curvature: Floats

    @property
    def score(self) -> Floats:
        """Roughly how many standard deviations each line's peak lies beyond each cut."""
        return np.asarray(self.slope / np.sqrt(self.curvature))


class _Lines(NamedTuple):
    """The logs of the density of w, of the lines' totals, and of the two integrands' other factors."""

    probe: _Probe
    weight: Floats
    total: Floats
    outer: Floats  # a bound, for each cut, on the share on its side away from the peak
    density: Floats


class Passage:
    """The level curves of effects x ≠ 0. With `deep`, small results keep their digits."""

    def __init__(self, joint: Joint, link: Link, rows: Rows, x: Floats, deep: bool) -> None:
        self.marginal, self.slices, self.cases = joint.marginal, joint.slices, joint.cases[rows]
        self.log_prior, self.rows, self.sign, self.deep = joint.log_prior, rows, np.sign(x), deep
        self.curve, self.crossing = link.curve(np.abs(x)), CROSSINGS[self.slices.link, link](np.abs(x))
        edges = np.sort(self.crossing.count(self.sign[:, None] * self.marginal.edges(rows, deep)))
        # Few events let the risks fall far, and so may a prior on their level.
        far = np.geomspace(64, 1e5 / np.minimum(joint.rates[0, rows], 1), 4).T
        low, high = np.maximum(edges[:, 0], -far[:, -1]), edges[:, -1]
        high = np.where(high == np.inf, far[:, -1], high)
        self.met = where_true(low < high)
        edges = between(np.hstack([edges, -far, far]), low, high)[self.met]
        bends = self.crossing.bend[self.met]
        self.edges = self._around_peak(graded(edges, np.array([0 * bends, bends * (bends < -10)]).T))

    def tail(self, beyond: Mask) -> tuple[Floats, Floats]:
        """The mass beyond each curve, or short of it, and a rough density."""
        tail, density = self._uncut(beyond), np.zeros(len(beyond))
        met, lines = self.met, self._lines(self.met, self.edges.T)
        outside = np.where(lines.probe.slope < 0, lines.outer, 0).min(axis=0)
        inside = np.where(lines.probe.slope > 0, lines.outer, 0).max(axis=0)
        masses, size = self._bounds(lines.weight, np.where(beyond[met], outside, inside))
        size = np.logaddexp(size, np.log(tail[met] + NEGLIGIBLE)) if self.deep else np.zeros(len(met))
        densities, rough = self._bounds(lines.weight, lines.density)
        edges = self._trimmed((masses > size + SLIGHT) | (densities > rough + SLIGHT / 2))

        def summarise(at: Rows, w: Floats, half: Floats) -> Floats:
            lines = self._lines(met[at], w)
            shares = self._shares(
                met[at], lines, lines.weight + (np.log(2 * half) - size[at]), beyond[met[at]]
            )
            values = shares * np.exp(lines.weight)
            mass, slope = WEIGHTS @ values, WEIGHTS @ np.exp(lines.weight + lines.density)
            return np.array([mass, slope, panel_error(values, mass)]) * half

        def assemble(at: Rows, numbers: Floats) -> tuple[Floats, Floats]:
            sums = numbers[:2].sum(axis=2)
            budget = 5 * (sums[0] + tail[met[at]]) + NEGLIGIBLE / TOLERANCE if self.deep else np.ones(1)
            return sums, numbers[2] / (TOLERANCE * budget[:, None])

        mass, density[met] = adapt(edges, summarise, assemble)
        tail[met] += mass
        return tail, density

    def density(self) -> Floats:
        """The density, within a relative tolerance."""

        def integrand(at: Rows, w: Floats) -> Floats:
            lines = self._lines(self.met[at], w)
            return np.exp(lines.weight + lines.density)[None]

        density, lines = np.zeros(len(self.rows)), self._lines(self.met, self.edges.T)
        masses, size = self._bounds(lines.weight, lines.density)
        density[self.met] = integrate(integrand, self._trimmed(masses > size + SLIGHT), TOLERANCE)[0]
        return density

    def _uncut(self, beyond: Mask) -> Floats:
        """The mass of the lines that lie wholly on the wanted side."""
        mass, end = np.zeros(len(beyond)), np.where(beyond, self.crossing.greatest, self.crossing.least)
        if len(at := where_true(end < np.inf)):
            sign = self.sign[at]
            mass[at] = self.marginal.tail(self.rows[at], sign * end[at], beyond[at] == (sign > 0), self.deep)
        return mass

    def _probe(self, at: Rows, w: Floats) -> _Probe:
        cases, cuts = self.cases[at], self.crossing.cuts(at, w)
        lead, _, follow, _ = trace(self.curve, at, cuts.v)
        cuts = cuts._replace(delta=self.sign[at] * cuts.delta)
        t = np.where(self.slices.follows_first(cases, self.sign[at]) == (self.sign[at] > 0), lead, follow)
        step = 1e-3 * np.minimum(self.slices.width[cases], 1) + 1e-7 * np.abs(t)
        inward = np.reshape(self.crossing.inward, (-1, 1, 1)) * step
        here, inner, outer = self.slices.log_along(cases, cuts.delta, np.array([t, t + inward, t - inward]))
        curvature = np.maximum((2 * here - inner - outer) / step**2, 1e-8)
        return _Probe(cuts, t, here, (inner - outer) / (2 * step), curvature)

    def _lines(self, at: Rows, w: Floats) -> _Lines:
        probe = self._probe(at, w)
        rows, (delta, log_speed, *_) = self.rows[at], probe.cuts
        total = self.slices.log_total(self.cases[at], delta)
        weight = self.log_prior(rows, delta) + total - self.marginal.log_mass[rows] + log_speed
        heights = probe.log_kernel - total
        outer = np.minimum(heights - np.log(np.abs(probe.slope) + NEGLIGIBLE), 0)
        return _Lines(probe, weight, total, outer, np.logaddexp.reduce(heights) - probe.cuts.log_steepness)

    def _around_peak(self, edges: Floats) -> Floats:
        """More edges wherever a cut passes the lines' peaks so fast that a panel would not show it."""
        scores = self._probe(self.met, edges.T).score
        row, cut, place = ((scores[:, :-1] < 0) != (scores[:, 1:] < 0)).transpose(2, 0, 1).nonzero()
        steep = np.abs(scores[cut, place + 1, row] - scores[cut, place, row]) > _STEEP
        row, cut, place = row[steep], cut[steep], place[steep]
        left, right = edges[row, place], edges[row, place + 1]
        slot = np.arange(len(row)) - row.searchsorted(row)
        extra = np.tile(edges[:, :1, None], (1, slot.max(initial=-1) + 1, len(_SCORES)))
        for _ in range(_MAX_ZOOMS):
            if not len(row):
                break
            points, column = np.linspace(left, right, 17), np.arange(len(row))
            scores = self._probe(self.met[row], points).score[cut, :, column].T
            place = ((scores[:-1] < 0) != (scores[1:] < 0)).argmax(axis=0)
            (left, right), (before, after) = (each[[place, place + 1], column] for each in (points, scores))
            crossed, pace = (before < 0) != (after < 0), (right - left) / (after - before)
            extra[row[crossed], slot[crossed]] = (left + pace * (_SCORES[:, None] - before)).T[crossed]
            steep = crossed & (np.abs(after - before) > _STEEP)
            row, cut, slot, left, right = row[steep], cut[steep], slot[steep], left[steep], right[steep]
        extra = extra.reshape(len(edges), extra.shape[1] * len(_SCORES))
        return between(np.hstack([edges, extra]), edges[:, 0], edges[:, -1])

    def _bounds(self, weight: Floats, factor: Floats) -> tuple[Floats, Floats]:
        """From two factors that are monotone on each panel, its greatest log integral, and a least sum."""
        widths, heights = np.log(np.diff(self.edges).T), weight + factor
        most = np.maximum(weight[:-1], weight[1:]) + np.maximum(factor[:-1], factor[1:]) + widths
        fall = np.log1p(np.abs(np.diff(np.maximum(heights, -1e9), axis=0)))
        return most, (np.maximum(heights[:-1], heights[1:]) + widths - fall).max(axis=0)

    def _trimmed(self, matters: Mask) -> Floats:
        """The edges from the first to the last of the panels (panel, row) that matter."""
        low = np.where(matters.T, self.edges[:, :-1], self.edges[:, -1:]).min(axis=1)
        high = np.where(matters.T, self.edges[:, 1:], self.edges[:, :1]).max(axis=1)
        return between(self.edges, low, high)

    def _shares(self, at: Rows, lines: _Lines, stake: Floats, beyond: Mask) -> Floats:
        """Each line's share beyond the curve, or short of it. `stake` is the log of what it could add."""
        peak_inside, drop = lines.probe.slope > 0, np.minimum(stake + lines.outer, 0) - SLIGHT
        outer, inner = np.zeros((2, *drop.shape))
        outer[drop > 0] = self._side(at, lines, drop > 0, drop, 1)
        inner[:] = 1 - outer
        if self.deep and (lopsided := outer > 0.9).any():
            inner[lopsided] = self._side(at, lines, lopsided, np.full_like(drop, -SLIGHT), -1)
        passing, failing = np.where(peak_inside, inner, outer), np.where(peak_inside, outer, inner)
        if len(passing) == 2:
            passing = np.maximum(passing.min(axis=0) - failing.min(axis=0), 0)[None]
        return np.asarray(np.where(beyond, passing[0], failing.sum(axis=0)))

    def _side(self, at: Rows, lines: _Lines, wanted: Mask, drop: Floats, downhill: int) -> Floats:
        """The shares on one side of the wanted cuts, as far as the kernel has fallen by `drop`."""
        cut, node, column = wanted.nonzero()
        cases, delta = self.cases[at[column]], lines.probe.cuts.delta[node, column]
        t, top, slope, curvature = (each[wanted] for each in lines.probe[1:])
        way = np.take(self.crossing.inward, cut) * np.where(slope > 0, -downhill, downhill)

        def log_height(line: Rows, distance: Floats) -> Floats:
            return self.slices.log_along(cases[line], delta[line], t[line] + way[line] * distance) - top[line]

        anchors = (self.slices.anchors(cases, delta) - t[:, None]) * way[:, None]
        area = area_beyond(log_height, np.abs(slope), curvature, drop[wanted], anchors)
        return np.asarray(area * np.exp(top - lines.total[node, column]))
