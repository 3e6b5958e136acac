from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest

CSS = "css selector"
DOWN, ENTER, ESCAPE, TAB = "\ue015", "\ue007", "\ue00c", "\ue004"
MARKUP = """</textarea></title>"'><img id=planted src=x onerror=window.ran=1>{{7*7}}"""
QUERY = "/?q=Abu+Hurairah&book=malik&support=0.005"


def find_element(browser, selector):
    return browser.find_element(CSS, selector)


def get_texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())"
    return browser.execute_script(script, selector)


@contextmanager
def wait_for_navigation(browser):
    from selenium.webdriver.support.wait import WebDriverWait

    browser.execute_script("window.left = true")
    yield
    is_loaded = "return !window.left && document.readyState == 'complete'"
    WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(is_loaded))


def click_link(browser, selector):
    with wait_for_navigation(browser):
        find_element(browser, selector).click()


def open_page(browser, site, path):
    site.fetch_when_ready(path)
    browser.get(site.address + path)


def test_from_narrator_to_rule_to_themes_to_hadith_to_narrator(site, browser):
    site.fetch_when_ready(QUERY)
    site.fetch_when_ready("/hadith/malik/1")
    site.fetch_when_ready("/hadith/malik/1?language=bahasa")
    open_page(browser, site, "/?q=")
    find_element(browser, "[value=malik]").click()
    find_element(browser, "#q").send_keys("abu hurayra")
    find_element(browser, "[role=option]")
    with wait_for_navigation(browser):
        find_element(browser, "#q").send_keys(DOWN, ENTER)
    narrator = find_element(browser, "h1").text
    assert narrator in ("Abu Hurayra", "أبو هريرة")
    assert narrator in find_element(browser, ".graph [font-weight=bold]").text
    assert parse_qs(urlsplit(browser.current_url).query)["book"] == ["malik"]

    count = find_element(browser, ".rules td.number a").text
    click_link(browser, ".rules td.number a")
    assert narrator in find_element(browser, "h1").text
    assert find_element(browser, ".figures dd").text == count

    theme, in_theme = get_texts(browser, ".chart svg a text")[:2]
    click_link(browser, ".chart svg a rect")
    assert set(get_texts(browser, ".records small")) == {theme}
    assert f"{in_theme} hadith" in get_texts(browser, ".caption span")

    reference = find_element(browser, ".records a").text
    click_link(browser, ".records a")
    assert find_element(browser, "h1").text.split() == reference.split()
    assert find_element(browser, ".text[lang=ar]").value_of_css_property("direction") == "rtl"

    with wait_for_navigation(browser):
        browser.find_elements(CSS, ".text[lang=ar] a.narrator")[-1].click()
    assert find_element(browser, "h1").text == narrator


def test_a_pasted_hadith_branches_from_the_top_down(site, browser, pasted_text):
    site.fetch_when_ready("/paste", pasted_text)
    open_page(browser, site, "/paste")
    find_element(browser, "#text").send_keys(pasted_text)
    click_link(browser, "#paste button")
    marked = ["عبد الله بن يوسف", "قتيبة بن سعيد", "مالك", "نافع", "ابن عمر"]
    assert get_texts(browser, ".text .narrator") == marked
    tops = sorted(box.rect["y"] for box in browser.find_elements(CSS, "#chains-figure a rect"))
    assert tops[0] < tops[1] < tops[2] < tops[3] == tops[4]


def test_an_unknown_name_is_said_to_be_unknown(site, browser):
    open_page(browser, site, QUERY)
    find_element(browser, "#q").clear()
    with wait_for_navigation(browser):
        find_element(browser, "#q").send_keys("Zzyzx Quux", ENTER)
    assert "Zzyzx Quux" in find_element(browser, "[role=alert]").text
    assert get_texts(browser, ".rules") == []


@pytest.mark.parametrize(
    ("path", "field"),
    [
        (QUERY, "q"),
        (QUERY, "support"),
        (QUERY, "confidence"),
        ("/search", "q"),
        ("/search", "number"),
        ("/paste", "text"),
        ("/check", "text"),
        ("/", "q"),
    ],
)
def test_markup_in_a_field_stays_text(offline_site, browser, pasted_text, path, field):
    offline_site.fetch_when_ready("/paste", pasted_text)
    value = f"{pasted_text} {MARKUP}" if field == "text" else MARKUP
    open_page(browser, offline_site, path)
    box = find_element(browser, f"#{field}")
    box.clear()
    box.send_keys(value)
    click_link(browser, f"form:has(#{field}) button")
    assert browser.execute_script("return [window.ran, window.planted]") == [None, None]
    if field != "number":
        assert find_element(browser, f"#{field}").get_property("value") == value
    if path in (QUERY, "/paste", "/check"):
        assert MARKUP in find_element(browser, "main").text


def test_the_keyboard_alone_sorts_and_dismisses_suggestions(offline_site, browser):
    open_page(browser, offline_site, QUERY)
    find_element(browser, "body").send_keys(TAB)
    assert browser.switch_to.active_element.text == "Skip to the content"
    find_element(browser, "#q").clear()
    find_element(browser, "#q").send_keys("مالك")
    find_element(browser, "[role=option]")
    find_element(browser, "#q").send_keys(ESCAPE)
    assert find_element(browser, "#q").get_attribute("aria-expanded") == "false"
    with wait_for_navigation(browser):
        find_element(browser, "th a[href*='sort=lift']").send_keys(ENTER)
    lifts = [float(lift.replace(",", "")) for lift in get_texts(browser, ".rules td:nth-child(5)")]
    assert len(set(lifts)) > 1
    assert lifts == sorted(lifts, reverse=True)


def test_from_quote_to_hadith_to_tradition_to_comparison(full_site, browser):
    for path in ["/bukhari:1", "/tradition?q=bukhari:1", "/find?q=niat"]:
        full_site.fetch_when_ready(path)
    open_page(browser, full_site, "/")
    with wait_for_navigation(browser):
        find_element(browser, "#q").send_keys("إنما الأعمال بالنيات وإنما لكل امرئ ما نوى", ENTER)
    assert find_element(browser, "#status .verdict").text == "Found with these words"

    citation = find_element(browser, "#status a").text
    click_link(browser, "#status a")
    assert find_element(browser, "h1").text == citation
    assert find_element(browser, "#summary").rect["y"] < 400
    find_element(browser, "#cite summary").click()
    find_element(browser, "[data-copy=bibtex]").click()
    assert browser.execute_script("return getSelection().toString()").startswith("@misc{")

    click_link(browser, "#study")
    assert "The Prophet" in get_texts(browser, "#tradition-figure text")
    narration_count = len(get_texts(browser, ".records li"))
    click_link(browser, ".records .remove")
    assert "remove=" in browser.current_url
    assert len(get_texts(browser, ".records li")) == narration_count - 1

    click_link(browser, "#compare button")
    assert len(get_texts(browser, "#alignment thead th")) >= 6
    assert get_texts(browser, "#alignment mark")


def test_the_one_box_opens_a_citation_and_finds_a_name(site, browser):
    site.fetch_when_ready(QUERY.replace("&book=malik", ""))
    open_page(browser, site, "/")
    with wait_for_navigation(browser):
        find_element(browser, "#q").send_keys("HR. Bukhari no. 6018", ENTER)
    assert urlsplit(browser.current_url).path == "/bukhari:6018"
    open_page(browser, site, "/find?q=Abu+Hurayra")
    assert get_texts(browser, "#people + ul a")[0] in ("Abu Hurayra", "أبو هريرة")


def test_a_figure_fits_its_frame_and_can_be_zoomed(offline_site, browser):
    open_page(browser, offline_site, "/muslim:8a")
    drawing, frame = (
        find_element(browser, f"#chains-figure {name}") for name in ("svg", ".scroll")
    )
    fitted_width = drawing.rect["width"]
    assert fitted_width <= frame.rect["width"]
    find_element(browser, "#chains-figure [data-zoom=in]").click()
    assert drawing.rect["width"] == pytest.approx(1.5 * fitted_width, abs=2)
    find_element(browser, "#chains-figure [data-zoom=fit]").click()
    assert drawing.rect["width"] == fitted_width


def test_no_page_is_wider_than_a_phone(site, browser):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    paths = [
        *("/?ui=id", QUERY, "/bukhari:1", "/narrator/4396", "/search", "/about", "/check"),
        *("/find?q=الحج+عرفة", "/tradition?q=bukhari:1"),
        "/compare?hadith=bukhari:1&hadith=bukhari:54&hadith=muslim:1907a",
    ]
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    try:
        for path in paths:
            open_page(browser, site, path)
            width = browser.execute_script("return document.documentElement.scrollWidth")
            assert width == 360, path
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
