"""A table as one matrix of floats: numbers as they are, names as codes, NaN if missing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MISSING_MARKER = "?"  # As in C4.5's and Weka's data files.
_MISSING_NUMBERS = frozenset({"na", "n/a", "#n/a", "nan", "null"})

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Attribute:
    """A column. `values` lists the values of a nominal one, and is None for a numeric one."""

    name: str
    values: tuple[str, ...] | None = None

    def encode(self, column: NDArray[Any]) -> Floats:
        """A nominal value that was absent in training counts as missing."""
        if self.values is not None:
            codes = {value: float(code) for code, value in enumerate(self.values)}
            cells = column.tolist()
            code_of = {cell: codes.get(_format_value(cell), np.nan) for cell in set(cells)}
            return np.array([code_of[cell] for cell in cells], dtype=np.float64)
        if column.dtype.kind not in "biuf":
            column = np.array(list(map(_parse_number, column)))
        numbers = np.asarray(column, dtype=np.float64)
        if np.isinf(numbers).any():
            raise ValueError(f'Column "{self.name}" contains infinity. Use NaN if it is unknown.')
        return numbers


@dataclass(frozen=True)
class Cases:
    """Weighted rows of a training table. A row whose tested value is missing is split in parts."""

    matrix: Floats
    labels: Indices
    class_count: int
    rows: Indices
    weights: Floats

    def column(self, attribute: int) -> Floats:
        values: Floats = self.matrix[self.rows, attribute]
        return values

    def class_weights(self) -> Floats:
        return sum_weights(self.labels[self.rows], self.weights, self.class_count)

    def subset(self, positions: Indices, weights: Floats) -> Cases:
        return Cases(self.matrix, self.labels, self.class_count, self.rows[positions], weights)


def sum_weights(codes: Indices, weights: Floats, size: int) -> Floats:
    """The weight that falls on each code."""
    return np.bincount(codes, weights, size).astype(np.float64, copy=False)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip() in ("", MISSING_MARKER)
    # pandas' NA is known by name, to spare importing pandas.
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _format_value(cell: Any) -> str:
    """A nominal value as text, empty if missing. 3 and 3.0 are one: gaps make integers floats."""
    if _is_missing(cell):
        return ""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return str(cell)


def infer_attribute(name: str, column: NDArray[Any], nominal: bool) -> Attribute:
    """A column of text or Booleans is nominal, and so is one declared to be.

    Text is numeric if only a missing-value marker such as `?` kept it from loading as numbers.
    """
    is_text = column.dtype.kind in "bUS" or _holds_text(column)
    if nominal or (is_text and not _holds_marked_numbers(column)):
        return Attribute(name, tuple(sorted(set(map(_format_value, set(column.tolist()))) - {""})))
    return Attribute(name)


def _parse_number(cell: Any) -> float:
    is_marker = isinstance(cell, str) and cell.strip().lower() in _MISSING_NUMBERS
    return np.nan if is_marker or _is_missing(cell) else float(cell)


def _holds_marked_numbers(column: NDArray[Any]) -> bool:
    cells = set(column.tolist())
    if any(isinstance(cell, bool | np.bool_) for cell in cells):
        return False
    try:
        numbers = {cell: _parse_number(cell) for cell in cells}
    except ValueError, TypeError:
        return False
    has_marker = any(
        isinstance(cell, str) and cell.strip() and np.isnan(number)
        for cell, number in numbers.items()
    )
    return has_marker and bool(np.isfinite(list(numbers.values())).any())


def _holds_text(column: NDArray[Any]) -> bool:
    return column.dtype == object and any(
        isinstance(cell, str | bool | np.bool_) and not _is_missing(cell) for cell in column
    )
