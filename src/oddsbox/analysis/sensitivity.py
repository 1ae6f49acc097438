"""Slices through a set of priors: some hyperparameters move, and the others stay at their centres."""

import numpy as np
import pandas as pd

from ..bounds.sweep import evaluate
from ..numerics.arrays import Floats
from ..priors.ranges import Range
from .criterion import Criterion
from .frames import settled
from .quantities import QUANTITIES, of_members
from .result import Analysis

_STEPS = 9
_COLUMNS = ["low", "high", "at_low", "at_centre", "at_high", "least", "greatest"]


def sensitivity(result: Analysis, criterion: Criterion, quantity: str = "median") -> pd.DataFrame:
    """The frame of `Analysis.sensitivity`."""
    rows, unit = {}, np.linspace(0, 1, _STEPS)
    for title, (part, name, each) in free_hyperparameters(result).items():
        family = result.families[part]
        values = np.array([family.centred(), *(family.centred(**{name: x}) for x in each.at(unit))])
        limits = answers(result, criterion, quantity, part, values)
        at = settled(limits[:, [1, 0, -1]])
        rows[title] = [each.low, each.high, *at, limits[0, 1:].min(), limits[1, 1:].max()]
    frame = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="hyperparameter"), _COLUMNS)
    frame = frame.astype({name: "Float64" if name.startswith("at_") else float for name in _COLUMNS})
    least, greatest = frame[["least", "greatest"]].to_numpy().T
    with np.errstate(all="ignore"):
        swing = greatest / least if is_effect(quantity) and result.measure.is_ratio else greatest - least
    return frame.iloc[np.argsort(-swing, kind="stable")]


def free_hyperparameters(result: Analysis) -> dict[str, tuple[str, str, Range]]:
    """Each one's part, name and range, under a title that tells it from the others."""
    return {
        f"{part}: {name}" if part else name: (part, name, each)
        for part, family in result.families.items()
        for name, each in family.ranges.items()
        if each.is_free
    }


def is_effect(quantity: str) -> bool:
    """Whether a column of the sweep is on the scale of the measure."""
    return quantity not in QUANTITIES or QUANTITIES[quantity].is_effect


def answers(result: Analysis, criterion: Criterion, quantity: str, part: str, values: Floats) -> Floats:
    """The least and greatest value (2, member) of a column of the sweep, at coordinates in one family."""
    asked = of_members(criterion, result.quantity_names)
    if quantity not in asked:
        raise ValueError(f"Unknown quantity {quantity!r}. Choose one of: {', '.join(asked)}.")
    return np.asarray(evaluate(result.families[part], result.data, [asked[quantity]], values)[0])
