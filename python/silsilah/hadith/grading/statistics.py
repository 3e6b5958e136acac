"""Count the links and verdicts of the collections, which ship as fitted parameters."""

import polars as pl

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.grading.chain_links import load_book_chains
from silsilah.hadith.grading.conditions import Severity, judge_chains
from silsilah.hadith.grading.evidence import Evidence, find_faults, select_best_links
from silsilah.hadith.grading.features import select_verdict_keys
from silsilah.hadith.grading.link_features import (
    MIN_ATTESTATIONS,
    PAIR,
    CorpusStatistics,
    describe_narrators,
)
from silsilah.hadith.grading.recorded import WEAK_GRADES
from silsilah.hadith.schema import HADITH_ID, Grade, Route
from silsilah.hadith.sources import GAP, load_recorded_grades, load_reference_chains

_CHAIN_VERDICT_SCHEMA = dict.fromkeys(["narrator", "judged_count", "rejected_count"], pl.Int32)


def count_links() -> pl.DataFrame:
    """Return `CorpusStatistics.link_counts` for every collection of the catalog."""
    counts = (
        pl.concat(map(_count_book_links, get_catalog()))
        .group_by(PAIR)
        .sum()
        .join(_count_reference_gaps(), on=PAIR, how="full", coalesce=True)
        .fill_null(0)
    )
    is_informative = (pl.col("link_count") >= MIN_ATTESTATIONS) | (pl.col("broken_count") > 0)
    return counts.filter(is_informative).cast(pl.Int32).sort(PAIR)


def _count_book_links(book: str) -> pl.DataFrame:
    links = load_book_chains(book).filter(
        pl.col("route") != Route.SUSPENDED, ~pl.col("is_doubtful")
    )
    described = describe_narrators(links, links.select("row", book=pl.lit(book)).unique())
    return (
        described.drop_nulls(PAIR)
        .group_by("row", *PAIR)
        .agg(pl.col("is_heard", "is_in_sahih").any())
        .group_by(PAIR)
        .agg(link_count=pl.len(), heard_count=pl.sum("is_heard"), sahih_count=pl.sum("is_in_sahih"))
    )


def _count_reference_gaps() -> pl.DataFrame:
    """Count the links that the editors of the reference chains know from biography to be broken."""
    narrator, chain = pl.col("narrator").cast(pl.Int32), [*HADITH_ID, "chain"]
    return (
        load_reference_chains(gaps=True)
        .select(
            *HADITH_ID,
            narrator=narrator.shift().over(chain),
            student=narrator.shift(-1).over(chain),
            is_gap=narrator == GAP,
        )
        .filter("is_gap")
        .drop_nulls()
        .unique()
        .group_by(PAIR)
        .agg(broken_count=pl.len())
    )


def load_chain_labels() -> pl.DataFrame:
    """Return book, number and `label` for each record whose verdicts on the chain alone agree."""
    label = pl.col("label")
    return (
        load_recorded_grades()
        .select(*HADITH_ID, label="chain_grade")
        .drop_nulls()
        .filter(label.is_in(WEAK_GRADES).n_unique().over(HADITH_ID) == 1)
        .unique(HADITH_ID, keep="first", maintain_order=True)
    )


def count_chain_verdicts(labels: pl.DataFrame, link_counts: pl.DataFrame) -> pl.DataFrame:
    """Return `CorpusStatistics.chain_verdicts` from some rows of `load_chain_labels`."""
    statistics = CorpusStatistics(link_counts, pl.DataFrame(schema=_CHAIN_VERDICT_SCHEMA))
    has_defect = (pl.col("severity") >= Severity.WEAK).cast(pl.Int32)
    is_weakest = pl.col("unreliability") == pl.col("unreliability").max().over("row")
    is_only_doubt = is_weakest & (has_defect.sum().over("row") == has_defect)
    judged = []
    for (book,), book_labels in labels.partition_by("book", as_dict=True).items():
        links = load_book_chains(book).join(book_labels, on="number", maintain_order="left")
        links = find_faults(links.drop("book"), links.select("row", "book").unique(), statistics)
        best = select_best_links(links, judge_chains(links))
        judged.append(
            best.filter(is_only_doubt, pl.col("link_fault").is_null()).select("narrator", "label")
        )
    return (
        pl.concat(judged)
        .drop_nulls()
        .group_by("narrator")
        .agg(judged_count=pl.len(), rejected_count=pl.col("label").is_in(WEAK_GRADES).sum())
        .cast(pl.Int32)
        .sort("narrator")
    )


def count_verdicts(evidence: Evidence, labels: pl.DataFrame) -> pl.DataFrame:
    """Return `Parameters.verdict_counts` for the `row`, `book` and `label` of `labels`."""
    label = pl.col("label")
    return (
        select_verdict_keys(evidence)
        .filter(~pl.col("has_other_defect"))
        .join(labels, on="row")
        .group_by("book", *PAIR)
        .agg(
            graded_count=pl.len(),
            weak_count=label.is_in(WEAK_GRADES).sum(),
            hasan_count=(label == Grade.HASAN).sum(),
        )
        .cast({pl.UInt32: pl.Int16})
        .sort("book", *PAIR)
    )
