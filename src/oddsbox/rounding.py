"""Numbers as text. Bounds are rounded outwards, so that what is shown is never too narrow."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

DIGITS = 6
_DIRECTIONS = {-1: ROUND_FLOOR, 0: ROUND_HALF_EVEN, 1: ROUND_CEILING}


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
