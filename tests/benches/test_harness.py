"""The benchmarks are only as good as their comparison and their timer."""

import sys

import polars as pl
import pytest

from benches import compare
from benches.inputs import Input
from benches.peers import CSPADE, PEERS, RUSKET
from benches.tables import format_speedup
from benches.timer import measure_command

OURS = {"1": 5, "2": 4, "1|2": 3, "1,2": 3}
CASES = {  # name: (the peer's result, top_k, difference)
    "equal": (OURS, None, None),
    "a pattern short": ({"1": 5, "2": 4, "1|2": 3}, None, "lacks 1 patterns, adds 0"),
    "a pattern over": ({**OURS, "2|1": 3}, None, "lacks 0 patterns, adds 1"),
    "another count": ({**OURS, "2": 5}, None, "lacks 1 patterns, adds 1"),
    "top k may drop a tie": ({"1": 5, "2": 4, "1|2": 3}, 3, None),
    "but no better pattern": ({"1": 5, "1,2": 3, "1|2": 3}, 3, "lacks 1 patterns, adds 0"),
    "nor fall short of k": ({"1": 5, "2": 4}, 3, "lacks 2 patterns, adds 0"),
}


def result(counts):
    return pl.DataFrame({"label": list(counts), "count": list(counts.values())})


@pytest.mark.parametrize(("theirs", "top_k", "expected"), CASES.values(), ids=CASES.keys())
def test_difference(theirs, top_k, expected):
    assert compare.describe_difference(result(OURS), result(theirs), top_k) == expected


@pytest.fixture
def data(tmp_path):
    rows = {"sequence": [7, 7, 7, 9], "time": [0, 0, 4, 2], "item": ["b", "a", "c", "c"]}
    return Input(pl.DataFrame(rows), tmp_path)


def test_every_peer_is_given_the_same_sequences(data):
    assert data.rows_file.read_text() == "1 1 1\n1 1 2\n1 5 3\n2 3 3\n"
    assert data.basket_file.read_text() == "1 1 2 1 2\n1 5 1 3\n2 3 1 3\n"
    assert data.spmf_file.read_text() == "1 2 -1 3 -1 -2\n3 -1 -2\n"
    assert data.effspm_file.read_text() == "-1 2 -3\n-3\n"


def test_only_a_peer_that_knows_time_is_given_gaps_in_time(data):
    options = {"min_count": 1, "max_gap": 2}
    assert [peer for peer in PEERS if peer.can_mine(data, options)] == [CSPADE]


def test_rusket_mines_only_single_items_and_gives_the_common_form(data, tmp_path):
    assert not RUSKET.can_mine(data, {"min_count": 1})
    (tmp_path / "output").write_text("1|3,2\n")
    assert RUSKET.read_output(data, tmp_path / "output").rows() == [("1|3", 2)]


@pytest.mark.parametrize("peer", [p for p in PEERS if p is not RUSKET], ids=lambda peer: peer.name)
def test_every_output_comes_to_the_same_form(peer, data, tmp_path):
    written = {
        "arulesSequences": '"sequence","support"\n"<{2,1},{3}>",0.5\n',
        "SPMF": "2 1 -1 3 -1 #SUP: 1\n",
        "effspm": "-2 1 -3\n",
    }
    (tmp_path / "output").write_text(written[peer.package])
    theirs = peer.read_output(data, tmp_path / "output")
    ours = compare.convert_patterns(
        pl.DataFrame({"pattern": [[["a", "b"], ["c"]]], "count": 1}), data
    )
    assert theirs["label"].to_list() == ["1,2|3"]
    assert compare.describe_difference(ours, theirs) is None


def python(code, limit=None):
    return measure_command([sys.executable, "-c", code], limit)


def test_the_timer_reports_the_marked_call_and_the_programs_own_memory():
    timing = python("""block = b'x' * 40_000_000; print('@start\\n@done {"seconds": 123}')""")
    assert timing["seconds"] == 123
    assert 40 < timing["peak_mb"] < 80


def test_the_timer_stops_at_the_limit():
    timing = python("import time; print('@start', flush=True); time.sleep(600)", limit=0.01)
    assert timing == {"status": "stopped", "seconds": 0.01}


def test_a_failure_has_no_time():
    assert python("exit('no memory')") == {"status": "failed", "output": "no memory"}


@pytest.mark.parametrize(
    ("peers", "expected"),
    [
        ([("finished", 8), ("finished", 2), ("stopped", 2)], "4.00x"),
        ([("stopped", 10)], "over 20.0x"),
        ([("finished", 0.25)], "0.500x"),
        ([], "no peer"),
    ],
)
def test_the_lead_is_over_the_fastest_peer(peers, expected):
    timings = {n: {"status": status, "seconds": time} for n, (status, time) in enumerate(peers)}
    assert format_speedup({"silsilah": {"seconds": 0.5}, "peers": timings}) == expected
