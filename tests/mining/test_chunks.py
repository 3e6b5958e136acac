"""A frame gives the same result however Polars has cut its columns into chunks."""

import random
from itertools import pairwise

import polars as pl
import pytest

import silsilah as sl

ROWS = 70_000
SPELLINGS = {
    "small": lambda number: number,
    "large": lambda number: number * 10**9 - 5,
    "short": lambda number: f"n{number}",
    "long": lambda number: f"a name too long to be inline {number}",
}


def in_chunks(name, values, cuts):
    parts = [pl.Series(name, values[start:stop]) for start, stop in pairwise([0, *cuts, ROWS])]
    return pl.concat(parts, rechunk=False)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("nulls", [False, True])
def test_chunks_do_not_change_the_result(spelling, shuffled, nulls):
    generator, spell = random.Random(1), SPELLINGS[spelling]
    items = [*map(spell, range(30)), *[None] * nulls]
    rows = [(spell(row // 7), row % 7 // 2, generator.choice(items)) for row in range(ROWS)]
    if shuffled:
        generator.shuffle(rows)
    ids, times, held = map(list, zip(*rows, strict=True))
    chunked = pl.DataFrame(
        [
            in_chunks("sequence", ids, [20_001, 45_003]),
            in_chunks("time", times, [20_001, 45_003]),
            in_chunks("item", held, [20_001, 33_333]),
        ]
    )
    assert chunked.n_chunks() > 1

    found, expected = (
        sl.mine(sl.Sequences(frame), min_count=20) for frame in (chunked, chunked.rechunk())
    )
    assert len(expected) > 500
    assert found.frame.equals(expected.frame)
    assert found.occurrences().equals(expected.occurrences())
