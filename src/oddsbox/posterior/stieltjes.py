"""The expectation of any function of the effect, as an integral against the posterior's own tails.

A CDF is bounded and continuous even where the density is infinite, and every posterior has one.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.pieces import TO_SLOPES, TOLERANCE, Divergence, Masses, Pieces, misfit
from ..numerics.quadrature import NEGLIGIBLE, between
from .integrands import OfEffect

if TYPE_CHECKING:
    from .base import Posterior

# The edges of the first panels, in spreads from the centre. Rungs are tried a few at a time.
_RUNGS = np.concatenate([[2, 4, 5.6, 8], 12 * 2.0 ** np.arange(12), 12 * 2.0**11 * 16.0 ** np.arange(1, 49)])
_AT_A_TIME = 4
# A tail probability's absolute error, or its relative error where it was asked for precisely.
_ABSOLUTE, _RELATIVE = 2e-12, 2e-10
_LARGEST, _TINY = np.finfo(float).max, 1e-290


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


def tabulate(posterior: "Posterior", rows: Rows, integrand: OfEffect, gain: Floats | float = 1.0) -> Pieces:
    def weigh(at: Rows, nodes: Floats, half: Floats, precise: Mask) -> Masses:
        count = len(nodes)
        tails = posterior.tails(np.tile(rows[at], count), nodes.ravel(), np.tile(precise, count))
        below, above = (each.reshape(nodes.shape) for each in tails[:2])
        cdf = np.where(below[-1] < above[0], below, -above)
        noise = np.where(precise, np.minimum(_RELATIVE * np.abs(cdf).max(axis=0), _ABSOLUTE), _ABSOLUTE)
        return Masses(TO_SLOPES @ (cdf - cdf[0]), _ABSOLUTE * ~precise, np.maximum(misfit(cdf) - noise, 0))

    edges = _edges(posterior, rows, integrand, np.broadcast_to(gain, len(rows)))
    pieces = Pieces(edges, weigh, integrand.values, gain)
    for side, end in ((-1, edges[:, 0]), (1, edges[:, -1])):
        if len(at := where_true(side * end > integrand.reach)):
            x = np.full(len(at), side * integrand.reach)
            drift = np.ptp(integrand.values(at, x * np.array([[1], [0.9]])), axis=1)
            if (
                drift * posterior.tails(rows[at], x, True)[side > 0] > TOLERANCE * pieces.scales[:, at]
            ).any():
                raise Divergence("An integral reaches past the range of floating point.")
    return pieces


def _edges(posterior: "Posterior", rows: Rows, integrand: OfEffect, gain: Floats) -> Floats:
    """Edges (row, edge) that reach as far as the tails matter, once the functions have weighted them."""
    count, span = len(rows), posterior.link.span
    centre, spread = posterior.guess(rows, np.zeros(count))
    centre, side, at = np.clip(centre, -span, span), np.repeat([-1, 1], count), np.tile(np.arange(count), 2)
    x = np.clip(
        centre[at] + side * np.maximum(spread, 1e-13 * np.abs(centre))[at] * _RUNGS[:, None], -span, span
    )
    # What a function does far out, where it may overflow, counts only if the posterior gets there.
    values = integrand.values(at, np.nextafter(x, 0))
    log_values = np.log(np.nan_to_num(np.abs(values), posinf=_LARGEST))
    log_tails, last, going = np.full(x.shape, -np.inf), np.empty(2 * count, np.intp), np.arange(2 * count)
    for stop in range(_AT_A_TIME, len(_RUNGS) + 1, _AT_A_TIME):
        new, points = slice(stop - _AT_A_TIME, stop), x[stop - _AT_A_TIME : stop, going]
        # The first rungs are read only roughly, unless they are the last.
        precise = np.repeat(np.arange(new.start, stop) > 2, len(going))
        tails = posterior.tails(np.tile(rows[at[going]], _AT_A_TIME), points.ravel(), precise)
        tail = np.where(side[going] > 0, *(tails[k].reshape(points.shape) for k in (1, 0)))
        floor = np.where(precise, NEGLIGIBLE, _ABSOLUTE).reshape(points.shape)
        log_tails[new, going] = np.where(np.abs(points) < span, np.log(np.maximum(tail, floor)), -np.inf)

        # Past the last rung, a log-concave tail lies below its last chord.
        slope = np.minimum(
            (log_tails[stop - 1, going] - log_tails[stop - 2, going]) / np.abs(points[-1] - points[-2]), 0
        )
        onward = log_tails[stop - 1, going] + slope * np.abs(x[stop:, going] - points[-1])
        log_tail = np.vstack(
            [log_tails[:stop, going], np.where(np.abs(x[stop:, going]) < span, onward, -np.inf)]
        )
        shares = np.nan_to_num(log_values[:, :, going] + log_tail, nan=-np.inf)
        seen = np.where(log_tails > np.log(NEGLIGIBLE), log_values + log_tails, -np.inf).max(axis=1)
        scale = np.maximum(seen.reshape(len(seen), 2, count).max(axis=1), np.log(_TINY) + 30) - np.log(
            1e13 * gain
        )
        matters = (shares > scale[:, None, at[going]]).any(axis=0) | (
            log_tail > -np.log(1e13 * gain[at[going]])
        )
        first_quiet = np.where(matters, np.arange(1, len(_RUNGS) + 1)[:, None], 0).max(axis=0)
        last[going], unsettled = first_quiet, first_quiet >= stop
        if (unsettled & (tail[-1] <= NEGLIGIBLE)).any():
            break
        if not len(going := going[unsettled]):
            low, high = x[last, np.arange(2 * count)].reshape(2, count)
            marks = np.append(integrand.marks, [] if np.isinf(posterior.link.ends).all() else [0])
            rungs = x[: last.max() + 1].reshape(-1, count).T
            return between(np.column_stack([rungs, centre, np.tile(marks, (count, 1))]), low, high)
    raise Divergence("An integral did not converge in a tail.")
