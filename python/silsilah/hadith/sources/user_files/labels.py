"""The labels that number hadith in users' files: `12`, `8a`, `12-13`, `272,273`, `3604.02`."""

from collections.abc import Callable

import polars as pl

from silsilah.errors import InputError, quote_value

_MISSING_LABELS = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "-", "#N/A"]
_DIGITS = dict(zip("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٬،", "01234567890123456789,,", strict=True))
_LABEL = r"^[0-9]{1,9}(?:[ .,;/&()\-–—]*(?:[0-9]{1,9}|\p{L}{1,4}\b))*[). ]*$"
_GROUPED_NUMBER = r"^[0-9]{1,2}(?:[,\s'’][0-9]{3}){1,2}$"
# Hadith numbers have at most five digits, so `272,273` is two numbers and `1,200` is one.
_AMBIGUOUS_NUMBER = r"^[1-9][0-9]?\.[0-9]{3}$"


def normalize_labels(values: pl.Series) -> pl.Series:
    """Return labels with ASCII digits, and without `#`, `No.`, `.0` or a thousands separator."""
    text = values.cast(pl.String).str.normalize("NFKC").str.replace_many(_DIGITS)
    text = text.str.strip_chars(" \t\u200e\u200f").replace(_MISSING_LABELS, None)
    text = text.str.replace(r"(?i)^(?:#|no\.?|\(|\[)\s*", "")
    text = text.str.replace(r"^([0-9,]+?)(?:[.,]00?|[.)\]])$", "$1")
    label = pl.col("label")
    is_grouped = label.str.contains(_GROUPED_NUMBER)
    ungrouped = pl.when(is_grouped).then(label.str.replace_all("[^0-9]", "")).otherwise(label)
    return text.to_frame("label").select(ungrouped).to_series()


def are_labels(values: pl.Series) -> bool:
    """Return whether a column consists mostly of labels."""
    labels = normalize_labels(values)
    return 2 * labels.str.contains(_LABEL).sum() >= labels.count() > 0


def parse_labels(values: pl.Series, locate: Callable[[int], str]) -> tuple[pl.Series, pl.Series]:
    """Return each row's label, and its leading integer, which is null if it has none."""
    numbers = values.cast(pl.String).cast(pl.Int64, strict=False)
    if numbers.null_count() == values.null_count():
        return numbers.cast(pl.String), numbers
    labels = normalize_labels(values)
    if (is_ambiguous := labels.str.contains(_AMBIGUOUS_NUMBER)).any():
        row_index = is_ambiguous.arg_true()[0]
        raise InputError(
            f"column {quote_value(values.name)} holds {quote_value(values[row_index])}, in which "
            "the dot may separate thousands or the parts of a label. Write 1200 for the number, "
            "or 1/200 for the label.",
            value=values[row_index],
            location=locate(row_index),
        )
    return labels, labels.str.extract(r"^([0-9]{1,9})(?:[^0-9]|$)").cast(pl.Int64)
