import random

import pytest

from silsilah.hadith.text import (
    Romanization,
    Transliterator,
    compute_phonetic_key,
    merge_latin_sounds,
    romanize_word,
)


@pytest.mark.parametrize(
    ("vowelled", "english", "indonesian"),
    [
        ("مَعْمَرٍ", "ma'mar", "ma'mar"),
        ("شُعْبَةُ", "shu'ba", "syu'bah"),
        ("عُثْمَانَ", "uthman", "utsman"),
        ("حُصَيْنِ", "husayn", "hushain"),
        ("أَيُّوبَ", "ayyub", "ayyub"),
        ("إِسْمَاعِيلُ", "isma'il", "isma'il"),
        ("ثَوْرِيِّ", "thawri", "tsauri"),
        ("يَحْيَى", "yahya", "yahya"),
    ],
)
def test_romanization_omits_the_case_ending(vowelled, english, indonesian):
    assert [romanize_word(vowelled, style) for style in Romanization] == [english, indonesian]


@pytest.mark.parametrize("convention", Romanization)
def test_a_romanized_word_is_read_back(convention):
    rng = random.Random(0)
    for _ in range(200):
        letters = rng.sample("بتثجحخدذرزسشصضطظغفقكلمن", 3)
        vowelled = "".join(letter + rng.choice("\u064e\u064f\u0650") for letter in letters)
        word = "".join(letters)
        assert word in Transliterator({word: 1}).find_readings(romanize_word(vowelled, convention))


def test_the_phonetic_key_merges_confusable_sounds_only():
    assert compute_phonetic_key("حصين") == compute_phonetic_key("حسين")
    assert compute_phonetic_key("حسين") != compute_phonetic_key("حبيب")
    assert (
        merge_latin_sounds("tsiqoh") == merge_latin_sounds("thiqah") != merge_latin_sounds("daif")
    )
