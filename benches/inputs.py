"""One set of sequences, in the form that each miner reads."""

from functools import cached_property
from pathlib import Path

import polars as pl


class Input:
    """Rows of sequence, time and item, sorted. A file is written when a miner first needs it."""

    def __init__(self, frame: pl.DataFrame, directory: Path) -> None:
        self.frame = frame
        self.directory = directory

    @cached_property
    def sequences(self) -> int:
        return self.frame["sequence"].n_unique()

    @cached_property
    def items(self) -> pl.Series:
        """The peers know an item by its index here, counted from 1."""
        return self.frame["item"].unique().sort()

    @cached_property
    def has_plain_times(self) -> bool:
        """Whether each event comes one step after the last, as in a format without times."""
        step = pl.col("time").diff().filter(pl.col("sequence") == pl.col("sequence").shift())
        return bool(self.frame.select((step <= 1).all()).item())

    @cached_property
    def has_itemsets(self) -> bool:
        return self.frame.select("sequence", "time").n_unique() < self.frame.height

    def compute_support(self, count: int) -> float:
        """A fraction that every peer rounds up to `count`, clear of floating-point error."""
        return (count - 0.25) / self.sequences

    @cached_property
    def arrow_file(self) -> Path:
        path = self.directory / "input.arrow"
        self.frame.write_ipc(path, record_batch_size=self.frame.height)
        return path

    @cached_property
    def rows_file(self) -> Path:
        return self._write("input.rows", self._numbered)

    @cached_property
    def basket_file(self) -> Path:
        size = pl.col("item").list.len().alias("size")
        baskets = self._events.select("sequence", "time", size, pl.col("item").list.join(" "))
        return self._write("input.basket", baskets)

    @cached_property
    def spmf_file(self) -> Path:
        return self._write(
            "input.spmf", self._format_lines("", " -1").select(pl.col("item") + " -2")
        )

    @cached_property
    def effspm_file(self) -> Path:
        """effspm marks the first item of each event with a minus sign."""
        return self._write("input.effspm", self._format_lines("-", ""))

    @cached_property
    def _numbered(self) -> pl.DataFrame:
        return self.frame.select(
            pl.col("sequence").rle_id() + 1,
            pl.col("time") - pl.col("time").min() + 1,
            pl.col("item").rank("dense"),
        ).sort("sequence", "time", "item")

    @cached_property
    def _events(self) -> pl.DataFrame:
        events = self._numbered.group_by("sequence", "time", maintain_order=True)
        return events.agg(pl.col("item").cast(pl.String))

    def _format_lines(self, before: str, after: str) -> pl.DataFrame:
        events = self._events.with_columns(item=before + pl.col("item").list.join(" ") + after)
        lines = events.group_by("sequence", maintain_order=True).agg(pl.col("item").str.join(" "))
        return lines.select("item")

    def _write(self, name: str, frame: pl.DataFrame) -> Path:
        path = self.directory / name
        frame.write_csv(path, separator=" ", include_header=False, quote_style="never")
        return path
