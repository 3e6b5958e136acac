"""A user's own identifications, which override the model's."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import polars as pl

from silsilah.errors import InputError, ParameterError, SilsilahWarning, quote_value
from silsilah.hadith.catalog import match_book
from silsilah.hadith.narrators.knowledge_base.table import load_people
from silsilah.hadith.narrators.linker.mentions import NIL, compute_form, compute_forms
from silsilah.hadith.narrators.search import find_narrators
from silsilah.storage.atomic import FilePath
from silsilah.tables import read_table

FORMAT_VERSION = "1"

_REQUIRED_COLUMNS = ("name", "narrator")
# In ascending precedence: a row that names the hadith overrides any that does not.
_CONDITIONS = ("book", "teacher", "student", "number")
_NAME_COLUMNS = ("name", "teacher", "student")
_COLUMNS = (*_REQUIRED_COLUMNS, *_CONDITIONS, "note", "format")
_COMMENT_COLUMN = re.compile(
    r"(?:note|remark|comment|reason|source)s?|catatan|keterangan", re.IGNORECASE
)
_LINE_COLUMN = "\n"  # No header can hold this name.
_NIL_WORDS = ("none", "unknown")
_MAX_SUGGESTION_QUERY_LENGTH = 200
_MAX_REPORTED_ROWS = 10


@dataclass(frozen=True)
class Correction:
    """`conditions` holds the value that a link must have for name, and for any other column."""

    conditions: dict[str, str]
    narrator: int
    name: str
    """The name as the file gives it."""
    path: str
    line: int


def read_corrections(path: FilePath) -> list[Correction]:
    """Read and validate a table of corrections."""
    if not isinstance(path, str | PathLike):
        raise ParameterError(
            f"`corrections` must be the path of a file, not {type(path).__name__}.",
            parameter="corrections",
        )
    table = read_table(path, _COLUMNS, line_column=_LINE_COLUMN)
    _validate_columns(table.drop(_LINE_COLUMN).columns, path)
    corrections: dict[tuple[tuple[str, str], ...], Correction] = {}
    for row in table.cast(pl.String).iter_rows(named=True):
        line = int(row[_LINE_COLUMN])
        try:
            conditions, narrator = _parse_conditions(row), _parse_narrator(row["narrator"])
            correction = Correction(conditions, narrator, row["name"], str(path), line)
            earlier = corrections.setdefault(tuple(conditions.items()), correction)
            if earlier.narrator != narrator:
                raise InputError(
                    f"line {earlier.line} gives {quote_value(row['name'])} another narrator under "
                    "the same conditions. Remove one, or add a condition."
                )
        except InputError as error:
            raise error.with_location(f"{path}, line {line}") from None
    return list(corrections.values())


def match_corrections(links: pl.DataFrame, corrections: Sequence[Correction]) -> pl.Series:
    """Return the user's narrator for each link: an id, `NIL` for no one, or else null.

    `links` is sorted by row, chain and position. A correction that matches no link is reported in
    a warning.
    """
    links = links.with_columns(compute_forms(links[column]) for column in ("name", "written"))
    books = links["book"]
    spellings = pl.struct("name", "written")
    links = links.select(
        "number",
        link=pl.int_range(pl.len()),
        name=spellings,
        teacher=spellings.shift(1).over("row", "chain"),
        student=spellings.shift(-1).over("row", "chain"),
        book=books.replace({book: _normalize_book(book) for book in books.drop_nulls().unique()}),
    )
    groups: dict[tuple[str, ...], list[dict[str, object]]] = {}
    for correction in corrections:
        row = {**correction.conditions, "narrator": correction.narrator, "line": correction.line}
        groups.setdefault(tuple(correction.conditions), []).append(row)
    narrators = pl.repeat(None, len(links), dtype=pl.Int64, eager=True)
    matched_lines: set[int] = set()
    for keys in sorted(groups, key=lambda keys: [key in keys for key in _CONDITIONS[::-1]]):
        variants = links
        for key in (key for key in _NAME_COLUMNS if key in keys):
            variants = pl.concat(
                variants.with_columns(pl.col(key).struct[field].alias(key))
                for field in ("name", "written")
            )
        matches = variants.join(pl.DataFrame(groups[keys]), on=keys, maintain_order="left")
        matched_lines.update(matches["line"].unique())
        matches = matches.unique("link", keep="last")
        narrators.scatter(matches["link"], matches["narrator"])
    _warn_unmatched([row for row in corrections if row.line not in matched_lines])
    return narrators


def _warn_unmatched(corrections: Sequence[Correction]) -> None:
    if not corrections:
        return
    rows = [
        f"line {row.line} ({quote_value(row.name)})" for row in corrections[:_MAX_REPORTED_ROWS]
    ]
    if len(corrections) > len(rows):
        rows.append(f"and {len(corrections) - len(rows):,} more")
    warnings.warn(
        f"{corrections[0].path}: no link matches the correction on {', '.join(rows)}. Give each "
        "name, teacher and student as the chains show it.",
        SilsilahWarning,
        stacklevel=4,
    )


def _validate_columns(columns: Sequence[str], path: FilePath) -> None:
    layout = f"It needs name and narrator, and may have {', '.join(_COLUMNS[2:])}."
    for column in _REQUIRED_COLUMNS:
        if column not in columns:
            raise InputError(f'{path} has no column "{column}". {layout}', value=column)
    for column in columns:
        # Ignoring a misspelt condition would widen its correction to every link.
        if column not in _COLUMNS and not _COMMENT_COLUMN.fullmatch(column):
            message = f"{path} has an unknown column, {quote_value(column)}. {layout}"
            raise InputError(message, value=column)


def _parse_conditions(row: dict[str, str | None]) -> dict[str, str]:
    if row.get("format") not in (None, FORMAT_VERSION):
        raise InputError(f"format {quote_value(row['format'])} is not known. Upgrade silsilah.")
    if row["name"] is None:
        raise InputError("the name is empty. Give it as the chains show it.")
    conditions = {}
    for key in ("name", *_CONDITIONS):
        if (value := row.get(key)) is None:
            continue
        if key == "book":
            conditions[key] = _normalize_book(value)
        elif key == "number":
            if (number := _parse_integer(value)) is None or row.get("book") is None:
                raise InputError(
                    f"number {quote_value(value)} names no hadith. "
                    "Give a whole number, and its book."
                )
            conditions[key] = str(number)
        elif form := compute_form(value):
            conditions[key] = form
        else:
            raise InputError(
                f"{key} {quote_value(value)} is no name. Give it as the chains show it."
            )
    return conditions


def _normalize_book(name: str) -> str:
    return match_book(name) or name.casefold()


def _parse_integer(text: str) -> int | None:
    digits = text.removeprefix("#").removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _parse_narrator(text: str | None) -> int:
    advice = 'Give an id, as "silsilah hadith narrator NAME" shows it, or the word none.'
    if text is None:
        raise InputError(f"the narrator is empty. {advice}")
    if text.casefold() in _NIL_WORDS:
        return NIL
    narrator = _parse_integer(text.rpartition(" #")[2])
    if narrator is None:
        similar = find_narrators(text[:_MAX_SUGGESTION_QUERY_LENGTH], limit=3)
        if choices := [f"{person} for {name}" for person, name in similar["id", "name"].rows()]:
            advice = f"Give one, such as {', '.join(choices)}."
    elif load_people()["source"].slice(narrator, 1).count():
        return narrator
    raise InputError(f"narrator {quote_value(text)} is not an id in the register. {advice}")
