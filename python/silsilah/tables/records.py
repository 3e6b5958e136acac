"""JSON records as a table. Each key is converted separately, so one cannot invalidate another."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, TypeGuard

import polars as pl

from silsilah.errors import InputError, LimitError, quote_value
from silsilah.tables.files import InputFile

# Records that each have their own keys would otherwise need quadratic memory.
MAX_NULL_CELLS = 50_000_000
_MAX_FLATTENED_KEYS = 64
_MAX_FLATTENED_DEPTH = 3
_CONVERSION_ERRORS = (pl.exceptions.PolarsError, TypeError, ValueError, OverflowError)


def parse_json(file: InputFile) -> Any:
    """Return the value of a JSON document."""
    try:
        return json.loads(file.decode())
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not valid JSON ({error.msg}). Correct it, or end the name with .jsonl if "
            "each line is an object.",
            location=f"{file.name}, line {error.lineno}",
        ) from None
    except RecursionError, ValueError:
        raise InputError(
            "the JSON is nested too deeply, or has an integer of thousands of digits.",
            location=file.name,
        ) from None


def parse_json_lines(file: InputFile) -> tuple[list[Any], list[int]]:
    """Return the object or array on each non-blank line, and the line numbers."""
    values: list[Any] = []
    lines: list[int] = []
    for line, text in enumerate(file.decode().split("\n"), start=1):
        if not text.strip():
            continue
        try:
            value = json.loads(text)
        except ValueError, RecursionError:
            value = None
        if not isinstance(value, type(values[0]) if values else dict | list):
            raise InputError(
                f"{quote_value(text.strip())} is not a JSON object. Write one complete object on "
                'each line, such as {"name": "value"}.',
                location=f"{file.name}, line {line}",
            )
        values.append(value)
        lines.append(line)
    return values, lines


def is_record_list(value: object) -> TypeGuard[list[dict[str, Any]]]:
    """Return whether `value` is a list of JSON objects."""
    return isinstance(value, list) and all(isinstance(record, dict) for record in value)


def convert_records(records: Sequence[Mapping[str, Any]], name: str) -> pl.DataFrame:
    """Return a column for each key. The keys of a nested object become `outer.inner`."""
    try:
        return pl.DataFrame(_convert_keys(records, name, prefix="", depth=0))
    except (*_CONVERSION_ERRORS, RecursionError) as error:
        raise InputError(
            f"the records do not form a table ({quote_value(error, 100)}).", location=name
        ) from error


def _convert_keys(
    records: Sequence[Mapping[str, Any]], name: str, prefix: str, depth: int
) -> dict[str, pl.Series]:
    keys = dict.fromkeys(chain.from_iterable(records))
    if len(keys) * len(records) - sum(map(len, records)) > MAX_NULL_CELLS:
        raise LimitError(
            f"the {len(records):,} records have {len(keys):,} different keys, which gives over "
            f"{MAX_NULL_CELLS:,} empty cells. Give the records the same keys.",
            location=name,
        )
    columns: dict[str, pl.Series] = {}
    for key in keys:
        values = [record.get(key) for record in records]
        types = set(map(type, values)) - {type(None)}
        if types == {dict} and depth < _MAX_FLATTENED_DEPTH:
            objects = [value or {} for value in values]
            if 0 < len(set(chain.from_iterable(objects))) <= _MAX_FLATTENED_KEYS:
                columns |= _convert_keys(objects, name, f"{prefix}{key}.", depth + 1)
                continue
        columns[f"{prefix}{key}"] = convert_values(values)
    return columns


def convert_values(values: list[Any]) -> pl.Series:
    """Return a typed column or, if the values have no common type, a column of their JSON text."""
    types = set(map(type, values)) - {type(None)}
    try:
        if types == {list}:
            return _convert_lists(values, depth=1)
        if types == {int, float}:
            if all(type(value) is not int or abs(value) <= 2**53 for value in values):
                return pl.Series(values, dtype=pl.Float64)
        elif types == {int}:
            return pl.Series(values, dtype=pl.Int64)
        elif len(types) <= 1 and not types & {dict, list}:
            return pl.Series(values)
    except _CONVERSION_ERRORS:
        pass
    return pl.Series(list(map(_format_value, values)), dtype=pl.String)


def _format_value(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def _convert_lists(values: list[list[Any] | None], depth: int) -> pl.Series:
    """Convert the concatenated elements, and regroup them. `["a", ["b"]]` is `[["a"], ["b"]]`."""
    elements = [element for value in values if value for element in value]
    if depth == 1 and any(isinstance(element, list) for element in elements):
        nested = [each if isinstance(each, list) else [each] for each in elements]
        column = _convert_lists(list(nested), depth + 1)
    elif any(isinstance(element, list | dict) for element in elements):
        column = pl.Series(list(map(_format_value, elements)), dtype=pl.String)
    else:
        column = convert_values(elements)
    lengths = pl.Series([len(value or ()) for value in values], dtype=pl.Int64)
    row_indices = pl.int_range(len(values), eager=True).repeat_by(lengths).explode().drop_nulls()
    groups = pl.DataFrame({"row": row_indices, "value": column}).group_by("row").agg("value")
    rows = pl.int_range(len(values), eager=True).to_frame("row")
    lists = rows.join(groups, on="row", how="left", maintain_order="left")["value"]
    return lists.fill_null(pl.lit([], dtype=lists.dtype))
