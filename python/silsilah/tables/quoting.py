"""Checking and normalizing the quotes of delimited text, so that Polars parses it exactly.

Polars is exact if quotes only enclose whole cells (RFC 4180), and can misread any other text.
"""

import codecs
import mmap
import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.errors import InputError, quote_value

type Bytes = bytes | mmap.mmap

# A block of this size stays in the processor's cache between the comparison and the search.
_BLOCK_BYTES = 2**18
_QUOTED_CELL = r'"(?:[^"]++|"")*+"'
_QUOTING_ADVICE = 'Enclose the whole value in double quotes, and write a quote inside it as "".'


def find_offsets(data: Bytes, byte: bytes) -> NDArray[np.intp]:
    """Return the offset of each occurrence of `byte`."""
    codes = np.frombuffer(data, np.uint8)
    blocks = [np.empty(0, np.intp)]
    start = 0
    while (start := data.find(byte, start)) >= 0:
        blocks.append(start + np.flatnonzero(codes[start : start + _BLOCK_BYTES] == ord(byte)))
        start += _BLOCK_BYTES
    return np.concatenate(blocks)


def has_bare_carriage_returns(data: Bytes) -> bool:
    """Return whether any CR is not part of a CRLF. Polars does not end a line there."""
    offsets = find_offsets(data, b"\r")
    return bool((np.frombuffer(data, np.uint8).take(offsets + 1, mode="clip") != ord("\n")).any())


def has_regular_quotes(data: Bytes, quote_offsets: NDArray[np.intp], separator: str) -> bool:
    """Return whether every quote opens a cell, closes one, or is doubled inside one."""
    opening, closing = quote_offsets[::2], quote_offsets[1::2]
    if len(opening) != len(closing):
        return False
    if len(opening) and data[: min(opening[0], 4)] == codecs.BOM_UTF8:
        opening = opening[1:]
    # At either end of the data, clipping selects the quote itself, which is accepted.
    offsets = np.concatenate([opening - 1, closing + 1])
    is_boundary = np.zeros(256, np.bool_)
    is_boundary[list(f'"\r\n{separator}'.encode())] = True
    return bool(is_boundary[np.frombuffer(data, np.uint8).take(offsets, mode="clip")].all())


class UnclosedQuoteError(ValueError):
    """A cell starts with a quote that does not close at the cell's end."""

    def __init__(self, text: str, offset: int) -> None:
        self.line_index = text.count("\n", 0, offset)
        self.line_text = text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]

    def to_input_error(self, name: str, first_line: int) -> InputError:
        return InputError(
            f"a double quote in {quote_value(self.line_text)} is not closed at the end of its "
            f"value. {_QUOTING_ADVICE}",
            location=f"{name}, line {first_line + self.line_index}",
        )


def normalize_quotes(text: str, separator: str, *, strict: bool) -> str:
    """Rewrite cells as people type them (`5" disk`, `a, "b"`, `"Big" sale`) by RFC 4180.

    With `strict`, an unclosed opening quote raises `UnclosedQuoteError`; otherwise it is literal.
    """
    ends = re.escape(separator) + r"\n"
    cell_with_quote = (
        rf'(?<![^{ends}])(?: *+({_QUOTED_CELL}) *+(?![^{ends}])|[^{ends}"]*+"[^{ends}]*)'
    )

    def normalize_cell(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        cell = match[0]
        if strict and cell.lstrip(" ").startswith('"') and cell.count('"') % 2:
            raise UnclosedQuoteError(text, match.start())
        return '"' + cell.replace('"', '""') + '"'

    return re.sub(cell_with_quote, normalize_cell, text)


def count_cells(text: str, separator: str) -> int:
    """Return the number of cells in the first record of text with regular quotes."""
    match = re.match(rf'(?:{_QUOTED_CELL}|[^"\n]++)*+', text)
    return 1 + re.sub(_QUOTED_CELL, "", match[0] if match else "").count(separator)


def find_extra_cell(text: str, separator: str, width: int) -> tuple[int, str] | None:
    """Return the line index and text of the first non-blank cell beyond `width` columns."""
    mark = re.escape(separator)
    cell = rf'(?:{_QUOTED_CELL}|[^{mark}\n"]*+)'
    record = rf'{cell}(?:{mark}{cell}){{0,{width - 1}}}+(?:{mark}(?:""| *+)(?![^{mark}\n]))*+'
    match = re.match(rf"(?:{record}\n)*+(?P<record>{record})(?:{mark}(?P<extra>{cell}))?", text)
    if match is None or match["extra"] is None:
        return None
    return text.count("\n", 0, match.start("record")), match["extra"]


def check_folded_rows(cells: pl.DataFrame, lines: pl.Series, separator: str, name: str) -> None:
    """Refuse a quoted cell whose lines are complete rows: two stray quotes have joined them."""
    if cells.width < 2:
        return
    mark = rf"\x{ord(separator):02x}"
    # In prose a space follows a comma or semicolon, and between cells it does not.
    cell = rf"(?:{mark}(?:[^{mark}\n ][^{mark}\n]*)?)"
    first_cell = rf"[^{mark}\n]*"
    for index, column in enumerate(cells):
        is_multiline = column.str.contains("\n", literal=True)
        if not is_multiline.any():
            continue
        is_folded = column.filter(is_multiline).str.contains(
            rf"\A{first_cell}{_repeat(cell, cells.width - 1 - index)}\n+"
            rf"(?:{first_cell}{_repeat(cell, cells.width - 1)}\n+)*"
            rf"{first_cell}{_repeat(cell, index)}\z"
        )
        if is_folded.any():
            row_index = is_multiline.arg_true().filter(is_folded)[0]
            raise InputError(
                f"a double quote opens {quote_value(column[row_index])} and closes on a later "
                f"line, which would merge several rows into one value. {_QUOTING_ADVICE}",
                location=f"{name}, line {lines[row_index]}",
            )


def _repeat(pattern: str, count: int) -> str:
    """Repeat `pattern`, with an open upper bound for wide tables to keep the regex small."""
    max_exact_count = 30
    return pattern + (f"{{{count}}}" if count <= max_exact_count else f"{{{max_exact_count},}}")
