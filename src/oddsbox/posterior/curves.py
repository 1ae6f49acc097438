"""Geometry of an effect's level curves: from the curve's parameter v to the two logits, and back."""

import numpy as np

from ..numerics.arrays import Floats, Rows
from ..numerics.quadrature import between, graded, integrate
from ..numerics.roots import Function
from .links import Curve, Link

STRAIGHT = 1e7


def trace(curve: Curve, rows: Rows, v: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """z₁, log dz₁/dv, z₂ and log dz₂/dv."""
    first, second = soft_maximum(curve.first_knee[rows], v), soft_maximum(curve.second_knee[rows], -v)
    return curve.first_shift[rows] + first, v - first, curve.second_shift[rows] - second, -v - second


def log_stretch(curve: Curve, link: Link, rows: Rows, v: Floats) -> Floats:
    """log(dz₂/dv ÷ T′(z₁)), which turns the joint density on the curve into the effect's."""
    # Far past the second knee the two terms cancel to a constant, and rounding would swamp it.
    first, _, _, log_slope = trace(
        curve, rows, np.where(curve.second_knee[rows] > -np.inf, np.minimum(v, 1000), v)
    )
    return log_slope - link.log_slope(first)


def curve_edges(curve: Curve, first: Floats, second: Floats) -> Floats:
    """Panel edges in v, from those of the two logits.

    They run from where the second logit's mass begins to where the first's ends: the effect can
    exceed the curve's nowhere else.
    """
    first = _invert(curve.first_knee, first - curve.first_shift[:, None])
    second = -_invert(curve.second_knee, curve.second_shift[:, None] - second)
    empty = ~(second[:, 0] < first[:, -1])
    low, high = np.where(empty, 0, second[:, 0]), np.where(empty, 0, first[:, -1])
    knees = np.array([curve.first_knee, -curve.second_knee]).T
    return graded(between(np.hstack([first, second]), low, high), knees)


def density_along(link: Link, x: Floats, edges: Floats, rates: Floats, integrand: Function) -> Floats:
    """The effect's density at x, from its integrand in v.

    At no effect the curve runs into the corners where both risks are 0 or 1. The joint density falls
    there at the `rates` (corner, row), and a finite end of the link takes 1 off the rate, so the
    integral may be infinite, or gather far beyond the edges.
    """
    singular = (x == 0) & np.isfinite(link.ends)[:, None]
    rates = np.where(singular, rates - 1, np.inf)
    infinite = np.minimum(*rates) <= 0
    rates[:, infinite], edges = np.inf, np.where(infinite[:, None], 0, edges)
    left, right = np.array([3, 12, 30]) / rates[:, :, None]
    edges = np.hstack([edges[:, :1] - left, edges, edges[:, -1:] + right])
    # Further out the logs are too large to cancel cleanly, and the integrand is exactly exponential.
    edges = between(edges, *np.where(singular, [[-STRAIGHT], [STRAIGHT]], [[-np.inf], [np.inf]]))
    density = integrate(lambda rows, v: integrand(rows, v)[None], edges)[0]
    if len(rows := np.flatnonzero(singular[0] | singular[1])):
        density[rows] += (integrand(rows, edges[rows][:, [0, -1]].T) / rates[:, rows]).sum(axis=0)
    return np.where(infinite, np.inf, density)


def soft_maximum(knee: Floats, v: Floats) -> Floats:
    if knee.max(initial=-np.inf) == -np.inf:
        return v
    return np.asarray(np.maximum(knee, v) + np.log1p(np.exp(-np.abs(v - knee))))


def _invert(knee: Floats, value: Floats) -> Floats:
    """The v whose soft maximum with the knee is `value`: −inf for a value that the curve never reaches."""
    return np.asarray(value + np.log(-np.expm1(np.minimum(knee[:, None] - value, 0))))
