"""Token kinds, and regular expressions over them.

A text is lexed into one byte for each token. Patterns name the kinds, as in
`"SAID? (TOLD_US | FROM) $"`, and `compile_pattern` translates them to ordinary regular expressions.
"""

import re
from enum import IntEnum, auto
from functools import cache

import numpy as np
from numpy.typing import NDArray

type TokenArray = NDArray[np.uint8]
type Mask = NDArray[np.bool_]


class Token(IntEnum):
    """The kind of a word or phrase. Values are printable ASCII, so a sequence is a valid string."""

    END = ord(" ")  # the boundary between two texts

    # Terms of transmission.
    TOLD_US = auto()  # حدثنا
    INFORMED_US = auto()  # أخبرنا
    TOLD_HIM = auto()  # حدثه, which follows its subject
    INFORMED_HIM = auto()  # أخبره
    RELATES = auto()  # يحدث
    FROM = auto()  # عن
    HEARD = auto()  # سمعت
    READ_TO = auto()  # قرأت على, قراءة عليه
    LICENSED = auto()  # إجازة
    WROTE_TO = auto()  # كتب إلي
    FOUND_IN_WRITING = auto()  # وجدت في كتاب
    REACHED = auto()  # بلغه
    ASKED = auto()  # سألت, and other verbs of meeting
    SAID = auto()  # قال
    BOTH_SAID = auto()  # قالا, قالوا
    THEN_SAID = auto()  # فقال
    THAT = auto()  # أن
    THAT_HE = auto()  # أنه
    CITED = auto()  # رواه, تابعه
    BY_WAY_OF = auto()  # من طريق

    # Words that structure an isnad.
    AND = auto()
    OR = auto()
    LIST_SEPARATOR = auto()  # only a comma between two bracketed names
    SWITCH = auto()  # ح
    ALL_OF_THEM = auto()  # كلهم
    BOTH_OF_THEM = auto()  # كلاهما
    THAT_IS = auto()  # يعني
    WORDING = auto()  # واللفظ لـ
    SAME_ISNAD = auto()  # بهذا الإسناد
    BOTH_ISNADS = auto()  # بالإسنادين
    SAME_MATN = auto()  # نحوه
    THAT_REPORT = auto()  # بذلك
    REMARK = auto()  # وفي الباب, تفرد به: opens a compiler's remark
    OMITTED = auto()  # لم يذكر
    NOT_RAISED = auto()  # لم يرفعه
    OTHERS = auto()  # وغيره
    PROPHET = auto()
    FILLER = auto()  # an honorific, or any other words that the parser ignores

    # Parts of names, and other words. Between two mentions they all count as WORD.
    WORD = auto()
    GIVEN_NAME = auto()
    BYNAME = auto()  # الأعمش
    INFERRED_NAME = auto()  # an unlisted word in a position that only a name can have
    NISBA = auto()  # البصري
    LEADING_NISBA = auto()  # a nisba that opens a name
    DEFINITE_NOUN = auto()  # any other word with the article
    BIN = auto()  # بن
    IBN = auto()  # ابن
    KUNYA = auto()  # أبو, أم
    ABI = auto()  # أبي: part of a kunya, or "my father"
    ABD = auto()
    DHU = auto()  # ذو
    ALLAH = auto()
    ASSOCIATE = auto()  # مولى, صاحب
    TO = auto()  # the preposition لـ
    PEOPLE = auto()  # أهل, بني
    RELATIVE = auto()  # أبيه
    UNNAMED = auto()  # رجل
    WHOEVER = auto()  # من as a pronoun
    AMONG = auto()  # من as a preposition
    STOP_WORD = auto()  # never part of a name
    VERB = auto()  # has the form of a verb
    ARTICLE = auto()  # al, written as a separate word
    TWO_SONS = auto()
    OPEN_BRACKET = auto()
    CLOSE_BRACKET = auto()

    # Kinds that a language's context rules replace.
    NAME_OR_PARTICLE = auto()  # علي is Ali or "on"
    ANA = auto()  # أنا is "I" or short for أخبرنا
    ABNA = auto()  # ابنا is "the two sons of" or short for أنبأنا
    SPLIT_NAME = auto()  # ما لك is "what is it to you", or Malik misprinted
    TITLE = auto()  # الشيخ, الحافظ
    CIRCUMSTANCE = auto()  # ببغداد, إملاء: opens the place, date or manner of a hearing
    BLESSING = auto()
    FULL_STOP = auto()

    CONTINUATION = auto()  # a word of a phrase after its first; the lexer removes it


_GROUPS = {
    "TOLD": "TOLD_US INFORMED_US",
    "RECEIVED": "TOLD READ_TO LICENSED WROTE_TO FOUND_IN_WRITING",
    "POSTPOSED": "TOLD_HIM INFORMED_HIM",
    "TERM": "TOLD FROM HEARD",
    "SPEECH": "SAID THEN_SAID BOTH_SAID",
    "BACK_REFERENCE": "SAME_ISNAD BOTH_ISNADS SAME_MATN",
    "NAME": "GIVEN_NAME INFERRED_NAME",
    "LABEL": "BYNAME NISBA DEFINITE_NOUN",
    "SON": "BIN IBN",
    "FATHER_OF": "KUNYA ABI",
}
"""Names for sets of kinds, which patterns may use like the name of a kind."""


@cache
def parse_kinds(names: str) -> frozenset[Token]:
    """Return the kinds that a space-separated list of kinds and groups stands for."""
    return frozenset().union(
        *(
            parse_kinds(_GROUPS[name]) if name in _GROUPS else {Token[name]}
            for name in names.split()
        )
    )


@cache
def compile_pattern(pattern: str) -> str:
    """Translate a pattern over kinds to a regular expression that Polars and `re` both accept.

    The syntax is that of regular expressions, with kinds and groups of kinds in place of
    characters. Spaces are ignored, and parentheses do not capture.
    """

    def translate(match: re.Match[str]) -> str:
        negation, names = match[1] or "", match[2] or match[3]
        return f"[{negation}{''.join(f'\\x{kind:02x}' for kind in sorted(parse_kinds(names)))}]"

    translated = re.sub(r"\[(\^?)([A-Z_\s]+)\]|([A-Z_]+)", translate, pattern)
    return re.sub(r"\((?!\?)", "(?:", "".join(translated.split()))


def compile_matcher(pattern: str) -> re.Pattern[bytes]:
    """Compile a pattern over kinds for matching in Python."""
    return re.compile(compile_pattern(pattern).encode())


@cache
def _build_membership_table(names: str) -> Mask:
    table = np.zeros(256, np.bool_)
    table[list(parse_kinds(names))] = True
    return table


def is_any_of(tokens: TokenArray, names: str) -> Mask:
    """Return which of `tokens` have one of the kinds in the space-separated list `names`."""
    return _build_membership_table(names).take(tokens)


class Selection:
    """The tokens of some kinds in a sequence, for a rule that reclassifies them by context."""

    def __init__(self, tokens: TokenArray, names: str) -> None:
        self._tokens = tokens
        kinds = parse_kinds(names)
        mask = tokens == min(kinds).value if len(kinds) == 1 else is_any_of(tokens, names)
        self.indices = np.flatnonzero(mask)
        self._neighbours: dict[int, TokenArray] = {}

    def has(self, offset: int, names: str) -> Mask:
        """Test the token at `offset` from each selected token."""
        if offset not in self._neighbours:
            self._neighbours[offset] = self._tokens.take(self.indices + offset, mode="clip")
        return is_any_of(self._neighbours[offset], names)

    def follows(self, names: str) -> Mask:
        """Test the token before each selected token."""
        return self.has(-1, names)

    def precedes(self, names: str) -> Mask:
        """Test the token after each selected token."""
        return self.has(1, names)

    def has_within(self, offsets: range, names: str) -> Mask:
        """Test the tokens at `offsets`, which lead away from each token, up to its text's end."""
        window = self._tokens.take(self.indices[:, None] + np.array(offsets), mode="clip")
        is_same_text = ~np.logical_or.accumulate(window == Token.END.value, axis=1)
        matches: Mask = (is_any_of(window, names) & is_same_text).any(axis=1)
        return matches

    def assign(self, kind: Token, where: Mask, otherwise: Token | None = None) -> None:
        """Change the kind of the selected tokens."""
        if otherwise is not None:
            self._tokens[self.indices] = otherwise
        self._tokens[self.indices[where]] = kind
