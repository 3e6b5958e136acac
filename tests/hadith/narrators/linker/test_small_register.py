"""Training and `identify`, from end to end, on the register of conftest.py."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from silsilah import SilsilahError, hadith
from silsilah.errors import SilsilahWarning
from silsilah.hadith.narrators.linker import model
from silsilah.hadith.narrators.linker.loading import create_linker
from silsilah.hadith.narrators.linker.parameters import (
    decode_parameters,
    encode_parameters,
    read_parameters,
)

pytestmark = pytest.mark.usefixtures("small_register")
ANSWERS = ["narrator", "probability"]
IS_RIGHT = pl.col("narrator").eq_missing(pl.col("expected"))


@pytest.fixture(scope="module")
def links(world):
    return world.draw_links(300, seed=10)


@pytest.fixture(scope="module")
def full_links(world, links):
    full_names = {person: forms[-1] for person, forms in world.forms.items()}
    return links.with_columns(name=pl.col("expected").replace_strict(full_names))


def test_neighbors_resolve_namesakes(links):
    identified = hadith.identify(links).filter(~pl.col("name").str.contains(" "))
    assert identified.select(IS_RIGHT.mean()).item() > 0.85
    answered = identified.drop_nulls("narrator")
    accuracy = answered.select(IS_RIGHT.mean()).item()
    assert answered["probability"].mean() == pytest.approx(accuracy, abs=0.04)


def test_the_shipped_networks_work_on_another_register(
    links, knowledge, parameters, small_register
):
    small_register.networks = read_parameters().networks
    assert hadith.identify(links).select(IS_RIGHT.mean()).item() > 0.85


def test_a_gap_does_not_change_a_full_name(full_links):
    broken = full_links.filter(pl.col("position").is_in([1, 4, 5]))
    broken = broken.with_columns(position=pl.int_range(1, 4).over("row"))
    assert hadith.identify(broken).select(IS_RIGHT.mean()).item() > 0.97


def test_a_contradicting_nisba_is_unidentified(full_links):
    is_changed = pl.col("position") == 3
    name = pl.when(is_changed).then(pl.col("name").str.replace(r"\S+$", "قرطبي")).otherwise("name")
    identified = hadith.identify(full_links.with_columns(name=name))
    assert identified.filter(is_changed)["narrator"].is_null().mean() > 0.95
    assert identified.filter(~is_changed).select(IS_RIGHT.mean()).item() > 0.97


def test_a_person_known_only_by_a_heading_needs_two_matching_words(world, knowledge, parameters):
    heading_only = replace(knowledge, is_heading_only=np.ones(len(knowledge), bool))
    table = create_linker(heading_only, parameters).table
    starts, counts = table.find_entries(pl.Series([world.forms[1][0], world.forms[1][-1]]))
    assert counts[0] == 0
    assert table.person[starts[1]] == 1


def test_a_compiler_did_not_hear_someone_who_died_before_his_birth(full_links):
    early = full_links.filter(pl.col("position") < 4).with_columns(book=pl.lit("hakim"))
    assert hadith.identify(early).filter(position=3)["narrator"].count() == 0
    cited = early.with_columns(route=pl.lit("suspended"))
    assert hadith.identify(cited).filter(position=3).select(IS_RIGHT.mean()).item() > 0.9


def test_answers_depend_on_neither_order_nor_other_texts_nor_batches(links, monkeypatch):
    expected = hadith.identify(links).select(ANSWERS)
    shuffled = links.with_row_index().sample(fraction=1, shuffle=True, seed=1)
    assert_frame_equal(hadith.identify(shuffled).sort("index")[ANSWERS], expected, abs_tol=0.002)
    alone = hadith.identify(links.filter(row=7)).select(ANSWERS)
    assert_frame_equal(alone, expected.filter(links["row"] == 7), abs_tol=0.002)
    monkeypatch.setattr(model, "_NODES_PER_BATCH", 200)
    monkeypatch.setattr(model, "_MAX_CACHED_ENTRIES", 500)
    assert_frame_equal(hadith.identify(links).select(ANSWERS), expected, abs_tol=0.002)


def test_links_concatenated_from_two_calls_are_kept_apart(world):
    first, second = world.draw_links(5, seed=11), world.draw_links(5, seed=12)
    expected = pl.concat([hadith.identify(first), hadith.identify(second)])
    assert_frame_equal(hadith.identify(pl.concat([first, second])), expected, abs_tol=0.002)


@pytest.mark.parametrize("name", [None, "", "123", "زرياب"])
def test_a_text_with_no_candidate_gives_nulls(name):
    links = pl.DataFrame({"row": 0, "chain": 1, "position": [1, 2], "name": name})
    assert hadith.identify(links)["narrator"].to_list() == [None, None]


def test_no_links_give_typed_columns(links):
    assert hadith.identify(links.clear()).select(ANSWERS).dtypes == [pl.Int64, pl.Float64]


def test_bad_arguments_are_refused(links):
    with pytest.raises(SilsilahError, match=r"hadith\.chains"):
        hadith.identify(pl.DataFrame({"text": ["حدثنا مالك"]}))
    with pytest.raises(SilsilahError, match='no "position"'):
        hadith.identify(links.with_columns(position=None))
    with pytest.raises(SilsilahError, match="one book"):
        hadith.identify(links, without="all")


def test_a_correction_overrides_and_an_unmatched_one_warns(full_links, tmp_path):
    links = full_links.filter(row=0)
    path = tmp_path / "corrections.csv"
    rows = [f"{links['name'][0]},7", "زرياب,8", f"{links['name'][1]},none"]
    path.write_text("\n".join(["name,narrator", *rows]), encoding="utf-8")
    with pytest.warns(SilsilahWarning, match=r'correction on line 3 \("زرياب"\)\. '):
        identified = hadith.identify(links, path)
    assert identified["narrator"].to_list() == [7, None, *links["expected"][2:]]
    assert identified["probability"][0] == 1


def test_parameters_survive_encoding(knowledge, parameters):
    arrays = encode_parameters(parameters)
    decoded = decode_parameters(arrays)
    for actual, expected in zip(decoded.counts, parameters.counts, strict=True):
        assert_frame_equal(actual, expected)
    layers = create_linker(knowledge, decoded).networks[1].layers
    assert layers[0] == pytest.approx(parameters.networks[1].layers[0], abs=2e-3)
    with pytest.raises(SilsilahError, match="format 2"):
        decode_parameters(arrays | {"format_version": 2})
