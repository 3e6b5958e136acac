"""The links of a selection of books, hadith and files."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import polars as pl

from silsilah.concurrency import map_in_threads
from silsilah.hadith import isnad, narrators
from silsilah.hadith.sources import TextPart
from silsilah.progress import progress
from silsilah.storage.artifacts import AnyArtifact
from silsilah.storage.prefetch import prefetch_artifact

_MIN_PREFETCHED_TEXTS = 5000
"""Parsing fewer takes about as long as starting a helper process."""
_MAX_THREADS = 2
"""Each thread holds the tokens of a whole book, so more would raise the peak of memory."""


def load_selected_links(parts: Sequence[TextPart], is_identified: bool = False) -> pl.DataFrame:
    """Return the links of the selected texts of `parts`, in which `row` indexes those texts.

    The links of a whole book come from the cache, and its texts are then not read.
    """
    frames = map_parts(
        lambda index: _load_part_links(parts[index], is_identified),
        parts,
        isnad.load_parsed_book,
        "Identifying narrators" if is_identified else "Reading chains",
        # Parsing holds the interpreter lock, and identifying mostly does not.
        _MAX_THREADS if is_identified else 1,
    )
    shifted = (
        links.with_columns(pl.col("row") + offset)
        for links, offset in zip(frames, compute_row_offsets(parts), strict=True)
    )
    return pl.concat(shifted, how="diagonal_relaxed")


def compute_row_offsets(parts: Sequence[TextPart]) -> list[int]:
    """Return the number of selected texts before each of `parts`."""
    return list(accumulate((part.count_selected() for part in parts[:-1]), initial=0))


def map_parts[Result](
    load_part: Callable[[int], Result],
    parts: Sequence[TextPart],
    artifact: AnyArtifact,
    description: str,
    thread_count: int = 1,
) -> list[Result]:
    """Return `load_part(index)` for each of `parts`, while helpers build `artifact` for the books.

    Every process takes the largest book that is free, so that all finish at about the same time.
    """
    sizes = [part.count_selected() for part in parts]
    order = sorted(range(len(parts)), key=sizes.__getitem__, reverse=True)
    calls = {
        index: (book, parts[index].language) for index in order if (book := parts[index].whole_book)
    }
    if sum(sorted(sizes)[:-1]) < _MIN_PREFETCHED_TEXTS:
        calls = {}
    results: dict[int, Result] = {}

    def store_result(index: int) -> None:
        results[index] = load_part(index)
        advance(sizes[index])

    def store_unless_locked(index: int) -> None:
        if index not in calls or not artifact.is_locked(*calls[index]):
            store_result(index)

    with (
        progress(description, total=sum(sizes)) as advance,
        prefetch_artifact(artifact, list(calls.values())),
    ):
        map_in_threads(store_unless_locked, order, thread_count)
        map_in_threads(store_result, [i for i in order if i not in results], thread_count)
    return [results[index] for index in range(len(parts))]


def _load_part_links(part: TextPart, is_identified: bool) -> pl.DataFrame:
    if part.whole_book is not None:
        if is_identified:
            return narrators.load_identified_links(part.whole_book, part.language)
        return isnad.load_parsed_book(part.whole_book, part.language).links
    texts = part.load_texts()
    links, is_selected = isnad.chains(texts), texts["is_selected"]
    if not is_selected.all():
        links = links.filter(is_selected.gather(links["row"]))
        rows = is_selected.cum_sum().gather(links["row"]) - 1
        links = links.with_columns(row=rows.cast(links["row"].dtype))
    return narrators.identify(links) if is_identified else links
