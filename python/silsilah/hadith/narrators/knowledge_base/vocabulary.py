"""The words of narrators' names, in Arabic, English and Indonesian. Needs no download."""

import re

import polars as pl

from silsilah.hadith.narrators.knowledge_base.shipped import (
    LATIN_WORDS_PATH,
    WORDS_PATH,
    read_shipped_table,
)
from silsilah.hadith.narrators.names.latin import NameTransliterator
from silsilah.hadith.narrators.names.parts import (
    CLIENT,
    FATHER_OF,
    GOD,
    MOTHER_OF,
    OR,
    SERVANT,
    SON,
    split_arabic_name,
)
from silsilah.hadith.text import Romanization
from silsilah.storage.artifacts import define_artifact

_LINKING_WORDS = {
    **dict.fromkeys(["بن", "ابن"], ("ibn", "bin")),
    **dict.fromkeys(["بنت", "ابنة"], ("bint", "binti")),
    **dict.fromkeys(["أبو", "ابو", "أبا"], ("Abu", "Abu")),
    **dict.fromkeys(["أبي", "ابي", "أبى"], ("Abi", "Abi")),
    **{
        "أم": ("Umm", "Ummu"),
        "مولى": ("mawla", "maula"),
        "ذو": ("Dhu", "Dzu"),
        "ذي": ("Dhi", "Dzi"),
    },
}
_INDONESIAN_WORDS = {
    **dict.fromkeys(["binti", "ibnatu"], "bint"),
    **{
        "ayah": "father of",
        "ibu": "mother of",
        "kakek": "grandfather of",
        "nenek": "grandmother of",
    },
    **{
        "paman": "uncle of",
        "bibi": "aunt of",
        "saudara": "brother of",
        "istri": "wife of",
        "isteri": "wife of",
    },
    **dict.fromkeys(["am", "amm"], "Amm"),
    **{"putri": "daughter of", "anak": "child of", "budak": "slave of"},
}
_ARTICLES = ("al-", "Al ")
_JOINING_RULES = (
    [(r"(^|mawla )ibn ", "${1}Ibn "), (r"\bAbi( ibn|$)", "Ubayy$1")],
    [
        (r"(^|maula )bin ", "${1}Ibnu "),
        (r"\bAbi( bin|$)", "Ubay$1"),
        (r"\b(Abd|Ubaid) Allah", "${1}ullah"),
        (r"\bAbd Al ", "Abdul "),
    ],
)


@define_artifact("name-words", upstream=[WORDS_PATH])
def load_words() -> pl.DataFrame:
    """Return each normalized `word` with its `count`, and its `english` and `indonesian` forms."""
    return read_shipped_table(WORDS_PATH)


@define_artifact("name-transliterator", upstream=[load_words, LATIN_WORDS_PATH])
def load_transliterator() -> NameTransliterator:
    """Return the transliterator from Latin names to the register's Arabic words."""
    word_counts = dict(load_words().select("word", "count").iter_rows())
    return NameTransliterator(word_counts, dict(read_shipped_table(LATIN_WORDS_PATH).iter_rows()))


def romanize_names(names: pl.Series, convention: Romanization) -> pl.Series:
    """Return the unvowelled Arabic `names` in Latin letters, as in "Ma'mar ibn Rashid"."""
    latin_words = dict(load_words().select("word", convention.name.lower()).iter_rows())

    def romanize_token(token: str) -> str:
        if token in _LINKING_WORDS:
            return _LINKING_WORDS[token][convention]
        words = split_arabic_name(token)
        latin = [(latin_words.get(word) or "").capitalize() for word in words]
        has_article = (
            token.startswith("ال") and len("".join(words)) < len(token.replace("ء", "")) - 1
        )
        if words and words[-1] != GOD and (has_article or len(words) > 1):
            latin[-1] = _ARTICLES[convention] + latin[-1]
        return " ".join(latin)

    tokens = names.str.split(" ")
    mapping = {token: romanize_token(token) for token in tokens.explode().drop_nulls().unique()}
    romanized = tokens.list.eval(
        pl.element().replace_strict(mapping, return_dtype=pl.String)
    ).list.join(" ")
    for pattern, replacement in _JOINING_RULES[convention]:
        romanized = romanized.str.replace_all(pattern, replacement)
    return romanized.str.replace_all(" {2,}", " ").str.strip_chars().replace("", None)


def convert_to_english(names: pl.Series) -> pl.Series:
    """Respell Indonesian `names` in English. A word that the vocabulary lacks is kept."""
    english_words = dict(load_words().select("word", "english").iter_rows())
    english_words |= {SON: "ibn", FATHER_OF: "Abu", MOTHER_OF: "Umm", CLIENT: "mawla", OR: "or"}
    transliterator = load_transliterator()

    def convert_token(match: re.Match[str]) -> str:
        token, words = match[0], transliterator.split_name(match[0])
        if token.lower() in _INDONESIAN_WORDS:
            return _INDONESIAN_WORDS[token.lower()]
        if not words:
            return "al-" if token.startswith("A") else ""
        if not all(word in english_words for word in words):
            return token
        spellings = [
            english_words[word] if word in (SON, CLIENT, OR) else english_words[word].capitalize()
            for word in words
        ]
        return (" al-" if words[0] == SERVANT and words[-1] != GOD else " ").join(spellings)

    mapping = {
        name: re.sub(r"[A-Za-z'`]+", convert_token, name) for name in names.drop_nulls().unique()
    }
    converted = names.replace(mapping).str.replace_all("al- +", "al-").str.replace(r"^ibn ", "Ibn ")
    return (
        converted.str.replace_all(r"\bAbd (?:al-)?(\w)", "Abd al-$1")
        .str.replace_all("al-Allah", "Allah")
        .str.replace_all("ibn Abu ", "ibn Abi ")
    )
