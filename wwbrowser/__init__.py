"""Browse image collections by similarity, with the multivariate Wald-Wolfowitz test."""

import lazy_loader

# The names in __init__.pyi load on first use, so that the window and the workers start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
