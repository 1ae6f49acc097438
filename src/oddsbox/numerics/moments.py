"""Variances from expectations, arranged so that nothing cancels."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats

Transform = Callable[[Floats], Floats]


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

    def share(gap: Floats) -> Floats:
        decay = np.exp(-np.abs(gap))
        return np.asarray(np.expm1(-np.abs(gap)) ** 2 / (1 + decay * decay))

    first, second = log_moments
    return np.asarray(np.logaddexp(np.log(expect(0, share)), second - 2 * first + np.log(expect(2, share))))
