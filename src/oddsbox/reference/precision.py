"""The working precision, and the edges of what the reference route represents."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any, TypeAlias

from mpmath import mp

Real: TypeAlias = Any  # an mpf: mpmath has no type information
Function: TypeAlias = Callable[[Real], Real]

# Probabilities below this, which no float can hold, are returned as 0.
FLOOR = mp.mpf("1e-330")

_GUARD_DIGITS = 15
_LOCK = RLock()


@contextmanager
def working(digits: int) -> Iterator[None]:
    """Work to `digits` and some spare, then restore mpmath's precision, which all threads share."""
    with _LOCK, mp.workdps(digits + _GUARD_DIGITS):
        yield


def digits_lost(*sizes: float) -> int:
    """The digits that a log density loses to its largest count or shape, and to its smallest."""
    powers = [0.0, *(math.log10(size) for size in sizes if size > 0)]
    return math.ceil(max(powers) - min(powers))


def tolerance(digits: int) -> Real:
    return mp.mpf(10) ** -digits


# mpmath's own log1p and expm1 cost five logarithms. Away from 0, the spare digits pay for the plain forms.
def softplus(x: Real) -> Real:
    """log(1 + eˣ)."""
    small = mp.exp(-abs(x))
    return max(x, 0) + (mp.ln(1 + small) if abs(x) < 11 else mp.log1p(small))


def expm1(x: Real) -> Real:
    return mp.exp(x) - 1 if mp.mag(x) > -16 else mp.expm1(x)
