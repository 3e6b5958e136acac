import html
import io
import re
from xml.etree import ElementTree

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from silsilah import hadith

MALIK = {"book": "malik", "names": "written"}


def read_table(response):
    assert response.status_code == 200
    return pl.read_csv(response.content)


def get_page_text(response):
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>|[\u200e\u2066-\u2069]", "", response.text)).split()
    )


@pytest.mark.parametrize(("support", "confidence"), [(0.01, 0.5), (0.0001, 0), (0.002, 1)])
def test_rules_are_the_librarys(offline_site, support, confidence):
    actual = read_table(
        offline_site.fetch_when_ready(
            "/", **MALIK, support=support, confidence=confidence, download="rules.csv"
        )
    )
    expected = hadith.rules(hadith.book_links("malik"), support, confidence)
    figures = ["count", "support", "confidence", "lift"]
    assert len(expected) > 5
    assert_frame_equal(actual.select(figures), expected.select(figures), check_dtypes=False)
    assert actual["consequent"].to_list() == [
        last for ((last,),) in expected["consequent"].to_list()
    ]


@pytest.mark.parametrize("support", ["0,01", "1%", " 1 % ", "1e-2", ".01"])
def test_a_share_is_read_as_people_type_it(offline_site, support):
    def fetch_rules(value):
        return offline_site.fetch_when_ready(
            "/", **MALIK, support=value, download="rules.csv"
        ).content

    assert fetch_rules(support) == fetch_rules("0.01") != fetch_rules("0.02")


def find_linked_counts(page):
    matches = re.findall(r'<a [^>]*href="(/evidence[^"]*)"[^>]*>(.*?)</a>', page.text, re.DOTALL)
    for href, inner in matches:
        actual = re.sub(r"<title>.*?</title>", "", inner)
        if number := re.search(r"(?:^|>)([\d,]+)(?: hadith)?(?:$|</text>$)", actual):
            yield html.unescape(href).partition("#")[0], int(number[1].replace(",", ""))


def check_counts(site, page, step):
    counts = list(find_linked_counts(page))[::step]
    assert len(counts) >= 5
    for href, count in counts:
        listed = read_table(site.fetch_when_ready(f"{href}&download=hadith.csv"))
        assert len(listed) == len(listed.unique(["book", "number"])) == count, href


def test_every_count_leads_to_that_many_hadith(site):
    page = site.fetch_when_ready("/?q=Nafi&book=malik&book=darimi")
    check_counts(site, page, step=4)
    everything, _ = next(find_linked_counts(page))
    check_counts(site, site.fetch_when_ready(everything), step=12)


def test_a_narrators_page(full_site):
    person = hadith.find_narrators("Abu Hurairah").row(0, named=True)
    page = full_site.fetch_when_ready(f"/narrator/{person['id']}")
    for expected in [
        person["full_english"],
        "57 AH",
        "Companion",
        person["taqrib"][:30],
        "Students",
        "“Heard”",
    ]:
        assert expected in get_page_text(page)
    check_counts(full_site, page, step=25)
    assert "Abu Hurairah" not in re.search("<h1>(.*?)</h1>", page.text)[1]
    students = read_table(
        full_site.fetch_when_ready(f"/narrator/{person['id']}?download=students.csv")
    )
    assert (
        students["hadith"].to_list()
        == students.drop("name", "hadith", "heard", "from").sum_horizontal().to_list()
    )


def test_a_hadiths_page_leads_with_its_citation_and_grades(full_site):
    page = get_page_text(full_site.fetch_when_ready("/ibnu-majah:224"))
    order = ["Sunan Ibn Majah 224", "Al-Albani", "Predicted", "Seeking knowledge", "Parallels"]
    offsets = [page.index(part) for part in order]
    assert offsets == sorted(offsets)


def test_lidwas_address_opens_the_same_record_and_names_the_canonical_one(offline_site):
    page = offline_site.fetch_when_ready("/hadith/muslim/3530")
    assert '<link rel="canonical" href="/muslim:1907a">' in page.text
    assert "Lidwa no. 3530" in get_page_text(offline_site.fetch_when_ready("/muslim:1907"))


def test_a_citation_downloads_as_bibtex(offline_site):
    entry = offline_site.fetch_when_ready("/bukhari:6018", download="citation.bib").text
    assert entry.startswith("@misc{bukhari:6018,")
    assert "title = {{Sahih al-Bukhari}}" in entry
    assert "Hadith no. 6018" in entry


def test_parallels_and_sources_need_no_download(offline_site):
    assert "Sunan Ibn Majah 4227" in get_page_text(offline_site.fetch_when_ready("/bukhari:1"))
    page = get_page_text(offline_site.fetch_when_ready("/find", q="طلب العلم فريضة"))
    assert "Found with these words Sunan Ibn Majah 224" in page


def test_a_list_of_quotes_gets_a_status_for_each_line(site):
    quotes = "إنما الأعمال بالنيات\r\n\r\n=من ركب الحافلة يوم الثلاثاء غفر له جاره"
    table = read_table(site.fetch_when_ready("/check", quotes, download="quotes.csv"))
    assert table["status"].to_list() == ["found", "not_found"]
    assert not table["quote"][1].startswith("=")


def test_a_tradition_has_its_common_link_and_keeps_edits_in_its_address(full_site):
    query = {"q": "bukhari:1"}
    common_links = read_table(
        full_site.fetch_when_ready("/tradition", **query, download="common-links.csv")
    )
    assert "Yahya" in common_links.filter(role="common_link")["name"][0]
    edits = {"add": "muslim:8a", "remove": "bukhari:54", "download": "narrations.csv"}
    citations = read_table(full_site.fetch_when_ready("/tradition", **query, **edits))["citation"]
    assert {"bukhari:1", "muslim:8a"} <= set(citations)
    assert "bukhari:54" not in citations


@pytest.mark.parametrize(("script", "other_letters"), [("english", "[ء-ي]"), ("arabic", "[a-z]")])
def test_a_traditions_figure_has_names_in_one_script(full_site, script, other_letters):
    figure = full_site.fetch_when_ready(
        "/tradition", q="bukhari:1", script=script, download="tradition.svg"
    )
    groups = ElementTree.fromstring(figure.content).iter("{http://www.w3.org/2000/svg}g")
    names = ["".join(group.itertext()) for group in groups]
    assert len(names) > 50
    assert [
        name for name in names if re.search(other_letters, re.sub(r"\d+[a-z]+", "", name))
    ] == []


def test_a_traditions_figure_downloads_as_pdf(full_site):
    figure = full_site.fetch_when_ready("/tradition", q="bukhari:1", download="tradition.pdf")
    assert figure.content.startswith(b"%PDF")


def test_the_network_downloads_as_graphml(offline_site):
    graph = offline_site.fetch_when_ready("/", **MALIK, download="network.graphml")
    edges = list(ElementTree.fromstring(graph.content).iterfind(".//{*}edge"))
    assert len(edges) > 500


def test_indonesian_chains_can_be_explored(full_site):
    page = full_site.fetch_when_ready("/", q="عائشة", language="bahasa", book="malik")
    assert "bint Abi Bakr" in re.search("<h1>(.*?)</h1>", page.text)[1]
    assert "Text: Indonesian" in get_page_text(page)


def test_typed_text_overrules_an_earlier_pick(offline_site):
    assert "Chains and rules of نافع" in get_page_text(
        offline_site.fetch_when_ready("/", **MALIK, q="Nafi", narrator="عائشة")
    )


def test_a_workbook_holds_the_same_table_as_the_csv(offline_site):
    query = {**MALIK, "q": "Nafi", "support": 0.01}
    workbook = pl.read_excel(
        io.BytesIO(offline_site.fetch_when_ready("/", **query, download="rules.xlsx").content)
    )
    assert_frame_equal(
        workbook, read_table(offline_site.fetch_when_ready("/", **query, download="rules.csv"))
    )


def test_a_figure_downloads_as_svg_without_links_to_the_server(offline_site):
    response = offline_site.fetch_when_ready("/", **MALIK, q="Nafi", download="chains.svg")
    assert "نافع" in ElementTree.fromstring(response.content).itertext()
    assert "href" not in response.text
    assert response.headers["content-disposition"] == 'attachment; filename="silsilah-chains.svg"'


def test_a_pasted_hadiths_chains_download(offline_site, pasted_text):
    links = read_table(offline_site.fetch_when_ready("/paste", pasted_text, download="chains.csv"))
    assert links["position"].to_list() == [1, 2, 3, 4] * 2


def test_search_ignores_vowel_marks(offline_site):
    matches = read_table(
        offline_site.fetch_when_ready("/search", q="انما الاعمال بالنيات", download="hadith.csv")
    )
    assert "bukhari:1" in matches["citation"]
    marked = re.search(
        "<mark>(.*?)</mark>", offline_site.fetch_when_ready("/search", q="بالنيات").text
    )[1]
    assert re.sub(r"\W", "", marked) == "بالنيات" != marked


@pytest.mark.parametrize(
    "path",
    [
        "/find?q=Jami+al-Tirmidhi+12",
        "/go?book=tirmidzi&number=12",
        "/go?book=tirmidzi&number=١٢",
        "/search?q=Tirmidhi:12",
        "/search?q=tirmizi+no.+12",
    ],
)
def test_going_to_a_book_and_number(offline_site, path):
    assert offline_site.get(path).headers["location"] == "/tirmidzi:12"


def test_the_interface_follows_the_browser_unless_the_address_says_otherwise(offline_site):
    indonesian = {"accept-language": "id-ID,id;q=0.9"}
    assert "Temukan" in offline_site.get("/", headers=indonesian).text
    assert "Temukan" not in offline_site.get("/?ui=en", headers=indonesian).text
    page = offline_site.fetch_when_ready("/", **MALIK, q="Nafi", ui="id").text
    links = re.findall(r'<a [^>]*href="(/[^"]*)"', page)
    assert [link for link in links if "ui=id" not in link and "ui=en" not in link] == []


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/?language=bahasa",
        "/?names=people",
        "/narrator/1",
        "/search?q=niat",
        "/nasai:1",
        "/hakim:1",
        "/tradition?q=bukhari:1",
    ],
)
def test_without_downloads_a_page_says_what_it_needs_and_asks_for_no_file(offline_site, path):
    page = get_page_text(offline_site.fetch_when_ready(path))
    assert "silsilah data --download" in page
    # Asking the library for an absent file would have given its message instead.
    assert "SILSILAH_DATA" not in page
