"""A set's own axis of doubt, along which a tipping point is sought."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

# A set may have no member at the start of its axis, as with a strength of 0, so the start is approached.
APPROACH, MAX_STRENGTH = 1e-12, 1e12


@dataclass(frozen=True)
class Doubt:
    """`family(size)` is the set at each size. The `steps` run from the least doubt to the most.

    If the sets are `nested`, a verdict that is lost stays lost. Otherwise the steps must be close enough to
    show every turn. `noun` names a size, `phrase` has a place for one, and `words` say what the sets are.
    """

    family: Callable[[float], Any]
    steps: tuple[float, ...]
    nested: bool
    noun: str = "size"
    phrase: str = "a size of {}"
    words: str = "the given sets of priors"
    label: str = "Size of the set of priors"  # on a figure
    geometric: bool = False
    # What the prior at a tipping point does, given the groups' names. It is rounded towards overturning.
    overturning: Callable[[Any, tuple[str, str]], str] | None = None

    @property
    def within(self) -> tuple[float, float]:
        return min(self.steps), max(self.steps)


def rising(low: float, high: float) -> tuple[float, ...]:
    """Steps that grow fourfold, since the largest sets cost most and are rarely needed."""
    steps = low + min(1.0, (high - low) / 4) * 4.0 ** np.arange(22)
    return (low, *steps[steps < high].tolist(), high)


def of_strength(family: Callable[[float], Any], words: str, nested: bool) -> Doubt:
    steps = rising(0, MAX_STRENGTH) if nested else (0, *np.geomspace(0.01, MAX_STRENGTH, 43).tolist())
    phrase, label = "a prior strength of {} pseudo-observations", "Prior strength s (pseudo-observations)"
    return Doubt(lambda size: family(max(size, APPROACH)), steps, nested, "strength", phrase, words, label)


def of_weight(family: Callable[[float], Any], of: str, low: float = 0, high: float = 1) -> Doubt:
    # A little of a large history, or of a part that fits far better, can do all that the whole does.
    near = np.geomspace(1e-9, 0.05, 12)
    shares = np.concatenate([[0, 1e-100], near, np.linspace(0.1, 0.9, 9), 1 - near[::-3]])
    steps = (*dict.fromkeys((low + (high - low) * shares).tolist()), high)
    words = f"a weight of {{}} for {of}", f"priors with each weight for {of}", f"Weight of {of}"
    return Doubt(family, steps, False, "weight", *words)
