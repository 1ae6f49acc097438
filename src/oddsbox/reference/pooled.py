"""A pool's posteriors under one prior: QUADPACK over τ, of Gauss rules over μ."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from mpmath import mp
from numpy.polynomial import Chebyshev
from scipy.integrate import quad
from scipy.special import expit, log_expit, log_ndtr, logit

from .distribution import Cell, Distribution
from .precision import Real
from .studies import Array, Tables, gauss, unreachable

DIGITS, LAST_TAU, REACHES = 9, 1e40, (4, 6, 9, 13, 22)
# A function of μ, an array, and of one τ.
Given = Callable[[Array, float], Array]
# Edges of panels: across a normal, in its sds, and across the bend of a logistic curve.
LADDER, BEND = np.arange(-9, 10, 1.5), np.array([-36, -18, -8, -3, 0, 3, 8, 18, 36])


@dataclass(frozen=True)
class Pool:
    """What a normal prior for μ meets: tables, a prior for τ by its `kind`, and what is asked about."""

    tables: Tables
    kind: str
    values: tuple[float, ...]
    of: str = "effect"
    baseline: float | None = None

    def posterior(self, mean: float, sd: float, measure: str) -> Distribution:
        return PooledPosterior(self, mean, sd, measure)

    def log_prior(self, tau: float, order: float) -> float:
        """The log density of τ up to a constant, plus order²τ²/2."""
        if self.kind == "HalfNormal":
            return (order**2 - self.values[0] ** -2) * tau * tau / 2
        if self.kind == "HalfCauchy":
            return (order * tau) ** 2 / 2 - math.log1p((tau / self.values[0]) ** 2)
        log_tau = math.log(max(tau, 1e-300))
        return (order * tau) ** 2 / 2 - log_tau - ((log_tau - self.values[0]) / self.values[1]) ** 2 / 2

    def marks(self) -> Array:
        """Values of τ around which its prior changes."""
        if self.kind == "LogNormal":
            return np.exp(self.values[0] + self.values[1] * np.array([-6, 0, 6 * (self.values[1] < 0.1)]))
        return np.array(self.values)


class PooledPosterior(Distribution):
    def __init__(self, pool: Pool, mean: float, sd: float, measure: str) -> None:
        super().__init__(measure, DIGITS, 6)
        self._pool, self._centre, self._sd = pool, mean, sd
        self._is_new, self._is_tau = pool.of == "new_study" and pool.values != (0,), pool.of == "tau"
        self._origin = logit(pool.baseline or 0.5)
        self._atom = mp.mpf(pool.values[0]) if self._is_tau and pool.kind == "Tau" else None

    def of_prior_effect(self) -> Distribution:
        if self._pool.of == "effect" and self._link == "logit":
            return self
        return replace(self._pool, of="effect").posterior(self._centre, self._sd, "log_or")

    def quantile(self, p: Real, start: float | None = None) -> Real:
        return super().quantile(p, start) if self._atom is None else self._atom

    def _quantile(self, p: Real, guess: Real | None) -> Real:
        """Found as a log OR, since a wide τ piles the other measures up within rounding of their ends."""
        if self._link == "logit":
            return super()._quantile(p, guess)
        start = math.inf if guess is None else self._log_or(float(guess))
        log_or = self._pool.posterior(self._centre, self._sd, "log_or").quantile(p, start)
        return mp.mpf(self._effect(float(log_or)))

    def _tail(self, y: Real, upper: bool) -> Real:
        x, way = self._log_or(float(y)), 1 if upper else -1
        if math.isinf(x) or (self._is_tau and x < 0):
            return mp.mpf(upper == (x < 0))
        if self._is_tau:
            return self._average(taus=(x, math.inf) if upper else (-1, x))
        if self._is_new:
            return self._average(
                lambda mean, tau: log_ndtr(way * (mean - x) / tau), near=lambda tau: x + tau * LADDER
            )
        return self._average(means=(x, math.inf) if upper else (-math.inf, x))

    def _density(self, y: Real) -> Real:
        if math.isinf(x := self._log_or(float(y))) or (self._is_tau and (x < 0 or self._pool.kind == "Tau")):
            return mp.zero
        if self._is_tau:
            return mp.exp(self._over_means(x) + self._pool.log_prior(x, 0) - self._log_mass)
        slope = {"logit": 1, "log": expit(-self._origin - x)}.get(
            self._link, expit(self._origin + x) * expit(-self._origin - x)
        )
        if self._is_new:
            return self._average(
                lambda mean, tau: -(((mean - x) / tau) ** 2) / 2 - np.log(tau),
                near=lambda tau: x + tau * LADDER,
            ) / (math.sqrt(2 * math.pi) * slope)
        return self._average(means=(x, x)) / slope

    def _location(self) -> tuple[Real, Real]:
        centre, width = self._pool.tables.rough(0.1)
        scale = (width**-2 + self._sd**-2) ** -0.5
        centre = 0.2 if self._is_tau else (centre / width**2 + self._centre / self._sd**2) * scale**2
        return mp.mpf(self._effect(centre)), mp.mpf(self._effect(centre + scale) - self._effect(centre))

    @cached_property
    def _has_no_mean(self) -> bool:
        """Whether it is a new study's log ratio, and τ has no mean."""
        is_log = self._is_new and self.measure.startswith("log")
        return is_log and self._average(factor=lambda _, tau: tau) == mp.inf

    def _mean(self) -> Real:
        is_centred = self._is_new and self._link == "logit" and not self._has_no_mean
        return self.of_prior_effect().mean() if is_centred else super()._mean()

    def _variance(self) -> Real:
        return super()._variance() if self._atom is None else mp.zero

    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        if self._is_tau:
            return mp.fsum(
                weight
                * self._average(
                    factor=lambda _, tau: abs(tau - float(centre)) ** power, taus=(float(low), float(high))
                )
                for low, high, weight in cells
            )
        if self._has_no_mean and (cells[0].low == -mp.inf or self._link == "logit"):
            return mp.inf
        # Above the centre an odds ratio's power grows exponentially, and that moves the peak.
        first = sum(self.measure != "or" or cell.low < self._additive(centre) for cell in cells)
        total = mp.zero
        for part, tilt in ((cells[first:], power), (cells[:first], 0)):
            if part and total < mp.inf:
                total += self._over_cells(float(power), float(centre), part, float(tilt))
        return total

    def _over_cells(self, power: float, centre: float, cells: Sequence[Cell], tilt: float) -> Real:
        """The same for cells that adjoin. The factor exp(tilt · log OR) is taken out in closed form."""
        cuts = np.array([self._log_or(float(y)) for y in (cells[0].low, *(cell.high for cell in cells))])
        # A trace of weight outside the cells keeps the integrand smooth where it is next to nothing.
        trace = 1e-15 * min(cell.weight for cell in cells)
        weights, steps = np.array([trace, *(cell.weight for cell in cells), trace]), cuts[np.isfinite(cuts)]

        def size(x: Array) -> Array:
            if tilt:
                distance = 1 - centre * np.exp(np.minimum(-x, 300))
            else:
                distance = (
                    np.exp(np.minimum(self._effect(x), 300)) if self._is_ratio else self._effect(x)
                ) - centre
            return np.abs(distance) ** power * weights[np.searchsorted(cuts, x)]

        def of_new_study(means: Array, tau: float) -> Array:
            means, bends = means[:, None] + tilt * tau * tau, BEND - self._origin
            if self.measure == "or":
                bends = BEND + math.log(centre or 1)
            marks = (np.append(steps, bends if tau > 1 and self.measure != "log_or" else []) - means) / tau
            ladder = np.broadcast_to(np.linspace(-9, 9, 6), (len(means), 6))
            z, shares = gauss(np.sort(np.hstack([ladder, marks.clip(-9, 9)])))
            return np.einsum("ij,ij,ij->i", size(means + tau * z), shares, np.exp(-z * z / 2)) / math.sqrt(
                2 * math.pi
            )

        if not self._is_new:
            return self._average(
                lambda mean, _: tilt * mean,
                factor=lambda mean, _: size(mean),
                means=tuple(cuts[[0, -1]]),
                near=lambda _: steps,
            )
        return self._average(
            lambda mean, _: tilt * mean,
            tilt,
            factor=lambda means, tau: _interpolated(partial(of_new_study, tau=tau), means),
            near=lambda tau: np.add.outer(steps - tilt * tau * tau, tau * LADDER[::2]).ravel(),
        )

    def _effect(self, x: Array) -> Array:
        if self._link == "log":
            return log_expit(self._origin + x) - log_expit(self._origin)
        return x if self._link == "logit" else expit(self._origin + x) - expit(self._origin)

    def _log_or(self, y: float) -> float:
        if self._link == "logit":
            return y
        risk = expit(self._origin) * math.exp(min(y, 700)) if self._link == "log" else expit(self._origin) + y
        return float(logit(min(max(risk, 0), 1)) - self._origin)

    @cached_property
    def _log_mass(self) -> float:
        if not math.isfinite(mass := self._over_taus(self._over_means, 0, (-1, math.inf))):
            raise unreachable()
        return mass

    def _average(
        self,
        log_factor: Given | None = None,
        order: float = 0,
        taus: tuple[float, float] = (-1, math.inf),
        **inner: Any,
    ) -> Real:
        with np.errstate(all="ignore"):
            return mp.exp(
                self._over_taus(lambda tau: self._over_means(tau, log_factor, **inner), order, taus)
                - self._log_mass
            )

    def _over_taus(self, inner: Callable[[float], float], order: float, within: tuple[float, float]) -> float:
        """The log integral of exp(inner) against τ's prior. It is infinite if the terms never fall off."""
        pool, (low, high) = self._pool, within
        if pool.kind == "Tau":
            return (
                inner(pool.values[0]) + (order * pool.values[0]) ** 2 / 2
                if low < pool.values[0] <= high
                else -math.inf
            )
        if pool.log_prior(LAST_TAU, order) > 1000:
            return math.inf
        centre, width = pool.tables.rough(0)
        apart = np.abs(np.append(pool.tables.centres, self._centre) - centre).max()
        # Panels end at powers of 4, so that all priors ask for the likelihood at the same τ.
        edges, terms = [max(low, 0.0)], list[float]()
        edge = 4.0 ** math.floor(math.log(min(2 * width, 4 * self._sd, pool.marks().min()), 4))
        while edges[-1] < high and not (
            edges[-1] > max(apart, pool.marks().max()) and terms[-1:] < [max(terms, default=0) - 32] and terms
        ):
            if edge > LAST_TAU:
                return math.inf
            if edge > edges[-1]:
                edges.append(min(edge, high))
                middle = (edges[-2] + edges[-1]) / 2
                terms.append(max(inner(middle) + pool.log_prior(middle, order) + math.log(middle), -1e300))
            edge *= 4
        if not terms:
            return -math.inf
        steep = [low * (1 + 4.0**-power) for power in (1, 3, 5)] if low > 4 * pool.marks().max() else []
        firm = pool.marks() if pool.kind == "LogNormal" and pool.values[1] < 0.1 else []
        points, seen = [x for x in sorted([*edges, *firm, *steep]) if edges[0] < x < edges[-1]], [max(terms)]

        def integrand(tau: float) -> float:
            seen.append(inner(tau) + pool.log_prior(tau, order))
            return math.exp(min(seen[-1] - seen[0], 600))

        while True:
            value, error = quad(
                integrand,
                edges[0],
                edges[-1],
                points=points or None,
                epsabs=0,
                epsrel=3e-9,
                limit=200,
                full_output=1,
            )[:2]
            if max(seen) < seen[0] + 600:
                break
            seen[:] = [max(seen)]
        # A probability that no float can hold need not be right.
        if error > 1e-7 * value and (within[0] < 0 or max(seen) > self._log_mass - 800):
            raise unreachable()
        return seen[0] + math.log(value) if value else -math.inf

    def _over_means(
        self,
        tau: float,
        log_factor: Given | None = None,
        factor: Given | None = None,
        means: tuple[float, float] = (-math.inf, math.inf),
        near: Callable[[float], Array] = lambda _: [],
    ) -> float:
        """The log integral over `means`, or the log height if they are one. `log_factor` is concave in μ."""
        marks = [self._centre + self._sd * LADDER, means, near(tau)]
        marks += [3 * LADDER - self._origin] * (self._link != "logit")

        def height(x: Array) -> Array:
            prior = -(((x - self._centre) / self._sd) ** 2) / 2
            return log_likelihood(x) + prior + (log_factor(x, tau) if log_factor else 0)

        edges = spanned = np.empty(0)
        for reach in REACHES:
            knots, log_likelihood = self._pool.tables.along(tau, reach)
            if len(knots) == len(spanned):
                break
            spanned, low, high = knots, max(knots[0], means[0]), min(knots[-1], means[1])
            if low <= high:
                heights = height(edges := np.unique(np.clip(np.concatenate([knots[::4], *marks]), low, high)))
                if not ((heights[[0, -1]] > heights.max() - 30) & (edges[[0, -1]] != means)).any():
                    break
        if len(edges) < 2:
            return float(heights[0]) if len(edges) and means[0] == means[1] else -math.inf
        return _log_integral(height, edges, heights, lambda x: factor(x, tau) if factor else 1)


def _interpolated(f: Callable[[Array], Array], x: Array) -> Array:
    """A positive function, from a few of its values if they show it to be smooth."""
    series = Chebyshev.interpolate(lambda nodes: np.log(f(nodes)), 39, (x[0], x[-1]))
    return np.exp(series(x)) if np.abs(series.coef[-4:]).max() < 1e-12 else f(x)


def _log_integral(height: Any, edges: Array, heights: Array, factor: Any) -> float:
    """Of exp(height)·factor. A concave height is resolved once it changes little from edge to edge."""
    for _ in range(25):
        inside = np.flatnonzero(heights >= heights.max() - 36)
        edges, heights = (each[max(inside[0] - 1, 0) : inside[-1] + 2] for each in (edges, heights))
        if not (steep := np.abs(np.diff(heights)) > 14 + 1e-12 * abs(heights.max())).any():
            break
        edges = np.union1d(edges, edges[:-1][steep] + np.outer([0.25, 0.5, 0.75], np.diff(edges)[steep]))
        heights = height(edges)
    nodes, weights = gauss(edges)
    logs = height(nodes)
    return float(logs.max() + np.log((weights * np.exp(logs - logs.max()) * factor(nodes)).sum()))
