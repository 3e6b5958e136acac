"""A table as text for a terminal."""

import re
import shutil
import textwrap
from itertools import zip_longest

import polars as pl

from silsilah.tables.writing import flatten_table

_GAP = "  "
_MIN_COLUMN_WIDTH = 12
_MAX_CELL_LINES = 12
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e]")
_LEFT_TO_RIGHT_MARK, _ISOLATE, _END_ISOLATE = "\u200e", "\u2068", "\u2069"


def format_table(table: pl.DataFrame, rows: int | None = 20, width: int | None = None) -> str:
    """Lay out the first `rows` rows in `width` characters, by default the terminal's.

    Long cells wrap. Right-to-left text stays in its own column, and no cell can send the terminal
    a control sequence.
    """
    from rich.cells import cell_len

    part = flatten_table(table if rows is None else table.head(rows))
    columns = [[_format_cell(value) for value in [column.name, *column]] for column in part]
    numeric = [dtype.is_numeric() for dtype in part.dtypes]
    widths = [max(map(cell_len, column)) for column in columns]
    available_width = (width or shutil.get_terminal_size((100, 24)).columns) - len(_GAP) * (
        len(widths) - 1
    )
    widths = _fit_widths(widths, numeric, available_width)

    def pad_cell(text: str, size: int, is_number: bool) -> str:
        space = " " * (size - cell_len(text))
        return space + text if is_number else isolate_text(text) + space

    lines = []
    for row_index, cells in enumerate(zip(*columns, strict=True)):
        wrapped = [
            [cell] if cell_len(cell) <= size else _wrap_cell(cell, size)
            for cell, size in zip(cells, widths, strict=True)
        ]
        for line_cells in zip_longest(*wrapped, fillvalue=""):
            lines.append(
                _GAP.join(map(pad_cell, line_cells, widths, numeric, strict=True)).rstrip()
            )
        if row_index == 0:
            lines.append(_GAP.join("─" * size for size in widths))
    return "\n".join(lines)


def isolate_text(text: str) -> str:
    """Keep `text` from controlling the terminal or, if right to left, reordering its line."""
    text = _CONTROLS.sub(" ", text)
    if not _RIGHT_TO_LEFT.search(text):
        return text
    # The marks serve terminals that reorder text but predate isolates.
    closing = _END_ISOLATE * (1 + max(text.count(_ISOLATE) - text.count(_END_ISOLATE), 0))
    return f"{_LEFT_TO_RIGHT_MARK}{_ISOLATE}{text}{closing}{_LEFT_TO_RIGHT_MARK}"


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.1 or value == 0 else f"{value:#.3g}"
    return "" if value is None else _CONTROLS.sub(" ", str(value))


def _wrap_cell(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, max_lines=_MAX_CELL_LINES, placeholder=" …")


def _fit_widths(widths: list[int], numeric: list[bool], available_width: int) -> list[int]:
    """Narrow the widest text columns until all fit in `available_width`."""
    for limit in range(available_width, _MIN_COLUMN_WIDTH, -1):
        if sum(fitted := _cap_widths(widths, numeric, limit)) <= available_width:
            return fitted
    return _cap_widths(widths, numeric, _MIN_COLUMN_WIDTH)


def _cap_widths(widths: list[int], numeric: list[bool], limit: int) -> list[int]:
    return [
        size if fixed else min(size, limit) for size, fixed in zip(widths, numeric, strict=True)
    ]


isolate = isolate_text
