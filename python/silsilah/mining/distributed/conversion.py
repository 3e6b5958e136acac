"""Converting each block as if it were read together with all other blocks.

The readers infer types from a whole column. Here each block is first converted alone. If the
results disagree, blocks are converted again to the types that the whole input implies.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from silsilah.errors import InputError, ParameterError, quote_value
from silsilah.mining import cells
from silsilah.mining.cells import RowLocator
from silsilah.mining.columns import Columns, TableOptions, convert_table, resolve_columns
from silsilah.mining.dates import are_compact_dates, convert_times
from silsilah.mining.distributed.blocks import Block, read_block

type Schema = Mapping[str, pl.DataType]

# Positions and generated ids start at this multiple of the block's index, so they never collide.
BLOCK_STRIDE = 2**32

# A date that starts with its year has one reading, whatever other rows hold.
_YEAR_FIRST = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}"


@dataclass(frozen=True)
class Inference:
    """What is known about the whole input. `time_examples` has the columns text and location."""

    schema: Schema = field(default_factory=dict)
    time_examples: pl.DataFrame | None = None


@dataclass
class BlockSummary:
    """What one block adds to the inference. A column without values has the type Null."""

    file_name: str
    schema: Schema = field(default_factory=dict)
    time_examples: pl.DataFrame | None = None
    has_positions: bool = False
    has_only_compact_dates: bool = True
    dropped_row_count: int = 0


def convert_block(
    block: Block, block_index: int, options: TableOptions, inference: Inference, *, is_alone: bool
) -> tuple[pl.DataFrame | None, BlockSummary]:
    """Return the columns id_0, id_1, ..., time and item, or None if other blocks are needed."""
    table, locate = read_block(block, options)
    summary = BlockSummary(block.file.name)
    if not table.columns:  # The block has only blank lines.
        return pl.DataFrame(), summary
    try:
        names = resolve_columns(table.columns, options)
    except InputError as error:
        raise error.with_location(block.file.name) from None
    if options.drop_null_ids and "sequence" in names:
        row_count = len(table)
        table, locate = _drop_null_ids(table, names["sequence"], locate)
        summary.dropped_row_count = row_count - len(table)
    time = table[names["time"][0]] if "time" in names else None
    has_text_times = time is not None and time.dtype in (pl.String, pl.Categorical, pl.Enum)
    if options.events is not None and not is_alone:
        _check_text_lists(table[names["events"][0]], time, options)
    elif time is not None and has_text_times and not is_alone:
        times = _convert_text_times(time, locate, options, inference, summary)
        if times is None:
            return None, summary
        table = table.with_columns(times)

    is_text = block.file.format != "parquet"
    columns = convert_table(table, options, locate, is_text=is_text)
    rows = _create_frame(columns)
    text_names = [c.name for c in rows if inference.schema.get(c.name) == pl.String != c.dtype]
    if is_text and text_names:  # Recovers the spelling of integers such as 7.0.
        rows = rows.with_columns(_create_frame(convert_table(table, options, locate))[text_names])
    offset = block_index * BLOCK_STRIDE
    if "sequence" not in names:
        rows = rows.with_columns(pl.col("id_0") + offset)
    if columns.time is not None:
        summary.has_positions = columns.has_positions
        summary.has_only_compact_dates = not columns.time.count() or are_compact_dates(columns.time)
        rows = rows.with_columns(pl.col("time") + offset) if columns.has_positions else rows
    rows = rows.with_columns(
        _cast_column(rows[name], dtype, block.file.name)
        for name, dtype in inference.schema.items()
        if name in rows.columns
    )
    summary.schema = {each.name: each.dtype if each.count() else pl.Null() for each in rows}
    return rows, summary


def _drop_null_ids(
    table: pl.DataFrame, names: list[str], locate: RowLocator
) -> tuple[pl.DataFrame, RowLocator]:
    """Drop the rows here, because `convert_table` would warn once for each block."""
    ids = (cells.convert_ids(table[name], locate, is_text=False, trim=True) for name in names)
    has_id = pl.select(pl.all_horizontal(column.is_not_null() for column in ids)).to_series()
    return table.filter(has_id), cells.select_rows(locate, has_id.arg_true())


def _create_frame(columns: Columns) -> pl.DataFrame:
    sequence = columns.sequence
    ids = sequence.struct.unnest() if sequence.dtype == pl.Struct else [sequence]
    values = {f"id_{index}": column for index, column in enumerate(ids)}
    values |= {} if columns.time is None else {"time": columns.time}
    rows = pl.DataFrame(values | {"item": columns.item})
    return rows.cast({c.name: pl.String for c in rows if c.dtype in (pl.Categorical, pl.Enum)})


def _check_text_lists(events: pl.Series, time: pl.Series | None, options: TableOptions) -> None:
    """Refuse to guess, block by block, how lists are written."""
    if not cells.is_list(events) and options.separator is None and not cells.holds_lists(events):
        raise ParameterError(
            f"column {quote_value(events.name)} holds lists as text. Name the text between two "
            "items with `separator`.",
            parameter="separator",
        )
    syntax = options.time_syntax
    if time is None or syntax.date_order or syntax.time_format:
        return
    if time.dtype == pl.List(pl.String) or (time.dtype == pl.String and options.time != "time"):
        raise ParameterError(
            f"column {quote_value(time.name)} holds lists of times as text. Say how they are "
            "written with `date_order` or `time_format`.",
            parameter="time_format",
        )


def _convert_text_times(
    column: pl.Series,
    locate: RowLocator,
    options: TableOptions,
    inference: Inference,
    summary: BlockSummary,
) -> pl.Series | None:
    """Parse `column` with the examples of all blocks appended, if they may change its reading."""
    syntax = options.time_syntax
    text = column.cast(pl.String)
    if "%" in (syntax.time_format or ""):
        return convert_times(text, locate, syntax)
    integers = text.cast(pl.Int64, strict=False)
    if integers.count() == text.count():
        return convert_times(integers, locate, syntax)
    text = cells.trim_strings(text)
    if text.str.contains(_YEAR_FIRST).all():
        return convert_times(text, locate, syntax, trim=False)
    if (examples := inference.time_examples) is None:
        rows = select_time_examples(text.to_frame("text").with_row_index("row"))
        locations = pl.Series([locate(row) for row in rows["row"]], dtype=pl.String)
        summary.time_examples = rows.select("text", location=locations)
        return None

    def locate_extended(index: int) -> str:
        return locate(index) if index < len(text) else examples["location"][index - len(text)]

    extended = pl.concat([text, examples["text"]])
    return convert_times(extended, locate_extended, syntax, trim=False).head(len(text))


def select_time_examples(times: pl.DataFrame) -> pl.DataFrame:
    """Return the few rows whose `text` settles the order of date fields and the decimal mark.

    For each notation, these have the lowest and highest value of each of the first three numbers.
    """
    times = times.drop_nulls("text").unique("text", keep="first", maintain_order=True)
    text = pl.col("text")
    numbers = text.str.extract_groups(r"([0-9]+)[^0-9]*([0-9]+)?[^0-9]*([0-9]+)?").struct
    fields = times.select(
        index=pl.int_range(pl.len()),
        notation=text.str.replace_all(r"\d", "0").str.replace_all(r"\p{L}+", "a"),
        **{
            f"number_{index}": numbers[index].cast(pl.Int64, strict=False).fill_null(0)
            for index in range(3)
        },
    )
    extremes = fields.group_by("notation").agg(
        pl.col("index").get(position).alias(f"{name}_{side}")
        for name in fields.columns[2:]
        for side, position in enumerate([pl.col(name).arg_min(), pl.col(name).arg_max()])
    )
    return times[pl.concat(extremes.drop("notation").get_columns()).unique().sort()]


def _cast_column(column: pl.Series, dtype: pl.DataType, file_name: str) -> pl.Series:
    if column.dtype == dtype:
        return column
    if not column.count():
        return pl.Series(column.name, dtype=dtype).extend_constant(None, len(column))
    converted = column.cast(dtype, strict=False)
    if not converted.cast(column.dtype, strict=False).equals(column):
        raise InputError(
            f"a value of the type {column.dtype} does not fit the type {dtype}, which the "
            f"{_describe_column(column.name)} have elsewhere. Give the column one type.",
            location=file_name,
        )
    return converted


def unify_schemas(summaries: Iterable[BlockSummary]) -> Schema:
    """Return the type that each column has in the input as a whole."""
    sources: dict[str, dict[pl.DataType, str]] = {}
    layouts: dict[tuple[bool, int], str] = {}
    for summary in summaries:
        for name, dtype in summary.schema.items():
            sources.setdefault(name, {}).setdefault(dtype, summary.file_name)
            layouts.setdefault((summary.has_positions, len(summary.schema)), summary.file_name)
    if len(layouts) > 1:
        raise InputError(
            f"{' and '.join(layouts.values())} differ in which columns exist or hold lists. Give "
            "all files the same layout."
        )
    return {name: _unify_types(name, file_names) for name, file_names in sources.items()}


def _unify_types(name: str, file_names: Mapping[pl.DataType, str]) -> pl.DataType:
    file_names = {dtype: each for dtype, each in file_names.items() if dtype != pl.Null}
    dtypes = list(file_names) or [pl.Int64()]
    if len(dtypes) == 1:
        return dtypes[0]
    if all(dtype.is_integer() for dtype in dtypes):
        return pl.Int64()
    if all(dtype.is_numeric() for dtype in dtypes):
        return pl.Float64()
    if all(dtype.is_integer() or dtype == pl.String for dtype in dtypes):
        return pl.String()
    units = [getattr(dtype, "time_unit", None) for dtype in dtypes]
    has_zones = {getattr(dtype, "time_zone", None) is not None for dtype in dtypes}
    if all(dtype == pl.Duration for dtype in dtypes):
        return pl.Duration("ns" if "ns" in units else "us")
    if all(dtype in (pl.Date, pl.Datetime) for dtype in dtypes) and len(has_zones) == 1:
        return pl.Datetime("ns" if "ns" in units else "us", "UTC" if has_zones.pop() else None)
    listed = " and ".join(f"{dtype} in {file_name}" for dtype, file_name in file_names.items())
    raise InputError(
        f"the {_describe_column(name)} have types that cannot be compared: {listed}. Write them "
        "in one way throughout."
    )


def _describe_column(name: str) -> str:
    return {"time": "times", "item": "items"}.get(name, "ids")
