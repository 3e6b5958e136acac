"""Figures as SVG text: the graph of chains, the routes of a tradition, and the themes of rules."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
