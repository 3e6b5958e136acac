"""Joins the entries of the Lisan, the Ta'jil and other dictionaries to people."""

import re

import polars as pl

from silsilah.hadith.narrators.knowledge_base.build.mentions import MentionFinder
from silsilah.hadith.narrators.knowledge_base.build.scoring import (
    gather_rows,
    generate_candidates,
    has_conflict,
    has_diverging_lineage,
    list_parts,
)
from silsilah.hadith.narrators.knowledge_base.dictionaries import Source, load_entries
from silsilah.hadith.narrators.knowledge_base.headings import (
    format_heading,
    parse_heading,
    split_heading,
)
from silsilah.hadith.narrators.knowledge_base.taqrib import parse_death_year
from silsilah.hadith.narrators.names.parts import NameRole, build_parts_column, split_arabic_name

# The marks before a name say which author added the entry, or which Musnad cites the narrator.
_LEADING_MARKS = {
    Source.LISAN: r"^(?:[\s\-:,،•*()\[\]]|(?:[زذصه]|صح|ذيل|مكرر)\b)*",
    Source.TAJIL: r"^(?:(?:[كه]|فع|فه|عب|هب|تمييز|ا) )*(?:ا(?!ل[^ل]))?",
}
_HEADING_END = re.compile(
    r"[.\n:،,(]| (?:و?عن|و?عنه|حدث|سمع|شيخ|تقدم|يأتي|أرسل|ذكر|أخرج|تابعي|لم|لا|له|رضي|رضى|جاء"
    r"|وقع|كذا)\b"
)
_CANDIDATE_COUNT = 8
_MAX_SCANNED_CHARACTERS = 1200
_MAX_NAME_SCORE = 20
_MIN_SCORE = 16
_MIN_SCORE_BY_NAME_ALONE = 18
_MIN_MARGIN = 3
_LINKS_PER_COINCIDENCE = 80
_TAQRIB_PENALTY = 9
# The Ta'jil and Lidwa both list the narrators of Musnad Ahmad.
_MUSNAD_BONUS = 4
_CONFLICT_PENALTIES = {
    NameRole.GIVEN: 12,
    NameRole.FATHER: 10,
    NameRole.GRANDFATHER: 7,
    NameRole.KUNYA: 4,
    NameRole.EPITHET: 4,
}


def read_dictionary(source: Source) -> pl.DataFrame:
    """Return the entries of `source` on narrators, with name, parts, died and the `body` offset."""
    entries = _select_biographies(load_entries(source), source)
    names, parts, body_offsets, years = [], [], [], []
    for text in entries["text"]:
        marks = re.match(_LEADING_MARKS.get(source, ""), text)
        start = marks.end() if marks else 0
        end = match.start() if (match := _HEADING_END.search(text, start)) else len(text)
        heading = " ".join(re.findall(r"[^\W\d]+", text[start:end]))
        words, rest = split_heading(heading)
        names.append(format_heading(words))
        parts.append(parse_heading(words, heading))
        body_offsets.append(max(end - len(rest), start))
        years.append(parse_death_year(text))
    return entries.with_columns(
        build_parts_column(parts),
        name=pl.Series(names),
        body=pl.Series(body_offsets),
        # The authors often omit the century, so `year` may be the year modulo 100.
        year=pl.Series(years, dtype=pl.Int16),
    ).filter(pl.col("parts").list.len() > 0)


def _select_biographies(entries: pl.DataFrame, source: Source) -> pl.DataFrame:
    chapter = pl.col("chapter").fill_null("")
    if source is Source.LISAN:
        # The appendix only lists the narrators of the six books, and restarts the numbering.
        is_appendix = (pl.col("entry").cum_max() - pl.col("entry") > 5000) & chapter.str.contains(
            "فصل"
        )
        return entries.filter(~is_appendix.cum_max())
    if source is Source.JAMI:
        return entries.filter(chapter.str.contains("الباب السادس").cum_max())
    return entries


def score_entries(
    entries: pl.DataFrame, people: pl.DataFrame, finder: MentionFinder
) -> pl.DataFrame:
    """Return candidate pairs of rows, query in `entries` and target in `people`, with a score."""
    pairs = generate_candidates(entries["parts"], people["parts"], _CANDIDATE_COUNT)
    pairs = pairs.filter(pl.col("name_score") > 0)
    entry_names, names = list_parts(entries["parts"]), list_parts(people["parts"])
    mentioned = [
        finder.find_people(split_arabic_name(text[body : body + _MAX_SCANNED_CHARACTERS]))
        for text, body in entries.select("text", "body").iter_rows()
    ]
    ids = people["id"].to_list()
    evidence = []
    for query, target in pairs.select("query", "target").iter_rows():
        person = ids[target]
        neighbours = finder.teachers[person] | finder.students[person]
        penalty = sum(
            penalty
            for role, penalty in _CONFLICT_PENALTIES.items()
            if has_conflict(entry_names[query], names[target], role)
        )
        if has_diverging_lineage(entry_names[query], names[target]):
            penalty = max(penalty, _CONFLICT_PENALTIES[NameRole.GRANDFATHER])
        evidence.append((penalty, len(mentioned[query] & neighbours), len(neighbours)))
    pairs = pairs.hstack(
        pl.DataFrame(evidence, ["penalty", "shared_count", "degree"], orient="row")
    )
    pairs = pairs.hstack(entries.select("year")[pairs["query"]])
    pairs = pairs.hstack(people.select("died", "died_estimate")[pairs["target"]])
    return pairs.with_columns(year_score=_score_year()).with_columns(
        score=pl.col("name_score").clip(upper_bound=_MAX_NAME_SCORE)
        + pl.col("name_score") / 10
        - pl.col("penalty")
        # A person with many teachers and students shares some with any entry by coincidence.
        + 5 * (pl.col("shared_count") - pl.col("degree") / _LINKS_PER_COINCIDENCE).clip(0, 6).sqrt()
        + pl.col("year_score")
    )


def _score_year() -> pl.Expr:
    year = pl.col("year")
    distance = (year - pl.col("died")).abs()
    distance = (
        pl.when(year < 100)
        .then(pl.min_horizontal(distance % 100, 100 - distance % 100))
        .otherwise(distance)
    )
    is_other_era = (year >= 100) & ((year - pl.col("died_estimate")).abs() > 60)
    return (
        pl.when(distance <= 2)
        .then(5)
        .when(is_other_era)
        .then(-12)
        .when(distance > 15)
        .then(-4)
        .otherwise(0)
    )


def select_best_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Keep each entry's best pair, and add its `margin` over the second and `has_context`."""
    ranked = pairs.sort("score", "query", "target", descending=True)
    return ranked.with_columns(
        margin=pl.col("score") - pl.col("score").shift(-1).over("query").fill_null(0),
        has_context=(pl.col("shared_count") > 0) | (pl.col("year_score") > 0),
    ).unique("query", keep="first", maintain_order=True)


def match_critical_entries(
    entries: pl.DataFrame, people: pl.DataFrame, finder: MentionFinder, source: Source
) -> pl.Series:
    """Return the person's id for each of the `entries` of `source`, or null if doubtful.

    The Lisan and the Ta'jil exclude the narrators of the six books, so a match with one of those
    needs far more evidence.
    """
    pairs = score_entries(entries, people, finder)
    is_in_taqrib = people["is_in_taqrib"].gather(pairs["target"])
    score = pl.col("score") - _TAQRIB_PENALTY * is_in_taqrib.cast(pl.Int32)
    if source is Source.TAJIL:
        score += _MUSNAD_BONUS * (
            people["is_in_lidwa"].gather(pairs["target"]) & ~is_in_taqrib
        ).cast(pl.Int32)
    best = select_best_pairs(pairs.with_columns(score=score, is_in_taqrib=is_in_taqrib))
    score, has_context = pl.col("score"), pl.col("has_context")
    accepted = best.filter(
        score >= pl.when(has_context).then(_MIN_SCORE).otherwise(_MIN_SCORE_BY_NAME_ALONE),
        has_context | ~pl.col("is_in_taqrib"),
        pl.col("margin") >= _MIN_MARGIN,
        pl.col("penalty") < _CONFLICT_PENALTIES[NameRole.GRANDFATHER],
    ).filter(score >= score.max().over("target") - _MIN_MARGIN)
    return gather_ids(accepted, people, len(entries))


def match_known_narrators(
    entries: pl.DataFrame, people: pl.DataFrame, finder: MentionFinder
) -> pl.Series:
    """Return the person's id for each entry of a work on well-known narrators, or null."""
    pairs = score_entries(entries, people, finder)
    best = select_best_pairs(pairs.with_columns(pl.col("score") + pl.col("degree").log1p()))
    accepted = best.filter(
        pl.col("score") >= _MIN_SCORE,
        pl.col("margin") >= _MIN_MARGIN,
        pl.col("penalty") < _CONFLICT_PENALTIES[NameRole.FATHER],
    )
    return gather_ids(accepted, people, len(entries))


def gather_ids(pairs: pl.DataFrame, people: pl.DataFrame, entry_count: int) -> pl.Series:
    """Return the id of the target of each query from 0 to `entry_count`, or null."""
    assigned = dict(pairs.select("query", "target").iter_rows())
    return gather_rows(people.select(narrator="id"), assigned, entry_count).to_series()
