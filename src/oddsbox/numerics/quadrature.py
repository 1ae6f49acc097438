"""Adaptive Gauss–Lobatto quadrature on panels, for a batch of integrals.

A row's `edges` are sorted; equal edges pad the rows to one length. Lobatto nodes include a panel's
ends, so a step cannot hide between an edge and the first node.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

from ..errors import ConvergenceError
from .arrays import Floats, Rows, where_true
from .batching import CACHE_ELEMENTS, slices

ORDER = 16
NODES = np.concatenate([[-1.0], np.real(legendre.Legendre.basis(ORDER - 1).deriv().roots()), [1.0]])
NODES = (NODES - NODES[::-1]) / 2
# The end nodes must be the edges exactly, even of a panel that is 1e30 wide.
_FROM_ENDS = np.array([1 - NODES, 1 + NODES]).T / 2
_TO_SERIES = np.linalg.inv(legendre.legvander(NODES, ORDER - 1))
WEIGHTS = 2 * _TO_SERIES[0]
# From the values at the nodes to the integrals from each node to the panel's right end.
TO_RIGHT_END = -legendre.legvander(NODES, ORDER) @ legendre.legint(_TO_SERIES, lbnd=1)

TOLERANCE = 2e-11
NEGLIGIBLE = 1e-300
MAX_ROUNDS, MAX_PANELS = 80, 4000

# Logistic functions bend within a few units of a point, however wide the rest of the integrand is.
_RUNGS = np.array([3.0, 7, 12, 18, 25, 33, 44, 64])
_LADDER = np.concatenate([-_RUNGS, [0], _RUNGS])
_WIDE = 12.0


def graded(edges: Floats, anchors: Floats) -> Floats:
    """The edges, with more around each of a row's anchors, where a wide panel would hide a bend."""
    wide = where_true(np.diff(edges).max(axis=1) > _WIDE)
    if not len(wide):
        return edges
    own, rungs = edges[wide], (anchors[wide, :, None] + _LADDER).reshape(len(wide), -1)
    widths = np.diff(own, prepend=own[:, :1], append=own[:, -1:])
    around = np.take_along_axis(widths, (rungs[:, :, None] > own[:, None]).sum(axis=2), axis=1)
    rungs = np.sort(np.where(around > _WIDE, rungs, own[:, -1:]))
    extra = np.repeat(edges[:, -1:], (around > _WIDE).sum(axis=1).max(), axis=1)
    extra[wide] = rungs[:, : extra.shape[1]]
    return np.sort(np.hstack([edges, extra]))


def between(edges: Floats, low: Floats, high: Floats) -> Floats:
    """The edges moved into [low, high] and sorted. Where low is above high, no panel is left."""
    return np.sort(np.minimum(np.maximum(edges, low[:, None]), high[:, None]))


def panel_error(values: Floats, size: Floats) -> Floats:
    """The error of the rule on [−1, 1], given the integral of the absolute values.

    The rule is exact to twice the degree that the nodes resolve, so its relative error is about the
    square of the last Legendre coefficients. A smaller power leaves a margin.
    """
    tail = np.abs(_TO_SERIES[-2:] @ values).sum(axis=-2)
    return np.asarray(tail * np.minimum(tail / (size + NEGLIGIBLE), 1) ** 0.75)


def adapt(
    edges: Floats,
    summarise: Callable[[Rows, Floats, Floats], Floats],
    assemble: Callable[[Rows, Floats], tuple[Floats, Floats]],
) -> Floats:
    """Split panels until each row's result is within its error budget.

    `summarise(rows, nodes, half_widths)` reduces each panel to a few numbers. `assemble(rows, numbers)`
    gets them as (number, row, panel) and returns (result, row), and each panel's error over the budget.
    """
    active = np.arange(len(edges))
    filled = edges[:, 1:] > edges[:, :-1]
    owner, left, right = np.nonzero(filled)[0], edges[:, :-1][filled], edges[:, 1:][filled]
    numbers = _summarise_all(summarise, owner, left, right)
    results = None
    for _ in range(MAX_ROUNDS):
        slot = np.arange(len(owner)) - np.searchsorted(owner, owner)
        laid_out = np.zeros((len(numbers), len(active), slot.max(initial=0) + 1))
        laid_out[:, owner, slot] = numbers
        values, excess = assemble(active, laid_out)
        results = np.empty_like(values) if results is None else results
        results[:, active] = values
        going = np.asarray(excess.max(axis=1) > 1)
        if not going.any():
            return results
        if laid_out.shape[2] > MAX_PANELS:
            break

        excess = excess[owner, slot]
        pieces = going[owner] * (1 + (excess > 1) + 2 * (excess > 1e6))
        parent, left, right = split(left, right, pieces)
        active, owner, numbers = active[going], (np.cumsum(going) - 1)[owner[parent]], numbers[:, parent]
        fresh = where_true(pieces[parent] > 1)
        numbers[:, fresh] = _summarise_all(summarise, active[owner[fresh]], left[fresh], right[fresh])
    raise ConvergenceError("An integral did not reach the required accuracy.")


def split(start: Floats, end: Floats, pieces: Rows) -> tuple[Rows, Floats, Floats]:
    """Each new panel's parent and ends, when the panels are cut into so many equal pieces."""
    parent = np.repeat(np.arange(len(start)), pieces)
    place, pieces = np.arange(len(parent)) - np.searchsorted(parent, parent), pieces[parent]
    left = start[parent] + (end - start)[parent] * (place / pieces)
    return parent, left, np.where(place + 1 == pieces, end[parent], np.append(left[1:], left[:1]))


def _summarise_all(
    summarise: Callable[[Rows, Floats, Floats], Floats], rows: Rows, left: Floats, right: Floats
) -> Floats:
    ends, half = np.array([left, right]), (right - left) / 2
    parts = slices(max(len(rows), 1), CACHE_ELEMENTS // ORDER)
    return np.hstack([summarise(rows[p], _FROM_ENDS @ ends[:, p], half[p]) for p in parts])


def integrate(
    function: Callable[[Rows, Floats], Floats],
    edges: Floats,
    relative: float | Floats = TOLERANCE,
    absolute: float | Floats = NEGLIGIBLE,
) -> Floats:
    """The integrals (integrand, row) of a function that returns (integrand, node, panel)."""
    shares, floors = np.full(len(edges), relative), np.full(len(edges), absolute)

    def summarise(rows: Rows, nodes: Floats, half: Floats) -> Floats:
        values = function(rows, nodes)
        size = WEIGHTS @ np.abs(values)
        return np.vstack([WEIGHTS @ values, size, panel_error(values, size)]) * half

    def assemble(rows: Rows, numbers: Floats) -> tuple[Floats, Floats]:
        sums, sizes, errors = numbers.reshape(3, len(numbers) // 3, *numbers.shape[1:])
        budget = shares[rows] * sizes.sum(axis=2) + floors[rows]
        return sums.sum(axis=2), (errors / budget[:, :, None]).max(axis=0)

    return adapt(edges, summarise, assemble)
