"""The phonetic key: what remains of a word when the sounds that writers confuse are merged."""

import re

from silsilah.hadith.text.transliteration import LATIN_LETTERS

# Each group of Arabic letters is one sound in the key. The first letter stands for the group.
_SOUND_GROUPS = ("سصثش", "تط", "دضظذ", "كق", "هح")
_REPRESENTATIVES = {letter: group[0] for group in _SOUND_GROUPS for letter in group[1:]}
_ARABIC_TABLE = str.maketrans({**_REPRESENTATIVES, **dict.fromkeys("اويع")})
# A digraph has the sound of the first letter that it spells: "th" is ث before it is ط.
_LATIN_SOUNDS = {
    spelling: LATIN_LETTERS[_REPRESENTATIVES.get(letter, letter)][0]
    for letter, spellings in reversed(LATIN_LETTERS.items())
    for spelling in spellings
    if len(spelling) > 1 or letter == "ق"
} | {"z": "d", "kh": "h", "gh": "g", "gl": "g", "ngk": "nk", "o": "a"}
_LATIN_SOUND = re.compile("|".join(sorted(_LATIN_SOUNDS, key=len, reverse=True)))
_APOSTROPHE = re.compile("['`\"‘’ʿʾ]")
_REPEATED_LETTER = re.compile(r"([a-z])\1+")


def compute_phonetic_key(word: str) -> str:
    """Return the key of a non-empty Arabic `word` at `ArabicLevel.LOOSE`.

    Long vowels are dropped after the first letter, so Sa'd and Sa'id share a key. It finds
    candidates, and never decides who someone is.
    """
    return word[0].replace("ع", "ا") + word[1:].removesuffix("ه").translate(_ARABIC_TABLE)


def merge_latin_sounds(text: str) -> str:
    """Merge the same sounds in lower-case Latin `text`: tsiqoh and thiqah both give "sikah"."""
    merged = _LATIN_SOUND.sub(lambda match: _LATIN_SOUNDS[match[0]], _APOSTROPHE.sub("", text))
    return _REPEATED_LETTER.sub(r"\1", merged)
