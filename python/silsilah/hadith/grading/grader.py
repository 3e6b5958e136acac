"""`grade`: evidence, then the conditions, then the model within them, then the reasons."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith.catalog import get_catalog, resolve_books, resolve_language
from silsilah.hadith.grading.chain_links import CHAIN_KEY
from silsilah.hadith.grading.decision import collect_facts, decide_grades
from silsilah.hadith.grading.detector import (
    detect_attributes,
    examine_links,
    read_stated_attributes,
)
from silsilah.hadith.grading.evidence import collect_evidence
from silsilah.hadith.grading.findings import create_findings, explain_chains, explain_decisions
from silsilah.hadith.grading.model import PROBABILITY_COLUMNS, predict_grades
from silsilah.hadith.grading.parameters import load_parameters
from silsilah.hadith.grading.reasons import format_recorded_verdicts, render_reasons
from silsilah.hadith.grading.recorded import find_recorded_verdicts
from silsilah.hadith.grading.retrieval import retrieve_records
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.sources import load_book
from silsilah.i18n import SOURCE_LOCALE, validate_locale
from silsilah.storage.atomic import FilePath

if TYPE_CHECKING:
    from silsilah.hadith.grading.paper import TableModel


@dataclass(frozen=True)
class Assessment:
    """What `grade` returns, and the same in parts that can be linked and laid out."""

    grades: pl.DataFrame
    records: pl.DataFrame
    """A row for each recorded verdict, as `recorded.RECORD_SCHEMA`."""
    reasons: pl.DataFrame
    """A row for each reason: its `row`, `code`, `weight` and `text`, whether it `is_decisive`, and
    what it names: `chain`, `narrator`, `student`, `critic`, `verdict`, `book`, `number`."""


def grade(
    texts: pl.DataFrame,
    model: FilePath | TableModel | None = None,
    *,
    corrections: FilePath | None = None,
) -> pl.DataFrame:
    """Add `recorded`, `grade`, its probabilities (`p_sahih`, ...), `chain_grade` and `reasons`.

    `recorded` is what scholars have said. `chain_grade` judges the best chain alone, by the
    classical conditions. `grade` is a prediction of what al-Albani would say and never a ruling. It
    is sahih or hasan only if the wording is attested, and the chain has no fault or a cited
    parallel bypasses it. It is null, with the reason, for a text that cannot be judged. Columns of
    `texts` with these names are kept, with `_given` added to the name.

    `model` is a tree from `hadith.train`, or its file, to use in place of the default model. The
    conditions still apply. `corrections` is as in `identify`.
    """
    return assess(texts, model, corrections=corrections).grades


def assess(
    texts: pl.DataFrame,
    model: FilePath | TableModel | None = None,
    *,
    corrections: FilePath | None = None,
    tongue: str = "en",
) -> Assessment:
    """As `grade`, in parts, and worded in English or (`tongue="id"`) Indonesian."""
    locale = validate_locale(tongue, "tongue")
    table_model = None if model is None else _load_table_model(model)
    parameters = load_parameters()
    evidence = collect_evidence(retrieve_records(texts, corrections), parameters.statistics)
    best_links = examine_links(evidence).join(
        evidence.best_chains, on=CHAIN_KEY, how="semi", maintain_order="left"
    )
    facts = collect_facts(evidence)
    findings = explain_chains(best_links, evidence.parallels)
    if table_model is None:
        decided = decide_grades(facts, predict_grades(evidence, parameters))
    else:
        chains = detect_attributes(best_links)
        predictions = chains.select("row").hstack(table_model.predict(chains))
        decided = decide_grades(facts, predictions.drop("rule"), trust_compilers=False)
        findings.append(create_findings(predictions, "rule", detail=pl.col("rule")))
    findings += explain_decisions(evidence, decided)
    reasons = render_reasons(findings, locale, decided.filter(pl.col("grade").is_null())["row"])

    records = find_recorded_verdicts(evidence.retrieval)
    added = (
        decided.join(
            format_recorded_verdicts(records, locale), "row", "left", maintain_order="left"
        )
        .join(reasons.group_by("row").agg(reasons="text"), "row", "left", maintain_order="left")
        .select("recorded", "grade", *PROBABILITY_COLUMNS, "chain_grade", "reasons")
    )
    return Assessment(_append_columns(texts, added), records, reasons)


def assess_record(
    book: str, number: int, language: str = "arabic", *, tongue: str = "en"
) -> Assessment:
    """As `assess`, for the one record of `book` that has this value in the `number` column."""
    texts = load_book(resolve_books(book)[0], resolve_language(language)).filter(number=number)
    if texts.is_empty():
        raise ParameterError(
            f"`number` is {number}, but {book} has no such record in {language}.",
            parameter="number",
            value=number,
        )
    return assess(texts, tongue=tongue)


def warm_grader() -> None:
    """Download and load every index, table and parameter that a first `assess` needs."""
    assess(load_book(next(iter(get_catalog())), ARABIC.name).head(1))


def attributes(texts: pl.DataFrame, *, detect: bool = True) -> pl.DataFrame:
    """The classifier paper's five attributes of each chain, in its words, with their `evidence`.

    `best` marks each text's soundest chain. With `detect=False` the detector is off, and only
    what `BEFORE_DETECTOR` lists is filled in.
    """
    retrieval = retrieve_records(texts, use_record_chains=False)
    evidence = collect_evidence(retrieval, load_parameters().statistics)
    if detect:
        examined = examine_links(evidence)
        reasons = render_reasons(explain_chains(examined, evidence.parallels), SOURCE_LOCALE)
        cited = reasons.group_by(CHAIN_KEY).agg(evidence="text")
        table = detect_attributes(examined).join(cited, CHAIN_KEY, "left", maintain_order="left")
    else:
        table = read_stated_attributes(evidence.links)
    best = evidence.chains.select(*CHAIN_KEY, best="is_best")
    return table.join(best, on=CHAIN_KEY, maintain_order="left")


def _load_table_model(model: FilePath | TableModel) -> TableModel:
    from silsilah.hadith.grading.paper import TableModel

    return model if isinstance(model, TableModel) else TableModel.load(model)


def _append_columns(texts: pl.DataFrame, added: pl.DataFrame) -> pl.DataFrame:
    """Append `added` to `texts`, and rename each column of `texts` that it would overwrite."""
    for name in added.columns:
        new_name = name
        while new_name in texts.columns:
            new_name += "_given"
        texts = texts.rename({name: new_name}, strict=False)
    return texts.hstack(added)
