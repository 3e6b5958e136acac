"""All patterns that reach a count in the whole dataset, with their exact counts.

The partition algorithm (Savasere, Omiecinski and Navathe) mines each partition at its share of the
threshold, and counts the union of the results everywhere. If the shares are so small that most
local patterns would be noise, candidates are generated level by level from exact counts instead.
"""

import operator
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain

import numpy as np
import polars as pl

from silsilah import _core
from silsilah.errors import LimitError
from silsilah.mining.distributed import levels
from silsilah.mining.distributed.cluster import Cluster
from silsilah.mining.distributed.partitions import Partition
from silsilah.mining.distributed.query import (
    Query,
    count_partition,
    create_pattern_frame,
    try_mine_partition,
)

# Below this local threshold, a few similar sequences make exponentially many patterns frequent.
MIN_LOCAL_COUNT = 8
# The patterns that one task mines or counts. They take a few hundred megabytes.
MAX_TASK_PATTERNS = 2_000_000
# Long patterns cost memory for each item, so the limit on patterns also limits the items.
_MAX_MEAN_ITEMS = 10


@dataclass(frozen=True)
class Miner:
    """Runs searches over `partitions`, of which there is at least one."""

    cluster: Cluster
    partitions: list[Partition]

    @property
    def sequence_count(self) -> int:
        """The number of sequences in all partitions."""
        return sum(partition.sequence_count for partition in self.partitions)

    def find_frequent(self, query: Query, max_count: int) -> pl.DataFrame:
        """Return every frequent pattern that passes the filters of `query`, and maybe others.

        `keep` and `top_k` are ignored. More than `max_count` patterns raise `LimitError`.
        """
        query = replace(query, keep="all", top_k=None, ties="keep")
        if min(self._split_threshold(query.min_count)) >= MIN_LOCAL_COUNT:
            candidates = self._gather_candidates(query)
            if candidates is not None:
                return self._count_candidates(candidates, query)
        frames, pattern_count, item_count = [], 0, 0
        for size, frame in self._search_levels(replace(query, min_length=None)):
            frames.append(frame)
            pattern_count, item_count = pattern_count + len(frame), item_count + size * len(frame)
            if pattern_count > max_count or item_count > _MAX_MEAN_ITEMS * max(max_count, 10**6):
                raise create_limit_error(query, max_count)
        return pl.concat([self._create_empty_frame(), *frames])

    def _create_empty_frame(self) -> pl.DataFrame:
        return create_pattern_frame(self.partitions[0].schema["item"])

    def _split_threshold(self, min_count: int) -> list[int]:
        """A pattern that is below each of these local thresholds is below `min_count` in total."""
        total = self.sequence_count
        return [(min_count - 1) * each.sequence_count // total + 1 for each in self.partitions]

    def _gather_candidates(self, query: Query) -> pl.DataFrame | None:
        """Return the patterns that are frequent in any partition, or None if there are too many."""
        limit = MAX_TASK_PATTERNS * max(1, query.max_patterns // _core.DEFAULT_MAX_PATTERNS)
        thresholds = self._split_threshold(query.min_count)
        tasks = [
            (partition, replace(query, min_count=min_count, max_patterns=limit))
            for partition, min_count in zip(self.partitions, thresholds, strict=True)
        ]
        candidates = self._create_empty_frame()
        results = self.cluster.run_tasks("Mining", try_mine_partition, tasks)
        for _, result in results:
            if result is None:
                return None
            candidates = pl.concat([candidates, result[0]]).unique("pattern")
            if len(candidates) > limit:
                return None
        return candidates

    def count_patterns(self, frame: pl.DataFrame, query: Query) -> pl.DataFrame:
        """Return `frame` with exact counts. The given ones only guide the choice of a kernel."""
        totals = [frame["count"].clear()]
        for batch in frame.iter_slices(MAX_TASK_PATTERNS):
            path = self.cluster.directory / f"{uuid.uuid4().hex}.arrow"
            batch.write_ipc(path)
            tasks = self.cluster.run_tasks(
                "Counting", count_partition, self.partitions, query, path
            )
            totals.append(reduce(operator.add, (counts for _, counts in tasks)))
            path.unlink()
        return frame.with_columns(pl.concat(totals))

    def _count_candidates(self, candidates: pl.DataFrame, query: Query) -> pl.DataFrame:
        """Return the frequent candidates."""
        return self.count_patterns(candidates, query).filter(pl.col("count") >= query.min_count)

    def _search_levels(self, query: Query) -> Iterator[tuple[int, pl.DataFrame]]:
        """Yield the frequent patterns in batches, each with its patterns' number of items."""
        query = query.relax_filters("contains", "starts_with", "ends_with")
        candidates = self._gather_candidates(replace(query, max_length=1, max_size=1))
        if candidates is None:
            raise create_limit_error(query, MAX_TASK_PATTERNS)
        singles = self._count_candidates(candidates, query)
        yield 1, singles
        items = levels.list_items(singles["pattern"])
        rare_items = set(levels.list_items(candidates["pattern"])) - set(items)
        excluded = [*query.filters.get("exclude", []), *rare_items]
        pair_query = replace(query, filters={"exclude": excluded})
        batches: Iterable[pl.DataFrame] = self._gather_pairs(pair_query, items)
        for size in range(2, _core.MAX_ROWS):
            frames = [self._create_empty_frame()]
            for batch in batches:
                frames.append(self._count_candidates(batch, query))
                yield size, frames[-1]
            frequent = pl.concat(frames)["pattern"]
            if frequent.is_empty():
                return
            batches = _extend_patterns(frequent, items, query)

    def _gather_pairs(self, query: Query, first_items: pl.Series) -> Iterator[pl.DataFrame]:
        """Yield the candidates of two items. Pairs that occur are far fewer than all pairs."""
        if first_items.is_empty():
            return
        query = replace(query, filters={**query.filters, "starts_with": first_items.to_list()})
        shapes = [(2, 1)] * (query.max_length != 1) + [(1, 2)] * (query.max_size != 1)
        frames = [self._create_empty_frame()]
        for length, size in shapes:
            frame = self._gather_candidates(replace(query, max_length=length, max_size=size))
            if frame is None:
                if len(first_items) == 1:
                    raise create_limit_error(query, MAX_TASK_PATTERNS)
                middle = len(first_items) // 2
                yield from self._gather_pairs(query, first_items[:middle])
                yield from self._gather_pairs(query, first_items[middle:])
                return
            frames.append(frame)
        pairs = pl.concat(frames)
        first_item = pairs["pattern"].list.first().list.first()
        is_pair = levels.count_items(pairs["pattern"]) == 2
        yield pairs.filter(is_pair, first_item.is_in(first_items.implode()))


def _extend_patterns(frequent: pl.Series, items: pl.Series, query: Query) -> Iterator[pl.DataFrame]:
    """Yield batches of the candidates that have one more item than the `frequent` patterns."""
    (level,) = levels.encode_patterns(frequent, items).values()
    batch_size = MAX_TASK_PATTERNS // 2
    parts = levels.generate_candidates(
        level.steps,
        batch_size,
        max_length=query.max_length,
        max_size=query.max_size,
        is_contiguous=query.bounds.has_step_limit,
    )
    # Pruning shrinks the parts, and each batch costs a pass over the data, so parts are merged.
    pending: list[levels.Steps] = []
    for part in chain(parts, [None]):
        pending += [] if part is None else [part]
        if (count := sum(map(len, pending))) and (part is None or count >= batch_size):
            patterns = levels.decode_patterns(np.concatenate(pending), items)
            yield patterns.to_frame().with_columns(count=pl.lit(1, pl.Int64))
            pending = []


def create_limit_error(query: Query, limit: int) -> LimitError:
    """Return the error for a search that must hold more than `limit` patterns."""
    return LimitError(
        f"The search must hold more than {limit:,} patterns at a count of {query.min_count:,}. "
        "Raise `min_count` or `min_support`, set `max_length` or `max_gap`, or raise "
        "`max_patterns`.",
        parameter="max_patterns",
        value=query.max_patterns,
    )
