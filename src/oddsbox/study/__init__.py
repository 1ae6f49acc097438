"""A plan that is fixed before the data are seen, and the comparison of prior sets that it gives."""

from .base import Study
from .run import run_study

__all__ = ["Study", "run_study"]
