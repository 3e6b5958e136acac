"""C4.5, naive Bayes and their evaluation, on any table."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
