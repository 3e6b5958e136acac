"""`parse_texts` and `load_parsed_book`: pastes, late chains, and the columns of `splits`."""

import polars as pl
import pytest

from silsilah import hadith
from silsilah.errors import ParameterError
from silsilah.hadith import isnad, sources
from silsilah.hadith.isnad import assembly
from silsilah.hadith.isnad.results import _decode_parsed_book, _encode_parsed_book

CHAIN = "حدثنا مسدد عن شعبة عن قتادة عن أنس"


def parse_split(text, **columns):
    return isnad.parse_texts(pl.DataFrame({"text": [text]} | columns)).splits.row(0, named=True)


@pytest.mark.parametrize(
    "paste",
    [
        '[prematn]حدثنا [narrator id="7" tooltip="مسدد بن مسرهد"]مسدد[/narrator] عن هشام بن عروة',
        '<div class="hadith">حدثنا <a href="/n/7" title="مسدد بن مسرهد">مسدد</a> عن هشام بن عروة',
        "٢٢ - حدثنا مسدد (١) عن هشام بن [ص:82] ⦗٨٢⦘ عروة",
        "Hisham said that it was the custom of the people of the town to do so.\n\n"
        "حدثنا مسدد عن هشام بن عروة",
        "حدثنا مسدد عن ہشام بن عروۃ",
    ],
)
def test_paste_gives_the_clean_chain_with_offsets_into_the_paste(paste):
    links = hadith.chains(pl.DataFrame({"text": [paste]}))
    assert links["name"].to_list() == ["هشام بن عروة", "مسدد"]
    assert links["start"][1] == paste.rindex("مسدد")
    assert [paste[start:end] for start, end in links["start", "end"].rows()] == list(
        links["written"]
    )


def test_stated_language_wins_and_an_unknown_one_is_refused(parse_routes):
    text = f"dari [Anas] dari Nabi {CHAIN}"
    assert parse_routes(text) == ["main: مسدد < شعبة < قتادة < أنس"]
    assert parse_routes(text, language=["Indonesian"]) == ["main: Anas"]
    assert parse_routes(text, language=["english"]) == []
    assert parse_split(text, language=["english"])["matn"] == text
    with pytest.raises(ParameterError, match='"urdu"'):
        parse_routes(text, language=["urdu"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("عن أم المؤمنين أم عبد الله عائشة قالت كذا", "أم عبد الله عائشة"),
        ("عن أبي حمزة وقيل أبي ثمامة أنس بن مالك قال كذا", "أبو ثمامة أنس بن مالك"),
        ("حدثنا سفيان قال سمعت عمرا عن ذي الجوشن قال كذا", "سفيان < عمرو < ذو الجوشن"),
        ("حدثنا سفيان قال سمع عمرو جابرا يقول كذا", "سفيان < عمرو < جابر"),
        ("حدثنا سفيان قال قال عمرو كان هنا رجل فذهب ابن عمر إليه", "سفيان < عمرو < ابن عمر"),
        (
            "ثنا بن وهب نا يونس أنبأ بن شهاب عن بن عمر قال كذا",
            "ابن وهب < يونس < ابن شهاب < ابن عمر",
        ),
        ("حدثنا معمر قال قال الزهري وحدثني حميد عن أنس قال كذا", "معمر < الزهري < حميد < أنس"),
        (f"{CHAIN} أن النبي صلى لم يرو هذا الحديث عن قتادة إلا شعبة", "مسدد < شعبة < قتادة < أنس"),
        (
            "أخبرنا أبو عبد الله الحافظ بقراءتي عليه بمرو، ثنا أبو بكر الفقيه إملاء، ثنا مسدد",
            "أبو عبد الله الحافظ < أبو بكر الفقيه < مسدد",
        ),
    ],
)
def test_construction_gives_one_chain(text, expected, parse_routes):
    assert parse_routes(text) == [f"main: {expected}"]


def test_both_sons_receive_from_their_father(parse_routes):
    text = "حدثنا يحيى عن مالك عن الزهري عن عبد الله وسالم ابني زيد عن أبيهما عن علي قال كذا"
    assert parse_routes(text) == [
        f"main: يحيى < مالك < الزهري < {son} بن زيد < زيد < علي" for son in ("عبد الله", "سالم")
    ]


def test_route_after_by_way_of_is_suspended(parse_routes):
    text = "عن أنس أن النبي صلى. رواه أحمد من طريق شعبة، حدثنا قتادة، عن أنس به"
    assert parse_routes(text) == ["main: أنس", "suspended: شعبة < قتادة < أنس"]


def test_ijaza_is_a_term():
    links = hadith.chains(pl.DataFrame({"text": ["أخبرنا أبو نعيم إجازة ثنا مسدد عن أنس قال كذا"]}))
    assert links["term"].to_list() == ["from", "told", "licensed"]


@pytest.mark.parametrize(
    ("book", "opening"),
    [
        ("ibn-khuzayma", "أخبرنا أبو طاهر نا أبو بكر"),
        ("tayalisi", "حدثنا يونس قال حدثنا أبو داود قال"),
        ("ahmad", "حدثنا عبد الله حدثني أبي"),
    ],
)
def test_transmitters_and_compiler_are_no_links(book, opening, parse_routes):
    assert parse_routes(f"{opening} {CHAIN} أن النبي صلى", book=[book]) == parse_routes(CHAIN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{CHAIN} قال سأل رجل النبي عن الصوم", {"stops_at": "prophet", "has_gap": False}),
        ("حدثنا مسدد عن شعبة عن قتادة أن النبي صلى", {"stops_at": "prophet", "is_doubtful": False}),
        ("حدثنا مسدد عن شعبة عن قتادة قال كان أصحاب النبي يكرهونه", {"stops_at": "later"}),
        ("حدثنا مسدد عن شعبة عن قتادة أنه بلغه أن النبي صلى", {"has_gap": True}),
        (f"{CHAIN} عن النبي ﷺ مثله", {"refers_to_previous": True, "is_dependent": False}),
        ("حدثنا هناد عن شعبة بهذا الإسناد", {"refers_to_previous": True, "is_dependent": True}),
        (f"{CHAIN} أن النبي صلى", {"refers_to_previous": False, "is_dependent": False}),
        ("حدثنا مسدد عن شعبة عن قتادة قال قدم هشام بن عامر البصرة", {"is_doubtful": True}),
        (
            "حدثنا مسدد عن شعبة ح وحدثنا هناد عن سعيد عن قتادة عن أنس قال كذا",
            {"is_doubtful": False, "doubtful_chains": [1]},
        ),
    ],
)
def test_split_flags(text, expected):
    split = parse_split(text)
    assert {name: split[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("حدثنا أبو عبد الرحمن", "main: أبو عبد الرحمن"),
        ("حدثنا عبد الله حدثنا هناد", "addition: هناد"),
        ("حدثنا هناد قال عبد الله وسمعته أنا من هناد قال", "main: هناد"),
    ],
)
def test_ahmads_son_is_distinguished_from_the_links(opening, expected, parse_routes):
    routes = parse_routes(f"{opening} {CHAIN} أن النبي صلى", book=["ahmad"])
    assert routes == [f"{expected} < مسدد < شعبة < قتادة < أنس"]


def test_gap_after_the_compiler_is_visible_without_a_chain():
    split = parse_split("وحدثني عن مالك أنه بلغه أن رسول الله ﷺ قال كذا", book=["malik"])
    assert (split["stops_at"], split["has_gap"]) == (None, True)


@pytest.mark.parametrize(
    "ending", ["", "قال أبو عيسى هو ثقة", "تفرد به شعبة", "وحدثنا هناد عن شعبة نحوه"]
)
def test_matn_ends_before_a_comment_or_a_further_chain(ending):
    text = f"{CHAIN} قال: كان النبي ﷺ يحب الحلواء {ending}"
    split = parse_split(text)
    assert text[split["matn_start"] : split["matn_end"]].strip() == "كان النبي ﷺ يحب الحلواء"


def test_lettered_record_inherits_from_the_row_before_it():
    texts = pl.DataFrame(
        {"book": "b", "number": [5, 1_000_006], "text": [CHAIN, "حدثنا هناد عن شعبة نحوه"]}
    )
    assert hadith.chains(texts).filter(row=1)["name"].to_list() == ["أنس", "قتادة", "شعبة", "هناد"]


def test_stored_book_keeps_links_citations_and_splits():
    parsed = isnad.load_parsed_book("malik", "arabic")
    restored = _decode_parsed_book(_encode_parsed_book(parsed))
    assert restored.links.equals(parsed.links)
    assert restored.splits.equals(parsed.splits)
    assert parsed.links["citation"].equals(parsed.texts["citation"].gather(parsed.links["row"]))


def test_array_shortcuts_change_no_result(monkeypatch):
    texts = hadith.load(["nasai", "malik", "tirmidzi"]).gather_every(4)
    expected = isnad.parse_texts(texts)
    find_plain_runs = assembly.find_plain_runs

    def disable_shortcuts(mentions, speakers):
        runs = find_plain_runs(mentions, speakers)
        assert any(runs.is_inert)
        mention_count = len(runs.is_inert)
        return runs._replace(
            is_inert=bytes(mention_count),
            may_be_comment=b"\1" * mention_count,
            opening_lengths=[0] * len(runs.opening_lengths),
            chain_stops=runs.chain_starts,
        )

    monkeypatch.setattr(assembly, "find_plain_runs", disable_shortcuts)
    actual = isnad.parse_texts(texts)
    assert actual.links.equals(expected.links)
    assert actual.splits.equals(expected.splits)


def test_late_isnads_end_near_the_editors_mark(shared):
    """The mark stands at the end of the isnad, or after the first words of the report."""
    records = sources.read_hadith_db(sources.get_data_file("hadith-db/books/mustadrak/ar.txt"))
    marked = records["text"].filter(records["text"].str.contains("*", literal=True)).head(1000)
    splits = isnad.parse_texts(
        marked.str.replace_all("*", "", literal=True).to_frame("text")
    ).splits
    marks = marked.str.split("*").list.first().str.len_chars().cast(pl.Int32)
    overruns = splits["matn_start"] > marks + 30
    missed = splits["matn"].str.head((marks - splits["matn_start"]).clip(0))
    has_missed_term = missed.str.contains(" (?:ثنا|حدثنا|أخبرنا|أنبأ) ")
    assert (overruns | has_missed_term).mean() < 0.04
