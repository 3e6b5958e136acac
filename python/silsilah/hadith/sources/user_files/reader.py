"""Reading a user's own hadith from a file."""

import re
from collections.abc import Callable
from pathlib import Path

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, ParameterError
from silsilah.hadith.catalog import get_core_books, match_book
from silsilah.hadith.languages import ARABIC, INDONESIAN, detect_language, get_language
from silsilah.hadith.schema import TEXT_COLUMNS
from silsilah.hadith.sources.books import label_lidwa_texts
from silsilah.hadith.sources.user_files import labels, layouts
from silsilah.hadith.sources.user_files.plain_text import split_plain_text
from silsilah.hadith.sources.user_files.text_columns import (
    HEADINGS,
    extract_text,
    find_columns,
    is_data_row,
)
from silsilah.tables import InputFile, InputSource

_TEXT_EXTENSIONS = ("txt", "text", "md", "markdown", "completed", "inprogress", "")
_FORMATS = tables.READABLE_FORMATS | dict.fromkeys(_TEXT_EXTENSIONS, "txt")
_OPENITI_VERSION = re.compile(r"-[a-z]{3}\d$")
_LINE_COLUMN, _SHEET_COLUMN = "\0line", "\0sheet"
_HADITH_API_COLUMNS = {"number", "arab", "id", _LINE_COLUMN}
_ALL_HEADINGS = [heading for headings in HEADINGS.values() for heading in headings]
_SCRIPT_SAMPLE_LENGTH = 80


def read(
    path: InputSource,
    language: str | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    text_column: str | None = None,
) -> pl.DataFrame:
    """A file's hadith: book, number, theme, language, text, citation, and its other columns.

    The file is a table (CSV, TSV, XLSX, Parquet, JSON or JSON Lines), plain text, OpenITI mARkdown
    or a book of hadith-db. `path` may also be "-" or a file object. `text_column` (a name, or a
    position from 1) settles which column holds the hadith, and `sheet` which worksheet (a name, or
    "all"). `encoding` defaults to UTF-8. `language` chooses where a file has several, and is then
    the language of every row; by default Arabic is preferred, and each row's language is detected.

    Without a `book` column, the book is the file's name. `number` is the leading integer of the
    file's own label, and `citation` keeps the label, as in `myfile:8a`.
    """
    language = None if language is None else get_language(language).name
    file = tables.open_input(path, encoding)
    is_openiti = bool(_OPENITI_VERSION.search(file.suffix))
    format = "txt" if is_openiti else tables.choose_format(file, None, _FORMATS)
    table, format = _read_table(file, format, sheet, text_column)
    if table.is_empty():
        raise InputError("the file holds no hadith. Add some, or name another.", location=file.name)
    is_hadith_api = format == "json" and set(table.columns) == _HADITH_API_COLUMNS
    table = tables.rename_expected_columns(table, _ALL_HEADINGS)
    table = extract_text(table, language, text_column, file.name)
    unit = {"json": "record", "parquet": "row", "xlsx": "row", "txt": "hadith"}.get(format, "line")

    def locate(row_index: int) -> str:
        sheet_name = f", sheet {table[_SHEET_COLUMN][row_index]}" if format == "xlsx" else ""
        return f"{file.name}{sheet_name}, {unit} {table[_LINE_COLUMN][row_index]}"

    file_name = Path(file.name).name
    stem = Path(file_name.removesuffix(".gz")).stem if not is_openiti else file_name
    label_values, numbers = labels.parse_labels(_get_label_column(table), locate)
    # Only hadith-api's files are known to have Lidwa's numbers.
    if is_hadith_api and (book := match_book(stem)) in get_core_books() and not text_column:
        texts = table.select("text", number=numbers)
        name = INDONESIAN.name if language == INDONESIAN.name else ARABIC.name
        return label_lidwa_texts(texts, str(book), name).select(TEXT_COLUMNS)
    books = _normalize_books(_get_column(table, "book"))
    # `bukhari:8` would be taken for a standard citation, which the file's own number is not.
    prefix = pl.lit(f"{stem}{file.suffix or '.txt'}" if match_book(stem) else stem)
    if books.n_unique() > 1:
        prefix = pl.concat_str(prefix, books, separator="/", ignore_nulls=True)
    replaced = [tables.find_column(table.columns, name) or name for name in TEXT_COLUMNS]
    return table.select(
        books.fill_null(file_name).alias("book"),
        numbers.alias("number"),
        _get_column(table, "theme").alias("theme"),
        (pl.lit(language) if language else _get_languages(table, locate)).alias("language"),
        "text",
        pl.coalesce(_get_column(table, "citation"), prefix + ":" + label_values).alias("citation"),
        pl.exclude(*TEXT_COLUMNS, *replaced, _LINE_COLUMN, _SHEET_COLUMN),
    )


def _read_table(
    file: InputFile, format: str, sheet: str | None, text_column: str | None
) -> tuple[pl.DataFrame, str]:
    """Return the file's rows, and its format once the content of a text file is known."""
    if format == "txt":
        document = file.decode()
        format = _detect_text_format(document, text_column)
    tables.check_sheet_option(file, format, sheet)
    if format == "json":
        table = layouts.convert_json(file)
    elif format != "txt":
        expected = [*([str(text_column)] if text_column else []), *_ALL_HEADINGS]
        table = tables.read_table(
            file,
            expected,
            format=format,
            sheet=sheet,
            line_column=_LINE_COLUMN,
            sheet_column=_SHEET_COLUMN,
            is_data_row=is_data_row,
        )
        return table, format
    elif layouts.is_openiti(document):
        table = layouts.convert_openiti(document)
    elif layouts.is_hadith_db(document):
        table = layouts.convert_hadith_db(document)
    else:
        table = split_plain_text(document)
    return table.with_columns(pl.int_range(1, pl.len() + 1).alias(_LINE_COLUMN)), format


def _detect_text_format(document: str, text_column: str | None) -> str:
    """Recognize JSON or a table in a pipe or a `.txt` file, such as Excel's Unicode text."""
    if re.match(r'\s*(?:\{\s*"|\[\s*[{"])', document):
        return "jsonl" if re.match(r"\s*\{.*\}\s*\n\s*\{", document) else "json"
    if layouts.is_hadith_db(document):
        return "txt"
    first_line = document.lstrip()[:1000].partition("\n")[0]
    keys = set(map(tables.normalize_column_name, re.split(r"[,;\t|]", first_line)))
    has_heading = keys & set(map(tables.normalize_column_name, _ALL_HEADINGS))
    is_table = text_column or (has_heading and len(keys) > 1) or re.match(r'"?\d+"?,"', first_line)
    return "csv" if is_table or keys == {"text"} else "txt"


def _get_column(table: pl.DataFrame, kind: str) -> pl.Series:
    """Return the first column with a heading of `kind` as text, or nulls if there is none."""
    names = find_columns(table, kind)
    values = table[names[0]] if names else pl.repeat(None, len(table), eager=True).alias(kind)
    return values.cast(pl.String)


def _get_label_column(table: pl.DataFrame) -> pl.Series:
    """In a table with no header, a first column of numbers is the hadith's number."""
    if "column_1" in table.columns and not find_columns(table, "number"):
        has_header = any(not re.fullmatch(r"column_\d+|text|\0.*", name) for name in table.columns)
        if not has_header and labels.are_labels(table["column_1"]):
            return table.drop_in_place("column_1")
    return _get_column(table, "number")


def _normalize_books(names: pl.Series) -> pl.Series:
    return names.replace({name: match_book(name) or name for name in names.drop_nulls().unique()})


def _get_languages(table: pl.DataFrame, locate: Callable[[int], str]) -> pl.Series:
    """Return the `language` column, and the detected language of each row that has none."""
    languages = _get_column(table, "language")
    names = {}
    for value in languages.drop_nulls().unique(maintain_order=True):
        try:
            names[value] = get_language(value).name
        except ParameterError as error:
            raise error.with_location(locate((languages == value).arg_true()[0])) from None
    languages = languages.replace(names)
    if not languages.has_nulls():
        return languages
    # Detection is slow, and a text that starts without Latin letters does not need it.
    has_latin = table["text"].str.contains(f"^[^A-Za-z]{{0,{_SCRIPT_SAMPLE_LENGTH}}}[A-Za-z]")
    rows = (languages.is_null() & has_latin).arg_true()
    if rows.is_empty():
        return languages.fill_null(ARABIC.name)
    detected = table.select(detect_language(pl.col("text").gather(rows))).to_series()
    return languages.scatter(rows, detected).fill_null(ARABIC.name)
