"""Takhrij: the sources and parallels of a text, and the study of a whole tradition."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
