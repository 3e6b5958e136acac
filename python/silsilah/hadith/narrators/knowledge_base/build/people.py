"""Merges Lidwa, the Taqrib, AR-Sanad, the Lisan and the Ta'jil into one table of people."""

from collections import Counter

import polars as pl

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.narrators.knowledge_base import lidwa
from silsilah.hadith.narrators.knowledge_base.build import dates, taqrib_matching
from silsilah.hadith.narrators.knowledge_base.build.ar_sanad_matching import match_ar_sanad
from silsilah.hadith.narrators.knowledge_base.build.cleaning import (
    clean_lidwa_people,
    is_disputed_companion,
)
from silsilah.hadith.narrators.knowledge_base.build.mudallisun import match_mudallis_tiers
from silsilah.hadith.narrators.knowledge_base.build.places import find_place
from silsilah.hadith.narrators.knowledge_base.build.scoring import gather_rows
from silsilah.hadith.narrators.knowledge_base.build.statements import summarize_ranks
from silsilah.hadith.narrators.knowledge_base.chains import correct_appearances, teaching
from silsilah.hadith.narrators.knowledge_base.dictionaries import Source
from silsilah.hadith.narrators.knowledge_base.headings import is_female_name
from silsilah.hadith.narrators.knowledge_base.shipped import MANUAL_JOINS_PATH, read_shipped_table
from silsilah.hadith.narrators.knowledge_base.taqrib import read_taqrib
from silsilah.hadith.narrators.names.latin import NameTransliterator, split_latin_words
from silsilah.hadith.narrators.names.parts import merge_parts
from silsilah.hadith.schema import Rank
from silsilah.hadith.sources import GAP, UNNAMED

AR_SANAD_ID_OFFSET = 10_000
"""Added to AR-Sanad's id for a person whom Lidwa lacks, so that ids do not depend on matching."""
LISAN_ID_OFFSET = 30_000
"""Added to the entry number for a person whom only the Lisan has."""

_LATIN_FEMALE_NAME = r"(?i)^(?:umm[ui]|ibnatu|imra|[jw]\w*d+ah \(|ukht|[ak]\w+ah \(bibi)|^\S+ binti"
_LIFESPANS = (20, 125)


def build_lidwa_people(
    narrators: pl.DataFrame,
) -> tuple[pl.DataFrame, Counter[str], dict[str, str]]:
    """Return Lidwa's people joined to the Taqrib, word counts, and each Latin word's reading."""
    entries = taqrib_matching.add_taqrib_facts(read_taqrib())
    people = lidwa.read_lidwa_people()
    word_counts = taqrib_matching.count_words(entries["parts"])
    known_words: dict[str, str] = {}
    # The first pass matches by sound alone, and shows how each Latin word is to be read.
    for is_first_pass in (True, False):
        transliterator = NameTransliterator(word_counts, known_words)
        people = people.with_columns(lidwa.parse_lidwa_names(people, transliterator))
        matched = taqrib_matching.match_taqrib(people, entries)
        if is_first_pass:
            known_words = taqrib_matching.learn_known_words(
                people, matched["parts"], transliterator
            )
    rows = {entry: row for row, entry in enumerate(entries["entry"])}
    sections = {section: row for row, section in enumerate(entries["section"])}
    assigned = {
        row: sections[section]
        for row, section in enumerate(matched["section"])
        if section is not None
    }
    manual = {
        person - 1: rows[entry] for person, entry in _read_manual_joins("taqrib_entry").items()
    }
    matched = gather_rows(entries, _override_pairs(assigned, manual), len(people))
    word_counts += taqrib_matching.count_words(narrators["parts"])
    transliterator = NameTransliterator(word_counts, known_words)
    names = people.select(pl.concat_str(lidwa.NAME_COLUMNS, separator=" ", ignore_nulls=True))
    readings = {
        latin: " ".join(transliterator.convert_word(latin))
        for name in names.to_series()
        for latin in split_latin_words(name)
    }
    people = people.with_columns(lidwa.parse_lidwa_names(people, transliterator))
    people = people.hstack(matched.select(pl.all().name.prefix("taqrib_")))
    people = clean_lidwa_people(people, lidwa.read_lidwa_verdicts()).with_columns(
        correct_appearances(people),
        parts=merge_parts("taqrib_parts", "parts"),
        woman=pl.coalesce("taqrib_is_woman", pl.col("full_name").str.contains(_LATIN_FEMALE_NAME)),
    )
    people = people.with_columns(match_mudallis_tiers(people))
    return people.filter(~pl.col("id").is_in([GAP, UNNAMED])), word_counts, readings


def add_ar_sanad_people(
    people: pl.DataFrame, narrators: pl.DataFrame, pinned_ids: pl.Series
) -> pl.DataFrame:
    """Join `people` to `narrators`, and append the rest. `pinned_ids` are never merged."""
    rows = pl.all().replace_strict(people["id"], pl.int_range(len(people), eager=True))
    links = teaching().select("teacher", "student").unique().select(rows)
    pairs = match_ar_sanad(people, links, narrators).filter(
        "is_accepted", ~(pl.col("target") + AR_SANAD_ID_OFFSET).is_in(pinned_ids.implode())
    )
    facts = narrators.select(
        "ar_sanad_id",
        "full_arabic",
        "parts",
        "rank",
        "layer",
        "born",
        "died",
        "died_about",
        "woman",
        place=find_place(pl.col("living_city"), pl.col("nisba")),
        died_in=find_place(pl.col("death_city")),
        is_disputed_companion=is_disputed_companion(
            pl.concat_str("ibn_hajar_verdict", "tabaqa", separator=" ", ignore_nulls=True)
        ),
        has_verdict=pl.col("ibn_hajar_verdict").is_not_null(),
    )
    manual = {
        people["id"].to_list().index(person): target
        for person, target in _read_manual_joins("ar_sanad_id").items()
    }
    assigned = _override_pairs(dict(pairs.select("query", "target").iter_rows()), manual)
    joined = people.with_columns(gather_rows(facts, assigned, len(people)).to_struct("other"))
    other = pl.col("other").struct
    lidwa_people = joined.select(
        "id",
        "full_name",
        "mudallis",
        "woman",
        "taqrib_section",
        "taqrib_verdict",
        "taqrib_entry",
        "layer",
        "is_disputed_companion",
        other["ar_sanad_id"],
        other["born"],
        other["died_about"],
        *(pl.coalesce(name, other[name]) for name in ("rank", "died", "place", "died_in")),
        full_arabic=pl.coalesce("taqrib_name", other["full_arabic"]),
        parts=merge_parts("parts", other["parts"]),
        rank_source=pl.when(pl.col("rank").is_null())
        .then(pl.lit(Source.AR_SANAD))
        .when(pl.col("rank") == pl.col("taqrib_rank"))
        .then(pl.lit(Source.TAQRIB))
        .otherwise(pl.lit(Source.LIDWA)),
        is_in_taqrib=pl.col("taqrib_entry").is_not_null() | other["has_verdict"].fill_null(False),
        is_in_lidwa=True,
    )
    others = (
        facts.filter(~pl.col("ar_sanad_id").is_in(list(assigned.values())))
        .with_columns(
            id=pl.col("ar_sanad_id").cast(pl.Int64) + AR_SANAD_ID_OFFSET,
            rank_source=pl.lit(Source.AR_SANAD),
            is_in_lidwa=False,
        )
        .rename({"has_verdict": "is_in_taqrib"})
    )
    return pl.concat([lidwa_people, others], how="diagonal_relaxed")


def _read_manual_joins(column: str) -> dict[int, int]:
    return dict(read_shipped_table(MANUAL_JOINS_PATH).select("id", column).drop_nulls().iter_rows())


def _override_pairs(assigned: dict[int, int], manual: dict[int, int]) -> dict[int, int]:
    return {
        query: target for query, target in assigned.items() if target not in manual.values()
    } | manual


def assign_lisan_ids(
    entries: pl.DataFrame, statements: pl.DataFrame, pinned_ids: pl.Series
) -> pl.DataFrame:
    """Give an id of its own to each unmatched entry that has a verdict, and to `pinned_ids`."""
    new_id = pl.col("entry") + LISAN_ID_OFFSET
    is_criticised = pl.col("section").is_in(statements.drop_nulls("rank")["section"].implode())
    is_repeat = pl.col("text").str.contains("^مكرر") | ~pl.col("entry").is_first_distinct()
    is_new = (is_criticised & pl.col("narrator").is_null()) | new_id.is_in(pinned_ids.implode())
    return entries.with_columns(
        narrator=pl.when(is_new & ~is_repeat).then(new_id).otherwise("narrator")
    )


def add_lisan_people(
    people: pl.DataFrame, entries: pl.DataFrame, statements: pl.DataFrame
) -> pl.DataFrame:
    """Append the people of the Lisan alone, and rank the unranked by their `statements`."""
    new_people = entries.filter(pl.col("narrator") >= LISAN_ID_OFFSET).select(
        "parts",
        id="narrator",
        full_arabic="name",
        lisan_name="name",
        woman=pl.col("is_woman") | is_female_name(pl.col("name")),
        died=pl.when(pl.col("year") >= 100).then("year"),
    )
    sources = statements.drop_nulls("rank").group_by("narrator").agg(new_source=pl.min("source"))
    ranks = summarize_ranks(statements).rename({"rank": "new_rank"}).join(sources, on="narrator")
    return (
        pl.concat([people, new_people], how="diagonal_relaxed")
        .join(ranks, left_on="id", right_on="narrator", how="left", maintain_order="left")
        .with_columns(
            rank=pl.coalesce("rank", "new_rank"),
            rank_source=pl.when(pl.col("rank").is_null())
            .then("new_source")
            .otherwise("rank_source"),
        )
        .drop("new_rank", "new_source")
    )


def rank_compilers(people: pl.DataFrame) -> pl.DataFrame:
    """Rank as trustworthy the catalog's compilers on whom no source has a verdict."""
    compilers = [book.register_id for book in get_catalog().values() if book.register_id]
    is_unranked = pl.col("id").is_in(compilers) & pl.col("rank").is_null()
    return people.with_columns(
        rank=pl.when(is_unranked).then(Rank.TRUSTWORTHY).otherwise("rank").cast(pl.Int8),
        rank_source=pl.when(is_unranked).then(pl.lit("catalog")).otherwise("rank_source"),
    )


def add_years(people: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Apply the catalog's years of the compilers, and add born_estimate and died_estimate."""
    compilers = {book.register_id: book for book in get_catalog().values() if book.register_id}
    years = {
        "born": {person: book.birth_year for person, book in compilers.items()},
        "died": {person: book.death_year for person, book in compilers.items()},
    }
    people = people.with_columns(
        *(
            pl.coalesce(
                pl.col("id").replace_strict(values, default=None, return_dtype=pl.Int16), name
            ).alias(name)
            for name, values in years.items()
        ),
        layer=pl.when(pl.col("rank") == Rank.COMPANION)
        .then(1)
        .when(pl.col("layer") > 1)
        .then("layer")
        .when(pl.col("layer") == 1)
        .then(2)
        .cast(pl.Int8),
    )
    known = people.select("id", "layer", died=pl.coalesce("died", "died_about"))
    people = people.with_columns(died_estimate=dates.estimate_death_years(known, links))
    lifespan = pl.col("died_estimate") - pl.col("born")
    people = people.with_columns(
        born=pl.when(lifespan.is_between(*_LIFESPANS).fill_null(True)).then("born")
    )
    return people.with_columns(born_estimate=dates.estimate_birth_year())
