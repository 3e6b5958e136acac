"""Python objects as columns: lists, dicts, series, and the tables of other libraries."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from numbers import Integral, Real
from os import PathLike
from typing import Any

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, ParameterError, quote_value
from silsilah.mining import cells
from silsilah.mining.columns import Columns, TableOptions, convert_table, locate_frame_row
from silsilah.mining.dates import convert_times

_EXAMPLE = 'Sequences([["A", "B", "C"], ["B", ["C", "D"]]])'
_PLAIN_TYPES = {str, int}
_CONVERSION_ERRORS = (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError)


def convert_object(data: Any, options: TableOptions, times: Any = None, *, trim: bool) -> Columns:
    """Convert any input of `Sequences`. `times` holds a list of times for each sequence."""
    if isinstance(data, str | bytes | PathLike) or hasattr(data, "read"):
        raise ParameterError(
            f"Sequences takes a table or lists, not {quote_value(data)}. Read a file with "
            f"read_sequences(path), or write lists as in {_EXAMPLE}.",
            parameter="data",
        )
    if _is_table(data, options):
        if times is not None:
            raise ParameterError("`time` must name a column of the table.", parameter="time")
        table, options = _convert_to_polars(data, options)
        return convert_table(table, options, trim=trim)
    if not isinstance(data, Iterable):
        raise ParameterError(
            f"Sequences takes a table or lists, as in {_EXAMPLE}; not {data!r}.", parameter="data"
        )
    ids = None
    if isinstance(data, Mapping) or hasattr(data, "iloc"):
        keys = list(data.keys())  # type: ignore[attr-defined]
        ids = _convert_keys(keys)
        if isinstance(times, Mapping) or hasattr(times, "iloc"):
            times = [times.get(key, ()) for key in keys]
        data = data.values() if isinstance(data, Mapping) else data
    sequences = data.to_list() if isinstance(data, pl.Series) else list(data)
    if ids is None and sequences and tables.is_record_list(sequences):
        return convert_table(_convert_records(sequences, options), options)
    if times is None and sequences and all(isinstance(each, Mapping) for each in sequences):
        times = [list(events) for events in sequences]
        sequences = [list(events.values()) for events in sequences]
    columns = convert_lists(sequences)
    if times is not None:
        columns = _attach_times(columns, sequences, times, options)
    return columns if ids is None else columns._replace(sequence=ids.gather(columns.sequence))


def _is_table(data: Any, options: TableOptions) -> bool:
    if isinstance(data, Mapping):
        keys = {tables.normalize_column_name(key) for key in data if isinstance(key, str)}
        return not options.has_default_names() or bool(keys & {"sequence", "item"})
    return not isinstance(data, pl.Series) and (
        hasattr(type(data), "columns") or hasattr(type(data), "schema")
    )


def convert_lists(data: Iterable[Any]) -> Columns:
    """Convert a list of events for each sequence. Sequences count from 0, and times from 1."""
    sequence_indices: list[int] = []
    times: list[int | None] = []
    items: list[Any] = []
    for index, events in enumerate(data):
        if type(events) is not list:
            events = _convert_events(events, index)
        start = len(items)
        if _PLAIN_TYPES.issuperset(map(type, events)):
            items += events
            times += range(1, len(events) + 1)
        else:
            for time, event in enumerate(events, 1):
                for item in event if isinstance(event, _get_event_types()) else [event]:
                    is_plain = type(item) in _PLAIN_TYPES
                    items.append(item if is_plain else _convert_item(item, index, time))
                    times.append(time)
        if len(items) == start:
            items.append(None)
            times.append(None)
        sequence_indices += [index] * (len(items) - start)
    return Columns(
        pl.Series("sequence", sequence_indices, pl.Int64),
        pl.Series("time", times, pl.Int64),
        _create_item_column(items, sequence_indices),
        has_positions=True,
    )


def _convert_events(events: Any, index: int) -> list[Any]:
    if isinstance(events, pl.Series):
        return events.to_list()
    events = events.tolist() if hasattr(events, "tolist") else events
    if isinstance(events, str | bytes | set | frozenset | Mapping) or not isinstance(
        events, Iterable
    ):
        raise InputError(
            f"Sequence {index} is {quote_value(events)}, not a list of events. Write each "
            f"sequence as a list, as in {_EXAMPLE}.",
            value=events,
        )
    return list(events)


def _convert_item(item: object, sequence_index: int, time: int) -> int | str:
    if isinstance(item, str):
        return str.__str__(item)
    is_exact = isinstance(item, Real) and item % 1 == 0 and abs(float(item)) <= 2**53
    if (isinstance(item, Integral) or is_exact) and not isinstance(item, bool):
        return int(item)  # type: ignore[call-overload,no-any-return]
    raise InputError(
        f"Sequence {sequence_index}, event {time} holds {quote_value(item)}, which is not an item. "
        "Use integers or strings, and a list for the items of one event.",
        value=item,
    )


def _create_item_column(items: list[Any], sequence_indices: list[int]) -> pl.Series:
    distinct = set(items) - {None}
    types = set(map(type, distinct))
    if len(types) > 1:
        first = next(item for item in items if item is not None)
        index = next(i for i, x in enumerate(items) if x is not None and type(x) is not type(first))
        raise InputError(
            f"Sequence {sequence_indices[index]} holds {items[index]!r}, but the first item is "
            f"{first!r}. Make all items integers, or all strings.",
            value=items[index],
        )
    if str in types and set(map(str.strip, distinct)) != distinct:
        # A list has no empty cells, so a string of blanks is an item, as in list("a b").
        items = [item and (item.strip() or item) for item in items]
    try:
        return pl.Series("item", items, pl.Int64 if int in types else pl.String)
    except (OverflowError, TypeError, UnicodeError) as error:
        raise InputError(
            "An item does not fit in 64 bits, or is not valid Unicode. Give items as strings."
        ) from error


def _convert_keys(keys: list[Any]) -> pl.Series:
    """Return the ids that the keys of a dict or the index of a series give."""
    if keys and all(isinstance(key, tuple) for key in keys):
        parts = zip(*keys, strict=False)
        ids = pl.DataFrame({f"id_{n}": _convert_values(p, "id") for n, p in enumerate(parts, 1)})
        column = ids.to_struct("sequence")
    else:
        column = _convert_values(keys, "sequence")
    column = cells.convert_ids(column, locate_frame_row, is_text=False, trim=True)
    is_invalid = column.is_null() | ~column.is_first_distinct()
    explanation = "but each sequence needs a distinct id as its key or index."
    cells.check_column(column, is_invalid, locate_frame_row, explanation)
    return column


def _attach_times(
    columns: Columns, sequences: list[Any], times: Any, options: TableOptions
) -> Columns:
    """Replace each position by the time at that position in the parallel lists `times`."""
    time_lists = [_convert_events(_to_python(each), index) for index, each in enumerate(times)]
    lengths = list(map(len, time_lists))
    if lengths != list(map(len, sequences)):
        raise ParameterError(
            "`time` must hold a list for each sequence, with one time for each event.",
            parameter="time",
        )
    assert columns.time is not None
    counts = pl.Series(lengths, dtype=pl.Int64)
    offsets = counts.cum_sum() - counts
    values = _convert_values([time for each in time_lists for time in each], "time")
    values = values.gather(offsets.gather(columns.sequence) + columns.time - 1)

    def locate(row_index: int) -> str:
        return f"sequence {columns.sequence[row_index]}"

    values = convert_times(values, locate, options.time_syntax)
    is_missing = values.is_null() & columns.item.is_not_null()
    cells.check_column(values, is_missing, locate, "Give each event a time.")
    return Columns(
        columns.sequence, values, columns.item, False, options.time_syntax.declares_numbers
    )


def _convert_records(records: list[dict[Any, Any]], options: TableOptions) -> pl.DataFrame:
    keys = dict.fromkeys(key for record in records for key in record)
    columns = {key: [record.get(key) for record in records] for key in keys}
    return _convert_to_polars(columns, options)[0]


def _convert_to_polars(data: Any, options: TableOptions) -> tuple[pl.DataFrame, TableOptions]:
    """Return a Polars table that shares no mutable memory with a pandas table or a dict."""
    if isinstance(data, pl.LazyFrame | pl.DataFrame):
        return (data.collect() if isinstance(data, pl.LazyFrame) else data), options
    is_pandas = hasattr(data, "iloc")
    try:
        if not is_pandas and not isinstance(data, Mapping):
            return pl.DataFrame(data), options
        columns = {str(label): values for label, values in data.items()}
        if is_pandas:
            for name in data.index.names:
                if name is not None and str(name) not in columns:
                    columns[str(name)] = data.index.get_level_values(name).to_series()
            has_ids = options.sequence != "sequence" or tables.find_column(columns, "sequence")
            if options.events is not None and not has_ids:
                columns["\0index"] = _convert_keys(list(data.index))
                options = replace(options, sequence="\0index")
        names = [name for names in options.get_names().values() for name in names]
        used = {tables.find_column(columns, name) for name in names}
        converted = {
            name: _convert_values(values, name)
            for name, values in columns.items()
            if name in used or (None in used and _starts_with_list(values))
        }
        row_count = max(map(len, converted.values()), default=0)
        # The other columns serve only to be named in an error.
        placeholder = pl.repeat(None, row_count, eager=True)
        return pl.DataFrame({name: converted.get(name, placeholder) for name in columns}), options
    except _CONVERSION_ERRORS as error:
        raise InputError(f"The data is not a table: {quote_value(error, 200)}") from error


def _starts_with_list(values: Any) -> bool:
    return isinstance(values, Iterable) and isinstance(next(iter(values), None), _get_event_types())


def _convert_values(values: Any, name: str) -> pl.Series:
    """Copy a column of any library, or a Python iterable."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    import numpy as np

    try:
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError
        if getattr(values, "dtype", object) != np.dtype(object):
            try:
                return pl.Series(name, values.copy())  # type: ignore[attr-defined]
            except ImportError:  # Polars needs pyarrow for text, and pandas does not.
                pass
        if hasattr(values, "notna"):
            values = values.astype(object).where(values.notna(), None)  # type: ignore[attr-defined]
        elements = list(values)
        types = set(map(type, elements)) - {type(None)}
        if any(issubclass(each, (*_get_event_types(), np.generic)) for each in types):
            elements = list(map(_to_python, elements))
            types = set(map(type, elements)) - {type(None)}
        if types == {list} or types == {int, float}:
            return tables.convert_values(elements).alias(name)
        return pl.Series(name, elements)
    except _CONVERSION_ERRORS as error:
        raise InputError(
            f"Column {quote_value(name)} does not hold values of one supported type. Convert it, "
            "as .astype(str) does."
        ) from error


@cache
def _get_event_types() -> tuple[type[Iterable[Any]], ...]:
    """NumPy is imported here because Polars input does not need it, and it takes 50 ms."""
    import numpy as np

    return list, tuple, set, frozenset, np.ndarray


def _to_python(value: Any) -> Any:
    """Replace NumPy values, tuples and sets by Python scalars and lists."""
    import numpy as np

    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.char}8[us]").item()
    if isinstance(value, np.generic):
        return value.item()
    return list(map(_to_python, value)) if isinstance(value, _get_event_types()) else value
