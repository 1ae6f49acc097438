"""The rule that turns bounds on P(effect > threshold) into a verdict."""

import numpy as np

from ..numerics.arrays import Floats, Rows

GREATER, LESS, INCONCLUSIVE, DEPENDS = VERDICTS = ("greater", "less", "inconclusive", "depends on prior")


def verdict_codes(lower: Floats, upper: Floats, ends: tuple[float, float]) -> Rows:
    """Positions in VERDICTS, given the tail probabilities `ends` of the level."""
    small, large = ends
    return np.select([lower >= large, upper <= small, (lower > small) & (upper < large)], [0, 1, 2], 3)
