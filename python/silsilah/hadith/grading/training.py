"""Fit the grader to scholars' verdicts. Only this module imports scikit-learn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.grading.evidence import Evidence, collect_evidence
from silsilah.hadith.grading.features import (
    compute_chain_features,
    compute_forgery_features,
    compute_verdict_features,
)
from silsilah.hadith.grading.link_features import CorpusStatistics
from silsilah.hadith.grading.model import TARGET_SCHOLAR_FEATURE, TARGETS, convert_to_matrix
from silsilah.hadith.grading.parameters import PARAMETER_PATH, Parameters
from silsilah.hadith.grading.recorded import WEAK_GRADES, load_hadith_labels
from silsilah.hadith.grading.retrieval import retrieve_records
from silsilah.hadith.grading.statistics import (
    count_chain_verdicts,
    count_links,
    count_verdicts,
    load_chain_labels,
)
from silsilah.hadith.grading.trees import export_trees
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.schema import HADITH_ID, Grade
from silsilah.hadith.sources import load_book, load_forged_reports
from silsilah.progress import progress
from silsilah.storage.atomic import FilePath

_TREE_OPTIONS = {
    "max_iter": 180,
    "learning_rate": 0.06,
    "max_leaf_nodes": 24,
    "min_samples_leaf": 30,
    "l2_regularization": 5.0,
    "max_features": 0.2,
    "max_bins": 63,
    "early_stopping": False,
    "random_state": 0,
}
_OTHER_SCHOLAR_WEIGHT = 0.4
"""The weight of a verdict by another scholar than the one who is predicted."""


@dataclass(frozen=True)
class TrainingBook:
    """A graded collection: its evidence, and what is derived from it once for every member."""

    evidence: Evidence
    table: pl.DataFrame
    """`row`, `label`, `TARGET_SCHOLAR_FEATURE` and the chain features of each graded record."""
    verdict_counts: pl.DataFrame


def fit_parameters(output_directory: FilePath) -> Path:
    """Fit the grader, write `grader.npz` in `output_directory`, and return its path."""
    statistics = fit_statistics()
    books = prepare_books(statistics)
    parameters = fit_members(statistics, books, collect_forged_evidence(statistics), books)
    path = Path(output_directory) / PARAMETER_PATH.name
    path.parent.mkdir(parents=True, exist_ok=True)
    parameters.save(path)
    return path


def get_graded_books() -> list[str]:
    """Return the collections that have recorded grades."""
    return [book for book, collection in get_catalog().items() if collection.grades]


def load_training_chain_labels() -> pl.DataFrame:
    """Return the verdicts on chains that the conditions are fitted to.

    The collections that the target scholar graded are left out. Their summaries mention the chain
    mostly to accept it, and the conditions must not have seen the books that test the model.
    """
    target_books = load_hadith_labels().filter(TARGET_SCHOLAR_FEATURE)
    return load_chain_labels().join(target_books, on="book", how="anti", maintain_order="left")


def fit_statistics() -> CorpusStatistics:
    """Count the links of every collection, and the verdicts on chains."""
    link_counts = count_links()
    return CorpusStatistics(
        link_counts, count_chain_verdicts(load_training_chain_labels(), link_counts)
    )


def prepare_books(statistics: CorpusStatistics) -> dict[str, TrainingBook]:
    """Collect the evidence of every graded collection."""
    books = {}
    with progress("Reading the graded collections", total=len(get_graded_books())) as advance:
        for book in get_graded_books():
            texts = load_book(book, ARABIC.name)
            books[book] = prepare_book(texts, collect_evidence(retrieve_records(texts), statistics))
            advance()
    return books


def prepare_book(texts: pl.DataFrame, evidence: Evidence) -> TrainingBook:
    """Join the `evidence` of `texts` with their labels."""
    labels = texts.select(HADITH_ID).with_row_index("row").join(load_hadith_labels(), on=HADITH_ID)
    table = labels.drop(HADITH_ID).join(compute_chain_features(evidence), on="row").sort("row")
    return TrainingBook(evidence, table, count_verdicts(evidence, labels))


def collect_forged_evidence(statistics: CorpusStatistics) -> Evidence:
    """Collect the evidence of Ibn al-Jawzi's reports, without reading his verdicts."""
    texts = load_forged_reports().select("text")
    return collect_evidence(retrieve_records(texts, use_forgeries=False), statistics)


def fit_members(
    statistics: CorpusStatistics,
    books: Mapping[str, TrainingBook],
    forged: Evidence,
    left_out_books: Iterable[str],
) -> Parameters:
    """Fit one member without each of `left_out_books`."""
    verdict_counts = pl.concat(book.verdict_counts for book in books.values())
    trees, forgery_weights, names = [], [], []
    left_out_books = list(left_out_books)
    with progress("Fitting the grader", total=len(left_out_books)) as advance:
        for without in left_out_books:
            training = [each for book, each in books.items() if book != without]
            table = pl.concat(
                each.table.join(
                    compute_verdict_features(each.evidence, verdict_counts, without),
                    on="row",
                    maintain_order="left",
                )
                for each in training
            )
            names = table.drop("row", "label").columns
            trees += [
                _fit_trees(table, names, target).with_columns(
                    without=pl.lit(without), target=pl.lit(target)
                )
                for target in TARGETS
            ]
            forgery_weights.append({"without": without, **_fit_forgery_weights(training, forged)})
            advance()
    features = pl.DataFrame({"name": names})
    return Parameters(
        statistics, verdict_counts, features, pl.concat(trees), pl.DataFrame(forgery_weights)
    )


def _fit_trees(table: pl.DataFrame, names: list[str], target: str) -> pl.DataFrame:
    label = pl.col("label")
    if target == "weak":
        cases = table.with_columns(is_positive=label.is_in(WEAK_GRADES))
    else:
        cases = table.filter(~label.is_in(WEAK_GRADES)).with_columns(
            is_positive=label == Grade.HASAN
        )
    weights = cases.select(pl.when(TARGET_SCHOLAR_FEATURE).then(1).otherwise(_OTHER_SCHOLAR_WEIGHT))
    classifier = HistGradientBoostingClassifier(**_TREE_OPTIONS)
    classifier.fit(
        convert_to_matrix(cases, names), cases["is_positive"], weights.to_series().to_numpy()
    )
    return export_trees(classifier)


def _fit_forgery_weights(books: list[TrainingBook], forged: Evidence) -> dict[str, float]:
    """Fit P(forged | weak) on the chains that have an accused narrator."""
    weak = [
        compute_forgery_features(book.evidence).join(
            book.table.filter(pl.col("label").is_in(WEAK_GRADES)).select("row", "label"), on="row"
        )
        for book in books
    ]
    cases = pl.concat(
        [*weak, compute_forgery_features(forged).with_columns(label=pl.lit(Grade.MAWDU.value))]
    )
    names = cases.drop("row", "label").columns
    is_forged = cases["label"] == Grade.MAWDU.value
    fitted = LogisticRegression(max_iter=1000).fit(convert_to_matrix(cases, names), is_forged)
    return dict(zip(names, fitted.coef_[0].tolist(), strict=True)) | {
        "intercept": float(fitted.intercept_[0])
    }
