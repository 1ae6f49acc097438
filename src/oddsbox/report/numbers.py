"""Numbers as a reader meets them."""

import math

from ..rounding import rounded, span


def signs(numbers: str) -> str:
    """Numbers with the signs of print."""
    return numbers.replace("inf", "∞").replace("-", "−")


def between(lower: float, upper: float, digits: int = 3) -> str:
    """Bounds rounded outwards or, where they coincide, the one value rounded to the nearest."""
    if math.isclose(lower, upper, rel_tol=1e-9):
        return nearest(lower, lower, digits)
    return signs(span(lower, upper, digits))


def nearest(lower: float, upper: float, digits: int = 3) -> str:
    """An ordinary interval, rounded as it would be elsewhere."""
    return signs(" to ".join(dict.fromkeys(rounded(end, 0, digits) for end in (lower, upper))))


def chances(lower: float, upper: float) -> str:
    """The same for probabilities, which are not shown as certain, nor to more digits than they have."""
    if lower > 0.9999 or upper < 0.0001:
        return "> 0.9999" if lower > 0.5 else "< 0.0001"
    if math.isclose(lower, upper, rel_tol=1e-9):
        return f"{lower:.4f}"
    if lower < 0.0001 and upper > 0.9999:
        return "0 to 1"
    return f"{math.floor(round(lower * 1e4, 6)) / 1e4:.4f} to {math.ceil(round(upper * 1e4, 6)) / 1e4:.4f}"
