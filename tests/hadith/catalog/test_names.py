import pytest

from silsilah import SilsilahError
from silsilah.hadith.catalog import get_catalog, parse_citation, resolve_books, split_label

SPELLINGS = {
    "bukhari": ["Bukhari", "Sahih al-Bukhārī", "Shahih Bukhori", "صحيح البخاري"],
    "abu-daud": ["abu dawud", "Sunan Abi Dawood", "AbuDawud", "abu_daud", "أبو داود"],
    "tirmidzi": ["Tirmidhi", "Jami` at-Tirmidhi", "الترمذى"],
    "nasai": ["Nasa'i", "an-Nasāʾī", "النسائي"],
    "ibnu-majah": ["Ibn Majah", "ibnmajah", "ibn maja", "ابن ماجة"],
    "malik": ["Muwatta", "Muwatta Imam Malik", "موطأ مالك"],
    "ahmad": ["Musnad Ahmad ibn Hanbal", " AHMED "],
    "adab-mufrad": ["al-Adab al-Mufrad", "Bukhari, Adabul Mufrad"],
    "tayalisi": ["Abu Dawud al-Tayalisi"],
    "tabarani-awsat": ["al-Mu'jam al-Awsat", "الطبراني الأوسط"],
}


@pytest.mark.parametrize(("book", "spellings"), SPELLINGS.items())
def test_usual_spellings_name_a_book(book, spellings):
    assert resolve_books(spellings) == [book]


def test_every_title_names_its_own_book():
    for book, collection in get_catalog().items():
        assert resolve_books(collection.titles.values()) == [book]


@pytest.mark.parametrize(
    "books", ["sahih", "bukhari muslim", "tabarani", "Nasai Kubra", "", ["malik", 3], []]
)
def test_ambiguous_and_unknown_names_are_refused(books):
    with pytest.raises(SilsilahError, match="book"):
        resolve_books(books)


def test_the_default_and_all_depend_on_the_language():
    counts = [len(resolve_books(books, "arabic")) for books in (None, "all")]
    assert (*counts, len(resolve_books("all", "english"))) == (9, 22, 7)
    with pytest.raises(SilsilahError, match="ahmad has no text in english"):
        resolve_books("ahmad", "english")


@pytest.mark.parametrize(
    "text",
    [
        "bukhari:6018",
        "Sahih al-Bukhari 6018",
        "HR. Bukhari no. 6018",
        "(H.R. Al-Bukhari, No: 6018)",
        "Bukhari #6018",
        "bukhari6018",
        "Bukhari, hadith 6018.",
        "رَوَاهُ الْبُخَارِيُّ (٦٠١٨)",
        "البخاري رقم ۶۰۱۸\u200f",
        "https://sunnah.com/bukhari:6018",
    ],
)
def test_citations_are_parsed_as_people_write_them(text):
    citation = parse_citation(text)
    assert (citation.book, citation.selectors[0].numbers) == ("bukhari", range(6018, 6019))


@pytest.mark.parametrize("text", ["bukhari", "40 hadith", "Bukhari Book 2 Hadith 13", "a/muslim:1"])
def test_other_text_is_not_a_citation(text):
    assert parse_citation(text) is None


@pytest.mark.parametrize("text", ["muslim:", "muslim:9-3", "Muslim 3/1515", "muslim:lidwa-8a"])
def test_malformed_numbers_are_refused(text):
    with pytest.raises(SilsilahError, match="not a hadith number"):
        parse_citation(text)


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("12", "12"),
        ("272,273", "272 273"),
        ("884d,e", "884d 884e"),
        ("598a-b", "598a 598b"),
        ("5-7", "5 6 7"),
        ("1211ab", "1211ab"),
    ],
)
def test_compound_labels_are_split(label, expected):
    assert split_label(label) == expected.split()
