"""Join each link with what is known of its narrator, his student, and the two as a pair."""

from dataclasses import dataclass

import polars as pl

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.grading.name_verdicts import NAME_VERDICT_SCHEMA
from silsilah.hadith.grading.narrator_features import load_narrator_features
from silsilah.hadith.narrators import load_confusions, load_unheard_links, load_verdict_exceptions
from silsilah.hadith.schema import Rank

PAIR = ("narrator", "student")
LINK_COUNTS = ("link_count", "heard_count", "sahih_count")
MIN_ATTESTATIONS = 2
"""A link is attested only by this many other records, because one may be a misparse."""

_QUOTATION = pl.struct(critic=pl.coalesce("critic", "source"), verdict="wording")
_HEARING_TERMS = ["told", "informed", "heard", "read", "asked", "licensed", "written"]
_STUDENT_COLUMNS = (
    *("name", "layer", "born", "died", "died_estimate", "place", "mudallis", "skips"),
    *("narration_count", "unreliability", "probability"),
)
_UNNAMED_UNRELIABILITY = 0.7
_UNKNOWN_UNRELIABILITY = 0.2
"""The score of a narrator who is unidentified or has no verdict. Most such narrators are sound."""


@dataclass(frozen=True)
class CorpusStatistics:
    """The fitted tables that the conditions read."""

    link_counts: pl.DataFrame
    """For each `PAIR`, the records that have the link (`link_count`), that say it was heard
    (`heard_count`), that are in a Sahih (`sahih_count`), and whose reference chain marks it as
    broken (`broken_count`)."""
    chain_verdicts: pl.DataFrame
    """For each `narrator`, the verdicts on chains in which he is the only doubtful narrator
    (`judged_count`), and how many of them say weak (`rejected_count`)."""


def describe_narrators(links: pl.DataFrame, own_records: pl.DataFrame) -> pl.DataFrame:
    """Add the narrator's features, and those of his student with the prefix `student_`.

    `own_records` has the `book` of each `row` that is a record. Its compiler is the last student.
    """
    compilers = pl.DataFrame(
        [
            (book, each.register_id, each.birth_year, each.death_year, each.is_sahih)
            for book, each in get_catalog().items()
        ],
        {
            "book": pl.String,
            "compiler": pl.Int32,
            **dict.fromkeys(["compiler_born", "compiler_died"], pl.Int16),
            "is_in_sahih": pl.Boolean,
        },
        orient="row",
    )
    sources = own_records.select("row", "book").join(compilers, on="book").drop("book")
    features = load_narrator_features().cast({"narrator": pl.Int32})
    is_first, is_last = pl.col("position") == 1, pl.col("is_last")
    is_nameless = pl.col("kind") == "unnamed"
    # Every Companion is upright, so an unnamed one is no defect.
    is_companion = pl.col("is_companion").fill_null(False) | pl.col("relation").eq_missing(
        "companion"
    )
    absent = {
        name: pl.lit(None, dtype)
        for name, dtype in NAME_VERDICT_SCHEMA.items()
        if name not in links
    }
    # A verdict that is matched by name outweighs neither the register's praise nor a Sahih.
    is_praised = (pl.col("rank") < Rank.ERRING) | pl.col("is_in_sahih")
    name_quote = pl.when(~is_praised.fill_null(False), ~is_companion).then("name_quote")
    return (
        links.with_columns(**absent)
        .join(features, on="narrator", how="left", maintain_order="left")
        .join(sources, on="row", how="left", maintain_order="left")
        .with_columns(
            is_companion=is_companion,
            name_quote=name_quote,
            accusation_quote=pl.coalesce(
                "accusation_quote", pl.when("is_name_accused").then(name_quote)
            ),
            is_unnamed=is_nameless & ~is_companion,
            is_last=is_first.shift(-1, fill_value=True),
            is_heard=pl.col("term").is_in(_HEARING_TERMS).fill_null(False),
            is_record=pl.col("is_in_sahih").is_not_null(),
            is_in_sahih=pl.col("is_in_sahih").fill_null(False),
            unreliability=pl.when(is_companion)
            .then(0)
            .when(is_nameless | (name_quote.is_not_null() & pl.col("rank").is_null()))
            .then(_UNNAMED_UNRELIABILITY)
            .otherwise(pl.col("unreliability").fill_null(_UNKNOWN_UNRELIABILITY)),
        )
        .with_columns(
            pl.when(~is_last).then(pl.col(_STUDENT_COLUMNS).shift(-1)).name.prefix("student_"),
            student=pl.when(is_last).then("compiler").otherwise(pl.col("narrator").shift(-1)),
            teacher=pl.when(~is_first).then(pl.col("narrator").shift()),
            teacher_place=pl.when(~is_first).then(pl.col("place").shift()),
        )
        .with_columns(
            pl.when(is_last)
            .then(f"compiler_{name}")
            .otherwise(f"student_{name}")
            .alias(f"student_{name}")
            for name in ("born", "died")
        )
        .drop("compiler", "compiler_born", "compiler_died")
    )


def describe_links(links: pl.DataFrame, statistics: CorpusStatistics) -> pl.DataFrame:
    """Add what other records and the critics say of each link of `describe_narrators`."""
    is_pair = pl.col("narrator").is_not_null() & pl.col("student").is_not_null()
    own_counts = {
        "link_count": pl.col("is_record"),
        "heard_count": pl.col("is_record") & pl.col("is_heard"),
        "sahih_count": pl.col("is_in_sahih"),
    }
    links = links.join(statistics.link_counts, on=PAIR, how="left", maintain_order="left")
    links = links.with_columns(
        pl.when(is_pair).then((pl.col(name).fill_null(0) - own.cast(pl.Int32)).clip(0)).alias(name)
        for name, own in own_counts.items()
    ).with_columns(
        # Pairs that occur once are not stored, so a count of 1 would only mark a text as a record.
        pl.col("link_count").replace(1, 0)
    )
    for table, keys in [
        (statistics.chain_verdicts, ["narrator"]),
        (_load_unheard_pairs(), PAIR),
        (_load_hearing_periods(), PAIR),
    ]:
        keyed = table.cast(dict.fromkeys(keys, pl.Int32))
        links = links.join(keyed, on=keys, how="left", maintain_order="left")
    return _add_exception_quotes(links)


def _load_unheard_pairs() -> pl.DataFrame:
    return (
        load_unheard_links()
        .rename({"teacher": "narrator"})
        .group_by(PAIR)
        .agg(
            unheard_quote=_QUOTATION.first(),
            is_disputed=pl.col("is_disputed").any(),
        )
    )


def _load_hearing_periods() -> pl.DataFrame:
    """Return whether each student heard a confused narrator `before` or `after` the confusion."""
    periods = load_confusions().drop_nulls(["student", "heard"])
    return periods.group_by(PAIR).agg(hearing_period=pl.col("heard").max())


def _add_exception_quotes(links: pl.DataFrame) -> pl.DataFrame:
    """Add `exception_quote`, a verdict whose exception covers this teacher or student."""
    exceptions = (
        load_verdict_exceptions()
        .filter(~pl.col("is_mild"))
        .select(
            pl.col("narrator").cast(pl.Int32),
            exception_kind=pl.col("kind").cast(pl.String),
            exception_teacher="teacher",
            exception_student="student",
            exception_place="place",
            exception_quote=_QUOTATION,
        )
    )
    is_teacher = pl.col("teacher") == pl.col("exception_teacher")
    is_teacher_place = pl.col("teacher_place") == pl.col("exception_place")

    def is_outside(condition: pl.Expr) -> pl.Expr:
        return ~condition.any(ignore_nulls=False).over("link_index", "exception_kind")

    conditions = {
        "weak_from": is_teacher,
        "weak_to": pl.col("student") == pl.col("exception_student"),
        "weak_to_place": pl.col("student_place") == pl.col("exception_place"),
        "sound_only_from": is_outside(is_teacher),
        "sound_only_from_place": is_outside(is_teacher_place),
    }
    indexed = links.with_row_index("link_index")
    applicable = (
        indexed.select("link_index", *PAIR, "teacher", "teacher_place", "student_place")
        .join(exceptions, on="narrator", maintain_order="left_right")
        .filter(
            pl.any_horizontal(
                (pl.col("exception_kind") == kind) & condition
                for kind, condition in conditions.items()
            )
        )
        .unique("link_index", keep="first")
        .select("link_index", "exception_quote")
    )
    return indexed.join(applicable, "link_index", "left", maintain_order="left").drop("link_index")
