"""Quantiles, by Newton's method on the logarithm of the smaller tail."""

from collections.abc import Callable

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .measures import Link, from_w, to_w
from .precision import FLOOR, Function, Real, tolerance

_MAX_STEPS = 200


def find_quantile(
    tail: Callable[[Real, bool], Real],
    density: Function,
    link: Link,
    p: Real,
    guess: Real,
    scale: Real,
    digits: int,
) -> Real:
    """The p quantile on the additive scale, where `tail(y, upper)` is the probability on one side of y."""
    upper = p > 0.5
    target = 1 - p if upper else p
    if target < FLOOR:
        raise ValueError("the reference route has no probabilities below 1e-330")

    def excess(y: Real) -> Real:
        """Rises with y, through 0 at the quantile."""
        return mp.ln(tail(y, upper) / target) * (-1 if upper else 1)

    def slope(y: Real) -> Real:
        return density(y) / tail(y, upper) if tail(y, upper) else mp.zero

    if link == "logit":
        return _newton(excess, slope, guess, scale, mp.inf, digits)

    # Find the side of 0 first, and then solve for w.
    if guess and abs(excess(guess)) < tolerance(6) * abs(guess) * slope(guess):
        side = mp.sign(guess)  # it is all but the root
    elif abs(excess(mp.zero)) <= tolerance(digits + 1):
        return mp.zero
    else:
        side = -mp.sign(excess(mp.zero))

    def value(w: Real) -> Real:
        return side * from_w(link, w)

    def stretched_slope(w: Real) -> Real:
        size = from_w(link, w)
        return slope(side * size) * size * (1 - bounded * size)

    bounded = link == "identity"
    size = side * guess if side * guess > 0 else scale
    if bounded and size >= 1:
        size = mp.mpf(0.5)
    start = to_w(link, size)
    limit = -mp.ln(tolerance(digits + 2)) if bounded else mp.inf
    step = min(scale / size, 1)
    return value(_newton(lambda w: side * excess(value(w)), stretched_slope, start, step, limit, digits))


def _newton(f: Function, slope: Function, x: Real, step: Real, limit: Real, digits: int) -> Real:
    """The root of a rising function, or `limit` if that is less. Bad steps give way to bisection."""
    low, high, previous = mp.ninf, mp.inf, mp.inf
    for _ in range(_MAX_STEPS):
        x = min(x, limit)
        value = f(x)
        if abs(value) <= tolerance(digits + 2) or (x == limit and value < 0):
            return x
        low, high = (x, high) if value < 0 else (low, x)
        if high - low <= tolerance(digits + 6):  # the function jumps, as a pool's can between two doubles
            return high
        gradient = slope(x) if mp.isfinite(value) else 0
        move = -value / gradient if gradient else -mp.sign(value) * mp.inf
        # A step squares the error, whether that is measured in the probability or in x.
        if max(abs(value), abs(move)) ** 2 <= tolerance(digits + 1):
            return x + move
        if mp.isinf(high - low):
            step *= 4
            if abs(move) > step or 2 * abs(value) > previous:
                move = mp.sign(move) * step
            x += move
        elif low < x + move < high and 2 * abs(value) <= previous:
            x += move
        else:
            x = (low + high) / 2
        previous = abs(value)
    raise ConvergenceError(f"the reference route did not find a quantile to {digits} digits")
