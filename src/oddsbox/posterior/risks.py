"""The expectation of any function of the two risks: along the first logit, and then along the second."""

import numpy as np
from scipy.special import expit, log_expit, logit

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.batching import slices
from ..numerics.density import Density
from ..numerics.pieces import TOLERANCE, Divergence, Masses, Pieces
from ..numerics.quadrature import WEIGHTS, between, panel_error
from ..numerics.roots import Function
from .groups import Groups
from .integrands import OfRisks
from .kernels import Shapes
from .links import LOG, LOGIT, Link
from .passage import Joint

# A logit that stands for a risk of 0 or 1, and still allows arithmetic.
FARTHEST = 1e150
_LINES_AT_A_TIME = 256
# For an outer integral, the size of what the inner ones average. None stands for an inner integral.
Size = Floats | float | None


def expect_independent(groups: tuple[Shapes, Shapes], ends: Floats, integrand: OfRisks) -> Floats:
    """Under each pair of kernels. `ends` (group, row) is −1 or 1 where a risk is pinned at 0 or 1, else 0."""
    inner, outer = map(_Logits, groups, ends)
    every = np.arange(ends.shape[1])

    def given_second(at: Rows, second: Floats) -> Floats:
        def values(line: Rows, first: Floats) -> Floats:
            return integrand.values(at[line], first, np.broadcast_to(second[line], first.shape))

        # Equal risks are where a function most often has a kink.
        marks = [second, *(_first_at(link, x[at], second) for link, x in integrand.levels)]
        return inner.mean(at, values, np.nan_to_num(marks).T)

    # The inner means are only as exact as the function's size allows, however small they are.
    sizes = np.abs(integrand.values(every, inner.bulk.repeat(3, axis=0), np.tile(outer.bulk, (3, 1))))
    size = np.nan_to_num(sizes).max(axis=(1, 2))[:, None]
    return outer.mean(every, _by_line(given_second), np.empty((len(every), 0)), size)


def expect_joint(joint: Joint, rows: Rows, integrand: OfRisks) -> Floats:
    """Under a joint density: along each of its slices, and then across them."""

    def given_effect(at: Rows, delta: Floats) -> Floats:
        cases, slices = joint.cases[rows[at]], joint.slices

        def values(line: Rows, t: Floats) -> Floats:
            return integrand.values(at[line], *slices.logits(cases[line], delta[line], t))

        return _mean(slices.section(cases, delta), np.arange(len(at)), values, np.empty((len(at), 0)))

    marks = [np.zeros(len(rows)), *(x for link, x in integrand.levels if link is joint.slices.link)]
    return _mean(joint.marginal, rows, _by_line(given_effect), np.array(marks).T, 0.0)


def _by_line(mean: Function) -> Function:
    """A function of nodes, from one of a flat list of lines, which are taken a few at a time."""

    def at_nodes(rows: Rows, nodes: Floats) -> Floats:
        at, flat = np.broadcast_to(rows, nodes.shape).ravel(), nodes.ravel()
        means = np.hstack([mean(at[part], flat[part]) for part in slices(len(at), _LINES_AT_A_TIME)])
        return means.reshape(len(means), *nodes.shape)

    return at_nodes


def _first_at(link: Link, effect: Floats, second: Floats) -> Floats:
    """The first logit at which the effect has this value; NaN if there is none."""
    if link is LOGIT:
        return second + effect
    if link is LOG:
        log_risk = log_expit(second) + effect
        return np.asarray(log_risk - np.log(-np.expm1(log_risk)))
    return np.where(effect == 0, second, logit(expit(second) + effect))


class _Logits:
    """One group's logit in each row, which is spread out or pinned at an `end`."""

    def __init__(self, shapes: Shapes, end: Floats) -> None:
        self.end, self.place = end, np.cumsum(end == 0) - 1
        self.free, self.bulk = Groups(shapes.take(end == 0), LOGIT).logit, np.tile(FARTHEST * end, (3, 1))
        self.bulk[:, end == 0] = self.free.mode, *self.free.window

    def mean(self, rows: Rows, function: Function, marks: Floats, size: Size = None) -> Floats:
        pinned, spread, found = where_true(self.end[rows] != 0), where_true(self.end[rows] == 0), []
        if len(pinned):
            found.append(function(pinned, self.bulk[:1, rows[pinned]])[:, 0])
        if len(spread):
            found.append(
                _mean(self.free, self.place[rows[spread]], _on(function, spread), marks[spread], size)
            )
        return np.asarray(np.hstack(found)[:, np.argsort(np.append(pinned, spread))])


def _on(function: Function, rows: Rows) -> Function:
    return lambda at, z: function(rows[at], z)


def _mean(
    density: Density, rows: Rows, function: Function, marks: Floats, size: Size = None, deep: bool = False
) -> Floats:
    """Over the bulk of each density, and over all of it where the function is large in a tail."""
    edges = density.edges(rows, deep)
    # The two middle panels are halved, so that a narrow band of the function does not fall between nodes.
    halves = density.mode[rows, None] + density.width[rows, None] * [-1.3, 1.3]
    edges = between(np.hstack([edges, halves, marks]), edges[:, 0], edges[:, -1])

    def weigh(at: Rows, nodes: Floats, precise: Mask, shaped: Mask) -> Masses:
        values = np.exp(density.log_pdf(rows[at], nodes)) * ((nodes[-1] - nodes[0]) / 2)
        return Masses(values, panel_error(values, WEIGHTS @ values), np.zeros(len(at)))

    pieces = Pieces(
        edges,
        weigh,
        function,
        floor_share=1e-2,
        least_size=0 if size is None else size,
        is_cheap=size is None,
    )
    first, last = pieces.ends
    ends = np.maximum(
        *(np.abs(pieces.values[:, k, at] * pieces.density[k, at]) for k, at in ((0, first), (-1, last)))
    )
    means, short = pieces.totals, where_true((ends > TOLERANCE * pieces.scales).any(axis=0))
    if len(short):
        if deep:
            raise Divergence("An integral did not converge in a tail.")
        means[:, short] = _mean(density, rows[short], _on(function, short), marks[short], size, True)
    return means
