"""A reader of OpenITI mARkdown."""

from pathlib import Path

import polars as pl

_HEADER_END = "#META#Header#End#"
_PARAGRAPH_START = r"^(?:# )?### ?(?:\|+|\$+)?(?:[A-Z_]{3,}[|$]?)?|^#(?: \|+ )?"
_MARKERS = r"\bms[A-Z]?\d+|Milestone\d+|Page(?:Beg|End)?V\d+P\d+[AB]?|@[A-Z]+@"


def read_openiti(path: Path) -> pl.DataFrame:
    """Return the paragraphs of a UTF-8 mARkdown file, as `parse_openiti` does."""
    return parse_openiti(path.read_text(encoding="utf-8"))


def parse_openiti(document: str) -> pl.DataFrame:
    """Return a row for each paragraph, heading and entry: section, tag, text.

    `tag` is empty for a paragraph, `|`, `||`, ... for a heading, and `$`, `$$`, ... for the start
    of a biographical entry. `section` increases at every row that has a tag, so it groups an entry
    with its paragraphs. Wrapped lines are joined. The metadata header, page markers, milestones
    and empty paragraphs are removed.
    """
    line, text = pl.col("line"), pl.col("text")
    body = document.rpartition(_HEADER_END)[2]
    return (
        pl.Series("line", [body])
        .str.split("\n")
        .explode()
        .to_frame()
        .filter(~line.str.contains("^\ufeff?(?:#META#|######OpenITI)"))
        .with_columns(index=line.str.starts_with("#").cum_sum())
        .group_by("index", maintain_order=True)
        .agg(line.str.strip_prefix("~~"))
        .select(line.list.join(" "))
        .select(
            tag=line.str.extract(r"^(?:# )?#(?:## ?| )(\|+|\$+)").fill_null(""),
            text=line.str.replace(_PARAGRAPH_START, "")
            .str.replace_all(_MARKERS, " ")
            .str.replace_all(r"\s{2,}", " ")
            .str.strip_chars(),
        )
        .filter((text != "") | (pl.col("tag") != ""))
        .select((pl.col("tag") != "").cum_sum().alias("section"), "tag", "text")
    )
