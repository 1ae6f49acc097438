"""Posteriors under one prior that has been reweighted in steps."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, where_true
from .base import Posterior
from .integrands import Integrand, OfEffect, OfRisks
from .links import IDENTITY, Link
from .mixed import Mixed, quantile_among
from .scales import PLAIN, RATIO, Scale
from .spikes import Spread
from .steps import Partial
from .stieltjes import is_point


class Steps(NamedTuple):
    """`weights` between the `cuts` of an effect or of a function of the logits. A cut is in the cell below.

    `base(link)` gives the posteriors that are reweighted.
    """

    base: Callable[[Link], Posterior]
    on: Link | Callable[[Floats, Floats], Floats]
    cuts: Floats
    weights: Floats

    @property
    def is_on_sign(self) -> bool:
        return isinstance(self.on, Link) and not self.cuts.any()

    def posterior(self, link: Link) -> Posterior:
        return (OnEffect if link is self.on or self.is_on_sign else OnRisks)(self, link)

    def weight(self, first: Floats, second: Floats) -> Floats:
        value = self.on.difference(first, second) if isinstance(self.on, Link) else self.on(first, second)
        return self.at(value)

    def at(self, value: Floats) -> Floats:
        return np.asarray(self.weights[np.searchsorted(self.cuts, value)])


class Reweighted(Posterior):
    """A base times a bounded weight, which leaves the same moments infinite."""

    def __init__(self, steps: Steps, link: Link) -> None:
        self.steps, self.base, self.link = steps, steps.base(link), link
        self.cuts, self.weights, self.is_mixed = steps.cuts, steps.weights, self.base.is_mixed

    def expect_risks(self, rows: Rows, integrand: OfRisks) -> Floats:
        def weighted(at: Rows, first: Floats, second: Floats) -> Floats:
            stack = np.concatenate([np.ones((1, *first.shape)), integrand.values(at, first, second)])
            return self.steps.weight(first, second) * stack

        on = self.steps.on
        levels = tuple((on, np.full(len(rows), x)) for x in self.steps.cuts if isinstance(on, Link))
        sums = self.steps.base(IDENTITY).expect(rows, OfRisks(weighted, levels + integrand.levels))
        return np.asarray(sums[1:] / sums[0])

    def mean(self, rows: Rows) -> Floats:
        return self._spread(rows, PLAIN, False).place

    def variance(self, rows: Rows) -> Floats:
        return np.exp(self._spread(rows, PLAIN, True).log_variance)

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return order * self._spread(rows, Scale(order), False).place

    def log_ratio_variance(self, rows: Rows) -> Floats:
        return self._spread(rows, RATIO, True).log_variance

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        return self.base.guess(rows, score)

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        if isinstance(self.base, Mixed):
            return quantile_among(self, rows, p, self.base.atoms(rows))
        start, spread = self.base.guess(rows, 0 * p)
        return quantile_among(self, rows, p, np.where(spread == 0, start, np.nan)[None])

    @abstractmethod
    def _spread(self, rows: Rows, scale: Scale, with_variance: bool) -> Spread: ...


class OnEffect(Reweighted):
    """The steps are on this same effect."""

    def density(self, rows: Rows, x: Floats) -> Floats:
        mass = self._masses(rows, x)[:2].sum(axis=0)
        return np.asarray(self.base.density(rows, x) * self.steps.at(x) / mass)

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        below, above, density = self._masses(rows, x)
        return np.where(upper, above, below) / (below + above), density / (below + above)

    def expect(self, rows: Rows, integrand: Integrand) -> Floats:
        if isinstance(integrand, OfRisks):
            return self.expect_risks(rows, integrand)
        stack, marks = integrand.after_one().values, np.append(integrand.marks, self.cuts)
        sums = self.base.expect(
            rows, OfEffect(lambda at, x: self.steps.at(x) * stack(at, x), marks, integrand.reach)
        )
        return np.asarray(sums[1:] / sums[0])

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        """The base's at another probability. A root search would stumble on the kinks."""
        count, each = len(self.cuts), np.arange(len(rows))
        below, above, _ = self.base.tails(np.tile(rows, count), self.cuts.repeat(len(rows)), True)
        cells = _cells(below.reshape(count, -1), above.reshape(count, -1))
        plain, weighted = (
            np.pad(m.cumsum(axis=0), ((1, 0), (0, 0))) for m in (cells, cells * self.weights[:, None])
        )
        cell = (weighted[1:-1] < p * weighted[-1]).sum(axis=0)
        own = plain[cell, each] + (p * weighted[-1] - weighted[cell, each]) / self.weights[cell]
        quantile, direct = np.empty(len(rows)), own < 1 - 1e-8  # past that it has lost its digits
        for at, find, chance in ((direct, self.base.quantile, own), (~direct, super().quantile, p)):
            if at.any():
                quantile[at] = find(rows[at], chance[at])
        return quantile

    def _masses(self, rows: Rows, x: Floats) -> Floats:
        """The weighted masses on either side of x, and the weighted density."""
        points = np.vstack([np.outer(self.cuts, np.ones(len(x))), x])
        tails = np.reshape(
            self.base.tails(np.tile(rows, len(points)), points.ravel(), True), (3, *points.shape)
        )
        order = np.argsort(points, axis=0, kind="stable")
        cells = _cells(*(np.take_along_axis(each, order, 0) for each in tails[:2]))
        number = np.arange(len(cells))[:, None]
        beyond = number > order.argmax(axis=0)
        cells *= self.weights[number - beyond]
        return np.array(
            [(cells * ~beyond).sum(axis=0), (cells * beyond).sum(axis=0), tails[2, -1] * self.steps.at(x)]
        )

    def _spread(self, rows: Rows, scale: Scale, with_variance: bool) -> Spread:
        ones = np.ones(len(rows))
        partial = Partial(
            self.base, rows, scale, with_variance, ones * self.weights.max() / self.weights.min(), ones > 0
        )
        return partial.weighted(
            np.arange(len(rows)), np.outer(self.cuts, ones), np.outer(self.weights, ones)
        )[1]


class OnRisks(Reweighted):
    """The steps are on anything else, so each answer is an integral over both risks."""

    def density(self, rows: Rows, x: Floats) -> Floats:
        """The base's density times the mean weight along the level curve, taken over a very thin band."""
        band = 1e-6 * self.base.guess(rows, 0 * x)[1]

        def inside(at: Rows, first: Floats, second: Floats) -> Floats:
            near = np.abs(self.link.difference(first, second) - x[at]) < band[at]
            return 1e6 * np.array([near, near / self.steps.weight(first, second)])

        weighted, plain = self.expect_risks(
            rows, OfRisks(inside, ((self.link, x - band), (self.link, x + band)))
        )
        whole = self.expect_risks(rows, OfRisks(lambda at, *logits: 1 / self.steps.weight(*logits)[None]))[0]
        return np.asarray(self.base.density(rows, x) * whole * np.where(plain > 0, weighted / plain, 1))

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        if isinstance(self.steps.on, Link) and not x.any():  # all effects have one sign
            tail = self.steps.posterior(self.steps.on).small_tail(rows, x, upper)[0]
            return tail, self.base.tails(rows, x, False)[2]
        step = 1e-4 * self.base.guess(rows, 0 * x)[1]

        def sides(at: Rows, first: Floats, second: Floats) -> Floats:
            effect = self.link.difference(first, second) - x[at]
            return np.array([(effect > 0) == upper[at], (effect > step[at]) == upper[at]], float)

        tail, further = self.expect_risks(rows, OfRisks(sides, ((self.link, x), (self.link, x + step))))
        return tail, np.nan_to_num(np.abs(tail - further) / step)

    def expect(self, rows: Rows, integrand: Integrand) -> Floats:
        if isinstance(integrand, OfEffect):
            levels = tuple((self.link, np.full(len(rows), mark)) for mark in integrand.marks)
            values = integrand.values
            integrand = OfRisks(lambda at, *logits: values(at, self.link.difference(*logits)), levels)
        return self.expect_risks(rows, integrand)

    def _spread(self, rows: Rows, scale: Scale, with_variance: bool) -> Spread:
        place, order = scale.place(self.base, rows), scale.order
        log_variance = scale.log_variance(self.base, rows) if with_variance else np.full(len(rows), -np.inf)
        if len(own := where_true(np.isfinite(place) & (log_variance < np.inf) & ~is_point(self.base, rows))):

            def powers(at: Rows, x: Floats) -> Floats:
                y = np.expm1(order * (x - place[own[at]])) if order else x - place[own[at]]
                return np.array([y, y * y][: 1 + with_variance])

            sums = self.expect(rows[own], OfEffect(powers))
            log_variance[own] = np.log(sums[-1] - sums[0] ** 2) + 2 * order * place[own]
            place[own] += np.log1p(sums[0]) / order if order else sums[0]
        return Spread(place, log_variance)


def _cells(below: Floats, above: Floats) -> Floats:
    """The masses between sorted points (point, row) and beyond them, each from the nearer tail."""
    below = np.pad(below, ((1, 1), (0, 0)), constant_values=(0, 1))
    above = np.pad(above, ((1, 1), (0, 0)), constant_values=(1, 0))
    return np.maximum(np.where(below[1:] < above[:-1], np.diff(below, axis=0), -np.diff(above, axis=0)), 0)
