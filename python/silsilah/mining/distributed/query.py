"""The options of a search, and the tasks that apply them to one partition."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from silsilah import _core
from silsilah.errors import LimitError
from silsilah.mining.bounds import Bounds
from silsilah.mining.distributed.partitions import Partition, Preparation, build_partition
from silsilah.mining.distributed.shuffle import ShuffledInput
from silsilah.mining.patterns import Patterns
from silsilah.mining.search import mine
from silsilah.mining.sequences import Sequences

type Filters = Mapping[str, list[int | str]]


@dataclass(frozen=True)
class Query:
    """Validated options of `mine`. `filters` has the given item filters, by parameter name."""

    min_count: int
    bounds: Bounds
    filters: Filters = field(default_factory=dict)
    sequence_filters: Filters = field(default_factory=dict)
    top_k: int | None = None
    ties: str = "keep"
    min_length: int | None = None
    max_length: int | None = None
    max_size: int | None = None
    keep: str = "all"
    max_patterns: int = _core.DEFAULT_MAX_PATTERNS
    threads: int = 1

    def relax_filters(self, *names: str) -> Query:
        """Make the filters `names` select sequences that have their items, instead of patterns.

        That leaves the count of a pattern that passes them unchanged, and prunes other patterns.
        """
        relaxed = {name: items for name, items in self.filters.items() if name in names}
        return replace(
            self,
            filters={name: items for name, items in self.filters.items() if name not in names},
            sequence_filters={**self.sequence_filters, **relaxed},
        )


def create_pattern_frame(item_type: pl.DataType) -> pl.DataFrame:
    """Return a frame of patterns and counts that has no rows."""
    return pl.DataFrame(schema={"pattern": pl.List(pl.List(item_type)), "count": pl.Int64})


def index_partition(
    index: int, shuffled: ShuffledInput, prepare: Preparation | None, query: Query, directory: Path
) -> tuple[Partition, pl.Series]:
    """Build a partition, validate `query` against it, and return its items that a filter names."""
    partition = build_partition(index, shuffled, prepare, directory)
    if query.bounds == Bounds() and not query.filters:
        return partition, pl.Series(dtype=partition.schema["item"])
    db = partition.load_sequences()
    db._ticks(query.bounds)
    ids = [id for name, items in query.filters.items() for id in db._item_ids(items, name)]
    return partition, db._items.gather([id for id in ids if id != _core.NO_ITEM])


def mine_partition(task: tuple[Partition, Query]) -> tuple[pl.DataFrame, int]:
    """Return the patterns and counts in one partition, and the threshold that they reach."""
    partition, query = task
    db = _load_sequences(partition, query.sequence_filters)
    # `mine` warns about an absent item, but another partition may have this one.
    filters = {
        name: db._items.filter(db._items.is_in(items)).to_list() if items else []
        for name, items in query.filters.items()
    }
    if len(filters.get("contains", [])) < len(query.filters.get("contains", [])):
        return create_pattern_frame(db._items.dtype), query.min_count
    options: dict[str, Any] = vars(query) | query.bounds._asdict() | filters
    del options["bounds"], options["filters"], options["sequence_filters"]
    patterns = mine(db, **options)
    return patterns.frame.select("pattern", "count"), patterns.min_count


def try_mine_partition(task: tuple[Partition, Query]) -> tuple[pl.DataFrame, int] | None:
    """Return the result of `mine_partition`, or None if it exceeds the limits of the query."""
    try:
        return mine_partition(task)
    except LimitError:
        return None


def count_partition(partition: Partition, query: Query, path: Path) -> pl.Series:
    """Count the candidates that are stored at `path`, row for row."""
    db = _load_sequences(partition, query.sequence_filters)
    frame = pl.read_ipc(path.read_bytes())
    candidates = Patterns._from_counts(
        frame["pattern"], frame["count"], sequence_count=len(db), min_count=1, bounds=query.bounds
    )
    return candidates._count_in(db, query.bounds).frame["count"]


def _load_sequences(partition: Partition, filters: Filters) -> Sequences:
    """Return the sequences that have the items which `filters` require of a pattern."""
    db = partition.load_sequences()
    required = [[item] for item in filters.get("contains", [])]
    required += [filters[name] for name in ("starts_with", "ends_with") if name in filters]
    if not required:
        return db
    columns = db._columns
    has_items = (pl.col("item").is_in(items).any().over("sequence") for items in required)
    rows = pl.DataFrame({"sequence": columns.sequence, "item": columns.item})
    mask = rows.select(pl.all_horizontal(has_items)).to_series()
    return Sequences._from_columns(
        columns._replace(
            sequence=columns.sequence.filter(mask),
            time=None if columns.time is None else columns.time.filter(mask),
            item=columns.item.filter(mask),
        )
    )
