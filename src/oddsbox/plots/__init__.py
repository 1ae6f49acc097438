"""Figures for a paper. Each takes `ax`, `color` and `label`, returns the axes, and changes no setting."""

from .bands import pbox
from .contours import contour
from .distributions import densities, triplot
from .intervals import forest, strength
from .tornadoes import tornado

__all__ = ["contour", "densities", "forest", "pbox", "strength", "tornado", "triplot"]
