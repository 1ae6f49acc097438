"""Rough shapes from cumulants, and variances arranged so that nothing cancels."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Mask, Rows, where_true

Transform = Callable[[Floats], Floats]

# Where log(E[Y²] / E[Y]²) is less than this, the difference of the two moments has too few digits.
NARROW = 0.05


def at_score(shape: Floats, score: Floats) -> tuple[Floats, Floats]:
    """Roughly the quantile at a normal score, and the spread, from a mean, sd, skewness and kurtosis."""
    mean, spread, skew, kurtosis = shape
    square = np.minimum(score * score, 9)  # the Cornish–Fisher corrections run wild further out
    odd = kurtosis * (square - 3) / 24 - skew * skew * (2 * square - 5) / 36
    bend = skew * (square - 1) / 6 + score * odd
    return mean + spread * (score + np.minimum(np.maximum(bend, -1), 1)), spread


def standardised(mean: Floats, variance: Floats, third: Floats, fourth: Floats) -> Floats:
    """The mean, sd, skewness and kurtosis that go with four cumulants."""
    variance = np.maximum(variance, 1e-100)
    return np.array([mean, np.sqrt(variance), third / variance**1.5, fourth / variance**2])


def cumulants(values: Floats, heights: Floats) -> Floats:
    """The first four cumulants of values (point, row), weighed in proportion to their heights."""
    weights = heights / heights.sum(axis=0)
    mean = (weights * values).sum(axis=0)
    values = values - mean
    squares = weights * values * values
    second, third = squares.sum(axis=0), (squares * values).sum(axis=0)
    return np.array([mean, second, third, (squares * values * values).sum(axis=0) - 3 * second**2])


def central_variance(expect: Callable[[Transform], Floats]) -> Floats:
    """Var[X] for an X measured from near its mean, where `expect(g)` gives the means of the stack g(X)."""
    mean, square = expect(lambda x: np.array([x, x * x]))
    return np.asarray(square - mean * mean)


def log_variance_of_exp(
    first: Floats,
    second: Floats,
    origin: Floats,
    expect: Callable[[Rows, Transform], Floats],
    light: Mask | bool = True,
) -> Floats:
    """log Var[exp X], from the logs of its two moments or, where they would cancel, from X itself.

    `expect(at, g)` gives the means of the stack g(X − origin) for the rows at these positions. It serves only
    rows with `light` tails, as it may cut off the rest.
    """
    variance = np.where(second < np.inf, second + np.log(-np.expm1(2 * first - second)), np.inf)
    if len(at := where_true(light & (second - 2 * first < NARROW))):
        scaled = central_variance(lambda powers: expect(at, lambda x: powers(np.expm1(np.minimum(x, 300)))))
        variance[at] = 2 * origin[at] + np.log(scaled)
    return variance
