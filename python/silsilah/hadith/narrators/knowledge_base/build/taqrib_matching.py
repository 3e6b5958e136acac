"""Joins Lidwa's people, named in Latin letters, to the entries of the Taqrib."""

from collections import Counter, defaultdict

import polars as pl

from silsilah.hadith.catalog import get_builtin_catalog
from silsilah.hadith.narrators.criticism.terms import parse_verdicts
from silsilah.hadith.narrators.knowledge_base.build.scoring import (
    assign_pairs,
    gather_rows,
    generate_candidates,
)
from silsilah.hadith.narrators.knowledge_base.lidwa import NAME_COLUMNS
from silsilah.hadith.narrators.knowledge_base.taqrib import extract_layer, parse_death_year
from silsilah.hadith.narrators.names.latin import NameTransliterator, split_latin_words
from silsilah.hadith.schema import Rank

_VOTE_DISCOUNT_PER_COST = 0.6
_CANDIDATE_COUNT = 6
_MIN_SCORE = 7.0
_MIN_MARGIN = 1.0


def add_taqrib_facts(entries: pl.DataFrame) -> pl.DataFrame:
    """Add the rank, layer and year of death that each entry states."""
    entries = entries.with_columns(
        parse_verdicts(entries["verdict"])["rank"], layer=extract_layer(pl.col("text"))
    )
    years = [parse_death_year(*row) for row in entries.select("verdict", "layer").iter_rows()]
    return entries.with_columns(
        died=pl.Series(years, dtype=pl.Int16),
        layer=pl.col("layer").fill_null(pl.when(pl.col("rank") == Rank.COMPANION).then(1)),
    )


def count_words(parts: pl.Series) -> Counter[str]:
    """Count the words in a column of parsed names."""
    compounds = parts.explode().struct.field("word").drop_nulls()
    return Counter(word for compound in compounds for word in compound.split())


def match_taqrib(people: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """Return each person's row of `entries`, or a row of nulls. No entry is used twice."""
    pairs = generate_candidates(people["parts"], entries["parts"], _CANDIDATE_COUNT)
    pairs = pairs.with_columns(
        people.select("died", "appearances", "layer")[pairs["query"]].to_struct("lidwa"),
        entries.select("died", "marks", "layer")[pairs["target"]].to_struct("taqrib"),
    ).with_columns(score=pl.col("name_score") + _score_context())
    assigned = assign_pairs(pairs, _MIN_SCORE, _MIN_MARGIN, is_symmetric=False)
    return gather_rows(entries, assigned, len(people))


def learn_known_words(
    people: pl.DataFrame, arabic_parts: pl.Series, transliterator: NameTransliterator
) -> dict[str, str]:
    """Map each Latin word to the reading that occurs most often in its holders' `arabic_parts`."""
    names = people.select(pl.concat_str(NAME_COLUMNS, separator=" ", ignore_nulls=True)).to_series()
    cooccurrences: dict[str, Counter[str]] = defaultdict(Counter)
    for name, parts in zip(names, arabic_parts.to_list(), strict=True):
        arabic_words = {word for part in parts or [] for word in part["word"].split()}
        for latin in split_latin_words(name):
            cooccurrences[latin].update(arabic_words)
    known_words = {}
    for latin, counts in cooccurrences.items():
        votes = [
            (counts[word] * _VOTE_DISCOUNT_PER_COST**cost, word)
            for word, cost in transliterator.find_readings(latin).items()
            if word in counts
        ]
        if votes:
            known_words[latin] = max(votes)[1]
    return known_words


def _score_context() -> pl.Expr:
    """Return the log odds that the books, the year of death and the layer add to the name's."""
    lidwa, taqrib = pl.col("lidwa").struct, pl.col("taqrib").struct
    books = []
    for book, collection in get_builtin_catalog().items():
        if not (marks := collection.taqrib_marks):
            continue
        appears = lidwa["appearances"].struct[book] > 0
        is_marked = taqrib["marks"].list.set_intersection(marks.split()).list.len() > 0
        books.append((appears, is_marked))
    shared_count = pl.sum_horizontal(appears & is_marked for appears, is_marked in books)
    differing_count = pl.sum_horizontal(appears != is_marked for appears, is_marked in books)
    years = (lidwa["died"] - taqrib["died"]).abs()
    layers = (lidwa["layer"] - taqrib["layer"]).abs()
    return (
        pl.when(shared_count > 0).then(3 + 0.5 * shared_count).otherwise(-4)
        - 0.8 * differing_count
        + pl.when(years <= 2).then(4).when(years > 20).then(-3).otherwise(0)
        + pl.when(layers <= 1).then(1.5).when(layers > 2).then(-2).otherwise(0)
    )
