"""Tables shaped like the paper's Table 1, read however their words are spelled."""

import re
import unicodedata

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, quote_value
from silsilah.hadith.schema import Grade
from silsilah.storage.atomic import FilePath

ANY = "Any"
CLASSES = tuple(grade.value for grade in Grade)
VALUES = {
    "link": ("True", "False"),
    "irregular": ("True", "False"),
    "defective": ("True", "False"),
    "reliability": ("True", "False", "Daeef", "Matrook", "Monker", "Liar"),
    "preservation": ("True", "False", "Poor"),
    "class": CLASSES,
}
ATTRIBUTES = tuple(name for name in VALUES if name != "class")

# "Grdae" is the paper's own misprint, which a copy of its table carries.
_HEADERS = {
    "link": ["link"],
    "irregular": ["irregular"],
    "defective": ["defective"],
    **{
        name: [name, f"grade of {name}", f"grdae of {name}", f"{name} grade"]
        for name in ("reliability", "preservation")
    },
    "class": ["class", "grade"],
}
# Each pattern is matched against a cell's letters and digits, in lower case and without accents.
_WEAK = "(dh?|dl|z)[ao]+[eiy]+f+|ضعيف"
_SPELLINGS = {
    "True": "true|t|yes|y|10?|ya|benar",
    "False": "false|f|no|n|00?|tidak|salah",
    "Poor": "poor",
    "Daeef": _WEAK,
    "Matrook": "matr[ou]+k|متروك",
    "Monker": "m[ou]ng?k[ae]r|منكر",
    "Liar": "liar|kad+[hz]*d?[hz]*a+b|كذاب",
    ANY: "any",
    "sahih": "sh?[ao]hh?[ie]+h|صحيح",
    "hasan": "hass?a[ae]?n|حسن",
    "daif": _WEAK,
    "mawdu": "m(a[uw]+|ou)(dh?|dl|z)[ou]+a?|موضوع",
}
_MISSING = ("", "null", "na", "nan", "none", "unknown", "missing")


def read_cases(source: FilePath | pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Return a training table's attributes, `class` and `line`, and its unused columns' names."""
    if isinstance(source, pl.DataFrame):
        table, location = source.with_columns(_line=pl.int_range(1, pl.len() + 1)), "the table"
    else:
        expected = [header for headers in _HEADERS.values() for header in headers]
        table, location = tables.read_table(source, expected, line_column="_line"), str(source)
    columns = _find_columns([name for name in table.columns if name != "_line"], location)
    unused = [name for name in table.columns if name not in {*columns.values(), "_line"}]
    table = table.select(line="_line", **{new: pl.col(old) for new, old in columns.items()})
    # The paper's table ends in rows of dots.
    table = table.filter(pl.any_horizontal(pl.col(*columns).cast(pl.String).str.contains(r"\w")))
    if table.is_empty():
        raise InputError(f"{location} has no rows below its header. Add a row for each hadith.")
    cases = table.select(
        "line", *(normalize_values(table[name], location, table["line"]) for name in columns)
    )
    if cases["class"].has_nulls():
        line = cases.filter(pl.col("class").is_null())["line"][0]
        raise InputError(
            f"{location}, line {line}: the class is missing. "
            f"Write one of {', '.join(CLASSES)}, or remove the row."
        )
    return cases, unused


def normalize_values(column: pl.Series, location: str, lines: pl.Series | None = None) -> pl.Series:
    """Return a column of `VALUES` in its canonical spelling, with null for missing values."""
    allowed = VALUES[column.name] + ((ANY,) if column.name in ATTRIBUTES else ())
    cells = column.cast(pl.String)
    canonical_values = {}
    for cell in cells.drop_nulls().unique(maintain_order=True):
        letters = ANY.lower() if cell == "*" else _extract_letters(cell)
        matches = [value for value in allowed if re.fullmatch(_SPELLINGS[value], letters)]
        is_other_number = re.search(r"\d", cell) and not re.fullmatch(r"[01]([.,]0)?", cell.strip())
        if is_other_number or not (matches or letters in _MISSING):
            line = "" if lines is None else f", line {lines.filter(cells == cell)[0]}"
            missing = ", or Null if it is unknown" if column.name in ATTRIBUTES else ""
            raise InputError(
                f"{location}{line}: {column.name} is {quote_value(cell)}. "
                f"Write one of {', '.join(allowed)}{missing}."
            )
        canonical_values[cell] = matches[0] if matches else None
    return cells.replace(canonical_values) if canonical_values else cells


def expand_any_values(cases: pl.DataFrame) -> pl.DataFrame:
    """Replace each row that says `Any` by one row for every value that it stands for."""
    for name in ATTRIBUTES:
        if name in cases.columns:
            expansions = pl.DataFrame({name: ANY, "value": VALUES[name]})
            cases = cases.join(expansions, on=name, how="left", maintain_order="left_right")
            cases = cases.with_columns(pl.coalesce("value", name).alias(name)).drop("value")
    return cases


def _find_columns(names: list[str], location: str) -> dict[str, str]:
    columns = {}
    for attribute, headers in _HEADERS.items():
        matches = [
            name for name in names if _extract_letters(name) in map(_extract_letters, headers)
        ]
        if len(matches) > 1:
            raise InputError(
                f"{location}: columns {quote_value(matches[0])} and {quote_value(matches[1])} "
                f"both give the {attribute}. Remove one of them."
            )
        if matches:
            columns[attribute] = matches[0]
    if "class" not in columns or len(columns) == 1:
        raise InputError(
            f'{location} needs a header with a column "class" and any of {", ".join(ATTRIBUTES)}. '
            f"Its columns are: {', '.join(map(quote_value, names[:12])) or 'none'}."
        )
    return columns


def _extract_letters(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in decomposed if c.isalnum() and unicodedata.category(c) != "Lm")
