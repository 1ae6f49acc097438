"""Numbers as text. Bounds over a set are rounded outwards, so that what is shown is never too narrow.

A number gets more digits where it would otherwise seem to reach or cross one of the `marks`, such as a
threshold, so that it never contradicts the verdict beside it.
"""

import math
from collections.abc import Callable, Collection
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

DIGITS = 6
_DIRECTIONS = {-1: ROUND_FLOOR, 0: ROUND_HALF_EVEN, 1: ROUND_CEILING}
_ROUND: dict[int, Callable[[float], int]] = {-1: math.floor, 0: round, 1: math.ceil}
Marks = Collection[float]


def rounded(value: float, side: int, digits: int = DIGITS) -> str:
    """The value to so many significant digits, rounded down for `side` −1, up for 1, to the nearest for 0."""
    if math.isinf(value) or value == 0:
        return f"{value + 0.0:g}"
    # The last two digits of a double are rounding noise, which must not turn 0.5 into 0.499999.
    exact = Decimal(f"{value:.14g}" if abs(value) < 1 - 1e-13 or abs(value) > 1 else repr(float(value)))
    short = Context(prec=digits, rounding=_DIRECTIONS[side]).plus(exact)
    plain = -5 < short.adjusted() < 7
    return format(short.normalize() if short == exact else short, "f" if plain else "e")


def span(lower: float, upper: float, digits: int = DIGITS) -> str:
    """Such as "1.32 to 6.27", or one number where both ends show alike."""
    low, high = rounded(lower, -1, digits), rounded(upper, 1, digits)
    return low if low == high else f"{low} to {high}"


def percent(level: float) -> str:
    """Such as "95%" for 0.95."""
    return f"{100 * level:.12g}%"


def signs(numbers: str) -> str:
    """Numbers with the signs of print."""
    return numbers.replace("inf", "∞").replace("-", "−")


def number(value: float, side: int = 0, digits: int = 0, marks: Marks = (), three_from: float = 1) -> str:
    """Rounded as by `rounded`. By default it has two significant digits, and three from `three_from` up."""
    least = digits or (3 if abs(value) >= three_from else 2)
    return signs(_clear(lambda more: rounded(value, side, least + more), value, marks))


def between(lower: float, upper: float, digits: int = 0, marks: Marks = (), three_from: float = 1) -> str:
    """Bounds rounded outwards or, where they coincide, the one value rounded to the nearest."""
    if math.isclose(lower, upper, rel_tol=1e-9):
        return number(lower, 0, digits, marks, three_from)
    return " to ".join(
        number(end, side, digits, marks, three_from) for end, side in ((lower, -1), (upper, 1))
    )


def nearest(lower: float, upper: float, digits: int = 0, marks: Marks = (), three_from: float = 1) -> str:
    """One prior's interval, or a conventional one."""
    return " to ".join(dict.fromkeys(number(end, 0, digits, marks, three_from) for end in (lower, upper)))


def needed_to_treat(lower: float, upper: float, is_single: bool) -> str:
    """The reciprocals of a range of absolute benefits. Where it spans 0, they run out to ∞ and back."""
    lower, upper = (end if abs(end) > 1e-12 else 0 for end in (lower, upper))  # less is a rounding error
    side = 0 if is_single or math.isclose(lower, upper, rel_tol=1e-9) else 1
    first = number(1 / upper, -side, three_from=100) if upper else "−∞" if lower else "∞"
    last = number(1 / lower, side, three_from=100) if lower else "∞"
    return " to ".join(dict.fromkeys([first, *["∞"] * (lower < 0 < upper), last]))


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
