"""How each parallel relates to a text's best chain, and whether it makes up for its faults."""

import polars as pl

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.grading.chain_links import CHAIN_KEY
from silsilah.hadith.grading.conditions import Severity
from silsilah.hadith.grading.recorded import load_record_verdicts
from silsilah.hadith.grading.retrieval import SAME_WORDING
from silsilah.hadith.schema import HADITH_ID

CLOSE_SIMILARITY = 0.25
"""From this similarity on, a parallel is nearly always the same report."""
_MIN_RETELLING_COVERAGE = 0.3
"""Narrators paraphrase a long report, so a close parallel needs only this much of its words."""
_MIN_QUOTATION_SIMILARITY = 0.1
"""A few words inside a much longer record can be there by coincidence."""
LAST_EARLY_COMPILER_YEAR = 320
"""Later compilers (al-Tabarani, al-Hakim) also gathered what the earlier ones had rejected."""
_CHAIN_COLUMNS = (
    *("source", "successor", "narrators", "faulty_narrators", "faulty_links", "weakest"),
    *("severity", "has_unknown", "has_unnamed", "has_break", "has_companion"),
    *("is_raised", "is_doubtful", "is_in_sahih", "unreliability"),
)


def get_early_books() -> list[str]:
    """Return the collections whose records need no witness from another collection."""
    return [
        book
        for book, collection in get_catalog().items()
        if collection.is_core or (collection.death_year or 9999) <= LAST_EARLY_COMPILER_YEAR
    ]


def describe_parallels(
    matches: pl.DataFrame, routes: pl.DataFrame, chains: pl.DataFrame, own_records: pl.DataFrame
) -> pl.DataFrame:
    """Join each match with its best chain in `routes`, and compare that with the text's.

    The verdicts on other records of a text's own collection are dropped. A collection that the
    model has never seen has none, and training must see what prediction will.
    """
    own_books = own_records.select("row", own_book="book")
    is_other_book = pl.col("book").ne_missing(pl.col("own_book"))
    parallels = (
        matches.join(own_books, on="row", how="left", maintain_order="left")
        .join(load_record_verdicts(), on=HADITH_ID, how="left", maintain_order="left")
        .with_columns(
            pl.when(is_other_book).then(pl.col("^recorded_.*$")),
            is_early=pl.col("book").is_in(get_early_books()),
        )
    )
    is_accepted = pl.coalesce(pl.col("recorded_weak") < 1, "is_sound") | pl.col("route_is_in_sahih")
    return compare_routes(parallels, routes, chains).with_columns(
        is_acceptable=is_accepted & pl.col("is_early")
    )


def compare_routes(
    parallels: pl.DataFrame, routes: pl.DataFrame, chains: pl.DataFrame
) -> pl.DataFrame:
    """Add the parallel's chain (prefix `route_`), and how it relates to the text's in `chains`."""

    def intersects(name: str, route_name: str) -> pl.Expr:
        return pl.col(name).list.set_intersection(f"route_{route_name}").list.len() > 0

    route_columns = pl.col(_CHAIN_COLUMNS).name.prefix("route_")
    route_narrators = pl.col("route_narrators")
    return (
        parallels.join(
            routes.select("record", *HADITH_ID, route_columns), on=HADITH_ID, maintain_order="left"
        )
        .join(chains.select("row", *_CHAIN_COLUMNS), on="row", maintain_order="left")
        .with_columns(
            has_same_source=(pl.col("source") == pl.col("route_source")).fill_null(False),
            has_same_successor=(pl.col("successor") == pl.col("route_successor")).fill_null(False),
            has_weakest=route_narrators.list.contains(pl.col("weakest")).fill_null(False),
            shares_narrator=intersects("narrators", "narrators"),
            shares_fault=intersects("faulty_narrators", "narrators")
            | intersects("faulty_links", "faulty_links"),
            has_same_wording=_has_same_wording(),
            is_sound=_is_sound_route(),
        )
        .with_columns(is_bypass=_is_bypass())
        .drop(pl.selectors.by_dtype(pl.List(pl.Int32), pl.List(pl.Int64)), *_CHAIN_COLUMNS)
    )


def _is_sound_route() -> pl.Expr:
    """Match a route with no fault. The compiler of a Sahih vouches for what we cannot identify."""
    severity = pl.col("route_severity")
    is_faultless = (severity == Severity.NONE) & ~pl.col("route_is_doubtful")
    return is_faultless | (pl.col("route_is_in_sahih") & (severity == Severity.UNKNOWN))


def _has_same_wording() -> pl.Expr:
    """Match a parallel that has the text's wording, and reaches the Prophet if the text does."""
    coverage, similarity = pl.col("coverage"), pl.col("similarity")
    is_quoted = (coverage >= SAME_WORDING) & (similarity >= _MIN_QUOTATION_SIMILARITY)
    is_retold = (coverage >= _MIN_RETELLING_COVERAGE) & (similarity >= CLOSE_SIMILARITY)
    return (is_quoted | is_retold) & (pl.col("route_is_raised") | ~pl.col("is_raised"))


def _is_bypass() -> pl.Expr:
    """Match a parallel that has the text's wording and none of its faults.

    Two weak routes strengthen each other only if they are known to be distinct. A narrator who is
    unidentified, unnamed or omitted in one could be the weak narrator of the other, unless the two
    already differ in the Companion or in his student.
    """

    def is_uncertain(prefix: str) -> pl.Expr:
        return pl.any_horizontal(f"{prefix}has_unknown", f"{prefix}is_doubtful")

    def has_anonymous(prefix: str) -> pl.Expr:
        return pl.any_horizontal(f"{prefix}has_break", f"{prefix}has_unnamed")

    may_coincide = (
        is_uncertain("") | is_uncertain("route_") | (has_anonymous("") & has_anonymous("route_"))
    )
    diverges = pl.col("route_has_companion") & pl.any_horizontal(
        (pl.col(name) != pl.col(f"route_{name}")).fill_null(False)
        for name in ("source", "successor")
    )
    are_mild = pl.max_horizontal("severity", "route_severity") < Severity.SEVERE
    # Only a route that could be assessed makes up for a narrator who could not.
    is_assessed = ~(is_uncertain("") & is_uncertain("route_"))
    are_complementary = are_mild & is_assessed & (diverges | ~may_coincide)
    is_sufficient = pl.col("is_sound") | are_complementary
    return pl.col("has_same_wording") & ~pl.col("shares_fault") & is_sufficient


def summarize_support(parallels: pl.DataFrame) -> pl.DataFrame:
    """Return, for each `row`, the parallel to cite as its `bypass` and as its `witness`.

    A witness shows that the wording itself is acceptable: it is in an early collection, and either
    has a sound chain or is graded as accepted.
    """
    record = pl.struct(HADITH_ID)
    is_witness = pl.col("has_same_wording") & pl.col("is_acceptable")
    return (
        parallels.sort("is_sound", "route_is_in_sahih", descending=True, maintain_order=True)
        .group_by("row")
        .agg(
            bypass=record.filter("is_bypass").first(),
            is_bypass_sound=pl.col("is_sound").filter("is_bypass").first(),
            witness=record.filter(is_witness).first(),
        )
    )


def count_rivals(
    links: pl.DataFrame, parallels: pl.DataFrame, route_links: pl.DataFrame
) -> pl.DataFrame:
    """Count how each narrator's other students transmit the report, in close parallels.

    They are `agreeing` if they name the same teacher of his, `differing` if they name another and
    are sounder than this student, and `stopping` if they do not take the report to the Prophet or
    omit the Companion. Each `_count` comes with a `_record` to cite.
    """
    close = parallels.filter("shares_narrator", pl.col("similarity") >= CLOSE_SIMILARITY)
    close = close.with_row_index("order").select(
        *("row", "record", "order"),
        is_complete=pl.col("route_has_companion") & pl.col("route_is_raised"),
    )
    passages = route_links.filter(~pl.col("is_last")).select(
        *("record", "narrator"),
        rival="student",
        rival_teacher="teacher",
        rival_unreliability="student_unreliability",
    )
    has_same_teacher = pl.col("rival_teacher") == pl.col("teacher")
    is_sounder = pl.col("rival_unreliability") < pl.col("student_unreliability")
    kinds = {
        "agreeing": has_same_teacher & pl.col("is_complete"),
        "differing": ~has_same_teacher & is_sounder,
        "stopping": ~pl.col("is_complete") & has_same_teacher.fill_null(True),
    }
    keys = [*CHAIN_KEY, "position"]
    counts = (
        links.filter(pl.col("position") > 1, ~pl.col("is_last"))
        .select(*keys, "teacher", "narrator", "student", "student_unreliability")
        .join(close.join(passages, on="record"), on=["row", "narrator"])
        .filter(pl.col("rival") != pl.col("student"))
        .sort("order")
        .group_by(keys)
        .agg(
            *(
                pl.col("rival").filter(kind).n_unique().alias(f"{name}_count")
                for name, kind in kinds.items()
            ),
            *(
                pl.col("record").filter(kind).first().alias(f"{name}_record")
                for name, kind in kinds.items()
            ),
        )
    )
    return links.join(counts, on=keys, how="left", maintain_order="left").with_columns(
        pl.col(f"{name}_count").fill_null(0).cast(pl.Int32) for name in kinds
    )
