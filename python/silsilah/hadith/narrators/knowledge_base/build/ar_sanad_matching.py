"""Joins Lidwa's people to AR-Sanad's, by name, verdict, dates, teachers and students."""

from collections import defaultdict

import polars as pl

from silsilah.hadith.narrators.criticism.terms import parse_verdicts
from silsilah.hadith.narrators.knowledge_base.ar_sanad import load_ar_sanad, parse_ar_sanad_names
from silsilah.hadith.narrators.knowledge_base.build import dates
from silsilah.hadith.narrators.knowledge_base.build.scoring import (
    assign_pairs,
    generate_candidates,
    has_conflict,
    list_parts,
)
from silsilah.hadith.narrators.knowledge_base.headings import is_female_name
from silsilah.hadith.narrators.knowledge_base.taqrib import TYPICAL_DEATH, extract_layer
from silsilah.hadith.narrators.names.parts import NameRole
from silsilah.hadith.schema import Rank
from silsilah.hadith.text import ArabicLevel, normalize_arabic

_CANDIDATE_COUNT = 12
_MIN_SCORE = 10.5
_MIN_MARGIN = 2.0
_ROUNDS = 3
# Lidwa lists some people only by a relation, as in "Maula Sa'ad". The name is the relative's.
_DESCRIPTION = r"^(?:Ma[uw]la|Ibnatu|\w+ \(\w+\) )"
# Above this, further matching words of a long lineage add nothing: brothers share them all.
_MAX_NAME_SCORE = 22
_CONFLICT_PENALTIES = {
    NameRole.GIVEN: 8,
    NameRole.FATHER: 7,
    NameRole.GRANDFATHER: 5,
    NameRole.KUNYA: 2,
    NameRole.EPITHET: 2,
}

type Neighbours = dict[int, set[tuple[int, bool]]]
"""For each person, the other person of each link, and whether that one is the teacher."""


def read_ar_sanad_facts() -> pl.DataFrame:
    """Return `load_ar_sanad` with parsed names, rank, layer and years."""
    table = load_ar_sanad()
    verdict_rank, layer_rank, dhahabi_rank = (
        parse_verdicts(table[name])["rank"]
        for name in ("ibn_hajar_verdict", "tabaqa", "dhahabi_verdict")
    )
    table = table.with_columns(
        parse_ar_sanad_names(table).rename({"name": "full_arabic"}),
        layer=extract_layer(pl.col("tabaqa"), prefix=""),
        died=dates.parse_year(pl.col("death_year")),
        died_about=dates.parse_approximate_year(pl.col("death_year")),
        born=dates.parse_year(pl.col("birth_year")),
        rank=pl.coalesce(verdict_rank, layer_rank, dhahabi_rank),
    )
    table = table.with_columns(
        layer=pl.when(pl.col("rank") == Rank.COMPANION).then(1).otherwise("layer").cast(pl.Int8)
    )
    table = table.with_columns(woman=is_female_name(pl.col("full_arabic")))
    known = table.select("layer", id="ar_sanad_id", died="died_about")
    return table.with_columns(died_estimate=dates.estimate_death_years(known, list_links(table)))


def list_links(narrators: pl.DataFrame) -> pl.DataFrame:
    """Return the distinct (teacher, student) pairs of AR-Sanad, in its own ids."""
    links = narrators.select(teacher="teachers", student="ar_sanad_id").explode("teacher")
    return links.drop_nulls().unique(maintain_order=True)


def match_ar_sanad(
    people: pl.DataFrame, links: pl.DataFrame, narrators: pl.DataFrame
) -> pl.DataFrame:
    """Return scored pairs of rows, query in `people` and target in `narrators`: is_accepted.

    `links` has the teacher and student of the reference chains, as rows of `people`.
    """
    pairs = generate_candidates(people["parts"], narrators["parts"], _CANDIDATE_COUNT)
    pairs = _score_pairs(pairs.filter(pl.col("name_score") > -6), people, narrators)
    neighbours, target_neighbours = _index_links(links), _index_links(list_links(narrators))
    assigned = assign_pairs(pairs, _MIN_SCORE, _MIN_MARGIN)
    for _ in range(_ROUNDS):
        expected = {
            query: {(assigned[other], side) for other, side in others if other in assigned}
            for query, others in neighbours.items()
        }
        counts = [
            (
                len(expected.get(query, ())),
                len(expected.get(query, set()) & target_neighbours[target]),
            )
            for query, target in pairs.select("query", "target").iter_rows()
        ]
        scored = pairs.hstack(pl.DataFrame(counts, ["link_count", "shared_count"], orient="row"))
        scored = scored.with_columns(score=pl.col("score") + _score_links())
        assigned = assign_pairs(scored, _MIN_SCORE, _MIN_MARGIN)
    return scored.with_columns(
        is_accepted=pl.col("query").replace_strict(assigned, default=-1) == pl.col("target")
    )


def _index_links(links: pl.DataFrame) -> Neighbours:
    neighbours: Neighbours = defaultdict(set)
    for teacher, student in links.select("teacher", "student").iter_rows():
        neighbours[student].add((teacher, True))
        neighbours[teacher].add((student, False))
    return neighbours


def _score_links() -> pl.Expr:
    shared, total = pl.col("shared_count"), pl.col("link_count")
    return (
        pl.when(shared > 0)
        .then(5 * (shared + 1).log(2).clip(upper_bound=5) * (shared / total) + 2)
        .otherwise(-2 * total.clip(upper_bound=4))
    )


def _score_pairs(
    pairs: pl.DataFrame, people: pl.DataFrame, narrators: pl.DataFrame
) -> pl.DataFrame:
    """Add `score`, from everything except the teacher links."""
    left_names, right_names = list_parts(people["parts"]), list_parts(narrators["parts"])
    penalties = [
        sum(
            penalty
            for role, penalty in _CONFLICT_PENALTIES.items()
            if has_conflict(left_names[query], right_names[target], role)
        )
        for query, target in pairs.select("query", "target").iter_rows()
    ]
    left = people.select(
        "layer",
        "died",
        "woman",
        is_described=pl.col("full_name").str.contains(_DESCRIPTION),
        words=_split_words("taqrib_text"),
    )
    degree = pl.col("teachers").list.len() + pl.col("students").list.len()
    right = narrators.select(
        "layer",
        "died_about",
        "died_estimate",
        "woman",
        degree=degree,
        words=_split_words("ibn_hajar_verdict"),
    )
    pairs = pairs.with_columns(
        left[pairs["query"]].to_struct("left"),
        right[pairs["target"]].to_struct("right"),
        penalty=pl.Series(penalties),
    )
    name_score = pl.col("name_score").clip(upper_bound=_MAX_NAME_SCORE) + pl.col("name_score") / 10
    score = name_score - pl.col("penalty") + _score_facts()
    return pairs.with_columns(score=score).drop("left", "right")


def _split_words(column: str) -> pl.Expr:
    return normalize_arabic(pl.col(column), ArabicLevel.LOOSE).str.extract_all(r"\w+").list.unique()


def _score_facts() -> pl.Expr:
    left, right = pl.col("left").struct, pl.col("right").struct
    has_entry, has_verdict = left["words"].is_not_null(), right["words"].is_not_null()
    shared_share = (
        left["words"].list.set_intersection(right["words"]).list.len() / right["words"].list.len()
    )
    years = (left["died"] - right["died_about"]).abs()
    typical_year = left["layer"].replace_strict(TYPICAL_DEATH, default=None, return_dtype=pl.Int16)
    era_distance = (pl.coalesce(left["died"], typical_year) - right["died_estimate"]).abs()
    layers = (left["layer"] - right["layer"]).abs()
    return (
        pl.when(has_entry & has_verdict)
        .then(
            8 * shared_share.fill_nan(0.5)
            - 4
            + pl.when(layers == 0).then(2).when(layers > 0).then(-2).otherwise(0)
        )
        .when(has_entry != has_verdict)
        .then(-2)
        .otherwise(0)
        # AR-Sanad has some people twice, and the record with more links is the one in use.
        + right["degree"].log1p().clip(upper_bound=4)
        - 6 * (left["woman"] != right["woman"]).cast(pl.Int32)
        - 6 * (left["is_described"] & ~has_entry).cast(pl.Int32)
        + pl.when(years <= 2).then(4).when(years > 25).then(-3).otherwise(0)
        + pl.when(era_distance > 90).then(-12).when(era_distance > 60).then(-5).otherwise(0)
    )
