"""Boxes of Kumaraswamy priors."""

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.kernels import Shapes
from .shaped import ShapeBox


class Kumaraswamy(ShapeBox):
    """Priors for a risk θ with density α·β·θ^(α−1)·(1 − θ^α)^(β−1).

    Parameters
    ----------
    alpha, beta
        Each a number or a (low, high) pair, from 1e-6 to 1e6.

    Examples
    --------
    Every prior with both shapes between ½ and 2, chosen for each group independently:

    >>> import oddsbox as ob
    >>> priors = ob.Kumaraswamy(alpha=(0.5, 2), beta=(0.5, 2))
    """

    kind = "Kumaraswamy"
    limits = (1e-6, 1e6)

    @staticmethod
    def kernel(alpha: Floats, beta: Floats) -> Shapes:
        return Shapes(alpha, beta, alpha, np.where(alpha == 1, 0, beta - 1))
