"""Rebuilds the shipped tables of the register in place. Existing ids are preserved."""

from pathlib import Path

import polars as pl

from silsilah.hadith.catalog import get_catalog, get_core_books
from silsilah.hadith.narrators.criticism.terms import parse_verdicts
from silsilah.hadith.narrators.knowledge_base import shipped
from silsilah.hadith.narrators.knowledge_base.build import people as merging
from silsilah.hadith.narrators.knowledge_base.build import spellings, unheard
from silsilah.hadith.narrators.knowledge_base.build.ar_sanad_matching import read_ar_sanad_facts
from silsilah.hadith.narrators.knowledge_base.build.dates import (
    correct_birth_years,
    correct_death_years,
)
from silsilah.hadith.narrators.knowledge_base.build.entry_matching import (
    match_critical_entries,
    match_known_narrators,
    read_dictionary,
)
from silsilah.hadith.narrators.knowledge_base.build.mentions import MentionFinder
from silsilah.hadith.narrators.knowledge_base.build.statements import find_statements
from silsilah.hadith.narrators.knowledge_base.chains import teaching
from silsilah.hadith.narrators.knowledge_base.dictionaries import Source, load_entries
from silsilah.hadith.narrators.knowledge_base.forms import extract_forms, extract_links
from silsilah.hadith.narrators.knowledge_base.lidwa import IBN_HAJAR
from silsilah.hadith.sources import load_book

_PEOPLE_COLUMNS = (
    "id",
    "taqrib_section",
    "ar_sanad_id",
    "lisan_name",
    "woman",
    "rank",
    "rank_source",
    "layer",
    "born",
    "died",
    "born_estimate",
    "died_estimate",
    "place",
    "died_in",
    "mudallis",
    "verdict_english",
    "is_disputed_companion",
)
_STATEMENT_COLUMNS = (
    "narrator",
    "source",
    "section",
    "start",
    "length",
    "critic",
    "rank",
    "english",
    "is_implied",
)


_DOUBTED_CONFUSION = r"(?:يقال|قيل|حكى|لم يثبت)(?: \w+){0,4} اختلط|اختلط عليه|اختلطت"


def build_tables() -> dict[Path, pl.DataFrame]:
    """Return every generated table, by its path."""
    pinned_ids = pl.Series(dtype=pl.Int64)
    if shipped.PEOPLE_PATH.exists():
        pinned_ids = shipped.read_shipped_table(shipped.PEOPLE_PATH)["id"]
    narrators = read_ar_sanad_facts()
    people, word_counts, readings = merging.build_lidwa_people(narrators)
    people = merging.add_ar_sanad_people(people, narrators, pinned_ids)
    ids = people.select("id", "ar_sanad_id")
    links = extract_links(narrators, ids)
    people = correct_birth_years(correct_death_years(people, links), links)
    people = merging.add_years(people, links)
    finder = MentionFinder(people, extract_forms(narrators, ids), links)

    entries, statements = {}, []
    for source in (Source.LISAN, Source.TAJIL):
        table = read_dictionary(source)
        table = table.with_columns(match_critical_entries(table, people, finder, source))
        located = find_statements(table, is_punctuated=source is Source.LISAN)
        if source is Source.LISAN:
            table = merging.assign_lisan_ids(table, located, pinned_ids)
        entries[source] = table.drop_nulls("narrator")
        located = located.join(entries[source].select("section", "narrator"), on="section")
        statements.append(located.with_columns(source=pl.lit(source)))
    verdicts = pl.concat(statements).sort("narrator", "source", "section", "start")
    people = merging.add_lisan_people(people, entries[Source.LISAN], verdicts)
    people = merging.add_years(merging.rank_compilers(people), links).sort("id")
    people = people.with_columns(
        pl.col("is_disputed_companion").fill_null(False),
        rank_source=pl.when(pl.col("rank").is_not_null()).then("rank_source"),
    )
    people = people.with_columns(
        verdict_english=parse_verdicts(people["taqrib_verdict"])["english"]
    )
    if lost_ids := set(pinned_ids) - set(people["id"]):
        raise RuntimeError(f"the rebuilt register lacks the existing ids {sorted(lost_ids)[:10]}")

    texts = pl.concat(load_book(book, "arabic")["text"] for book in get_core_books())
    vocalizations = spellings.count_vocalizations(texts)
    display_names = shipped.read_shipped_table(shipped.DISPLAY_NAMES_PATH)["arabic"]
    written_names = pl.concat(
        [people["full_arabic"], display_names, narrators["shuhra"]]
    ).drop_nulls()
    return {
        shipped.PEOPLE_PATH: people.select(_PEOPLE_COLUMNS),
        shipped.STATEMENTS_PATH: verdicts.select(_STATEMENT_COLUMNS),
        shipped.UNHEARD_LINKS_PATH: _build_unheard_links(people, finder),
        shipped.CONFUSED_NARRATORS_PATH: _build_confused_narrators(people, finder),
        shipped.WORDS_PATH: spellings.build_word_table(word_counts, written_names, vocalizations),
        shipped.LATIN_WORDS_PATH: pl.DataFrame(
            sorted(readings.items()), ["latin", "word"], orient="row"
        ),
        shipped.RESPELLINGS_PATH: spellings.find_respellings(people, vocalizations),
    }


def _match_entries(source: Source, people: pl.DataFrame, finder: MentionFinder) -> pl.DataFrame:
    people = people.filter(pl.col("id") < merging.LISAN_ID_OFFSET)
    entries = read_dictionary(source)
    return entries.with_columns(match_known_narrators(entries, people, finder)).drop_nulls(
        "narrator"
    )


def _build_unheard_links(people: pl.DataFrame, finder: MentionFinder) -> pl.DataFrame:
    taqrib = people.select("taqrib_verdict", narrator="id", section="taqrib_section")
    taqrib = taqrib.join(
        load_entries(Source.TAQRIB), on="section", maintain_order="left"
    ).with_columns(body=0)
    claims = pl.concat(
        unheard.find_claims(entries, finder).with_columns(source=pl.lit(source))
        for source, entries in [
            (Source.JAMI, _match_entries(Source.JAMI, people, finder)),
            (Source.TAQRIB, taqrib),
        ]
    )
    claims = claims.with_columns(
        critic=pl.coalesce("critic", pl.when(source=Source.TAQRIB).then(pl.lit(IBN_HAJAR)))
    )
    sahih_books = [
        book.id for book in get_catalog().values() if book.is_sahih and book.reference_archive
    ]
    sahih_links = (
        teaching(sahih_books).group_by("teacher", "student").agg(sahih_count=pl.sum("hadith"))
    )
    return unheard.summarize_claims(claims, sahih_links)


def _build_confused_narrators(people: pl.DataFrame, finder: MentionFinder) -> pl.DataFrame:
    """Return narrator, severity, source and entry. The Taqrib's wording decides the severity."""
    verdict = pl.col("taqrib_verdict")
    is_confused = verdict.str.contains(r"\bو?ف?(?:اختلط|خلط)\b") & ~verdict.str.contains(
        _DOUBTED_CONFUSION
    )
    taqrib = people.filter(
        is_confused | verdict.str.contains(r"\bو?ف?(?:تغير|اختلط|خولط)\b")
    ).select(
        narrator="id",
        severity=pl.when(is_confused).then(pl.lit("confused")).otherwise(pl.lit("changed")),
        source=pl.lit(Source.TAQRIB),
        entry="taqrib_entry",
    )
    kawakib = _match_entries(Source.KAWAKIB, people, finder).select(
        "narrator", severity=pl.lit("changed"), source=pl.lit(Source.KAWAKIB), entry="entry"
    )
    return pl.concat([taqrib, kawakib]).unique("narrator", keep="first").sort("narrator")


if __name__ == "__main__":
    for path, frame in build_tables().items():
        frame.write_parquet(path, compression_level=19, statistics=False)
        print(f"{path.name}: {len(frame)} rows, {path.stat().st_size} bytes")
