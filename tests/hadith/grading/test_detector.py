"""The classifier paper's five attributes, as the missing data detector fills them."""

import polars as pl
import pytest

from silsilah.hadith.grading import attributes

pytestmark = pytest.mark.usefixtures("shared")

ATTRIBUTES = ["link", "irregular", "defective", "reliability", "preservation"]


def get_single_row(table):
    assert len(table) == 1
    return table.row(0, named=True)


def test_a_sound_chain(make_texts):
    chain = get_single_row(attributes(make_texts(["قتيبة", "مالك", "نافع", "ابن عمر"])))
    assert (chain["link"], chain["reliability"], chain["preservation"]) == ("True",) * 3
    assert chain["irregular"] is None  # there is no other route to compare with


def test_a_successor_who_quotes_the_prophet_breaks_the_chain(make_texts):
    chain = get_single_row(attributes(make_texts(["قتيبة", "مالك", "ابن شهاب", "سعيد بن المسيب"])))
    assert chain["link"] == "False"
    assert any("mursal" in line for line in chain["evidence"])


def test_an_unnamed_narrator_is_a_weakness_unless_he_is_a_companion(make_texts):
    companion = "رجل من أصحاب النبي صلى الله عليه وسلم"
    chains = [["قتيبة", "مالك", "رجل", "ابن عمر"], ["قتيبة", "مالك", "نافع", companion]]
    assert attributes(make_texts(*chains))["reliability"].to_list() == ["Daeef", "True"]


def test_a_mudallis_is_doubted_unless_he_says_that_he_heard(make_texts):
    ambiguous = make_texts(["هناد", "عبدة", "محمد بن إسحاق", "نافع", "ابن عمر"])
    heard = ambiguous.with_columns(pl.col("text").str.replace("عن نافع", "قال حدثني نافع"))
    assert get_single_row(attributes(ambiguous))["defective"] == "True"
    assert get_single_row(attributes(heard))["defective"] is None


def test_without_the_detector_only_what_is_stated_is_filled(make_texts):
    chain = get_single_row(
        attributes(make_texts(["قتيبة", "مالك", "نافع", "ابن عمر"]), detect=False)
    )
    assert [name for name in ATTRIBUTES if chain[name] is not None] == ["reliability"]
