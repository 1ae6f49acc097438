"""The expectation of any function of the effect, as an integral against the posterior's own tails.

A CDF is bounded and continuous even where the density is infinite, and every posterior has one.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.pieces import TO_SLOPES, TOLERANCE, Divergence, Masses, Pieces, inner_nodes, misfit
from ..numerics.quadrature import NEGLIGIBLE, NODES, WEIGHTS, between
from .integrands import OfEffect

if TYPE_CHECKING:
    from .base import Posterior

# The edges of the first panels, in spreads from the centre. Rungs are tried a few at a time.
_RUNGS = np.concatenate([[2, 4, 5.6, 8], 12 * 2.0 ** np.arange(12), 12 * 2.0**11 * 16.0 ** np.arange(1, 49)])
_AT_A_TIME = 4
# A tail probability's absolute error, or its relative error where it was asked for precisely.
_ABSOLUTE, _RELATIVE = 2e-12, 2e-10
FAR = 1e120  # an effect that stands for an infinite one
_LARGEST, _LOG_LEAST = np.finfo(float).max, np.log(NEGLIGIBLE)


def expect(posterior: "Posterior", rows: Rows, integrand: OfEffect) -> Floats:
    """The expectations (function, row). At a limit where the effect is one point, the value there."""
    point = is_point(posterior, rows)
    means = np.empty((len(integrand.values(rows[:0], np.empty((1, 0)))), len(rows)))
    if len(at := where_true(point)):
        x = posterior.guess(rows[at], np.zeros(len(at)))[0]
        # A limit is approached from one side, which matters at a step.
        side = np.where(posterior.tails(rows[at], x, False)[1] > 0.5, np.inf, -np.inf)
        means[:, at] = integrand.values(at, np.where(np.isinf(x), x, np.nextafter(x, side))[None])[:, 0]
    if len(at := where_true(~point)):
        means[:, at] = tabulate(posterior, rows[at], integrand.taken(at)).totals
    return means


def is_point(posterior: "Posterior", rows: Rows) -> Mask:
    return np.asarray(posterior.guess(rows, np.zeros(len(rows)))[1] == 0)


def tabulate(
    posterior: "Posterior",
    rows: Rows,
    integrand: OfEffect,
    gain: Floats | float = 1.0,
    tolerance: float = TOLERANCE,
) -> Pieces:
    # The mass at each infinite end (side, row) is laid on a panel of its own, from FAR to twice that.
    endless = np.zeros((2, len(rows)))
    if posterior.is_mixed and np.isinf(posterior.link.span):
        endless[:] = [posterior.tails(rows, np.full(len(rows), x * FAR), True)[x > 0] for x in (-0.5, 0.5)]

    def weigh(at: Rows, nodes: Floats, precise: Mask, shaped: Mask) -> Masses:
        below, above = np.zeros((2, *nodes.shape))
        by_density = shaped & posterior.is_density_cheap
        node, panel = ((shaped ^ by_density) | (np.abs(NODES) == 1)[:, None]).nonzero()
        below[node, panel], above[node, panel], _ = posterior.tails(
            rows[at[panel]], nodes[node, panel], precise[panel]
        )
        if endless.any():
            left = np.where(nodes > 0, endless[1, at], endless[0, at]) * (2 - np.abs(nodes) / FAR)
            below = np.where(nodes <= -FAR, left, np.where(nodes >= FAR, 1 - left, below))
            above = np.where(nodes >= FAR, left, np.where(nodes <= -FAR, 1 - left, above))
        cdf = np.where(below[-1] < above[0], below, -above)
        noise = np.where(precise, np.minimum(_RELATIVE * np.abs(cdf).max(axis=0), _ABSOLUTE), _ABSOLUTE)
        mass = cdf[-1] - cdf[0]
        density, misfits = TO_SLOPES @ (cdf - cdf[0]), misfit(cdf)
        if len(own := where_true(by_density)):
            (left, right), owners = nodes[[0, -1]][:, own], np.tile(rows[at[own]], len(nodes))
            heights = posterior.density(owners, inner_nodes(left, right).ravel()).reshape(len(nodes), -1)
            heights *= (right - left) / 2
            # The CDF still gives the mass. Integrating a polynomial shrinks its last terms more than 8 times.
            lacking = mass[own] - WEIGHTS @ heights
            density[:, own], misfits[own] = heights + lacking / 2, misfit(heights) / 8 + np.abs(lacking)
            shaped = shaped & ~(by_density & ~(misfits < mass))  # as beside a pole
        shape_error = np.where(shaped, np.maximum(misfits - noise, 0), np.abs(mass))
        return Masses(np.where(shaped, density, mass / 2), _ABSOLUTE * ~precise, shape_error)

    edges = _edges(posterior, rows, integrand, np.broadcast_to(gain, len(rows)), endless)
    if endless.any():
        low, high = np.where(
            endless[:, :, None] > 0, FAR * np.array([[[-2, -1]], [[1, 2]]]), edges.T[[0, -1], :, None]
        )
        edges = np.hstack([low, edges, high])
    pieces = Pieces(edges, weigh, integrand.values, gain, tolerance=tolerance)
    for side, end in ((-1, edges[:, 0]), (1, edges[:, -1])):
        if len(at := where_true(side * end > integrand.reach)):
            x = np.full(len(at), side * integrand.reach)
            drift = np.ptp(integrand.values(at, x * np.array([[1], [0.9]])), axis=1)
            if (
                drift * posterior.tails(rows[at], x, True)[side > 0] > TOLERANCE * pieces.scales[:, at]
            ).any():
                raise Divergence("An integral reaches past the range of floating point.")
    return pieces


def _edges(posterior: "Posterior", rows: Rows, integrand: OfEffect, gain: Floats, endless: Floats) -> Floats:
    """Edges (row, edge) that reach as far as the tails matter, once the functions have weighted them."""
    count, span = len(rows), posterior.link.span
    centre, spread = posterior.guess(rows, np.zeros(count))
    centre, side, at = np.clip(centre, -span, span), np.repeat([-1, 1], count), np.tile(np.arange(count), 2)
    spread, log_share = np.maximum(spread, 1e-13 * np.abs(centre)), -np.log(1e13 * gain)[at]
    x = np.clip(centre[at] + side * spread[at] * _RUNGS[:, None], -span, span)
    # What a function does far out, where it may overflow, counts only if the posterior gets there.
    log_values = np.log(np.nan_to_num(np.abs(integrand.values(at, np.nextafter(x, 0))), posinf=_LARGEST))
    log_tails, last, going = np.full(x.shape, -np.inf), np.empty(2 * count, np.intp), np.arange(2 * count)
    for stop in range(_AT_A_TIME, len(_RUNGS) + 1, _AT_A_TIME):
        points = x[stop - _AT_A_TIME : stop, going]
        precise = np.repeat(np.arange(stop - _AT_A_TIME, stop) > 2, len(going))
        below, above, _ = posterior.tails(np.tile(rows[at[going]], _AT_A_TIME), points.ravel(), precise)
        tail = np.where(np.tile(side[going] > 0, _AT_A_TIME), above, below)
        tail = np.maximum(tail - np.tile(endless.ravel()[going], _AT_A_TIME), _ABSOLUTE * ~precise)
        log_tails[stop - _AT_A_TIME : stop, going] = np.log(tail).reshape(points.shape)
        seen = np.fmax(log_values + log_tails, _LOG_LEAST + 60).max(axis=1).reshape(-1, 2, count).max(axis=1)

        # Past the last rung, a log-concave tail lies below its last chord.
        log_tail, (before, here) = log_tails[:, going], log_tails[stop - 2 : stop, going]
        slope = np.minimum((here - before) / np.abs(points[-1] - points[-2]), 0)
        log_tail[stop:] = np.fmax(here + slope * np.abs(x[stop:, going] - points[-1]), -np.inf)
        # The first tail that underflows may yet matter, if the function is huge there.
        lost = np.isinf(log_tail[:stop])
        log_tail[:stop][lost & (lost.cumsum(axis=0) == 1)] = _LOG_LEAST
        log_tail[np.abs(x[:, going]) >= span] = -np.inf
        weighty = (log_values[:, :, going] - seen[:, None, at[going]]).max(axis=0).clip(min=0)
        matters = weighty + log_tail > log_share[going]
        last[going] = np.where(matters, np.arange(1, len(_RUNGS) + 1)[:, None], 0).max(axis=0)
        if (matters[:stop] & lost).any():
            break
        if not len(going := going[last[going] >= stop]):
            low, high = x[last, np.arange(2 * count)].reshape(2, count)
            marks = np.append(integrand.marks, [] if np.isinf(posterior.link.ends).all() else [0])
            rungs = x[: last.max() + 1].reshape(-1, count).T
            return between(np.column_stack([rungs, centre, np.tile(marks, (count, 1))]), low, high)
    raise Divergence("An integral did not converge in a tail.")
