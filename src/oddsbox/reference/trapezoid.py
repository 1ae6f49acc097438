"""The trapezoid rule on the whole line: for a plain bell, a quarter of the cost of adaptive panels."""

from functools import cache

from mpmath import mp

from .precision import Function, Real, tolerance
from .quadrature import Peak

_HALVINGS = 3
_MAX_NODES = 60  # on each side, before any halving
_STRETCH = 6  # nodes are nearly even within this many scales of the peak, and ever sparser beyond


def trapezoid(f: Function, peak: Peak, digits: int) -> Real | None:
    """The integral of `f`, to `digits` of that of |f|; None if a few halvings do not confirm it."""
    allowed = tolerance(digits)

    def term(index: float) -> Real:
        offset, weight = _node(index, digits, mp.prec)
        return f(peak.centre + peak.scale * offset) * weight

    terms = {0: term(0)}
    size = abs(terms[0])
    for side in (-1, 1):
        for index in range(side, side * _MAX_NODES, side):
            terms[index] = term(index)
            size += abs(terms[index])
            # Two small terms in a row, since one may be a zero of f.
            if abs(terms[index]) + abs(terms[index - side]) < allowed * size:
                break
        else:
            return None
    total, low, high = mp.fsum(terms.values()), min(terms) + 1, max(terms) - 1
    for halving in range(1, _HALVINGS + 1):
        parts = 2**halving
        between = mp.fsum(term(k / parts) for k in range(low * parts + 1, high * parts, 2))
        previous, total = total, total / 2 + between / parts
        if abs(total - previous) <= allowed * size:
            return total * peak.scale
    return None


@cache
def _node(index: float, digits: int, bits: int) -> tuple[Real, Real]:
    """A node and its weight, for a peak at 0 of scale 1. The step is about what a bell curve needs."""
    step = 2 / mp.sqrt(digits)
    angle = index * step / _STRETCH
    return _STRETCH * mp.sinh(angle), step * mp.cosh(angle)
