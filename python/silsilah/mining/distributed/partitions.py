"""Partitions: whole sequences, stored in the order in which the engine reads them fastest."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from silsilah.errors import ParameterError
from silsilah.mining.columns import Columns
from silsilah.mining.distributed.conversion import Schema
from silsilah.mining.distributed.shuffle import ShuffledInput, deserialize_rows, serialize_rows
from silsilah.mining.sequences import Sequences

type Preparation = Callable[[Sequences], Sequences]


@dataclass(frozen=True)
class Partition:
    """A file with the columns sequence, item and, unless the rows give the order, time."""

    path: Path
    schema: Schema
    sequence_count: int
    has_positions: bool
    has_declared_numbers: bool

    def load_sequences(self) -> Sequences:
        """Return the sequences, which are numbered from 0."""
        rows = deserialize_rows(self.path.read_bytes(), self.schema)
        time = rows.get_column("time", default=None)
        flags = self.has_positions, self.has_declared_numbers
        return Sequences._from_columns(Columns(rows["sequence"], time, rows["item"], *flags))


def build_partition(
    index: int, shuffled: ShuffledInput, prepare: Preparation | None, directory: Path
) -> Partition:
    """Collect the segments of one partition, and write them with each sequence's rows adjacent."""
    columns = shuffled.read_columns(index)
    if prepare is not None:
        db = prepare(Sequences._from_columns(columns))
        if not isinstance(db, Sequences):
            message = f"`prepare` returned {type(db).__name__}. It must return Sequences."
            raise ParameterError(message, parameter="prepare")
        columns = db._columns
    order, ids = _group_rows(columns.sequence)
    values = {"item": columns.item} | ({} if columns.time is None else {"time": columns.time})
    rows = pl.DataFrame(values).rechunk()[order].with_columns(sequence=ids)
    path = directory / f"{uuid.uuid4().hex}.partition"
    path.write_bytes(serialize_rows(rows))
    flags = columns.has_positions, columns.has_declared_numbers
    return Partition(path, dict(rows.schema), ids[-1] + 1 if len(ids) else 0, *flags)


def _group_rows(ids: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Return the stable order that makes equal `ids` adjacent, and numbers for them in that order.

    Sorting integers that hold an id and a row index is several times as fast as an indirect sort.
    """
    if ids.is_empty():
        return pl.Series(dtype=pl.UInt32), pl.Series(dtype=pl.UInt32)
    index_bits = len(ids).bit_length()
    if not (ids.dtype.is_integer() and ids.is_between(0, 2 ** (64 - index_bits) - 1).all()):
        ids = ids.to_frame("id").with_row_index().select(pl.first("index").over("id")).to_series()
    keys = ids.cast(pl.UInt64).to_numpy() << index_bits
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    order = (keys & (2**index_bits - 1)).astype(np.uint32)
    return pl.Series(order), pl.Series(keys >> index_bits).rle_id()
