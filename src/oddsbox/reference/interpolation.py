"""A costly smooth function on the real line, replaced by Chebyshev panels where it is asked for."""

from functools import cache

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .chebyshev import Panel, degree_for
from .precision import Function, Real, tolerance

_MAX_HALVINGS = 40


class Interpolant:
    """`f` to `places` decimal places."""

    def __init__(self, f: Function, places: int) -> None:
        self._f, self._places = f, places
        self._panel = cache(self._fit)

    def __call__(self, x: Real) -> Real:
        # Start from (0, 4), (4, 16), (16, 64), ... or their mirrors. Float ends make quick keys.
        near, far = 0.0, 4.0 if x >= 0 else -4.0
        position = float(x)
        while abs(position) > abs(far):
            near, far = far, 4 * far
        low, high = sorted((near, far))
        for _ in range(_MAX_HALVINGS):
            if panel := self._panel(low, high):
                return panel(x)
            middle = (low + high) / 2
            low, high = (low, middle) if position < middle else (middle, high)
        raise ConvergenceError(f"the reference route could not interpolate to {self._places} places")

    def _fit(self, low: float, high: float) -> Panel | None:
        panel = Panel(self._f, mp.mpf(low), mp.mpf(high), degree_for(self._places))
        return panel if panel.misfit <= tolerance(self._places) else None
