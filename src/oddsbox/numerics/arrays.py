"""Names for the kinds of array that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Mask = NDArray[np.bool_]
# Positions in a batch. They always go with the last axis of the arrays passed beside them.
Rows = NDArray[np.intp]


def where_true(mask: Mask) -> Rows:
    """`np.flatnonzero` without its wrappers, which cost more than the work on one table."""
    return mask.nonzero()[0]


def distinct_rows(rows: Floats) -> tuple[Rows, Rows]:
    """One position for each distinct row, and each row's place among those."""
    order = np.lexsort(rows.T)
    is_new = np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    place = np.empty(len(rows), dtype=np.intp)
    place[order] = np.cumsum(is_new) - 1
    return order[is_new], place
