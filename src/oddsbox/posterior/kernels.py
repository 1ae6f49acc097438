"""Log densities of one group's logit, written so that counts of 1e12 lose no digits that matter."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows


class Shapes(NamedTuple):
    """Kernels θ^left · (1 − θ)^right · ((1 − θ^power) / (1 − θ))^excess on the logit scale.

    `left` and `right` are the rates of the two exponential tails. With no excess it is a Beta
    distribution; a Kumaraswamy(α, β) prior has power α and excess β − 1.
    """

    left: Floats
    right: Floats
    power: Floats
    excess: Floats

    @classmethod
    def beta(cls, left: Floats, right: Floats) -> "Shapes":
        return cls(left, right, np.ones_like(left), np.zeros_like(left))

    def updated(self, events: Floats, others: Floats) -> "Shapes":
        return Shapes(self.left + events, self.right + others, self.power, self.excess)

    def take(self, rows: Rows | Mask) -> "Shapes":
        return Shapes(*(field[rows] for field in self))

    def distinct(self) -> tuple["Shapes", Rows]:
        """The kernels without their repeats, and each one's place among those."""
        # Sorting by one mixture of the fields costs least. A chance tie only leaves a repeat.
        order = (self.left + np.pi * self.right + np.e * self.power + np.euler_gamma * self.excess).argsort()
        fields = np.array(self)[:, order]
        is_new, place = np.append(True, (fields[:, 1:] != fields[:, :-1]).any(axis=0)), np.empty_like(order)
        place[order] = is_new.cumsum() - 1
        return Shapes(*fields[:, is_new]), place

    def followed_by(self, other: "Shapes") -> "Shapes":
        return Shapes(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))


class Binomial:
    """log θ^a·(1 − θ)^b at a logit, less its value at the logit `centre`."""

    def __init__(self, a: Floats, b: Floats, centre: Floats) -> None:
        # Mirrored so that the risk at the centre is at most ½: the two terms then never cancel far out.
        mirrored = centre > 0
        self._columns = np.array(
            [
                centre,
                np.where(mirrored, -1.0, 1.0),
                1 / (1 + np.exp(np.abs(centre))),
                np.where(mirrored, b, a),
                np.where(mirrored, a, b),
            ]
        )

    def __call__(self, rows: Rows, z: Floats) -> Floats:
        centre, sign, risk, rare, common = self._columns.take(rows, axis=1)
        offset = (z - centre) * sign
        if offset.max(initial=0) <= 600:
            return np.asarray(rare * offset - (rare + common) * np.log1p(risk * np.expm1(offset)))
        near = np.minimum(offset, 600)  # expm1 would overflow, and the tail is straight by then
        return np.asarray(
            rare * near - (rare + common) * np.log1p(risk * np.expm1(near)) - common * (offset - near)
        )


def log_bend(power: Floats, z: Floats) -> Floats:
    """log((1 − θ^power) / (1 − θ)), which is constant to the last digit beyond a logit of 80."""
    z = np.minimum(z, 80)
    rest = np.log1p(np.exp(-np.abs(z)))
    return np.asarray(np.log(-np.expm1(power * (np.minimum(z, 0) - rest))) + np.maximum(z, 0) + rest)
