"""Parses the name that opens an entry of a biographical dictionary."""

import re
from functools import lru_cache

import polars as pl

from silsilah.hadith.narrators.names.parts import (
    NamePart,
    parse_byname,
    parse_name,
    split_arabic_name,
)

_NAME_END = re.compile(
    r" [وف]?(?:ثق[ةه]|صدوق\w?|مقبول\w?|مجهول\w?|ضعيف\w?|ضعف\w+|صحابي\w?|متروك\w?|مستور\w?|لين|مخضرم"
    r"|وثقه|منكر|كذب\w+|لا (?:بأس|يعرف|تعرف)|ليس|فيه|مختلف|له[ا]? (?:صحبة|رؤية|حديث\w*|أحاديث)"
    r"|مات\w?|قتل|استشهد|شهد|رو[ىت]|يروي|أحد|ذكره|قال|كان\w?|وهم|تزوجها|من (?!بني|أهل|ولد))\b"
)
_NICKNAME = re.compile(r"(?:لقبه|يلقب|الملقب|المعروف|يعرف) ب?((?:ابن |أبي |ذو )?\w+)")
# The authors spell out the vowels and letters of a name in the midst of it.
_SPELLING_NOTE = re.compile(
    r"(?:[وبف]{0,2}(?:ال)?(?:فتح|ضم|كسر|سكون|[اإ]سكان|تشديد|تخفيف|تثقيل|تصغير|مصغر|مهمل|معجم|موحد"
    r"|مثلث|مثنا|تحتاني|فوقاني|ساكن|مفتوح|مكسور|مضموم|خفيف|ثقيل|مثقل|مخفف|مشدد|همز)(?:ة|ا|تين|ات)?"
    r"|[وبف]{0,2}(?:ال)?(?:جيم|نون|ميم|قاف|كاف|لام|زاي|واو|فاء|هاء|ياء|دال|ذال|سين|شين|صاد|ضاد|طاء"
    r"|حاء|خاء|عين|غين|ألف|مد|وزن)(?:ين)?|(?:و|ال|وال|بال|وبال)?راء"
    r"|و?(?:أوله|آخره|ثانيه|بعدها|بعد|بينهما|قبلها|فيهما|ثم|قد|هو|هي|له|لها|أيضا|مولاهم|نزيل|نزل"
    r"|سكن|أصله|الأصل|مشهور|بكنيته|ينسب|إلى|لجده|جده|أبيه|اسم|يكنى|تكنى|لقبه|يلقب|الملقب|المعروف"
    r"|يعرف|بني|في|من|أهل|به|بها|غير|منسوب|آخر|صلى|عليه|وسلم))"
)
SINGLE_NAME = r"(?:(?:أب[وي]|أم|ذ[وي]) (?!بن\b))?(?:عبد \w+|\w+(?: الله\b)?)"
"""A regex for one person's own name, which may be a compound such as Abd Allah."""
_PLAIN_NAME = re.compile(
    rf"(?:ا?بن )?{SINGLE_NAME}(?: (?:بنت? |مولى (?:ا?بن )?|(?=أبو |أم )){SINGLE_NAME}"
    r"| ال\w+| (?!قاضي|أخي)\w+ي\b)*"
)
_MAX_GENERATIONS = 4


def split_heading(text: str) -> tuple[list[str], str]:
    """Return the words of the name that opens `text`, and the rest of `text`."""
    end = match.start() if (match := _NAME_END.search(text)) else len(text)
    words: list[str] = []
    for word in text[:end].split():
        if not words or words[-1] in ("بن", "أبو", "أبي", "أبى") or not _is_spelling_note(word):
            words.append(word)
    return words, text[end:].strip()


@lru_cache(maxsize=1 << 14)
def _is_spelling_note(word: str) -> bool:
    return _SPELLING_NOTE.fullmatch(word) is not None


def parse_heading(words: list[str], text: str) -> list[NamePart]:
    """Return the parts of the name in `words`, and of the nicknames that `text` mentions."""
    parts = parse_name(split_arabic_name(" ".join(words)))
    for nickname in _NICKNAME.findall(text):
        parts += parse_byname(split_arabic_name(nickname))[:1]
    return parts


def format_heading(words: list[str]) -> str:
    """Return the name in `words` up to its first aside, with at most four generations."""
    name = (
        " ".join(words).replace(" أبا ", " أبو ").replace("أبى ", "أبي ").replace(" ابن ", " بن ")
    )
    match = _PLAIN_NAME.match(name)
    generations = (match[0] if match else name).split(" بن ")
    return re.sub(r"(^|مولى )بن ", r"\1ابن ", " بن ".join(generations[:_MAX_GENERATIONS]))


def is_female_name(name: pl.Expr) -> pl.Expr:
    """Return whether the Arabic `name` has a feminine kunya, filiation or nisba."""
    return name.str.contains(
        r"^(?:أم|ابنة|بنت|امرأة|جدة|عمة) |^\w+ (?:\w+ )?(?:بنت|ابنة|مولاة) |^\w+ (?:أم |ال\w+ية\b)"
    )
