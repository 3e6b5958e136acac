"""The layout of SPMF: a line for each sequence, as `1 2 -1 3 -1 -2`.

SPMF has positive integers for items, and no ids or times. Other items are numbered, and named in
its own `@ITEM` lines. Ids and times go into comments, which SPMF skips:

    # silsilah {"version": 1, "sequence": "text", "item": "text", "time": "date"}
    # next {"sequence":"Émile","times":[19724,19731]}

Such times count days or `unit`s from 1970, UTC. Version 2 adds fractional times, which count
10**-`decimals`, and `timestamps`, which says that each event starts with a `<time>`.
"""

import json
import re
from typing import Any

import polars as pl

from silsilah import _core
from silsilah.errors import InputError, quote_value
from silsilah.mining import ticks
from silsilah.mining.columns import Columns
from silsilah.mining.formats import values
from silsilah.storage.atomic import FilePath
from silsilah.tables import InputFile, write_lines

VERSION = 2
_WORD_OR_COMMENT = re.compile(
    rb"(?m)(?P<comment>(?:^|(?<=\r))[ \t]*"
    rb"(?:[#%@](?![^\r\n]*[ \t]-2[ \t]*(?:\r|$))|[#%] |@ITEM=)[^\r\n]*)"
    rb"|(?<!\S)(?!(?:-[0-9]+|<-?[0-9]+>|#)(?!\S))\S+"
)
_HEADER, _NEXT = "# silsilah {", "# next {"
_MESSAGES = {
    "NotAnItem": "{token} is not an item. In SPMF an item is a word or a non-negative integer, "
    "-1 ends an event and -2 a sequence.",
    "NoEnd": "the line ends in {token}, so the file may be cut short. End each sequence with -2, "
    'or use `format="lines"` if each line is a plain list of items.',
    "AfterEnd": "{token} follows the -2 that ends the sequence. Give each sequence its own line.",
}


def read_spmf(file: InputFile) -> Columns:
    """Return a row for each item of an SPMF file, whose items may be numbers or words."""
    data = values.get_valid_utf8(file)
    words: list[str] = []
    with values.translate_errors(file.name, _MESSAGES):
        try:
            tokens = _core.read_spmf(data)
        except ValueError as error:
            if error.args[0] != "NotAnItem":
                raise
            numbered_data, words = _number_words(data)
            tokens = _core.read_spmf(numbered_data)
    (sequence, time, item, empty_rows), (text, lines, next_sequences) = tokens
    items = values.set_nulls(pl.Series(item), empty_rows)
    items = pl.Series(words, dtype=pl.String).gather(items) if words else items
    rows = pl.DataFrame({"sequence": sequence, "time": time, "item": items})
    has_positions = b"<" not in data and _NEXT.encode() not in (text.encode() if text else b"")
    if text and not words:
        comments = {"text": values.split_lines(text), "line": lines, "next": next_sequences}
        rows = _apply_comments(rows, pl.DataFrame(comments), file.name)
    return Columns(rows["sequence"], rows["time"], rows["item"], has_positions)


def _number_words(data: bytes) -> tuple[bytes, list[str]]:
    """Replace each item by its index in the returned list, which the tokenizer can read."""
    indices: dict[bytes, bytes] = {}

    def replace_word(match: re.Match[bytes]) -> bytes:
        return match["comment"] or indices.setdefault(match[0], b"%d" % len(indices))

    return _WORD_OR_COMMENT.sub(replace_word, data), [word.decode() for word in indices]


def _apply_comments(rows: pl.DataFrame, comments: pl.DataFrame, file_name: str) -> pl.DataFrame:
    """Apply the `@ITEM` names, and the ids and times that `write_spmf` keeps in comments."""
    headers = _filter_by_prefix(comments, _HEADER)
    names = _parse_item_names(comments, file_name, quoted=len(headers) > 0)
    if len(names):
        rows = rows.with_columns(_apply_names(rows["item"], names, file_name))
    if headers.is_empty():
        return rows
    text, line, _ = headers.row(-1)
    try:
        header = json.loads(text.removeprefix(_HEADER[:-1]))
        if header["version"] > VERSION:
            raise InputError("the file was written by a later silsilah. Upgrade to read it.")
        if len(headers) == 1:
            return _restore_metadata(rows, header, _filter_by_prefix(comments, _NEXT), file_name)
    except (
        ValueError,
        KeyError,
        TypeError,
        RecursionError,
        OverflowError,
        pl.exceptions.PolarsError,
    ):
        pass
    raise InputError(
        "the comments that hold ids and times are damaged, or come from two files. Write the file "
        "again, or delete this line to read it without them.",
        location=f"{file_name}, line {line}",
    )


def _filter_by_prefix(comments: pl.DataFrame, prefix: str) -> pl.DataFrame:
    return comments.filter(pl.col("text").str.starts_with(prefix))


def _parse_item_names(comments: pl.DataFrame, file_name: str, *, quoted: bool) -> pl.DataFrame:
    names = comments.filter(pl.col("text").str.contains(r"(?i)^@ITEM\s*="))
    parts = pl.col("text").str.extract_groups(r"=\s*(?<id>-?[0-9]+)\s*=\s*(?<name>.*)")
    names = names.with_columns(parts.alias("parts")).unnest("parts")
    names = names.with_columns(pl.col("id").cast(pl.Int64, strict=False))
    if quoted:
        names = names.with_columns(values.unquote_fields(names["name"]))
    names = names.unique(["id", "name"], keep="first", maintain_order=True)
    invalid = names.filter(pl.col("id").is_null() | ~pl.col("id").is_first_distinct())
    if len(invalid):
        raise InputError(
            f"{quote_value(invalid['text'][0])} is not an item's one name. "
            'Name each number once, as in "@ITEM=1=apple".',
            location=f"{file_name}, line {invalid['line'][0]}",
        )
    # SPMF also names its separators. An item with an empty name keeps its number.
    return names.filter(pl.col("id") >= 0, quoted | (pl.col("name") != ""))


def _apply_names(items: pl.Series, names: pl.DataFrame, file_name: str) -> pl.Series:
    used = (
        items.drop_nulls()
        .unique()
        .sort()
        .to_frame("id")
        .join(names, on="id", how="left", maintain_order="left")
    )
    used = used.with_columns(pl.col("name").fill_null(pl.col("id").cast(pl.String)))
    duplicates = used.filter(pl.col("name").is_duplicated())
    if len(duplicates):
        pair = duplicates.filter(pl.col("name") == duplicates["name"][0]).head(2)
        raise InputError(
            f"items {pair['id'][0]} and "
            f"{pair['id'][1]} are both named {quote_value(pair['name'][0])}. Rename one of them.",
            location=f"{file_name}, line {pair['line'].drop_nulls()[-1]}",
        )
    return items.replace_strict(used["id"], used["name"], return_dtype=pl.String).cast(pl.String)


def _restore_metadata(
    rows: pl.DataFrame, header: dict[str, Any], metadata: pl.DataFrame, file_name: str
) -> pl.DataFrame:
    """Put back the ids, times and item type that `write` kept in comments."""
    if header["item"] == "integer":
        rows = rows.with_columns(pl.col("item").cast(pl.Int64))
    if "time" not in header:
        return rows
    id_type = pl.Int64 if header["sequence"] == "integer" else pl.String
    fields = pl.Struct({"sequence": id_type, "times": pl.List(pl.Int64)})
    decoded = pl.col("text").str.strip_prefix(_NEXT[:-1]).str.json_decode(fields)
    metadata = metadata.with_columns(decoded).unnest("text")
    if header.get("timestamps"):
        rows = rows.with_columns(pl.col("time").rank("dense").over("sequence").cast(pl.Int64))
    events = rows.group_by("sequence", maintain_order=True).agg(pl.col("time").max())["time"]
    if not metadata["next"].equals(pl.int_range(len(events), eager=True)):
        raise ValueError
    lengths = metadata["times"].list.len().fill_null(0).cast(pl.Int64)
    ids = metadata["sequence"]
    invalid_rows = ((lengths != events) | ~ids.is_first_distinct() | ids.is_null()).arg_true()
    if len(invalid_rows):
        raise InputError(
            f"this comment needs a distinct id, and "
            f"a time for each of {events[invalid_rows[0]]} events on the next line. Correct it.",
            location=f"{file_name}, line {metadata['line'][invalid_rows[0]]}",
        )
    sequence_indices = rows["sequence"]
    starts = lengths.cum_sum() - lengths
    times = metadata["times"].explode().gather(starts.gather(sequence_indices) + rows["time"] - 1)
    if header["time"] == "float":
        times = (times.cast(pl.String) + f"e-{int(header['decimals'])}").cast(pl.Float64)
        return rows.with_columns(sequence=ids.gather(sequence_indices), time=times)
    return rows.with_columns(
        sequence=ids.gather(sequence_indices), time=times.cast(_parse_time_type(header))
    )


def _parse_time_type(header: dict[str, Any]) -> pl.DataType:
    if header["time"] == "datetime":
        return pl.Datetime(header["unit"], header["zone"])
    if header["time"] == "duration":
        return pl.Duration(header["unit"])
    return pl.Date() if header["time"] == "date" else pl.Int64()


def _describe_time(dtype: pl.DataType) -> dict[str, str | None]:
    if isinstance(dtype, pl.Datetime):
        return {"time": "datetime", "unit": dtype.time_unit, "zone": dtype.time_zone}
    if isinstance(dtype, pl.Duration):
        return {"time": "duration", "unit": dtype.time_unit}
    return {"time": "date" if dtype == pl.Date else "integer"}


def write_spmf(rows: pl.DataFrame, path: FilePath, *, timestamps: bool) -> None:
    """Write sorted `rows`, with comments only if the plain layout would lose something."""
    header: dict[str, object] = {"version": 1}
    for name in ("sequence", "item"):
        header[name] = "integer" if rows[name].dtype.is_integer() else "text"
    time_type = rows["time"].dtype
    decimal_count = ticks.count_decimals(rows["time"])
    rows = rows.with_columns(ticks.encode_times(rows["time"], decimal_count))
    rows, names = _number_items(rows)
    item = pl.col("item")
    events = (
        rows.filter(item.is_not_null() | _is_empty_sequence_row())
        .with_columns(pl.col("time").fill_null(1))
        .group_by("sequence", "time", maintain_order=True)
        .agg(item.drop_nulls().sort().cast(pl.String))
        .with_columns(pl.when(item.list.len() > 0).then(item.list.join(" ") + " -1 "))
    )
    if timestamps:
        stamps = _compute_timestamps(
            events.select(pl.when(item.is_not_null()).then("time")).to_series(), time_type
        )
        events = events.with_columns(item="<" + pl.lit(stamps).cast(pl.String) + "> " + item)
    sequences = events.group_by("sequence", maintain_order=True).agg(item, times="time")
    lines = sequences.select(item.list.join("") + "-2").to_series()
    if not (time_type.is_integer() and _is_plain(sequences)):
        header |= _describe_time(time_type)
        if time_type == pl.Float64:
            header |= {"version": VERSION, "time": "float", "decimals": decimal_count}
        if timestamps:
            header |= {"version": VERSION, "timestamps": True}
        ids = (
            pl.col("sequence")
            if header["sequence"] == "integer"
            else pl.col("sequence").cast(pl.String)
        )
        metadata = sequences.select(pl.struct(ids, "times").struct.json_encode()).to_series()
        lines = _NEXT[:-1] + metadata + "\n" + lines
    preamble = ["@CONVERTED_FROM_TEXT", *names] if names else []
    if names or "time" in header:
        preamble.append(_HEADER[:-1] + json.dumps(header))
    write_lines(pl.concat([pl.Series(preamble, dtype=pl.String), lines]), path)


def _compute_timestamps(times: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Return the integers from 0 that SPMF requires.

    Non-negative integers are unchanged. Other times count from the earliest: datetimes and
    durations in seconds if that is exact, and otherwise in their own ticks.
    """
    if not times.count() or (dtype.is_integer() and (times >= 0).all()):
        return times
    elapsed = times.cast(pl.Int128).to_frame("time").select(pl.all() - pl.all().min())
    ticks_per_second = {"ms": 10**3, "us": 10**6, "ns": 10**9}.get(
        getattr(dtype, "time_unit", ""), 1
    )
    if elapsed.select((pl.all() % ticks_per_second == 0).all()).item():
        elapsed = elapsed.select(pl.all() // ticks_per_second)
    stamps = elapsed.to_series().cast(pl.Int64, strict=False)
    if stamps.null_count() > times.null_count():
        raise InputError("the times span more than 63 bits. Omit `timestamps`.")
    return stamps


def _is_empty_sequence_row() -> pl.Expr:
    is_empty = (pl.col("item").count() == 0).over("sequence")
    return is_empty & pl.col("sequence").is_first_distinct()


def _number_items(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Return rows whose items SPMF accepts, and the `@ITEM` lines that name them."""
    items = rows["item"].drop_nulls().unique().sort()
    if items.dtype.is_integer() and items.is_between(1, values.MAX_PORTABLE_INTEGER).all():
        return rows, []
    numbers = pl.int_range(1, len(items) + 1, eager=True)
    names = values.quote_fields(items.cast(pl.String), r"^\s|\s$|[^\S ]")
    rows = rows.with_columns(pl.col("item").replace_strict(items, numbers, return_dtype=pl.Int64))
    return rows, ("@ITEM=" + numbers.cast(pl.String) + "=" + names).to_list()


def _is_plain(sequences: pl.DataFrame) -> bool:
    """Say whether the ids and the times are just those that reading would assign."""
    if not sequences["sequence"].dtype.is_integer():
        return False
    times = pl.col("times")
    plain = (
        (pl.col("sequence") == pl.int_range(pl.len()))
        & (times.list.first() == 1)
        & (times.list.last() == times.list.len())
    )
    return bool(sequences.select(plain.all()).item())
