"""The missing data detector: the classifier paper's five attributes of a chain.

Values are in the paper's words, and null where they cannot be known.
"""

import polars as pl

from silsilah.hadith.grading.chain_links import CHAIN_KEY
from silsilah.hadith.grading.conditions import BREAK_CODES, is_attested, may_conceal_link
from silsilah.hadith.grading.evidence import Evidence
from silsilah.hadith.grading.narrator_features import get_paper_reliability
from silsilah.hadith.grading.support import CLOSE_SIMILARITY
from silsilah.hadith.schema import Route

BEFORE_DETECTOR = (
    "Before the detector, reliability is the weakest rank that the register states, and link is "
    "True where every narrator says that he heard and False where the compiler only cites the "
    "chain. Other links, and all of preservation, irregular and defective, are missing."
)

_RELIABILITY = pl.Enum(["True", "False", "Daeef", "Monker", "Matrook", "Liar"])
_PRESERVATION = pl.Enum(["True", "False", "Poor"])
_MAX_CONTEMPORARY_DEATH_GAP = 60
"""A student who died within this many years of his teacher had ample time to hear him."""
_MAX_CONTEMPORARY_LAYER_GAP = 3
_MIN_DIFFERING_STUDENTS = 2


def examine_links(evidence: Evidence) -> pl.DataFrame:
    """Add `continuity`, `is_irregular` and `stops_short` to the evidence's links.

    `continuity` is "broken", "attested", "plausible", or null if nothing is known.
    """
    in_sahih = evidence.parallels.filter(
        "has_same_source", "route_is_in_sahih", pl.col("similarity") >= CLOSE_SIMILARITY
    )
    # Where a Sahih has the report from this Companion, a differing route indicates nothing.
    is_in_question = ~pl.col("is_in_sahih") & ~pl.col("row").is_in(in_sahih["row"].implode())
    agreeing_count = pl.col("agreeing_count")
    is_outnumbered = pl.col("differing_count") >= _MIN_DIFFERING_STUDENTS
    is_stopped = pl.col("is_raised") & (pl.col("stopping_count") > agreeing_count)
    return evidence.links.with_columns(
        continuity=_classify_continuity(),
        is_irregular=is_in_question & (agreeing_count == 0) & is_outnumbered,
        stops_short=is_in_question & is_stopped,
    )


def detect_attributes(examined: pl.DataFrame) -> pl.DataFrame:
    """Return `row`, `chain` and the five attributes of each chain of `examine_links`."""
    is_companion = pl.col("is_companion")
    reliability = (
        pl.when(is_companion)
        .then(pl.lit("True"))
        .when(pl.col("narrator_fault") == "accused")
        .then(pl.lit("Liar"))
        .when(pl.col("is_unnamed") & (pl.col("position") > 1))
        .then(pl.lit("Daeef"))
        .otherwise("reliability")
    )
    preservation = pl.when(is_companion).then(pl.lit("True")).otherwise("preservation")
    is_broken = pl.col("continuity") == "broken"
    return (
        examined.with_columns(reliability=reliability, preservation=preservation)
        .group_by(CHAIN_KEY, maintain_order=True)
        .agg(
            link=_format_boolean(~is_broken.any(ignore_nulls=False)),
            irregular=_format_indication(pl.col("is_irregular")),
            defective=_format_indication(pl.col("stops_short") | may_conceal_link()),
            reliability=_select_worst(pl.col("reliability"), _RELIABILITY),
            preservation=_select_worst(pl.col("preservation"), _PRESERVATION),
        )
    )


def read_stated_attributes(links: pl.DataFrame) -> pl.DataFrame:
    """Return the attributes that the text and the register state outright: `BEFORE_DETECTOR`."""
    is_suspended = (pl.col("route") == Route.SUSPENDED).any()
    is_linked = pl.when(is_suspended).then(False).when(pl.col("is_heard").all()).then(True)
    missing = pl.lit(None, pl.String)
    return links.group_by(CHAIN_KEY, maintain_order=True).agg(
        link=_format_boolean(is_linked),
        irregular=missing,
        defective=missing,
        reliability=_select_worst(get_paper_reliability(pl.col("rank")), _RELIABILITY),
        preservation=missing,
    )


def _classify_continuity() -> pl.Expr:
    death_gap = pl.col("student_died") - pl.col("died")
    layer_gap = pl.col("student_layer") - pl.col("layer")
    are_contemporary = pl.coalesce(
        death_gap.abs() < _MAX_CONTEMPORARY_DEATH_GAP,
        layer_gap.is_between(0, _MAX_CONTEMPORARY_LAYER_GAP),
    )
    have_contact = (pl.col("link_count") > 0) | (pl.col("place") == pl.col("student_place"))
    is_known = pl.col("narrator").is_not_null() | pl.col("is_companion")
    return (
        pl.when(pl.col("link_fault").is_in(BREAK_CODES) & ~pl.col("is_doubtful"))
        .then(pl.lit("broken"))
        .when(~is_known | pl.col("is_doubtful") | (pl.col("link_fault") == "doubtful_link"))
        .then(None)
        .when(pl.col("is_heard") | pl.col("is_last") | pl.col("is_in_sahih") | is_attested())
        .then(pl.lit("attested"))
        .when(are_contemporary & have_contact)
        .then(pl.lit("plausible"))
    )


def _format_boolean(condition: pl.Expr) -> pl.Expr:
    return condition.cast(pl.String).str.to_titlecase()


def _format_indication(condition: pl.Expr) -> pl.Expr:
    """Without another route to compare with, the absence of an indication shows nothing."""
    is_compared = (pl.col("agreeing_count") > 0).any()
    return _format_boolean(pl.when(condition.any()).then(True).when(is_compared).then(False))


def _select_worst(values: pl.Expr, order: pl.Enum) -> pl.Expr:
    """Select a chain's worst value. An unknown value hides it, unless it is already bad."""
    worst = values.cast(order).max().cast(pl.String)
    return pl.when(values.is_not_null().all() | ~worst.is_in(["True", "False"])).then(worst)
