"""Patterns as text, and back: `<{A,B},{C}>`."""

import json
import re

import polars as pl

from silsilah import _core
from silsilah.errors import SilsilahError, quote_value

_ITEM = r'"(?:[^"\\]|\\.)*"|[^,{}<>"]+'
_ELEMENT = rf"\{{\s*+(?:{_ITEM})\s*+(?:,\s*+(?:{_ITEM})\s*+)*\}}"


def labels(patterns: pl.Series) -> pl.Series:
    """The label of each pattern in a column of `List(List(item))`."""
    items = getattr(getattr(patterns.dtype, "inner", None), "inner", pl.Null())
    if not items.is_integer():
        patterns = patterns.cast(pl.List(pl.List(pl.String)))
    return pl.Series(_core.labels(patterns.rechunk().to_frame())).alias(patterns.name)


def parse_label(label: str) -> list[list[str]]:
    """The elements of a label. Spaces around an item are dropped unless it is quoted."""
    if re.fullmatch(rf"\s*<\s*{_ELEMENT}(?:\s*,\s*{_ELEMENT})*\s*>\s*", label):
        try:
            return [
                [
                    json.loads(item) if item.startswith('"') else item.strip()
                    for item in re.findall(_ITEM, element)
                    if item.strip()
                ]
                for element in re.findall(_ELEMENT, label)
            ]
        except json.JSONDecodeError:
            pass
    raise SilsilahError(
        f"{quote_value(label)} is no pattern. Write it as <{{A}},{{B,C}}>: A, then B and C "
        "together."
    )
