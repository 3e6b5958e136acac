import random

import polars as pl
import pytest

from silsilah.hadith.text import (
    ArabicLevel,
    clean_paste,
    mask_markup,
    normalize_arabic,
    normalize_arabic_string,
    normalize_arabic_words,
    normalize_latin,
)


def apply_expression(function, *values):
    return pl.select(function(pl.lit(pl.Series(values)))).to_series().to_list()


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("unvowelled", "إسحاق يحيى عائشة عطاء أبي هريرة صلى الله عليه وسلم"),
        ("standard", "اسحاق يحيي عائشة عطاء ابي هريرة صلي الله عليه وسلم"),
        ("loose", "اسحاق يحيي عايشه عطا ابي هريره صلي الله عليه وسلم"),
    ],
)
def test_each_level_includes_the_levels_before_it(level, expected):
    assert normalize_arabic_string("إِسْحَاقُ يَحْيَى عائشـــة عطاء\u200f أبی ہریرۃ ﷺ", level) == expected


@pytest.mark.parametrize("level", ArabicLevel)
def test_expression_and_scalar_agree(level):
    rng = random.Random(0)
    alphabet = [chr(code) for code in (*range(0x600, 0x700), *range(0xFE70, 0xFEFD), 0x20, 0x200F)]
    texts = ["".join(rng.choices(alphabet, k=12)) for _ in range(500)]
    expected = [normalize_arabic_string(text, level) for text in texts]
    assert apply_expression(lambda text: normalize_arabic(text, level), *texts) == expected


def test_words_are_normalized_like_texts():
    rng = random.Random(0)
    alphabet = [chr(code) for code in (*range(0x621, 0x656), 0x671, 0xFEFB)]
    words = ["".join(rng.choices(alphabet, k=5)) for _ in range(2000)]
    expected = [normalize_arabic_string(word) for word in words]
    assert apply_expression(normalize_arabic_words, *words) == expected


def test_latin_loses_case_accents_and_apostrophes():
    assert apply_expression(normalize_latin, "'Ā`isyah") == ["aisyah"]


@pytest.mark.parametrize(
    "paste",
    [
        '[prematn]عن [narrator id="1" tooltip="أنس بن مالك"]أنس[/narrator] قال[/prematn]',
        '<p dir="rtl">عن&nbsp;<a title="أنس بن مالك">أنس</a> قال</p>',
        "١٢ - عن [ص:82] أنس (١) ⦗٨٣⦘ قال",
    ],
)
def test_markup_is_removed_or_masked_in_place(paste):
    assert apply_expression(clean_paste, paste) == ["عن أنس قال"]
    masked = mask_markup(pl.Series([paste, None]))
    assert len(masked[0]) == len(paste)
    assert [word for word in masked[0].split() if word.isalpha()] == ["عن", "أنس", "قال"]
    assert masked[1] is None


def test_bracketed_names_are_no_markup():
    text = "dari [Anas] dari [bapaknya]"
    assert apply_expression(clean_paste, text) == mask_markup(pl.Series([text])).to_list() == [text]
