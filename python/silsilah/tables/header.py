"""Finding the header among a file's first rows, and a column among its names."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import polars as pl

HEADER_SEARCH_ROWS = 50
_MAX_NAME_LENGTH = 200

type Row = Sequence[str | None]
type RowPredicate = Callable[[Sequence[str]], bool]


class Header(NamedTuple):
    """The row at which a table starts. Candidates compare by `score`; the higher is better.

    `is_present` is false if that row is already data.
    """

    match_count: int
    width: int
    frequency: int
    row_index: int
    is_present: bool = True

    @property
    def score(self) -> tuple[int, int, int]:
        return self.match_count, self.width, self.frequency


class CellGrid(NamedTuple):
    """Text cells from the header down, and the line or row number of each row."""

    cells: pl.DataFrame
    lines: pl.Series
    has_header: bool = True
    sheet: str | None = None


def normalize_column_name(name: str) -> str:
    """Reduce a name to what stays the same in `Order ID`, `order_id` and `orderID`."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(filter(str.isalnum, folded)) or folded


def find_column(names: Iterable[str], expected: str) -> str | None:
    """Return the name equal to `expected`, or else the only one that differs in case or spacing."""
    key = normalize_column_name(expected)
    matches = [name for name in names if normalize_column_name(name) == key]
    if expected in matches:
        return expected
    return matches[0] if len(matches) == 1 else None


def get_filled_cells(row: Row) -> list[str]:
    """Return the cells of `row` that are not blank, trimmed."""
    return [text for cell in row if cell and (text := cell.strip())]


def find_header(
    rows: Sequence[Row], expected: Collection[str], is_data_row: RowPredicate | None = None
) -> Header | None:
    """Choose the row with the most `expected` names, or else the first of the usual width.

    A row for which `is_data_row` holds is never the header, and is never skipped as a title
    unless a row with several expected names follows it.
    """
    expected_keys = set(map(normalize_column_name, expected))
    filled_rows = list(map(get_filled_cells, rows))
    width_counts = Counter(len(cells) for cells in filled_rows if cells)
    if not width_counts:
        return None
    usual_width = max(width_counts, key=lambda width: (width_counts[width], width))

    def create_candidate(index: int) -> Header:
        cells = filled_rows[index]
        keys = {normalize_column_name(cell) for cell in cells if len(cell) < _MAX_NAME_LENGTH}
        width = min(len(cells), usual_width)
        return Header(len(expected_keys & keys), width, width_counts[usual_width], index)

    candidates = list(map(create_candidate, range(len(rows))))
    best = max(candidates, key=lambda candidate: candidate.score)
    if is_data_row is None or best.match_count > 1:
        return best
    is_data = [bool(cells) and is_data_row(cells) for cells in filled_rows[: best.row_index + 1]]
    if not is_data[-1] and (best.match_count or best.width > 1 or not any(is_data)):
        return best
    # The header, if there is one, is the row above the first data row.
    first_index = is_data.index(True)
    above = [candidate for candidate in candidates[:first_index] if candidate.width]
    if above and above[-1].width >= min(usual_width, 2):
        return above[-1]
    return candidates[first_index]._replace(match_count=0, width=usual_width, is_present=False)
