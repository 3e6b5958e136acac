from collections import Counter
from math import log

import numpy as np
import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith.search import (
    Role,
    extract_quote,
    load_index,
    locate_quote,
    match_phrases,
    restore_arabic,
)

CATALOG = """include_builtin = false
[collections.random]
is_core = true
texts.arabic = { format = "hadith-db", file = "random.txt" }
"""
# Three strong letters that no affix rule touches, so each word is its own stem and root.
WORDS = [a + b + c for a in "جحخدذ" for b in "رزسشص" for c in "ضطظعغقج"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Random reports, and the index of a collection that consists of them."""
    random = np.random.default_rng(0)
    reports = [
        [WORDS[rank % len(WORDS)] for rank in random.zipf(1.2, random.integers(1, 25))]
        for _ in range(900)
    ]
    directory = tmp_path_factory.mktemp("data")
    (directory / "local").mkdir()
    (directory / "local/collections.toml").write_text(CATALOG)
    lines = [f"hadith|{number}|{' '.join(words)}\n" for number, words in enumerate(reports, 1)]
    (directory / "local/random.txt").write_text("".join(lines), encoding="utf-8")
    workspace = hadith.Workspace(directory, directory / "cache")
    with workspace.activate():
        return reports, load_index(), workspace


def test_shared_weights_match_a_comparison_of_every_pair(corpus):
    reports, index, workspace = corpus
    word_counts = Counter(word for report in reports for word in set(report))

    def list_phrases(words):
        pairs = [pair for step in (1, 2) for pair in zip(words, words[step:], strict=False)]
        rare = {(word,) for word in words if word_counts[word] <= 150}
        return rare | {tuple(sorted(pair)) for pair in pairs}

    phrases = [list_phrases(report) for report in reports]
    counts = Counter(phrase for each in phrases for phrase in each)

    def weigh(some):
        return sum(log(500 / max(counts[each], 4)) + 1 for each in some if counts[each] <= 500)

    with workspace.activate():
        overlaps = match_phrases(index, index.texts, np.arange(30), 3.3)
    expected = {
        (query, record): weight
        for query in range(30)
        for record, each in enumerate(phrases)
        if (weight := weigh(phrases[query] & each)) >= 3.3
    }
    pairs = zip(overlaps.queries, overlaps.records, strict=True)
    assert len(expected) > 1000
    assert dict(zip(pairs, overlaps.shared, strict=True)) == pytest.approx(expected, rel=1e-4)
    totals = [weigh(phrases[record]) for record in overlaps.records]
    assert overlaps.record_weights == pytest.approx(totals, rel=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_reports_that_contain_a_quote_score_one(corpus, seed):
    reports, index, _ = corpus
    random = np.random.default_rng(seed)
    report = random.choice([" ".join(words) for words in reports if len(words) > 8]).split()
    quote = " ".join(report[2 : 2 + random.integers(2, 6)])
    analyzed = index.analyze(pl.Series([quote]))
    matches = locate_quote(index, extract_quote(analyzed, 0), np.ones(len(reports), bool))
    expected = {row for row, words in enumerate(reports) if f" {quote} " in f" {' '.join(words)} "}
    assert set(matches.records[matches.scores > 0.9999]) == expected


def split_roles(text):
    texts = load_index().analyze(pl.Series([text]))
    words = texts.tokens.vocabulary.frame["word"].gather(texts.tokens.word_ids)
    return {role: " ".join(words.filter(texts.roles == role)) for role in Role}, texts


def test_chains_blessings_and_remarks_are_no_part_of_the_report():
    roles, _ = split_roles(
        "حدثنا هناد عن وكيع عن أبي هريرة رضي الله عنه أن النبي ﷺ نهى عن قطع الشجر "
        "حدثنا قتيبة عن مالك عن نافع قال أبو عيسى هذا حديث غريب"
    )
    assert roles[Role.REPORT] == "أن النبي نهى عن قطع الشجر"
    assert roles[Role.REMARK] == "قال أبو عيسى هذا حديث غريب"


POINTERS = {
    "حدثنا هناد عن وكيع عن شعبة بهذا الإسناد مثله": True,
    "حدثنا هناد عن وكيع عن شعبة بهذا الإسناد": True,
    "حدثنا هناد عن وكيع عن شعبة بهذا الإسناد قال ازرعوا النخل واسقوا الزرع": False,
    "حدثنا هناد عن وكيع نحوه ح وحدثنا قتيبة عن مالك عن نافع قال ازرعوا النخل": False,
    "حدثنا هناد عن وكيع عن شعبة قال من زرع نخلا لجاره فله مثله": False,
}


@pytest.mark.parametrize(("text", "expected"), POINTERS.items(), ids=range(len(POINTERS)))
def test_only_a_text_without_a_report_of_its_own_is_a_pointer(text, expected):
    assert split_roles(text)[1].is_pointer.tolist() == [expected]


def test_short_and_full_forms_of_a_name_have_one_key():
    chains = ["نافع عن ابن عمر", "نافع عن عبد الله بن عمر", "نافع عن عمر بن الخطاب"]
    texts = load_index().analyze(pl.Series([f"حدثنا مالك عن {x} قال ازرعوا" for x in chains]))
    short, full, other = texts.narrators[:, 0]
    assert short == full != other


ROMANIZED = {
    "al-hajj Arafa": "الحج عرفة",
    "man kadzaba 'alayya": "من كذب علي",
    "ad-dīnu an-naṣīḥah": "الدين النصيحة",
    "time is money": None,
    "saya suka kopi": None,
    "hajj": None,
}


@pytest.mark.parametrize(("latin", "expected"), ROMANIZED.items())
def test_a_transliteration_is_read_only_as_a_phrase_of_the_corpus(latin, expected):
    assert restore_arabic(load_index(), latin) == expected
