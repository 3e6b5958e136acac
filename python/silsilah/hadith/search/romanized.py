"""Reading an Arabic phrase that is typed in Latin letters, such as "al-hajj Arafa"."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from silsilah.hadith.search.index import CorpusIndex, load_scope
from silsilah.hadith.text import APOSTROPHES, Transliterator, normalize_latin
from silsilah.storage.artifacts import define_artifact

_MIN_WORDS, _MAX_WORDS = 2, 20
_MAX_MEAN_COST = 2.0
"""A phrase that needs unusual spellings throughout is more likely English or Indonesian."""
_ENDING_COST = 0.3
_ARTICLE = re.compile(r"[aeu]?l|a(?:sh|sy|th|ts|dh|dz|[tdrzs])")
_CONJUNCTION = re.compile(r"(wa|bi|fa|li)(?:l|sh|sy|[tdrzsn])?")
_ARABIC_ARTICLE = "^([وفبك]?)ال(..)"
# What is pronounced and not written: case endings, and the next word's article.
_ENDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=..[aiu])l$", ""),
        (r"(?<=..)(?:[aiu][ln]?)$", ""),
        (r"(?<=.a)t(?:[aiu][ln]?)?$", "h"),
        (r"(?<=..)an$", "aa"),
        (r"^al(?=...)", ""),
        (r"^(wa|bi|fa)l(?=...)", r"\1"),
    )
]


@dataclass(frozen=True)
class _Spellings:
    """The word ids of an index by their terms, with and without the article."""

    word_ids: dict[str, list[int]]
    transliterator: Transliterator


@define_artifact("spellings", upstream=[load_scope])
def _load_spellings(language: str, books: tuple[str, ...]) -> _Spellings:
    terms = load_scope(language, books).texts.tokens.vocabulary.frame["term"]
    word_ids = defaultdict(list)
    bare_terms = terms.str.replace(_ARABIC_ARTICLE, "${1}${2}")
    for word_id, spellings in enumerate(zip(terms, bare_terms, strict=True)):
        for spelling in set(spellings):
            word_ids[spelling].append(word_id)
    return _Spellings(dict(word_ids), Transliterator(dict.fromkeys(word_ids, 1)))


def restore_arabic(index: CorpusIndex, latin: str) -> str | None:
    """Return the phrase of the Arabic `index` that `latin` spells, or None.

    Every word must be a reading of its Latin word, and the corpus must have them together and in
    order. Of several phrases, the most frequent with the plainest spelling wins.
    """
    words = _split_latin(latin)
    if not _MIN_WORDS <= len(words) <= _MAX_WORDS:
        return None
    spellings, tokens = _load_spellings(index.language, index.books), index.texts.tokens
    costs = np.full((len(words), len(tokens.vocabulary.frame)), np.inf, np.float32)
    for word, word_costs in zip(words, costs, strict=True):
        for form in _list_forms(word):
            for term, cost in spellings.transliterator.find_readings(form).items():
                ids = spellings.word_ids[term]
                word_costs[ids] = np.minimum(word_costs[ids], cost + _ENDING_COST * (form != word))
    starts = np.flatnonzero(np.isfinite(costs[0])[tokens.word_ids[: 1 - len(words)]])
    totals = np.zeros(len(starts), np.float32)
    for offset, word_costs in enumerate(costs):
        totals += word_costs[tokens.word_ids[starts + offset]]
        is_plausible = totals <= _MAX_MEAN_COST * len(words)
        starts, totals = starts[is_plausible], totals[is_plausible]
    if not len(starts):
        return None
    phrases, first, counts = np.unique(
        tokens.word_ids[starts[:, None] + np.arange(len(words))],
        axis=0,
        return_index=True,
        return_counts=True,
    )
    best = phrases[np.argmin(totals[first] - np.log(counts))]
    return " ".join(tokens.vocabulary.frame["word"].gather(best))


def _split_latin(latin: str) -> list[str]:
    """Split into words, dropping articles and attaching conjunctions as Arabic writes them."""
    marked = (
        pl.lit(latin)
        .str.replace_all(f"[{APOSTROPHES}]", "0")
        .str.replace_all(r"(?i)\ban-n", "al-n")
    )
    parts = pl.select(normalize_latin(marked).str.extract_all("[a-z0]+")).item()
    words, prefix = [], ""
    for part in parts.str.replace_all("0", "'").str.strip_chars_start("'"):
        if conjunction := _CONJUNCTION.fullmatch(part):
            prefix += conjunction[1]
        elif part and not _ARTICLE.fullmatch(part):
            words.append(prefix + part)
            prefix = ""
    return words


def _list_forms(word: str) -> set[str]:
    forms = {word, re.sub("(?<=[aiu])(?=[aiu])", "'", word)}
    for pattern, replacement in _ENDINGS:
        forms |= {pattern.sub(replacement, form) for form in forms}
    return forms
