"""The measures as differences φ(θ₁) − φ(θ₂), and the curves on which they are constant.

Log RR and RD can pile up within 1e-1000 of 0, and RD as near ±1. So such an effect is known by its sign and
by w = log |log RR| or logit |RD|. A log OR is its own w, with the sign 1.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from mpmath import mp

from .fixed import Fixed
from .precision import Real, expm1, softplus

Link: TypeAlias = Literal["logit", "log", "identity"]
# A function of log θ₁, log(1 − θ₁), log θ₂ and log(1 − θ₂), in fixed point.
LogPrior: TypeAlias = Callable[[int, int, int, int], int]

LINKS: dict[str, Link] = {"or": "logit", "log_or": "logit", "rr": "log", "log_rr": "log", "rd": "identity"}
RATIOS = ("or", "rr")


def linked(link: Link, z: Real) -> Real:
    """φ(θ) at the logit z."""
    if link == "logit":
        return z
    return -softplus(-z) if link == "log" else 1 / (1 + mp.exp(-z))


def linked_end(link: Link, end: Real) -> Real:
    """φ(0) or φ(1)."""
    return linked(link, mp.inf if end else mp.ninf)


def to_w(link: Link, size: Real) -> Real:
    """That of an effect times its sign. It is infinite beyond the sizes that there are."""
    if link == "logit":
        return size
    return mp.ln(max(size, 0)) - (mp.ln(max(1 - size, 0)) if link == "identity" else 0)


def from_w(link: Link, w: Real) -> Real:
    return mp.exp(w) if link == "log" else linked(link, w)


class Curve(NamedTuple):
    """The risks with one effect. Its ends, where a risk reaches 0 or 1, lie at t = ±∞.

    `logs` takes t to the logs of the greater risk, its complement, the lesser risk and its complement. An
    area in the two logits is one in t and the effect, times these four to the `powers`, times exp(`offset`).
    """

    logs: Callable[[int], tuple[int, int, int, int]]
    bends: tuple[int, ...]
    powers: tuple[int, int, int, int]
    offset: int = 0


def log_rest(fixed: Fixed, w: int) -> int:
    """log(1 − 1/RR)."""
    return fixed.of(mp.ln(-expm1(-mp.exp(min(fixed.real(w), 10)))))


def level_curve(fixed: Fixed, link: Link, w: int) -> Curve:
    softplus, at_node = fixed.softplus, fixed.softplus_at_node
    if link == "logit":

        def odds(t: int) -> tuple[int, int, int, int]:
            first, second = at_node(t), softplus(t - w)
            return t - first, -first, t - w - second, -second

        return Curve(odds, (0, w), (0, 0, 0, 0))
    if link == "log":
        size, knee = fixed.exp(w), log_rest(fixed, w)

        def ratio(t: int) -> tuple[int, int, int, int]:
            first = at_node(t)  # 1 − θ₂ = (1 − θ₁)·(1 + (1 − 1/RR)·eᵗ)
            return t - first, -first, t - first - size, softplus(t + knee) - first

        return Curve(ratio, (0, -knee), (0, 0, 0, -1))
    gap, room = -softplus(-w), -softplus(w)  # the logs of RD and 1 − RD

    def difference(t: int) -> tuple[int, int, int, int]:
        both = at_node(t)  # θ₂ = (1 − RD)·expit(t)
        return t + softplus(gap - t) - both, room - both, room + t - both, softplus(t + gap) - both

    return Curve(difference, (gap, 0, -gap), (-1, 0, 0, -1), -room)


def tangent(link: Link, size: Real, slope: Real) -> Real:
    """The t on a curve of log RR or RD where the lesser logit rises `slope` times as fast as the other."""
    if link == "log":
        return mp.ln(max(1 / slope - 1, 0) / -mp.expm1(-size))
    # eᵗ solves RD + eᵗ = slope·eᵗ·(1 + RD·eᵗ).
    return mp.asinh((1 - slope) / (2 * size * mp.sqrt(slope))) - mp.ln(slope) / 2
