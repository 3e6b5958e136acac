"""The paper's experiment, on a sample drawn as the paper's was."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.grading.chain_links import CHAIN_KEY
from silsilah.hadith.grading.detector import (
    detect_attributes,
    examine_links,
    read_stated_attributes,
)
from silsilah.hadith.grading.evidence import Evidence, collect_evidence
from silsilah.hadith.grading.paper.model import TableModel
from silsilah.hadith.grading.paper.table import ATTRIBUTES, CLASSES
from silsilah.hadith.grading.parameters import load_parameters
from silsilah.hadith.grading.retrieval import retrieve_records
from silsilah.hadith.schema import HADITH_ID, Grade
from silsilah.hadith.sources import load, load_forged_reports, load_target_grades
from silsilah.learn import Assessment, C45Classifier, NaiveBayes, assess, rank_attributes

PUBLISHED_CCR = 0.97597
SAMPLING = (
    "The paper's data is not public. It took 999 hadith from Bukhari, Tirmidhi and al-Albani's "
    "collection of weak and forged hadith. Here 333 are drawn at random from each of Bukhari "
    "(sahih), Tirmidhi (as al-Albani graded them) and Ibn al-Jawzi's Mawdu'at (mawdu where his "
    "verdict says forged, and daif where it only says unsound). Two thirds of each class train, "
    "and a third test. A hadith is judged by its soundest chain."
)
_SOURCE_SAMPLE_SIZE = 333
_FORGERY_VERDICT = "^[^.]*(?:موضوع|وضع|باطل|أصل له|كذب)"
_LEARNERS = {"C4.5": C45Classifier, "naive Bayes": NaiveBayes}


@dataclass(frozen=True)
class Experiment:
    """The sample with its attributes after the detector, and the results on its test third.

    `assessments` is keyed by learner and stage ("before" or "after" the detector). `baselines`
    has a `ccr` for each simple `rule` to compare with. `ranking` is the information gain of each
    attribute at each `stage`, and `model` is the tree after the detector.
    """

    sample: pl.DataFrame
    assessments: dict[tuple[str, str], Assessment]
    baselines: pl.DataFrame
    ranking: pl.DataFrame
    model: TableModel

    def results(self) -> pl.DataFrame:
        """Return a row for each learner, stage and class, and one for their weighted average."""
        tables = []
        for (learner, stage), result in self.assessments.items():
            average = {"class": "average", "cases": result.by_class["cases"].sum()} | result.average
            table = pl.concat([result.by_class, pl.DataFrame([average], result.by_class.schema)])
            summary = {"learner": learner, "stage": stage, "ccr": result.ccr}
            summary["error_rate"] = result.error_rate
            tables.append(pl.DataFrame([summary]).join(table, how="cross", maintain_order="right"))
        return pl.concat(tables)


def run_experiment(seed: int = 0) -> Experiment:
    """Draw a sample as `SAMPLING` says, and test both learners before and after the detector."""
    if seed < 0:
        raise ParameterError(f"`seed` is {seed}; expected 0 or more.", parameter="seed", value=seed)
    sample = _draw_sample(np.random.default_rng(seed))
    # Ibn al-Jawzi's verdicts give the class, so they must not give the attributes too.
    retrieval = retrieve_records(sample.select("text"), use_forgeries=False)
    evidence = collect_evidence(retrieval, load_parameters().statistics)
    before, after = (
        sample.drop("text").hstack(_select_best_attributes(evidence, chains))
        for chains in (
            read_stated_attributes(evidence.links),
            detect_attributes(examine_links(evidence)),
        )
    )
    return compare_stages(before, after)


def compare_stages(before: pl.DataFrame, after: pl.DataFrame) -> Experiment:
    """Train and test on two tables of the same hadith: `source`, `class`, `test`, attributes."""
    test, labels = after["test"].to_numpy(), after["class"].to_numpy().astype(str)
    assessments, rankings, fitted = {}, [], {}
    for stage, table in {"before": before, "after": after}.items():
        training, test_cases = (
            table.select(ATTRIBUTES).filter(~test),
            table.select(ATTRIBUTES).filter(test),
        )
        rankings.append(rank_attributes(training, labels[~test]).with_columns(stage=pl.lit(stage)))
        for name, learner in _LEARNERS.items():
            fitted[name] = learner().fit(training, labels[~test])
            fitted_classes = list(fitted[name].classes_)
            classes = [each for each in CLASSES if each in fitted_classes]
            probabilities = fitted[name].predict_proba(test_cases)[
                :, [fitted_classes.index(each) for each in classes]
            ]
            assessments[name, stage] = assess(labels[test], probabilities, classes)
    model = TableModel(fitted["C4.5"].tree_)
    return Experiment(after, assessments, _score_baselines(after), pl.concat(rankings), model)


def _score_baselines(sample: pl.DataFrame) -> pl.DataFrame:
    training, test = sample.filter(~pl.col("test")), sample.filter("test")
    majority = pl.col("class").mode().sort().first().alias("prediction")
    predictions = {
        "commonest class": test.join(training.select(majority), how="cross"),
        "source book alone": test.join(training.group_by("source").agg(majority), on="source"),
        # This is fitted to the test labels, so no learner on these attributes can do better.
        "ceiling of the attributes": test.with_columns(majority.over(ATTRIBUTES)),
    }
    rows = [
        (rule, (predicted["prediction"] == predicted["class"]).sum() / len(test))
        for rule, predicted in predictions.items()
    ]
    return pl.DataFrame(rows, schema=["rule", "ccr"], orient="row")


def _draw_sample(random: np.random.Generator) -> pl.DataFrame:
    def shuffle_rows(table: pl.DataFrame) -> pl.DataFrame:
        return table[random.permutation(len(table))]

    catalog = get_catalog()
    sahih = load(next(book for book, collection in catalog.items() if collection.is_sahih))
    graded = load(next(book for book, collection in catalog.items() if collection.states_verdicts))
    is_forged = pl.col("verdict").str.contains(_FORGERY_VERDICT)
    sources = [
        sahih.with_columns(label=pl.lit(Grade.SAHIH.value)),
        graded.join(load_target_grades(), on=HADITH_ID, maintain_order="left"),
        load_forged_reports().with_columns(
            book=pl.lit("mawduat"),
            label=pl.when(is_forged)
            .then(pl.lit(Grade.MAWDU.value))
            .otherwise(pl.lit(Grade.DAIF.value)),
        ),
    ]
    sample = pl.concat(
        shuffle_rows(table)
        .head(_SOURCE_SAMPLE_SIZE)
        .select(*HADITH_ID, "text", "label", source="book")
        for table in sources
    )
    return (
        shuffle_rows(sample)
        .rename({"label": "class"})
        .sort("class", maintain_order=True)
        .with_columns(test=pl.int_range(pl.len()) % 3 == 2)
        .sort(HADITH_ID)
    )


def _select_best_attributes(evidence: Evidence, chains: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each hadith. One with no readable chain has every attribute missing."""
    best = chains.join(evidence.best_chains, on=CHAIN_KEY, how="semi")
    rows = evidence.retrieval.texts.with_row_index("row").select("row")
    return rows.join(best, on="row", how="left", maintain_order="left").select(ATTRIBUTES)
