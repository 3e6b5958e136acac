"""Brings every miner's output to one form, and says how two outputs differ.

The form is a frame of `label` and `count`, where a label such as "1,2|3" holds the peers' item
numbers, sorted within each element.
"""

import polars as pl

from benches.inputs import Input


def parse_label(text: pl.Expr, *, between_elements: str, between_items: str) -> pl.Expr:
    element = pl.element().str.split(between_items).list.sort().list.join(",")
    return text.str.split(between_elements).list.eval(element).list.join("|").alias("label")


def parse_brace_label(text: pl.Expr) -> pl.Expr:
    """Reads "<{1,2},{3}>", and the rule "<{1,2}> => <{3}>" as the same pattern."""
    inner = text.str.replace("> => <", ",", literal=True).str.strip_chars("<{}> ")
    return parse_label(inner, between_elements="},{", between_items=",")


def convert_patterns(frame: pl.DataFrame, data: Input) -> pl.DataFrame:
    """The common form of a `Patterns.frame`."""
    numbers = pl.int_range(1, len(data.items) + 1, eager=True).cast(pl.String)
    number = pl.element().replace_strict(data.items, numbers)
    element = pl.element().list.eval(number).list.sort().list.join(",")
    return frame.select(
        pl.col("pattern").list.eval(element).list.join("|").alias("label"),
        pl.col("count").cast(pl.Int64),
    )


def describe_difference(
    ours: pl.DataFrame, theirs: pl.DataFrame, top_k: int | None = None
) -> str | None:
    """None if the peer's result is ours, else what it lacks and adds."""
    if "count" not in theirs.columns:
        # effspm gives no counts, and no pattern of a single item.
        ours = ours.filter(pl.col("label").str.contains("[,|]")).select("label")
    lacks = ours.join(theirs, on=ours.columns, how="anti")
    adds = theirs.height - (ours.height - lacks.height)
    if top_k is not None and theirs.height >= top_k:
        # We keep every tie for the last rank; a peer may keep just enough.
        lacks = lacks.filter(pl.col("count") > ours["count"].min())
    if lacks.is_empty() and not adds:
        return None
    return f"lacks {lacks.height:,} patterns, adds {adds:,}"
