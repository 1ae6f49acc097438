"""Figures for a paper. Each takes `ax`, `color` and `label`, returns the axes, and changes no setting."""

from .bands import pbox
from .contours import contour
from .designs import power, type_one_error
from .distributions import densities, triplot
from .intervals import forest, strength
from .pools import heterogeneity
from .tornadoes import tornado
from .verdicts import boundary, completions

__all__ = [
    "boundary",
    "completions",
    "contour",
    "densities",
    "forest",
    "heterogeneity",
    "pbox",
    "power",
    "strength",
    "tornado",
    "triplot",
    "type_one_error",
]
