"""Files whose lines are lists of fields: one sequence or one basket on each line."""

from dataclasses import replace

import polars as pl

from silsilah.errors import InputError, quote_value
from silsilah.mining import cells
from silsilah.mining.cells import RowLocator
from silsilah.mining.columns import Columns, TableOptions, convert_table
from silsilah.tables import InputFile

FORMAT_ADVICE = (
    'If each line is a whole sequence, use `format="lines"`. If each line is an id, a time and '
    'items, with no header and no size field, use `format="basket-no-size"`.'
)


def _split_lines(file: InputFile, separator: str | None) -> tuple[pl.Series, RowLocator]:
    """Return the fields of each line that is neither blank nor a comment."""
    text = pl.Series("line", [file.decode()]).str.split("\n").explode().str.strip_chars()
    line_indices = (~text.str.contains(r"^(?:[#%](?:\s|$)|[,;|\s]*$|sep=.?$)")).arg_true()
    text = text.gather(line_indices)

    def locate(row_index: int) -> str:
        return f"{file.name}, line {line_indices[row_index] + 1}"

    separator = separator or cells.detect_separator(text, locate)
    return cells.split_fields(text, separator, locate), locate


def read_lines(file: InputFile, options: TableOptions) -> Columns:
    """Read a sequence from each line. Each field is one event."""
    fields, locate = _split_lines(file, options.separator)
    table = fields.to_frame("events")
    columns = convert_table(table, TableOptions(events="events"), locate, trim=False)
    return columns._replace(item=cells.parse_exact_integers(columns.item))


def read_unsized_basket(file: InputFile, options: TableOptions) -> Columns:
    """Read an event from each line: an id, a time and any number of items."""
    fields, locate = _split_lines(file, options.separator)
    if len(short_rows := (fields.list.len() < 2).arg_true()):
        raise InputError(
            f"{quote_value(' '.join(fields[short_rows[0]]))} has too few fields. A line holds a "
            "sequence id, a time and the items.",
            location=locate(short_rows[0]),
        )
    table = pl.DataFrame(
        {"sequence": fields.list.get(0), "time": fields.list.get(1), "item": fields.list.slice(2)}
    )
    if len(table) > 1 and not table["time"].head(1).str.contains(r"\d").any():  # A header.
        table, locate = table.slice(1), cells.select_rows(locate, pl.Series(range(1, len(table))))
    return convert_table(table, replace(options, time="time"), locate, is_text=True)
