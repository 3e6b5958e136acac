"""Every narration of a tradition, across Companions and collections, clustered by wording."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from silsilah.errors import LimitError, ParameterError, quote_value
from silsilah.hadith.catalog import ALL_BOOKS, Books
from silsilah.hadith.corroboration.differences import Passage
from silsilah.hadith.corroboration.queries import Texts, convert_texts
from silsilah.hadith.corroboration.records import find_records
from silsilah.hadith.corroboration.witnesses import (
    add_origins,
    add_reports,
    load_record_links,
    parse_links,
)
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.schema import HADITH_ID
from silsilah.hadith.search import CorpusIndex, load_index
from silsilah.hadith.sources import resolve_citation

MAX_NARRATIONS = 3000
"""Several times the most narrated tradition. Clustering compares every two narrations."""
_MIN_INDIRECT_SCORE = 0.4
"""Stricter than in `parallels`, since the routes of another hadith would move a common link."""
_MAX_CLUSTER_DISTANCE = 0.55


def find_tradition(
    texts: Texts,
    *,
    books: Books = ALL_BOOKS,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    identify: bool = True,
) -> pl.DataFrame:
    """Every narration of each text in `books`, its own record among them.

    The columns are `row`, `book`, `number`, `citation`, `companion`, `cluster` (by wording; 1 is
    the largest), `companion_id`, `similarity`, `evidence`, `itself`, `stops_at` and `matn`. The
    citations in `include` are added, and those in `exclude` removed. With `identify=False` the
    Companions are null, and the register is not downloaded.
    """
    text_count = len(convert_texts(texts))
    index = load_index(ARABIC.name, books)
    columns = ["row", "record", "similarity", "evidence", "itself"]
    narrations = find_records(texts, books=books, min_indirect_score=_MIN_INDIRECT_SCORE).select(
        columns
    )
    added = pl.select(row=pl.int_range(text_count, dtype=pl.UInt32)).join(
        _resolve_records(index, include, "include").to_frame(), how="cross"
    )
    added = added.with_columns(evidence=pl.lit("included"), itself=False)
    narrations = (
        pl.concat([narrations, added], how="diagonal")
        .unique(["row", "record"], keep="first", maintain_order=True)
        .filter(~pl.col("record").is_in(_resolve_records(index, exclude, "exclude").implode()))
        .sort("row", maintain_order=True)
    )
    clusters = [
        cluster
        for part in narrations.partition_by("row")
        for cluster in _cluster_records(index, part["record"].to_list())
    ]
    narrations = narrations.hstack(index.cite_records(narrations["record"])).with_columns(
        cluster=pl.Series(clusters, dtype=pl.UInt32)
    )
    if identify:
        narrations = add_origins(narrations)
    else:
        narrations = narrations.with_columns(
            companion=pl.lit(None, pl.String), companion_id=pl.lit(None, pl.Int64)
        )
    return (
        add_reports(narrations)
        .sort("row", "cluster", maintain_order=True)
        .select(
            *("row", "book", "number", "citation", "companion", "cluster", "companion_id"),
            *("similarity", "evidence", "itself", "stops_at", "matn"),
        )
    )


def load_routes(tradition: pl.DataFrame, *, identify: bool = True) -> pl.DataFrame:
    """Return the links of `tradition`, with its `citation`, `cluster` and `stops_at`.

    Their `row` is the index of a narration in `tradition`, as in `compare_matn(tradition)`.
    """
    records = tradition.select(HADITH_ID).with_row_index("row")
    if len(records):
        links = load_record_links(records, identify=identify)
    else:
        links = parse_links(pl.DataFrame(schema={"text": pl.String}), identify)
    return links.with_columns(tradition.select("citation", "cluster", "stops_at")[links["row"]])


def _resolve_records(index: CorpusIndex, citations: Iterable[str], parameter: str) -> pl.Series:
    parts = [pl.Series("record", [], pl.Int32)]
    for citation in [citations] if isinstance(citations, str) else citations:
        parts.append(index.find_record_ids(resolve_citation(citation)))
        if parts[-1].has_nulls():
            raise ParameterError(
                f"`{parameter}` has {quote_value(citation)}, which is not a record of `books`.",
                parameter=parameter,
                value=citation,
            )
    return pl.concat(parts)


def _cluster_records(index: CorpusIndex, records: list[int]) -> list[int]:
    """Cluster by average linkage on the edit distance between the reports' content words."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(records) > MAX_NARRATIONS:
        raise LimitError(
            f"the text has {len(records):,} narrations; the limit is {MAX_NARRATIONS:,}. "
            "Give more of its words.",
            parameter="texts",
        )
    if len(records) < 2:
        return [1] * len(records)
    passages = [Passage(index.texts, int(index.antecedents[record])) for record in records]
    reports = [passage.select_content(passage.find_first_report()) for passage in passages]
    distances = cdist(reports, reports, scorer=Indel.normalized_distance)
    tree = linkage(distances[np.triu_indices(len(records), 1)], "average")
    labels = fcluster(tree, _MAX_CLUSTER_DISTANCE, "distance").tolist()
    ranks = {label: rank for rank, (label, _) in enumerate(Counter(labels).most_common(), 1)}
    return [ranks[label] for label in labels]
