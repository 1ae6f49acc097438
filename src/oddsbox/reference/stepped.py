"""A reference posterior times a step function of its effect."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import count, pairwise

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .chebyshev import Panel, degree_for
from .distribution import Distribution
from .mixed import Mixed
from .precision import Function, Real, tolerance

_MAX_HALVINGS, _ENDLESS = 60, 1e90

Piece = tuple[Real, Real, Function]


@lru_cache(4)
def reweighted(base: Distribution, cuts: tuple[float, ...], weights: tuple[float, ...]) -> Distribution:
    with base._working():
        return _with_mass(base, cuts, weights)[1]


def _with_mass(
    base: Distribution, cuts: Sequence[float], weights: Sequence[float]
) -> tuple[Real, Distribution]:
    if isinstance(base, Mixed) and any(part._atom is not None for _, part in base._parts):
        parts = [(share, *_with_mass(part, cuts, weights)) for share, part in base._parts]
        mixed = Mixed([(share * mass, part) for share, mass, part in parts])
        return mixed.total, mixed
    if base._atom is None:  # only an atom can lie past a cut that stands for an infinite one
        start, stop = sum(cut < -_ENDLESS for cut in cuts), sum(cut < _ENDLESS for cut in cuts)
        cuts, weights = cuts[start:stop], weights[start : stop + 1]
    stepped = Stepped(base, cuts, weights)
    return stepped.mass, stepped if base._atom is None else base


class Stepped(Distribution):
    """The weight is the last of `weights`, plus each step down for every cut that the effect is not above."""

    def __init__(self, base: Distribution, cuts: Sequence[float], weights: Sequence[float]) -> None:
        extra = math.ceil(math.log10(max(weights) / min(weights)))
        super().__init__(base.measure, base.digits, base._lost + extra)
        self._base, self._cuts, self._weights = base, [mp.mpf(cut) for cut in cuts], weights
        self._places, self._central = base.digits - 4 + extra, cache(self._central_below)
        self.mass = self._between(mp.ninf, mp.inf)

    def _between(self, low: Real, high: Real) -> Real:
        total, tail = mp.zero, self._base._known_tail
        for weight, ends in zip(self._weights, pairwise([mp.ninf, *self._cuts, mp.inf]), strict=True):
            start, end = max(ends[0], low), min(ends[1], high)
            if start < end:
                from_above = tail(start, False) > 0.99  # the CDF would lose digits
                total += weight * abs(tail(end, from_above) - tail(start, from_above))
        return total

    def _tail(self, y: Real, upper: bool) -> Real:
        return (self._between(y, mp.inf) if upper else self._between(mp.ninf, y)) / self.mass

    def _density(self, y: Real) -> Real:
        return self._base._density(y) * self._weights[sum(cut < y for cut in self._cuts)] / self.mass

    def _location(self) -> tuple[Real, Real]:
        return self._base._location()

    def _quantile(self, p: Real, guess: Real | None) -> Real:
        left, start = p * self.mass, mp.ninf
        for weight, end in zip(self._weights, [*self._cuts, mp.inf], strict=True):
            if left <= (cell := self._between(start, end)) or end == mp.inf:
                return self._base._quantile(
                    min(self._base._known_tail(start, False) + left / weight, 1), guess
                )
            left, start = left - cell, end
        raise AssertionError

    def _moment(self, r: Real) -> Real:
        if r < 0:
            raise ValueError("the reference route has no negative moments of a reweighted posterior")
        if r == 1:
            return self._mean()
        below = partial(_tabulated(self._base, self._places).below, lambda y: mp.exp(r * y))
        return self._expect(self._base._moment(r), partial(below, lambda y: r * mp.exp(r * y)))

    def _mean(self) -> Real:
        centre = self._base.mean()
        return centre if mp.isinf(centre) else centre + self._expect(0, partial(self._central, 1, centre))

    def _variance(self) -> Real:
        if (whole := self._base._variance()) == mp.inf:
            return whole
        centre = self._base.mean()
        return self._expect(whole, partial(self._central, 2, centre)) - (self.mean() - centre) ** 2

    def _central_below(self, power: int, centre: Real, cut: Real) -> Real:
        """The base's mean of (measure − centre)^power over the effects up to a cut."""
        if (quick := self._base._power_below(power, centre, cut, self._places)) is not None:
            return quick
        own = mp.exp if self._is_ratio else mp.mpf
        return _tabulated(self._base, self._places).below(
            lambda y: (own(y) - centre) ** power,
            lambda y: power * (own(y) - centre) ** (power - 1) * own(y) ** self._is_ratio,
            cut,
        )

    def _expect(self, whole: Real, below: Function) -> Real:
        """The mean of a function, from its mean under the base and the part of that below each cut."""
        if mp.isinf(whole):
            return whole
        total = self._weights[-1] * whole
        for cut, (before, after) in zip(self._cuts, pairwise(self._weights), strict=True):
            total += (before - after) * below(min(max(cut, -self._reach), self._reach))
        return total / self.mass


class _Table:
    """A CDF to a number of decimal places, on Chebyshev panels that are fitted when first needed."""

    def __init__(self, base: Distribution, places: int) -> None:
        self._base, self._places, self._panels = base, places, cache(self._fit)

    def at(self, y: Real) -> Real:
        return self._base._known_tail(y, False)

    def below(self, g: Function, slope: Function, end: Real) -> Real:
        """The mean of g over the effects up to `end`, by parts."""
        total, degree = mp.zero, 2 * degree_for(self._places)
        for low, high, cdf in self._pieces(end):
            # The slope may be an exponential, which needs short pieces of a wide panel.
            edges = sorted({low, high := min(high, end), *(max(high - 4 * 2**k, low) for k in range(6))})
            total += mp.fsum(
                Panel(partial(_product, slope, cdf), *ends, degree).integral for ends in pairwise(edges)
            )
        return g(end) * self.at(end) - total

    def _pieces(self, end: Real) -> Iterator[Piece]:
        (centre, scale), reach = self._base._location(), self._base._reach
        for side in (1, -1):
            for step in count():
                near, far = (centre + side * 7 * scale * (2**k - 1) for k in (step, step + 1))
                if abs(near) >= reach or (
                    near >= end if side > 0 else self.at(near) < tolerance(self._places + 1)
                ):
                    break
                low, high = sorted((near, min(max(far, self._base._floor), reach)))
                null = [mp.zero] * (low < 0 < high and self._base._link != "logit")
                for ends in pairwise([low, *null, high]):
                    yield from (piece for piece in self._panels(*ends) if piece[0] < end)

    def _fit(self, low: Real, high: Real, depth: int = 0) -> list[Piece]:
        """From the density, which costs far less, except against a point where that may be infinite."""
        allowed, degree = tolerance(self._places) * 2**depth, degree_for(self._places)
        ends = [
            end for end in (low, high) if self._base._link != "logit" and abs(end) in (0, self._base._reach)
        ]
        if any(end or self._base._density(end) == mp.inf for end in ends):
            if (panel := Panel(self.at, low, high, degree)).misfit <= allowed:
                return [(low, high, panel)]
        elif (
            panel := Panel(self._base._density, low, high, degree)
        ).misfit * panel.width <= degree * allowed:
            start = self.at(high) - panel.integral
            return [(low, high, lambda y: start + panel.integral_to(y))]
        if depth > _MAX_HALVINGS:
            raise ConvergenceError("the reference route could not tabulate a CDF")
        return self._fit(low, (low + high) / 2, depth + 1) + self._fit((low + high) / 2, high, depth + 1)


def _product(f: Function, g: Function, y: Real) -> Real:
    return f(y) * g(y)


_tabulated = lru_cache(16)(_Table)
