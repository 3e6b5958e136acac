"""Choosing the column that holds the hadith, by its heading or by its content."""

import re
from collections.abc import Sequence

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, ParameterError, quote_value
from silsilah.hadith.languages import ARABIC, ENGLISH, INDONESIAN, detect_language
from silsilah.hadith.sources.user_files.plain_text import opens_isnad

# For each column, the headings that people give it, most likely first.
HEADINGS = {
    "text": ["text", "teks", "hadith text", "teks hadis", "النص", "نص الحديث"],
    ARABIC.name: [
        *("arab", "arabic", "arabic hadith", "arabic text", "text ar", "hadith arabic"),
        *("teks arab", "isi arab"),
    ],
    INDONESIAN.name: [
        *("bahasa", "indonesia", "indonesian", "terjemah", "terjemahan", "isi indonesia"),
    ],
    ENGLISH.name: ["english", "english hadith", "english text", "text en", "hadith english"],
    "hadith": ["hadith", "hadis", "hadits", "الحديث", "id"],
    "isnad": ["isnad", "sanad", "السند", "الإسناد"],
    "matn": ["matn", "matan", "المتن"],
    "number": [
        *("number", "no", "nomor", "hadith number", "hadith no", "id in book", "nomor hadis"),
        *("رقم", "الرقم", "رقم الحديث"),
    ],
    "book": ["book", "collection", "kitab", "الكتاب"],
    "theme": ["theme", "tema", "chapter", "bab", "الباب", "chapter arabic", "chapter english"],
    "language": ["language"],
    "citation": ["citation"],
}
_MIN_TEXT_WORDS = 5
_SAMPLE_ROWS = 200
_HEADING_WORD = re.compile(r"(?i)had[ie]+[ts]|te[kx]|mata?n|quot|kutip|\bisi\b|نص|حديث|متن|سند")


def is_data_row(cells: Sequence[str]) -> bool:
    """Return whether the non-blank `cells` of a row are a hadith's, and not headings."""
    if len(cells) == 1 and cells[0].startswith("# "):  # A comment.
        return False
    word_count = max(len(cell.split(maxsplit=_MIN_TEXT_WORDS)) for cell in cells)
    if word_count >= _MIN_TEXT_WORDS:
        return True
    if len(cells) == 1:  # A short quote.
        return word_count > 1 and not _HEADING_WORD.search(cells[0])
    return cells[0].isdigit()


def find_columns(table: pl.DataFrame, kind: str) -> list[str]:
    """Return the flat columns that have one of the headings of `kind`."""
    keys = set(map(tables.normalize_column_name, table.columns))
    names = (
        tables.find_column(table.columns, heading)
        for heading in HEADINGS[kind]
        if tables.normalize_column_name(heading) in keys
    )
    return [name for name in names if name is not None and not table[name].dtype.is_nested()]


def _get_sample(column: pl.Series) -> pl.Series:
    step = max(len(column) // _SAMPLE_ROWS, 1)
    sample = column.gather_every(step).cast(pl.String).drop_nulls()
    return sample.filter(sample != "")


def _holds_phrases(column: pl.Series) -> bool:
    return _get_sample(column).str.contains(r"\p{L}\p{M}*\s+\p{L}").any()


def extract_text(
    table: pl.DataFrame, language: str | None, text_column: str | None, file_name: str
) -> pl.DataFrame:
    """Return `table` with the hadith in a column named `text`."""
    if text_column is not None:
        return _rename_to_text(table, _resolve_text_column(table, text_column, file_name))
    preferred = language or ARABIC.name
    # In hadith-api's files `id` is the Indonesian text. Elsewhere it holds no phrases.
    kinds = [preferred, "text"] if language else ["text", preferred]
    kinds += ["hadith", ARABIC.name] if preferred == INDONESIAN.name else ["hadith"]
    for kind in kinds:
        for name in find_columns(table, kind):
            if kind in ("text", language) or _holds_phrases(table[name]):
                if name == "id" and preferred != INDONESIAN.name:
                    continue
                return _rename_to_text(table, name)
    isnads, matns = find_columns(table, "isnad"), find_columns(table, "matn")
    if isnads:
        text = pl.concat_str(isnads[:1] + matns[:1], separator=" ", ignore_nulls=True)
        return table.with_columns(text=text)
    return _rename_to_text(table, _infer_text_column(table, preferred, file_name))


def _rename_to_text(table: pl.DataFrame, name: str) -> pl.DataFrame:
    text = table[name].cast(pl.String).fill_null("")
    table = table.drop(name)
    if other := tables.find_column(table.columns, "text"):
        table = table.rename({other: f"original_{other}"})
    return table.with_columns(text=text)


def _resolve_text_column(table: pl.DataFrame, text_column: str, file_name: str) -> str:
    names = _get_visible_names(table)
    name = tables.find_column(names, str(text_column))
    if name is None and str(text_column).isdecimal() and 1 <= int(text_column) <= len(names):
        name = names[int(text_column) - 1]
    if name is None or table[name].dtype.is_nested():
        raise ParameterError(
            f"`text_column` is {quote_value(text_column)}, but the columns are {_list(names)}.",
            parameter="text_column",
            value=text_column,
            location=file_name,
        )
    return name


def _get_visible_names(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if not name.startswith("\0")]


def _list(names: list[str]) -> str:
    return ", ".join(map(quote_value, names[:20]))


def _infer_text_column(table: pl.DataFrame, language: str, file_name: str) -> str:
    """Choose the only column of prose, or else the only one in `language` or with isnads."""
    names = _get_visible_names(table)
    labelled = {name for kind in ("book", "theme") for name in find_columns(table, kind)}
    samples = {
        name: _get_sample(table[name])
        for name in names
        if table[name].dtype == pl.String and name not in labelled and _holds_phrases(table[name])
    }

    def is_prose(sample: pl.Series) -> pl.Series:
        return sample.str.count_matches(r"\S+") >= _MIN_TEXT_WORDS

    def is_in_language(sample: pl.Series) -> pl.Series:
        return pl.select(detect_language(pl.lit(sample)) == language).to_series()

    def has_isnad(sample: pl.Series) -> pl.Series:
        return pl.Series(map(opens_isnad, sample), dtype=pl.Boolean)

    for test in (is_prose, is_in_language, has_isnad):
        passing = {
            name: each for name, each in samples.items() if 2 * test(each).sum() >= len(each)
        }
        samples = passing or samples
    if len(samples) == 1:
        return next(iter(samples))
    cause = (
        f"the columns {_list(list(samples))} could each hold the hadith"
        if samples
        else f'no column holds hadith. The columns are {_list(names)}, and none is named "text"'
    )
    raise InputError(
        f"{cause}. Choose one with `text_column=NAME`.", parameter="text_column", location=file_name
    )
