"""Near-ignorance: what is left of a set of normal priors on the log OR as they grow wide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.conjugate import ShapesModel
from ..posterior.links import LOGIT, Link
from .base import in_words
from .doubt import MAX_STRENGTH, Doubt, rising
from .normal import FlatMargins
from .ranges import Given, Range, Region, Value, checked, ends_of, interpolate

SIGNS = np.array([1, -1, -1, 1])


@dataclass(frozen=True, repr=False, init=False)
class NearIgnorance(FlatMargins):
    """The limit of `Normal` sets with |mean| / sd² ≤ tilt, as the sd grows.

    It says nothing of the odds ratio before the data, and still learns from them. A member weighs
    the flat prior by OR^ℓ, which moves ℓ observations onto each diagonal cell from its neighbour.

    Parameters
    ----------
    tilt
        A number for every ℓ from −tilt to tilt, or a (low, high) pair; (ℓ, ℓ) is one member.

    Examples
    --------
    >>> import oddsbox as ob
    >>> priors = ob.NearIgnorance(tilt=1)
    """

    tilt: Value
    kind = "NearIgnorance"

    def __init__(self, tilt: Given) -> None:
        is_pair = isinstance(tilt, Sequence) or getattr(tilt, "ndim", 0) > 0
        value = checked("tilt", tilt, -1e12 if is_pair else 0, 1e12)
        object.__setattr__(self, "tilt", ends_of(value) if is_pair else value)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        low, high = self.tilt if isinstance(self.tilt, tuple) else (0 - self.tilt, self.tilt)
        return {"tilt": Range.share((0.0, 1.0), 2 + high - low)._replace(low=low, high=high, label="tilt")}

    @property
    def is_limit(self) -> bool:
        return self.is_single

    def member(self, values: Sequence[float]) -> "NearIgnorance":
        return NearIgnorance((values[0], values[0]))

    def describe(self) -> str:
        return (
            "Near-ignorance of the odds ratio: the limit of ever wider normal priors on the log odds ratio "
            f"whose mean over variance is {in_words(self.ranges['tilt'][:2])}. The priors on the row and "
            "column effects are flat."
        )

    def doubt(self) -> Doubt:
        words = "near-ignorance sets of each tilt"
        return Doubt(NearIgnorance, rising(0, MAX_STRENGTH), True, "tilt", "a tilt of {}", words, "Tilt")

    def regions(self) -> list[Region]:
        tilt = self.ranges["tilt"]
        if not tilt.is_free:
            return super().regions()

        def members(counts: Floats, unit: Floats) -> Floats:
            # Tilts past the counts all give one posterior, so the grid is not spent on them.
            low, high = (np.clip(_clipped(counts, end), tilt.low, tilt.high) for end in (tilt.low, tilt.high))
            return interpolate(low, high, unit[:, 0])[:, None]

        return [Region((tilt.points,), members, (tilt.worth,))]

    def extreme_regions(self, link: Link, direction: int) -> list[Region]:
        return [Region.box([self.ranges["tilt"].fixed(direction)])]

    def rises_with_events(self, link: Link) -> bool:
        # A clipped tilt carries events across the groups. With no events, even a one-sided set is vacuous.
        return link is LOGIT and self.ranges["tilt"].low <= 0 <= self.ranges["tilt"].high

    def rises_at_fixed_total(self, link: Link) -> bool:
        return True

    def theorem(self, link: Link) -> str:
        return "every measure rises with the tilt, so its two ends are extreme"

    def model(self, counts: Floats) -> Model:
        return ShapesModel(counts, lambda counts, values: _added(counts, values[:, 0]), free_limits=True)

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import Independent, Risk

        a, b, c, d = (counts + _added(np.array([counts]), self.ranges["tilt"].low)[0]).tolist()
        return Independent(
            Risk(a, b, 0, 0, "beta"), Risk(c, d, 0, 0, "beta"), measure, digits, lean, free_limits=True
        )


def _clipped(counts: Floats, tilt: float | Floats) -> Floats:
    a, b, c, d = counts.T
    return np.asarray(np.clip(tilt, -np.minimum(a, d), np.minimum(b, c)))


def _added(counts: Floats, tilt: float | Floats) -> Floats:
    return np.outer(_clipped(counts, tilt), SIGNS)
