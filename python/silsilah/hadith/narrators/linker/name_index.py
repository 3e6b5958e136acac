"""Posting lists from the words of names to people, for retrieving and scoring candidates."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import (
    Floats,
    Ints,
    KeyIndex,
    expand_ranges,
    find_ranges,
    rank_rows,
    select_top_rows,
)
from silsilah.hadith.narrators.names.index import ROLE_SCORES
from silsilah.hadith.narrators.names.parts import NamePart, NameRole, parse_name
from silsilah.hadith.text import compute_phonetic_key
from silsilah.storage.codecs import Arrays

UNKNOWN_TERM = 0

_SIMILARITY_SCALE = 200  # Similarities are stored as bytes.
_MISSPELLING_FACTOR = 0.55
# A word that only one of a person's many name forms has is often a copyist's error.
_FORM_WEIGHT, _ISOLATED_FORM_WEIGHT, _MANY_FORMS = 0.95, 0.7, 4
_HEAD_ROLES = [NameRole.GIVEN, NameRole.ALIAS, NameRole.KUNYA]
_WORD_KEY_PREFIX = "~"

_PAIR_LISTS_PER_NAME = 2
_MAX_PAIR_POSTINGS = 32
_MAX_SCANNED_POSTINGS = 160
_MAX_WORD_POSTINGS = 24
_MAX_WORD_POSTINGS_BESIDE_PAIRS = 12
_MIN_RETRIEVAL_SIMILARITY = 0.45


class EncodedNames(NamedTuple):
    """Parsed names with a row for each part. `starts` and `counts` give each name's rows."""

    name: Ints
    role: Ints
    term: Ints
    key_term: Ints
    is_nisba: Ints
    starts: Ints
    counts: Ints


def parse_form(form: str) -> list[NamePart]:
    """Parse a form. In "Abu Bakr Muhammad ibn Ishaq", the word after the kunya is a given name."""
    parts = parse_name(form.split())
    match parts:
        case [(NameRole.KUNYA, _), (NameRole.EPITHET, word), (NameRole.FATHER, _), *_]:
            parts[1] = NamePart(NameRole.GIVEN, word)
    return parts or [NamePart(NameRole.OTHER, form)]


def build_name_arrays(people: pl.DataFrame, name_forms: pl.DataFrame, popularity: Floats) -> Arrays:
    """Return the arrays of a `NameIndex` over the people's `parts` and their `name_forms`."""
    entries = _collect_entries(people, name_forms)
    words = entries["word"].unique().sort().to_list()
    word_keys = [_WORD_KEY_PREFIX + compute_phonetic_key(word) for word in words]
    terms = {term: index for index, term in enumerate(["", *words, *sorted(set(word_keys))])}
    key_terms = np.array([UNKNOWN_TERM, *(terms[key] for key in word_keys)])
    # People are numbered by descending popularity, so a posting list starts with the likeliest.
    by_rank = np.argsort(-popularity, kind="stable")
    rank = np.argsort(by_rank)[entries["id"].to_numpy()]
    term = entries["word"].rank("dense").to_numpy().astype(np.int64)
    role = entries["role"].to_numpy()

    keys = np.concatenate([term, key_terms[term]]) * len(people) + np.tile(rank, 2)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    similarity = ROLE_SCORES.T[role] * entries["weight"].to_numpy()[:, None]
    similarity = np.rint(similarity * _SIMILARITY_SCALE).astype(np.uint8)
    occurrences = pl.DataFrame({"rank": rank, "term": term, "role": role})
    pairs = (
        occurrences.filter(pl.col("role").is_in(_HEAD_ROLES))
        .join(occurrences.select("rank", other="term").unique(), on="rank")
        .select((pl.col("term") * len(terms) + pl.col("other")) * len(people) + pl.col("rank"))
    )
    return {
        "terms": np.frombuffer("\n".join(terms).encode(), np.uint8),
        "key_terms": key_terms,
        "by_rank": by_rank,
        "keys": keys[order][starts],
        "similarity": np.maximum.reduceat(similarity[order % len(term)], starts),
        "pair_keys": pairs.to_series().unique().sort().to_numpy(),
    }


def _collect_entries(people: pl.DataFrame, name_forms: pl.DataFrame) -> pl.DataFrame:
    """Return id, role, word and weight for each word by which a person is known."""
    parsed = pl.DataFrame(
        [
            (form, int(role), word)
            for form in name_forms["form"].unique().to_list()
            for role, word in parse_form(form)
        ],
        {"form": pl.String, "role": pl.Int8, "word": pl.String},
        orient="row",
    )
    is_isolated = (pl.len() == 1) & (pl.col("form_count").first() >= _MANY_FORMS)
    from_forms = (
        name_forms.with_columns(form_count=pl.len().over("id"))
        .join(parsed, on="form")
        .group_by("id", "role", "word")
        .agg(weight=pl.when(is_isolated).then(_ISOLATED_FORM_WEIGHT).otherwise(_FORM_WEIGHT))
    )
    registered = people.select("id", "parts").explode("parts").unnest("parts").drop_nulls()
    return pl.concat([registered.with_columns(weight=1.0), from_forms], how="vertical_relaxed")


class NameIndex:
    """Finds the people whose names share words with a mention. A term is a word or its key."""

    def __init__(self, arrays: Arrays) -> None:
        self.words = arrays["terms"].tobytes().decode().split("\n")
        self._terms = dict(zip(self.words, range(len(self.words)), strict=True))
        self._key_terms = arrays["key_terms"]
        self._by_rank = arrays["by_rank"]
        self._rank = np.argsort(self._by_rank)
        self._size = len(self._by_rank)
        self._index = KeyIndex(arrays["keys"])
        self._similarity = arrays["similarity"]
        self._pair_keys = arrays["pair_keys"]
        self._starts, self._lengths = find_ranges(self._index.keys // self._size, len(self.words))
        self.rarity = np.log(self._size / (1 + self._lengths)).astype(np.float32)
        """The inverse document frequency of each term."""

    def encode_words(self, words: Iterable[str | None]) -> Ints:
        """Return the term of each of `words`, or `UNKNOWN_TERM`."""
        return np.array([self._terms.get(word or "", UNKNOWN_TERM) for word in words], np.intp)

    def encode_names(self, names: Sequence[Sequence[NamePart]]) -> EncodedNames:
        """Convert parsed `names` to arrays."""
        parts = list(chain.from_iterable(names))
        words = [word for _, word in parts]
        term = self.encode_words(words)
        key_term = self._key_terms[term]
        unknown = np.flatnonzero(term == UNKNOWN_TERM)
        key_term[unknown] = self.encode_words(
            _WORD_KEY_PREFIX + compute_phonetic_key(words[index]) for index in unknown.tolist()
        )
        counts = np.array([len(name) for name in names], np.intp)
        name = np.repeat(np.arange(len(names)), counts)
        role = np.array([role for role, _ in parts], np.intp)
        is_nisba = np.array([word[-1] in "يiy" for word in words], np.intp)
        is_nisba *= role == NameRole.EPITHET
        return EncodedNames(name, role, term, key_term, is_nisba, *find_ranges(name, len(names)))

    def compare_parts(
        self, names: EncodedNames, name: Ints, person: Ints
    ) -> tuple[Ints, Ints, Floats]:
        """For each part of each (`name`, `person`) pair, return pair, part and similarity."""
        pair, part = expand_ranges(names.starts[name], names.counts[name])
        rank = self._rank[person][pair]
        similarity = np.zeros(len(pair), np.float32)
        rows, entries = self._index.find_keys(names.key_term[part] * self._size + rank)
        role = names.role[part[rows]]
        scaled = self._similarity[entries, role] * np.float32(_MISSPELLING_FACTOR)
        exact, entries = self._index.find_keys(names.term[part[rows]] * self._size + rank[rows])
        scaled[exact] = np.maximum(scaled[exact], self._similarity[entries, role[exact]])
        similarity[rows] = scaled / _SIMILARITY_SCALE
        return pair, part, similarity

    def retrieve_people(self, names: EncodedNames) -> tuple[Ints, Ints]:
        """Return (name, person) pairs from the shortest posting lists of each name."""
        pair_name, pair_rank = self._retrieve_by_pairs(names)
        has_pairs = np.bincount(pair_name, minlength=len(names.counts)) > 0
        name, rank = [pair_name], [pair_rank]
        for terms in (names.term, names.key_term):
            known = np.flatnonzero(terms != UNKNOWN_TERM)
            part = known[select_top_rows(names.name[known], self.rarity[terms[known]] + 1, 1)]
            limit = np.where(
                has_pairs[names.name[part]], _MAX_WORD_POSTINGS_BESIDE_PAIRS, _MAX_SCANNED_POSTINGS
            )
            term = terms[part]
            group, entry = expand_ranges(self._starts[term], np.minimum(self._lengths[term], limit))
            similarity = self._similarity[entry, names.role[part][group]]
            kept = np.flatnonzero(similarity >= _MIN_RETRIEVAL_SIMILARITY * _SIMILARITY_SCALE)
            kept = kept[rank_rows(group[kept]) < _MAX_WORD_POSTINGS]
            name.append(names.name[part][group[kept]])
            rank.append(self._index.keys[entry[kept]] % self._size)
        return np.concatenate(name), self._by_rank[np.concatenate(rank)]

    def _retrieve_by_pairs(self, names: EncodedNames) -> tuple[Ints, Ints]:
        """Read the lists that are keyed by a given name or kunya together with another word."""
        heads = np.flatnonzero(np.isin(names.role, _HEAD_ROLES))
        name = names.name[heads]
        group, other = expand_ranges(names.starts[name], names.counts[name])
        head, name = heads[group], name[group]
        first_key = (names.term[head] * len(self.words) + names.term[other]) * self._size
        starts = self._pair_keys.searchsorted(first_key)
        lengths = self._pair_keys.searchsorted(first_key + self._size) - starts
        lists = np.flatnonzero((lengths > 0) & (names.term[head] != names.term[other]))
        lists = lists[select_top_rows(name[lists], 1 / lengths[lists], _PAIR_LISTS_PER_NAME)]
        group, entry = expand_ranges(starts[lists], np.minimum(lengths[lists], _MAX_PAIR_POSTINGS))
        return name[lists][group], self._pair_keys[entry] % self._size
