"""Rough shapes from cumulants, and variances arranged so that nothing cancels."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats

Transform = Callable[[Floats], Floats]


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


def relative_variance(
    log_moments: tuple[Floats, Floats], expect: Callable[[int, Transform], Floats]
) -> Floats:
    """log(Var[Y] / E[Y]²) for a positive Y, given log E[Y] and log E[Y²].

    `expect(r, g)` is the mean of g(log Y − log E[Y]) under the density tilted by Y^r. With m = E[Y],
    (Y − m)² = g·(m² + Y²) for a bounded g, so no heavy tail is cut off.
    """

    first, second = log_moments
    # The rounding error in m matters where Y hardly varies. E[Y − m] splits likewise, and measures it.
    slip = sum(expect(order, lambda gap: np.tanh(gap / 2)) for order in (0, 1))

    def share(gap: Floats) -> Floats:
        decay = np.expm1(-np.abs(gap))
        return np.asarray(decay * decay / (1 + (1 + decay) ** 2))

    relative = np.logaddexp(np.log(expect(0, share)), second - 2 * first + np.log(expect(2, share)))
    return np.asarray(relative + np.log1p(-np.minimum(np.exp(2 * np.log(np.abs(slip)) - relative), 1)))
