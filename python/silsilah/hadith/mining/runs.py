"""Queries over many chains: who is adjacent to a narrator, and in which hadith.

Every function takes the frame that `prepare_links` returns, and names
narrators by their items. Counts are of distinct hadith, as in `hadith.rules`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

import polars as pl

type Side = Literal["teachers", "students"]
# A neighbour who is this much rarer than the commonest is not worth a whole chain in a drawing.
_MIN_NEIGHBOUR_SHARE = 0.05


def count_names(prepared: pl.DataFrame) -> pl.DataFrame:
    """Return each item once, commonest first: item, label, narrator, kind, hadith."""
    return (
        prepared.drop_nulls("item")
        .group_by("item")
        .agg(pl.first("label", "narrator", "kind"), hadith=pl.col("text_id").n_unique())
        .sort("hadith", "item", descending=[True, False])
    )


def select_chains(prepared: pl.DataFrame, item: str) -> pl.DataFrame:
    """Return all links of the chains that hold `item`."""
    return prepared.join(
        prepared.filter(item=item).select("chain_id"), "chain_id", "semi", maintain_order="left"
    )


def find_run_hadith(prepared: pl.DataFrame, run: Sequence[str]) -> pl.DataFrame:
    """Return the hadith with a chain that contains `run`: book, number, theme, citation."""
    starts = [
        (pl.col("item").shift(-index) == item)
        & (pl.col("chain_id").shift(-index) == pl.col("chain_id"))
        for index, item in enumerate(run)
    ]
    first = pl.col("text_id").is_first_distinct()
    return (
        prepared.filter(starts).filter(first).select("book", "number", "theme", citation="hadith")
    )


def count_neighbors(prepared: pl.DataFrame, item: str, side: Side) -> pl.DataFrame:
    """Return those next to `item`, commonest first: item, hadith, and a column for each book."""
    step = 1 if side == "teachers" else -1
    adjacent = (
        prepared.select(
            "text_id",
            "book",
            pl.col("item").shift(step),
            is_adjacent=(pl.col("item") == item) & (pl.col("chain_id").diff(step) == 0),
        )
        .filter("is_adjacent")
        .unique(["text_id", "item"])
    )
    books = prepared["book"].drop_nulls().unique(maintain_order=True)
    return (
        adjacent.group_by("item")
        .agg(pl.len().alias("hadith"), *((pl.col("book") == b).sum().alias(b) for b in books))
        .sort("hadith", "item", descending=[True, False])
    )


def select_common_steps(prepared: pl.DataFrame, item: str, max_width: int = 5) -> pl.DataFrame:
    """Return the steps of some common chains through `item`: teacher, student, hadith.

    Each of his commonest teachers and students brings its commonest chain, and then come the
    commonest of all, so long as at most `max_width` narrators are at one distance from him.
    `hadith` counts every chain through `item` that takes the step, shown or not.
    """
    item_links = select_chains(prepared, item)
    distances: dict[str, int] = {}
    selected: list[list[str]] = []
    for candidates in _generate_candidates(item_links, item, max_width):
        for chain in candidates:
            widened = {
                name: index - chain.index(item) for index, name in enumerate(chain)
            } | distances
            if max(Counter(widened.values()).values()) <= max_width:
                distances = widened
                selected.append(chain)
                break
    pairs = list(dict.fromkeys(pair for chain in selected for pair in pairwise(chain)))
    drawn = pl.DataFrame(pairs, {"teacher": pl.String, "student": pl.String}, orient="row")
    counts = (
        item_links.with_columns(teacher=pl.col("item").shift(), student="item")
        .filter(pl.col("chain_id").diff() == 0)
        .join(drawn, ["teacher", "student"], "semi")
        .group_by("teacher", "student")
        .agg(hadith=pl.col("text_id").n_unique())
    )
    return drawn.join(counts, ["teacher", "student"], maintain_order="left")


def _generate_candidates(
    item_links: pl.DataFrame, item: str, max_width: int
) -> Iterator[list[list[str]]]:
    """Yield groups of chains, each commonest first. One chain of each should be drawn."""
    chains = (
        item_links.group_by("chain_id")
        .agg(pl.first("text_id"), "item")
        .group_by("item")
        .agg(hadith=pl.col("text_id").n_unique(), first=pl.min("chain_id"))
        .sort("hadith", "first", descending=[True, False])["item"]
    )
    joined = "\0" + chains.list.join("\0") + "\0"
    teachers = count_neighbors(item_links, item, "teachers").with_columns(
        step=pl.col("item") + f"\0{item}"
    )
    students = count_neighbors(item_links, item, "students").with_columns(
        step=f"{item}\0" + pl.col("item")
    )
    steps = pl.concat([teachers.head(max_width), students.head(max_width)])
    steps = steps.filter(pl.col("hadith") >= _MIN_NEIGHBOUR_SHARE * pl.col("hadith").max())
    for step in steps.sort("hadith", descending=True, maintain_order=True)["step"]:
        yield chains.filter(joined.str.contains(f"\0{step}\0", literal=True)).head(50).to_list()
    yield from ([chain] for chain in chains.head(2 * max_width).to_list())
