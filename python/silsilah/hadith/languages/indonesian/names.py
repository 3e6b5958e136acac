"""Indonesian transliterations of names, and their standard spelling."""

import re
from collections.abc import Sequence
from functools import lru_cache

from silsilah.hadith.languages.grammar import NameReading
from silsilah.hadith.languages.indonesian.conventions import CONVENTIONS, RELATIVES
from silsilah.hadith.languages.names import COMPANION_RELATION, Name, NameKind
from silsilah.hadith.languages.tokens import Token, compile_matcher, parse_kinds

RELATIONS = {
    stem + owner: relation
    for relation, stems in RELATIVES.items()
    for stem in stems.split()
    for owner in ("nya", "ku", "mu")
}
UNNAMED_WORDS = "seorang seseorang orang beberapa sebagian salah laki lelaki sahabat para sejumlah"
ARTICLES = "al el an ar as asy ash at ats ath ad adz adh adl az azh"

_STEMS = {stem: relation for relation, stems in RELATIVES.items() for stem in stems.split()}
_UNNAMED = frozenset(
    [
        *UNNAMED_WORDS.split(),
        *["dua", "wanita", "fulan", "yang", "perawi", "utusan", "syaikh", "syeikh"],
    ]
)
_ARTICLES = frozenset(ARTICLES.split())
_LINKING_WORDS = dict.fromkeys(
    ("bin", "ibnu", "ibn", "ibni", "ibnul", "bn", "putra", "anak", "anaknya", "keduanya"), "bin"
)
_LINKING_WORDS |= dict.fromkeys(("binti", "bintu", "bint"), "binti")
_LINKING_WORDS |= dict.fromkeys(
    ("maula", "budak", "budaknya", "maulanya", "mantan", "bekas", "pelayan", "sekretaris"), "maula"
)
_KUNYA = dict.fromkeys(("abu", "abi", "aba", "abul", "abil"), "Abu ")
_KUNYA |= dict.fromkeys(("ummu", "ummi", "umu", "umm"), "Ummu ")
_SKIPPED = frozenset({"dan", "dia", "ia", "adalah", "dari"})

# Spellings that the rules below would merge, each with the variants that they do not cover.
_STANDARD = """
Abbad Abbas Affan A'masy A'la A'raj Ammar Amru=amr Asy'ari Asy'ats Athiyah Auza'i Awwam Ayyasy Ayyub
Bakar=bakr Basysyar=basyar=basyyar Daud=dawud Dhahhak=dhahak Fadhl=fadhal Hajjaj Hammad Hammam
Hannad Isma'il Ishaq=ishak Ja'far Jundub=jundab Ka'ab=kab Khaththab=khathab=khatthab=khattab
Laits=laist Lahi'ah Ma'mar Ma'n Ma'qil Mas'ud Mis'ar Mu'adz Mu'awiyah Mu'tamir Mughaffal Muhammad
Musaddad Musayyab=musayib Mush'ab Muth'im Mutsanna Nadhr=nadhar Nafi' Nashr=nashar Nu'aim Nu'man
Rabi' Rabi'ah Rafi' Razzaq=razak Sa'ad Sa'id Sa'idi Sahl=sahal Shiddiq Sya'bi Syaddad Syu'aib
Syu'bah Tsa'labah Ubay=ubai Ulayyah Umayyah Wahb=wahab Wahhab Waki' Waqqash Ya'la Ya'qub
Zakariya=zakaria Zurai' Aisyah=aisah Hurairah=hurayrah Khabbab Utsman=usman Yahya Sufyan=sofyan
Thawus=thaus
"""


def _simplify_vowels(word: str) -> str:
    word = word.replace("o", "a").replace("dl", "dh")
    return re.sub(r"([aiu])\1+", r"\1", re.sub("(?<=[^aiu])iy+u?$", "i", word))


def _collapse_doubles(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


_SPELLING = {
    _collapse_doubles(_simplify_vowels(variant.lower().replace("'", ""))): entry.split("=")[0]
    for entry in _STANDARD.split()
    for variant in entry.split("=")
} | {"wahab": "Wahb", "hamam": "Hammam", "amar": "Ammar", "ala": "Ala"}
_LISTED_PEOPLE = CONVENTIONS.companions + CONVENTIONS.namesakes + CONVENTIONS.aliases
_KNOWN_NAMES = {*_SPELLING.values(), *re.findall(r"[A-Z][\w']+", _LISTED_PEOPLE)}


@lru_cache(1 << 15)
def _spell_word(word: str) -> str:
    word = _simplify_vowels(word)
    return _SPELLING.get(_collapse_doubles(word), word.capitalize())


def _spell_theophoric_name(word: str) -> str:
    """Spell "Abd" together with the divine name `word` that follows it."""
    if word in ("lah", "allah", "llah", "ah"):
        return "Abdullah"
    name = {"wahab": "Wahhab", "ala": "A'la"}.get(_collapse_doubles(word)) or _spell_word(word)
    if name.startswith(("R", "S")):
        return f"Abdu{'sh' if name.startswith('Sh') else name[0].lower()}{name.lower()}"
    return f"Abdul {name}"


_ABD = re.compile("abd(?:[ui](?:sh(?=sh)|sh$|l(?!ah$)|r(?=r|$)|s(?=s|$))?)?(.*)")


def _build_units(words: list[str]) -> list[str]:
    units: list[str] = []
    prefix, follows_abd = "", False
    for word in " ".join(words).replace("ibnuu", "ibnu u").replace("ibnua", "ibnu a").split():
        if (word in _ARTICLES and not (word == "ash" and word == words[-1])) or word in _SKIPPED:
            continue
        if word in _LINKING_WORDS:
            units += (
                [prefix.strip()] * bool(prefix) + ["Abd"] * follows_abd + [_LINKING_WORDS[word]]
            )
            prefix, follows_abd = "", False
            continue
        if word in _KUNYA:
            prefix = _KUNYA[word]
            continue
        compound = (
            _ABD.fullmatch(_simplify_vowels(word)) if word not in ("abdah", "abdan") else None
        )
        if compound and not compound[1]:
            follows_abd = True
            continue
        if compound or follows_abd:
            unit = _spell_theophoric_name(compound[1] if compound else _simplify_vowels(word))
        else:
            unit = "Ubaidullah" if re.match("ubaid[ui]l+[ao]h", word) else _spell_word(word)
        units.append(prefix + unit)
        prefix, follows_abd = "", False
    return ["Ubay" if unit == "Abu" else unit for unit in units] + ["Abd"] * follows_abd


_GLOSS_PART = compile_matcher("(OPEN_BRACKET THAT_IS | [^THAT_IS])+")
_SUFFIX_AFTER_BRACKET = compile_matcher("CLOSE_BRACKET FILLER* [ASSOCIATE TWO_SONS]")
_PUNCTUATION = parse_kinds("OPEN_BRACKET CLOSE_BRACKET FILLER")
_POSSESSIVE_SUFFIXES = ("nya", "ku")


def _find_written_span(kinds: bytes, head: list[int]) -> tuple[int, int]:
    """What follows the closing bracket is part of the name, but not of the written form."""
    suffix = _SUFFIX_AFTER_BRACKET.search(kinds)
    closing = kinds.rfind(Token.CLOSE_BRACKET, 0, suffix.start() + 1 if suffix else head[-1] + 2)
    written = [index for index in head if index < closing] or head
    opening = kinds.rfind(Token.OPEN_BRACKET, 0, written[-1])
    return next(index for index in written if index > opening), written[-1] + 1


def read_name(words: Sequence[str], kinds: bytes) -> NameReading:
    """Build the name that the normalized `words` of one mention spell."""
    words = [word.lower() for word in words]
    parts = (
        [index for index in range(*part.span()) if kinds[index] not in _PUNCTUATION]
        for part in _GLOSS_PART.finditer(kinds)
    )
    head, *glosses = filter(None, parts)
    span = _find_written_span(kinds, head)
    head_words = [words[index] for index in head]
    relation = RELATIONS.get(head_words[0])
    has_owner = head_words[-1].endswith(_POSSESSIVE_SUFFIXES) or head_words[1:] in ([], ["mereka"])
    if relation is None and has_owner:
        relation = _STEMS.get(head_words[0])
        head_words = head_words[:1] if relation else head_words
    is_unnamed = head_words[0] in _UNNAMED or (
        not relation and head_words[0].endswith(_POSSESSIVE_SUFFIXES)
    )
    units = [] if is_unnamed else _build_units(head_words[bool(relation) :])
    for gloss in glosses:
        units = CONVENTIONS.merge_gloss(units, _build_units([words[index] for index in gloss]))
    if units:
        is_known = len(units) > 1 or " " in units[0] or units[0] in _KNOWN_NAMES
        name = Name(
            CONVENTIONS,
            CONVENTIONS.standardize_units(units),
            relation=relation,
            is_certain=is_known or Token.OPEN_BRACKET in kinds,
            has_shared_father=Token.TWO_SONS in kinds,
        )
        return name, *span
    if relation:
        return Name(CONVENTIONS, (), NameKind.RELATIVE, relation), *span
    phrase = " ".join(head_words).replace("laki laki", "laki-laki")
    is_companion = re.search("sh?ahabat(?! kami|ku|nya)", phrase) or Token.PROPHET in kinds
    relation = COMPANION_RELATION if is_companion else None
    return Name(CONVENTIONS, (phrase,), NameKind.UNNAMED, relation), *span
