"""Inputs and questions that trip up other sequence miners."""

import datetime as dt
import os
import random
import re
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import silsilah as sl

ZAKI = [
    (1, 10, "CD"), (1, 15, "ABC"), (1, 20, "ABF"), (1, 25, "ACDF"), (2, 15, "ABF"), (2, 20, "E"),
    (3, 10, "ABF"), (4, 10, "DGH"), (4, 20, "BF"), (4, 25, "AGH"),
]  # fmt: skip
FOUR = "CAABC ABCB CABC ABBCA"
CASES = {  # name: (sequences, options, patterns)
    "single items are patterns": ("A A A", {"min_count": 1}, {"A": 3}),
    "every occurrence is tried": (
        "AAAB",
        {"min_count": 1, "max_gap": 1},
        dict.fromkeys(["A", "AA", "AAA", "AAAB", "AAB", "AB", "B"], 1),
    ),
    "closed": (
        FOUR,
        {"min_count": 2, "keep": "closed"},
        {"AA": 2, "ABB": 2, "ABC": 4, "CA": 3, "CABC": 2, "CB": 3},
    ),
    "maximal": (FOUR, {"min_count": 2, "keep": "maximal"}, {"AA": 2, "ABB": 2, "CABC": 2}),
    "a shortcut is its own pattern": (
        "ABC AC",
        {"min_count": 1, "max_gap": 1, "keep": "maximal"},
        {"ABC": 1, "AC": 1},
    ),
    "top five of three elements or more, with ties": (
        FOUR,
        {"top_k": 5, "min_length": 3},
        {"ABC": 4, "ABB": 2, "CAB": 2, "CAC": 2, "CBC": 2, "CABC": 2},
    ),
}


def words(text):
    return sl.Sequences([list(word) for word in text.split()])


@pytest.mark.parametrize(("text", "options", "expected"), CASES.values(), ids=CASES.keys())
def test_patterns(text, options, expected, counts):
    labelled = {"<{" + "},{".join(word) + "}>": count for word, count in expected.items()}
    assert counts(sl.mine(words(text), **options)) == labelled


def test_zaki_has_18_patterns(from_events):
    assert len(sl.mine(from_events(ZAKI), min_support=0.5)) == 18


@pytest.mark.parametrize("event", [("B", "C"), ["C", "B", "B"], {"B", "C"}])
def test_an_inner_collection_is_one_event(event):
    assert sl.Sequences([["A", event]]).frame["time", "item"].rows() == [
        (1, "A"),
        (2, "B"),
        (2, "C"),
    ]


def test_strings_where_lists_belong_are_shown_the_right_form():
    with pytest.raises(sl.SilsilahError, match=r"ABC.*\["):
        sl.Sequences(["ABC", "BCD"])


def test_repr_shows_the_count_that_a_support_means():
    found = sl.mine(words("A B C D E F G H I J"), min_support=0.1)
    assert found.min_count == 1
    assert re.search(r"count\D{0,20}1\b", repr(found).splitlines()[0])


def test_thresholds_are_exact_in_decimal():
    assert len(sl.mine(words("A " * 7 + "B " * 93), min_support=0.07)) == 2
    assert len(sl.mine(words("AB AB AB AB A"), min_count=1).rules(min_confidence=0.8)) == 1


def test_ids_stay_distinct_in_any_row_order(from_events):
    events = [(id, time, item) for id in ("Émile", "007", "7") for time, item in enumerate("AB")]
    first = sl.mine(from_events(events), min_count=3)
    assert set(first.occurrences()["sequence"]) == {"Émile", "007", "7"}
    random.Random(1).shuffle(events)
    second = sl.mine(from_events(events), min_count=3)
    assert second.frame.equals(first.frame)
    assert second.occurrences().equals(first.occurrences())


def test_ids_come_back_in_an_ascii_locale(tmp_path):
    path = tmp_path / "db.csv"
    path.write_bytes("sequence,time,item\nÉmile,1,é\n007,1,é\n7,1,é\n".encode())
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "silsilah", "mine", path, "--occurrences"]
    output = subprocess.run(command, env=os.environ | ascii_only, capture_output=True, check=True)
    assert set(output.stdout.decode().splitlines()[1:]) == {
        f"<{{é}}>,{id},1" for id in ("Émile", "007", "7")
    }


def test_awkward_items_survive_labels():
    labels = {
        "a,b": '<{"a,b"}>', "{x}": '<{"{x}"}>', "New York": "<{New York}>", "NA": "<{NA}>",
        "007": "<{007}>", "=1+1": "<{=1+1}>", 'say "hi"': r'<{"say \"hi\""}>',
    }  # fmt: skip
    db = sl.Sequences([[item] for item in labels])
    found = sl.mine(db, min_count=1)
    items = [pattern[0][0] for pattern in found.frame["pattern"].to_list()]
    assert dict(zip(items, found.labels(), strict=True)) == labels
    assert [db.count(label) for label in labels.values()] == [1] * len(labels)


def test_times_may_be_negative_and_shared(from_events, counts):
    db = from_events([(1, 0, "B"), (1, -1, "A"), (1, 0, "C")])
    assert counts(sl.mine(db, min_count=1, max_gap=1))["<{A},{B,C}>"] == 1


@pytest.mark.parametrize("start", [dt.date(2024, 2, 26), dt.datetime(2024, 2, 26, 23, 59)])
def test_dates_take_gaps_as_durations(from_events, start):
    week = dt.timedelta(days=7)
    db = from_events([(1, start, "A"), (1, start + week, "B")])
    hour = dt.timedelta(hours=1)
    for bounds, count in [
        ({"max_gap": week}, 1), ({"max_gap": week - hour}, 0), ({"max_window": week - hour}, 0),
        ({"min_gap": week}, 1), ({"min_gap": week + hour}, 0),
    ]:  # fmt: skip
        assert db.count(["A", "B"], **bounds) == count
        assert len(sl.mine(db, min_count=1, min_length=2, **bounds)) == count
    matches = sl.mine(db, min_count=1, min_length=2).occurrences()
    assert matches.rows() == [(0, 1, [start, start + week])]


@pytest.mark.parametrize("table", [pl.DataFrame, pd.DataFrame, pa.table])
def test_tables_of_any_library_with_names_in_any_case(table):
    data = table({"User": ["u", "v", "u"], "TIME": [2, 1, 1], "Item": [7, 8, 9]})
    db = sl.Sequences(data, sequence="user")
    assert db.frame.rows() == [("u", 1, 9), ("u", 2, 7), ("v", 1, 8)]
    assert sl.Sequences(data, sequence="user", time=None).count([7, 9]) == 1


def test_one_very_long_sequence_among_short_ones(counts):
    long = ["A", *(f"x{number}" for number in range(49_998)), "B"]
    db = sl.Sequences([long, ["A", "B"], ["B"]])
    assert counts(sl.mine(db, min_count=2)) == {"<{A}>": 2, "<{B}>": 3, "<{A},{B}>": 2}
    assert db.count(["A", "B"], max_gap=49_999) == 2
    assert db.count(["A", "B"], max_gap=49_998) == 1


def test_a_70_mb_basket_file_needs_no_scratch_files(tmp_path, monkeypatch, counts):
    row = pl.int_range(2_500_000)
    noise = pl.Series(np.random.default_rng(0).integers(10**6, 10**6 + 50_000, 2_500_000))
    lines = pl.select(
        id=row // 10 + 10**6, time=row % 10 + 1, size=2, step=row % 10 + 10**7, noise=noise
    )
    lines.write_csv(path := tmp_path / "big.basket", separator=" ", include_header=False)
    assert path.stat().st_size > 70e6

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    found = sl.mine(sl.read_sequences(path), min_support=0.5, max_length=2)
    assert list(counts(found).values()) == [250_000] * (10 + 45)
    assert list(tmp_path.iterdir()) == [path]
    path.unlink()


def test_who_matches_and_when(from_events):
    db = from_events([("ann", 5, "A"), ("ann", 8, "B"), ("ann", 9, "B"), ("bob", 1, "B")])
    assert sl.mine(
        db, min_count=1, min_length=2, starts_with="A", max_length=2
    ).occurrences().rows() == [(0, "ann", [5, 8])]


def test_patterns_frequent_in_both_groups(counts):
    found = sl.mine(words("AB AB"), min_support=1, max_gap=1)
    there = found.count_in(words("AB ACB Z Z"))
    assert counts(there) == {"<{A}>": 2, "<{B}>": 2, "<{A},{B}>": 1}
    assert sorted(there.frame["support"]) == [0.25, 0.5, 0.5]


def test_steps_may_skip_events_and_together_is_not_after():
    db = sl.Sequences([["A", "B", "C"], [["C", "V"]]])
    assert (db.count("<{A},{C}>"), db.count("<{A},{C}>", max_gap=1)) == (1, 0)
    assert (db.count("<{C,V}>"), db.count("<{C},{V}>")) == (1, 0)
