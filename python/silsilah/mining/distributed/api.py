"""`mine_distributed`: validates the options, and runs the stages on a cluster."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import polars as pl

from silsilah import _core, tables
from silsilah.errors import ParameterError, SilsilahWarning, quote_value
from silsilah.mining.bounds import Bounds, Gap, is_whole
from silsilah.mining.columns import ColumnNames, Columns, TableOptions
from silsilah.mining.dates import TimeSyntax
from silsilah.mining.distributed.blocks import list_files
from silsilah.mining.distributed.cluster import Cluster, check_dask_installed, open_cluster
from silsilah.mining.distributed.frequent import Miner
from silsilah.mining.distributed.partitions import Partition, Preparation
from silsilah.mining.distributed.query import Filters, Query, index_partition
from silsilah.mining.distributed.selection import find_patterns
from silsilah.mining.distributed.shuffle import ShuffledInput, shuffle_files
from silsilah.mining.patterns import Patterns
from silsilah.mining.search import Items, count_for_support, mine
from silsilah.mining.sequences import Sequences
from silsilah.storage.atomic import FilePath

# A task holds its partition, a sorted copy, and the projections of a search.
_MEMORY_PER_PARTITION_BYTE = 16
_MAX_DEFAULT_PARTITION_SIZE = 2**28


def mine_distributed(
    paths: FilePath | Iterable[FilePath],
    client: Any = None,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    top_k: int | None = None,
    ties: Literal["keep", "cut"] = "keep",
    min_gap: Gap = None,
    max_gap: Gap = None,
    max_window: Gap = None,
    max_skip: int | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    max_size: int | None = None,
    keep: Literal["all", "closed", "maximal", "generator"] = "all",
    contains: Items = None,
    starts_with: Items = None,
    ends_with: Items = None,
    exclude: Items = None,
    max_patterns: int = _core.DEFAULT_MAX_PATTERNS,
    threads: int | None = None,
    format: str | None = None,
    sequence: ColumnNames = "sequence",
    time: str | None = "time",
    item: ColumnNames = "item",
    events: str | None = None,
    separator: str | None = None,
    drop_null_ids: bool = False,
    date_order: str | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    prepare: Preparation | None = None,
    workers: int | None = None,
    memory_limit: int | str | None = None,
    partition_size: int | str | None = None,
    temporary_directory: FilePath | None = None,
) -> Patterns:
    """Mine Parquet or CSV files that need not fit in memory, with the same result as `mine`.

    `paths` is a file, a directory, or several of them, which are read as one table. The options
    from `min_support` to `max_patterns` are those of `mine`, and those from `format` to `encoding`
    are those of `read_sequences`. `prepare` maps the `Sequences` of each partition to others, as
    `Sequences.collapse_repeats` does.

    `client` is a `distributed.Client` or a scheduler's address. By default a local cluster runs
    for this call, with `workers` processes that each may use `memory_limit`, such as "2GB".
    `partition_size` is the memory that the rows of one task take, and `threads` (default 1) the
    threads of one search. The input is copied to `temporary_directory`, which every worker must
    reach, and is removed from there at the end.
    """
    check_dask_installed()
    syntax = TimeSyntax(date_order, time_format)
    table_options = TableOptions(sequence, time, item, events, separator, drop_null_ids, syntax)
    options: dict[str, Any] = {
        "top_k": top_k,
        "ties": ties,
        "min_length": min_length,
        "max_length": max_length,
        "max_size": max_size,
        "keep": keep,
        "max_patterns": max_patterns,
        "threads": 1 if threads is None else threads,
    }
    bounds = Bounds(min_gap, max_gap, max_window, max_skip)
    filters = _list_filters(
        contains=contains, starts_with=starts_with, ends_with=ends_with, exclude=exclude
    )
    # Invalid options fail here, before a cluster is started.
    mine(Sequences([]), min_support, min_count=min_count, **options)
    options = {
        name: value if isinstance(value, str) else int(value)
        for name, value in options.items()
        if value is not None
    }
    query = Query(int(min_count or 1), bounds, filters, **options)
    if workers is not None and not (is_whole(workers) and workers >= 1):
        message = f"`workers` is {workers!r}. Give a whole number of 1 or more."
        raise ParameterError(message, parameter="workers", value=workers)
    size = _parse_size("partition_size", partition_size)
    files = list_files(paths, format, encoding)
    tables.check_encoding(encoding)

    with open_cluster(
        client,
        temporary_directory,
        worker_count=None if workers is None else int(workers),
        memory_limit=_parse_size("memory_limit", memory_limit),
        input_bytes=sum(file.path.stat().st_size for file in files),
    ) as cluster:
        size = size or min(
            cluster.get_memory_per_thread() // _MEMORY_PER_PARTITION_BYTE,
            _MAX_DEFAULT_PARTITION_SIZE,
        )
        shuffled = shuffle_files(cluster, files, table_options, size)
        partitions, filter_items = _index_partitions(cluster, shuffled, prepare, query)
        miner = Miner(cluster, partitions)
        if min_support is not None:
            query = replace(query, min_count=count_for_support(min_support, miner.sequence_count))
        query = replace(query, filters=_resolve_filters(filters, filter_items))
        return find_patterns(miner, query)


def _index_partitions(
    cluster: Cluster, shuffled: ShuffledInput, prepare: Preparation | None, query: Query
) -> tuple[list[Partition], pl.Series]:
    """Return the partitions that have sequences (or else one), and the items that filters name."""
    indices = range(shuffled.partition_count)
    arguments = shuffled, prepare, query, cluster.directory
    results = cluster.map_tasks("Indexing", index_partition, indices, *arguments)
    for path in shuffled.paths:
        path.unlink()
    results = [result for result in results if result[0].sequence_count] or results[:1]
    return [partition for partition, _ in results], pl.concat(items for _, items in results)


def _list_filters(**filters: Items) -> Filters:
    return {
        name: list(items) if isinstance(items, Iterable) and not isinstance(items, str | bytes)
        else [items]  # type: ignore[list-item]
        for name, items in filters.items()
        if items is not None
    }  # fmt: skip


def _resolve_filters(filters: Filters, known_items: pl.Series) -> Filters:
    """Return the filters with the items as the data spells them, and warn about absent ones."""
    ids = pl.zeros(len(known_items), pl.Int64, eager=True)
    db = Sequences._from_columns(Columns(ids, None, known_items))
    resolved, is_satisfiable = {}, True
    for name, values in filters.items():
        item_ids = db._item_ids(values, name)
        resolved[name] = db._items.gather(sorted(set(item_ids) - {_core.NO_ITEM})).to_list()
        if _core.NO_ITEM in item_ids:
            is_satisfiable &= name != "contains"
            absent = quote_value(values[item_ids.index(_core.NO_ITEM)])
            message = f"`{name}` holds {absent}, which no sequence has."
            warnings.warn(SilsilahWarning(message), stacklevel=3)
    return resolved if is_satisfiable else {"starts_with": []}


def _parse_size(name: str, size: int | str | None) -> int | None:
    from dask.utils import parse_bytes

    if size is None:
        return None
    try:
        byte_count = parse_bytes(size)
    except ValueError, TypeError, AttributeError, OverflowError:
        byte_count = 0
    if byte_count < 1 or isinstance(size, bool):
        message = f"`{name}` is {quote_value(size)}. Give a number of bytes, or a size such as 2GB."
        raise ParameterError(message, parameter=name, value=size)
    return byte_count
