"""What is measured: the rows of each section."""

from dataclasses import dataclass
from typing import Any

from benches.datasets import NINE_BOOKS

_SHORT = {"min_count": "count", "min_support": "support", "keep": ""}


@dataclass(frozen=True)
class Row:
    data: str
    options: dict[str, Any]  # for `silsilah.mine`
    has_timeout: bool = False  # whether the time limit holds for cspade() too

    @property
    def name(self) -> str:
        words = [f"{_SHORT.get(key, key)} {value}".strip() for key, value in self.options.items()]
        return ", ".join([self.data.partition(".")[0], *words])


def row(data: str, min_count: int | None = None, **options: Any) -> Row:
    return Row(data, options if min_count is None else {"min_count": min_count, **options})


MAIN_JOB = row(NINE_BOOKS, 2, max_gap=1)
PUBLIC_FILES = [
    row("chains.spmf", 2, max_gap=1),
    row("chains.spmf", 5, max_gap=1),
    row("chains.spmf", 5),
    row("sign.spmf", 73),
    row("leviathan.spmf", 117),
    row("bible.spmf", 364),
    row("bible.spmf", 36, max_gap=1),
    row("fifa.spmf", 2045),
    row("fifa.spmf", 150, max_gap=3),
    row("msnbc.spmf", 1590),
    row("bms2.spmf", 39),
    row("kosarak.spmf", 140),
    row("quest.basket", 300),
]
_CONDENSED = [("chains.spmf", 5), ("sign.spmf", 73), ("msnbc.spmf", 1590)]

ROWS: dict[str, list[Row]] = {
    "books": [
        row(NINE_BOOKS, min_support=0.01, max_gap=1),
        row(NINE_BOOKS, min_support=0.001, max_gap=1),
        row(NINE_BOOKS, min_support=0.0001, max_gap=1),
        MAIN_JOB,
        row(NINE_BOOKS, 1, max_gap=1),
    ],
    "files": PUBLIC_FILES,
    "condensed": [
        *(row(data, count, keep="closed") for data, count in _CONDENSED),
        *(row(data, count, keep="maximal") for data, count in _CONDENSED),
        *(row(data, top_k=1000) for data, _ in _CONDENSED),
    ],
    "log": [
        row("bpic2012.xes.gz", 1309, keep="closed"),
        row("bpic2012.xes.gz", 1309, keep="maximal"),
        row("bpic2012.xes.gz", 1309, keep="generator"),
        row("bpic2012.xes.gz", 262, keep="closed"),
    ],
    "hard": [
        row("fifa.spmf", 2045, max_gap=20),
        row("dense", 1500, max_gap=15),
        row("dense", 600, max_window=15),
        row("purchases", 150, min_gap=3, max_gap=30),
        row("purchases", 150, max_window=30),
        # With 12,000 frequent items there are 144 million pairs to count.
        Row("long", {"min_count": 80}, has_timeout=True),
    ],
    "jobs": [MAIN_JOB, row("kosarak.spmf", 140)],
    "steps": [MAIN_JOB, row("bible.spmf", 364), row("quest.basket", 300)],
    "threads": [
        row("fifa.spmf", 1600),
        row("fifa.spmf", 2045, max_gap=20),
        row("bible.spmf", 100),
        row("zipf 10M", min_support=0.001),
    ],
    "scale": [row("zipf 10M", min_support=0.001), row("zipf 100M", min_support=0.001)],
}
