"""Read texts and find them in the collections. Nothing here depends on the grader's parameters."""

from dataclasses import dataclass

import polars as pl

from silsilah.hadith.catalog import ALL_BOOKS
from silsilah.hadith.corroboration import compare_wording, find_attestations, find_records
from silsilah.hadith.grading.chain_links import CHAIN_KEY, identify_chains, load_record_chains
from silsilah.hadith.grading.name_verdicts import add_name_verdicts, load_forgery_verdicts
from silsilah.hadith.isnad import parse_texts
from silsilah.hadith.schema import HADITH_ID
from silsilah.storage.atomic import FilePath

SAME_WORDING = 0.5
"""A record with this `coverage` of a text has the same wording."""
MAX_PARALLELS = 30
"""The chains of this many parallels are read for a text. More add little but time."""
_MAX_RECORDS = 2 * MAX_PARALLELS
"""The records that are searched for a text's words, its own and forged ones among them."""


@dataclass(frozen=True)
class Retrieval:
    """In each frame, `row` indexes the texts."""

    texts: pl.DataFrame
    links: pl.DataFrame
    """The chains that carry each report, as `LINK_SCHEMA`, with any name verdicts."""
    own_records: pl.DataFrame
    """The `book` and `number` that a text is, whether `verbatim`, and else its `differences` and
    their `change` of meaning."""
    matches: pl.DataFrame
    """The rows of `find_records` for the other records worded like each text."""
    attestations: pl.DataFrame
    """Whether each text's wording `is_attested`, and how it differs from the closest record."""
    forgeries: pl.DataFrame
    """The `number` of each report in Ibn al-Jawzi's book that has a text's wording."""


def retrieve_records(
    texts: pl.DataFrame,
    corrections: FilePath | None = None,
    *,
    use_record_chains: bool = True,
    use_forgeries: bool = True,
    without: str | None = None,
) -> Retrieval:
    """Parse `texts` once, identify their narrators and find their records.

    With `use_record_chains`, a verbatim record takes its chains from the Arabic collection, so the
    result is the same whichever columns and neighbouring rows come with it. `corrections` and
    `without` are passed to `identify`, and so apply to the chains as `texts` has them.
    Without `use_forgeries`, nothing is read from Ibn al-Jawzi's book.
    """
    parsed = parse_texts(texts)
    records = find_records(texts, books=ALL_BOOKS, include_forged=use_forgeries, limit=_MAX_RECORDS)
    collected = records.filter(~pl.col("is_forged"))
    own_records = (
        collected.filter("itself")
        .unique("row", keep="first", maintain_order=True)
        .select("row", *HADITH_ID, "verbatim")
    )
    is_from_record = use_record_chains and corrections is None and without is None
    verbatim = own_records.filter(pl.col("verbatim") & is_from_record).select("row", *HADITH_ID)
    other_rows = ~pl.col("row").is_in(verbatim["row"].implode())
    parsed_links = parsed.links.filter(other_rows)
    if corrections is None:
        # The linker reads `book`, which must be what the words show and not what a column claims.
        books = own_records.select("row", "book")
        parsed_links = parsed_links.drop("book").join(books, "row", "left", maintain_order="left")
    links = [
        load_record_chains(verbatim),
        identify_chains(parsed_links, parsed.outlines, corrections, without),
    ]
    matches = collected.filter(~pl.col("itself")).filter(
        pl.int_range(pl.len()).over("row") < MAX_PARALLELS
    )
    forgeries = records.filter("is_forged", pl.col("coverage") >= SAME_WORDING)
    report_links = pl.concat(links).sort(*CHAIN_KEY, "position")
    verdicts = load_forgery_verdicts() if use_forgeries else None
    attestations = find_attestations(texts, records)
    return Retrieval(
        texts=texts,
        links=add_name_verdicts(report_links, forgeries, verdicts),
        own_records=_add_differences(texts, own_records, attestations),
        matches=matches,
        attestations=attestations,
        forgeries=forgeries.select("row", "number", "similarity", "coverage"),
    )


def _add_differences(
    texts: pl.DataFrame, own_records: pl.DataFrame, attestations: pl.DataFrame
) -> pl.DataFrame:
    """Add `differences` and `change`. A variant that other records attest changes no meaning."""
    compared = compare_wording(texts, own_records.filter(~pl.col("verbatim")))
    change = pl.col("change").cast(pl.String)
    changes = compared.join(attestations.select("row", "is_attested"), on="row").select(
        "row", "differences", pl.when((change == "negation") | ~pl.col("is_attested")).then(change)
    )
    described = own_records.join(changes, on="row", how="left", maintain_order="left")
    return described.with_columns(pl.col("differences").fill_null(""))
