"""Parsing citations such as `muslim:1907a`, `HR. Bukhari no. 6018` and `البخاري (٦٠١٨)`."""

import re
import unicodedata
from typing import NamedTuple

import polars as pl

from silsilah.errors import LimitError, ParameterError, quote_value
from silsilah.hadith.catalog.collections import get_catalog
from silsilah.hadith.catalog.names import match_book
from silsilah.hadith.languages import ENGLISH
from silsilah.hadith.schema import Numbering

LIDWA_PREFIX = "lidwa-"
MAX_CITATION_LENGTH = 10_000

_FILLER_WORDS = re.compile(
    r"^(?:https?://)?(?:www\.)?sunnah\.com/|\b(?:h\.? ?r|no|nr|nomor|number|hadith|hadits|hadis|ke"
    r"|riwayat|diriwayatkan|oleh|narrated|reported|by|رواه|[أا]خرجه|ب?رقم|حديث|ح|في|صحيحه|سننه|مسنده)\b"
)
_NUMBERS_START = re.compile(rf"{LIDWA_PREFIX}|\bi?[0-9]|[0-9]")
_SELECTOR = re.compile(
    rf"(?P<lidwa>{LIDWA_PREFIX})?(?:(?P<first>[0-9]{{1,9}}) ?[-–] ?(?P<last>[0-9]{{1,9}})"
    r"|(?P<label>i?[0-9]{1,9}(?: ?[a-z]{1,2})?)(?P<repeat>\.[0-9]{1,4})?)"
)


class Selector(NamedTuple):
    """One item of a citation: a range of numbers, or else one exact `label`."""

    text: str
    numbering: Numbering
    numbers: range | None = None
    label: str | None = None

    def match_records(self) -> pl.Expr:
        """Return an expression over `number` and `label` that is true for the selected records."""
        label = pl.col("label")
        if self.numbers is None:
            return (label == self.label) | label.str.starts_with(f"{self.label}.")
        number = pl.col("number")
        if self.numbering is Numbering.STANDARD:
            number = label.str.extract("^([0-9]+)").cast(pl.Int64, strict=False)
        return number.is_between(self.numbers[0], self.numbers[-1])


class Citation(NamedTuple):
    """A collection's id, and the hadith of it that are cited."""

    book: str
    selectors: list[Selector]


def resolve_numbering(numbering: str) -> Numbering:
    """Return the `Numbering` called `numbering`."""
    try:
        return Numbering(str(numbering).lower())
    except ValueError:
        raise ParameterError(
            f'`numbering` is {quote_value(numbering)}; expected "standard" or "lidwa".',
            parameter="numbering",
            value=numbering,
        ) from None


def parse_citation(text: str, numbering: str = Numbering.STANDARD) -> Citation | None:
    """Parse a book's name followed by numbers. Return None if `text` does not begin so.

    If a book is named and its numbers are malformed, raise `ParameterError`.
    """
    default_numbering = resolve_numbering(numbering)
    if len(text) > MAX_CITATION_LENGTH:
        raise LimitError(f"a citation can have at most {MAX_CITATION_LENGTH:,} characters.")
    normalized = "".join(
        str(unicodedata.decimal(character, character))
        for character in " ".join(text.lower().split())
        if unicodedata.category(character) not in ("Cf", "Mn")
    )
    book, rest = _split_book(normalized)
    if book is None:
        return None
    items = re.split("[,،]", rest.rstrip(" .)]"))
    return Citation(
        book, [_parse_selector(text, item.strip(), default_numbering) for item in items]
    )


def format_citation(citation: str, language: str = ENGLISH.name) -> str:
    """Return the long form of a value of the `citation` column, as in `Sahih Muslim 1907a`."""
    book, _, label = citation.partition(":")
    if (collection := get_catalog().get(book)) is None:
        return citation
    if label.startswith(LIDWA_PREFIX):
        label = f"(Lidwa {label.removeprefix(LIDWA_PREFIX)})"
    return f"{collection.get_title(language)} {label}"


def _split_book(citation: str) -> tuple[str | None, str]:
    """Return the id of the book that `citation` names, if any, and the text of its numbers."""
    # An id need not be a distinctive spelling: a local one can be `sunan` or `volume2`.
    name, _, rest = citation.partition(":")
    if name in get_catalog() and _NUMBERS_START.match(rest):
        return name, rest
    start = _NUMBERS_START.search(citation)
    name = _FILLER_WORDS.sub(" ", citation[: start.start()] if start else citation)
    name, colon, rest = (name, ":", citation[start.start() :]) if start else name.partition(":")
    return match_book(name) if colon and not re.search(r"[/\\]", name) else None, rest


def _parse_selector(citation: str, item: str, numbering: Numbering) -> Selector:
    if match := _SELECTOR.fullmatch(item):
        numbering = Numbering.LIDWA if match["lidwa"] else numbering
        label = (match["label"] or "").replace(" ", "") + (match["repeat"] or "")
        if label and not label.isdecimal():
            if numbering is Numbering.STANDARD:
                return Selector(item, numbering, label=label.lstrip("0"))
        elif numbers := range(int(match["first"] or label), int(match["last"] or label) + 1):
            return Selector(item, numbering, numbers)
    letters = " or 8a" if numbering is Numbering.STANDARD else "; Lidwa's numbers have no letters"
    raise ParameterError(
        f"{quote_value(citation)}: {quote_value(item)} is not a hadith number or a rising range. "
        f"After the book, write 12, 12-20, 12,15{letters}.",
        parameter="citation",
        value=citation,
    )
