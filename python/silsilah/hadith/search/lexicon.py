"""The word lists by which a language's texts are indexed, read from `lexicons/<language>.toml`.

| key | meaning |
| --- | --- |
| `is_translation` | translators word one report freely, so a looser match is accepted |
| `word_pattern` | a regex that matches one word |
| `kinds` | the words of each `WordKind`, which may also follow one of the `conjunctions` |
| `detached_prefixes` | prefixes that some editions write as separate words |
| `name_pattern` | a regex for words that continue a name, such as a nisba |
| `affixes` | regexes applied in order; the group of each is the stem |
| `root_affixes` | the same for a stem, leaving a rough root that derived words share |
| `equivalents` | groups of words that have one stem |
| `weak_letters` | letters on which the spellings of a word disagree |
| `shared_names`, `patronymics` | names so common that a bearer is known as "son of X"; "son of" |
| `decisive`, `numerals` | words whose replacement always changes the meaning |
| `numeral_prefixes` | what may precede a numeral, which keeps its suffix: four is not forty |
| `phrases` | word sequences, in which `a|b` is either word and `*` is any word |
| `phrases.remark`, `note` | what always, or only sometimes, begins a compiler's words |
| `phrases.pointer`, `chain_pointer` | "the like of it"; "with this chain" |
| `phrases.blessing_start`, `blessing_end` | what is left of a blessing where a quote cuts it |
"""

import tomllib
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.hadith.languages import get_language

type Hashes = NDArray[np.uint32]
type Indexes = NDArray[np.signedinteger]
type Mask = NDArray[np.bool_]

LEXICON_DIRECTORY = Path(__file__).with_name("lexicons")


class WordKind(IntEnum):
    """The function of a word. Only `CONTENT` words are evidence that two texts are parallel."""

    CONTENT = 0
    TOLD = 1
    FROM = 2
    POSSIBLE_LINK = 3
    """Introduces a narrator only if a name follows: "I heard", "that", "said"."""
    SPEECH = 4
    NAME_PREFIX = 5
    RELATIVE = 6
    PROPHET = 7
    NEGATION = 8
    POSSIBLE_NEGATION = 9
    EXCEPTION = 10
    FUNCTION = 11


def select_kinds(kinds: NDArray[np.uint8], *selected: WordKind) -> Mask:
    """Return whether each of `kinds` is among `selected`."""
    table = np.zeros(len(WordKind), np.bool_)
    table[list(selected)] = True
    return table[kinds]


def hash_strings(strings: pl.Expr) -> pl.Expr:
    """Hash to 32 bits. Hashes depend on the version of Polars, which every artifact's key holds."""
    return (strings.hash(0) // (1 << 32)).cast(pl.UInt32)


def hash_words(words: Iterable[str]) -> Hashes:
    """Apply `hash_strings` to normalized words."""
    series = pl.Series(list(words), dtype=pl.String)
    return pl.select(hash_strings(pl.lit(series))).to_series().to_numpy()


def search_sorted(keys: Hashes, queries: Hashes) -> Indexes:
    """Return the index of each of `queries` in the sorted `keys`, or -1 where it is absent."""
    if not len(keys):
        return np.full(queries.shape, -1)
    indexes = np.minimum(np.searchsorted(keys, queries), len(keys) - 1)
    return np.where(keys[indexes] == queries, indexes, -1)


class PhraseSet:
    """Up to 64 word sequences, matched together with one bit for each."""

    def __init__(self, patterns: list[str]) -> None:
        phrases = [[slot.split("|") for slot in pattern.split()] for pattern in patterns]
        words = sorted({word for phrase in phrases for slot in phrase for word in slot} - {"*"})
        hashes = hash_words(words)
        self._hashes = np.sort(hashes)
        columns = dict(zip(words, np.searchsorted(self._hashes, hashes), strict=True))
        self._lengths = np.array([len(phrase) for phrase in phrases], np.intp)
        # The last column is for the words that no phrase names.
        self._masks = np.zeros((self._lengths.max(initial=1), len(words) + 1), np.uint64)
        for bit, phrase in enumerate(phrases):
            for index, masks in enumerate(self._masks):
                is_any = index >= len(phrase) or phrase[index] == ["*"]
                accepted = slice(None) if is_any else [columns[word] for word in phrase[index]]
                masks[accepted] |= np.uint64(1 << bit)

    def find_spans(
        self, terms: Hashes, word_ids: Indexes, offsets: Indexes
    ) -> tuple[Indexes, Indexes]:
        """Return the start and end of the longest phrase at each position where one begins.

        `terms` has a hash for each word id. No phrase crosses one of the texts' `offsets`.
        """
        columns = search_sorted(self._hashes, terms)
        starts = np.flatnonzero((self._masks[0][columns] != 0)[word_ids])
        bits = np.full(len(starts), ~np.uint64(0))
        for index, masks in enumerate(self._masks):
            bits &= masks[columns[word_ids.take(starts + index, mode="clip")]]
            starts, bits = starts[bits != 0], bits[bits != 0]
        room = offsets[np.searchsorted(offsets, starts, "right")] - starts
        lengths = np.zeros(len(starts), np.intp)
        for length in np.unique(self._lengths):
            selected = np.uint64(sum(1 << int(b) for b in np.flatnonzero(self._lengths == length)))
            lengths[(bits & selected != 0) & (room >= length)] = length
        return starts[lengths > 0], (starts + lengths)[lengths > 0]


class Lexicon:
    """One language's word lists."""

    def __init__(self, language: str) -> None:
        data = tomllib.loads((LEXICON_DIRECTORY / f"{language}.toml").read_text(encoding="utf-8"))
        self.language = get_language(language)
        self.is_translation: bool = data.get("is_translation", False)
        self.word_pattern: str = data["word_pattern"]
        self.weak_letters: str = data["weak_letters"]
        self.detached_prefixes: list[str] = data.get("detached_prefixes", [])
        self.conjunctions: tuple[str, ...] = tuple(data.get("conjunctions", []))
        self._name_pattern: str = data.get("name_pattern", "^$")
        self._affixes: list[str] = data["affixes"]
        self._root_affixes: list[str] = data.get("root_affixes", [])
        self._kinds: dict[str, int] = {}
        self._stems: dict[str, str] = {}
        groups = [group.split() for group in data["equivalents"]]
        equivalents = {word: group[0] for group in groups for word in group}
        for conjunction in [*self.conjunctions, ""]:
            for prefix in ["", *data.get("numeral_prefixes", [])]:
                self._stems |= {conjunction + prefix + x: x for x in data["numerals"].split()}
            for kind, words in data["kinds"].items():
                for word in words.split():
                    self._kinds[conjunction + word] = WordKind[kind.upper()].value
                    self._stems[conjunction + word] = equivalents.get(word, word)
        self._equivalents = equivalents
        self.blessings = PhraseSet(data["phrases"]["blessing"])
        self.blessing_starts = PhraseSet(data["phrases"].get("blessing_start", []))
        self.blessing_ends = PhraseSet(data["phrases"].get("blessing_end", []))
        self.remarks = PhraseSet(data["phrases"]["remark"])
        self.pointers = PhraseSet(data["phrases"]["pointer"])
        self.chain_pointers = PhraseSet(data["phrases"].get("chain_pointer", []))
        self.notes = PhraseSet(data["phrases"].get("note", []))
        self.transmitters = PhraseSet(data["phrases"]["transmitter"])
        self.shared_names = self._hash_stems(data["shared_names"])
        self.patronymics = self._hash_stems(data["patronymics"])
        self.decisive_stems = frozenset(
            self._hash_stems(f"{data['decisive']} {data['numerals']}").tolist()
        )

    def describe_words(self, words: pl.Series) -> pl.DataFrame:
        """Return each `word` with its normalized `term`, its `kind` and its hashes."""
        term, stem = pl.col("term"), pl.col("stem")
        frame = words.to_frame("word").with_columns(term=self.language.normalize(pl.col("word")))
        stemmed = _strip_affixes(term.replace(self._equivalents), self._affixes)
        frame = frame.with_columns(
            stem=pl.coalesce(term.replace_strict(self._stems, default=None), stemmed)
        )
        stems = frame.select(stem.unique())
        roots = stems.with_columns(root_hash=hash_strings(_strip_affixes(stem, self._root_affixes)))
        frame = frame.join(roots, on="stem", how="left", maintain_order="left")
        return frame.select(
            "word",
            "term",
            "root_hash",
            term_hash=hash_strings(term),
            stem_hash=hash_strings(stem),
            kind=term.replace_strict(self._kinds, default=0, return_dtype=pl.UInt8),
            continues_name=term.str.contains(self._name_pattern),
        )

    def _hash_stems(self, words: str) -> Hashes:
        return self.describe_words(pl.Series(words.split()))["stem_hash"].to_numpy()


def _strip_affixes(words: pl.Expr, patterns: list[str]) -> pl.Expr:
    for pattern in patterns:
        words = words.str.replace(f"^{pattern}$", "${1}${2}")
    return words


@cache
def load_lexicon(language: str) -> Lexicon:
    """Read the lexicon of the language named `language`."""
    return Lexicon(language)
