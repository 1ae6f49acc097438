"""The slow route in mpmath, to any number of digits. It shares no numerics with the fast engine."""

from .distribution import Distribution
from .independent import Independent
from .normal import LogLinearPosterior, NormalPosterior
from .pooled import Pool
from .risk import Risk
from .series import finite_integral, series_cdf, series_integral

__all__ = [
    "Distribution",
    "Independent",
    "LogLinearPosterior",
    "NormalPosterior",
    "Pool",
    "Risk",
    "finite_integral",
    "series_cdf",
    "series_integral",
]
