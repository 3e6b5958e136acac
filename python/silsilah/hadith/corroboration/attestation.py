"""Comparing texts with records in bulk: their differences, and whether a wording is attested."""

from dataclasses import replace

import numpy as np
import polars as pl

from silsilah.hadith.catalog import ALL_BOOKS, Books
from silsilah.hadith.corroboration.differences import (
    Change,
    Comparison,
    Difference,
    Passage,
    compare_passages,
    select_gravest,
)
from silsilah.hadith.corroboration.queries import Queries, Texts, analyze_queries, convert_texts
from silsilah.hadith.search import CorpusIndex, Lexicon, WordKind

_MIN_COPY_COVERAGE = 0.85
_MAX_WITNESSES = 12
_MIN_CLAUSE_WORDS = 3
"""This many content words in one place that no record has are a clause, not a variant."""
_MAX_NOVEL_SHARE = 0.18
_MIN_COVERAGE = 0.5


def compare_with_record(index: CorpusIndex, text: Passage, record: int) -> Comparison:
    """Compare `text` with a record, or with the one that it refers to if that is closer."""
    comparisons = [
        compare_passages(text, Passage(index.texts, candidate), index.lexicon)
        for candidate in dict.fromkeys([record, int(index.antecedents[record])])
    ]
    return max(comparisons, key=lambda comparison: comparison.coverage)


def compare_wording(texts: Texts, pairs: pl.DataFrame, *, books: Books = ALL_BOOKS) -> pl.DataFrame:
    """Add `differences` and `change` to `pairs`, which has `row` (of `texts`), `book` and `number`.

    `differences` is empty if only spelling, blessings, chains and compilers' remarks differ.
    `change` is `negation`, `substitution`, `addition`, `omission`, or null if the meaning is the
    same. A record that `books` lacks in the text's language has null `differences` and the change
    `unknown`.
    """
    frame = convert_texts(texts).filter(pl.col("row").is_in(pairs["row"].implode()))
    results: list[tuple[str | None, str | None]] = [(None, "unknown")] * len(pairs)
    for queries in analyze_queries(frame, books):
        for query, pair_indexes, records in _group_pairs(queries, pairs):
            text = Passage(queries.texts, query, report_only=True)
            for pair_index, record in zip(pair_indexes, records, strict=True):
                comparison = compare_with_record(queries.index, text, record)
                results[pair_index] = comparison.format_differences(), comparison.change
    schema = {"differences": pl.String, "change": pl.String}
    return pairs.with_columns(pl.DataFrame(results, schema, orient="row"))


def find_attestations(
    texts: Texts, records: pl.DataFrame, *, books: Books = ALL_BOOKS
) -> pl.DataFrame:
    """Return for each text `row`, `is_attested`, the closest `book` and `number`, `change` and
    `differences`, given the result of `find_records`.

    A wording is attested if some collection's record has each of its negations and clauses. The
    `change` of a text with no such record at all is `no_record`.
    """
    frame = convert_texts(texts)
    genuine = records.filter(~pl.col("is_forged"))
    verbatim = genuine.filter("verbatim").unique("row", keep="first")
    witnesses = (
        genuine.join(verbatim, on="row", how="anti")
        .sort(
            "row",
            "itself",
            "coverage",
            "similarity",
            descending=[False, True, True, True],
            maintain_order=True,
        )
        .filter(pl.int_range(pl.len()).over("row") < _MAX_WITNESSES)
    )
    results = []
    for queries in analyze_queries(frame.join(witnesses, on="row", how="semi"), books):
        index = queries.index
        for query, _, record_ids in _group_pairs(queries, witnesses):
            text = Passage(queries.texts, query, report_only=True)
            record, comparison, change = _attest_text(index, text, record_ids)
            if queries.texts.is_pointer[query] and _count_content(text) < _MIN_CLAUSE_WORDS:
                change = None
            row = queries.frame["row"][query]
            differences = comparison.format_differences()
            results.append((row, *index.records.row(record), change, differences))
    schema = {"row": pl.UInt32, "book": pl.String, "number": pl.Int64}
    compared = pl.DataFrame(
        results, schema | {"change": pl.String, "differences": pl.String}, orient="row"
    )
    known = pl.concat([compared, verbatim.select(*schema, differences=pl.lit(""))], how="diagonal")
    change_column = pl.when(pl.col("book").is_null()).then(pl.lit("no_record")).otherwise("change")
    return (
        frame.select("row")
        .join(known, on="row", how="left", maintain_order="left")
        .with_columns(change=change_column)
        .select("row", pl.col("change").is_null().alias("is_attested"), pl.exclude("row"))
    )


def _group_pairs(queries: Queries, pairs: pl.DataFrame) -> list[tuple[int, list[int], list[int]]]:
    """Return each query with the indexes of its `pairs` and their record ids."""
    records = queries.index.find_record_ids(pairs)
    query_ids = queries.frame.select("row").with_row_index("query")
    return (
        pairs.select(pl.col("row").cast(pl.UInt32), record=records)
        .with_row_index("pair")
        .drop_nulls("record")
        .join(query_ids, on="row", maintain_order="left")
        .group_by("query", maintain_order=True)
        .agg("pair", "record")
        .rows()
    )


def _count_content(text: Passage) -> int:
    return len(text.select_content(range(len(text))))


def _attest_text(
    index: CorpusIndex, text: Passage, records: list[int]
) -> tuple[int, Comparison, str | None]:
    """Return the closest of `records`, its comparison, and the change that no record attests."""
    comparisons, negated, agreeing = {}, [], []
    for record in records:
        comparison = comparisons[record] = compare_with_record(index, text, record)
        if {each.change for each in comparison.differences if each.change} == {Change.NEGATION}:
            negated.append(record)
        elif comparison.change is None and not comparison.is_in_remark:
            agreeing.append(record)
            if not negated:
                break
    # Where the best match differs only by a negation, a few records that are cut or misread at that
    # word do not outvote it.
    if records[0] in negated and len(negated) >= len(agreeing):
        return records[0], comparisons[records[0]], Change.NEGATION
    if agreeing:
        return agreeing[0], comparisons[agreeing[0]], None
    record = max(comparisons, key=lambda record: comparisons[record].coverage)
    closest = comparisons[record]
    witnesses = [each for each in comparisons.values() if not each.is_in_remark]
    known = {
        root for each in witnesses for root in each.record.select_roots(range(len(each.record)))
    }
    report_length = _find_note(text, closest, index.lexicon)
    roots = text.select_roots(range(report_length))
    if (
        not witnesses
        or not roots
        or sum(root in known for root in roots) < _MIN_COVERAGE * len(roots)
    ):
        return record, closest, "no_record"
    disputed = [
        replace(
            difference,
            added=range(difference.added.start, min(difference.added.stop, report_length)),
        )
        for difference in closest.differences
        if difference.change
        and difference.added.start < report_length
        and not _is_confirmed(difference, closest, witnesses)
    ]
    grave = [each for each in disputed if _is_grave(text, each, known, index.lexicon)]
    novel_count = sum(
        root not in known for each in disputed for root in text.select_roots(each.added)
    )
    is_reworded = novel_count > _MAX_NOVEL_SHARE * len(roots)
    return record, closest, select_gravest(disputed if is_reworded else grave)


def _find_note(text: Passage, closest: Comparison, lexicon: Lexicon) -> int:
    """Return where the text leaves its record for its own compiler's note, or else its length."""
    terms = np.array(text.term_hashes, np.uint32)
    starts, _ = lexicon.notes.find_spans(terms, np.arange(len(text)), np.array([0, len(text)]))
    unmatched = {index for difference in closest.differences for index in difference.added}
    return next((start for start in starts.tolist() if start and start + 1 in unmatched), len(text))


def _is_confirmed(difference: Difference, closest: Comparison, witnesses: list[Comparison]) -> bool:
    """Whether a witness agrees with the text at `difference`.

    A negation needs a majority, except in a retelling, whose words align only loosely.
    """
    agreeing_count = sum(_confirms_difference(each, difference) for each in witnesses)
    if difference.change is not Change.NEGATION or closest.coverage < _MIN_COPY_COVERAGE:
        return agreeing_count > 0
    opposing_count = sum(
        other.change is Change.NEGATION and other.added == difference.added
        for each in witnesses
        for other in each.differences
    )
    return agreeing_count >= max(opposing_count, 1)


def _confirms_difference(witness: Comparison, difference: Difference) -> bool:
    """Whether `witness` agrees with the text at `difference` and on both sides of it."""
    start, stop = difference.added.start, difference.added.stop
    return not any(
        other.change and other.added.start <= stop and start <= other.added.stop
        for other in witness.differences
    )


def _is_grave(text: Passage, difference: Difference, known: set[int], lexicon: Lexicon) -> bool:
    """Whether a difference that no record confirms is more than a narrator's paraphrase."""
    if difference.change is Change.NEGATION:
        return True
    if difference.change is Change.OMISSION:
        return False
    novel = [root for root in text.select_roots(difference.added) if root not in known]
    added = text.select_content(difference.added)
    opens_exception = WordKind.EXCEPTION in text.kinds[difference.added.start :][:1]
    is_decisive = difference.change is Change.SUBSTITUTION and len(added) <= 2
    is_decisive &= not lexicon.decisive_stems.isdisjoint(added)
    return len(novel) >= _MIN_CLAUSE_WORDS or opens_exception or is_decisive
