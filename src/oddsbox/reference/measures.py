"""The measures as differences φ(θ₁) − φ(θ₂), and the curves on which they are constant."""

from typing import Literal, NamedTuple, Self, TypeAlias

from mpmath import mp

from .precision import Real, expm1, log1p

Link: TypeAlias = Literal["logit", "log", "identity"]

LINKS: dict[str, Link] = {"or": "logit", "log_or": "logit", "rr": "log", "log_rr": "log", "rd": "identity"}
RATIOS = ("or", "rr")


class Point(NamedTuple):
    """A risk as log θ and log(1 − θ), so that neither end of (0, 1) is rounded away."""

    log_risk: Real
    log_rest: Real

    @classmethod
    def from_logit(cls, z: Real) -> Self:
        larger = -log1p(mp.exp(-abs(z)))
        return cls(larger, larger - z) if z > 0 else cls(larger + z, larger)

    @classmethod
    def from_risk(cls, risk: Real, rest: Real) -> Self:
        return cls(mp.ln(risk), log1p(-risk)) if risk < rest else cls(log1p(-rest), mp.ln(rest))

    @property
    def logit(self) -> Real:
        return self.log_risk - self.log_rest

    def linked(self, link: Link) -> Real:
        """φ(θ)."""
        if link == "logit":
            return self.logit
        return self.log_risk if link == "log" else mp.exp(self.log_risk)

    def log_slope(self, link: Link) -> Real:
        """The logarithm of the derivative of φ(θ) in the logit."""
        if link == "logit":
            return mp.zero
        return self.log_rest if link == "log" else self.log_risk + self.log_rest


class Track(NamedTuple):
    """One group's risk along a curve: θ(t) = below + width · expit(t + shift), and `above` is 1 − θ(∞).

    The ends of a curve lie at t = ±∞, so the kink where a risk reaches 0 or 1 is never inside an integral.
    """

    shift: Real = 0
    below: Real = 0
    width: Real = 1
    above: Real = 0

    def at(self, t: Real) -> tuple[Point, Real]:
        """The risk at t, and the logarithm of the derivative of its logit in t."""
        if not (self.below or self.above):
            return Point.from_logit(t + self.shift), mp.zero
        odds = mp.exp(t + self.shift)
        ahead = self.width / (1 + odds)
        behind = ahead * odds
        risk, rest = self.below + behind, self.above + ahead
        return Point.from_risk(risk, rest), mp.ln(behind * ahead / (self.width * risk * rest))

    def end(self, upper: bool) -> Point:
        if upper:
            return Point.from_risk(self.below + self.width, self.above)
        return Point.from_risk(self.below, self.above + self.width)


def level_curve(link: Link, x: Real) -> tuple[Track, Track]:
    """The two groups' tracks along φ(θ₁) − φ(θ₂) = x."""
    if x < 0:
        second, first = level_curve(link, -x)
        return first, second
    if link == "logit":
        return Track(shift=x), Track()
    if link == "log":
        return Track(), Track(width=mp.exp(-x), above=-expm1(-x))
    return Track(below=x, width=1 - x), Track(width=1 - x, above=x)


def unbounded_at_null(link: Link, left_rate: Real, right_rate: Real) -> bool:
    """Whether the density at 0 is infinite, given the joint density's tail rates along θ₁ = θ₂."""
    return bool((link != "logit" and right_rate <= 1) or (link == "identity" and left_rate <= 1))
