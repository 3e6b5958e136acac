import json

import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith import catalog, sources

CATALOG = """
[collections.arbain]
titles = { english = "Arbain of Example" }
death_year = 300
texts.arabic = { format = "hadith-db", file = "arbain.txt" }
grades = { format = "hadith-db", file = "arbain.json" }
"""
CHAIN = "حدثنا قتيبة عن مالك عن نافع عن ابن عمر"
TEXT = f"""book||كتاب الصوم
chapter||باب الهلال
hadith|1|<qbl>{CHAIN}</qbl><text>قال * صوموا ( 1 ) لرؤيته \\ 8608 \\</text>
hadith|2a|{CHAIN} قال أفطروا
hadith|2b|{CHAIN} قال تسحروا
book||كتاب الحج
hadith|3,4|{CHAIN} قال حجوا
hadith|5|{CHAIN} قال اعتمروا
hadith|5|{CHAIN} قال
\\nطوفوا
"""


@pytest.fixture
def local_directory(tmp_path):
    directory = tmp_path / "data [2027]" / "local"
    directory.mkdir(parents=True)
    grades = {"2a": [["Al-Albani", "Daif Isnaad"]], "3,4": [["Al-Albani", "Hasan Sahih"]]}
    files = {"collections.toml": CATALOG, "arbain.txt": TEXT, "arbain.json": json.dumps(grades)}
    for name, content in files.items():
        (directory / name).write_text(content, encoding="utf-8")
    return directory


def open_workspace(local_directory):
    return hadith.Workspace(local_directory.parent, local_directory.parents[1] / "cache").activate()


@pytest.mark.parametrize("book", ["sunan", "volume2"])
def test_any_id_can_be_cited(local_directory, book):
    (local_directory / "collections.toml").write_text(CATALOG.replace(".arbain]", f".{book}]"))
    with open_workspace(local_directory):
        assert sources.resolve_citation(f"{book}:2a")["citation"].to_list() == [f"{book}:2a"]


def test_a_collection_with_lettered_numbers_is_added_by_data_alone(local_directory):
    citations = [f"arbain:{label}" for label in ("1", "2a", "2b", "3", "5.1", "5.2")]
    with open_workspace(local_directory):
        texts = sources.load("Arbain of Example")
        assert texts["citation"].to_list() == citations
        assert texts["number"].to_list() == [1, 1_000_002, 1_000_003, 3, 5, 1_000_006]
        assert texts["text"][0] == f"{CHAIN} قال صوموا لرؤيته"
        assert texts["text"][-1].endswith("قال طوفوا")
        for label, rows in {"2": [1, 2], "2b": [2], "4": [3], "5": [4, 5], "5.2": [5]}.items():
            assert sources.resolve_citation(f"arbain:{label}").equals(texts[rows])
        assert sources.add_chapters(texts)["section", "chapter"][2:4].rows() == [
            ("كتاب الصوم", "باب الهلال"),
            ("كتاب الحج", None),
        ]
        rule = hadith.rules(hadith.chains(texts)).row(0, named=True)
        assert (rule["hadith"], len(rule["themes"])) == (citations, 2)
        assert len(catalog.get_catalog()) == 23
    assert "arbain" not in catalog.get_catalog()


def test_a_local_catalog_can_replace_the_builtin_one(local_directory):
    (local_directory / "collections.toml").write_text(f"include_builtin = false\n{CATALOG}")
    with open_workspace(local_directory):
        assert sources.load()["book"].unique().to_list() == ["arbain"]
        assert sources.load_recorded_grades()["citation", "grade", "chain_grade"].rows() == [
            ("arbain:2a", "daif", "daif"),
            ("arbain:3", "sahih", None),
        ]


def test_cached_results_follow_a_changed_file(local_directory, command):
    for name in ("نافع", "سالم بن عبد الله"):
        (local_directory / "arbain.txt").write_text(TEXT.replace("نافع", name), encoding="utf-8")
        with open_workspace(local_directory):
            status, output, _ = command("hadith", "mine", "arbain")
        assert (status, name in output) == (0, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("death_year", "died", 'unknown key "died"'),
        ("300", '"300"', "death_year must be"),
        ("texts.arabic", "texts.urdu", 'unknown language "urdu"'),
        ("arbain.txt", "absent.txt", "absent.txt is missing"),
        ('"hadith-db", file = "arbain.txt"', '"pdf", file = "arbain.txt"', 'unknown format "pdf"'),
        ("arbain.txt", "arbain.json", "arbain.json: no line has the form"),
        ("]", "", r"collections\.toml: .*line 2"),
    ],
)
def test_an_invalid_catalog_is_explained(local_directory, old, new, message):
    (local_directory / "collections.toml").write_text(CATALOG.replace(old, new))
    with open_workspace(local_directory), pytest.raises(SilsilahError, match=message):
        sources.load("arbain")
