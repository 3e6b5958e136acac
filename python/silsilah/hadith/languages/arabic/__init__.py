"""The grammar of Arabic isnads."""

from silsilah.hadith.languages.arabic.context import CONTEXT_RULES
from silsilah.hadith.languages.arabic.conventions import CONVENTIONS
from silsilah.hadith.languages.arabic.lexicon import LEXICON
from silsilah.hadith.languages.arabic.names import MENTION_PATTERN, read_name
from silsilah.hadith.languages.arabic.words import REACH_PATTERN, classify_word, normalize_words
from silsilah.hadith.languages.grammar import Grammar

GRAMMAR = Grammar(
    letters="[\u0621-\u065f\u0670-\u06d3\u06d5\ufb50-\ufd3d\ufdf2\ufe70-\ufefc]",
    signs="\ufdfa",
    reach_pattern=REACH_PATTERN,
    normalize_words=normalize_words,
    lexicon=LEXICON,
    classify_word=classify_word,
    context_rules=CONTEXT_RULES,
    mention_pattern=MENTION_PATTERN,
    closing_pattern="""
        FILLER* [POSTPOSED RELATES]? ([FROM RELATES] PROPHET FILLER*)?
        (THAT_HE? [SAID BOTH_SAID] (?!PROPHET))?
    """,
    read_name=read_name,
    conventions=CONVENTIONS,
)
