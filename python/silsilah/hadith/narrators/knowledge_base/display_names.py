"""Chooses each person's short name in Arabic, English and Indonesian."""

import re

import polars as pl

from silsilah.hadith.narrators.knowledge_base.headings import SINGLE_NAME
from silsilah.hadith.narrators.knowledge_base.shipped import (
    DISPLAY_NAMES_PATH,
    RESPELLINGS_PATH,
    read_shipped_table,
)
from silsilah.hadith.narrators.knowledge_base.vocabulary import (
    convert_to_english,
    romanize_names,
)
from silsilah.hadith.text import Romanization

# The regex engine of Polars has no look-ahead.
_SINGLE_NAME = SINGLE_NAME.replace(r"(?!بن\b)", "")


def add_display_names(people: pl.DataFrame) -> pl.DataFrame:
    """Add name (Indonesian, unique), arabic, english and full_english.

    A customary name comes first, since Abu Hurayra is listed as Abd al-Rahman ibn Sakhr. Otherwise
    the short name is the given name and the father's, with a nisba if namesakes have it too.
    """
    customary = read_shipped_table(DISPLAY_NAMES_PATH).select("id", "name", "arabic")
    people = people.join(customary, on="id", how="left", maintain_order="left")
    people = people.with_columns(arabic=pl.coalesce("arabic", _shorten_arabic_name()))
    people = _add_indonesian_names(people)
    english = romanize_names(people["arabic"], Romanization.ENGLISH)
    full_english = romanize_names(people["full_arabic"], Romanization.ENGLISH)
    from_lidwa = convert_to_english(
        people.select(pl.when(pl.col("full_arabic").is_null()).then("full_name")).to_series()
    )
    people = people.with_columns(
        english=english.fill_null(from_lidwa), full_english=full_english.fill_null(from_lidwa)
    )
    return _apply_respellings(people)


def _shorten_arabic_name() -> pl.Expr:
    full_name = pl.col("full_arabic")
    short = full_name.str.extract(rf"^((?:أبي|{_SINGLE_NAME}) (?:بن|بنت) {_SINGLE_NAME})")
    nisba = full_name.str.strip_prefix(short).str.replace_all(
        rf"(?:بن|أبو|مولى) {_SINGLE_NAME}", ""
    )
    nisba = nisba.str.extract(r"\b(ال\w+(?:ي|ية))\b")
    known_as = pl.when(pl.col("source") != "lidwa").then("known_as")
    byname = (
        pl.when(known_as.str.starts_with("ال")).then(known_as).when(~short.is_unique()).then(nisba)
    )
    return (
        pl.when(known_as.str.starts_with("ابن ") & known_as.is_unique())
        .then(known_as)
        .when(short.is_not_null())
        .then(pl.concat_str(short, byname, separator=" ", ignore_nulls=True))
        .otherwise(full_name)
    )


def _add_indonesian_names(people: pl.DataFrame) -> pl.DataFrame:
    """Lidwa's people are named first, so that their names do not depend on the other sources."""
    name, full_name = pl.col("name"), pl.col("full_name")
    short = pl.coalesce(full_name.str.extract("^(.*? bin(?:ti)? .*?) bin "), full_name)
    romanized = [
        pl.when(full_name.is_null()).then(romanize_names(people[column], Romanization.INDONESIAN))
        for column in ("arabic", "full_arabic")
    ]
    for choice in (short, pl.concat_str(short, "nisba", separator=" "), full_name, *romanized):
        candidate = pl.coalesce(name, choice)
        people = people.with_columns(
            name=pl.coalesce(name, pl.when(candidate.is_unique()).then(candidate))
        )
    return people.with_columns(
        name=pl.coalesce(name, pl.format("{} ({})", pl.coalesce(short, romanized[0]), "id"))
    )


def _apply_respellings(people: pl.DataFrame) -> pl.DataFrame:
    rows = {person: row for row, person in enumerate(people["id"].to_list())}
    columns = {name: people[name].to_list() for name in ("english", "full_english")}
    respellings = read_shipped_table(RESPELLINGS_PATH).join(
        people, on="id", how="semi", maintain_order="left"
    )
    for person, usual, english in respellings.iter_rows():
        for names in columns.values():
            names[rows[person]] = re.sub(
                rf"(?<![\w']){usual}(?![\w'])", english, names[rows[person]]
            )
    return people.with_columns(pl.Series(name, values) for name, values in columns.items())
