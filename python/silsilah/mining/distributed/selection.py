"""The listed patterns among the frequent ones: filters, `keep` and `top_k`."""

import math
from dataclasses import replace

import polars as pl

from silsilah import _core
from silsilah.errors import LimitError
from silsilah.mining.distributed import levels
from silsilah.mining.distributed.frequent import Miner, create_limit_error
from silsilah.mining.distributed.query import (
    Query,
    mine_partition,
    try_mine_partition,
)
from silsilah.mining.patterns import Patterns
from silsilah.mining.trie import build_trie

# The first trial of a top-k search is this share of the estimated threshold, to cover its error.
_ESTIMATE_MARGIN = 0.8
# A trial that finds this many frequent patterns, plus some for each of k, was too low.
_TRIAL_PATTERNS, _TRIAL_PATTERNS_PER_RESULT = 20_000, 20


def find_patterns(miner: Miner, query: Query) -> Patterns:
    """Return the patterns that `mine` lists, in its order."""
    if len(miner.partitions) == 1:
        task = miner.partitions[0], query
        frame, min_count = miner.cluster.map_tasks("Mining", mine_partition, [task])[0]
    elif query.top_k is None:
        frame, min_count = _list_patterns(miner, query), query.min_count
    else:
        frame, min_count = _find_top(miner, query, query.top_k)
    if len(frame) > query.max_patterns:
        raise create_limit_error(query, query.max_patterns)
    frame = _sort_patterns(frame, query)
    return Patterns._from_counts(
        frame["pattern"],
        frame["count"],
        sequence_count=miner.sequence_count,
        min_count=min_count,
        bounds=query.bounds,
        side_counts=None if _lists_subpatterns(query) else _count_rule_sides(miner, frame, query),
    )


def _lists_subpatterns(query: Query) -> bool:
    """Return whether every subpattern of a listed pattern is listed too."""
    return query.keep == "all" and not (query.filters or query.min_length)


def _sort_patterns(frame: pl.DataFrame, query: Query) -> pl.DataFrame:
    _, positions = build_trie(frame["pattern"], query.bounds)
    return frame[positions.arg_sort()]


def _count_rule_sides(miner: Miner, frame: pl.DataFrame, query: Query) -> pl.DataFrame:
    """Return the count of each pattern's antecedent and consequent, which `rules` needs."""
    pattern = pl.col("pattern").list
    parts = {
        "antecedent_count": pattern.head(pattern.len() - 1),
        "consequent_count": pattern.tail(1),
    }
    sides = {name: frame.select(part, "count") for name, part in parts.items()}
    missing = pl.concat(sides.values()).filter(pattern.len() > 0).unique("pattern")
    missing = missing.join(frame, on="pattern", how="anti")
    known = pl.concat([frame, miner.count_patterns(missing, query)])
    return pl.DataFrame(
        side.drop("count")
        .join(known, "pattern", "left", maintain_order="left")["count"]
        .alias(name)
        for name, side in sides.items()
    )


def _list_patterns(miner: Miner, query: Query, max_count: int | None = None) -> pl.DataFrame:
    """Return the listed patterns at `query.min_count`, among at most `max_count` frequent ones."""
    search = query
    if query.keep != "all":
        search = replace(query, min_length=None)
        if query.bounds.has_step_limit:  # Patterns that fail these filters can link two that pass.
            search = search.relax_filters("starts_with", "ends_with")
    floor = 0 if _lists_subpatterns(query) and query.top_k is None else _core.DEFAULT_MAX_PATTERNS
    frame = miner.find_frequent(search, max_count or max(query.max_patterns, floor))
    patterns = frame["pattern"]
    is_listed = _match_filters(frame, query)
    if query.keep != "all" and len(frame):
        is_listed &= ~pl.Series(
            levels.find_redundant(
                levels.encode_patterns(patterns, levels.list_items(patterns)),
                frame["count"].to_numpy(),
                is_listed.to_numpy(),
                query.keep,
                query.bounds.has_step_limit,
            )
        )
    return frame.filter(is_listed, patterns.list.len() >= (query.min_length or 1))


def _match_filters(frame: pl.DataFrame, query: Query) -> pl.Series:
    """Return which patterns pass the item filters. `exclude` was applied by the search."""
    pattern = pl.col("pattern").list
    conditions = [pl.col("pattern").is_not_null()]
    conditions += [
        pattern.eval(pl.element().list.contains(item)).list.any()
        for item in query.filters.get("contains", [])
    ]
    conditions += [
        element.list.eval(pl.element().is_in(query.filters[name])).list.any()
        for name, element in (("starts_with", pattern.first()), ("ends_with", pattern.last()))
        if name in query.filters
    ]
    return frame.select(pl.all_horizontal(conditions)).to_series()


def _find_top(miner: Miner, query: Query, k: int) -> tuple[pl.DataFrame, int]:
    """Search for a threshold that lists at least `k` patterns, but not too many to hold."""
    trial_limit = _TRIAL_PATTERNS + _TRIAL_PATTERNS_PER_RESULT * k
    # `high` lists fewer than k patterns. `low` is the floor, or a trial that exceeded its limit.
    low, high = query.min_count, max(miner.sequence_count, query.min_count) + 1
    trial, has_overflowed = _estimate_threshold(miner, query, trial_limit), False
    while True:
        is_settled = low + 1 == high
        trial = low if is_settled else min(max(trial, low + has_overflowed), high - 1)
        try:
            max_count = None if is_settled else trial_limit
            frame = _list_patterns(miner, replace(query, min_count=trial), max_count)
        except LimitError:
            if is_settled:
                raise
            low, trial, has_overflowed = trial, math.isqrt(trial * high), True
            continue
        if len(frame) >= k:
            return _select_top(frame, query, k)
        if trial == query.min_count:
            return frame, trial
        if is_settled:  # The trial at `low` overflowed with patterns that are not listed.
            low, has_overflowed, trial_limit = query.min_count, False, 8 * trial_limit
        high, trial = trial, math.isqrt(trial * low) if has_overflowed else trial // 2


def _estimate_threshold(miner: Miner, query: Query, max_patterns: int) -> int:
    """Scale the threshold in the largest partition, which is a random sample of the sequences."""
    partition = max(miner.partitions, key=lambda each: each.sequence_count)
    scale = miner.sequence_count / partition.sequence_count
    sample = replace(
        query,
        min_count=math.ceil(query.min_count / scale),
        ties="cut",
        max_patterns=max(max_patterns, _core.DEFAULT_MAX_PATTERNS // 10),
    )
    (result,) = miner.cluster.map_tasks("Sampling", try_mine_partition, [(partition, sample)])
    return math.floor(_ESTIMATE_MARGIN * scale * (2 if result is None else result[1]))


def _select_top(frame: pl.DataFrame, query: Query, k: int) -> tuple[pl.DataFrame, int]:
    min_count = frame["count"].top_k(k).bottom_k(1).item()
    frame = frame.filter(pl.col("count") >= min_count)
    if query.ties == "cut":
        frame = _sort_patterns(frame, query)
        item_counts = levels.count_items(frame["pattern"])
        frame = frame.sort(-pl.col("count"), item_counts, maintain_order=True).head(k)
    return frame, min_count
