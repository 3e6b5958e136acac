"""Classifying the wording of a scholar's verdict on a hadith."""

from collections.abc import Mapping

import polars as pl

from silsilah.hadith.schema import Grade
from silsilah.hadith.text import normalize_arabic

# The first that applies is the class, so "Hasan Sahih" is sahih and "Sahih, partly Shadh" daif.
_SUMMARY_TERMS = {
    Grade.MAWDU: "Mawdu|Batil",
    Grade.DAIF: "Daif|Munkar|Shadh",
    Grade.SAHIH: "Sahih",
    Grade.HASAN: "Hasan",
}
_SUMMARY_CHAIN = "Isnaad|Sanad"

# "Strong" and "good" lie between hasan and sahih, and take the lower class.
_ARABIC_TERMS = {
    Grade.MAWDU: "موضوع|باطل",
    Grade.DAIF: "ضعيف|منكر|شاذ|منقطع|مرسل|معضل|مضطرب|تالف|واه",
    Grade.SAHIH: "صحيح",
    Grade.HASAN: "حسن|قوي|جيد",
}
_TERM = rf"((?:{'|'.join(_ARABIC_TERMS.values())})(?:ان|ة)?)\b"
_HADITH_VERDICT = rf"^\W*(?:(?:ال)?حديث |اثر |خبر |متن(?:ه)? (?:الحديث )?)?{_TERM}"
_CHAIN = "(?:اسناد(?:ه|اه|ان)?|سنده?|اسانيده?)"
_CHAIN_VERDICT = rf"(?:^\W*|\bو?هذا?ن? |\bو){_CHAIN} {_TERM}"
_OPENS_WITH_CHAIN = rf"^\W*{_CHAIN} "
# "Sound except for his words ...", "its marfu' part is sound", "sound as a Companion's saying".
_RESTRICTION = (
    r"\b(?:دون|عدا|خلا|سوي|(?:الا|غير|لكن) قول|و?(?:ال)?مرفوع|و?بعضه|موقوفا|مرسلا|و?اما قول)"
)
_CORROBORATION = r"لغيره|شاهد|شواهد|يشهد|يتقوي|توبع|متابع|(?:حديث|متنه?|وهو) (?:صحيح|حسن)|\bو?صح\b"
_OBJECTION = r"شاذ|شذوذ|منكر|نكارة|معل(?:ول)?\b|\bاعل|\bو?هم\b|\bا?خطا\b|منقطع|انقطاع"


def classify_summary(wording: pl.Expr) -> list[pl.Expr]:
    """Return `grade`, `chain_grade` and `is_chain_only` for a summary such as `Daif Isnaad`."""
    grade = _match_class(wording, _SUMMARY_TERMS)
    is_chain_only = wording.str.contains(_SUMMARY_CHAIN)
    return [
        grade.alias("grade"),
        pl.when(is_chain_only).then(grade).alias("chain_grade"),
        is_chain_only.alias("is_chain_only"),
    ]


def classify_arabic_verdicts(wordings: pl.Series) -> pl.DataFrame:
    """Return the columns of `classify_summary` for verdicts such as `صحيح لغيره وهذا إسناد ضعيف`.

    A verdict on the chain alone also gives `grade`, unless it goes on to qualify itself. `grade`
    is null where the verdict covers only a part of the hadith.
    """
    text, chain_grade = pl.col("text"), pl.col("chain_grade")
    is_qualified = (
        pl.when(chain_grade == Grade.DAIF.value)
        .then(text.str.contains(_CORROBORATION))
        .otherwise(text.str.contains(_OBJECTION))
    )
    return (
        wordings.to_frame("text")
        .select(normalize_arabic(text).str.replace_all('"[^"]*"', " "))
        .with_columns(
            hadith_term=text.str.extract(_HADITH_VERDICT),
            chain_term=text.str.extract(_CHAIN_VERDICT),
            is_chain_only=text.str.contains(_OPENS_WITH_CHAIN),
        )
        .with_columns(chain_grade=_match_class(pl.col("chain_term"), _ARABIC_TERMS))
        .select(
            pl.when(text.str.contains(_RESTRICTION))
            .then(None)
            .when(~pl.col("is_chain_only"))
            .then(_match_class(pl.col("hadith_term"), _ARABIC_TERMS))
            .when(~is_qualified)
            .then(chain_grade)
            .alias("grade"),
            "chain_grade",
            "is_chain_only",
        )
    )


def _match_class(wording: pl.Expr, terms: Mapping[Grade, str]) -> pl.Expr:
    return pl.coalesce(
        pl.when(wording.str.contains(pattern)).then(pl.lit(grade.value))
        for grade, pattern in terms.items()
    )
