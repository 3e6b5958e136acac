"""Normalizing Arabic words, splitting off their prefixes, and classifying them by form."""

import polars as pl

from silsilah.hadith.languages.arabic.lexicon import LEXICON
from silsilah.hadith.languages.arabic.spelling import GIVEN_NAMES, UBAYY
from silsilah.hadith.languages.tokens import Token
from silsilah.hadith.text import normalize_arabic_words

_LETTER_VARIANTS = {"ا": "[اأإآٱ]", "ي": "[يىیے]", "ه": "[هہھ]", "ك": "[كک]", "_": r"[\s،,:(]"}


def _allow_vowels(stems: str) -> str:
    """Build a regex for `stems` in any spelling. "_" stands for the edge of a word."""
    marks = "[\u0640\u064b-\u0655\u0670]*"
    return "|".join(
        marks.join(_LETTER_VARIANTS.get(letter, letter) for letter in stem)
        for stem in stems.split()
    )


# A further chain, a second source or a compiler's remark contains one of these. The last three
# name the Prophet only to describe a narrator.
_CHAIN_STEMS = """
حدث خبر نبا ثنا _نا_ _عن_ وعن_ سمع _ح_ _روا _روي ورو يرو تابع زاد رفع يذكر الباب تفرد سال قرات
قال_ابو هذا_حديث زوج_النبي صحاب_النبي صحاب_رسول
"""
_PROPHET_STEMS = "النبي رسول_الله"
_NEXT_WORD = "[^ء-ي]*[ء-ي][^ \n\u00a0،]*"
_BLESSING = f"[^ء-ي]*(?:{_allow_vowels('صلي_الله_عليه_وسلم')})"
_WORDS_AFTER_PROPHET = 5
"""Enough for "he said" and for a back reference such as "with the like of it"."""
REACH_PATTERN = (
    f"(?s)^(?:.*(?:{_allow_vowels(_CHAIN_STEMS)}))?.*?"
    f"(?:(?:{_allow_vowels(_PROPHET_STEMS)})(?:{_BLESSING})?(?:{_NEXT_WORD}){{0,{_WORDS_AFTER_PROPHET}}}|$)"
)
"""A chain reaches to the first mention of the Prophet after the last term of transmission."""

_NAME_FORMS = GIVEN_NAMES | {name + "ا" for name in GIVEN_NAMES}
_KNOWN_NAMES = pl.Series(sorted(_NAME_FORMS | {UBAYY})).implode()
_NAME_OPENINGS = pl.Series(sorted(GIVEN_NAMES | {"ابن", "ابي", "ام", "عبد", "ابيه"})).implode()
_UNSPLIT_WORDS = pl.Series(
    sorted(_NAME_FORMS | {word for phrase in LEXICON for word in phrase})
).implode()


def normalize_words(words: pl.DataFrame) -> pl.DataFrame:
    """Normalize the words, and split "and", "to" and "Abd" from the words they are joined to."""
    raw, word = pl.col("raw"), pl.col("word")
    # Only its vowels distinguish the name Ubayy from "my father".
    is_ubayy = (word == "ابي") & raw.str.contains("ّ|^.ُ")
    words = words.with_columns(raw=word, word=normalize_arabic_words(word)).with_columns(
        word=pl.when(is_ubayy)
        .then(pl.lit(UBAYY))
        .when(word == "صلي الله عليه وسلم")
        .then(pl.lit("صلعم"))
        .otherwise(word),
        may_split=word.str.contains("^(?:و..|ل.|عبدال..|عمن$)") & ~word.is_in(_UNSPLIT_WORDS),
    )
    rest = word.str.slice(1)
    prefixed = _split_prefix(words.filter("may_split"), word.str.starts_with("و"), "و", rest)
    # After "to" the article loses its alif.
    name = pl.when(rest.is_in(_NAME_OPENINGS)).then(rest).otherwise(rest.str.replace("^ل", "ال"))
    is_addressee = name.is_in(_NAME_OPENINGS) | rest.str.starts_with("عبدال")
    has_preposition = word.str.starts_with("ل") & is_addressee & ~word.is_in(_UNSPLIT_WORDS)
    prefixed = _split_prefix(prefixed, has_preposition, "ل", name)
    prefixed = _split_prefix(prefixed, word.str.contains("^عبدال.."), "عبد", word.str.slice(3))
    prefixed = _split_prefix(prefixed, word == "عمن", "ع", rest)
    return pl.concat([words.filter(~pl.col("may_split")), prefixed]).drop("raw", "may_split")


def _split_prefix(
    words: pl.DataFrame, condition: pl.Expr, prefix: str, rest: pl.Expr
) -> pl.DataFrame:
    """Replace each word that meets `condition` by `prefix` with its vowel marks, and `rest`."""
    mask = words.select(condition).to_series()
    if not mask.any():
        return words
    raw, width = pl.col("raw"), pl.col("width")
    prefix_pattern = rf"^(?:[\pMـ]*[^\pM]){{{len(prefix)}}}[\pMـ]*"
    joined = words.filter(mask).with_columns(
        width=raw.str.extract(prefix_pattern, 0).str.len_chars().cast(pl.Int32).fill_null(1)
    )
    boundary = pl.col("start") + width
    prefixes = joined.with_columns(end=boundary, word=pl.lit(prefix))
    rests = joined.with_columns(start=boundary, word=rest, raw=raw.str.slice(width))
    return pl.concat([words.filter(~mask), prefixes.drop("width"), rests.drop("width")])


def classify_word(word: pl.Expr) -> pl.Expr:
    """Return the kind of a word that the lexicon does not list."""
    is_known, has_article = word.is_in(_KNOWN_NAMES), word.str.contains("^ال..")
    return (
        pl.when(is_known)
        .then(pl.when(has_article).then(Token.BYNAME.value).otherwise(Token.GIVEN_NAME.value))
        .when(word.str.contains("^ال..+ي$"))
        .then(Token.NISBA.value)
        .when(has_article)
        .then(Token.DEFINITE_NOUN.value)
        .when(word.str.contains("^(?:[يف]...+|بال.+|..+(?:ت|ها|هم|نا|وا))$"))
        .then(Token.VERB.value)
        .otherwise(Token.WORD.value)
    )
