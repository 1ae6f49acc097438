"""Results in words: one document for each, which the terminal, notebooks and HTML all render."""

import lazy_loader

# So that a result's text does not load pandas or matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
