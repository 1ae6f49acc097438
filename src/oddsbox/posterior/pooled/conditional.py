"""The likelihood of each study's log odds ratio, given both of its margins."""

import numpy as np
from scipy.special import expit

from ...numerics.arrays import Floats, Rows
from ...numerics.batching import slices
from ...numerics.interpolation import Interpolant
from ..normal import Likelihood, is_silent

# Past this log odds ratio one table outweighs all others with its margins, so log L is a straight line.
STRAIGHT = 100.0
_STEPS = np.arange(1.0, 21)[:, None]


class Studies:
    """The distinct tables (study, 4) that say something about the odds ratio, and how often each occurs.

    `plateau` is −1 or 1 where a zero cell leaves L level as the log odds ratio goes that way, and
    otherwise 0. `centre` and `scale` are L's rough normal shape.
    """

    def __init__(self, counts: Floats) -> None:
        self.counts, self.copies = np.unique(counts[~is_silent(counts)], axis=0, return_counts=True)
        a, b, c, d = self.counts.T
        self.plateau = (b * c == 0).astype(float) - (a * d == 0)
        # For large τ, the likelihood falls as τ to the minus the number that have no zero cell.
        self.two_sided = int(self.copies[self.plateau == 0].sum())
        # In groups of very unequal size, half an event in each would misplace a zero cell's bend.
        extra = np.array([a + b, a + b, c + d, c + d]).T / (a + b + c + d)[:, None]
        padded = self.counts + np.where(self.counts > 0, 0, np.maximum(extra, extra[:, ::-1]) / 2)
        self.centre = np.log(padded) @ [1.0, -1, -1, 1]
        self.scale = np.sqrt((1 / padded).sum(axis=1))
        self._first, self._second = Likelihood(a, b), Likelihood(c, d)
        # Each is tabulated with its copies, so that the error of their sum is within the tolerance.
        self._table = Interpolant(
            lambda at, x: self.copies[at] * self.exact(at, x), self.centre, np.minimum(self.scale, 0.3)
        )

    def __len__(self) -> int:
        return len(self.counts)

    def log_likelihood(self, studies: Rows, x: Floats) -> Floats:
        """log L, up to a constant for each study."""
        near = np.minimum(np.maximum(x, -STRAIGHT), STRAIGHT)
        height = self._table(studies, near) / self.copies[studies]
        if (near == x).all():
            return height
        a, b, c, d = self.counts.T[:, studies]
        return np.asarray(height - np.abs(x - near) * np.where(x < 0, np.minimum(a, d), np.minimum(b, c)))

    def exact(self, studies: Rows, x: Floats) -> Floats:
        """The same, without the table."""
        each, flat = np.broadcast_to(studies, x.shape).ravel(), np.clip(x, -300, 300).ravel()
        parts = [self._given_margins(each[part], flat[part]) for part in slices(max(x.size, 1), 800)]
        return np.concatenate(parts).reshape(x.shape)

    def _given_margins(self, studies: Rows, x: Floats) -> Floats:
        """Two binomials over the chance of their total, at any two risks with this log odds ratio.

        The risks taken are those that expect the observed total. No large numbers then cancel.
        """
        a, b, c, d = self.counts[studies].T
        ratio = np.exp(x)
        linear = ratio * (b - c) + (d - a)
        root = np.sqrt(linear * linear + 4 * ratio * (b + d) * (a + c)) + np.abs(linear)
        second = np.log(np.where(linear > 0, 2 * (a + c) / root, root / (2 * ratio * (b + d))))
        logits, events, others = np.array([second + x, second]), np.array([a, c]), np.array([b, d])
        both = self._first.log(studies, logits[0]) + self._second.log(studies, logits[1])
        return np.asarray(both - np.log(_chance_of_total(logits, events, others)))


def _chance_of_total(logits: Floats, events: Floats, others: Floats) -> Floats:
    """P(two binomials add up to the events), where they are expected to, from the characteristic function.

    With N points on the circle the trapezoid rule adds the chances of totals N away, which are under
    1e-14. The function is as narrow as the total is wide, so the same few points serve any counts.
    """
    rare, sign, sizes = expit(-np.abs(logits)), np.where(logits > 0, -1.0, 1.0), events + others
    sd = np.sqrt((sizes * rare * (1 - rare)).sum(axis=0))
    points = 2 * np.floor(4 * sd + 5) + 1
    angle = _STEPS * (2 * np.pi / points)
    sine, fall = np.sin(angle), 2 * np.sin(angle / 2) ** 2
    log_size, phase = np.zeros_like(angle), -angle * (sign * np.where(logits > 0, others, events)).sum(axis=0)
    for risk, way, size in zip(rare, sign, sizes, strict=True):
        log_size += size / 2 * np.log1p(-2 * risk * (1 - risk) * fall)
        phase += way * size * np.arctan2(risk * sine, 1 - risk * fall)
    return np.asarray((1 + 2 * (np.exp(log_size) * np.cos(phase) * (angle < np.pi)).sum(axis=0)) / points)
