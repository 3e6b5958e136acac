"""Splitting plain text into hadith."""

import re
from itertools import pairwise

import polars as pl

_MARKS = re.compile("[\u0610-\u061a\u0640\u064b-\u065f\u0670\u200b-\u200f\u202a-\u202e\ufeff]")
_NUMBER = re.compile(
    r"[\u200e\u200f\s(\[]*((\d{1,9})(?:[a-z]|[-/]\d{1,9}|\.\d\d?)?)\s*[-–—ـ.:)\]]*\s+(?=\S)"
)
_OPENING = re.compile(
    r"(?i)\W*(?:\d+\W+)?(?:قال )?"
    r"(?:(?:و ?)?(?:حدث|[أا]خبر|[أا]نبأ|ثنا |نا |عن )|(?:dan )?(?:telah (?:men|mem)|dari \[))"
)
_SENTENCE_END = re.compile(r"[.!?؟۔\"”»]\W*$")
_PROPHET = re.compile("رسول|النبي|ﷺ|Rasul|Nabi")
_CHAPTER_HEADING = re.compile(r"\W*(?:باب|كتاب)\s.{0,150}$")
_MIN_HADITH_WORDS = 12
_OPENING_LENGTH = 80

type _Row = tuple[str | None, str | None, str]


def opens_isnad(text: str) -> bool:
    """Return whether `text` starts with a term of transmission."""
    return bool(_OPENING.match(_MARKS.sub("", text[:_OPENING_LENGTH])))


def split_plain_text(content: str) -> pl.DataFrame:
    """Return the hadith in `content`, as the columns number (a label), theme and text."""
    rows = _split_at_numbers(content.split("\n"))
    if rows is None:
        texts = _split_unnumbered(content)
        matches = [match for text in texts if (match := _NUMBER.match(text))]
        rows = [(None, None, text) for text in texts]
        if len(matches) == len(texts):
            rows = [(match[1], None, match.string[match.end() :]) for match in matches]
    schema = dict.fromkeys(("number", "theme", "text"), pl.String)
    return pl.DataFrame(rows, schema, orient="row")


def _split_at_numbers(lines: list[str]) -> list[_Row] | None:
    """Split where a line starts with a hadith's number, or return None if fewer than two do.

    Such a number precedes an isnad or follows the previous number. Footnotes do neither.
    """
    rows: list[tuple[str | None, str | None, list[str]]] = []
    theme = previous_number = None
    is_after_heading = False
    for index, line in enumerate(lines):
        match = _NUMBER.match(line)
        body = line[match.end() :] if match else line
        number = int(match[2]) if match else None
        is_after_blank = index == 0 or not lines[index - 1].strip()
        if _CHAPTER_HEADING.match(_MARKS.sub("", body)) and (match or is_after_blank):
            theme, is_after_heading = body.strip(), True
        elif match and (
            previous_number in (None, int(match[2]) - 1)
            or opens_isnad(body)
            or (is_after_blank and int(match[2]) > (previous_number or 0))
        ):
            rows.append((match[1], theme, [body]))
            previous_number, is_after_heading = number, False
        elif line.strip() and (
            not rows or is_after_heading or (is_after_blank and opens_isnad(line))
        ):
            rows.append((None, theme, [line]))
            is_after_heading = False
        elif rows and line.strip():
            rows[-1][2].append(line)
    if sum(label is not None for label, *_ in rows) < max(2, len(rows) / 2):
        return None
    return [
        (label, theme, text.strip())
        for label, theme, row_lines in rows
        for text in (["\n".join(row_lines)] if label else _split_unnumbered("\n".join(row_lines)))
    ]


def _split_unnumbered(content: str) -> list[str]:
    """Split at blank lines, and at line breaks if most lines are a whole hadith."""
    blocks = [block.strip() for block in re.split(r"\n\s*\n", content)]
    paragraphs = [block.split("\n") for block in blocks if block]
    breaks = [_classify_line_break(*pair) for lines in paragraphs for pair in pairwise(lines)]
    has_blank_lines = len(paragraphs) > 1
    boundary_count = sum(opens or (ends and not has_blank_lines) for ends, opens in breaks)
    # A tie splits: a fragment with no chain is reported, while a merged hadith is not.
    is_one_per_line = 2 * boundary_count + (not has_blank_lines) > len(breaks)
    texts: list[list[str]] = []
    break_flags = iter(breaks)
    for first, *others in paragraphs:
        texts.append([first])
        for line in others:
            if is_one_per_line or (all(next(break_flags)) and not has_blank_lines):
                texts.append([])
            texts[-1].append(line)
    return ["\n".join(lines).strip() for lines in texts]


def _classify_line_break(before: str, after: str) -> tuple[bool, bool]:
    """Whether the line `before` ends a sentence, and whether `after` then opens a hadith."""
    before, after = (_MARKS.sub("", line) for line in (before, after[:_OPENING_LENGTH]))
    ends = bool(_SENTENCE_END.search(before[-20:]))
    # A line that opens a chain and has not reached the matn continues on the next line.
    is_short = len(before.split(maxsplit=_MIN_HADITH_WORDS)) <= _MIN_HADITH_WORDS
    is_in_chain = is_short and _OPENING.match(before) and not _PROPHET.search(before)
    return ends, bool(_OPENING.match(after)) and (ends or not is_in_chain)
