"""The lattice in the plane gives a mass only where it is sure of it."""

import numpy as np
from pytest import approx
from scipy import stats

from oddsbox.numerics.plane import log_masses

ROUGH = np.zeros((1, 2)), np.eye(2)[None]


def test_a_tilted_bell_is_found_from_a_poor_start():
    bell = stats.multivariate_normal([1.5, -1], [[2, 1.2], [1.2, 1]])

    def log_kernel(rows, x, y):
        return 3 + bell.logpdf(np.stack([x, y], axis=-1)).reshape(x.shape)

    assert log_masses(log_kernel, *ROUGH) == approx([3], abs=1e-10)


def test_a_kink_is_left_to_another_route():
    assert np.isnan(log_masses(lambda rows, x, y: -np.abs(x) - (x * x + y * y) / 2, *ROUGH)).all()
