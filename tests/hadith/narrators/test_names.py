import random

import pytest

from silsilah.hadith.narrators.names.index import NameIndex
from silsilah.hadith.narrators.names.latin import NameTransliterator
from silsilah.hadith.narrators.names.parts import (
    NameRole,
    build_parts_column,
    parse_name,
    split_arabic_name,
)


def parse_arabic(name):
    return parse_name(split_arabic_name(name))


ROLES = {
    "محمد بن عبد الله بن نمير": "GIVEN:محمد FATHER:عبد الله GRANDFATHER:نمير",
    "أَبِي بَكْرِ بْنِ أَبِي شَيْبَةَ": "KUNYA:ابو بكر FATHER:ابو شيبه",
    "ابن شهاب الزهري": "IBN:شهاب EPITHET:زهري",
    "أبي بن كعب": "GIVEN:ابي FATHER:كعب",
    "نافع مولى ابن عمر": "GIVEN:نافع OTHER:عمر",
    "عبدالرحمن أبو عبد الله": "GIVEN:عبد رحمن KUNYA:ابو عبد الله",
    "قتيبة بن سعيد يقال اسمه يحيى": "GIVEN:قتيبه FATHER:سعيد ALIAS:يحيي",
    "أبو هريرة اسمه عبد الرحمن بن صخر": "KUNYA:ابو هريره GIVEN:عبد رحمن FATHER:صخر",
    "بن": "",
}


@pytest.mark.parametrize(("name", "expected"), ROLES.items())
def test_each_word_gets_its_role(name, expected):
    assert (
        " ".join(f"{NameRole(role).name}:{word}" for role, word in parse_arabic(name)) == expected
    )


WORDS = "عمر عمرو حسن حسين حصين سعد سعيد رحمن زهري شعبه قتاده عثمان حكم حكيم موسي حارث"
LATIN_NAMES = {
    "Umar": "عمر",
    "'Amru": "عمرو",
    "Al Hasan bin Husain": "الحسن بن حسين",
    "Hushain": "حصين",
    "Sa'ad": "سعد",
    "Sa`id": "سعيد",
    "Abdurrahman": "عبد الرحمن",
    "'Abd al-Raḥmān": "عبد الرحمن",
    "Azzuhri": "الزهري",
    "Syu'bah": "شعبة",
    "Qotadah": "قتادة",
    "Uthman ibn Musa": "عثمان بن موسى",
    "Ubaidullah binHarits": "عبيد الله بن الحارث",
}


@pytest.mark.parametrize(("latin", "arabic"), LATIN_NAMES.items())
def test_a_latin_name_is_converted_to_its_arabic(latin, arabic):
    transliterator = NameTransliterator(dict.fromkeys(WORDS.split(), 1), {})
    assert transliterator.split_name(latin) == split_arabic_name(arabic)


def test_a_known_spelling_beats_the_commoner_word_and_an_unknown_word_stays():
    vocabulary = {"حكم": 1000, "حكيم": 1}
    assert NameTransliterator(vocabulary, {}).split_name("Hakim Jones") == ["حكم", "jones"]
    assert NameTransliterator(vocabulary, {"hakim": "حكيم"}).split_name("Hakim") == ["حكيم"]


def test_any_text_can_be_parsed():
    pieces = [
        *WORDS.split(),
        "بن",
        "أبو",
        "عبد",
        "الله",
        "مولى",
        "أو",
        "ال",
        "bin",
        "Abu",
        "'",
        "x",
    ]
    transliterator, rng = NameTransliterator({"عمر": 1}, {}), random.Random(1)
    for _ in range(500):
        name = " ".join(rng.choices(pieces, k=rng.randrange(7)))
        for words in (split_arabic_name(name), transliterator.split_name(name)):
            parsed_words = " ".join(word for _, word in parse_name(words)).split()
            assert set(parsed_words) <= {*words, "ابي"}


def test_a_part_scores_highest_in_its_own_role_and_spelling():
    names = ["سعد بن مالك", "سعيد بن مالك", "مالك بن سعد", "أنس"]
    table = build_parts_column(map(parse_arabic, names))
    exact, misspelt, other_role, absent = NameIndex(table).match_parts(parse_arabic("سعد")).score[0]
    assert exact == 1 > misspelt > other_role > absent == 0
