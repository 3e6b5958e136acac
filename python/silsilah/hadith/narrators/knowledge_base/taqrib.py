"""Parses the entries of Ibn Hajar's Taqrib al-Tahdhib."""

import re

import polars as pl

from silsilah.hadith.narrators.knowledge_base.dictionaries import Source, load_entries
from silsilah.hadith.narrators.knowledge_base.headings import (
    format_heading,
    parse_heading,
    split_heading,
)
from silsilah.hadith.narrators.names.parts import build_parts_column

BOOK_MARK = "(?:ع|4|خت?|مق?|د|ت|س|ق|بخ|عخ|ر|ي|مد|صد|خد|قد|ف|ل|كد|تم|عس|كن|فق|سي|ص|تمييز)"
"""A regex for the abbreviations with which Ibn Hajar lists the books that cite a narrator."""
TYPICAL_DEATH = dict(enumerate([50, 80, 105, 120, 135, 145, 160, 185, 205, 235, 255, 280], 1))
"""The year (AH) about which the narrators of each of the twelve layers died."""

_ORDINALS = "الأولى الثانية الثالثة الرابعة الخامسة السادسة السابعة الثامنة التاسعة العاشرة"
_LAYERS = {
    "الحادية عشرة": 11,
    "الثانية عشرة": 12,
    **{word: number for number, word in enumerate(_ORDINALS.split(), 1)},
}
_NUMBERS = {
    stem: value
    for value, stems in {
        **dict(enumerate(["إحد احد", "اثن ثنت", "ثلاث", "أربع اربع", "خمس", "ست", "سبع"], 1)),
        **{8: "ثمان", 9: "تسع", 10: "عشر", 100: "مائة مئة", 200: "مائتين مئتين", 300: "ثلاثمائة"},
        **{400: "أربعمائة", 500: "خمسمائة", 600: "ستمائة", 700: "سبعمائة"},
    }.items()
    for stem in stems.split()
}
_NUMBER = re.compile(rf"و?(?:ال)?({'|'.join(sorted(_NUMBERS, key=len, reverse=True))})(\w*)")
_DEATH = re.compile(r"(?:مات|قتل|استشهد|توفي)\w? (?:\w+ ){0,4}?سنة (?!واحدة)(.*)")
# In "the year three or four and twenty", only the last alternative is written in full.
_FIRST_ALTERNATIVE = re.compile(r"سنة (?:\w+ (?:أو|وقيل|ويقال) (?:سنة )?)+(?=\w+ (?:و\w+ين|عشرة))")


def read_taqrib() -> pl.DataFrame:
    """Return the entries of the Taqrib, as `parse_taqrib_entries` does."""
    entries = load_entries(Source.TAQRIB).select("section", "entry", "is_woman", "text")
    return parse_taqrib_entries(entries)


def parse_taqrib_entries(entries: pl.DataFrame) -> pl.DataFrame:
    """Add the name, parts, verdict and book marks that are in the column `text`."""
    text, marks = pl.col("text"), rf"(?: {BOOK_MARK})*$"
    entries = entries.with_columns(text.str.replace(r"(?s)\n.*", ""))
    bodies = entries["text"].str.replace(marks, "").to_list()
    headings = [split_heading(body) for body in bodies]
    names = (parse_heading(words, body) for (words, _), body in zip(headings, bodies, strict=True))
    return entries.with_columns(
        build_parts_column(names),
        name=pl.Series([format_heading(words) for words, _ in headings]),
        verdict=pl.Series([verdict for _, verdict in headings]),
        marks=text.str.extract(marks, 0).str.extract_all(r"\S+"),
    )


def extract_layer(text: pl.Expr, prefix: str = r"\bمن (?:\w+ ){0,2}?") -> pl.Expr:
    """Return the layer (tabaqa), from 1 to 12, whose ordinal follows the regex `prefix`."""
    ordinal = text.str.extract(rf"{prefix}({'|'.join(_LAYERS)})\b")
    return ordinal.replace_strict(_LAYERS, default=None, return_dtype=pl.Int8)


def parse_death_year(text: str, layer: int | None = None) -> int | None:
    """Return the year of death in `text`. An omitted century is inferred from `layer`."""
    text = re.sub(r"\b(ثلاث|أربع|خمس|ست|سبع) ما?ئة", r"\1مائة", text)
    match = _DEATH.search(_FIRST_ALTERNATIVE.sub("سنة ", text))
    year = 0
    for word in re.findall(r"\w+|[.،]", match[1]) if match else []:
        if word.isdigit():
            year = year or int(word)
            break
        if (number := _NUMBER.fullmatch(word)) is None:
            break
        value = _NUMBERS[number[1]]
        is_tens = number[2] in ("ين", "ون") and value > 2
        year += (20 if value == 10 else value * 10) if is_tens else value
    if not year or year >= 100 or layer is None or layer <= 2:
        return year or None
    return min((year, year + 100, year + 200), key=lambda full: abs(full - TYPICAL_DEATH[layer]))
