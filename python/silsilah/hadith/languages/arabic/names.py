"""The syntax of an Arabic name, and the name that a mention spells."""

import re
from collections.abc import Sequence

from silsilah.hadith.languages.arabic.conventions import CONVENTIONS
from silsilah.hadith.languages.arabic.spelling import RELATIONS, USUAL_FORMS, spell_word
from silsilah.hadith.languages.grammar import NameReading
from silsilah.hadith.languages.names import COMPANION_RELATION, Name, NameKind
from silsilah.hadith.languages.tokens import Token, compile_matcher, parse_kinds

# عبد الله, أبو هريرة, ذو الجوشن, عبيد الله, الأعمش
_UNIT = """(
    FATHER_OF? ABD [ALLAH LABEL NAME WORD VERB]
    | DHU [LABEL NAME WORD VERB]
    | [FATHER_OF ABD] (NAME ALLAH? | [LABEL LEADING_NISBA])
    | NAME ALLAH?
    | [BYNAME LEADING_NISBA]
)"""
# بن عمر, ابن أخي الزهري. Any word is a name after "son of".
_PARENT = f"""(
    SON+ ([ASSOCIATE RELATIVE] SON? | TO)?
    (
        {_UNIT} | [DEFINITE_NOUN NISBA]
        | [FATHER_OF ABD]? (
            AND? [WORD VERB] | AND INFERRED_NAME | [STOP_WORD PEOPLE UNNAMED SAID]
        )
        | [ABI ABD RELATIVE]
    )
)"""
_SUFFIX = f"""(
    {_PARENT} | [LABEL LEADING_NISBA] | DHU [LABEL NAME WORD VERB]
    | FATHER_OF (ABD [ALLAH LABEL GIVEN_NAME] | [NAME LABEL LEADING_NISBA])
)"""
_NAME = f"""(
    ([BYNAME LEADING_NISBA] {_UNIT} {_PARENT} | {_UNIT} | FATHER_OF? {_PARENT}) {_SUFFIX}*
)"""
_KUNYA = "(FATHER_OF ([NAME LABEL LEADING_NISBA] ALLAH? | ABD [ALLAH LABEL GIVEN_NAME]) NISBA?)"
# أبو عبد الله نافع مولى ابن عمر
_FULL_NAME = f"""(
    {_KUNYA}{{0,2}} {_NAME}
    (
        FILLER? ASSOCIATE [TO PEOPLE]?
        ({_NAME} | [DEFINITE_NOUN NISBA WORD] | AND [WORD INFERRED_NAME])
    )?
    NISBA*
)"""
# رجل من أهل الشام, من سمع النبي
_UNNAMED_PERSON = """(
    UNNAMED (
        AMONG? [PEOPLE UNNAMED] ([PROPHET GIVEN_NAME WORD LABEL VERB] | ABD [^END])
        | [UNNAMED PROPHET] PROPHET?
        | [AMONG TO] RELATIVE
        | AMONG [DEFINITE_NOUN NISBA WORD VERB GIVEN_NAME]
    )?
    | WHOEVER ([HEARD ASKED] PROPHET | POSTPOSED | STOP_WORD VERB | [WORD VERB] STOP_WORD PROPHET)?
)"""
_DESCRIPTION = """(
    UNNAMED AMONG (PEOPLE [GIVEN_NAME WORD DEFINITE_NOUN NISBA VERB] | [DEFINITE_NOUN NISBA WORD])
)"""
MENTION_PATTERN = f"""
    ([ASSOCIATE UNNAMED] STOP_WORD? | {_UNNAMED_PERSON}) THAT_IS {_FULL_NAME}
    | (ASSOCIATE | IBN ASSOCIATE?) TO {_NAME} | KUNYA PEOPLE TO {_NAME}
    | ((ASSOCIATE? RELATIVE)? {_FULL_NAME} {_DESCRIPTION}? | RELATIVE | ABI | ASSOCIATE {_NAME})
      (FILLER* THAT_IS {_FULL_NAME}){{0,2}}
    | {_UNNAMED_PERSON}
"""
"""Its four alternatives: a man called A; a client of A's; a name with its glosses; nobody named."""

_GLOSS_PART = compile_matcher("[^THAT_IS]+")
_ANONYMOUS = compile_matcher(
    "[UNNAMED WHOEVER] | (ASSOCIATE | IBN ASSOCIATE?) TO | KUNYA PEOPLE TO"
)
_DESCRIPTION_OPENING = bytes([Token.UNNAMED, Token.AMONG])
_TRAILING_KINDS = bytes([Token.FILLER, Token.AND])
_PLACEHOLDER_KINDS = parse_kinds("UNNAMED WHOEVER ASSOCIATE")
_INFERRED_KINDS = parse_kinds("INFERRED_NAME LEADING_NISBA")
_CONFIRMING_KINDS = parse_kinds("SON ASSOCIATE NISBA FATHER_OF")
_STRUCTURAL_KINDS = parse_kinds("AND FATHER_OF ABD DHU ALLAH FILLER TO")
_KUNYA_KINDS = parse_kinds("FATHER_OF")
_SAW_THE_PROPHET = re.compile(
    "(?:اصحاب|صحب|سمع|ازواج|صحابة|صاحب|خدم|راي|شهد) (?:النبي|رسول|محمد)|الصحابة"
)
_MOTHER_OF_THE_BELIEVERS = "أم المؤمنين"


def _build_units(words: Sequence[str], kinds: bytes) -> list[str]:
    """Spell the words, and join each prefix such as "Abu" or "Abd" to the word after it."""
    units: list[str] = []
    prefix = ""
    for word, kind in zip(words, kinds, strict=True):
        if kind not in _STRUCTURAL_KINDS:
            if prefix:
                units.append(prefix + (word if prefix.endswith("و") else spell_word(word)))
                prefix = ""
            else:
                units.append(spell_word(word))
        elif kind == Token.AND:
            prefix += "و"
        elif kind in _KUNYA_KINDS and not prefix.startswith("أ"):
            prefix = "أم " if word == "ام" else "أبو "
        elif kind == Token.ABD and not prefix.endswith("عبد "):
            prefix += "عبد "
        elif kind == Token.DHU:
            prefix += "ذي " if units and units[-1] in CONVENTIONS.son_words else "ذو "
        elif kind == Token.ALLAH and units and not prefix:
            units[-1] += " الله"
        elif kind not in (Token.FILLER, Token.TO):
            units.append(prefix + spell_word(word))
            prefix = ""
    if prefix:
        units.append("أبي" if prefix == "أبو " else prefix.strip())
    if Token.IBN in kinds:
        units = ["أخي" if unit == "أخو" else unit for unit in units]
    return [USUAL_FORMS.get(unit, unit) for unit in units] if len(units) > 1 else units


def _read_anonymous(words: Sequence[str], kinds: bytes) -> Name:
    words = [
        "النبي" if kind == Token.PROPHET else word for word, kind in zip(words, kinds, strict=True)
    ]
    relation = COMPANION_RELATION if _SAW_THE_PROPHET.search(" ".join(words)) else None
    text = " ".join(map(spell_word, words)).replace(" ل ", " ل")
    # A phrase of the lexicon is represented by its first word.
    text = re.sub(r"^غير\b", "غير واحد", text)
    return Name(CONVENTIONS, (text,), NameKind.UNNAMED, relation)


def read_name(words: Sequence[str], kinds: bytes) -> NameReading:
    """Build the name that the normalized `words` of one mention spell."""
    first_kind = kinds[0]
    head_stop = len(kinds)
    glosses: list[tuple[int, int]] = []
    if Token.THAT_IS in kinds:
        (_, head_stop), *glosses = (part.span() for part in _GLOSS_PART.finditer(kinds))
    if glosses and (
        first_kind in _PLACEHOLDER_KINDS or _is_alternative_kunya(kinds, glosses[0][0])
    ):
        start, stop = glosses[0]
        name, _, length = read_name(words[start:stop], kinds[start:stop])
        return name, start, start + length
    stop = len(kinds[:head_stop].rstrip(_TRAILING_KINDS))
    # "A, a man of the Ansar"
    is_described = first_kind != Token.UNNAMED and _DESCRIPTION_OPENING in kinds
    if is_described:
        stop = kinds.index(_DESCRIPTION_OPENING)
    if _ANONYMOUS.match(kinds):
        return _read_anonymous(words[:stop], kinds[:stop]), 0, stop

    start, relation = 0, None
    if first_kind == Token.RELATIVE or (first_kind == Token.ABI and stop == 1):
        start, relation = 1, RELATIONS.get(words[0], "father")
    elif first_kind == Token.ASSOCIATE and kinds[1] == Token.RELATIVE:
        start = 2
    units = _build_units(words[start:stop], kinds[start:stop])
    for gloss_start, gloss_stop in glosses:
        gloss_kinds = kinds[gloss_start:gloss_stop].rstrip(_TRAILING_KINDS)
        gloss = _build_units(words[gloss_start : gloss_start + len(gloss_kinds)], gloss_kinds)
        units = CONVENTIONS.merge_gloss(units, gloss)
    if _MOTHER_OF_THE_BELIEVERS in units:
        units.remove(_MOTHER_OF_THE_BELIEVERS)
        if not units:
            title = (_MOTHER_OF_THE_BELIEVERS,)
            return Name(CONVENTIONS, title, NameKind.UNNAMED, COMPANION_RELATION), 0, stop
    if not units:
        return Name(CONVENTIONS, (), NameKind.RELATIVE, relation or "father"), 0, stop
    is_certain = (
        first_kind not in _INFERRED_KINDS or is_described or not _CONFIRMING_KINDS.isdisjoint(kinds)
    )
    name = Name(
        CONVENTIONS,
        CONVENTIONS.standardize_units(units),
        NameKind.NAMED,
        relation,
        is_certain,
        is_certain or first_kind == Token.LEADING_NISBA or len(units) == 1,
        "ابني" in words or "ابنا" in words,
    )
    return name, 0, stop


_ALTERNATIVE_KUNYA = compile_matcher(f"{_KUNYA} THAT_IS (?={_KUNYA} [NAME BYNAME ABD])")


def _is_alternative_kunya(kinds: bytes, gloss_start: int) -> bool:
    """Match "Abu A, or it is said Abu B, C son of D", in which the gloss is the whole name."""
    match = _ALTERNATIVE_KUNYA.match(kinds)
    return match is not None and match.end() == gloss_start
