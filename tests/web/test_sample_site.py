"""The explorer on the sample data, which needs no third-party file."""

import html
import re
from urllib.parse import urlsplit

import pytest

from tests.sample_data.register import UNHEARD_STATEMENT
from tests.sample_data.tables import format_hadith, get_matn, get_narrator_id
from tests.web.test_browser import (
    ENTER,
    click_link,
    find_element,
    get_texts,
    open_page,
    wait_for_navigation,
)
from tests.web.test_pages import get_page_text, read_table

QUOTE = get_matn("bicycle")
COMMON_LINK_ID = get_narrator_id("nafi")
COMPARISON = "/compare?hadith=sahih:1&hadith=sahih:2&hadith=sunan:1&hadith=musnad:1"
PATHS = [
    *("/", "/?q=Nafi", "/about", "/search?q=الدراجة", f"/find?q={QUOTE}", "/sahih:1"),
    *("/tradition?q=sahih:1", COMPARISON, f"/narrator/{COMMON_LINK_ID}"),
]


@pytest.fixture(scope="module")
def sample_site(start_server, sample_data, sample_workspace, tmp_path_factory):
    """A server on the sample data, with every background task of `PATHS` complete."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SILSILAH_CACHE", str(sample_workspace.store.cache_directory))
        with start_server(tmp_path_factory.mktemp("sample-site"), sample_data) as client:
            patch.undo()
            for path in PATHS:
                client.fetch_when_ready(path)
            yield client


@pytest.mark.parametrize("path", PATHS)
def test_a_page_and_its_downloads_open(sample_site, path):
    page = sample_site.get(path)
    assert page.status_code == 200
    assert "silsilah data --download" not in page.text or path == "/about"
    for url in set(re.findall(r'href="([^"]*download=[^"]*\.(?:csv|svg))"', page.text)):
        assert sample_site.get(html.unescape(url)).status_code == 200, url


def test_a_hadiths_page_has_its_recorded_grade_and_its_defect(sample_site):
    text = get_page_text(sample_site.fetch_when_ready("/sunan:5"))
    assert "Al-Albani: Daif" in text
    assert "Zayd ibn Aslam did not hear Abu Hurayra" in text
    assert UNHEARD_STATEMENT in text


def test_a_pasted_text_is_identified_and_graded(sample_site):
    text = format_hadith("qutayba malik zuhri ibn-al-musayyab", get_matn("airport"))
    page = sample_site.fetch_when_ready("/paste", text)
    assert f'href="/narrator/{get_narrator_id("zuhri")}"' in page.text
    assert "(mursal)" in get_page_text(page)


def test_a_list_of_quotes_is_checked(sample_site):
    quotes = [QUOTE, QUOTE.replace("وليلبس", "ولا يلبس"), get_matn("rocket")]
    page = sample_site.fetch_when_ready("/check", "\n".join(quotes))
    assert re.findall(r'<td class="status-(\w+)"', page.text) == ["found", "altered", "forged"]


def test_a_variant_enters_at_the_narrator_of_its_routes(sample_site):
    variants = read_table(sample_site.get(f"{COMPARISON}&hadith=sunan:2&download=variants.csv"))
    substitution = variants.filter(kind="substitution").row(0, named=True)
    assert "الظلام" in substitution["words"]
    assert substitution["narrator"] == get_narrator_id("ubayd-allah")


def test_from_quote_to_grade_to_tradition_to_comparison_to_narrator(sample_site, browser):
    open_page(browser, sample_site, "/")
    with wait_for_navigation(browser):
        find_element(browser, "#q").send_keys(QUOTE, ENTER)
    assert find_element(browser, "#status .verdict").text == "Found with these words"

    click_link(browser, "#status a")
    assert find_element(browser, "h1").text == "Sahih Alpha 1"
    assert [text.lower() for text in get_texts(browser, "#summary .verdict")] == ["sahih"] * 2

    click_link(browser, "#study")
    assert len(get_texts(browser, ".records li")) == 5
    assert "Nafi' mawla Ibn Umar common link" in get_texts(browser, "table td")
    assert "The Prophet" in get_texts(browser, "#tradition-figure text")

    click_link(browser, "#compare button")
    assert len(get_texts(browser, "#alignment thead th")) == 5
    assert {"الظلام", "الجرس"} <= set(get_texts(browser, "#alignment mark"))

    narrator_path = f"/narrator/{get_narrator_id('ubayd-allah')}"
    click_link(browser, f"a[href='{narrator_path}']")
    assert urlsplit(browser.current_url).path == narrator_path
    assert find_element(browser, "h1").text == "Ubayd Allah ibn Umar"
    assert get_texts(browser, ".neighbors td:first-child a")[0] == "Nafi' mawla Ibn Umar"
