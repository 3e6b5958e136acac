"""Counts of forms, links and events in labelled chains."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import Bools, Ints
from silsilah.hadith.narrators.linker.evidence import COUNT_KEYS, EVENTS, Counts
from silsilah.hadith.narrators.linker.mentions import (
    NIL,
    TERM_CLASSES,
    MentionGraph,
    format_relative_forms,
)


def count_mentions(
    graph: MentionGraph, labels: Ints, is_counted: Bools, weight: float, listed_books: list[str]
) -> Counts:
    """Count each labelled node at `is_counted` with `weight`.

    `listed_books` are those for which the register has counts of its own.
    """
    person = np.where(is_counted, np.maximum(labels, NIL), NIL)
    relatives, anchors, relations = graph.relatives
    forms = graph.nodes["form"].clone()
    forms.scatter(relatives, format_relative_forms(relations, person[anchors]))
    nodes = graph.nodes.with_columns(form=forms, narrator=person).filter(person != NIL)
    links = pl.concat(
        [
            pl.DataFrame({"teacher": person[graph.teacher], "student": person[graph.student]}),
            nodes.filter("is_compiler_teacher").select(teacher="narrator", student="compiler"),
        ]
    ).filter(pl.all_horizontal(pl.all() != NIL), pl.col("teacher") != pl.col("student"))
    conditions = [
        pl.lit(True),
        pl.col("is_first"),
        pl.col("is_last"),
        ~pl.col("book").is_in(listed_books),
        *(pl.col("teacher_term") == term for term in range(len(TERM_CLASSES) + 1)),
    ]
    events = pl.concat(
        nodes.filter(condition).select("narrator").with_columns(event=event)
        for event, condition in zip(range(len(EVENTS)), conditions, strict=True)
    )
    frames = zip([nodes.drop_nulls("form"), links, events], COUNT_KEYS, strict=True)
    return Counts(
        *(frame.group_by(keys).agg(count=pl.len() * float(weight)) for frame, keys in frames)
    )


def sum_counts(parts: Iterable[Counts]) -> Counts:
    """Add up `parts`. The result is sorted, and rounded up to whole numbers."""
    total = pl.col("count").sum().ceil().cast(pl.Int32)
    return Counts(
        *(
            pl.concat(frames).group_by(keys).agg(total).sort(keys).cast({pl.Int64: pl.Int32})
            for frames, keys in zip(zip(*parts, strict=True), COUNT_KEYS, strict=True)
        )
    )
