"""Published layouts of hadith as tables: JSON dumps, OpenITI mARkdown and hadith-db."""

import re
from typing import Any

import polars as pl

from silsilah import tables
from silsilah.errors import InputError
from silsilah.hadith.languages import ARABIC, ENGLISH, detect_language
from silsilah.hadith.sources.hadith_db import clean_titles, parse_hadith_db, remove_markup
from silsilah.hadith.sources.openiti import parse_openiti
from silsilah.hadith.sources.user_files.plain_text import opens_isnad
from silsilah.tables import InputFile

_OPENITI_SIGNATURE = re.compile(r"\s*######OpenITI|(?:.*\n){0,200}?(?:#META#|#.*\n~~)")
_HADITH_DB_SIGNATURE = re.compile(r"\s*(?:collection|book|chapter|hadith)(?:_intro)?\|[^|\n]*\|")
_HADITH_DB_RECORD = re.compile(r"(?m)^hadith\|\d")
_LEADING_LABEL = r"^[*•°●(\[\s]*(\d{1,9}(?:\s?/\s?\d{1,4})?)\s*[-–—ـ.:)\]]*\s*"
_TRANSMISSION_TERM = r"(?:حدث|[أا]خبر)(?:نا|ني) "
_MAX_WRAPPER_DEPTH = 3
_SAMPLE_RECORDS = 50


def is_openiti(document: str) -> bool:
    """Return whether `document` starts as OpenITI mARkdown does."""
    return bool(_OPENITI_SIGNATURE.match(document))


def is_hadith_db(document: str) -> bool:
    """Return whether the lines of `document` are hadith-db's `kind|number|text`."""
    return bool(_HADITH_DB_SIGNATURE.match(document) and _HADITH_DB_RECORD.search(document))


def convert_hadith_db(document: str) -> pl.DataFrame:
    """Return number, theme (the kitab), text and section (the bab), without markup."""
    records = parse_hadith_db(document)
    languages = records.head(_SAMPLE_RECORDS).select(detect_language(pl.col("text"))).to_series()
    is_arabic = 2 * (languages == ARABIC.name).sum() > len(languages)
    return records.select(
        number="label",
        theme=clean_titles(records["section"], is_arabic),
        text=remove_markup(pl.col("text"), is_arabic),
        section=clean_titles(records["chapter"], is_arabic),
    )


def convert_openiti(document: str) -> pl.DataFrame:
    """Return number, theme and text. A hadith starts at a number, or at an isnad if none has one.

    Paragraphs between a heading and the next hadith are left out, unless they quote an isnad.
    """
    paragraphs = parse_openiti(document)
    text = pl.col("text")
    paragraphs = paragraphs.with_columns(
        number=text.str.extract(_LEADING_LABEL), text=text.str.replace(_LEADING_LABEL, "")
    )
    opens = pl.Series(map(opens_isnad, paragraphs["text"]), dtype=pl.Boolean)
    is_numbered = pl.col("number").is_not_null()
    is_title = text.str.contains(r"^[(\[ ]*(?:باب|كتاب|أبواب)\b") & (text.str.len_chars() < 300)
    # Some editions put a hadith's number in a heading of its own.
    is_heading = is_title | (
        pl.col("tag").str.starts_with("|") & ~(is_numbered & (opens | (text == "")))
    )
    paragraphs = paragraphs.with_columns(is_heading=is_heading, opens=opens)
    is_numbered &= ~pl.col("is_heading")
    if not paragraphs.select((is_numbered | pl.col("opens")).any()).item():
        starts = ~pl.col("is_heading")
    else:
        # An isnad continues a numbered hadith only directly after a bare number.
        starts = is_numbered | (
            pl.col("opens") & ~pl.col("is_heading") & (text.shift() != "").fill_null(True)
        )
    title = pl.when(pl.col("is_heading") & (text != "")).then(text.str.strip_chars("[]() "))
    return (
        paragraphs.with_columns(
            theme=title.forward_fill(),
            starts=starts,
            record=(starts | pl.col("is_heading")).cum_sum(),
        )
        .group_by("record", maintain_order=True)
        .agg(pl.first("number", "theme", "starts"), text)
        .filter(pl.col("starts") | text.list.join(" ").str.contains(_TRANSMISSION_TERM))
        .select("number", "theme", text.list.join(" ").str.strip_chars())
    )


def convert_json(file: InputFile) -> pl.DataFrame:
    """Return the list of hadith in a JSON document, which may be inside an object."""
    document = tables.parse_json(file)
    records = _find_records(document, depth=0)
    if records is None:
        raise InputError(
            'expected a list of hadith, such as [{"number": 1, "text": "..."}].', location=file.name
        )
    table = tables.convert_records(records, file.name)
    parts = [f"{ENGLISH.name}.{key}" for key in ("narrator", "text")]
    if all(table.schema.get(name) == pl.String for name in parts):  # hadith-json
        english = pl.concat_str(parts, separator=" ", ignore_nulls=True).str.strip_chars()
        table = table.with_columns(english.alias(ENGLISH.name)).drop(parts)
    if isinstance(document, dict) and "theme" not in table.columns:
        key, titles = _get_chapter_titles(document)
        if titles and key in table.columns and not table[key].dtype.is_nested():
            themes = table[key].cast(pl.String).replace_strict(titles, default=None)
            table = table.with_columns(theme=themes.replace("", None))
    return table


def _find_records(value: Any, depth: int) -> list[dict[str, Any]] | None:
    """Return the list of objects or strings that holds the most text."""
    if isinstance(value, list):
        if value and all(isinstance(each, str) for each in value):
            return [{"text": each} for each in value]
        return value if tables.is_record_list(value) else None
    if not isinstance(value, dict) or depth == _MAX_WRAPPER_DEPTH:
        return None
    if tables.is_record_list(value.get("hadiths")):
        return list(value["hadiths"])
    if any(isinstance(each, str) and opens_isnad(each) for each in value.values()):
        return [value]
    candidates = [records for each in value.values() if (records := _find_records(each, depth + 1))]
    hadith_lists = [records for records in candidates if _contains_isnad(records)]
    if len(hadith_lists) > 1:  # A list for each chapter or book.
        return [record for records in hadith_lists for record in records]
    return max(hadith_lists or candidates, key=_count_characters, default=None)


def _contains_isnad(records: list[dict[str, Any]]) -> bool:
    values = (value for record in records[:_SAMPLE_RECORDS] for value in record.values())
    return any(isinstance(value, str) and opens_isnad(value) for value in values)


def _count_characters(records: list[dict[str, Any]]) -> int:
    values = (value for record in records for value in record.values())
    return sum(len(value) for value in values if isinstance(value, str))


def _get_chapter_titles(document: dict[str, Any]) -> tuple[str, dict[str, str]]:
    """Return the column that holds each hadith's chapter id, and the title of each id."""
    match document:
        case {"chapters": list(chapters)}:  # hadith-json, by book
            pass
        case {"chapter": dict(chapter)}:  # hadith-json, by chapter
            chapters = [chapter]
        case {"metadata": {"sections": dict(titles)} | {"section": dict(titles)}}:  # fawazahmed0
            return "reference.book", {key: str(title) for key, title in titles.items()}
        case _:
            chapters = []
    return "chapterId", {
        str(chapter.get("id")): str(chapter.get(ARABIC.name) or chapter.get(ENGLISH.name) or "")
        for chapter in chapters
        if isinstance(chapter, dict)
    }
