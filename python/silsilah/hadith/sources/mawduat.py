"""Ibn al-Jawzi's al-Mawdu'at: continuous prose, segmented into chain, wording and verdict."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from silsilah.hadith.sources.manifest import MANIFEST_PATH, get_data_file
from silsilah.hadith.sources.openiti import read_openiti
from silsilah.hadith.text import ArabicLevel, normalize_arabic_string
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

FORGED_REPORT_SCHEMA = pl.Schema(
    {
        "number": pl.Int64(),
        **dict.fromkeys(["chapter", "text", "isnad", "matn", "verdict"], pl.String()),
        **dict.fromkeys(["accused", "criticised"], pl.List(pl.String())),
    }
)

_DATA_FILE = "openiti/0597IbnJawzi.Mawducat.Shamela0000882-ara1"
_INTRODUCTION_HEADING = re.compile(r"\W*(?:تقديم|الباب)|: ")
_COLOPHON = "آخر كتاب الموضوعات"
_EDITORIAL_NOTE = re.compile(r"\[[^\]]{0,80}\]|\(\d+[^)]{0,20}\)")
_OPENING_TERMS = "[أا]نب[أا]نا|[أا]خبرنا|[أا]خبرن[يى]|حدثنا|حدثن[يى]|حدثت|ف?روى|ف?رواه"
_TERM = re.compile(rf"\b(?:(?P<opening>[وف]?(?:{_OPENING_TERMS})ه?)|عن|سمعت|حدثت?ن[يى]|ثنا)\b")
_MAX_NAME_LENGTH = 100
"""Two transmission terms further apart than this many characters belong to different chains."""
_MIN_CHAIN_TERMS = 3
_NAME_END = re.compile(r'["،:.-]|\b(?:قال|قالا|قالت|قالوا|[أا]نه|[أا]ن|يقول|رضي|رضى|يعن[يى])\b')
_PROPHET = re.compile("رسول الله|النب[يى]")
_TOPIC_HEADING = re.compile(
    r'(?:^|\n|[."] )(?:باب|[أا]بواب|حديث [آا]خر|حديث ف[يى]|الحديث ال\w+):?\s'
)
_ROUTE_HEADING = re.compile(r"(?:^|\n|[.\"] )(?:[وف]?[أا]ما |ال|)(?:طريق|حديث|رواية) ")
_VERDICT_START = re.compile(
    r"\b[وف]?(?:هذا|هذه|هذان) (?:ال)?(?:حديث|حديثان|[أا]حاديث|[إا]سناد|لا يصح|موضوع|باطل)"
    r"|\bو?قال (?:المصنف|الدارقطن|ابن حبان|ابن عد|العقيل|الخطيب|[أا]بو حاتم|[أا]بو بكر الخطيب)"
)
_ACCUSATION = re.compile(
    r"كذاب|يكذب|كذبه|بالكذب|يضع|وضاع|وضعه|بوضع|واضع|متهم|اتهم|يتهم|دجال|موضوعات|يسرق|سرقه"
)
_CRITICISM = re.compile(
    r"متروك|تركوه|ليس بش|لا ش[يئ]|ليس بثق|ضعيف|ضعفه|مجهول|منكر|مناكير|لا يحل|لا يجوز|لا يحتج"
)
_CONDEMNATION = re.compile(
    r"موضوع|يصح|تصح|بصحيح|باطل|[أا]صل له|لا يثبت|كذب|وضع|"
    rf"{_ACCUSATION.pattern}|{_CRITICISM.pattern}"
)
_NAME_PART = re.compile(r"(?:[ول]{0,2}(?:بن|ابو|عبد|عبيد(?= الله)) )*\w+|[.:]")
"""A word with the "son of", "father of" or "servant of" before it, or a punctuation mark."""
_NON_SUBJECT_CUES = frozenset(["قال", "وقال", "فقال", "عن", "علي", "كذبه", "وكذبه", "ضعفه"])
"""After these words a name is that of a critic or a teacher, and not the verdict's subject."""
_SUBJECT_CUES = frozenset(["اما", "واما", "فاما", "فيه", "ففيه", "وفيه", "به", "بوضعه", "كان"])
_SUBJECT_CHANGE = re.compile(r"\b(?:واما|وفي|وفيه|وقد رو\w+)\b|\. و(?!قال|كان|هو|قد|كذ|لا)")
_MAX_PASSAGE_PARTS = 45
"""A passage of more words than this has nearly always turned to another narrator."""
_CHARGE_BEFORE_NAME = re.compile(r"(?:متهم|وضعه|وضع|عمل)(?: \w+){0,2}$")


class _Chain(NamedTuple):
    """The character offsets of a chain, and its names in written order."""

    start: int
    end: int
    names: list[str]


class _Report(NamedTuple):
    chain: _Chain
    isnad: str
    matn: str
    comment: str


@define_artifact("forged-reports", version=2, upstream=[MANIFEST_PATH], codec=FRAME)
def load_forged_reports() -> pl.DataFrame:
    """Return a row for each chain that Ibn al-Jawzi condemns.

    `number` counts the reports in the order of the book. `text` is `isnad` and `matn` without
    `verdict`. `accused` has the names in the chain that the verdict accuses of lying or forging,
    and `criticised` those that it calls weak, abandoned or unknown.
    """
    is_heading, text = pl.col("tag") != "", pl.col("text")
    chapters = (
        read_openiti(get_data_file(_DATA_FILE))
        .group_by("section", maintain_order=True)
        .agg(title=text.filter(is_heading).first(), prose=text.filter(~is_heading).str.join("\n"))
    )
    return parse_forged_reports(chapters.select("title", "prose").rows())


def parse_forged_reports(chapters: Iterable[tuple[str, str]]) -> pl.DataFrame:
    """Segment `chapters`, each a title and its prose, into rows of `FORGED_REPORT_SCHEMA`.

    The introduction is skipped, because it cites sound hadith. So is a report with no verdict.
    """
    rows = []
    for title, prose in chapters:
        if not title or _INTRODUCTION_HEADING.match(title):
            continue
        body = re.sub(" +", " ", _EDITORIAL_NOTE.sub("", prose.partition(_COLOPHON)[0]))
        for topic in _TOPIC_HEADING.split(body):
            for report, verdict in _assign_verdicts(list(_split_reports(topic))):
                accused, criticised = _find_blamed_narrators(report.chain.names, verdict)
                text = f"{report.isnad} {report.matn}"
                rows.append((title, text, report.isnad, report.matn, verdict, accused, criticised))
    numbered = [(number, *row) for number, row in enumerate(rows, start=1)]
    return pl.DataFrame(numbered, FORGED_REPORT_SCHEMA, orient="row")


def _find_chains(topic: str) -> Iterator[_Chain]:
    """Yield each run of transmission terms that starts with an opening term."""
    run: list[re.Match[str]] = []
    for term in [*_TERM.finditer(topic), None]:
        between = topic[run[-1].end() : term.start()] if run and term else '"'
        if term and len(between) <= _MAX_NAME_LENGTH and not re.search('[".]', between):
            run.append(term)
            continue
        if len(run) >= _MIN_CHAIN_TERMS:
            limits = [following.start() for following in run[1:]] + [
                run[-1].end() + _MAX_NAME_LENGTH
            ]
            names = [
                _NAME_END.split(topic[each.end() : limit])[0]
                for each, limit in zip(run, limits, strict=True)
            ]
            end = run[-1].end() + len(names[-1])
            yield _Chain(run[0].start(), end, [" ".join(name.split()) for name in names])
        run = [term] if term and term["opening"] else []


def _split_reports(topic: str) -> Iterator[_Report]:
    chains = list(_find_chains(topic))
    for chain, following in pairwise([*chains, _Chain(len(topic), len(topic), [])]):
        rest = topic[chain.end : following.start]
        verdict_start = _VERDICT_START.search(rest)
        end = verdict_start.start() if verdict_start else len(rest)
        closing_quote = re.search(r'(?<![:] )(?<!قال )"(?:\.?\n| ?\.?\s*$| [وف]?قال )', rest[:end])
        heading = _ROUTE_HEADING.search(rest, 0, end)
        end = min(end, closing_quote.start() + 1 if closing_quote else end)
        end = min(end, heading.start() + 1 if heading else end)
        isnad, matn, comment = topic[chain.start : chain.end], rest[:end], rest[end:]
        yield _Report(
            chain, *(" ".join(part.split()).lstrip(". ") for part in (isnad, matn, comment))
        )


def _assign_verdicts(reports: list[_Report]) -> Iterator[tuple[_Report, str]]:
    """Pair each report with the next verdict of its topic, which may cover several routes."""
    for index, report in enumerate(reports):
        comments = (later.comment for later in reports[index:])
        verdict = next(filter(_CONDEMNATION.search, comments), None)
        is_hadith = '"' in report.matn or _PROPHET.search(report.isnad + report.matn)
        # He also quotes sound hadith, to contrast them with a forgery.
        is_sound = re.search(
            r"هذا (?:حديث )?صحيح|[أا]خرجاه|[أا]خرجه البخاري|متفق عل", report.comment[:60]
        )
        if verdict and report.matn and is_hadith and not is_sound:
            yield report, verdict


def _split_name_parts(text: str) -> list[str]:
    loose = normalize_arabic_string(text, ArabicLevel.LOOSE)
    return _NAME_PART.findall(re.sub(r"\bابي\b", "ابو", re.sub(r"ابن\b", "بن", loose)))


def _find_blamed_narrators(names: list[str], verdict: str) -> tuple[list[str], list[str]]:
    """Return the `names` that `verdict` accuses of lying, and those that it only weakens.

    A passage is about a narrator from where it names him until it turns to another.
    """
    parts = _split_name_parts(verdict)
    mentions = list(_find_mentions(names[:-1], parts))
    accused, criticised = {}, {}
    for (start, name), (end, _) in pairwise([*mentions, (len(parts), "")]):
        passage = _SUBJECT_CHANGE.split(" ".join(parts[start:end][:_MAX_PASSAGE_PARTS]))[0]
        preceding = " ".join(parts[max(start - 3, 0) : start])
        if _ACCUSATION.search(passage) or _CHARGE_BEFORE_NAME.search(preceding):
            accused[name] = True
        elif _CRITICISM.search(passage):
            criticised[name] = True
    return list(accused), [name for name in criticised if name not in accused]


def _find_mentions(names: list[str], parts: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the index in `parts` of each short form that fits exactly one of `names`."""
    names_by_form: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    given_names = set()
    for name in names:
        name_parts = _split_name_parts(name)
        given_names.update(name_parts[:1])
        for form in [*pairwise(name_parts), *zip(name_parts, strict=True)]:
            names_by_form[form].add(name)
    padded = [".", *parts, "."]
    for index, (previous, part, following) in enumerate(
        zip(padded, parts, padded[2:], strict=False)
    ):
        if previous in _NON_SUBJECT_CUES:
            continue
        # The conjunction "and" and the preposition "to" are written as prefixes.
        for word in dict.fromkeys([part, part.removeprefix("و"), re.sub("^و?ل", "", part)]):
            matches = names_by_form.get((word, following), set())
            is_whole_name = word in given_names or previous in _SUBJECT_CUES
            if not matches and is_whole_name and not following.startswith("بن "):
                matches = names_by_form.get((word,), set())
            if len(matches) == 1:
                yield index, next(iter(matches))
                break
