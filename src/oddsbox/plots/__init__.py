"""Figures for a paper. Each takes `ax=None`, returns the axes, and changes no global setting."""

from .distributions import densities, pbox
from .intervals import forest, strength
from .sensitivity import contour, tornado

__all__ = ["contour", "densities", "forest", "pbox", "strength", "tornado"]
