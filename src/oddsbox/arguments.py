"""Checks on the numbers that users pass with a question."""

import math
import sys
from collections.abc import Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

LEAST_PROBABILITY = 1e-100


def is_number(value: object) -> bool:
    """Whether a value is of a type that may be a number. True and False are not."""
    return isinstance(value, (float, int, Real, Decimal)) and not isinstance(value, bool)


def as_float(number: Any) -> float:
    """Return a number as a float for the rules to judge, even an integer too long to be one."""
    try:
        return float(number) + 0.0  # adding zero turns -0.0 into 0.0
    except OverflowError:
        return sys.float_info.max if number > 0 else -sys.float_info.max


def number(name: str, given: object) -> float:
    """Any real number, infinite ones included."""
    if not is_number(given):
        raise TypeError(f"{name} must be a number; got {given!r}.")
    if math.isnan(value := as_float(given)):
        raise ValueError(f"{name} must be a number; got NaN.")
    return value


def checked(name: str, given: Any, least: float, most: float) -> float | tuple[float, float]:
    """A number or a (low, high) pair within [least, most], as floats. Equal ends become a number."""
    if type(given) is float and least <= given <= most:
        return given
    given = given.tolist() if hasattr(given, "tolist") else given
    is_pair = isinstance(given, Sequence) and not isinstance(given, str | bytes) and len(given) == 2
    ends = list(given) if is_pair else [given, given]
    if not all(map(is_number, ends)):
        raise TypeError(f"{name} must be a number or a (low, high) pair of numbers; got {given!r}.")
    if not all(least <= end <= most for end in ends):
        positive = "positive, " if least > 0 else ""
        raise ValueError(f"{name} must be {positive}from {least:g} to {most:g}; got {given!r}.")
    low, high = float(ends[0]) + 0.0, float(ends[1]) + 0.0
    if low > high:
        raise ValueError(
            f"{name} is a reversed interval: {given!r}. Give the low end first: ({high:g}, {low:g})."
        )
    return low if low == high else (low, high)


def whole(name: str, given: object, least: int, most: int) -> int:
    if not isinstance(given, Integral) or isinstance(given, bool) or not least <= int(given) <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}; got {given!r}.")
    return int(given)


def probability(given: object) -> float:
    p = number("The probability", given)
    if not 0 <= p <= 1:
        raise ValueError(f"The probability must be from 0 to 1; got {p:g}.{percent_hint(p)}")
    if 0 < p < LEAST_PROBABILITY:
        raise ValueError(f"The probability must be 0 or at least {LEAST_PROBABILITY:g}; got {p:g}.")
    return p


def tail_probabilities(level: object) -> tuple[float, float]:
    """The probabilities at the two ends of an equal-tailed interval."""
    share = number("level", level)
    if not 0 < share <= 1 - 1e-12:
        raise ValueError(
            f"level must be between 0 and 1, such as 0.95; got {share:.15g}.{percent_hint(share)}"
        )
    return (1 - share) / 2, (1 + share) / 2


def percent_hint(value: float) -> str:
    return f" For {value:g}%, give {value / 100:g}." if 1 < value < 100 else ""
