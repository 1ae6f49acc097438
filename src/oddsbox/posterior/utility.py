"""The expectation of a function that the user gives: of the effect, or of the two risks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Rows
from ..numerics.pieces import Divergence, Undefined, rough_points
from .base import FAR, Posterior
from .integrands import Integrand, OfEffect, OfRisks
from .links import IDENTITY, Link
from .questions import Question

# The logs of the ratios that floating point can hold, with room to spare.
_REACH = 700.0
# The sizes at which a function is also tried, beyond the bulk of the posteriors.
_EFFECTS, _LOGITS = np.geomspace(1e-12, _REACH, 20_000), np.geomspace(0.05, 40, 150)


@dataclass(frozen=True, eq=False)
class Expectation(Question):
    """E[f(effect)] or, `of_risks`, E[f(first risk, second risk)].

    `samples` are effects, or each group's logits, in steps that resolve every posterior. If f is monotone on
    them, it is taken to be so throughout. With none, it has no trend.
    """

    function: Callable[..., Any]
    of_risks: bool = False
    samples: tuple[Floats, ...] = ()
    noise, is_sampled = 1e-11, True
    # It is never the same question twice, as a function may have changed what it closes over.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @cached_property
    def trend(self) -> int:
        """For the risks, 1 is a rise with the first and a fall with the second."""
        if not self.samples:
            return 0
        with np.errstate(all="ignore"):
            if self.of_risks:
                first, second = (np.union1d(each, _both_ways(_LOGITS)) for each in self.samples)
                values = of_logits(self.function, first[:, None], second[::-1])
            else:
                span = self.measure.link.span
                values = self._of_effect(np.union1d(self.samples[0], _both_ways(_EFFECTS)).clip(-span, span))
            signs = {
                sign
                for along, sign in product((values, values.T), (1, -1))
                if (sign * (along[1:] - along[:-1]) > 1e-14 * np.minimum(np.abs(along[1:]), 1e300)).any()
            }
        return signs.pop() if len(signs) == 1 and not np.isnan(values).any() else 0

    def rising(self, *risks: Floats) -> Floats:
        """f of the risks or, if it falls, its negative, which is what a neighbourhood's lean follows."""
        return (self.trend or 1) * _called(self.function, *risks)

    def link(self, arguments: Floats) -> Link:
        return IDENTITY if self.of_risks else self.measure.link

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        try:
            if self._is_cramped and (posterior.expect(rows, OfRisks(self._blur)) > 1e-9).any():
                raise ConvergenceError(
                    "The expectation of f is out of reach: some prior in the set leaves the risks so near "
                    "0 or 1 that floating point cannot tell them apart, and f changes there. Write f as a "
                    "function of the effect, or give each cell more prior weight."
                )
            mean = (self.trend or 1) * posterior.expect(rows, self.integrand)[0]
        except Undefined as error:
            if self.of_risks:
                raise ValueError(_NAN.format("some pairs of risks")) from None
            x = float(self.measure.from_link(np.sort(error.points)[len(error.points) // 2]))
            raise ValueError(_NAN.format(f"{self.measure.symbol} = {x:.6g}")) from None
        except Divergence:
            raise ConvergenceError(
                "The expectation of f does not converge under some prior in the set: f is infinite "
                "somewhere, grows as fast as the posterior's tail falls, or has too many steps. Cap f, as "
                "with np.clip; or, for a power of a ratio, use moment, which gives inf."
            ) from None
        if np.isnan(mean).any():
            raise ValueError(_NAN.format("a limit that these empty cells allow"))
        return np.asarray(mean)

    @cached_property
    def integrand(self) -> Integrand:
        sign = self.trend or 1
        if self.of_risks:
            return OfRisks(lambda at, *logits: sign * of_logits(self.function, *logits)[None], is_common=True)
        reach = _REACH if self.measure.is_ratio else np.inf
        sizes = np.geomspace(1e-12, min(self.measure.link.span, _REACH), 1500)
        marks = rough_points(self._of_effect, np.concatenate([-sizes[::-1], sizes]))
        return OfEffect(lambda at, x: sign * self._of_effect(x)[None], marks, reach, is_common=True)

    @cached_property
    def _is_cramped(self) -> bool:
        """Whether f of the risks is still changing where they round to 0 or 1."""
        z = np.array([-800.0, -2, 0, 2, 40])
        return self.of_risks and bool((self._blur(z.astype(np.intp), z[:, None], z) > 1e-10).any())

    def _blur(self, at: Rows, first: Floats, second: Floats) -> Floats:
        """How much f moves, for its size, when a logit beyond floating point is brought within it."""
        one, two = (
            np.where((np.abs(z) < FAR) & ((z < -690) | (z > 36)), np.clip(z, -600, 33), z)
            for z in (first, second)
        )
        own, *moved = (of_logits(self.function, *z) for z in ((first, second), (one, second), (first, two)))
        size = np.fmax(np.abs(of_logits(self.function, np.array([-1.0, 1]), np.array([1.0, -1]))).max(), 1)
        return np.asarray(np.nan_to_num(np.abs(moved - own).max(axis=0, keepdims=True) / size, posinf=1e300))

    def _of_effect(self, x: Floats) -> Floats:
        near = np.clip(x, -FAR, FAR)
        if self.measure.is_ratio:
            # An effect that is a hair from no effect stays on its side of it.
            near = np.exp(np.clip(np.where(np.abs(x) < 3e-16, 3e-16 * np.sign(x), x), -_REACH, _REACH))
        values = _called(self.function, near)
        if (endless := np.abs(x) >= FAR).any():
            limits = _called(self.function, self.measure.from_link(x[endless] * np.inf))
            values[endless] = np.where(np.isnan(limits), values[endless], limits)
        return values


_NAN = (
    "f gives NaN at {}, where the posterior has mass. It must give a number for every possible value: see "
    "to logs and roots of negative numbers, and to overflow."
)


def _both_ways(sizes: Floats) -> Floats:
    return np.concatenate([-sizes, [-FAR, 0, FAR], sizes])


def of_logits(function: Callable[..., Any], *logits: Floats) -> Floats:
    """A function of the risks, which are 0 or 1 only at a limit."""
    risks = [np.clip(expit(z), 1e-300, 1 - 1e-16) for z in logits]
    for risk, z in zip(risks, logits, strict=True):
        if max(-z.min(initial=0), z.max(initial=0)) >= FAR:
            risk[z >= FAR], risk[z <= -FAR] = 1, 0
    return _called(function, *risks)


def _called(function: Callable[..., Any], *points: Floats) -> Floats:
    """The user's function sees flat arrays of its own."""
    shape = np.broadcast_shapes(*(each.shape for each in points))
    if not (size := int(np.prod(shape))):
        return np.empty(shape)
    try:
        given = np.asarray(function(*(np.broadcast_to(each, shape).flatten() for each in points)))
    except (TypeError, ValueError) as error:
        takes = "an array of effects" if len(points) == 1 else "two arrays of risks"
        raise TypeError(
            f"f must take {takes} and work on each element, as np.where, np.maximum and np.exp do; a "
            f'function of the two risks needs of="risks". It raised: {error}'
        ) from error
    if given.shape == () and size > 1 and given.dtype.kind in "biuf":  # a constant, unless a sum or the like
        ends = (_called(function, *(each.ravel()[[end]] for each in points))[0] for end in (0, size // 2, -1))
        given = np.full(size, given) if all(each == given for each in ends) else given
    if given.dtype.kind not in "biuf" or given.size != size:
        raise TypeError(
            f"f must return one real number for each value that it is given; for {size} it returned an array "
            f"of {given.dtype} with the shape {given.shape}."
        )
    return given.astype(float).reshape(shape)
