from pathlib import Path

import polars as pl
import pytest

from silsilah import SilsilahError, hadith

THAWRI, IBN_UYAYNA, OTHER = 3436, 3443, 3430
CHAINS = [
    ["قتيبة", "سفيان", "الزهري", "أنس"],
    ["Hannad", "Waki'", "Sufyan", "Manshur", "Mujahid", "Ibnu Abbas"],
]


@pytest.fixture
def identify_sufyans(shared, parse_chains, tmp_path):
    def identify(content):
        path = tmp_path / "corrections.csv"
        path.write_text(content, encoding="utf-8")
        links = hadith.identify(parse_chains(*CHAINS, book=["nasai", "Notes"], number=[1, 2]), path)
        return links.filter(links["name"].is_in(["سفيان", "Sufyan"]))

    return identify


CASES = {
    "in both scripts": ("name,narrator\nSufyan,3430", [OTHER, OTHER]),
    "no rows": ("name,narrator\n", [IBN_UYAYNA, THAWRI]),
    "no one": ("name,narrator\nسُفْيَانُ,none", [None, None]),
    "by student": ("name,student,narrator\nSufyan,وكيع,3430", [IBN_UYAYNA, OTHER]),
    "by teacher": ("name,teacher,narrator\nSufyan,Az Zuhri,#3430", [OTHER, THAWRI]),
    "by any spelling of the book": ("name,book,narrator\nSufyan,Nasa'i,3430", [OTHER, THAWRI]),
    "the narrower row wins": (
        "name,book,number,narrator\nSufyan,notes,2,3443\nSufyan,,,3430",
        [OTHER, IBN_UYAYNA],
    ),
    "as a spreadsheet saves it": ("Mine\n\nName;Narrator;Note\nSufyan;3430;x\n;;", [OTHER, OTHER]),
    "format 1": ("format,name,narrator\n1,Sufyan,3430", [OTHER, OTHER]),
}


@pytest.mark.parametrize(("content", "expected"), CASES.values(), ids=CASES.keys())
def test_a_correction_wins(identify_sufyans, content, expected):
    identified = identify_sufyans(content)
    assert identified["narrator"].to_list() == expected
    assert (identified.filter(narrator=OTHER)["probability"] == 1).all()


def test_a_correction_carries_to_his_father(shared, parse_chains, tmp_path):
    path = tmp_path / "corrections.csv"
    path.write_text("name,narrator\nHisyam,3194", encoding="utf-8")
    links = hadith.identify(parse_chains(["قتيبة", "سفيان", "الزهري", "هشام", "أبيه"]), path)
    assert links["narrator"].to_list()[:2] == [4967, 3194]  # Salim's father is Ibn Umar.


def test_a_file_of_release_0_1_keeps_its_meaning(shared):
    """The expected values are those that release 0.1 gives with this file."""
    texts = pl.concat(
        [
            hadith.load("muslim").filter(pl.col("number").is_in([82, 465])),
            hadith.load("tirmidzi", "bahasa").filter(number=1),
        ]
    )
    path = Path(__file__).with_name("corrections-version-1.csv")
    links = hadith.identify(hadith.chains(texts), path)
    actual = set(links.select("number", "name", "narrator").rows())
    assert actual >= {
        (82, "سفيان", OTHER),
        (82, "سفيان", IBN_UYAYNA),
        (82, "يزيد بن زريع", None),
        (465, "ليث", 6640),
        (1, "Simak", 3637),
        (1, "Simak bin Harb", 3638),
        (1, "Hannad", 8097),
    }


INVALID_FILES = {
    "name\nSufyan": 'no column "narrator"',
    "name,narrator,studnet\nSufyan,3436,Waki": 'unknown column, "studnet"',
    "name,narrator\nSufyan,99999": 'line 2: narrator "99999" is not an id',
    "name,narrator\nSufyan,7783": "is not an id",
    "name,narrator\nSufyan,Sufyan al-Thawri": "such as 3436",
    "name,narrator\nSufyan,": "line 2: the narrator is empty",
    "name,narrator\n,3436": "the name is empty",
    "name,number,narrator\nSufyan,4,3436": "and its book",
    "name,narrator\nSufyan,3436\nسفيان,3443": "line 3: line 2 gives",
    "format,name,narrator\n2,Sufyan,3436": "Upgrade",
}


@pytest.mark.parametrize(("content", "message"), INVALID_FILES.items())
def test_an_invalid_file_is_refused_with_its_line(identify_sufyans, content, message):
    with pytest.raises(SilsilahError, match=message):
        identify_sufyans(content)
