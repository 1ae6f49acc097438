"""The greatest likelihood at each value of the effect: all that a point mass in a prior can earn there."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.special import log_expit

from ..numerics.arrays import Floats, Rows, where_true
from ..numerics.interpolation import Interpolant
from ..numerics.maxima import summits
from ..numerics.roots import solve
from .conjugate import below_peak
from .curves import trace
from .links import IDENTITY, Curve, Link
from .normal import EffectLikelihood
from .risks import FARTHEST

# Beyond this effect a log likelihood is a straight line.
STRAIGHT = 300.0


class Profile(ABC):
    """Log likelihoods for a batch of cases, with the constant of their model's `log_marginal`.

    They are functions of t: the effect or, for a risk difference, its inverse hyperbolic tangent. Each
    peaks within a few times its `scale` of its `centre`, unless it has a plateau.
    """

    link: Link
    centre: Floats
    scale: Floats
    vanishes = False, False  # see `EffectLikelihood`

    @abstractmethod
    def _near(self, cases: Rows, t: Floats) -> Floats:
        """The log likelihood where |t| ≤ STRAIGHT."""

    @property
    @abstractmethod
    def peaks(self) -> Floats:
        """Effects (peak, case) that include every finite local maximum."""

    def __call__(self, cases: Rows, x: Floats) -> Floats:
        t = np.clip(np.arctanh(np.clip(x, -1, 1)) if self.link is IDENTITY else x, -FARTHEST, FARTHEST)
        height = self._near(cases, near := np.clip(t, -STRAIGHT, STRAIGHT))
        if (t != near).any():
            height = height + np.abs(t - near) * np.where(
                t > 0, self._slopes[1, cases], self._slopes[0, cases]
            )
        return height

    def greatest(self, cases: Rows, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Where the likelihood is greatest for low < x ≤ high, or tends to be, and its log there."""
        end, peaks = min(self.link.span, FARTHEST), self.peaks[:, cases]
        ends = np.clip([low, high], -end, end)
        is_empty = (ends == [[-end], [end]]) & np.array(self.vanishes)[:, None]
        tried = np.where(is_empty, np.clip(self.centre[cases], *ends), ends)
        places = np.vstack([peaks, tried])
        heights = np.vstack([self._peak_heights[:, cases], self(cases, tried)])
        heights[
            (places < ends[0])
            | (places > ends[1])
            | (low >= np.minimum(high, self.link.span))
            | (high <= -self.link.span)
        ] = -np.inf
        best, each = heights.argmax(axis=0), np.arange(len(cases))
        return places[best, each], heights[best, each]

    def grid(self, cases: Rows, count: int, end: float | Floats) -> Floats:
        """Effects (point, case) that crowd about the peak, and thin out towards ±`end`."""
        centre, scale = self.centre[cases], self.scale[cases]
        reach = np.arcsinh((20 if self.link is IDENTITY else 2 * end) / scale)
        t = centre + scale * np.sinh(reach * np.linspace(-1, 1, count)[:, None])
        return np.clip(
            np.vstack([np.tanh(t) if self.link is IDENTITY else t, self.peaks[:, cases]]), -end, end
        )

    @abstractmethod
    def point(self, x: float, side: int) -> tuple[float, ...]:
        """The first case's likeliest parameters with the effect x, or a hair to one `side` of it."""

    @cached_property
    def _peak_heights(self) -> Floats:
        return self(np.arange(len(self.centre)), self.peaks)

    @cached_property
    def _slopes(self) -> Floats:
        """Outwards (side, case). They are rounded, so that a plateau is flat and a count stays whole."""
        t = np.outer([-1, 1, -0.5, 0.5], np.full(len(self.centre), STRAIGHT))
        far, halfway = self._near(np.arange(len(self.centre)), t).reshape(2, 2, -1)
        return np.asarray(np.round((far - halfway) / (STRAIGHT / 2), 9))


class EffectProfile(Profile):
    """Where the prior is on the effect alone, there is nothing else to choose."""

    def __init__(self, likelihood: EffectLikelihood, link: Link) -> None:
        self.likelihood, self.link = likelihood, link
        self.centre, self.scale, self.vanishes = likelihood.centre, likelihood.scale, likelihood.vanishes

    def _near(self, cases: Rows, t: Floats) -> Floats:
        return self.likelihood(cases, t)

    @cached_property
    def peaks(self) -> Floats:
        grid = self.centre + self.scale * np.sinh(np.linspace(-4, 4, 81))[:, None]
        return summits(self, grid, count=2, rounds=9)[0]

    def point(self, x: float, side: int) -> tuple[float, ...]:
        return (x + side * (1e-15 * abs(x) + 1e-15 * float(self.scale[0])),)


class RiskProfile(Profile):
    """Two binomials, over their greatest likelihood. Its log is concave in each of the three effects."""

    def __init__(self, counts: Floats, link: Link) -> None:
        self.counts, self.link = counts, link
        events, others = counts.T[::2] + 0.5, counts.T[1::2] + 0.5
        self.logits, self.widths = np.log(events / others), np.sqrt(1 / events + 1 / others)
        self.centre = link.difference(*self.logits)
        self.scale = np.hypot(*(self.widths * np.exp(link.log_slope(self.logits))))
        if link is IDENTITY:
            self.centre, self.scale = np.arctanh(self.centre), self.scale / (1 - self.centre**2)
        # With huge counts, rounding blurs the log likelihood by more than an interpolant's tolerance.
        self._unit = np.maximum(1e-4 * np.sqrt(counts.sum(axis=1)), 1)
        self._table = Interpolant(self._exactly, self.centre, self.scale)

    def of_logits(self, cases: Rows, first: Floats, second: Floats) -> Floats:
        a, b, c, d = self.counts[cases].T
        return below_peak(a, b, first) + below_peak(c, d, second)

    @cached_property
    def peaks(self) -> Floats:
        logits = np.nan_to_num(
            np.log(self.counts.T[::2] / self.counts.T[1::2]), posinf=FARTHEST, neginf=-FARTHEST
        )
        return np.clip(self.link.difference(*logits), -FARTHEST, FARTHEST)[None]

    def point(self, x: float, side: int) -> tuple[float, ...]:
        t = np.clip(np.arctanh(x) if self.link is IDENTITY else x, -FARTHEST, FARTHEST)
        z = np.ravel(
            self.likeliest(np.zeros(1, np.intp), np.array([near := np.clip(t, -STRAIGHT, STRAIGHT)]))
        )
        z[np.argmax(np.abs(z))] += np.copysign(t - near, z[np.argmax(np.abs(z))])
        z[0], hair = z[0] if x else z[1], 1e-15 * np.maximum(np.abs(z), 1) * [side, -side]
        while (
            side
            and abs(t) < 1e15
            and side * (self.link.difference(z[:1], z[1:])[0] - x) <= 0
            and abs(hair[0]) < 1e3
        ):
            z, hair = z + hair, 2 * hair
        return tuple(z.tolist())

    def _near(self, cases: Rows, t: Floats) -> Floats:
        return np.asarray(self._table(cases, t) * self._unit[cases])

    def _exactly(self, cases: Rows, t: Floats) -> Floats:
        flat = np.broadcast_to(cases, t.shape).ravel()
        heights = self.of_logits(flat, *self.likeliest(flat, t.ravel()))
        return np.asarray(heights.reshape(t.shape) / self._unit[cases])

    def likeliest(self, cases: Rows, t: Floats) -> tuple[Floats, Floats]:
        """The two logits on each level curve at which the likelihood stops rising."""
        size, ahead = np.abs(t), t >= 0
        curve = self.link.curve(size)
        if self.link is IDENTITY:  # from t itself, as the difference may round to 1
            room, knee = np.log(2) + log_expit(-2 * size), np.log(np.tanh(size))
            curve = Curve(-room, knee, room, knee)
        logs = np.log(np.where(ahead, self.counts[cases].T, self.counts[cases].T[[2, 3, 0, 1]]))

        def falling(at: Rows, v: Floats) -> tuple[Floats, Floats]:
            lead, lead_speed, follow, follow_speed = trace(curve, at, v + np.array([[0], [1e-5]]))
            up, down = (
                np.logaddexp(
                    logs[k, at] + log_expit(sign * lead) + lead_speed,
                    logs[k + 2, at] + log_expit(sign * follow) + follow_speed,
                )
                for k, sign in ((0, -1), (1, 1))
            )
            here, beyond = np.nan_to_num(down - up, posinf=1, neginf=-1)
            return here, (beyond - here) * 1e5

        every = np.arange(len(t))
        low = -100 - curve.first_shift * np.isinf(curve.first_knee)
        high = np.full(len(t), 100.0)
        at_low, at_high = falling(every, low)[0], falling(every, high)[0]
        v, inside = np.where(at_low >= 0, low, high), where_true((at_low < 0) & (at_high > 0))
        v[(at_low == 0) & (at_high == 0)] = 0  # with no data every point is as likely
        bracket = float(low.min(initial=0)), 100.0
        start = self.logits[ahead[inside] * 1, cases[inside]]
        v[inside] = solve(lambda at, x: falling(inside[at], x), start, np.ones(len(inside)), bracket, 1e-11)
        lead, _, follow, _ = trace(curve, every, v)
        return np.where(ahead, lead, follow), np.where(ahead, follow, lead)
