"""What to read beside the bounds: familiar results, and each hyperparameter's own effect."""

from .comparison import context
from .slices import sensitivity

__all__ = ["context", "sensitivity"]
