"""SVG figures: elements, layered graphs, and export to PNG and PDF. Knows no hadith."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
