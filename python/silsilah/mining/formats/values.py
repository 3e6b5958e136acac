"""What the text formats share: ids and items as text, and the errors of a tokenizer."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.errors import InputError, quote_value
from silsilah.tables import InputFile

# SPMF and R count in 32 bits.
MAX_PORTABLE_INTEGER = 2**31 - 1


def format_fractions(times: pl.Series) -> pl.Series:
    """Format floats so that they read back: `1.250` would be ambiguous, and `1.2500` is not."""
    return times.cast(pl.String).str.replace(r"\.\d{3}$", "${0}0")


def set_nulls(items: pl.Series, rows: NDArray[np.int64]) -> pl.Series:
    """Make the items at `rows` null."""
    return items.scatter(rows, None) if len(rows) else items


def split_lines(text: str) -> pl.Series:
    """Split text in which a line feed follows every line."""
    return pl.Series(text.split("\n")[:-1], dtype=pl.String)


def quote_fields(text: pl.Series, unsafe: str) -> pl.Series:
    """Write as a JSON string, with no space in it, each value that matches `unsafe`."""

    def encode_json(value: str) -> str:
        chars = json.dumps(value, ensure_ascii=False)
        return "".join(
            f"\\u{ord(char):04x}" if char.isspace() or char == "\ufeff" else char for char in chars
        )

    return _map_selected(text, text.str.contains(f'^$|^"|^\ufeff|{unsafe}'), encode_json)


def unquote_fields(text: pl.Series) -> pl.Series:
    """Undo `quote_fields`. A value that only looks like a JSON string stays as it is."""

    def decode_json(value: str) -> str:
        try:
            return str(json.loads(value)).encode().decode()
        except ValueError:
            return value

    return _map_selected(text, text.str.starts_with('"'), decode_json)


def _map_selected(text: pl.Series, mask: pl.Series, transform: Callable[[str], str]) -> pl.Series:
    old = text.filter(mask).unique().to_list()
    return text.replace(old, [transform(value) for value in old]) if old else text


def get_valid_utf8(file: InputFile) -> bytes:
    """Return the content of `file` as validated UTF-8, for a tokenizer."""
    if file.encoding or not file.data.isascii() or b"\0" in file.data:
        return file.decode().encode(errors="replace")
    return file.data


@contextmanager
def translate_errors(file_name: str, messages: Mapping[str, str]) -> Iterator[None]:
    """Raise a tokenizer's error as an `InputError`, with the message for its cause."""
    try:
        yield
    except ValueError as error:
        cause, line, token, text = error.args
        message = messages[cause].format(token=quote_value(token), text=quote_value(text))
        raise InputError(message, value=token, location=f"{file_name}, line {line}") from None
