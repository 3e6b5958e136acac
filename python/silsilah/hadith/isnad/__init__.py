"""Parsing chains of narrators: lexer, mentions and connectors, parser, routes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
