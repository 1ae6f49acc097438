"""Numbers as a journal prints them. Only bounds over a set are rounded outwards.

A number gets more digits where it would otherwise seem to reach or cross one of the `marks`, such as a
threshold, so that it never contradicts the verdict beside it.
"""

import math
from collections.abc import Callable, Collection

from ..rounding import rounded

Marks = Collection[float]
_ROUND: dict[int, Callable[[float], int]] = {-1: math.floor, 0: round, 1: math.ceil}


def signs(numbers: str) -> str:
    """Numbers with the signs of print."""
    return numbers.replace("inf", "∞").replace("-", "−")


def number(value: float, side: int = 0, digits: int | None = None, marks: Marks = ()) -> str:
    """Rounded as by `rounded`; by default to two decimals, but to two or three significant digits."""
    least = digits or (3 if abs(value) >= 1 else 2)
    return signs(_clear(lambda more: rounded(value, side, least + more), value, marks))


def between(lower: float, upper: float, digits: int | None = None, marks: Marks = ()) -> str:
    """Bounds rounded outwards or, where they coincide, the one value rounded to the nearest."""
    if math.isclose(lower, upper, rel_tol=1e-9):
        return number(lower, 0, digits, marks)
    return f"{number(lower, -1, digits, marks)} to {number(upper, 1, digits, marks)}"


def nearest(lower: float, upper: float, digits: int | None = None, marks: Marks = ()) -> str:
    """One prior's interval, or a conventional one."""
    return " to ".join(dict.fromkeys(number(end, 0, digits, marks) for end in (lower, upper)))


def chances(lower: float, upper: float, marks: Marks = ()) -> str:
    """Bounds on a probability, to three decimals. Neither 0 nor 1 is shown as a single value."""
    decimals = max(3, math.floor(1 - math.log10(min(marks, default=1))))
    step = 10.0**-decimals

    def shown(value: float, side: int) -> str:
        def at(more: int) -> str:
            places = decimals + more
            return f"{_ROUND[side](round(value * 10**places, 9)) / 10**places:.{places}f}"

        return _clear(at, value, marks)

    if lower > 1 - step or upper < step:
        return f"> {1 - step:.{decimals}f}" if lower > 0.5 else f"< {step:.{decimals}f}"
    if math.isclose(lower, upper, rel_tol=1e-9):
        return shown(lower, 0)
    return f"{'0' if lower < step else shown(lower, -1)} to {'1' if upper > 1 - step else shown(upper, 1)}"


def _clear(show: Callable[[int], str], value: float, marks: Marks) -> str:
    def sides(number: float) -> list[int]:
        return [(number > mark) - (number < mark) for mark in marks]

    # A value within a rounding error of a mark is on it.
    return next((text for text in map(show, range(7)) if sides(float(text)) == sides(float(value))), show(0))
