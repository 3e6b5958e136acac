"""Which sequences hold which patterns: as a table with times, or as a sparse matrix."""

from copy import replace
from typing import TYPE_CHECKING

import polars as pl

from silsilah import _core
from silsilah.errors import LimitError
from silsilah.mining.patterns import Patterns
from silsilah.mining.sequences import Sequences
from silsilah.mining.trie import to_index_frame

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# At eight bytes each, with their rows, about 4 GB.
MAX_OCCURRENCE_TIMES = 350_000_000
# At five bytes each, and four more during construction, about 4.5 GB.
MAX_MATRIX_ENTRIES = 500_000_000


def find_occurrences(patterns: Patterns, rows: pl.Series) -> pl.DataFrame:
    """Return the table of `Patterns.occurrences` for `rows` of the frame, which ascend."""
    db = patterns._get_sequences("occurrences")
    trie_rows = patterns._get_trie_rows().gather(rows)
    pattern, indexes, times = _match_rows(patterns, db, rows, trie_rows)
    table = pl.DataFrame(
        [pattern.alias("pattern"), db.ids.gather(indexes), db._decode_times(times.alias("times"))]
    )
    if patterns._order is None:
        return table
    frame_rows = pl.DataFrame({"row": rows, "pattern": trie_rows})
    table = frame_rows.join(table, on="pattern", maintain_order="left_right")
    return table.select("sequence", "times").insert_column(0, table["row"].alias("pattern"))


def build_matrix(patterns: Patterns, db: Sequences) -> csr_array:
    """Return the matrix of `Patterns.to_matrix`."""
    import numpy as np
    from scipy.sparse import csr_array

    _, item_ids, ticks = patterns._bind_to(db, patterns._bounds)
    try:
        rows = patterns._core.match_sequences(db._sorted_core, item_ids, ticks, MAX_MATRIX_ENTRIES)
    except _core.LimitError:
        raise LimitError(
            f"The matrix has more than {MAX_MATRIX_ENTRIES:,} entries. Filter the patterns first."
        ) from None
    shape = (len(db), len(patterns._core))
    if rows is not None:
        matrix = csr_array((np.ones(len(rows[1]), bool), rows[1], rows[0]), shape=shape)
    else:
        counted = replace(patterns._count_in(db, patterns._bounds), _order=None)
        trie_rows = counted._get_trie_rows()
        columns, indexes, _ = _match_rows(counted, db, trie_rows, trie_rows)
        coordinates = tuple(values.cast(pl.Int32).to_numpy() for values in (indexes, columns))
        matrix = csr_array((np.ones(len(columns), bool), coordinates), shape=shape)
    if patterns._order is not None:
        matrix = matrix[:, patterns._order.cast(pl.Int32).to_numpy()].sorted_indices()
    return matrix


def _match_rows(
    patterns: Patterns, db: Sequences, rows: pl.Series, trie_rows: pl.Series
) -> list[pl.Series]:
    """Return the trie row, the index in `db.ids` and the ticks of each occurrence."""
    sizes = patterns.frame["count"] * patterns.frame["pattern"].list.len()
    if (size := sizes.gather(rows).sum()) > MAX_OCCURRENCE_TIMES:
        raise LimitError(
            f"The occurrences hold {size:,} times, past the limit of {MAX_OCCURRENCE_TIMES:,}. "
            "Ask for some rows of the frame, as in occurrences(range(1000)), or mine fewer."
        )
    distinct = trie_rows if patterns._order is None else trie_rows.unique().sort()
    columns = patterns._core.find_occurrences(db._sorted_core, to_index_frame(distinct))
    return [pl.Series(column) for column in columns]
