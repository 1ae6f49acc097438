"""The slow route in mpmath, to any number of digits. It shares no numerics with the fast engine."""

from .distribution import Distribution
from .independent import Independent
from .risk import Risk
from .series import finite_integral, series_cdf, series_integral

__all__ = ["Distribution", "Independent", "Risk", "finite_integral", "series_cdf", "series_integral"]
