"""The concordance between Lidwa's numbers and the records of the printed editions.

A row of concordance.csv is a run of `count` matches in which `number`, `record` and `label` all
increase by 1. `record` is the index from 1 in the edition's file.
"""

from functools import cache
from pathlib import Path

import polars as pl

CONCORDANCE_PATH = Path(__file__).with_name("concordance.csv")
PRINTED_EDITION = "printed"
GRADED_EDITION = "graded"
"""The edition that holds the recorded grades, where it has a numbering of its own."""

_SCHEMA = {
    "book": pl.String,
    "edition": pl.String,
    "number": pl.Int64,
    "record": pl.Int64,
    "label": pl.String,
    "count": pl.Int64,
}


def get_concordance(book: str, edition: str = PRINTED_EDITION) -> pl.DataFrame:
    """Return a row for each match, in order of `number`: number, record, label.

    The mapping is many to many. A record of the edition that Lidwa lacks has the number
    `EXTRA_NUMBER_OFFSET + record`, and a record whose printed number is unknown has a null label.
    """
    runs = _read_runs().filter(book=book, edition=edition)
    step, label = pl.col("step"), pl.col("label")
    return (
        runs.select("number", "record", "label", step=pl.int_ranges("count"))
        .explode("step")
        .select(
            pl.col("number", "record") + step,
            label=pl.coalesce((label.cast(pl.Int64, strict=False) + step).cast(pl.String), label),
        )
    )


def compress_runs(matches: pl.DataFrame, book: str, edition: str) -> pl.DataFrame:
    """Return the rows of concordance.csv that `get_concordance` expands to `matches`."""
    steps = pl.col("number", "record", "label").cast(pl.Int64, strict=False).diff()
    continues = pl.all_horizontal(steps == 1).fill_null(False)
    return (
        matches.group_by((~continues).cum_sum().alias("run"), maintain_order=True)
        .agg(pl.first("number", "record", "label"), count=pl.len())
        .with_columns(book=pl.lit(book), edition=pl.lit(edition))
        .select(*_SCHEMA)
    )


@cache
def _read_runs() -> pl.DataFrame:
    return pl.read_csv(CONCORDANCE_PATH.read_bytes(), schema=_SCHEMA)
