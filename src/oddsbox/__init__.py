"""Prior sensitivity for 2×2 tables: exact posterior bounds over sets of priors."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi load on first use, so that `--help` and joblib's workers start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
