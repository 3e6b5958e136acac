"""The verdicts on record for a text: scholars', its compiler's, and Ibn al-Jawzi's."""

import polars as pl

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.grading.name_verdicts import FORGERY_CRITIC
from silsilah.hadith.grading.retrieval import Retrieval
from silsilah.hadith.languages import ARABIC, ENGLISH
from silsilah.hadith.schema import HADITH_ID, Grade
from silsilah.hadith.sources import (
    TARGET_SCHOLAR,
    add_citations,
    load_book,
    load_forged_reports,
    load_recorded_grades,
)
from silsilah.hadith.text import ArabicLevel, normalize_arabic
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

WEAK_GRADES = (Grade.DAIF.value, Grade.MAWDU.value)
RECORD_SCHEMA = pl.Schema(
    {
        "row": pl.UInt32(),
        "book": pl.String(),
        "number": pl.Int64(),
        **dict.fromkeys(["citation", "scholar", "wording", "grade", "chain_grade"], pl.String()),
        "verbatim": pl.Boolean(),
        "differences": pl.String(),
        **dict.fromkeys(["is_summary", "is_disputed", "is_forgery_verdict"], pl.Boolean()),
    }
)

_VERDICT_TERM = "(?:حسن|صحيح|غريب|ضعيف|منكر)"
# "Fa-qala" introduces the answer of a teacher whom the compiler asked, and not his own verdict.
_COMPILER_VERDICT = (
    rf"^(?s:.*?)(فقال (?:\S+ ){{0,3}})?حديث ({_VERDICT_TERM}(?: {_VERDICT_TERM})*)\b"
)
_VERDICT_GRADES = {"ضعيف|منكر": Grade.DAIF, "صحيح": Grade.SAHIH, "حسن": Grade.HASAN}
_CONDEMNING_SENTENCE = r"\b[^.]{0,80}(?:موضوع|[يت]صح|بصحيح|باطل|أصل له|كذب|وضع|منكر)[^.]{0,80}\b"
_FIRST_SENTENCE = r"^[^.]{0,160}\b"


@define_artifact("record-verdicts", upstream=[load_recorded_grades], codec=FRAME)
def load_record_verdicts() -> pl.DataFrame:
    """Return each record's share of weak and of hasan verdicts, only al-Albani's if he has one."""
    grade, is_target = pl.col("grade"), pl.col("scholar") == TARGET_SCHOLAR
    return (
        load_recorded_grades()
        .drop_nulls("grade")
        .filter(is_target | ~is_target.any().over(HADITH_ID))
        .group_by(HADITH_ID, maintain_order=True)
        .agg(
            recorded_weak=grade.is_in(WEAK_GRADES).mean(),
            recorded_hasan=(grade == Grade.HASAN).mean(),
            recorded_by_target=is_target.any(),
        )
    )


def load_hadith_labels() -> pl.DataFrame:
    """Return book, number, `label` and `is_target_scholar` for each record with one clear class.

    In a collection that the target scholar graded, only his verdicts are labels.
    """
    is_target = pl.col("is_target_scholar")
    return (
        load_recorded_grades()
        .select(*HADITH_ID, label="grade", is_target_scholar=pl.col("scholar") == TARGET_SCHOLAR)
        .filter(is_target | ~is_target.any().over("book"), pl.col("label").is_not_null())
        .unique(maintain_order=True)
        .filter(pl.len().over(HADITH_ID) == 1)
    )


def is_vouched_by_compiler() -> pl.Expr:
    """Match a `book` and `number` in a Sahih, after its preface."""
    sizes = {book: each.preface_size for book, each in get_catalog().items() if each.is_sahih}
    preface_size = pl.col("book").replace_strict(sizes, default=None, return_dtype=pl.Int64)
    return (pl.col("number") > preface_size).fill_null(False)


def find_recorded_verdicts(retrieval: Retrieval) -> pl.DataFrame:
    """Return a row of `RECORD_SCHEMA` for each verdict, the target scholar's first.

    A text that changes its record's meaning gets none of that record's verdicts.
    """
    records = retrieval.own_records.filter(pl.col("change").is_null())
    published = records.join(load_recorded_grades(), on=HADITH_ID, maintain_order="left_right")
    # The compiler of a Sahih does not vouch for what he only cites.
    suspended = retrieval.links.filter(chain=1, route="suspended")
    accepted = records.filter(is_vouched_by_compiler()).join(suspended, on="row", how="anti")
    accepted = accepted.with_columns(wording=pl.lit("Sahih"), grade=pl.lit(Grade.SAHIH.value))
    names = {
        book: each.compiler_names.get(ENGLISH.name, book) for book, each in get_catalog().items()
    }
    by_compilers = pl.concat([accepted, *_read_compiler_verdicts(records)], how="diagonal")
    parts = [
        pl.DataFrame(schema=RECORD_SCHEMA),
        published.with_columns(is_summary=~pl.col("is_verbatim")),
        add_citations(by_compilers).with_columns(scholar=pl.col("book").replace(names)),
        _find_forgery_verdicts(retrieval),
    ]
    is_weak = pl.col("grade").is_in(WEAK_GRADES)
    return (
        pl.concat(parts, how="diagonal_relaxed")
        .with_columns(
            pl.col("is_summary", "is_forgery_verdict").fill_null(False),
            is_disputed=(is_weak.any() & (~is_weak).any()).over("row"),
        )
        .sort("row", pl.col("scholar") != TARGET_SCHOLAR, maintain_order=True)
        .select(RECORD_SCHEMA.names())
    )


def _read_compiler_verdicts(records: pl.DataFrame) -> list[pl.DataFrame]:
    """Read the verdict that a compiler such as al-Tirmidhi states after the hadith."""
    text = normalize_arabic(pl.col("text"), ArabicLevel.UNVOWELLED).str.replace_all(r"\W+", " ")
    groups = text.str.extract_groups(_COMPILER_VERDICT).struct
    wording = pl.col("wording")
    grade = pl.coalesce(
        pl.when(wording.str.contains(terms)).then(pl.lit(each.value))
        for terms, each in _VERDICT_GRADES.items()
    )
    return [
        own.join(load_book(book, ARABIC.name).select("number", "text"), on="number")
        .with_columns(wording=pl.when(groups[0].is_null()).then(groups[1]))
        .drop_nulls("wording")
        .with_columns(grade=grade)
        .drop("text")
        for (book,), own in records.partition_by("book", as_dict=True).items()
        if get_catalog()[book].states_verdicts
    ]


def _find_forgery_verdicts(retrieval: Retrieval) -> pl.DataFrame:
    """Return Ibn al-Jawzi's verdict on the report of his that is closest to each text."""
    closest = retrieval.forgeries.unique("row", keep="first", maintain_order=True)
    return closest.join(load_forged_reports(), on="number", maintain_order="left").select(
        "row",
        scholar=pl.lit(FORGERY_CRITIC),
        wording=pl.coalesce(
            pl.col("verdict").str.extract(pattern, 0).str.strip_chars(" .")
            for pattern in (_CONDEMNING_SENTENCE, _FIRST_SENTENCE)
        ),
        grade=pl.lit(Grade.MAWDU.value),
        is_forgery_verdict=True,
    )
