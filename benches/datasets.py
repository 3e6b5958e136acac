"""The sequences that are mined: the nine books, the public benchmark files, and generated sets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

import silsilah as sl

FILES = Path(__file__).resolve().parents[2] / "shared" / "data" / "sequences"
NINE_BOOKS = "nine books"


def is_available(name: str) -> bool:
    return name in BUILT or (FILES / name).is_file()


def load(name: str) -> pl.DataFrame:
    """Rows of sequence, time and item. Empty sequences are left out: the peers have none."""
    frame = BUILT[name]() if name in BUILT else sl.read_sequences(FILES / name).frame
    return frame.drop_nulls("item")


def _nine_books() -> pl.DataFrame:
    from silsilah import hadith

    return hadith.sequences(hadith.chains(hadith.load())).frame


def _zipf_items(size: int, items: int, exponent: float) -> NDArray[np.int64]:
    """Items whose frequency falls as a power of their rank, in no order of frequency."""
    random = np.random.default_rng(0)
    weights = np.arange(1, items + 1) ** -exponent
    # Drawing from a table of four million slots is far quicker than from the weights.
    slots = np.searchsorted(np.cumsum(weights / weights.sum()), np.arange(1 << 22) / (1 << 22))
    table = random.permutation(items)[slots] + 1
    return table[random.integers(len(table), size=size, dtype=np.int32)]


def _zipf(sequences: int, length: int, items: int, exponent: float) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "sequence": np.repeat(np.arange(sequences), length),
            "time": np.tile(np.arange(1, length + 1), sequences),
            "item": _zipf_items(sequences * length, items, exponent),
        }
    )


def _purchases() -> pl.DataFrame:
    """Named products bought a few at a time, on irregular days, in histories of uneven length."""
    random = np.random.default_rng(1)
    rows = random.geometric(1 / 25, size=30_000)
    customer = np.repeat(np.arange(len(rows)), rows)
    wait = random.geometric(1 / 7, size=len(customer)) * (random.random(len(customer)) < 0.4)
    frame = pl.DataFrame(
        {"sequence": customer, "time": wait, "item": _zipf_items(len(customer), 3_000, 0.9)}
    )
    return frame.with_columns(
        pl.col("time").cum_sum().over("sequence"), item=pl.format("product {}", "item")
    ).unique(maintain_order=True)


BUILT: dict[str, Callable[[], pl.DataFrame]] = {
    NINE_BOOKS: _nine_books,
    "dense": partial(_zipf, 10_000, 50, 60, 0.5),
    "purchases": _purchases,
    "long": partial(_zipf, 200, 10_000, 12_000, 0.0),
    "zipf 10M": partial(_zipf, 1_000_000, 10, 100_000, 1.0),
    "zipf 100M": partial(_zipf, 10_000_000, 10, 100_000, 1.0),
}
