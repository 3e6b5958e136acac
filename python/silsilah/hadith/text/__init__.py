"""Normalising Arabic and Bahasa text."""

from silsilah.hadith.text.folding import fold_arabic, fold_bahasa, language_of
from silsilah.hadith.text.keys import loose_key

__all__ = ["fold_arabic", "fold_bahasa", "language_of", "loose_key"]
