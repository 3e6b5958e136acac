"""Decide each grade: the conditions say what may be accepted, and the model chooses within that."""

import numpy as np
import polars as pl

from silsilah.hadith.corroboration import find_attestations
from silsilah.hadith.grading.conditions import Severity
from silsilah.hadith.grading.evidence import Evidence
from silsilah.hadith.grading.features import select_model_links
from silsilah.hadith.grading.model import PROBABILITY_COLUMNS
from silsilah.hadith.grading.recorded import WEAK_GRADES, is_vouched_by_compiler
from silsilah.hadith.grading.retrieval import Retrieval
from silsilah.hadith.grading.support import get_early_books
from silsilah.hadith.schema import HADITH_ID, Grade

_MIN_LEAD = 0.01
"""How much more probable than its rival a grade is made, where a rule overrides the model."""
_RANKING_SLOPE = 0.2
"""The lead grows with the model's own probability, so that overridden texts keep their order."""


def collect_facts(evidence: Evidence) -> pl.DataFrame:
    """Return a row for each text with the columns that `decide_grades` reads."""
    retrieval = evidence.retrieval
    rows = pl.int_range(len(retrieval.texts), dtype=pl.UInt32, eager=True).to_frame("row")
    own_records = retrieval.own_records.select(
        "row",
        is_early_record=pl.col("book").is_in(get_early_books()),
        is_vouched=is_vouched_by_compiler(),
    )
    for part in (
        evidence.best_chains,
        retrieval.attestations.select("row", "is_attested"),
        own_records,
        retrieval.forgeries.select("row", is_listed=True).unique(),
    ):
        rows = rows.join(part, on="row", how="left", maintain_order="left")
    flags = pl.col("is_attested", "is_early_record", "is_vouched", "is_listed")
    facts = rows.with_columns(flags.fill_null(False))
    return _verify_support(evidence, facts)


def _verify_support(evidence: Evidence, facts: pl.DataFrame) -> pl.DataFrame:
    """Drop each `witness` and `bypass` that is too little for the text that cites it.

    Outside the early collections, a chain with a defect or an unknown early narrator is how a
    forgery looks. Such a text needs a sound parallel, and all of its words in acceptable records.
    """
    early_faults = select_model_links(evidence).filter(pl.col("severity") > Severity.NONE)
    has_early_fault = pl.col("row").is_in(early_faults["row"].implode())
    is_suspect = ~pl.col("is_early_record") & (pl.col("is_listed") | has_early_fault)
    needs_witness = (~pl.col("is_early_record") | pl.col("is_listed")) & ~pl.col("is_vouched")
    is_acceptable = pl.col("is_acceptable")
    is_mild = (pl.col("route_severity") < Severity.SEVERE) & pl.col("recorded_weak").ne_missing(1)
    is_credible = is_acceptable | pl.col("is_sound") | (pl.col("is_early") & is_mild)
    is_severe = pl.col("severity").eq_missing(Severity.SEVERE)
    for name, is_checked, is_admitted in [
        ("witness", needs_witness & is_suspect, is_acceptable),
        ("witness", needs_witness & ~is_suspect, is_credible),
        ("bypass", is_severe, is_acceptable & ~pl.col("shares_fault")),
    ]:
        checked = facts.filter(is_checked).drop_nulls(name)
        records = evidence.parallels.filter(is_admitted).join(checked, on="row", how="semi")
        confirmed = _find_attested_rows(evidence.retrieval, records).implode()
        facts = facts.with_columns(pl.when(~is_checked | pl.col("row").is_in(confirmed)).then(name))
    return facts.with_columns(pl.when(~is_suspect | pl.col("is_bypass_sound")).then("bypass"))


def _find_attested_rows(retrieval: Retrieval, records: pl.DataFrame) -> pl.Series:
    """Return the rows whose whole wording is in `records`.

    A forger may add one clause to a sound hadith, which then has most of the text's words.
    """
    if records.is_empty():
        return records["row"]
    matches = retrieval.matches.join(records, ["row", *HADITH_ID], "semi", maintain_order="left")
    return find_attestations(retrieval.texts, matches).filter("is_attested")["row"]


def decide_grades(
    facts: pl.DataFrame, predictions: pl.DataFrame, *, trust_compilers: bool = True
) -> pl.DataFrame:
    """Return `facts` with `grade`, its probabilities, and the `rule` that decided it.

    `predictions` has the model's `grade` and probabilities for each `row` that has a chain. With
    `trust_compilers`, a record of a Sahih that meets the conditions is always sahih.
    """
    rule, predicted = pl.col("rule"), pl.col("grade")
    has_defect = pl.col("chain_grade").is_in(WEAK_GRADES).fill_null(False)
    is_forged = pl.col("has_accused") & (pl.col("p_mawdu") > pl.col("p_daif"))
    weak_grade = (
        pl.when(is_forged).then(pl.lit(Grade.MAWDU.value)).otherwise(pl.lit(Grade.DAIF.value))
    )
    is_predicted_weak = predicted.is_in(WEAK_GRADES)
    grade = (
        pl.when(rule == "compiler")
        .then(pl.lit(Grade.SAHIH.value))
        .when((rule == "model") & ~is_predicted_weak)
        .then(predicted)
        .when((rule == "model") | has_defect)
        .then(weak_grade)
    )
    decided = (
        facts.join(predictions, on="row", how="left", maintain_order="left")
        .with_columns(rule=_select_rule(has_defect, is_predicted_weak, trust_compilers))
        .with_columns(grade=grade)
    )
    return decided.with_columns(_align_probabilities(decided))


def _select_rule(has_defect: pl.Expr, is_predicted_weak: pl.Expr, trust_compilers: bool) -> pl.Expr:
    """Name the first rule that applies. Only `compiler` and `model` can accept a text."""
    is_unsupported = pl.col("bypass").is_null()
    has_no_witness = pl.col("witness").is_null() & ~pl.col("is_vouched")
    rules = {
        "no_chain": pl.col("chain").is_null(),
        "defect": has_defect & is_unsupported,
        "unattested": ~pl.col("is_attested"),
        "incomplete_chain": pl.col("is_incomplete") & ~(has_defect & is_predicted_weak),
        "doubtful_parse": pl.col("is_doubtful") & is_unsupported,
        "unknown": (pl.col("severity") == Severity.UNKNOWN) & is_unsupported,
        "compiler": pl.col("is_vouched") & trust_compilers,
        "listed_as_forged": pl.col("is_listed") & has_no_witness & ~is_predicted_weak,
        # Forgers put sound chains before their words, and late compilers recorded the result.
        "no_witness": ~pl.col("is_early_record") & has_no_witness & ~is_predicted_weak,
    }
    named = (pl.when(condition).then(pl.lit(name)) for name, condition in rules.items())
    return pl.coalesce(*named, pl.lit("model"))


def _align_probabilities(decided: pl.DataFrame) -> pl.DataFrame:
    """Move the least probability to each `grade` that makes it the likeliest, and its side too."""
    names = pl.Enum([grade.value for grade in Grade])
    index = decided["grade"].cast(names).to_physical().fill_null(0).to_numpy()
    probabilities = decided.select(PROBABILITY_COLUMNS).to_numpy()
    is_grade = np.eye(len(Grade), dtype=bool)[index]
    is_same_side = np.equal.outer(index >= 2, np.arange(len(Grade)) >= 2)
    for is_included in (is_same_side, is_grade):
        share = np.where(is_included, probabilities, 0).sum(axis=1)
        others = np.where(is_included, 0, probabilities)
        rival = others.max(axis=1) if is_included is is_grade else others.sum(axis=1)
        lead = _MIN_LEAD + _RANKING_SLOPE * _MIN_LEAD * share
        deficit = np.maximum(rival - share, 0)
        moved = np.where(share <= rival, (deficit + lead) / (1 + deficit), 0)[:, np.newaxis]
        probabilities = (1 - moved) * probabilities + moved * is_grade
    aligned = pl.DataFrame(
        probabilities, dict.fromkeys(PROBABILITY_COLUMNS, pl.Float64), orient="row"
    )
    return aligned.select(pl.when(decided["grade"].is_not_null()).then(pl.all()))
