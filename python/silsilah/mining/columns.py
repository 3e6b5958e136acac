"""A table as three validated columns: sequence, time and item. Frames and files share its rules."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from silsilah import _core, tables
from silsilah.errors import InputError, LimitError, ParameterError, SilsilahWarning, quote_value
from silsilah.mining import cells
from silsilah.mining.cells import RowLocator, check_column
from silsilah.mining.dates import TimeSyntax, convert_times

type ColumnNames = str | Sequence[str]

_MAX_LISTED_COLUMNS = 20
_EVENTS_ADVICE = "If each row is a whole sequence, name the column of its events with `events={}`."


class Columns(NamedTuple):
    """A null item only declares its sequence. Without times, each row follows the one before."""

    sequence: pl.Series
    time: pl.Series | None
    item: pl.Series
    # The times are the positions 1, 2, ..., because the input had none.
    has_positions: bool = False
    # The user declared the times to be numbers, even if they resemble dates.
    has_declared_numbers: bool = False
    dropped_row_count: int = 0


@dataclass(frozen=True)
class TableOptions:
    """The parameters of `Sequences` and `read_sequences` that apply to a table."""

    sequence: ColumnNames = "sequence"
    time: str | None = "time"
    item: ColumnNames = "item"
    events: str | None = None
    separator: str | None = None
    drop_null_ids: bool = False
    time_syntax: TimeSyntax = TimeSyntax()  # noqa: RUF009

    def __post_init__(self) -> None:
        if self.events is not None and self.item != "item":
            raise ParameterError(
                "`events` and `item` both name the column of items. Give only one.",
                parameter="events",
            )
        for role, names in self.get_names().items():
            if not names:
                raise ParameterError(f"`{role}` is empty. Name a column.", parameter=role)

    def get_names(self) -> dict[str, list[str]]:
        """Return the column names that each parameter gives."""
        items = {"item": self.item} if self.events is None else {"events": self.events}
        values = {"sequence": self.sequence, "time": self.time, **items}
        return {
            role: list(map(str, value)) if isinstance(value, list | tuple) else [str(value)]
            for role, value in values.items()
            if value is not None or role != "time"
        }

    def has_default_names(self) -> bool:
        """Return whether no parameter names a column."""
        names = (self.sequence, self.time or "time", self.item, self.events)
        return names == ("sequence", "time", "item", None)


def resolve_columns(
    available: Sequence[str], options: TableOptions, list_column: str | None = None
) -> dict[str, list[str]]:
    """Return the columns of each parameter. With `events`, the default id and time are optional."""
    resolved = {}
    for role, names in options.get_names().items():
        matches = [tables.find_column(available, name) for name in names]
        if None not in matches:
            resolved[role] = [match for match in matches if match is not None]
        elif options.events is None or names != [role] or role == "events":
            name = names[matches.index(None)]
            listed = ", ".join(quote_value(each, 30) for each in available[:_MAX_LISTED_COLUMNS])
            raise InputError(
                f"there is no single column {quote_value(name)}. The header has "
                f"{listed or 'no columns'}. Choose the column with `{role}=NAME`"
                + (", or use the row order with `time=None`." if role == "time" else ".")
                + (f" {_EVENTS_ADVICE.format(quote_value(list_column))}" if list_column else ""),
                parameter=role,
                value=name,
            )
    return resolved


def locate_frame_row(row_index: int) -> str:
    """The `RowLocator` of a table in memory."""
    return f"row {row_index} (from 0)"


def convert_table(
    table: pl.DataFrame,
    options: TableOptions,
    locate: RowLocator = locate_frame_row,
    *,
    is_text: bool = False,
    trim: bool = True,
) -> Columns:
    """Validate and convert the columns that `options` names.

    `is_text` marks a format without types, whose cells are already trimmed. `trim=False` permits
    skipping the removal of blanks, for a caller that checks the distinct values afterwards.
    """
    list_column = next((each.name for each in table if cells.holds_lists(each)), None)
    names = resolve_columns(table.columns, options, list_column)
    id_columns = [table[name] for name in names.get("sequence", ())]
    item_columns = [table[name] for name in names.get("events") or names["item"]]
    time = table[names["time"][0]] if "time" in names else None
    inputs = [*id_columns, *item_columns, *([] if time is None else [time])]
    trim = trim or len(inputs) > 3 or options.drop_null_ids or any(c.has_nulls() for c in inputs)

    def convert_ids(column: pl.Series) -> pl.Series:
        return cells.convert_ids(column, locate, is_text=is_text, trim=trim and not is_text)

    id_columns = list(map(convert_ids, id_columns)) or [pl.int_range(len(table), eager=True)]
    dropped_row_count = 0
    if options.drop_null_ids and any(column.has_nulls() for column in id_columns):
        kept = pl.select(pl.all_horizontal(c.is_not_null() for c in id_columns)).to_series()
        dropped_row_count = len(table) - int(kept.sum())
        locate = cells.select_rows(locate, kept.arg_true())
        id_columns = [column.filter(kept) for column in id_columns]
        item_columns = [column.filter(kept) for column in item_columns]
        time = None if time is None else time.filter(kept)
        message = (
            f"`drop_null_ids` dropped {dropped_row_count:,} of {len(table):,} rows, which have no "
            f"value in {' or '.join(map(quote_value, names['sequence']))}."
        )
        warnings.warn(SilsilahWarning(message), stacklevel=4)
    for column in id_columns:
        advice = "Fill in the sequence's id, or drop such rows with `drop_null_ids=True`."
        check_column(column, column.is_null(), locate, advice, parameter="drop_null_ids")
    sequence = id_columns[0] if len(id_columns) == 1 else pl.DataFrame(id_columns).to_struct()

    item = item_columns[0] if len(item_columns) == 1 else cells.join_items(item_columns, locate)
    has_time_lists = time is not None and cells.is_list(time)
    has_positions = time is None
    if options.events is not None or has_time_lists:
        if time is not None and options.time == "time" and not cells.holds_lists(time):
            time, has_positions = None, True
        sequence, time, item, locate = _explode_sequences(sequence, time, item, options, locate)
        is_text = False
    elif cells.is_list(item):
        sequence, time, item, locate = _explode_events(sequence, time, item, locate)
    if len(item) > _core.MAX_ROWS:
        raise LimitError(f"{len(item):,} rows exceed the limit of {_core.MAX_ROWS:,}.")
    item = cells.convert_items(item, locate, is_text=is_text, trim=trim and not is_text)
    if is_text:
        cells.check_footers(sequence, item, locate)
    if time is not None and not has_positions:
        time = convert_times(time, locate, options.time_syntax, trim=not is_text)
        if time.has_nulls():
            is_missing = time.is_null() & item.is_not_null()
            check_column(time, is_missing, locate, "Fill in the time, or remove the row.")
    declares_numbers = options.time_syntax.declares_numbers
    return Columns(sequence, time, item, has_positions, declares_numbers, dropped_row_count)


type _Rows = tuple[pl.Series, pl.Series | None, pl.Series, RowLocator]


def _explode_sequences(
    sequence: pl.Series,
    time: pl.Series | None,
    events: pl.Series,
    options: TableOptions,
    locate: RowLocator,
) -> _Rows:
    """Return a row for each item, from a row for each sequence."""
    events = cells.convert_lists(events, locate, options.separator).fill_null([])
    lengths = events.list.len()
    if time is None:
        advice = (
            "which an earlier row has too. With `events`, a row is a whole sequence. Merge the "
            "rows, or use `item` and `time` if a row is one event."
        )
        check_column(sequence, ~sequence.is_first_distinct(), locate, advice)
        time = pl.select(pl.int_ranges(1, lengths.cast(pl.Int64) + 1)).to_series()
    else:
        time = cells.convert_lists(time, locate, options.separator).fill_null([])
        advice = f"which does not have one time for each event in {quote_value(events.name)}."
        check_column(time, time.list.len() != lengths, locate, advice)
    rows = pl.DataFrame({"time": time, "item": events}).with_row_index("row")
    rows = rows.explode("time", "item", empty_as_null=True, keep_nulls=True)
    if cells.is_list(rows["item"]):
        rows = rows.explode("item", empty_as_null=True, keep_nulls=True)
    return (
        sequence.gather(rows["row"]),
        rows["time"].alias(time.name),
        rows["item"].alias(events.name),
        cells.select_rows(locate, rows["row"]),
    )


def _explode_events(
    sequence: pl.Series, time: pl.Series | None, itemsets: pl.Series, locate: RowLocator
) -> _Rows:
    """Return a row for each item, from a row for each event."""
    rows = pl.DataFrame({"sequence": sequence, "item": itemsets}).with_row_index("row")
    rows = rows.with_columns(time=compute_row_order() if time is None else time)
    rows = rows.explode("item", empty_as_null=True, keep_nulls=True)
    if cells.is_list(rows["item"]) or (time is None and len(sequence) == sequence.n_unique() > 0):
        raise InputError(
            f"column {quote_value(itemsets.name)} would be read as simultaneous items, and lose "
            f"its order. {_EVENTS_ADVICE.format(quote_value(itemsets.name))}",
            parameter="events",
        )
    times = rows["time"].alias("time" if time is None else time.name)
    locate = cells.select_rows(locate, rows["row"])
    return rows["sequence"], times, rows["item"].alias(itemsets.name), locate


def compute_row_order() -> pl.Expr:
    """Return the times 1, 2, ... for the rows of each sequence."""
    return pl.int_range(1, pl.len() + 1, dtype=pl.Int64).over("sequence")
