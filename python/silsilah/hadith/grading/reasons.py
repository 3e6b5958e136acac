"""Render findings and recorded verdicts as sentences in one locale."""

from typing import Any

import polars as pl

from silsilah.hadith.catalog import format_citation, get_catalog
from silsilah.hadith.grading import messages
from silsilah.hadith.grading.messages import CAUSE, MESSAGES, RANK_LABELS
from silsilah.hadith.languages import ARABIC, ENGLISH, INDONESIAN
from silsilah.hadith.narrators import load_verdicts, register
from silsilah.hadith.sources import add_citations
from silsilah.i18n import Translator
from silsilah.tables import isolate_text

_LANGUAGES = {language.code: language.name for language in (ENGLISH, INDONESIAN)}
_NAME_COLUMNS = {ENGLISH.code: "english", INDONESIAN.code: "name"}
_DECISIVE_CODES = ("compiler", "model_accepts", "model_rejects")
_REASON_COLUMNS = (
    *("row", "code", "weight", "is_decisive", "text", "chain", "narrator", "person", "rank"),
    *("student", "student_person", "critic", "verdict", "book", "number", "citation"),
)
_MAX_QUOTE_LENGTH = 200


def render_reasons(
    findings: list[pl.DataFrame], locale: str, ungraded_rows: pl.Series | None = None
) -> pl.DataFrame:
    """Return the findings in order of `row` and of `MESSAGES`, with `weight` and `text`."""
    translator, code = Translator(locale), pl.col("code")
    weight = code.replace_strict({key: message.weight for key, message in MESSAGES.items()})
    is_ungraded = pl.col("row").is_in([] if ungraded_rows is None else ungraded_rows.implode())
    localized = _add_display_names(pl.concat(findings), locale)
    if locale == ENGLISH.code:
        localized = _translate_quotes(localized)
    reasons = localized.with_columns(
        weight=pl.when(weight != CAUSE)
        .then(weight)
        .when(is_ungraded)
        .then(pl.lit("abstain"))
        .otherwise(pl.lit("against")),
        is_decisive=(weight == CAUSE) | code.is_in(_DECISIVE_CODES),
    )
    # Texts share most of their reasons, so each distinct one is formatted once.
    values = pl.struct(pl.exclude("row", "chain"))
    distinct = reasons.with_columns(key=values.hash()).unique("key")
    texts = [_format_reason(finding, translator) for finding in distinct.iter_rows(named=True)]
    return (
        reasons.with_columns(
            text=values.hash().replace_strict(distinct["key"], texts, return_dtype=pl.String)
        )
        .sort("row", code.cast(pl.Enum(list(MESSAGES))), "chain", "narrator", "text")
        .select(_REASON_COLUMNS)
    )


def format_recorded_verdicts(records: pl.DataFrame, locale: str) -> pl.DataFrame:
    """Return `row` and `recorded`: all of a text's verdicts as one string."""
    translator = Translator(locale)
    by_row = records.rows_by_key("row", named=True)
    lines = [_format_verdicts(verdicts, translator) for verdicts in by_row.values()]
    return pl.DataFrame(
        [list(by_row), lines], {"row": pl.UInt32, "recorded": pl.String}, orient="col"
    )


def _add_display_names(findings: pl.DataFrame, locale: str) -> pl.DataFrame:
    people, language = register(), _LANGUAGES[locale]

    def get_name(id_column: str, name_column: str) -> pl.Expr:
        person = pl.col(id_column)
        known = person.replace_strict(people["id"], people[_NAME_COLUMNS[locale]], default=None)
        return pl.coalesce(known, name_column)

    cited = add_citations(findings)
    citations = cited["citation"].drop_nulls().unique()
    titles = [format_citation(citation, language) for citation in citations]
    return cited.with_columns(
        pl.col("citation").replace_strict(citations, titles, default=None, return_dtype=pl.String),
        person=get_name("narrator", "name"),
        student_person=get_name("student", "student_name"),
    )


def _translate_quotes(findings: pl.DataFrame) -> pl.DataFrame:
    """Replace each Indonesian verdict by its English gloss, and its critic by his English name."""
    verdicts = load_verdicts().filter(pl.col("language") != ARABIC.name)
    return findings.with_columns(
        pl.col(name).replace(
            dict(pairs.filter(pl.col(name).is_in(findings[name].implode())).rows())
        )
        for name, english in [("verdict", "english"), ("critic", "critic_english")]
        if len(pairs := verdicts.select(pl.col(name).str.strip_chars(' "'), english).drop_nulls())
    )


def _format_reason(finding: dict[str, Any], translator: Translator) -> str:
    message = MESSAGES[finding["code"]]
    values = {name: value for name, value in finding.items() if f"%({name})s" in message.template}
    if "rank" in values:
        values["rank"] = translator.gettext(RANK_LABELS[values["rank"]])
    if "student_person" in values and values["student_person"] is None:
        values["student_person"] = translator.gettext(messages.THE_COMPILER)
    text = translator.gettext(message.template, **values)
    if message.weight == CAUSE:
        is_ungraded = finding["weight"] == "abstain"
        prefix = messages.NO_GRADE_PREFIX if is_ungraded else messages.REJECTION_PREFIX
        return f"{translator.gettext(prefix)} {text}"
    if finding["critic"] and finding["verdict"]:
        quote = isolate_text(_truncate_quote(finding["verdict"]))
        return f"{text} ({isolate_text(finding['critic'])}: “{quote}”)"
    return text


def _truncate_quote(quote: str) -> str:
    if len(quote) <= _MAX_QUOTE_LENGTH:
        return quote
    return quote[:_MAX_QUOTE_LENGTH].rpartition(" ")[0] + " …"


def _format_verdicts(verdicts: list[dict[str, Any]], translator: Translator) -> str:
    on_record = [verdict for verdict in verdicts if not verdict["is_forgery_verdict"]]
    sentences = []
    if on_record:
        first = on_record[0]
        if get_catalog()[first["book"]].is_sahih:
            grades = translator.gettext(messages.RECORD_ACCEPTED, scholar=first["scholar"])
        else:
            grades = "; ".join(
                f"{each['scholar']}: {isolate_text(each['wording'])}" for each in on_record
            )
        citation = format_citation(first["citation"], _LANGUAGES[translator.locale])
        sentences.append(f"{grades} ({citation})")
        if differences := first["differences"]:
            sentences.append(
                translator.gettext(messages.RECORD_DIFFERENCES, differences=differences)
            )
    sentences += [
        translator.gettext(
            messages.RECORD_FORGERY, scholar=each["scholar"], wording=each["wording"]
        )
        for each in verdicts
        if each["is_forgery_verdict"]
    ]
    if verdicts[0]["is_disputed"]:
        sentences.append(translator.gettext(messages.RECORD_DISPUTED))
    if any(verdict["is_summary"] for verdict in verdicts):
        sentences.append(translator.gettext(messages.RECORD_SUMMARY))
    return ". ".join(sentences)
