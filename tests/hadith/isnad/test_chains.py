"""The contract of `chains` and `split`, on small texts written for these tests."""

import random

import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith.isnad import without_chain

ARABIC = "حدثنا مسدد حدثنا يحيى عن شعبة عن قتادة عن أنس رضي الله عنه عن النبي ﷺ قال: «يسروا»"
BAHASA = (
    "Telah menceritakan kepada kami [Musaddad] dari [Yahya] dari [Syu'bah] dari [Anas] "
    'radliallahu \'anhu, ia berkata; "Kami biasa berjalan."'
)
SAME_CHAIN = "حدثنا علي حدثنا غندر عن شعبة بهذا الإسناد نحوه"

READINGS = {
    "both in meaning": (
        "حدثنا موسى حدثنا حماد ح وحدثنا وهب عن خالد المعنى عن أيوب عن أنس قال كذا",
        ["main: موسى < حماد < أيوب < أنس", "main: وهب < خالد < أيوب < أنس"],
    ),
    "the wording is his": (
        "حدثنا مسدد وهناد قالا حدثنا هشيم وهذا لفظ مسدد عن قتادة عن أنس قال كذا",
        ["main: مسدد < هشيم < قتادة < أنس", "main: هناد < هشيم < قتادة < أنس"],
    ),
    "a second teacher from the same man": (
        "حدثنا وكيع عن سفيان وبهز عن سفيان عن قتادة عن أنس قال كذا",
        ["main: وكيع < سفيان < قتادة < أنس", "main: بهز < سفيان < قتادة < أنس"],
    ),
    "the others name him more fully": (
        "حدثنا مسدد وهناد قال مسدد حدثنا ليث وقال الآخر أخبرنا الليث بن سعد عن نافع قال كذا",
        ["main: مسدد < الليث بن سعد < نافع", "main: هناد < الليث بن سعد < نافع"],
    ),
    "the two sons of": (
        "حدثنا يعلى ومحمد ابنا عبيد قالا أبنا شعبة عن قتادة قال كذا",
        ["main: يعلى بن عبيد < شعبة < قتادة", "main: محمد بن عبيد < شعبة < قتادة"],
    ),
    "the Prophet by his kunya": (
        "حدثنا زكريا عن أبي القاسم الجدلي عن أبي هريرة عن أبي القاسم ﷺ قال كذا",
        ["main: زكريا < أبو القاسم الجدلي < أبو هريرة"],
    ),
    "one teacher's words for the end of the chain": (
        "حدثنا عفان وبهز قالا حدثنا همام أخبرنا قتادة قال عفان في حديثه حدثنا أنس بن مالك قال كذا",
        ["main: عفان < همام < قتادة < أنس بن مالك", "main: بهز < همام < قتادة < أنس بن مالك"],
    ),
    "teachers who agree in sense": (
        "حدثنا مسدد وهناد بمعناه أن الليث حدثهم عن نافع عن ابن عمر قال كذا",
        ["main: مسدد < الليث < نافع < ابن عمر", "main: هناد < الليث < نافع < ابن عمر"],
    ),
    "both in meaning, said at the end": (
        "حدثنا موسى حدثنا حماد ح وحدثنا وهب عن خالد عن أيوب عن أنس المعنى أن النبي ﷺ صلى",
        ["main: موسى < حماد < أيوب < أنس", "main: وهب < خالد < أيوب < أنس"],
    ),
    "an aside names the last link again": (
        "حدثنا بهز عن قتادة عن أبي أسيد أن أبا أسيد حدثه أن النبي ﷺ صلى",
        ["main: بهز < قتادة < أبو أسيد"],
    ),
    "Abd alone is a father's name": (
        "حدثنا بهز عن عروة عن عبد الرحمن بن عبد قال سمعت عمر يقول كذا",
        ["main: بهز < عروة < عبد الرحمن بن عبد < عمر"],
    ),
    "a topic is no narrator": (
        "حدثنا مسدد عن شعبة عن قتادة قال سألت أنسا عن الوتر فقال كذا",
        ["main: مسدد < شعبة < قتادة < أنس"],
    ),
    "someone mentioned is no narrator": (
        "حدثنا مسدد عن شعبة عن قتادة عن أنس أن النبي ﷺ بعث معاذ بن جبل إلى اليمن",
        ["main: مسدد < شعبة < قتادة < أنس"],
    ),
    "an unlisted name is still a link": (
        "حدثنا زنجويه عن فرقد أبي طلحة عن عم له عمن سمع أنسا يقول كذا",
        ["main: زنجويه < فرقد أبو طلحة < عم (text 1) < من (text 1, 2) < أنس"],
    ),
    "without the one he did not mention": (
        "حدثنا مسدد عن شعبة عن قتادة عن زرارة عن أنس أن النبي ﷺ صلى "
        "حدثنا هناد عن سعيد عن قتادة نحوه ولم يذكر زرارة",
        ["main: مسدد < شعبة < قتادة < زرارة < أنس", "inherited: هناد < سعيد < قتادة < أنس"],
    ),
    "two chains run together": (
        "حدثنا مسدد عن همام بن يحيى عن قتادة عن عزرة حدثنا بهز عن همام بن يحيى عن قتادة عن عزرة "
        "عن أنس قال كذا",
        [
            "main: مسدد < همام بن يحيى < قتادة < عزرة < أنس",
            "main: بهز < همام بن يحيى < قتادة < عزرة < أنس",
        ],
    ),
    "Bahasa without brackets": (
        BAHASA.replace("[", "").replace("]", ""),
        ["main: Musaddad < Yahya < Syu'bah < Anas"],
    ),
    "only the Companion": ("عن أبي هريرة رضي الله عنه قال قال رسول الله ﷺ", ["main: أبو هريرة"]),
}


@pytest.mark.parametrize(("text", "expected"), READINGS.values(), ids=READINGS)
def test_reading(text, expected, parse_routes):
    assert parse_routes(text) == expected


@pytest.mark.parametrize(
    ("book", "text", "expected"),
    [
        (
            "darimi",
            "أخبرنا يعلى عن إبراهيم قال كان عبد الله يقول",
            "إبراهيم < عبد الله",
        ),
        ("darimi", "أخبرنا يعلى عن الأعمش عن أنس قال كذا قال عبد الله به نأخذ", "الأعمش < أنس"),
        ("muslim", "حدثنا يعلى حدثنا شعبة قال أبو إسحاق سمعت البراء يقول", "أبو إسحاق < البراء"),
    ],
)
def test_a_namesake_of_the_compiler_or_his_transmitter_is_a_link(
    book, text, expected, parse_routes
):
    (route,) = parse_routes(text, book=[book])
    assert route.endswith(expected)


def test_a_text_column_is_enough_and_each_row_has_its_own_language():
    links = hadith.chains(pl.DataFrame({"text": [BAHASA, ARABIC]}))
    assert links.columns[:14] == [
        *("row", "book", "number", "theme", "language", "chain", "route"),
        *("position", "name", "kind", "written", "term", "start", "end"),
    ]
    earliest = links.filter(position=1).select("row", "language", "written")
    assert earliest.rows() == [(0, "bahasa", "Anas"), (1, "arabic", "أنس")]


@pytest.mark.parametrize(
    ("books", "numbers", "inherits"),
    [
        (["a", "a"], [7, 8], True),
        (["a", "a"], [6, 8], False),
        (["a", "b"], [7, 8], False),
        ([None, None], [None, None], False),
    ],
)
@pytest.mark.parametrize("reverse", [False, True])
def test_a_chain_inherits_only_from_the_number_before_it(books, numbers, inherits, reverse):
    texts = pl.DataFrame({"book": books, "number": numbers, "text": [ARABIC, SAME_CHAIN]})
    links = hadith.chains(texts.reverse() if reverse else texts).filter(row=int(not reverse))
    carried = links.filter(pl.col("start").is_null())
    assert carried["name"].to_list() == (["أنس", "قتادة"] if inherits else [])
    assert set(links["route"]) == {"inherited" if inherits else "main"}


def test_the_result_for_a_text_does_not_depend_on_the_others():
    texts = hadith.load("muslim").head(300)
    whole = hadith.chains(texts).filter(pl.col("number") > 200).drop("row")
    assert hadith.chains(texts.tail(130)).filter(pl.col("number") > 200).drop("row").equals(whole)


def test_each_unnamed_narrator_is_a_different_person():
    text = "حدثنا مسدد عن رجل عن رجل عن أنس قال كذا"
    unnamed = hadith.chains(pl.DataFrame({"text": [text, text]})).filter(kind="unnamed")
    assert unnamed["name"].n_unique() == 4


def test_the_compiler_ends_the_chain_if_asked_for():
    texts = pl.DataFrame({"book": ["Tirmidhi", "my notes"], "text": [ARABIC, ARABIC]})
    latest = hadith.chains(texts, compiler=True).group_by("row", maintain_order=True).last()
    assert latest.select("position", "name", "start").rows() == [
        (6, "الترمذي", None),
        (5, "مسدد", 6),
    ]


def test_a_text_with_no_chain_can_be_listed():
    texts = pl.DataFrame({"text": [None, "", ARABIC, "نهى رسول الله ﷺ عن الغرر", "Jangan marah."]})
    assert without_chain(texts)["row"].to_list() == [0, 1, 3, 4]
    assert hadith.split(texts)["stops_at"].to_list() == [None, None, "prophet", None, None]


def test_no_texts_give_no_rows():
    nothing = pl.DataFrame(schema={"text": pl.String})
    assert hadith.chains(nothing).schema == hadith.chains(pl.DataFrame({"text": [ARABIC]})).schema
    assert hadith.split(nothing).is_empty()


def test_split_cuts_after_the_words_that_close_the_isnad():
    later = "حدثنا مسدد عن شعبة عن قتادة قال كانوا يكرهون ذلك"
    parts = hadith.split(pl.DataFrame({"text": [ARABIC, BAHASA, later]}))
    assert parts.select("matn", "stops_at").rows() == [
        ("«يسروا»", "prophet"),
        ('"Kami biasa berjalan."', "companion"),
        ("كانوا يكرهون ذلك", "later"),
    ]
    assert (parts["isnad"] + " " + parts["matn"]).to_list() == [ARABIC, BAHASA, later]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([ARABIC], "must be a Polars frame"),
        (pl.DataFrame({"hadith": [ARABIC]}), 'no "text" column'),
        (pl.DataFrame({"text": [1]}), "holds Int64"),
        (pl.DataFrame({"text": ["حدثنا مسدد " + "عن زيد وعمرو " * 30]}), "text 1.*1,000 routes"),
    ],
)
def test_bad_input_is_explained(texts, message):
    with pytest.raises(SilsilahError, match=message):
        hadith.chains(texts)


def test_a_megabyte_of_hadith_in_one_text_is_read():
    texts = hadith.load("nasai").head(1200)
    joined = hadith.chains(texts.select(pl.col("text").str.join(" ")))
    assert joined["chain"].max() > 1100


WORDS = [
    "حدثنا حدثني أنا عن عمن قال قالا أن أنه و أو ح كلهم جميعا يعني وهو واللفظ له بهذا الإسناد نحوه"
    " بذلك رواه سألت سمعت حدثه لم يذكر يرفعه النبي أبي أبو أبيه جده رجل من بن ابن ابني عبد الله"
    " مولى مالك يحيى أنس عمر وزيد لعائشة الزهري علي كذا قراءة عليه ﷺ ، ـ",
    "telah menceritakan kepada kami kepadanya dari dan atau berkata bahwa keduanya semuanya yaitu"
    " jalur lain sanad lafazh meriwayatkan mendengar bertanya Nabi [ ] [Ali] [Anas] [ayahnya] [Abu]"
    " [bin] [seorang] [al] Malik Abdullah Abdul Ibnu budak anak pamanku . , shallallahu '",
]


@pytest.mark.parametrize("words", WORDS, ids=["arabic", "bahasa"])
@pytest.mark.parametrize("book", ["ahmad", "malik", "muslim"])
def test_any_sequence_of_isnad_words_gives_well_formed_links(words, book):
    rng = random.Random(book)
    random_texts = [" ".join(rng.choices(words.split(), k=rng.randrange(40))) for _ in range(1500)]
    texts = pl.DataFrame({"book": book, "number": range(len(random_texts)), "text": random_texts})
    links = hadith.chains(texts)
    assert links["row"].n_unique() > 300
    assert (links["name"].str.len_chars() > 0).all()
    assert links["term"].null_count() == 0
    positions = links.select(
        pl.col("position") == pl.int_range(1, pl.len() + 1).over("row", "chain")
    )
    assert positions.to_series().all()
    for row, start, end, written in (
        links.select("row", "start", "end", "written").drop_nulls().rows()
    ):
        assert written
        assert random_texts[row][start:end] == written
    parts = hadith.split(texts)
    assert (parts["isnad"] + parts["matn"]).str.replace_all(" ", "").to_list() == [
        text.replace(" ", "") for text in random_texts
    ]
