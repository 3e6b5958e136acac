"""Grade whole collections with parameters that were fitted without them."""

from collections.abc import Iterator

import polars as pl

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.grading import training
from silsilah.hadith.grading.decision import collect_facts, decide_grades
from silsilah.hadith.grading.evidence import collect_evidence
from silsilah.hadith.grading.link_features import CorpusStatistics
from silsilah.hadith.grading.model import PROBABILITY_COLUMNS, predict_grades
from silsilah.hadith.grading.parameters import Parameters, load_parameters
from silsilah.hadith.grading.recorded import load_hadith_labels
from silsilah.hadith.grading.retrieval import Retrieval, retrieve_records
from silsilah.hadith.grading.statistics import count_chain_verdicts, load_chain_labels
from silsilah.hadith.schema import HADITH_ID
from silsilah.hadith.sources import load_book

_BLOCK_SIZE = 2000
"""A book is halved in blocks this long, because neighbouring records repeat one another."""


def grade_left_out_books(books: list[str], languages: list[str]) -> Iterator[pl.DataFrame]:
    """Yield the grades of each book in each language, beside its `label` and `chain_label`.

    A graded book is predicted by a model that is fitted anew without its verdicts. A book with
    reference chains is identified by a linker that is fitted without them.
    """
    parameters = load_parameters()
    statistics, graded_books = parameters.statistics, training.get_graded_books()
    if left_out := [book for book in books if book in graded_books]:
        forged = training.collect_forged_evidence(statistics)
        refitted = training.fit_members(
            statistics, training.prepare_books(statistics), forged, left_out
        )
    chain_labels = training.load_training_chain_labels()
    for book in books:
        member = refitted.select_member(book) if book in graded_books else parameters
        without = book if get_catalog()[book].reference_archive else None
        for language in languages:
            texts = load_book(book, language)
            retrieval = retrieve_records(texts, without=without)
            if book in chain_labels["book"]:
                decided = _cross_validate(retrieval, member, chain_labels)
            else:
                decided = _decide_grades(retrieval, member, statistics)
            yield (
                texts.select(*HADITH_ID, "language")
                .hstack(decided.drop("row"))
                .join(load_hadith_labels(), on=HADITH_ID, how="left")
                .join(load_chain_labels().rename({"label": "chain_label"}), HADITH_ID, "left")
            )


def _decide_grades(
    retrieval: Retrieval, parameters: Parameters, statistics: CorpusStatistics
) -> pl.DataFrame:
    evidence = collect_evidence(retrieval, statistics)
    decided = decide_grades(collect_facts(evidence), predict_grades(evidence, parameters))
    return decided.select("row", "grade", *PROBABILITY_COLUMNS, "chain_grade", "has_break")


def _cross_validate(
    retrieval: Retrieval, parameters: Parameters, chain_labels: pl.DataFrame
) -> pl.DataFrame:
    """Grade each half of a book with conditions that are fitted to the other half's chains."""
    link_counts, half = parameters.statistics.link_counts, pl.col("number") // _BLOCK_SIZE % 2
    halves = []
    for index in range(2):
        chain_verdicts = count_chain_verdicts(chain_labels.filter(half != index), link_counts)
        decided = _decide_grades(
            retrieval, parameters, CorpusStatistics(link_counts, chain_verdicts)
        )
        halves.append(decided.filter(retrieval.texts.select(half == index).to_series()))
    return pl.concat(halves).sort("row")
