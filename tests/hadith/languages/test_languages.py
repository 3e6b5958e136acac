import polars as pl
import pytest

from silsilah.errors import ParameterError
from silsilah.hadith.languages import (
    ARABIC,
    INDONESIAN,
    Name,
    Similarity,
    Token,
    compile_matcher,
    detect_language,
    get_language,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("حدثنا (no. 5) مسدد", "arabic"),
        ('<span class="arabic_text_details" lang="ar">يسروا</span>', "arabic"),
        ("Anas said that they should make things easy for the people.\nعَنْ أنس قال", "arabic"),
        ("Dari Anas, Nabi ﷺ bersabda", "bahasa"),
        ("Narrated Anas: the Prophet (صلى الله عليه وسلم) said to them: be gentle", "english"),
    ],
)
def test_language_detection(text, expected):
    assert pl.select(detect_language(pl.lit(text))).item() == expected


def test_languages_have_aliases_and_unknown_ones_are_refused():
    assert get_language(" Indonesian") is get_language("id") is INDONESIAN
    with pytest.raises(ParameterError, match='"urdu"'):
        get_language("urdu")


def test_patterns_name_kinds_and_groups():
    matcher = compile_matcher("SAID? (TOLD | FROM) [^END PROPHET]{2} $")
    assert matcher.match(bytes([Token.INFORMED_US, Token.WORD, Token.AND]))
    assert not matcher.match(bytes([Token.SAID, Token.FROM, Token.WORD, Token.PROPHET]))
    with pytest.raises(KeyError):
        compile_matcher("SAIDD")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("هشام بن عروة", "هشام بن عروة", Similarity.IDENTICAL),
        ("هشام بن عروة", "هشام", Similarity.SHORT_FORM),
        ("الزهري", "ابن شهاب", Similarity.SHORT_FORM),
        ("هشام الدستوائي", "هشام القردوسي", Similarity.POSSIBLE),
        ("هشام بن عروة", "هشام بن حسان", Similarity.NONE),
    ],
)
def test_name_similarity_is_symmetric(first, second, expected):
    conventions = ARABIC.load_grammar().conventions
    first, second = (Name(conventions, tuple(text.split())) for text in (first, second))
    assert first.compare(second) == second.compare(first) == expected
