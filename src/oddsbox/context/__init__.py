"""What to read beside the bounds: familiar results, each hyperparameter's effect, and the tipping point."""

import lazy_loader

# So that the command can find a tipping point without loading pandas and scipy.stats.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
