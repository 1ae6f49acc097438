"""Both tails of a unimodal density, each to a relative accuracy, from panels that are built once."""

from bisect import bisect_right

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .chebyshev import Panel, degree_for
from .precision import FLOOR, Function, Real, tolerance
from .quadrature import MAX_STEPS, Peak


class Tails:
    """The integrals of a density below and above any point. A tail far under FLOOR is 0."""

    def __init__(self, density: Function, peak: Peak, digits: int) -> None:
        self._centre = peak.centre
        self._left = _Wing(lambda distance: density(peak.centre - distance), peak.scale, digits)
        self._right = _Wing(lambda distance: density(peak.centre + distance), peak.scale, digits)

    def tail(self, x: Real, upper: bool) -> Real:
        """The integral above x if `upper`, and otherwise below it. Neither is 1 minus the other."""
        near, far = (self._right, self._left) if upper else (self._left, self._right)
        distance = x - self._centre if upper else self._centre - x
        return near.beyond(distance) if distance >= 0 else near.total + far.within(-distance)


class _Wing:
    """A falling function on (0, ∞), on panels laid end to end as far out as questions have reached."""

    def __init__(self, f: Function, scale: Real, digits: int) -> None:
        self._f, self._step = f, 4 * scale
        self._degree, self._allowed = degree_for(digits), tolerance(digits)
        self._panels: list[Panel] = []
        self._edges, self._heights, self._before = [mp.zero], [f(mp.zero)], [mp.zero]
        self._onwards: dict[int, Real] = {}
        self._least = FLOOR * self._allowed
        self.total = self._from_edge(0)
        self._bulk = self._edges[-1]

    def within(self, x: Real) -> Real:
        if x >= self._bulk:
            return self.total
        i = bisect_right(self._edges, x) - 1
        return self._before[i] + self._panels[i].integral_to(x)

    def beyond(self, x: Real) -> Real:
        if x >= self._edges[-1] and (x == mp.inf or self._f(x) * x < self._least):
            return mp.zero
        while x >= self._edges[-1]:
            self._extend()
        i = bisect_right(self._edges, x) - 1
        return self._panels[i].integral - self._panels[i].integral_to(x) + self._from_edge(i + 1)

    def _from_edge(self, start: int) -> Real:
        if start not in self._onwards:
            total, i = mp.zero, start
            while not total or self._heights[i] * self._edges[i] > self._allowed * total:
                if i == len(self._panels):
                    self._extend()
                total += self._panels[i].integral
                i += 1
            self._onwards[start] = total
        return self._onwards[start]

    def _extend(self) -> None:
        """Add a panel that is accurate beside its own least value, as a relative accuracy needs."""
        edge, lowest = self._edges[-1], self._heights[-1] * mp.exp(-0.45 * self._degree)
        growth = 2
        for _ in range(MAX_STEPS - len(self._panels)):
            height = self._f(edge + self._step)
            if height < lowest:  # too steep to be worth trying
                self._step *= 0.8
                continue
            panel = Panel(self._f, edge, edge + self._step, self._degree)
            if panel.misfit <= self._allowed * height:
                self._panels.append(panel)
                self._edges.append(panel.high)
                self._heights.append(height)
                self._before.append(self._before[-1] + panel.integral)
                self._step *= growth
                return
            self._step, growth = self._step / 2, 1
        raise ConvergenceError("the reference route could not resolve a tail of a posterior")
