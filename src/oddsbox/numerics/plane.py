"""The mass of a bell in the plane, from one lattice that is sheared to fit it."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Rows, where_true
from .batching import CACHE_ELEMENTS, slices
from .density import ripple

# Steps in standard deviations, and their number to each side. The first lattice only finds the shape.
_LATTICES = ((1.2, 3), (0.5, 16), (0.33, 32))


def log_masses(
    log_kernel: Callable[[Rows, Floats, Floats], Floats], centre: Floats, precision: Floats
) -> Floats:
    """The log integrals, from a rough centre (row, 2) and precision (row, 2, 2); NaN where none is sure."""
    masses, centre, spread = np.full(len(centre), np.nan), centre.copy(), np.linalg.inv(precision)
    for step, reach in _LATTICES:
        rows, line = where_true(np.isnan(masses)), step * np.arange(-reach, reach + 1)
        units = np.array(np.meshgrid(line, line)).reshape(2, -1)
        for at in (rows[part] for part in slices(len(rows), max(CACHE_ELEMENTS // len(units.T), 1))):
            shear = np.linalg.cholesky(spread[at])
            logs = log_kernel(at, *(centre[at, :, None] + shear @ units).T.swapaxes(0, 1))
            heights = np.exp(logs - logs.max(axis=0))
            total, square = heights.sum(axis=0), heights.reshape(len(line), len(line), -1)
            errors = [
                ripple(each).sum(axis=0) / 3e-6 + each[[0, -1]].sum(axis=(0, 1)) / 1e-10
                for each in (square, square.swapaxes(0, 1))
            ]
            mass = logs.max(axis=0) + np.log(total * step**2 * shear[:, 0, 0] * shear[:, 1, 1])
            masses[at] = np.where(sum(errors) < total, mass, np.nan)

            mean = (units @ heights / total).T
            products = ((units[:, None] * units) @ heights / total).T - mean[:, :, None] * mean[:, None]
            centre[at] += (shear @ mean[:, :, None])[:, :, 0]
            spread[at] = shear @ (products + 0.01 * np.eye(2)) @ shear.swapaxes(1, 2)
    return masses
