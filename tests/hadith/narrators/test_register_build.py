import polars as pl
import pytest

from silsilah.hadith.narrators.knowledge_base.build import dates, scoring, statements, unheard
from silsilah.hadith.narrators.knowledge_base.build.entry_matching import match_critical_entries
from silsilah.hadith.narrators.knowledge_base.build.mentions import MentionFinder
from silsilah.hadith.narrators.knowledge_base.build.people import LISAN_ID_OFFSET, assign_lisan_ids
from silsilah.hadith.narrators.knowledge_base.dictionaries import Source
from silsilah.hadith.narrators.knowledge_base.forms import normalize_forms
from silsilah.hadith.narrators.names.parts import build_parts_column, parse_name, split_arabic_name

NAMES = ["زيد بن ثابت الرقي", "بكر بن حبيب", "سالم بن نوح", "زيد بن ثابت بن كعب الحمصي"]


def parse_arabic(name):
    return parse_name(split_arabic_name(name))


@pytest.fixture
def people():
    # The unrelated names make the others rare, as they are in a real register.
    names = [*NAMES, *["محمد بن أحمد"] * 3000]
    return pl.DataFrame({"name": names}).with_columns(
        build_parts_column(map(parse_arabic, names)),
        id=pl.int_range(pl.len()),
        layer=pl.lit(None, pl.Int8),
        died=pl.lit(None, pl.Int16),
        died_estimate=150,
        is_in_taqrib=False,
        is_in_lidwa=False,
    )


@pytest.fixture
def finder(people):
    forms = normalize_forms(people.head(len(NAMES)).select("id", written="name"))
    return MentionFinder(people, forms, pl.DataFrame({"teacher": [1, 2], "student": [0, 3]}))


@pytest.mark.parametrize(
    ("heading", "body", "expected"),
    [
        ("زيد بن ثابت", "عن بكر بن حبيب", 0),
        ("زيد بن ثابت", "عن سالم بن نوح", 3),
        ("زيد بن ثابت", "مجهول", None),
        ("زيد بن ثابت بن مروان", "عن سالم بن نوح", None),
    ],
)
def test_an_entry_is_joined_only_on_evidence(people, finder, heading, body, expected):
    entries = pl.DataFrame({"text": [body], "body": [0]}).with_columns(
        build_parts_column([parse_arabic(heading)]), year=pl.lit(None, pl.Int16)
    )
    assert match_critical_entries(entries, people, finder, Source.LISAN).item() == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("زيد بن ثابت بن كعب", "زيد بن كعب", False),
        ("زيد بن ثابت", "زيد بن ثابت بن كعب", False),
        ("زيد بن ثابت بن كعب بن نوح", "زيد بن ثابت بن كعب بن سالم", True),
        ("زيد بن كعب بن نوح", "زيد بن ثابت بن كعب", True),
    ],
)
def test_a_lineage_may_skip_generations_but_not_diverge(left, right, expected):
    assert scoring.has_diverging_lineage(parse_arabic(left), parse_arabic(right)) is expected


def test_a_person_with_an_id_keeps_it_when_a_rebuild_would_merge_them():
    entries = pl.DataFrame(
        {"section": [1, 2], "entry": [7, 8], "narrator": [5, 6], "text": ["", ""]}
    )
    verdicts = pl.DataFrame({"section": [1, 2], "rank": [8, 8]})
    assigned = assign_lisan_ids(entries, verdicts, pl.Series([LISAN_ID_OFFSET + 7]))
    assert assigned["narrator"].to_list() == [LISAN_ID_OFFSET + 7, 6]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("قال الدارقطني: كذاب.", [12]),
        ("قال النسائي: ليس بثقة. وقال أبو حاتم: ضعيف. وقال أحمد: متروك.", [8]),
        ("عن بكر بخبر موضوع.", [11]),
        ("قال أبو حاتم: شيخه بكر كذاب.", []),
        ("قال الخطيب: هذا حديث ضعيف.", []),
        ("الحافظ الثبت. ضعفه الأزدي.", [4]),
    ],
)
def test_a_rank_uses_only_verdicts_on_the_entrys_subject(body, expected):
    entries = pl.DataFrame({"section": [1], "text": [f"زيد بن ثابت. {body}"], "body": [11]})
    located = statements.find_statements(entries, is_punctuated=True)
    assert (
        statements.summarize_ranks(located.with_columns(narrator=1))["rank"].to_list() == expected
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("قال أحمد لم يسمع من بكر بن حبيب ولا من سالم بن نوح", [(1, "denied"), (2, "denied")]),
        ("عن بكر بن حبيب قال أبو زرعة مرسل", [(1, "denied")]),
        ("وقيل لم يدرك بكر بن حبيب", [(1, "qualified")]),
        ("لم يسمع من بكر بن حبيب إلا حديثين", [(1, "qualified")]),
        ("وقد سمع من بكر بن حبيب", [(1, "affirmed")]),
        ("لم يسمع من بكر بن حبيب هذا الحديث", []),
        ("لم يسمع سالم من بكر بن حبيب", []),
        ("لم يسمع من بكر بن حبيب بن مروان", []),
    ],
)
def test_claims_about_hearing_are_classified(finder, text, expected):
    entries = pl.DataFrame({"narrator": [0], "section": [1], "text": [text], "body": [0]})
    assert unheard.find_claims(entries, finder).select("teacher", "claim").rows() == expected


def test_only_a_stated_year_is_known():
    texts = pl.Series(
        ["231 هـ ، أو 232 هـ", "بين 171 هـ إلى 180 هـ", "141 هـ : 150 هـ", "بعد 200 هـ"]
    )
    assert pl.select(dates.parse_year(pl.lit(texts))).to_series().to_list() == [
        231,
        None,
        None,
        None,
    ]


def test_a_missing_year_lies_between_the_teachers_and_the_students():
    people = pl.DataFrame({"id": [0, 1, 2, 3], "died": [200, None, 300, None]})
    links = pl.DataFrame({"teacher": [0, 1], "student": [1, 2]})
    years = dates.estimate_death_years(people.with_columns(layer=pl.lit(None, pl.Int8)), links)
    assert years.to_list() == [200, 250, 300, None]


def test_a_year_that_the_students_contradict_is_removed():
    people = pl.DataFrame(
        {
            "id": range(6),
            "died": [100, 200, 160, 250, 250, 250],
            "died_about": [None, 200, 205, None, None, None],
        }
    ).with_columns(layer=8)
    links = pl.DataFrame({"teacher": [0, 1, 2]}).join(
        pl.DataFrame({"student": [3, 4, 5]}), how="cross"
    )
    corrected = dates.correct_death_years(people, links).head(3)
    assert corrected.select("died", "died_about").rows() == [(None, None), (200, 200), (None, 205)]
