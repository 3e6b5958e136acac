"""Parses a critic's verdict on a narrator, in Arabic or in Indonesian and its many spellings."""

import re
from dataclasses import dataclass, replace

import polars as pl

from silsilah.hadith.narrators.criticism.vocabulary import (
    QUALIFIER_GLOSSES,
    QUALIFIERS,
    TERMS,
    Term,
    TermRole,
)
from silsilah.hadith.schema import Rank
from silsilah.hadith.text import ArabicLevel, merge_latin_sounds, normalize_arabic_string

_NEGATION = re.compile(
    r"\b(?:tidak?|bukan|belum|laisa|laysa|la|lam|gairu?|و?ليست?|لا|لم|غير|ما)"
    r"(?: (?:bi|termasuk|seorang|orang|yang|kategari|ahli|pernah|begitu|yakun|يكن|هو))* $"
)
# In the Taqrib, the verdict ends at the generation, or at a view that Ibn Hajar rejects.
_AFTER_VERDICT = re.compile(
    r" من (?:كبار |صغار )?ال(?:ثاني|ثالث|رابع|خامس|سادس|سابع|ثامن|تاسع|عاشر|حادي)"
    r"| و?(?:افرط|لم يصب)"
)
# What follows these is someone else's view, or holds for some of a narrator's reports only.
_ASIDE = re.compile(r" (?:الا|و?حديثه عن|في حديثه|في روايته|في حفظه|[وف]قال|وقيل|kecuali|tetapi) ")

PARSED_VERDICT_SCHEMA = pl.Schema(
    {
        "rank": pl.Int8(),
        "reliability": pl.String(),
        "preservation": pl.String(),
        **dict.fromkeys(QUALIFIERS, pl.Boolean()),
        "english": pl.String(),
    }
)


def _normalize_verdict(text: str) -> str:
    return merge_latin_sounds(normalize_arabic_string(text.lower(), ArabicLevel.LOOSE))


def _build_phrase_pattern(phrases: str) -> str:
    """Return a regex for whole `phrases`, with an optional clitic. `*` matches any suffix."""
    return rf"\b(?:[وفب]|bi)?(?:{_normalize_verdict(phrases).replace('*', r'[^ ]*')})\b"


_TERMS = re.compile("|".join(f"({_build_phrase_pattern(term.phrases)})" for term in TERMS))
_QUALIFIERS = {
    name: re.compile(_build_phrase_pattern(phrases)) for name, phrases in QUALIFIERS.items()
}


@dataclass(frozen=True)
class ParsedVerdict:
    """A verdict on Ibn Hajar's scale, and in the words of the classifier paper's tables."""

    rank: Rank | None = None
    reliability: str | None = None
    preservation: str | None = None


def parse_verdicts(wordings: pl.Series) -> pl.DataFrame:
    """Return a row of `PARSED_VERDICT_SCHEMA` for each of `wordings`. `english` is a gloss."""
    distinct = wordings.drop_nulls().unique()
    rows = [_parse_verdict(wording) for wording in distinct]
    parsed = pl.DataFrame(rows, PARSED_VERDICT_SCHEMA, orient="row").with_columns(wording=distinct)
    return (
        wordings.to_frame("wording")
        .join(parsed, on="wording", how="left", maintain_order="left")
        .drop("wording")
    )


def starts_with_term(wording: str) -> bool:
    """Return whether `wording` opens with a term of criticism, negated or not."""
    words = _normalize_verdict(wording)
    match = _TERMS.search(words)
    return match is not None and (
        match.start() == 0 or _NEGATION.match(words, 0, match.start()) is not None
    )


def _parse_verdict(wording: str) -> tuple[object, ...]:
    words = " ".join(
        re.findall(r"[^\W\d]+|[,;]", _normalize_verdict(re.sub(r"ms\d+|PageV\w+", "", wording)))
    )
    words = _AFTER_VERDICT.split(words)[0]
    qualifiers = {
        name: any(not _is_negated(words, match) for match in pattern.finditer(words))
        for name, pattern in _QUALIFIERS.items()
    }
    terms = _find_terms(_ASIDE.split(words)[0]) or _find_terms(words)
    verdict = _apply_qualifiers(_select_rank(terms), qualifiers)
    glosses = [term.english for term in terms if term.english]
    glosses += [QUALIFIER_GLOSSES[name] for name in QUALIFIERS if qualifiers[name]]
    english = "; ".join(dict.fromkeys(glosses)) or None
    return verdict.rank, verdict.reliability, verdict.preservation, *qualifiers.values(), english


def _is_negated(words: str, match: re.Match[str]) -> bool:
    return _NEGATION.search(words, 0, match.start()) is not None


def _find_terms(words: str) -> list[Term]:
    """Denied praise ("not trustworthy") is blame, but denied blame ("no liar") is no praise."""
    terms = []
    for match in _TERMS.finditer(words):
        term = TERMS[(match.lastindex or 1) - 1]
        if not _is_negated(words, match):
            terms.append(term)
        elif term.role is TermRole.VERDICT and Rank.COMPANION < term.rank <= Rank.ACCEPTABLE:
            terms.append(Term(Rank.WEAK, "Daeef", f"not {term.english}", term.phrases))
    return terms


def _select_rank(terms: list[Term]) -> ParsedVerdict:
    """Use the worst direct verdict, else the first reported verdict, else the first title."""
    direct = [term for term in terms if term.role is TermRole.VERDICT]
    reported = [term for term in terms if term.role is TermRole.REPORTED]
    titles = [term for term in terms if term.role is TermRole.TITLE]
    decisive = (
        max(direct, key=lambda term: term.rank) if direct else next(iter(reported + titles), None)
    )
    if decisive is None:
        return ParsedVerdict()
    if direct and direct[0].rank is Rank.COMPANION:
        decisive = direct[0]
    elif decisive.rank >= Rank.ABANDONED:
        decisive = max([decisive, *reported], key=lambda term: term.rank)
    elif (
        decisive.rank is Rank.TRUSTWORTHY and sum(term.rank == decisive.rank for term in terms) > 1
    ):
        return ParsedVerdict(Rank.FIRM, decisive.reliability)
    return ParsedVerdict(decisive.rank, decisive.reliability)


def _apply_qualifiers(verdict: ParsedVerdict, qualifiers: dict[str, bool]) -> ParsedVerdict:
    """Set `preservation` from `qualifiers`. A remark on errors lowers a rank of plain praise."""
    rank = verdict.rank
    if rank is Rank.COMPANION:
        return replace(verdict, preservation="True")
    if qualifiers["bad_memory"] or qualifiers["errs"] or qualifiers["confused"]:
        preservation = "Poor" if qualifiers["bad_memory"] else "False"
        if (
            rank is None
            or rank is Rank.TRUTHFUL
            or (rank < Rank.TRUTHFUL and qualifiers["bad_memory"])
        ):
            return ParsedVerdict(Rank.ERRING, verdict.reliability, preservation)
        return ParsedVerdict(max(rank, Rank.TRUSTWORTHY), verdict.reliability, preservation)
    if rank is Rank.TRUTHFUL and qualifiers["innovator"]:
        return ParsedVerdict(Rank.ERRING, verdict.reliability, "False")
    if rank is not None and rank <= Rank.ERRING:
        return replace(verdict, preservation="True" if rank <= Rank.TRUSTWORTHY else "False")
    return verdict
