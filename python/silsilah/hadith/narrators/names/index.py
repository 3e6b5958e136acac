"""An inverted index from the parts of names to the people who have them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.hadith.narrators.names.parts import NamePart
from silsilah.hadith.text import compute_phonetic_key

# The score of a query word in one role (the row) against the same word
# in a person's name (the column).
ROLE_SCORES = np.array(
    [
        # given, father, grandfather, ancestor, ibn, kunya, epithet, other, alias
        [1.0, 0.1, 0.1, 0.1, 0.2, 0.0, 0.85, 0.2, 0.6],
        [0.1, 1.0, 0.8, 0.7, 0.9, 0.3, 0.6, 0.3, 0.3],
        [0.0, 0.6, 1.0, 0.9, 0.8, 0.3, 0.7, 0.4, 0.3],
        [0.0, 0.5, 0.9, 1.0, 0.8, 0.3, 0.7, 0.4, 0.3],
        [0.1, 1.0, 0.9, 0.85, 1.0, 0.3, 0.6, 0.3, 0.3],
        [0.9, 0.2, 0.2, 0.2, 0.2, 1.0, 0.9, 0.3, 0.3],
        [0.8, 0.6, 0.6, 0.6, 0.6, 0.6, 1.0, 0.7, 0.7],
        [0.3, 0.5, 0.5, 0.5, 0.5, 0.3, 0.6, 1.0, 0.3],
        [1.0, 0.3, 0.3, 0.3, 0.3, 0.3, 0.8, 0.3, 1.0],
    ],
    dtype=np.float32,
)
_MISSPELLING_FACTOR = 0.55


class PartMatches(NamedTuple):
    """`score[i, person]` is from 0 to 1 for part i, whose inverse frequency is `rarity[i]`."""

    score: NDArray[np.float32]
    rarity: NDArray[np.float32]


class NameIndex:
    """Scores the parts of a query against many parsed names."""

    def __init__(self, parts: pl.Series) -> None:
        """`parts` has the dtype `PARTS`, and a person is an index into it."""
        self.size = len(parts)
        flat = parts.to_frame("part").with_row_index("person").explode("part").unnest("part")
        flat = flat.drop_nulls().sort("word")
        self._person = flat["person"].to_numpy()
        self._role = flat["role"].to_numpy()
        runs = flat["word"].rle().struct.unnest()
        self._spans: dict[str, list[tuple[str, slice]]] = {}
        for word, count, end in zip(runs["value"], runs["len"], runs["len"].cum_sum(), strict=True):
            self._spans.setdefault(compute_phonetic_key(word), []).append(
                (word, slice(end - count, end))
            )
        self.get_postings = lru_cache(maxsize=1 << 16)(self._compute_postings)

    def match_parts(self, parts: Sequence[NamePart]) -> PartMatches:
        """Score each of `parts` against every person. A misspelt word scores at most 0.55."""
        score = np.zeros((len(parts), self.size), np.float32)
        rarity = np.empty(len(parts), np.float32)
        for row, part in enumerate(parts):
            people, scores, rarity[row] = self.get_postings(part)
            score[row, people] = scores
        return PartMatches(score, rarity)

    def _compute_postings(
        self, part: NamePart
    ) -> tuple[NDArray[np.intp], NDArray[np.float32], float]:
        """Return the people who match `part`, their scores, and the rarity of `part`."""
        best = np.zeros(self.size, np.float32)
        for word, span in self._spans.get(compute_phonetic_key(part.word), []):
            score = ROLE_SCORES[part.role, self._role[span]] * (
                1 if word == part.word else _MISSPELLING_FACTOR
            )
            np.maximum.at(best, self._person[span], score)
        people = np.flatnonzero(best)
        return people, best[people], float(np.log(self.size / (1 + (best[people] ** 4).sum())))
