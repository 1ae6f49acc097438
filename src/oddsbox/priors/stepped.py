"""A prior times a step function, which is what attains a bound of a density ratio class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.links import Link
from ..posterior.measures import MEASURES
from ..posterior.surrounding import WithSteps
from ..posterior.utility import of_logits
from ..text import listed
from .altered import Altered, finite_numbers
from .base import PriorSet
from .family import Data

MAX_RATIO = 1e6


@dataclass(frozen=True, repr=False, init=False)
class Stepped(Altered):
    """A prior times a step function: one that attains a bound of a density ratio class.

    Parameters
    ----------
    base
        A single prior.
    on
        What the steps are on: "log_or", "log_rr" or "rd", or a function of the two risks.
    cuts, weights
        The weight is the first up to and at the first cut, the second up to the second, and so on.
    of
        In a pool, "new_study" or "tau" if the steps are on that and not on the mean effect.
    """

    on: Any
    cuts: tuple[float, ...]
    weights: tuple[float, ...]
    of: str | None
    kind = "Stepped"

    def __init__(
        self,
        base: PriorSet,
        on: str,
        cuts: Sequence[float],
        weights: Sequence[float],
        *,
        of: str | None = None,
    ) -> None:
        if not callable(on) and on not in ("log_or", "log_rr", "rd"):
            raise ValueError(
                f"on must be log_or, log_rr or rd or, in Python, a function of the risks; got {on!r}."
            )
        places, sizes = finite_numbers("cuts", cuts, 1), finite_numbers("weights", weights, 1)
        if (
            len(sizes) != len(places) + 1
            or (np.diff(places) < 0).any()
            or not 0 < sizes.max() / MAX_RATIO <= sizes.min()
        ):
            raise ValueError(
                f"cuts must be in order, with one more of the weights, which must be positive and "
                f"within a factor of {MAX_RATIO:g}; got {cuts!r} and {weights!r}."
            )
        self._set(base, on=on, of=of, cuts=tuple(places.tolist()), weights=tuple(sizes.tolist()))

    def spec(self) -> dict[str, Any]:
        return super().spec() | ({"on": "a function of the risks"} if callable(self.on) else {})

    def arguments(self) -> dict[str, Any]:
        own = {"base": self.base, "on": self.on, "cuts": list(self.cuts), "weights": list(self.weights)}
        return own | ({"of": self.of} if self.of else {})

    def describe(self) -> str:
        return f"{self.base.describe()} That prior is {self._steps()}."

    def told(self, groups: tuple[str, str]) -> str:
        return f"{self.base.told(groups)}, {self._steps()}"

    def refusals(self, data: Data, link: Link) -> list[tuple[int, str]]:
        own = MEASURES["rd" if callable(self.on) else self.on].link
        return self.family.refusals(data, link) or self.family.refusals(data, own)

    def model(self, data: Data) -> Model:
        if (self.of or "effect") != getattr(data, "of", "effect"):
            raise ValueError(
                f"This prior's steps are on a pool's {self.of or 'mean effect'}: ask of that alone."
            )
        on: Link | Callable[..., Floats] = (
            partial(of_logits, self.on) if callable(self.on) else MEASURES[self.on].link
        )
        return WithSteps(self.family.model(data), on, np.array(self.cuts), np.array(self.weights))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import mixed, stepped

        if callable(self.on) or (MEASURES[self.on].link is not MEASURES[measure].link and any(self.cuts)):
            return super().exact(counts, measure, digits, lean)
        return stepped.reweighted(
            mixed.shared(self.base, counts, measure, digits, lean), self.cuts, self.weights
        )

    def _steps(self) -> str:
        name, cuts = "f", np.array(self.cuts)
        if not callable(self.on):
            measure = MEASURES[self.on.removeprefix("log_")]
            name, cuts = measure.symbol, measure.from_link(np.minimum(cuts, 709))
        if self.of:
            name, cuts = ("τ", np.array(self.cuts)) if self.of == "tau" else (f"a new study's {name}", cuts)
        lows, highs = ["", *(f"{cut:.3g} < " for cut in cuts)], [*(f" ≤ {cut:.3g}" for cut in cuts), ""]
        least, cells = min(self.weights), zip(self.weights, lows, highs, strict=True)
        raised = [
            f"{weight / least:.6g} times where {low}{name}{high}"
            for weight, low, high in cells
            if weight > least
        ]
        return f"weighted {listed(raised)}" if raised else "unchanged"
