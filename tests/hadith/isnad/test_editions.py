"""Another edition's spelling gives the same chains."""

import re
import unicodedata

import polars as pl
import pytest

from silsilah import hadith


def strip_vowels(text):
    return re.sub("[\u064b-\u0652]", "", text)


def add_punctuation(text):
    text = re.sub(" (عن|حدثنا|أخبرنا) ", r"، \1 ", strip_vowels(text))
    text = text.replace(" قال ", ' قال: \u200f"\u200f ').replace(" ح ", " (ح) ")
    return "12 - " + re.sub(r"رضي الله (عنه\w*)", r"ـ رضى الله \1 ـ", text) + "\u200f.\u200f"


EDITIONS = {
    "no vowels": strip_vowels,
    "commas, dashes, quotes and direction marks": add_punctuation,
    "no space after a comma": lambda text: strip_vowels(text).replace(" عن ", "،عن "),
    "ligature": lambda text: strip_vowels(text).replace("صلى الله عليه وسلم", "ﷺ"),
    "ثنا": lambda text: re.sub(r"\bحدثنا\b", "ثنا", strip_vowels(text)),
    "نا": lambda text: re.sub(r"\bحدثنا\b", "نا", strip_vowels(text)),
    "أنا": lambda text: strip_vowels(text).replace(" أخبرنا ", " أنا "),
    "dotless ya": lambda text: re.sub(r"ي\b", "ى", strip_vowels(text)),
    "no hamza": lambda text: re.sub("[أإآ]", "ا", strip_vowels(text)),
    "joined words": lambda text: strip_vowels(text).replace("عبد ال", "عبدال").replace(" و ", " و"),
    "stretched letters": lambda text: strip_vowels(text).replace("حدثنا", "حدثـــنا"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "line breaks": lambda text: text.replace(" ", "\n", 5).replace(" ", "\u00a0", 5),
}


@pytest.fixture(scope="module")
def texts():
    return hadith.load("bukhari").slice(1000, 400)


@pytest.mark.parametrize("respell", EDITIONS.values(), ids=EDITIONS)
def test_the_same_links_with_offsets_into_the_new_text(respell, texts):
    other = texts.with_columns(text=pl.Series([respell(text) for text in texts["text"]]))
    links = hadith.chains(other)
    columns = ["number", "chain", "route", "position", "name", "term"]
    assert links.select(columns).rows() == hadith.chains(texts).select(columns).rows()
    for row, start, end, written in (
        links.select("row", "start", "end", "written").drop_nulls().rows()
    ):
        assert other["text"][row][start:end] == written
        assert written[0].isalpha()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Qotadah", "Qatadah"),
        ("Abi Hurairah radliallahu 'anhu", "Abu Hurairah"),
        ("'Abdur Rahman bin Al Qosim", "Abdurrahman bin Qasim"),
        ("Az-Zuhriy", "az Zuhri"),
        ("'Amr bin Sa'd", "Amru Bin Sa`ad"),
        ("Ibnu'Umar", "Ibn Umar"),
    ],
)
def test_indonesian_spellings_share_a_name(one, other, parse_routes):
    text = "Telah menceritakan kepada kami [Ali] dari [{}] dari Nabi"
    assert parse_routes(text.format(one)) == parse_routes(text.format(other))
    assert parse_routes(text.format(one))[0].count("<") == 1


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("أبو هريرة", ["عن أبي هريرة", "سمعت أبا هريرة", "حدثنا ابو هريره"]),
        ("إسحاق بن إبراهيم", ["عن إسحق بن إبراهيم", "عن اسحاق ابن ابراهيم"]),
        ("جابر", ["سمعت جابرا", "عن جَابِرٍ رضي الله عنه"]),
        ("علي بن أبي طالب", ["عن على بن أبى طالب"]),
    ],
)
def test_arabic_cases_and_spellings_share_a_name(name, forms, parse_routes):
    for form in forms:
        assert parse_routes(f"حدثنا مسدد قال {form} قال قال رسول الله ﷺ") == [
            f"main: مسدد < {name}"
        ]
