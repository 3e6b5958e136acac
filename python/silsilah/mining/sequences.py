"""A database of sequences."""

from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from silsilah import _core
from silsilah.errors import ParameterError
from silsilah.forking import check_not_forked
from silsilah.mining import ticks, transforms
from silsilah.mining.bounds import Bounds, Gap, Ticks, is_whole
from silsilah.mining.cells import has_untrimmed_strings
from silsilah.mining.columns import ColumnNames, Columns, TableOptions, compute_row_order
from silsilah.mining.dates import TimeSyntax
from silsilah.mining.durations import Duration
from silsilah.mining.labels import parse_label
from silsilah.mining.objects import convert_lists, convert_object
from silsilah.storage.atomic import FilePath

if TYPE_CHECKING:
    from silsilah.mining.summary import Summary

_MIN_CHUNK_ROWS = 10_000
# Up to this many rows, building Polars columns takes longer than mining.
_MAX_TINY_ROWS = 200
_NO_BOUNDS = Bounds()


class Sequences:
    """Sequences of events. An event is a time and a set of items, which are integers or strings.

    `data` is one of:

    - lists, such as `[["A", "B"], ["B", ["C", "D"]]]`. An inner list, tuple or set is one event.
      Sequences are numbered from 0. Their events have the times 1, 2, ..., unless `time` gives a
      list of times for each sequence.
    - a dict or pandas Series of such lists, whose keys or index are the ids.
    - a Polars, pandas or Arrow table with a row for each item (or list of items), in any order.
      `sequence`, `time` and `item` name its columns, in any letter case; `sequence` and `item`
      may name several, and `time=None` takes the row order. A row without an item only declares
      its sequence, which may be empty.
    - a table with a row for each sequence, where `events` names the column of lists, and `time`
      may name a column of parallel lists. `separator` splits a list that is written as text.

    Blanks around ids and items are removed. `drop_null_ids` drops the rows that have no id, and
    reports their number in a warning and in `dropped_row_count`. `date_order` and `time_format`
    settle how times are written.
    """

    def __init__(
        self,
        data: object,
        sequence: ColumnNames = "sequence",
        time: str | Iterable[Any] | None = "time",
        item: ColumnNames = "item",
        *,
        events: str | None = None,
        separator: str | None = None,
        drop_null_ids: bool = False,
        date_order: str | None = None,
        time_format: str | None = None,
    ) -> None:
        check_not_forked()
        has_time_lists = not isinstance(time, str) and isinstance(time, Iterable)
        if type(data) is list and not has_time_lists and not (data and isinstance(data[0], dict)):
            if not self._set_tiny_lists(data):
                self._set_columns(convert_lists(data))
            return
        options = TableOptions(
            sequence,
            "time" if has_time_lists else time,  # type: ignore[arg-type]
            item,
            events,
            separator,
            drop_null_ids,
            TimeSyntax(date_order, time_format),
        )
        if isinstance(data, pl.LazyFrame):
            data = data.collect()
        times = time if has_time_lists else None
        # Checking a table's distinct values costs far less than trimming every row.
        is_frame = isinstance(data, pl.DataFrame) or hasattr(data, "set_index")
        self._set_columns(convert_object(data, options, times, trim=not is_frame))
        if is_frame and self._has_untrimmed_values():
            self._set_columns(convert_object(data, options, trim=True))

    @classmethod
    def _from_columns(cls, columns: Columns) -> Self:
        db = cls.__new__(cls)
        db._set_columns(columns)
        return db

    def _set_columns(self, columns: Columns) -> None:
        self._columns = columns
        self._decimal_count = 0
        item_ids = _intern_items(columns.item)
        keys = [_compute_sequence_keys(columns.sequence)]
        if (times := columns.time) is not None:
            if times.dtype != pl.Int64:
                self._decimal_count = ticks.count_decimals(times)
                times = ticks.encode_times(times, self._decimal_count)
            times = times.fill_null(0) if times.has_nulls() else times
            keys.append(times if times.name == "time" else times.alias("time"))
        self._core = _core.Database(_split_chunks(*keys), item_ids)

    def _set_tiny_lists(self, data: list[Any]) -> bool:
        """Pass a few lists of valid items straight to the engine. Return False for other input."""
        indexes: list[int] = []
        items: list[Any] = []
        for index, events in enumerate(data):
            if type(events) is not list or not 0 < len(events) <= _MAX_TINY_ROWS - len(items):
                return False
            items += events
            indexes += [index] * len(events)
        types = set(map(type, items))
        if types != {int} and (types != {str} or list(map(str.strip, items)) != items):
            return False
        try:
            self._core = _core.Database([(indexes,)], _core.Items([(items,)], None))
        except OverflowError, UnicodeError:
            return False
        self._lists, self._decimal_count = list(map(list, data)), 0
        return True

    @cached_property
    def _columns(self) -> Columns:
        """The input rows. Only `_set_tiny_lists` leaves them to be built on first use."""
        return convert_lists(self._lists)

    def _has_untrimmed_values(self) -> bool:
        return any(
            values.dtype == pl.String and has_untrimmed_strings(values)
            for values in (pl.Series(self._core.items()), self._get_sequence_ids())
        )

    def _get_sequence_ids(self) -> pl.Series:
        """Return the id of each of the engine's sequence indices."""
        return self._columns.sequence.gather(pl.Series(self._core.source_rows()))

    def _decode_times(self, tick_lists: pl.Series) -> pl.Series:
        """Return the user's times for a column of lists of the engine's ticks."""
        return ticks.decode_tick_lists(tick_lists, self._columns.time, self._decimal_count)

    def __len__(self) -> int:
        return len(self._core)

    def __repr__(self) -> str:
        items = self._columns.item
        return (
            f"<Sequences: {len(self):,} sequences, {items.len() - items.null_count():,} rows, "
            f"{self._items.len():,} distinct items, {self._time_type.base_type()} times>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Sequences._from_columns, (self._columns,)

    @property
    def dropped_row_count(self) -> int:
        """The number of input rows that `drop_null_ids` dropped."""
        return self._columns.dropped_row_count

    @cached_property
    def ids(self) -> pl.Series:
        """The sequence ids, sorted as in `frame`. This is the row order of `Patterns.to_matrix`."""
        return self._get_sequence_ids().sort().alias("sequence")

    @cached_property
    def _sorted_core(self) -> _core.Database:
        """The engine's database with its sequences in the order of `ids`."""
        order = self._get_sequence_ids().arg_sort()
        if order.is_sorted():
            return self._core
        return _core.select_sequences(self._core, order.cast(pl.UInt32).rechunk().to_frame())

    @cached_property
    def frame(self) -> pl.DataFrame:
        """A sorted row for each item: sequence, time, item. An empty sequence has a null item."""
        ids, times, items, *_ = self._columns
        rows = pl.DataFrame({"sequence": ids, "item": items})
        rows = rows.select(
            "sequence", time=compute_row_order() if times is None else times, item="item"
        )
        if self._core.was_sorted:
            return rows
        if items.null_count():
            has_item = pl.col("item").is_not_null()
            is_placeholder = (
                ~has_item.any().over("sequence") & pl.col("sequence").is_first_distinct()
            )
            rows = rows.filter(has_item | is_placeholder)
        return rows.sort(pl.all()).filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))

    def write(self, path: FilePath, format: str | None = None, *, timestamps: bool = False) -> None:
        """Write an SPMF, basket, CSV, TSV, XLSX or Parquet file, as the extension says.

        With `timestamps`, each event of an SPMF file starts with its time, as in `<5> 1 2 -1`.
        """
        from silsilah.mining.formats import write_sequences

        write_sequences(self, path, format, timestamps=timestamps)

    def split_sessions(self, timeout: Duration) -> Self:
        """Start a new sequence wherever the gap between two events exceeds `timeout`.

        The sessions of the sequence `ann` have the ids `ann#1`, `ann#2`, ...
        """
        return self._from_columns(transforms.split_sessions(self, timeout))

    def round_times(self, unit: Duration) -> Self:
        """Round each time down to a multiple of `unit`. Events that then share a time merge.

        With dates, `unit` is a duration such as "1h", or "1mo", "1q" or "1y".
        """
        return self._from_columns(transforms.round_times(self, unit))

    def collapse_repeats(self) -> Self:
        """Keep only the first event of each run of events that have the same items.

        It keeps its time. If the input had no times, the events are numbered 1, 2, ... again.
        """
        return self._from_columns(transforms.collapse_repeats(self))

    def summary(self) -> Summary:
        """Sizes, item frequencies, transitions and gaps."""
        from silsilah.mining.summary import Summary

        return Summary(self)

    def count(
        self,
        pattern: str | Iterable[object],
        *,
        min_gap: Gap = None,
        max_gap: Gap = None,
        max_window: Gap = None,
        max_skip: int | None = None,
    ) -> int:
        """The number of sequences that hold `pattern`: `"<{A},{B,C}>"` or `["A", ["B", "C"]]`."""
        elements = [
            self._item_ids(items, "pattern") for items in split_elements(pattern, "pattern")
        ]
        bounds = Bounds(min_gap, max_gap, max_window, max_skip)
        return self._core.count(elements, self._ticks(bounds))

    @cached_property
    def _items(self) -> pl.Series:
        """The value of each item id."""
        return pl.Series(self._core.items()).alias("item")

    @property
    def _time_type(self) -> pl.DataType:
        return pl.Int64() if self._columns.time is None else self._columns.time.dtype

    def _ticks(self, bounds: Bounds) -> Ticks:
        if bounds == _NO_BOUNDS:
            return None, None, None, None
        return ticks.convert_bounds(bounds, self._columns, self._decimal_count)

    def _ids_of(self, items: pl.Series) -> pl.Series:
        """The id of each of `items`. The integer 10 also matches the text "10" or "10.0"."""
        return find_item_ids(self._items, items)

    def _item_ids(self, items: object, parameter: str) -> list[int]:
        """The ids of one item or several."""
        texts = _convert_items(items, parameter)
        return self._ids_of(pl.Series(texts, dtype=pl.String)).to_list()


def convert_samples(samples: Any, parameter: str) -> Sequences:
    """Return `Sequences` as they are, and any column of sequences numbered by position."""
    if isinstance(samples, Sequences):
        return samples
    is_table = hasattr(samples, "columns") or isinstance(samples, dict)
    if is_table or isinstance(samples, str) or not isinstance(samples, Iterable):
        message = f"`{parameter}` is a {type(samples).__name__}; expected a list of sequences."
        raise ParameterError(message, parameter=parameter)
    return Sequences(samples.to_list() if hasattr(samples, "to_list") else list(samples))


def find_item_ids(known: pl.Series, items: pl.Series) -> pl.Series:
    """Return the index in `known` of each of `items`, or `NO_ITEM`."""
    if items.dtype != known.dtype:
        items, known = _format_items(items), _format_items(known)
    ids = pl.int_range(known.len(), dtype=pl.UInt32, eager=True)
    matches = items.replace_strict(known, ids, default=_core.NO_ITEM, return_dtype=pl.UInt32)
    return matches.cast(pl.UInt32).rechunk()


def split_elements(pattern: object, parameter: str) -> list[list[str]]:
    """Return the items of each element of a label or a list, as text."""
    parsed: Any = parse_label(pattern) if isinstance(pattern, str) else pattern
    parsed = parsed.to_list() if isinstance(parsed, pl.Series) else parsed
    events = parsed if isinstance(parsed, Iterable) else [parsed]
    elements = [_convert_items(element, parameter) for element in events]
    if not elements or not all(elements):
        raise ParameterError('The pattern or one of its elements is empty. Write ["A", "B"].')
    return elements


def _convert_items(items: object, parameter: str) -> list[str]:
    """Return one item or several as text."""
    is_collection = isinstance(items, Iterable) and not isinstance(items, str | bytes)
    texts = []
    for item in items if is_collection else [items]:  # type: ignore[attr-defined]
        if not isinstance(item, str) and not is_whole(item):
            raise ParameterError(
                f"`{parameter}` holds {item!r}. An item is an integer or a string.",
                parameter=parameter,
                value=item,
            )
        texts.append((item.strip() or item) if isinstance(item, str) else str(int(item)))
    return texts


def _format_items(items: pl.Series) -> pl.Series:
    """Return items as text, with "10.0" as "10" unless that would merge two of them."""
    text = items.cast(pl.String)
    plain = text.str.replace(r"^(-?[0-9]+)\.00?$", "$1")
    return plain if plain.n_unique() == text.n_unique() else text


def _split_chunks(*columns: pl.Series) -> list[pl.DataFrame]:
    """Return the columns as frames of one chunk each, copied only if their chunks are small."""
    frame = columns[0].to_frame()
    if len(columns) > 1:
        frame.hstack(list(columns[1:]), in_place=True)
    if all(column.n_chunks() == 1 for column in columns):
        return [frame]
    stops = sorted({stop for column in columns for stop in accumulate(column.chunk_lengths())})
    if len(stops) > len(frame) / _MIN_CHUNK_ROWS:
        return [frame.rechunk()]
    return [frame.slice(start, stop - start).rechunk() for start, stop in pairwise([0, *stops])]


def _intern_items(items: pl.Series) -> _core.Items:
    if not items.has_nulls():
        return _core.Items(_split_chunks(items), None)
    rows = items.is_not_null().arg_true().rechunk().to_frame()
    return _core.Items(_split_chunks(items.drop_nulls()), (rows, items.len()))


def _compute_sequence_keys(ids: pl.Series) -> pl.Series:
    """Return the ids as 64-bit integers or strings that have the same order and equality."""
    dtype = ids.dtype
    if not (dtype == pl.String or (dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128))):
        ids = ids.rank("dense") if ids.len() else pl.Series(dtype=pl.Int64)
    return ids if ids.name == "sequence" else ids.alias("sequence")
