"""Segmenting Ibn al-Jawzi's prose into chain, wording and verdict."""

from silsilah.hadith.sources import load_forged_reports
from silsilah.hadith.sources.mawduat import parse_forged_reports

PROPHET = "قال قال رسول الله صلى الله عليه وسلم:"
FIRST_CHAIN = "أنبأنا زاهر بن طاهر حدثنا حامد بن سنان حدثنا صخر بن وهب عن قتادة عن أنس"
SECOND_CHAIN = "أنبأنا زاهر بن طاهر حدثنا بكر بن شداد عن نافع عن ابن عمر"


def parse_prose(prose, title="كتاب الأطعمة"):
    return parse_forged_reports([(title, prose)])


def test_a_report_is_split_into_chain_wording_and_verdict():
    verdict = "هذا حديث موضوع. قال يحيى: صخر كذاب.\nوأما حامد بن سنان فقال النسائي: متروك."
    report = parse_prose(f'باب التين {FIRST_CHAIN} {PROPHET} " كلوا التين ".\n{verdict}').row(
        0, named=True
    )
    assert report["isnad"] == FIRST_CHAIN
    assert report["matn"] == f'{PROPHET} " كلوا التين "'
    assert report["verdict"].startswith("هذا حديث موضوع")
    assert (report["accused"], report["criticised"]) == (["صخر بن وهب"], ["حامد بن سنان"])


def test_routes_share_a_verdict_but_not_its_accused():
    routes = [f'{chain} {PROPHET} " كلوا التين ".' for chain in (FIRST_CHAIN, SECOND_CHAIN)]
    reports = parse_prose("\n".join([*routes, "هذا حديث لا يصح والمتهم به بكر بن شداد."]))
    assert reports["verdict"].n_unique() == 1
    assert reports["accused"].to_list() == [[], ["بكر بن شداد"]]


def test_a_teacher_named_in_the_verdict_is_not_accused():
    verdict = "هذا حديث موضوع. قال ابن حبان: كان صخر يروي عن قتادة الموضوعات."
    reports = parse_prose(f'{FIRST_CHAIN} {PROPHET} " كلوا التين ".\n{verdict}')
    assert reports["accused"].to_list() == [["صخر بن وهب"]]


def test_the_introduction_and_sound_hadith_are_skipped():
    report = f'{FIRST_CHAIN} {PROPHET} " كلوا التين ".\n'
    assert parse_prose(report + "هذا حديث موضوع.", title="الباب الأول").is_empty()
    assert parse_prose(report + "هذا حديث صحيح وما سواه موضوع.").is_empty()


def test_the_book_has_about_sixteen_hundred_reports(shared):
    reports = load_forged_reports()
    assert 1550 < len(reports) < 1750
    assert (reports["accused"].list.len() > 0).mean() > 0.4
    assert reports["text"].str.contains("هذا حديث موضوع").mean() < 0.01
