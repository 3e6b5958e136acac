"""Keeping text in a CSV file from running as a formula when a spreadsheet opens it.

Such text gets a leading apostrophe, the spreadsheets' own mark for text, and reading removes it.
Text that already looks escaped gets one more, so that every value comes back as it was.
"""

import polars as pl

_FORMULA = r"'*[\s]*[=+\-@]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"


def escape_formulas(text: pl.Expr) -> pl.Expr:
    """Escape the values that a spreadsheet would calculate."""
    is_formula = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_NUMBER)
    return pl.when(is_formula).then("'" + text).otherwise(text).name.keep()


def unescape_formulas(text: pl.Series) -> pl.Series:
    """Undo `escape_formulas`."""
    if not text.str.starts_with("'").any():
        return text
    return text.str.replace(f"^'({_FORMULA})", "$1")
