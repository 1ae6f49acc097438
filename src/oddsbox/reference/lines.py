"""The lines on which the log OR, or the log RR, is δ. A line is traced by the greater risk's logit t."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from mpmath import mp

from .fixed import Fixed
from .measures import Link
from .precision import Real, expm1

# The logs of the greater risk and its complement, and of the lesser risk and its complement.
Logs = tuple[int, int, int, int]


class Line(ABC):
    """One line, at the distance `gap` = |δ| from equal risks. An effect's size is its absolute value."""

    def __init__(self, fixed: Fixed, gap: Real) -> None:
        self.fixed, self.gap = fixed, gap

    @abstractmethod
    def logs(self) -> Callable[[int], Logs]: ...

    @abstractmethod
    def log_size(self, link: Link) -> Callable[[Logs], int]:
        """The log of the size of another effect."""

    @abstractmethod
    def passing(self, link: Link, size: Real, spare: Real) -> tuple[Real, Real]:
        """The t between which another effect exceeds a size, when the gap is `spare` inside its `span`."""

    @staticmethod
    @abstractmethod
    def span(link: Link, size: Real) -> tuple[Real, Real]:
        """The gaps between which only a part of the line exceeds the size."""


class OddsLine(Line):
    def logs(self) -> Callable[[int], Logs]:
        softplus, gap = self.fixed.softplus, self.fixed.of(self.gap)

        def at(t: int) -> Logs:
            first, second = softplus(t), softplus(t - gap)
            return t - first, -first, t - gap - second, -second

        return at

    def log_size(self, link: Link) -> Callable[[Logs], int]:
        fixed = self.fixed
        if link == "log":  # RR = 1 + (OR − 1)·(1 − θ₁)
            rise = fixed.of(mp.ln(expm1(self.gap)))
            return lambda logs: fixed.log_softplus(rise + logs[1])
        share = fixed.of(mp.ln(-expm1(-self.gap)))  # RD = θ₁·(1 − θ₂)·(1 − 1/OR)
        return lambda logs: share + logs[0] + logs[3]

    def passing(self, link: Link, size: Real, spare: Real) -> tuple[Real, Real]:
        if link == "log":
            return mp.ninf, mp.ln(expm1(spare) / -expm1(-size))
        # RD = sinh(gap/2) / (cosh z + cosh(gap/2)) at the midpoint z of the logits.
        half = self.gap / 2
        reach = mp.acosh(max(mp.sinh(half) / size - mp.cosh(half), 1))
        return half - reach, half + reach

    @staticmethod
    def span(link: Link, size: Real) -> tuple[Real, Real]:
        return size if link == "log" else 4 * mp.atanh(size), mp.inf


class RatioLine(Line):
    def logs(self) -> Callable[[int], Logs]:
        softplus, gap = self.fixed.softplus, self.fixed.of(self.gap)
        # 1 − θ₂ = (1 − θ₁)·(1 + (1 − 1/RR)·e^t)
        knee = self.fixed.of(mp.ln(-expm1(-self.gap))) if self.gap else None

        def at(t: int) -> Logs:
            first = softplus(t)
            return t - first, -first, t - first - gap, (0 if knee is None else softplus(t + knee)) - first

        return at

    def log_size(self, link: Link) -> Callable[[Logs], int]:
        fixed = self.fixed
        if link == "logit":  # OR = 1 + (RR − 1) / (1 − θ₁)
            rise = fixed.of(mp.ln(expm1(self.gap)))
            return lambda logs: fixed.log_softplus(rise - logs[1])
        share = fixed.of(mp.ln(-expm1(-self.gap)))  # RD = θ₁·(1 − 1/RR)
        return lambda logs: share + logs[0]

    def passing(self, link: Link, size: Real, spare: Real) -> tuple[Real, Real]:
        if link == "logit":
            return mp.ln(expm1(spare) / -expm1(-self.gap)), mp.inf
        return mp.ln(size / (1 - size) / -expm1(-spare)), mp.inf

    @staticmethod
    def span(link: Link, size: Real) -> tuple[Real, Real]:
        return (mp.zero, size) if link == "logit" else (-mp.log1p(-size), mp.inf)


LINES: dict[Link, type[Line]] = {"logit": OddsLine, "log": RatioLine}
