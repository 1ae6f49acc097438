"""A reference posterior with point masses added to its prior."""

from collections.abc import Sequence
from typing import Any

from mpmath import mp

from .distribution import Cell, Distribution
from .independent import Independent
from .measures import linked
from .mixed import Mixed, marginal, over_marginal
from .precision import Real

# Effects this far out stand for infinite ones, and a log likelihood is straight long before.
_ENDLESS, _STRAIGHT = 1e120, 200

Points = Sequence[Sequence[float]]


class Atom(Distribution):
    """All the mass at y, on the additive scale of the measure of `like`."""

    def __init__(self, like: Distribution, y: Real) -> None:
        super().__init__(like.measure, like.digits, like._lost)
        self._atom = y

    def _tail(self, y: Real, upper: bool) -> Real:
        return mp.mpf(upper == (self._atom > y))

    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        value = mp.exp(self._atom) if self._is_ratio else self._atom
        return abs(value - centre) ** power * mp.fsum(
            weight for low, high, weight in cells if low < self._atom <= high
        )

    def _density(self, y: Real) -> Real:
        return mp.inf if y == self._atom else mp.zero

    def _location(self) -> tuple[Real, Real]:
        return self._atom, mp.zero

    def _moment(self, r: Real) -> Real:
        return mp.exp(r * self._atom)

    def _mean(self) -> Real:
        return self._atom if abs(self._atom) < _ENDLESS else mp.sign(self._atom) * mp.inf

    def _variance(self) -> Real:
        return mp.zero


def on_risks(
    base: Distribution, counts: Sequence[float], points: Points, shares: Sequence[float], epsilon: float
) -> Distribution:
    """Each point is a pair of logits."""
    with base._working():
        if isinstance(base, Independent):
            risks = [group.risk for group in base._groups]
            is_void = any((r.events and not r.alpha) or (r.non_events and not r.beta) for r in risks)
            whole = mp.exp(-1e200) if is_void else mp.fprod(marginal(risk, base.digits) for risk in risks)
        else:
            assert isinstance(base, Mixed)
            whole = base.total
        parts: list[tuple[Real, Distribution]] = [((1 - mp.mpf(epsilon)) * whole, base)]
        for point, share in zip(points, shares, strict=True):
            first, second = ([linked("log", way * mp.mpf(z)) for way in (1, -1)] for z in point)
            effect = linked(base._link, mp.mpf(point[0])) - linked(base._link, mp.mpf(point[1]))
            if base._link == "identity" and min(point) > 0:  # from the complements, which keep their digits
                effect = mp.exp(second[1]) - mp.exp(first[1])
            parts.append((epsilon * share * mp.exp(mp.fdot(counts, first + second)), Atom(base, effect)))
        return Mixed(parts)


def on_effect(
    base: Distribution,
    normals: list[tuple[float, Any]],
    data: Any,
    points: Points,
    shares: Sequence[float],
    epsilon: float,
) -> Distribution:
    """Each point is the log ratio that the `normals`, which have these log weights, are on."""

    def odds(x: Real) -> Real:
        if abs(x) > _STRAIGHT:
            far, halfway = (odds(mp.sign(x) * _STRAIGHT / k) for k in (1, 2))
            slope = mp.nint(mp.ln(far / halfway) * 2e9 / _STRAIGHT) / 10**9
            return far * mp.exp(slope * (abs(x) - _STRAIGHT))
        return 1 / mp.fsum(mp.exp(log) / over_marginal(prior, data, base, x) for log, prior in normals)

    with base._working():
        atoms = [
            (epsilon * share * odds(mp.mpf(x)), Atom(base, mp.mpf(x)))
            for (x,), share in zip(points, shares, strict=True)
        ]
        return Mixed([(1 - mp.mpf(epsilon), base), *atoms])
