import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith.corroboration import (
    compare_wording,
    find_attestations,
    find_records,
    summarize_sources,
)
from silsilah.hadith.text import normalize_arabic_string

CATALOG = """include_builtin = false
[collections.garden]
is_core = true
texts.arabic = { format = "hadith-db", file = "garden.txt" }
grades = { format = "hadith-db", file = "garden.json" }
"""
CHAIN = "حدثنا قتيبة بن سعيد عن مالك عن نافع عن ابن عمر قال قال رسول الله صلى الله عليه وسلم "
OTHER_CHAIN = "حدثنا هناد عن وكيع عن الأعمش عن أبي صالح عن أبي هريرة عن النبي قال "
REPORT = "لا يقطع أحدكم شجرة جاره ومن غرس ثلاث نخلات دخل الجنة وأكل ثمرها إلا السارق"
CLAUSE = " وسقى الطير ماء بئره"
RECORDS = [
    CHAIN + REPORT + " قال أبو عيسى هذا حديث غريب وروي اسقوا الزرع قبل الفجر",
    OTHER_CHAIN + REPORT + CLAUSE,
    CHAIN + "خير المراكب سفينة تحمل القمح والزيت",
]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    (directory / "local").mkdir()
    files = {
        "collections.toml": CATALOG,
        "garden.txt": "".join(f"hadith|{n}|{text}\n" for n, text in enumerate(RECORDS, 1)),
        "garden.json": '{"1": [["Al-Albani", "Hasan"]]}',
    }
    for name, content in files.items():
        (directory / "local" / name).write_text(content, encoding="utf-8")
    return hadith.Workspace(directory, directory / "cache")


@pytest.fixture
def garden(workspace):
    with workspace.activate():
        yield


EDITS = {  # name: (old, new, differences, change)
    "vowels and spelling": ("أحدكم شجرة", "اَحَدُكُمْ شجره", "", None),
    "a page mark": ("جاره", "جاره [ص: 12]", "", None),
    "a remark": ("السارق", "السارق رواه مسلم في صحيحه", "", None),
    "an inflection": ("وأكل", "فأكل", "وأكل > فأكل", None),
    "a word left out": ("أحدكم ", "", "-أحدكم", None),
    "a negation dropped": ("لا يقطع", "يقطع", "-لا", "negation"),
    "a negation added": ("دخل", "لم يدخل", "+لم; دخل > يدخل", "negation"),
    "a decisive word": ("الجنة", "النار", "الجنة > النار", "substitution"),
    "a number": ("ثلاث", "ثلاثين", "ثلاث > ثلاثين", "substitution"),
    "a clause added": ("جاره", "جاره إلا أن يكون فقيرا", "+إلا أن يكون فقيرا", "addition"),
    "an exception dropped": (" إلا السارق", "", "-إلا السارق", "omission"),
}


@pytest.mark.parametrize(("old", "new", "differences", "change"), EDITS.values(), ids=EDITS.keys())
def test_a_grade_is_shown_only_if_the_differences_keep_the_meaning(
    garden, old, new, differences, change
):
    text = CHAIN + REPORT.replace(old, new)
    source = hadith.find_sources(text).row(0, named=True)
    assert (source["citation"], source["match"]) == ("garden:1", "record")
    assert (source["differences"], source["change"]) == (differences, change)
    assert (source["recorded"] or "").startswith("Al-Albani: Hasan") == (change is None)
    pairs = pl.DataFrame({"row": [0], "book": ["garden"], "number": [1]})
    assert compare_wording(text, pairs).select("differences", "change").row(0) == (
        differences,
        change,
    )


STATUSES = {
    "غرس ثلاث نخلات": "found",
    "قال رسول الله ﷺ: ومن غرس ثلاث نخلات": "found",
    "من غرس ثلاث نخلات": "found",
    "غرس نخلات دخل الجنة": "variant",
    "يقطع أحدكم شجرة جاره": "altered",
    "اسقوا الزرع قبل الفجر": "remark",
    "من غرس وردة طاب عيشه": "not_found",
    "plant three palms": "not_found",
    "؟": "not_found",
    None: "not_found",
}


def test_each_quote_has_a_status(garden):
    sources = hadith.find_sources(list(STATUSES))
    summary = summarize_sources(sources, len(STATUSES))
    assert summary["status"].to_list() == list(STATUSES.values())
    assert summary["recorded"].is_not_null().to_list() == [True] * 4 + [False] * 6


def test_a_wording_is_attested_if_the_records_together_have_it(garden):
    reports = {
        REPORT + CLAUSE: None,
        REPORT.replace("غرس", "زرع"): None,
        REPORT + " ولبس الحرير الأخضر صباحا": "addition",
        REPORT.removeprefix("لا "): "negation",
        REPORT.replace("الجنة", "النار"): "substitution",
        "الباذنجان شفاء العيون": "no_record",
        "كذا وكذا": "no_record",
    }
    texts = [CHAIN + report for report in reports]
    attestations = find_attestations(texts, find_records(texts))
    assert attestations["change"].to_list() == list(reports.values())
    assert attestations["is_attested"].to_list() == [change is None for change in reports.values()]


def test_bad_input_is_refused(garden):
    assert hadith.find_sources([]).is_empty()
    assert len(hadith.find_sources("غرس ثلاث نخلات", limit=1)) == 1
    for arguments, message in [
        (("غرس", 0), "limit"),
        ((5,), "frame"),
        (("غرس " * 30_000,), "characters"),
    ]:
        with pytest.raises(SilsilahError, match=message):
            hadith.find_sources(*arguments)


def test_the_command_checks_every_row_of_a_spreadsheet(garden, command, tmp_path):
    quotes = ["غرس ثلاث نخلات", "من غرس وردة طاب عيشه", "يقطع أحدكم شجرة جاره"]
    pl.DataFrame({"id": [7, 8, 9], "quote": quotes}).write_excel(tmp_path / "quotes.xlsx")
    status, output, _ = command("hadith", "check", tmp_path / "quotes.xlsx")
    checked = pl.read_csv(output.encode())
    assert (status, checked["quote"].to_list()) == (0, quotes)
    assert checked["status"].to_list() == ["found", "not_found", "altered"]
    assert "Not found in any" in command("hadith", "check", quotes[1])[2]
    assert "garden:1  wording" in command("hadith", "check", *quotes[0].split(), terminal=True)[1]
    assert command("hadith", "check", tmp_path / "missing.xlsx")[0] == 2


FAMOUS = {
    "الحج عرفة": ("found", "nasai"),
    "man kadhaba alayya muta'ammidan": ("found", "bukhari"),
    "Menuntut ilmu itu wajib atas setiap muslim": ("variant", "ibnu-majah"),
    "Actions are judged by intentions": ("variant", "abu-daud"),
    "اطلبوا العلم ولو بالصين": ("forged", "mawduat"),
    "حب الوطن من الإيمان": ("not_found", None),
    "The early bird catches the worm": ("not_found", None),
}


def test_famous_sayings_in_every_language(shared, command):
    summary = summarize_sources(hadith.find_sources(list(FAMOUS)), len(FAMOUS))
    assert summary.select("status", "book").rows() == list(FAMOUS.values())
    assert "only among the forged" in command("hadith", "check", "اطلبوا العلم ولو بالصين")[2]


def test_of_two_records_with_one_chain_the_closer_in_wording_is_the_text():
    text = normalize_arabic_string(hadith.load("muslim").filter(number=3530)["text"][0])
    first_route = text[: text.index("حدثنا", 200)]
    own = find_records(first_route, books=None).filter("itself")
    assert own["citation"].to_list() == ["muslim:1907a"]
