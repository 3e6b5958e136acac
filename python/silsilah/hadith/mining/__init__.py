"""Chains as sequences, and the rules between narrators that mining them gives."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
