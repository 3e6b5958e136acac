"""Labels: the numbers that an edition prints, such as `12`, `8a`, `272,273` and `884d,e`."""

import re

import polars as pl

from silsilah.hadith.schema import EXTRA_NUMBER_OFFSET

_MAX_RANGE_LENGTH = 100


def split_label(label: str) -> list[str]:
    """Return the single labels in `label`: `884d,e` is 884d and 884e, and `5-7` is 5, 6 and 7."""
    labels: list[str] = []
    for part in label.lower().replace(" ", "").split(","):
        if span := re.fullmatch(r"(\d{1,9})-(\d{1,9})", part):
            numbers = range(int(span[1]), int(span[2]) + 1)
            labels += map(str, numbers) if 0 < len(numbers) <= _MAX_RANGE_LENGTH else span.groups()
            continue
        for piece in filter(None, part.split("-")):
            is_suffix = piece.isalpha() and labels
            labels.append(re.sub("[a-z]*$", "", labels[-1]) + piece if is_suffix else piece)
    return list(dict.fromkeys(labels))


def explode_labels(records: pl.DataFrame) -> pl.DataFrame:
    """Repeat each row of `records` for every single label in its `label` column."""
    label = pl.col("label")
    compound = records.select(label.filter(label.str.contains("[^0-9a-z]")).unique())["label"]
    parts = pl.DataFrame(
        [(text, part) for text in compound for part in split_label(text)],
        {"label": pl.String, "part": pl.String},
        orient="row",
    )
    joined = records.join(parts, on="label", how="left", maintain_order="left_right")
    return joined.with_columns(label=pl.coalesce("part", label)).drop("part")


def assign_numbers(labels: pl.Series) -> pl.DataFrame:
    """Return a unique integer `number` and a unique `label` for each record of an edition.

    A record keeps its printed integer unless an earlier record has it. Records that share a label
    are told apart as `5.1`, `5.2` and so on.
    """
    label = pl.col("label")
    index = pl.int_range(1, pl.len() + 1)
    first_labels = (
        explode_labels(labels.alias("label").to_frame().with_columns(index=index))
        .filter(pl.col("index").is_first_distinct())
        .select(label.replace("", None))
    )
    integer = label.cast(pl.Int64, strict=False)
    is_usable = integer.is_first_distinct() & integer.is_between(0, EXTRA_NUMBER_OFFSET)
    number = pl.when(is_usable).then(integer).otherwise(index + EXTRA_NUMBER_OFFSET)
    return first_labels.with_columns(number=number).select(
        "number",
        label=pl.when(label.is_null())
        .then(pl.col("number").cast(pl.String))
        .when(label.is_duplicated())
        .then(pl.format("{}.{}", label, index.over("label")))
        .otherwise(label),
    )
