"""Integrals of functions that may have kinks and steps, against a batch of distributions.

The error estimate of `quadrature.integrate` counts on a smooth integrand. Here a panel is split until a
polynomial follows the function itself, which also makes every partial integral cheap.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre

from ..errors import ConvergenceError
from .arrays import Floats, Mask, Rows, where_true
from .quadrature import NODES, ORDER, WEIGHTS, split
from .roots import Function

TOLERANCE = 1e-10
MAX_ROUNDS, MAX_PANELS = 120, 3000

_TO_SERIES = np.linalg.inv(legendre.legvander(NODES, ORDER - 1))
TO_SLOPES = legendre.legvander(NODES, ORDER - 2) @ legendre.legder(_TO_SERIES)
# The product of two panels' polynomials is exact on twice the nodes.
_FINE = chebyshev.chebpts2(2 * ORDER)
_TO_FINE = legendre.legvander(_FINE, ORDER - 1) @ _TO_SERIES
_TO_ANTIDERIVATIVE = chebyshev.chebint(np.linalg.inv(chebyshev.chebvander(_FINE, 2 * ORDER - 1)), lbnd=-1)


class Divergence(ConvergenceError):
    """An integral that is infinite, or too nearly so to be computed."""


class Undefined(ValueError):
    """A function is NaN at these points."""

    def __init__(self, points: Floats) -> None:
        super().__init__(points)
        self.points = points


class Masses(NamedTuple):
    """A distribution on panels: its density per half width (node, panel), and two errors for each panel."""

    density: Floats
    total_error: Floats
    shape_error: Floats


# From the panels' rows and nodes, whether a small mass must keep its digits, and whether its shape is wanted.
Weigh = Callable[[Rows, Floats, Mask, Mask], Masses]


def misfit(values: Floats) -> Floats:
    """How far a function may be from the polynomial through its values (…, node, panel)."""
    return np.asarray(np.abs(_TO_SERIES[-3:] @ values).sum(axis=-2))


def nodes_of(left: Floats, right: Floats) -> Floats:
    nodes = (left + right) / 2 + NODES[:, None] * ((right - left) / 2)
    nodes[0], nodes[-1] = left, right
    return np.asarray(nodes)


def inner_nodes(left: Floats, right: Floats) -> Floats:
    """The nodes with the two ends moved a hair inwards, so that a step on an edge belongs to neither side."""
    nodes, width = nodes_of(left, right), right - left
    for place, end, inwards in ((0, left, 1), (-1, right, -1)):
        hair = np.maximum(1e-13 * width, 4 * np.spacing(np.abs(end)))
        nodes[place] = end + inwards * np.minimum(hair, width / 2)
    return nodes


class Pieces:
    """A stack of functions, `function(rows, x)`, resolved on panels that start from `edges` (row, edge).

    Errors are relative to `scales`: the integral of each function's size, plus a `floor_share` of its
    greatest size, held between `least_size` and 1. A row's `gain` is the most by which its tails will be
    weighted up afterwards. The steps of a function that `is_cheap` are found by bisection.
    A function that is NaN somewhere raises `Undefined`.
    """

    def __init__(
        self,
        edges: Floats,
        weigh: Weigh,
        function: Function,
        gain: Floats | float = 1.0,
        floor_share: float = 0.0,
        least_size: Floats | float = 0.0,
        is_cheap: bool = False,
        tolerance: float = TOLERANCE,
    ) -> None:
        self.count, filled = len(edges), edges[:, 1:] > edges[:, :-1]
        owner, left, right = filled.nonzero()[0], edges[:, :-1][filled], edges[:, 1:][filled]
        precise, weight = np.zeros(len(owner), dtype=bool), None
        made: list[tuple[Floats, Floats]] = []
        places, ledger = np.empty((0, 5)), None  # of the panels in use
        for _ in range(MAX_ROUNDS):
            values = function(owner, points := inner_nodes(left, right))
            if not np.isfinite(values).all():
                if np.isnan(values).any():
                    raise Undefined(points[np.isnan(values).any(axis=0)])
                break
            low, high, misfits = values.min(axis=1), values.max(axis=1), misfit(values)
            # Where a function is flat, or far from resolved, only a panel's whole mass matters.
            shaped = ((high > low) & (misfits < 1e-2 * (high - low))).any(axis=0)
            masses = weigh(owner, nodes_of(left, right), precise, shaped)
            mass = WEIGHTS @ np.abs(masses.density)
            if weight is None:
                weight = np.clip(1 / mass, 1, np.broadcast_to(gain, self.count)[owner])
                size = np.maximum(np.maximum(-low, high).max(axis=1, keepdims=True), least_size)
                floor = 1e-280 + floor_share * np.minimum(size, 1)
            blur = weight * masses.total_error * np.maximum(-low, high)
            error = blur + weight * (misfits * mass + masses.shape_error * (high - low))
            fresh = np.array([WEIGHTS @ np.abs(values * masses.density), error, blur])
            serial = sum(each[1].shape[1] for each in made) + np.arange(len(owner))
            made.append((values, masses.density))
            places = np.vstack([places, np.array([owner, left, right, weight, serial]).T])
            ledger = fresh if ledger is None else np.concatenate([ledger, fresh], axis=2)

            self.owner = places[:, 0].astype(np.intp)
            self.scales = self._by_row(ledger[0]) + floor
            excess, blurred = (ledger[1:] / (tolerance * self.scales)[:, self.owner]).max(axis=1)
            _, start, end, weight, _ = places.T
            # A panel that is a few floats wide cannot be split, and may be a little over its budget.
            cramped = end - start < 16 * np.spacing(np.maximum(np.abs(start), np.abs(end)))
            bad = ~(excess <= np.where(cramped, 50, 1))
            if not bad.any():
                self._keep(places, made)
                return
            if (bad & cramped).any() or np.bincount(self.owner).max() > MAX_PANELS:
                break
            cuts = np.full(len(start), np.nan)
            if is_cheap:
                new = where_true(bad[-len(owner) :])
                cuts[new - len(owner)] = _steps(function, owner[new], points[:, new], values[-1][:, new])
            parent, left, right = _split(start, end, bad * (2 + 2 * (np.isnan(cuts) & (excess > 1e3))), cuts)
            owner, weight = self.owner[parent], weight[parent]
            precise = ((blurred > 0.3) | (ledger[2] == 0).all(axis=0))[parent]
            places, ledger = places[~bad], ledger[:, :, ~bad]
        raise Divergence("An integral did not converge.")

    @cached_property
    def totals(self) -> Floats:
        """The integrals (function, row), over the mass on the panels, so that a constant is exact."""
        return self._by_row(WEIGHTS @ (self.values * self.density)) / self._by_row(
            WEIGHTS @ self.density[None]
        )

    @cached_property
    def ends(self) -> Rows:
        """Each row's first and last panel."""
        starts = np.searchsorted(self.owner, np.arange(self.count + 1))
        return np.array([starts[:-1], starts[1:] - 1])

    def cells(self, rows: Rows, cuts: Floats) -> Floats:
        """The integrals (function, cell, point) between sorted cuts (cut, point), and beyond them."""
        below, above = self._either_side(np.broadcast_to(rows, cuts.shape), cuts)
        from_below = np.abs(below[:, 1:]) < np.abs(above[:, :-1])
        inner = np.where(from_below, np.diff(below, axis=1), -np.diff(above, axis=1))
        return np.concatenate([below[:, :1], inner, above[:, -1:]], axis=1)

    def _either_side(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        first, last = self.ends[:, rows]
        x = np.clip(x, self.left[first], self.right[last])
        panel = np.searchsorted(self._keys, rows + 1j * x, side="right") - 1
        left, right = self.left[panel], self.right[panel]
        series, before, after = self._antiderivatives
        part = chebyshev.chebval((2 * x - left - right) / (right - left), series[:, :, panel], tensor=False)
        return before[:, panel] + part, after[:, panel] - part

    @cached_property
    def _keys(self) -> Floats:
        # Complex numbers sort by real part first, so one search finds the row and the panel in it.
        return np.asarray(self.owner + 1j * self.left)

    @cached_property
    def _antiderivatives(self) -> tuple[Floats, Floats, Floats]:
        """Each panel's series (term, function, panel), and the integrals below and above its left end."""
        series = _TO_ANTIDERIVATIVE @ ((_TO_FINE @ self.values) * (_TO_FINE @ self.density))
        slot = np.arange(len(self.owner)) - np.searchsorted(self.owner, self.owner)
        sums = np.zeros((len(series), self.count, slot.max() + 2))
        sums[:, self.owner, slot + 1] = series.sum(axis=1)
        before, after = sums.cumsum(axis=2), sums[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
        return series.transpose(1, 0, 2), before[:, self.owner, slot], after[:, self.owner, slot + 1]

    def _by_row(self, amounts: Floats) -> Floats:
        return np.array([np.bincount(self.owner, each, self.count) for each in amounts])

    def _keep(self, places: Floats, made: list[tuple[Floats, Floats]]) -> None:
        order = np.lexsort((places[:, 1], self.owner))
        self.owner, self.left, self.right = self.owner[order], places[order, 1], places[order, 2]
        serial = places[order, 4].astype(np.intp)
        self.values, self.density = (
            np.concatenate(each, axis=-1)[..., serial] for each in zip(*made, strict=True)
        )


def _split(start: Floats, end: Floats, pieces: Rows, cuts: Floats) -> tuple[Rows, Floats, Floats]:
    """Each new panel's parent and ends: equal pieces, or two that meet at a cut that is not NaN."""
    parent, left, right = split(start, end, pieces)
    first = where_true((parent[1:] == parent[:-1]) & ~np.isnan(cuts[parent[1:]]))
    right[first] = left[first + 1] = cuts[parent[first]]
    return parent, left, right


def _steps(function: Function, rows: Rows, x: Floats, values: Floats) -> Floats:
    """Where the last function steps, on panels in which one jump is most of its change; elsewhere NaN."""
    cuts, at = np.full(len(rows), np.nan), np.arange(len(rows))
    for is_closer in (False, True):  # a kink near an edge looks like a step from afar
        if is_closer:
            values = function(rows[at], x := nodes_of(*x))[-1]
        jumps = np.abs(np.diff(values, axis=0))
        own = where_true(jumps.max(axis=0, initial=0) > 0.6 * jumps.sum(axis=0))
        if not len(at := at[own]):
            return cuts
        node = jumps[:, own].argmax(axis=0) + np.array([[0], [1]])
        x, values = x[node, own], values[node, own]
    cuts[at] = crossing(function, rows[at], x[0], x[1], values.mean(axis=0), values[0] > values[1], 38)
    return cuts


def crossing(
    function: Function,
    rows: Rows,
    low: Floats,
    high: Floats,
    level: Floats,
    starts_above: Mask,
    halvings: int,
) -> Floats:
    """Where the last function passes a level between two points, by bisection."""
    for _ in range(halvings):
        middle = (low + high) / 2
        same = (function(rows, middle[None])[-1, 0] > level) == starts_above
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return (low + high) / 2


def rough_points(function: Callable[[Floats], Floats], edges: Floats, most: int = 128) -> Floats:
    """Where a function has a kink or a step: the clearest one, if any, between each two edges."""

    def roughness(left: Floats, right: Floats) -> tuple[Floats, Floats]:
        values = function(nodes_of(left, right))
        return np.nan_to_num(misfit(values), posinf=0), np.abs(values).max(axis=0)

    left, right = edges[:-1], edges[1:]
    first, size = roughness(left, right)
    ordinary = np.max(size, where=(np.abs(left) < 1) & np.isfinite(size), initial=0)
    clarity = np.nan_to_num(first / (size + 1e-3 * ordinary))
    left, right, first, clarity = np.array([left, right, first, clarity])[:, clarity > TOLERANCE]
    for halvings in range(1, 50):
        if not len(left):
            break
        # The three halves overlap, so that one of them has the point well inside it.
        cuts = left + (right - left) * np.array([[0], [0.25], [0.5], [0.75], [1]])
        rough = roughness(cuts[:3].ravel(), cuts[2:].ravel())[0].reshape(3, -1)
        best, each = rough.argmax(axis=0), np.arange(len(left))
        left, right = cuts[best, each], cuts[best + 2, each]
        if halvings == 12:  # by now a smooth function is flat, where a kink has only shrunk with the panel
            kept = where_true(rough.max(axis=0) > first * 2.0**-18)
            kept = kept[np.argsort(-clarity[kept], kind="stable")[:most]]
            left, right = left[kept], right[kept]
    return np.unique(right)
