"""The posterior of a measure from the joint density of the two risks.

The measure's density is an integral along the curve on which it is constant. Tails and moments are integrals
of that density, which meet at the same nodes, so each curve is integrated once.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import pairwise, product

from mpmath import mp

from .distribution import Cell, Distribution
from .fixed import fixed_point
from .measures import Link, LogPrior, from_w, level_curve, tangent, to_w
from .precision import FLOOR, Function, Real, tolerance
from .quadrature import Quadrature, Stretch, quadrature_for

# Beyond this distance from a bend a curve is all but straight, and the density is log-concave along it.
_TURN = 12


def along(
    quadrature: Quadrature,
    powers: tuple[int, ...],
    link: Link,
    sign: int,
    w: int,
    log_prior: LogPrior | None = None,
    valleys: Sequence[int] | None = None,
) -> int:
    """The log density of an effect, up to a constant. A firm prior must give `valleys`, if only none."""
    fixed, bits = quadrature.fixed, quadrature.fixed.bits
    curve, ordered = level_curve(fixed, link, w), powers if sign > 0 else powers[2:] + powers[:2]
    a, b, c, d = (power + (more << bits) for power, more in zip(ordered, curve.powers, strict=True))
    logs = curve.logs

    def log_f(t: int) -> int:
        p, q, r, s = logs(t)
        value = a * p + b * q + c * r + d * s >> bits
        if log_prior:
            value += log_prior(p, q, r, s) if sign > 0 else log_prior(r, s, p, q)
        return value

    # Bends that are close together count as one. At the null, some have gone to the ends.
    bends = [(bend >> bits) + 4 >> 3 << bits + 3 for bend in curve.bends if abs(bend) < fixed.endless]
    if valleys is not None:  # where the curve turns, the prior can make a peak apart from the likelihood's
        turns = sorted({bend + (step << bits) for bend in bends for step in range(-_TURN, _TURN + 1)})
        heights = list(map(log_f, turns))
        bends += [turns[i] for i in range(1, len(turns) - 1) if heights[i - 1] < heights[i] > heights[i + 1]]
        bends += turns[0], turns[-1]
    edges = -fixed.endless, *(valleys or ()), fixed.endless
    return curve.offset + quadrature.log_integral(
        Stretch(log_f, low, high, bends) for low, high in pairwise(edges)
    )


class Joint(Distribution):
    """The density of the two logits is θ₁, 1 − θ₁, θ₂ and 1 − θ₂ to their `_powers`, times a prior."""

    _powers: tuple[int, ...]
    # Whether the prior is narrow enough to give a curve two peaks, and the slope of its ridge in the logits.
    _is_firm, _ridge = False, 0.0

    def __init__(self, measure: str, digits: int, lost: int) -> None:
        super().__init__(measure, digits, lost)
        self._fixed = fixed_point(digits + lost)
        self._on = self._link  # the effect whose curves give the total most cheaply
        self._quadrature, self._known_along = quadrature_for(self._fixed, digits), cache(self._along)

    @cached_property
    @abstractmethod
    def _log_prior(self) -> LogPrior | None: ...

    def _along(self, link: Link, sign: int, w: int) -> int:
        valleys: list[int] | None = [] if self._is_firm and (link != "logit" or self._on == "log") else None
        if valleys is not None and self._ridge > 0 and w > -self._fixed.endless:
            # A curve can cross the ridge twice, on either side of where it runs parallel to it.
            t = tangent(link, from_w(link, self._fixed.real(w)), mp.mpf(self._ridge) ** sign)
            valleys.append(self._fixed.of(t))
        return along(self._quadrature, self._powers, link, sign, w, self._log_prior, valleys)

    def _log_integral(
        self, link: Link, cells: Sequence[Cell], log_g: Function | None = None, floor: int | None = None
    ) -> int:
        """That of an effect's density times a positive function, up to the density's constant."""
        fixed = self._fixed

        def log_f(sign: int, log_weight: int, w: int) -> int:
            if (value := self._known_along(link, sign, w)) == -fixed.endless:
                return value
            value += log_weight
            if link != "logit":  # the effect's slope in w
                value += w if link == "log" else w - 2 * fixed.softplus(w)
            return value + (fixed.of(log_g(sign * from_w(link, fixed.real(w)))) if log_g else 0)

        stretches = []
        for (*ends, weight), sign in product(cells, (1,) if link == "logit" else (1, -1)):
            low, high = sorted(fixed.of(to_w(link, sign * end)) for end in ends)
            stretches.append(Stretch(partial(log_f, sign, fixed.of(mp.ln(weight))), low, high))
        return self._quadrature.log_integral(stretches, floor)

    @cached_property
    def _log_total(self) -> int:
        return self._log_integral(self._on, [Cell(mp.ninf, mp.inf)])

    def _share(self, log_mass: int) -> Real:
        is_nothing = log_mass < -self._fixed.endless // 2
        return mp.zero if is_nothing else mp.exp(self._fixed.real(log_mass - self._log_total))

    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        if not power:
            floor = self._log_total + self._fixed.of(mp.ln(FLOOR))
            return self._share(self._log_integral(self._link, cells, floor=floor))

        middle, unit = self._additive(centre), self._fixed.real(4)

        def log_g(y: Real) -> Real:
            if middle == -mp.inf:
                return power * y
            if abs(y - middle) < unit * (abs(y) + (self._link == "logit")):  # a zero must not pass for a peak
                return mp.ninf
            return power * mp.ln(abs((mp.exp(y) if self._is_ratio else y) - centre))

        return self._share(self._log_integral(self._link, cells, log_g))

    def _density(self, y: Real) -> Real:
        if not y and self._is_unbounded_at_null():
            return mp.inf
        sign = -1 if y < 0 and self._link != "logit" else 1
        return self._share(self._known_along(self._link, sign, self._fixed.of(to_w(self._link, sign * y))))

    def _is_unbounded_at_null(self) -> bool:
        """Whether the joint density falls too slowly along θ₁ = θ₂."""
        (a, b, c, d), one = self._powers, self._fixed.one
        return (self._link != "logit" and b + d <= one) or (self._link == "identity" and a + c <= one)

    def _location(self) -> tuple[Real, Real]:
        def mean(low: Real, high: Real, power: int) -> Real:
            return self._share(
                self._log_integral(self._link, [Cell(low, high)], lambda y: power * mp.ln(abs(y)))
            )

        centre = mean(0, mp.inf, 1) - mean(mp.ninf, 0, 1)
        square = mean(mp.ninf, mp.inf, 2)
        return centre, mp.sqrt(max(square - centre**2, square * tolerance(self.digits)))
