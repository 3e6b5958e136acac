"""The index of a language's collections: every word in order, and the positions of each stem."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.concurrency import map_in_threads
from silsilah.hadith.catalog import ALL_BOOKS, Books, get_catalog, resolve_books
from silsilah.hadith.languages import ARABIC, get_language
from silsilah.hadith.search.analysis import AnalyzedTexts, analyze_tokens, learn_names
from silsilah.hadith.search.lexicon import (
    LEXICON_DIRECTORY,
    Hashes,
    Indexes,
    Lexicon,
    Mask,
    load_lexicon,
)
from silsilah.hadith.search.tokens import (
    SplitWords,
    Tokens,
    Vocabulary,
    compute_offsets,
    expand_spans,
    merge_words,
    split_words,
    trim_blessings,
)
from silsilah.hadith.sources import add_citations, download_books, load_book, load_forged_reports
from silsilah.hadith.text import clean_paste
from silsilah.progress import progress
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import ARRAYS, FRAME, Arrays

FORGED_BOOK = "mawduat"
"""The `book` of Ibn al-Jawzi's forged reports, which are indexed but are no collection."""
_TEXT_ARRAYS = [field.name for field in fields(AnalyzedTexts) if field.name != "tokens"]
_BATCH_TEXTS = 4000
_MAX_THREADS = 2
"""Each thread holds one book's chunks, and Polars already uses several cores."""


@dataclass(frozen=True, eq=False)
class CorpusIndex:
    """The records of `books` in one language. A record's id is its row in `records`."""

    language: str
    books: tuple[str, ...]
    records: pl.DataFrame
    """`book` and `number`."""
    citations: pl.Series
    texts: AnalyzedTexts
    names: Hashes
    stems: Hashes
    """The distinct stems, sorted. The stem at index `i` has the id `i`."""
    stem_offsets: Indexes
    positions: Indexes
    """The positions of stem `i` are `positions[stem_offsets[i]:stem_offsets[i + 1]]`."""

    @property
    def lexicon(self) -> Lexicon:
        return load_lexicon(self.language)

    @cached_property
    def antecedents(self) -> Indexes:
        """For each record, the record whose wording it has: itself, unless it is a pointer."""
        return _find_record_antecedents(self.records, self.language, self.texts.is_pointer)

    @cached_property
    def book_offsets(self) -> Indexes:
        """The id of each book's first record, and then the number of records."""
        counts = dict(self.records["book"].value_counts().iter_rows())
        return compute_offsets(np.array([counts.get(book, 0) for book in self.books]))

    @cached_property
    def is_forged(self) -> Mask:
        return self.select_records([FORGED_BOOK])

    def select_records(self, books: Sequence[str]) -> Mask:
        """Return whether each record is in one of `books`."""
        selected = np.array([book in books for book in self.books])
        return np.repeat(selected, np.diff(self.book_offsets))

    def cite_records(self, records: Indexes | pl.Series) -> pl.DataFrame:
        """Return the `book`, `number` and `citation` of each of `records`."""
        return self.records[records].with_columns(self.citations.gather(records))

    def find_record_ids(self, frame: pl.DataFrame) -> pl.Series:
        """Return the id of each `book` and `number` in `frame`, or null where there is none."""
        keys = frame.select(pl.col("book").cast(pl.String), pl.col("number").cast(pl.Int64))
        ids = self.records.with_columns(record=pl.int_range(pl.len(), dtype=pl.Int32))
        return keys.join(ids, on=keys.columns, how="left", maintain_order="left")["record"]

    def find_verbatim(self, fingerprints: NDArray[np.uint64]) -> tuple[Indexes, Indexes]:
        """Return each pair of an index into `fingerprints` and a record with the same words."""
        order, keys = self._sorted_fingerprints
        starts = np.searchsorted(keys, fingerprints)
        ends = np.where(fingerprints == 0, starts, np.searchsorted(keys, fingerprints, "right"))
        return np.repeat(np.arange(len(starts)), ends - starts), order[expand_spans(starts, ends)]

    @cached_property
    def _sorted_fingerprints(self) -> tuple[Indexes, NDArray[np.uint64]]:
        order = np.argsort(self.texts.fingerprints, kind="stable")
        return order, self.texts.fingerprints[order]

    def analyze(self, texts: pl.Series) -> AnalyzedTexts:
        """Analyze `texts` as the records were, after removing the markup of a paste."""
        cleaned = pl.select(clean_paste(pl.lit(texts.cast(pl.String)))).to_series()
        tokens = merge_words(_split_in_batches(cleaned, self.lexicon), self.lexicon)
        return analyze_tokens(trim_blessings(tokens, self.lexicon), self.lexicon, self.names)


def find_antecedents(records: pl.DataFrame, is_pointer: Mask) -> Indexes:
    """Return the row that each pointer refers to, and every other row's own index.

    `records` is in order of `book` and `number`. Only consecutive numbers are followed.
    """
    book, number = pl.col("book"), pl.col("number")
    follows = (book == book.shift()) & (number == number.shift() + 1)
    repeats = records.select(follows.fill_null(False)).to_series().to_numpy() & is_pointer
    return np.maximum.accumulate(np.where(repeats, 0, np.arange(len(records))))


def _find_record_antecedents(records: pl.DataFrame, language: str, is_pointer: Mask) -> Indexes:
    """Apply `find_antecedents`. The Arabic books skip no hadith, however they are numbered."""
    if language == ARABIC.name:
        records = records.with_columns(number=pl.int_range(pl.len()))
    return find_antecedents(records, is_pointer)


def load_index(language: str = ARABIC.name, books: Books = None) -> CorpusIndex:
    """Return the index that covers `books`, building it on first use.

    The nine books have one index in each language. A selection with any other collection is
    indexed with them, and the selection of every collection with the forged reports too.
    """
    language = get_language(language).name
    selected = set(resolve_books(books))
    core = resolve_books(None, language)
    scope = [
        book for book in resolve_books(ALL_BOOKS, language) if book in selected or book in core
    ]
    if language == ARABIC.name and selected == set(get_catalog()) != set(core):
        scope.append(FORGED_BOOK)
    return load_scope(language, tuple(scope))


def _split_in_batches(texts: pl.Series, lexicon: Lexicon) -> list[SplitWords]:
    starts = range(0, max(len(texts), 1), _BATCH_TEXTS)
    return [split_words(texts.slice(start, _BATCH_TEXTS), lexicon) for start in starts]


@define_artifact(
    "word-index",
    version=5,
    upstream=[load_book, load_forged_reports, *sorted(LEXICON_DIRECTORY.glob("*.toml"))],
    codec=ARRAYS,
    keep_in_memory=False,
)
def build_index_arrays(language: str, books: tuple[str, ...]) -> Arrays:
    lexicon = load_lexicon(language)

    def split_book(book: str) -> tuple[pl.DataFrame, list[SplitWords]]:
        frame = load_forged_reports() if book == FORGED_BOOK else load_book(book, language)
        batches = _split_in_batches(frame["text"], lexicon)
        advance()
        records = frame.select(
            pl.lit(book).alias("book"),
            pl.col("number").cast(pl.Int64),
            pl.selectors.by_name("citation", require_all=False),
        )
        return add_citations(records), batches

    download_books([book for book in books if book != FORGED_BOOK], language)
    with progress("Indexing the collections", total=len(books) + 1) as advance:
        parts = map_in_threads(split_book, books, _MAX_THREADS)
        records = pl.concat(frame for frame, _ in parts)
        tokens = merge_words([batch for _, batches in parts for batch in batches], lexicon)
        del parts
        names = learn_names(tokens)
        texts = analyze_tokens(tokens, lexicon, names)
        # A record with no chain continues the one before it: "And he said".
        texts.narrators[:] = texts.narrators[
            _find_record_antecedents(records, language, texts.link_counts == 0)
        ]
        tokens = texts.tokens
        stems, stem_ids = np.unique(tokens.vocabulary.stems, return_inverse=True)
        entries = (stem_ids.astype(np.int64) << 32)[tokens.word_ids]
        entries |= np.arange(len(entries), dtype=np.int32)
        entries.sort()
    return {
        "records": np.frombuffer(FRAME.encode(records), np.uint8),
        "vocabulary": np.frombuffer(FRAME.encode(tokens.vocabulary.frame), np.uint8),
        "word_ids": tokens.word_ids,
        "offsets": compute_offsets(np.diff(tokens.offsets)),
        "names": names,
        "stems": stems,
        "stem_offsets": np.searchsorted(entries, np.arange(len(stems) + 1) << 32),
        "positions": entries.astype(np.int32),
    } | {name: getattr(texts, name) for name in _TEXT_ARRAYS}


@define_artifact("corpus-index", upstream=[build_index_arrays])
def load_scope(language: str, books: tuple[str, ...]) -> CorpusIndex:
    arrays = build_index_arrays(language, books)
    vocabulary = Vocabulary(FRAME.decode(arrays["vocabulary"].tobytes()))
    tokens = Tokens(vocabulary, arrays["word_ids"], arrays["offsets"])
    records = FRAME.decode(arrays["records"].tobytes())
    return CorpusIndex(
        language,
        books,
        records.drop("citation"),
        records["citation"],
        AnalyzedTexts(tokens, *(arrays[name] for name in _TEXT_ARRAYS)),
        *(arrays[name] for name in ("names", "stems", "stem_offsets", "positions")),
    )
