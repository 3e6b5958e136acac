"""The shipped linker, index and grader on the sample data, which needs no third-party file."""

import io
import shutil

import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith import corroboration, sources
from tests.sample_data.register import UNHEARD_STATEMENT
from tests.sample_data.tables import (
    NARRATORS,
    RECORDS,
    format_hadith,
    get_chain_ids,
    get_matn,
    get_narrator_id,
)

SOUND_CHAIN = "tinnisi malik nafi ibn-umar"
QUOTE = get_matn("bicycle")
NEGATED_QUOTE = QUOTE.replace("وليلبس", "ولا يلبس")
TRADITION = {"sahih:1", "sahih:2", "sunan:1", "sunan:2", "musnad:1"}
INVENTED_MATN = "يطلى السقف بالدهان البنفسجي قبل تركيب المكيف الجديد"
INVENTED_NAME = "زعبل بن قرطوس الفلفلي"


@pytest.fixture(autouse=True)
def activate_sample_workspace(sample_workspace):
    with sample_workspace.activate():
        yield


def create_texts(*texts):
    return pl.DataFrame({"text": texts})


def identify_chains(texts):
    links = hadith.identify(hadith.chains(texts))
    return links.group_by("row", maintain_order=True).agg("narrator")["narrator"].to_list()


def assess_one(texts):
    """Return the row of `grade` for one text, and the narrator of each reason by its code."""
    assessment = hadith.assess(texts)
    return assessment.grades.row(0, named=True), dict(assessment.reasons["code", "narrator"].rows())


def test_the_files_of_omitted_collections_are_not_required():
    assert all(map(sources.is_feature_available, sources.get_manifest().features))


def test_a_missing_dictionary_makes_its_feature_unavailable(sample_data, tmp_path):
    shutil.copytree(sample_data, tmp_path / "data", ignore=shutil.ignore_patterns("*Mawducat*"))
    with hadith.Workspace(tmp_path / "data", tmp_path / "cache").activate():
        assert sources.is_feature_available("narrators")
        assert not sources.is_feature_available("grading")


def test_the_register_omits_people_whom_no_file_names():
    people = hadith.register()
    assert set(people.filter(pl.col("source") != "lisan")["id"]) == set(
        map(get_narrator_id, NARRATORS)
    )
    assert people["name"].null_count() == people["english"].null_count() == 0
    nafi = people.filter(id=get_narrator_id("nafi")).row(0, named=True)
    assert nafi["teachers"] == [get_narrator_id("ibn-umar")]
    assert nafi["students"][0] == get_narrator_id("malik")


def test_without_reference_chains_the_teachers_are_ar_sanads(sample_data, tmp_path):
    catalog = shutil.copytree(sample_data, tmp_path / "data") / "local" / "collections.toml"
    catalog.write_bytes(catalog.read_bytes().replace(b"reference_archive", b"# reference_archive"))
    people = hadith.Workspace(tmp_path / "data", tmp_path / "cache").register()
    teachers = people.filter(id=get_narrator_id("nafi"))["teachers"]
    assert teachers.to_list() == [[get_narrator_id("ibn-umar")]]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Abu Hurairah", "abu-hurayra"),
        ("الزهري", "zuhri"),
        ("al-Zuhri", "zuhri"),
        ("Syu'bah", "shuba"),
        ("Sufyan ibn Uyayna", "ibn-uyayna"),
    ],
)
def test_a_narrator_is_found_in_any_spelling(name, key):
    assert hadith.find_narrators(name)["id", "score"].row(0) == (get_narrator_id(key), 1)


def test_an_invented_name_matches_no_narrator():
    assert hadith.find_narrators(INVENTED_NAME).is_empty()


def test_every_link_of_the_collections_is_identified():
    """Two narrators are cited as Sufyan and two as Yahya ibn Sa'id, so the context must decide."""
    expected = [get_chain_ids(record["chain"]) for record in RECORDS]
    assert identify_chains(hadith.load("all")) == expected


def test_the_indonesian_text_has_the_same_narrators():
    expected = [get_chain_ids(record["chain"]) for record in RECORDS if record["book"] == "sahih"]
    assert identify_chains(hadith.load("sahih", "bahasa")) == expected


def test_an_invented_name_is_not_identified():
    text = format_hadith(SOUND_CHAIN, QUOTE).replace("مالك", INVENTED_NAME)
    companion, successor, _, teacher = get_chain_ids(SOUND_CHAIN)
    assert identify_chains(create_texts(text)) == [[companion, successor, None, teacher]]


@pytest.mark.parametrize(
    ("citation", "rule"), [("sahih:1", "compiler"), ("musnad:3", "model_accepts")]
)
def test_a_sound_chain_is_accepted(citation, rule):
    graded, reasons = assess_one(hadith.resolve_citation(citation))
    assert (graded["grade"], graded["chain_grade"]) == ("sahih", "sahih")
    assert rule in reasons


@pytest.mark.parametrize(
    ("citation", "code", "key"),
    [
        ("sunan:4", "mursal", "ibn-al-musayyab"),
        ("sunan:5", "unheard", "abu-hurayra"),
        ("sunan:6", "weak_narrator", "ibn-zayd"),
        ("sunan:9", "gap_in_years", "abu-hurayra"),
        ("sunan:11", "accused", "ibn-al-fadl"),
    ],
)
def test_a_defect_is_named_and_not_accepted(citation, code, key):
    graded, reasons = assess_one(hadith.resolve_citation(citation))
    assert graded["chain_grade"] == "daif"
    assert graded["grade"] in (("daif", "mawdu") if code == "accused" else ("daif",))
    assert reasons[code] == get_narrator_id(key)


def test_an_invented_name_is_accepted_only_through_a_sound_parallel():
    graded, reasons = assess_one(
        create_texts(format_hadith(SOUND_CHAIN, get_matn("lift")).replace("مالك", INVENTED_NAME))
    )
    assert (graded["grade"], graded["chain_grade"]) == (None, None)
    assert "unidentified" in reasons

    graded, reasons = assess_one(
        create_texts(format_hadith(SOUND_CHAIN, QUOTE).replace("مالك", INVENTED_NAME))
    )
    assert graded["chain_grade"] is None
    assert {"unidentified", "bypass"} <= reasons.keys()


@pytest.mark.parametrize(
    "matn",
    [INVENTED_MATN, NEGATED_QUOTE, f"{QUOTE} وليدفع للشرطي ألف دولار نقدا كل صباح"],
    ids=["invented", "negated", "extended"],
)
def test_a_sound_chain_does_not_make_unattested_words_acceptable(matn):
    graded, reasons = assess_one(create_texts(format_hadith(SOUND_CHAIN, matn)))
    assert (graded["chain_grade"], graded["grade"], graded["recorded"]) == ("sahih", None, None)
    assert "unattested" in reasons


def test_a_forged_wording_shows_its_verdict_and_is_not_accepted():
    graded, _ = assess_one(create_texts(format_hadith(SOUND_CHAIN, get_matn("rocket"))))
    assert graded["grade"] is None
    assert "Ibn al-Jawzi" in graded["recorded"]


def test_a_pasted_record_shows_its_recorded_grade_and_the_critics_words():
    graded, _ = assess_one(hadith.resolve_citation("sunan:5").select("text"))
    assert graded["recorded"].startswith("Al-Albani: Daif (Sunan Beta 5). A one-phrase grade is")
    assert any(UNHEARD_STATEMENT in reason for reason in graded["reasons"])


def test_quotes_are_traced_to_their_sources():
    expected = [
        (QUOTE, "found", "sahih:1"),
        ("التذاكر عند الشباك الشمالي", "found", "sahih:3"),
        ("replace the cartridge and clean the paper tray", "found", "sahih:5"),
        (NEGATED_QUOTE, "altered", "sahih:1"),
        (get_matn("rocket"), "forged", "mawduat:1"),
        ("Keju bertahan sebulan di dalam kulkas", "found", "sahih:6"),
        (INVENTED_MATN, "not_found", None),
    ]
    matches = hadith.find_sources([quote for quote, *_ in expected])
    summary = corroboration.summarize_sources(matches, len(expected))
    assert summary["status", "citation"].rows() == [row[1:] for row in expected]
    assert set(matches.filter(row=0)["citation"]) == TRADITION
    assert "Al-Albani: Sahih" in matches.filter(row=0, citation="sunan:1")["recorded"].item()
    assert matches.filter(row=3)["recorded"].is_null().all()


def test_a_tradition_converges_on_its_common_link():
    tradition = hadith.find_tradition(QUOTE)
    assert set(tradition["citation"]) == TRADITION
    assert set(tradition["companion_id"]) == {get_narrator_id("ibn-umar")}
    common_links = corroboration.find_common_links(corroboration.load_routes(tradition))
    assert common_links["narrator", "role", "route_count", "student_count"].rows() == [
        (get_narrator_id("nafi"), corroboration.COMMON_LINK, 5, 3)
    ]


@pytest.fixture
def read_command_table(command):
    """Run a subcommand of `silsilah hadith`, and return its CSV output as a frame."""

    def read_table(*arguments):
        status, output, errors = command("hadith", *arguments)
        assert status == 0, errors
        return pl.read_csv(io.StringIO(output))

    return read_table


def test_the_chains_command_identifies_narrators(read_command_table):
    links = read_command_table("chains", "sahih:1", "--identify")
    assert links["narrator"].to_list() == get_chain_ids(SOUND_CHAIN)


def test_the_narrator_command_shows_verdicts_and_students(command):
    status, output, _ = command("hadith", "narrator", "Nafi", terminal=True)
    assert status == 0
    for expected in (str(get_narrator_id("nafi")), "tsiqah tsabat", "Malik"):
        assert expected in output
    assert command("hadith", "narrator", INVENTED_NAME)[0] != 0


def test_the_grade_command_grades_citations(read_command_table):
    grades = read_command_table("grade", "sunan:3-4")
    assert grades["citation", "grade"].rows() == [("sunan:3", "sahih"), ("sunan:4", "daif")]


def test_the_check_command_reads_a_file_of_quotes(read_command_table, tmp_path):
    create_texts(QUOTE, NEGATED_QUOTE, INVENTED_MATN).write_csv(tmp_path / "quotes.csv")
    results = read_command_table("check", tmp_path / "quotes.csv")
    assert results["status"].to_list() == ["found", "altered", "not_found"]


def test_the_parallels_command_tells_a_mutabaa_from_a_shahid(read_command_table):
    parallels = read_command_table("parallels", "sahih:4", "--books", "all")
    assert dict(parallels["citation", "relation"].rows()) == {
        "sunan:7": "mutaba'a",
        "musnad:5": "shahid",
    }


def test_the_tradition_command_names_the_common_link_and_draws_it(command, tmp_path):
    figure = tmp_path / "routes.svg"
    status, output, errors = command("hadith", "tradition", "sahih:1", "--plot", figure)
    assert status == 0
    assert set(pl.read_csv(io.StringIO(output))["citation"]) == TRADITION
    assert "Nafi' mawla Ibn Umar is a common link, on 5 of 5 routes" in errors
    assert "Ibn Umar" in figure.read_text(encoding="utf-8")
