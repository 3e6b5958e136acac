import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith.search import WordSearch, make_excerpt, search_texts

ARABIC = ["قَالَ الْعِلْمُ ثُمَّ النُّورُ", "إِنَّ النُّورَ الْعِلْمُ", "الصَّلَاةُ، عَلَى وَقْتِهَا", None]
BAHASA = ["Dari [Ma'mar]: shalat itu cahaya", "Cahaya itu SHALAT", "ia berniat", "niat"]

CASES = {  # name: (texts, query, matching rows, in order)
    "no vowel marks": (ARABIC, "قال", [0]),
    "other vowel marks": (ARABIC, "النُّورِ", [0, 1]),
    "words together come first": (ARABIC, "النور العلم", [1, 0]),
    "a quoted phrase": (ARABIC, "«النور العلم»", [1]),
    "hamza left out": (ARABIC, "ان النور", [1]),
    "ha for ta marbuta, ya for alif maqsura, across a comma": (ARABIC, '"الصلاه علي"', [2]),
    "every word is needed": (ARABIC, "النور وقتها", []),
    "letter case": (BAHASA, "Shalat", [0, 1]),
    "another apostrophe": (BAHASA, "ma’mar", [0]),
    "a whole word before one with a prefix": (BAHASA, "niat", [3, 2]),
    "signs are no pattern": (BAHASA, "(niat[*", [3, 2]),
}


@pytest.mark.parametrize(("texts", "query", "expected"), CASES.values(), ids=CASES.keys())
def test_find(texts, query, expected):
    matches = WordSearch(pl.DataFrame({"text": texts}).with_row_index()).find(query)
    assert matches["index"].to_list() == expected


@pytest.mark.parametrize("query", ["", ' "" ?', "kata " * 31])
def test_a_query_without_words_or_with_too_many_is_refused(query):
    with pytest.raises(SilsilahError, match="word"):
        WordSearch(pl.DataFrame({"text": BAHASA})).find(query)


def test_an_excerpt_surrounds_the_best_match_and_keeps_the_vowel_marks():
    text = " ".join(["النُّورُ", *["كَذَا"] * 50, "النُّورُ", "الْعِلْمُ", *["كَذَا"] * 50])
    pieces = make_excerpt(text, "النور العلم", length=9)
    assert [piece.text for piece in pieces if piece.is_match] == ["النُّورُ", "الْعِلْمُ"]
    assert (len(pieces), pieces[0].text, pieces[-1].text) == (11, "…", "…")


def test_the_index_matches_stems_and_ranks_the_typed_phrase_first():
    matches = search_texts("الحج عرفة")
    texts = matches.join(hadith.load(), on=["book", "number"], maintain_order="left")
    exact = WordSearch(texts.with_row_index()).find('"الحج عرفة"')["index"]
    assert sorted(exact) == list(range(len(exact)))
    assert 3 < len(exact) < len(matches)
    assert search_texts("«عرفة الحج»", books="malik").is_empty()
    assert set(search_texts("الحج عرفة", books="nasai")["book"]) == {"nasai"}
    assert search_texts("الحج حاسوب").is_empty()


def test_the_command_lists_citations_and_texts(command):
    status, output, messages = command("hadith", "search", "«الحج عرفة»", "--books", "nasai")
    listed = pl.read_csv(output.encode())
    assert (status, listed["citation"][0], listed["text"].null_count()) == (0, "nasai:3016", 0)
    assert f"{len(listed)} hadith have" in messages
    assert "No hadith" in command("hadith", "search", "حاسوب")[2]
