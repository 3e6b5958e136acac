"""Moving the rows of each sequence into one partition, by a hash of its id."""

import math
import uuid
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from silsilah.errors import InputError, SilsilahError, SilsilahWarning, quote_value
from silsilah.mining.columns import Columns, TableOptions
from silsilah.mining.distributed import conversion
from silsilah.mining.distributed.blocks import Block, SourceFile, split_file
from silsilah.mining.distributed.cluster import Cluster
from silsilah.mining.distributed.conversion import BlockSummary, Inference, Schema

_IDS = pl.selectors.starts_with("id_")
_OFFSET_TYPE = np.dtype("<u8")


@dataclass(frozen=True)
class ShuffledInput:
    """Files that each start with the offsets of their segments, one per partition.

    A segment is a frame in Arrow IPC format. The files are in the order of the input.
    """

    paths: list[Path]
    partition_count: int
    schema: Schema
    has_positions: bool
    has_declared_numbers: bool
    has_sequence_rows: bool

    def read_columns(self, index: int) -> Columns:
        """Return the rows of one partition."""
        segments = filter(None, (_read_segment(path, index) for path in self.paths))
        frames = [deserialize_rows(segment, self.schema) for segment in segments]
        rows = pl.concat(frames or [pl.DataFrame(schema=self.schema)])
        ids = rows.select(_IDS)
        sequence = ids.to_series() if ids.width == 1 else ids.to_struct()
        if self.has_positions:
            rows = self._renumber_positions(rows, sequence)
        time = rows.get_column("time", default=None)
        has_positions = self.has_positions or time is None
        return Columns(sequence, time, rows["item"], has_positions, self.has_declared_numbers)

    def _renumber_positions(self, rows: pl.DataFrame, sequence: pl.Series) -> pl.DataFrame:
        """Continue each sequence's positions from one block to the next."""
        time = pl.col("time")
        if not self.has_sequence_rows:
            return rows.with_columns(time.rank("dense").over(_IDS).cast(pl.Int64))
        block_counts = (time // conversion.BLOCK_STRIDE).n_unique().over(_IDS)
        if len(repeated := sequence.filter(rows.select(block_counts > 1).to_series())):
            raise InputError(
                f"several rows have the id {quote_value(repeated[0])}. With `events`, a row is a "
                "whole sequence. Merge the rows, or use `item` and `time` if a row is one event."
            )
        return rows.with_columns(time % conversion.BLOCK_STRIDE)


class _BatchResult(NamedTuple):
    """The result of one task. It has no `path` if its blocks must be converted again."""

    path: Path | None
    schema: Schema
    summaries: list[BlockSummary]
    hash_version: tuple[str, int]


def shuffle_files(
    cluster: Cluster,
    files: Sequence[SourceFile],
    options: TableOptions,
    partition_size: int,
) -> ShuffledInput:
    """Read `files` once, or again where their types disagree, and write them as partitions."""
    splits = cluster.map_tasks(
        "Scanning files", split_file, files, options, partition_size, cluster.directory
    )
    blocks = [block for split in splits for block in split]
    batches = list(_batch_blocks(blocks, partition_size))
    partition_count = math.ceil(sum(block.size for block in blocks) / partition_size) or 1
    if partition_count > 1:  # Every thread gets the same number of partitions.
        partition_count += -partition_count % cluster.get_thread_count()

    results: dict[int, _BatchResult] = {}
    pending, inference = list(range(len(batches))), Inference()
    summaries: list[BlockSummary] = []
    while pending:
        arguments = options, inference, partition_count, cluster.directory, len(blocks) == 1
        inputs = [batches[index] for index in pending]
        shuffled = cluster.map_tasks("Partitioning", _shuffle_batch, inputs, *arguments)
        results.update(zip(pending, shuffled, strict=True))
        summaries = [summary for result in results.values() for summary in result.summaries]
        inference = _update_inference(inference, summaries)
        pending = [
            index
            for index, result in results.items()
            if result.path is None or (result.schema and result.schema != inference.schema)
        ]
        for index in pending:
            if path := results[index].path:
                path.unlink()
    _check_results(list(results.values()), summaries)
    are_dates = all(summary.has_only_compact_dates for summary in summaries)
    return ShuffledInput(
        paths=[result.path for result in results.values() if result.path and result.schema],
        partition_count=partition_count,
        schema=inference.schema or {"id_0": pl.Int64(), "item": pl.Int64()},
        has_positions=any(summary.has_positions for summary in summaries),
        has_declared_numbers=options.time_syntax.declares_numbers or not are_dates,
        has_sequence_rows=options.events is not None,
    )


def _batch_blocks(blocks: Sequence[Block], max_size: int) -> Iterator[dict[int, Block]]:
    """Group consecutive blocks, so that many small files do not become many small segments."""
    batch: dict[int, Block] = {}
    size = 0
    for index, block in enumerate(blocks):
        if batch and size + block.size > max_size:
            yield batch
            batch, size = {}, 0
        batch[index], size = block, size + block.size
    if batch:
        yield batch


def _update_inference(inference: Inference, summaries: Sequence[BlockSummary]) -> Inference:
    examples = [each.time_examples for each in summaries if each.time_examples is not None]
    if examples:
        # The schema is inferred after every block has been converted.
        return Inference(time_examples=conversion.select_time_examples(pl.concat(examples)))
    return Inference(conversion.unify_schemas(summaries), inference.time_examples)


def _check_results(results: Sequence[_BatchResult], summaries: Sequence[BlockSummary]) -> None:
    if len({result.hash_version for result in results}) > 1:
        raise SilsilahError(
            "The workers hash ids differently, so a sequence would be split. Install the same "
            "version of Polars on every worker."
        )
    if dropped_row_count := sum(summary.dropped_row_count for summary in summaries):
        message = f"`drop_null_ids` dropped {dropped_row_count:,} rows, which have no id."
        warnings.warn(SilsilahWarning(message), stacklevel=4)


def _shuffle_batch(
    batch: dict[int, Block],
    options: TableOptions,
    inference: Inference,
    partition_count: int,
    directory: Path,
    is_alone: bool,
) -> _BatchResult:
    converted = [
        conversion.convert_block(block, index, options, inference, is_alone=is_alone)
        for index, block in batch.items()
    ]
    summaries = [summary for _, summary in converted]
    frames = [rows for rows, _ in converted if rows is not None and len(rows)]
    hash_version = pl.__version__, pl.DataFrame({"text": ["a"], "number": [1]}).hash_rows().item()
    schema = dict(frames[0].schema) if frames else {}
    if any(rows is None for rows, _ in converted) or any(dict(f.schema) != schema for f in frames):
        return _BatchResult(None, schema, summaries, hash_version)
    # A repeated task writes another file, so it cannot corrupt the result of the first attempt.
    path = directory / f"{uuid.uuid4().hex}.segments"
    if frames:
        _write_segments(pl.concat(frames), partition_count, path)
    return _BatchResult(path, schema, summaries, hash_version)


def _write_segments(rows: pl.DataFrame, partition_count: int, path: Path) -> None:
    keys = (rows.select(_IDS).hash_rows() % partition_count).cast(pl.UInt32).alias("partition")
    segments = rows.with_columns(keys).partition_by("partition", as_dict=True, include_key=False)
    offsets = np.zeros(partition_count + 1, _OFFSET_TYPE)
    with path.open("wb") as file:
        offsets[0] = file.seek(offsets.nbytes)
        for index in range(partition_count):
            if (segment := segments.pop((index,), None)) is not None:
                file.write(serialize_rows(segment))
            offsets[index + 1] = file.tell()
        file.seek(0)
        file.write(offsets.tobytes())


def _read_segment(path: Path, index: int) -> bytes:
    with path.open("rb") as file:
        file.seek(index * _OFFSET_TYPE.itemsize)
        start, stop = np.frombuffer(file.read(2 * _OFFSET_TYPE.itemsize), _OFFSET_TYPE).tolist()
        file.seek(start)
        return file.read(stop - start)


def serialize_rows(rows: pl.DataFrame) -> memoryview:
    """Return `rows` in Arrow IPC format. Narrow integers save as much as compression, faster."""
    rows = rows.with_columns(column.shrink_dtype() for column in rows if column.dtype.is_integer())
    has_text = pl.String in rows.dtypes
    return rows.write_ipc(None, compression="lz4" if has_text else "uncompressed").getbuffer()


def deserialize_rows(data: bytes, schema: Schema) -> pl.DataFrame:
    """Undo `serialize_rows` for rows that had the types `schema`."""
    return pl.read_ipc(data).cast(pl.Schema(schema))
