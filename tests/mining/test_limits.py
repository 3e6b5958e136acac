"""Searches that would explode, input that is wrong, and input that is empty."""

import datetime as dt
import random
import signal
import subprocess
import sys

import polars as pl
import pytest

import silsilah as sl

TWINS = [list(range(60))] * 2


def test_an_exploding_search_says_what_to_tighten():
    with pytest.raises(
        sl.SilsilahError, match=r"(?s)(?=.*max_patterns)(?=.*max_length)(?=.*closed)"
    ):
        sl.mine(sl.Sequences(TWINS), min_count=2)


@pytest.mark.parametrize("keep", ["closed", "maximal"])
@pytest.mark.parametrize("bounds", [{}, {"max_gap": 1}, {"max_window": 59}], ids=str)
def test_the_same_input_has_one_closed_pattern(keep, bounds):
    patterns = sl.mine(sl.Sequences(TWINS), min_count=2, keep=keep, **bounds)
    assert patterns.frame.rows() == [([[item] for item in range(60)], 2, 1.0)]


def test_one_huge_event_has_one_closed_pattern():
    assert len(sl.mine(sl.Sequences([[list(range(60))]] * 2), min_count=2, keep="closed")) == 1


def test_max_patterns_is_inclusive_and_never_cuts_short():
    db = sl.Sequences([["A", "B", "C"]])
    assert len(sl.mine(db, min_count=1, max_patterns=7)) == 7
    with pytest.raises(sl.SilsilahError, match="max_patterns"):
        sl.mine(db, min_count=1, max_patterns=6)


LONG = {
    "distinct": list(range(5000)),
    "repeated": [1] * 5000,
    "random": random.Random(0).choices(range(4), k=5000),
}


@pytest.mark.parametrize("items", LONG.values(), ids=LONG.keys())
@pytest.mark.parametrize("max_gap", [None, 1])
def test_a_pattern_of_5000_elements(items, max_gap):
    patterns = sl.mine(sl.Sequences([items] * 2), min_count=2, keep="maximal", max_gap=max_gap)
    assert patterns.frame["pattern"].list.len().to_list() == [5000]


BAD_OPTIONS = [
    ({"min_support": 5}, r"min_support.*5.*0\.05"),
    ({"min_support": -0.1}, "min_support"),
    ({"min_support": float("nan")}, "min_support"),
    ({"min_support": "a lot"}, "min_support"),
    ({"min_count": 1.5}, r"min_count.*1\.5"),
    ({"min_count": -1}, "min_count"),
    ({"top_k": 0}, "top_k"),
    ({"min_count": 1, "ties": "cut"}, "top_k"),
    ({"top_k": 1, "ties": "drop"}, "drop"),
    ({"min_count": 1, "max_skip": -1}, "max_skip.*-1"),
    ({"min_count": 1, "min_support": 0.5}, "min_support.*min_count"),
    ({"top_k": 3, "keep": "maximal"}, "maximal"),
    ({"min_count": 1, "keep": "open"}, "open"),
    ({"min_count": 1, "min_gap": 5, "max_gap": 2}, "min_gap.*5.*max_gap.*2"),
    ({"min_count": 1, "min_length": 3, "max_length": 2}, "min_length.*3.*max_length.*2"),
    ({"min_count": 1, "max_gap": -1}, "max_gap.*-1"),
    ({"min_count": 1, "max_gap": dt.timedelta(days=1)}, "max_gap"),
    ({"min_count": 1, "threads": -1}, "threads"),
]


@pytest.mark.parametrize(
    ("options", "message"), BAD_OPTIONS, ids=[str(case[0]) for case in BAD_OPTIONS]
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(sl.SilsilahError, match=message):
        sl.mine(sl.Sequences([["A", "B"]]), **options)


def test_other_contradictions_give_a_result(counts):
    db = sl.Sequences([["A", "B"]])
    assert set(counts(sl.mine(db, min_count=1, min_gap=5, max_window=2))) == {"<{A}>", "<{B}>"}
    assert len(sl.mine(db, min_count=1, contains="A", exclude="A")) == 0
    assert len(sl.mine(db, min_count=10**30)) == 0
    assert len(sl.mine(db, top_k=10**30, max_gap=10**30, max_length=10**30)) == 3


def test_a_bare_number_is_no_gap_between_dates(from_events):
    with pytest.raises(sl.SilsilahError, match=r"max_gap.*7"):
        sl.mine(from_events([(1, dt.date(2024, 1, 1), "A")]), min_count=1, max_gap=7)


BAD_COLUMNS = {
    "null id": ({"sequence": [1, None]}, r'(?=row 1)(?=.*"sequence")'),
    "null time": ({"time": [1, None]}, r'(?=row 1)(?=.*"time")'),
    "text for a time": ({"time": ["1", "soon"]}, '"time"'),
}


@pytest.mark.parametrize(("columns", "message"), BAD_COLUMNS.values(), ids=BAD_COLUMNS.keys())
def test_a_bad_value_is_located(columns, message):
    table = pl.DataFrame({"sequence": [1, 1], "time": [1, 2], "item": ["A", "B"]} | columns)
    with pytest.raises(sl.SilsilahError, match=message):
        sl.Sequences(table)


@pytest.mark.parametrize("sequences", [[], [[], []], [["A"], ["B"]]], ids=str)
@pytest.mark.parametrize("keep", ["all", "closed", "maximal"])
def test_nothing_found_has_the_right_columns(sequences, keep):
    db = sl.Sequences(sequences)
    patterns = sl.mine(db, min_support=1, keep=keep)
    assert (len(db), len(patterns), len(patterns.labels())) == (len(sequences), 0, 0)
    assert (
        patterns.frame.columns
        == patterns.count_in(db).frame.columns
        == ["pattern", "count", "support"]
    )
    assert patterns.rules(drop_redundant=True).columns == [
        "antecedent", "consequent", "count", "support", "confidence", "lift",
    ]  # fmt: skip
    assert patterns.occurrences().columns == ["pattern", "sequence", "times"]
    assert repr(db)
    assert repr(patterns)


ENDLESS_SEARCH = """
import os, signal, threading
import numpy as np, silsilah as sl
db = sl.Sequences(np.random.default_rng(0).integers(0, 4, (20_000, 60)).tolist())
sl.mine(db, min_count=20_001)
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    sl.mine(db, min_count=50, max_gap=9, max_patterns=10**12, min_length=40, threads={threads})
except KeyboardInterrupt:
    print("stopped, then found", len(sl.mine(db, min_count=1, max_length=1)))
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="sends a POSIX signal")
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_search_and_leaves_the_engine_usable(threads):
    command = [sys.executable, "-c", ENDLESS_SEARCH.format(threads=threads)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.stdout == "stopped, then found 4\n", result.stderr
