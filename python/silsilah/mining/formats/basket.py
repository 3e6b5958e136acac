"""The layout of arulesSequences: a line for each event, as `sequence time size item item ...`."""

import re

import polars as pl

from silsilah import _core
from silsilah.mining.cells import parse_exact_integers
from silsilah.mining.columns import Columns
from silsilah.mining.dates import TimeSyntax, convert_times
from silsilah.mining.formats import values
from silsilah.mining.formats.lines import FORMAT_ADVICE
from silsilah.storage.atomic import FilePath
from silsilah.tables import InputFile, format_times, write_lines

# R refuses the id 0, but with this spelling takes all ids as names.
_ZERO = "+0"
_LAYOUT = "A line holds a sequence id, a time, the number of items, and the items."
_MESSAGES = {
    "TooFewFields": f"{{text}} has too few fields. {_LAYOUT} {FORMAT_ADVICE}",
    "WrongSize": "the size field holds {token}, which is not the number of items after it in "
    f"{{text}}. {_LAYOUT} Correct the size, or remove the spaces inside an item. " + FORMAT_ADVICE,
}


def find_separators(data: bytes) -> bytes:
    """Return blanks, unless the first line only has a size field when split at `;` or `,`."""
    first = re.search(rb"(?m)^(?!# )[ \t]*(\S[^\r\n]*)", data[:100_000])
    for separators in (b" \t", b";", b","):
        fields = re.split(b"[%b]+" % separators, first[1].strip(separators)) if first else []
        if len(fields) > 2 and fields[2].strip(b'"').lower() in (b"%d" % len(fields[3:]), b"size"):
            return separators
    return b" \t"


def read_basket(file: InputFile, syntax: TimeSyntax) -> Columns:
    """Return a row for each item of a basket file."""
    data = values.get_valid_utf8(file)
    separators = find_separators(data)
    if b" " not in separators:
        data = re.sub(rb"[ \t]*+([%b\r\n]|\Z)[ \t]*" % separators, rb"\1", data)
    with values.translate_errors(file.name, _MESSAGES):
        sequence, time, item, empty_rows = _core.read_basket(data, separators)

    codes, words, lines = time

    def locate(index: int) -> str:
        return f"{file.name}, line {lines[index]}" if words and lines[index] else file.name

    times = _decode_words(words) if words else pl.Series(codes)
    times = convert_times(times.alias("time"), locate, syntax)
    times = times.gather(codes) if words else times
    items = _decode_words(item[1]).gather(item[0]) if item[1] else pl.Series(item[0])
    ids = _decode_ids(sequence[1]).gather(sequence[0]) if sequence[1] else pl.Series(sequence[0])
    return Columns(ids, times, values.set_nulls(items, empty_rows))


def _decode_words(words: str) -> pl.Series:
    return values.unquote_fields(values.split_lines(words))


def _decode_ids(words: str) -> pl.Series:
    if f"\n{_ZERO}\n" in f"\n{words}" and "\n0\n" not in f"\n{words}":
        numbers = parse_exact_integers(values.split_lines(words).replace(_ZERO, "0"))
        if numbers.dtype.is_integer():
            return numbers
    return _decode_words(words)


def write_basket(rows: pl.DataFrame, path: FilePath) -> None:
    """Write sorted `rows` so that each id, time and item is one field to `read_baskets` in R."""
    time, item = pl.col("time"), pl.col("item")
    # An empty sequence may have no time, but its line needs one.
    rows = rows.with_columns(time.fill_null(time.min() if rows["time"].count() else 1))
    if rows["time"].dtype == pl.Float64:
        rows = rows.with_columns(values.format_fractions(rows["time"]))
    elif rows["time"].dtype.is_temporal():
        rows = rows.with_columns(format_times(time, rows["time"].dtype).str.replace(" ", "T"))
    rows = rows.with_columns(
        values.quote_fields(rows[name].cast(pl.String), rf"\s|^#$|^{re.escape(_ZERO)}$")
        if not rows[name].dtype.is_integer()
        else rows[name]
        for name in ("sequence", "item")
    )
    events = rows.group_by("sequence", "time", maintain_order=True).agg(
        item.drop_nulls().cast(pl.String)
    )
    fields = pl.concat_str("sequence", time, item.list.len(), item.list.join(" "), separator=" ")
    write_lines(_sort_for_r(events).select(fields.str.strip_chars_end(" ")).to_series(), path)


def _sort_for_r(events: pl.DataFrame) -> pl.DataFrame:
    """Ids other than positive 32-bit integers are names to R, which requires them sorted."""
    ids = events["sequence"]
    if ids.dtype.is_integer():
        if ids.is_between(1, values.MAX_PORTABLE_INTEGER).all():
            return events
        events = events.with_columns(ids.cast(pl.String).replace("0", _ZERO))
    name = pl.col("sequence")
    folded = name.str.normalize("NFD").str.to_lowercase().str.replace_all("_", " ", literal=True)
    keys = [folded.str.replace_all(r"\p{M}", ""), folded, name]
    return events.sort(keys, descending=[False, False, True], maintain_order=True)
