"""Readers of numbered hadith in OpenITI mARkdown, as in the two editions of Musnad Ahmad."""

from pathlib import Path

import polars as pl

from silsilah.hadith.sources.openiti import read_openiti

# The Risala edition marks additions with a symbol, and numbers insertions as `2229 م` or `8571/1`.
_NUMBER = r"^[•*° ]*(\d+) ?(م|/ ?\d+)? ?-"
_UNNUMBERED = r"^[•*° ]*(?:\. ?){2,}/ ?\d+ ?-"
_VERDICT_MARKER = "تعليق شعيب الأرنؤوط :"
VERDICT_AUTHOR = "Shuaib Al Arnaut"


def read_numbered_edition(path: Path) -> pl.DataFrame:
    """Return the columns of `read_hadith_db`. A section is the innermost heading."""
    text = pl.col("text")
    number = text.str.extract(_NUMBER)
    is_heading = (pl.col("tag") != "") & number.is_null()
    title = pl.when(is_heading).then(text.str.replace_all(r"[\[\]]", ""))
    return (
        read_openiti(path)
        .with_columns(
            label=number,
            is_heading=is_heading,
            section_number=is_heading.cum_sum(),
            section=title.forward_fill(),
            record=(is_heading | number.is_not_null() | text.str.contains(_UNNUMBERED)).cum_sum(),
        )
        .filter(~pl.col("is_heading"))
        .group_by("record", maintain_order=True)
        .agg(pl.first("label", "section_number", "section"), text)
        .with_columns(text.list.join(" "))
        .filter(pl.col("label").is_not_null() | text.str.contains(_UNNUMBERED))
        .select(
            pl.col("label").forward_fill(),
            "section_number",
            "section",
            chapter=pl.lit(None, pl.String),
            text=text.str.replace(f"{_NUMBER}|{_UNNUMBERED}", ""),
        )
    )


def read_graded_edition(path: Path) -> pl.DataFrame:
    """Return a row for each hadith: label (its index from 1), text, and the verdict or null."""
    # A hadith's number follows the previous verdict in the same paragraph.
    text = pl.col("text")
    document = pl.when(pl.col("tag") == "").then(text).otherwise("\n" + text).str.join(" ")
    parts = text.str.splitn(_VERDICT_MARKER, 2).struct.rename_fields(["text", "verdict"])
    return (
        read_openiti(path)
        .select(document.str.replace_all(r" \d+ - ", "\0").str.split("\0"))
        .explode("text")
        .slice(1)
        .select(parts.struct.unnest())
        .select(
            label=pl.int_range(1, pl.len() + 1).cast(pl.String),
            text=text.str.extract("^([^\n]*)"),
            # What follows an asterisk is a note by the digitizer, not by the scholar.
            verdict=pl.col("verdict").str.extract("^([^\n*]*)").str.strip_chars(),
        )
    )
