from datetime import date, timedelta

import pytest

import silsilah as sl
from silsilah.tables import format_table

EVENTS = [(1, 1, "AB"), (1, 3, "A"), (1, 4, "C"), (2, 9, "A"), (2, 11, "C"), (3, 1, "")]


def test_tables(from_events):
    summary = from_events(EVENTS).summary()
    assert (summary.sequences, summary.events) == (3, 5)
    assert summary.items.rows() == [("A", 2, 2 / 3, 3), ("C", 2, 2 / 3, 2), ("B", 1, 1 / 3, 1)]
    assert summary.transitions.drop("support").rows() == [
        ("A", "C", 2, 2),
        ("A", "A", 1, 1),
        ("B", "A", 1, 1),
    ]
    assert summary.lengths.rows() == [(0, 1), (2, 1), (3, 1)]
    assert summary.sizes.rows() == [(1, 4), (2, 1)]
    assert summary.gaps.rows() == [(1, 1), (2, 2)]
    assert summary.spans.rows() == [(2, 1), (3, 1)]


def test_repr_gives_sizes_and_ranges(from_events):
    lines = [" ".join(line.split()) for line in repr(from_events(EVENTS).summary()).splitlines()]
    assert lines[0] == "3 sequences, 5 events, 3 distinct items"
    assert "events in a sequence 0 2 3" in lines


def test_gaps_between_dates_are_durations(from_events):
    summary = from_events([(1, date(2024, 1, 1), "A"), (1, date(2024, 1, 8), "B")]).summary()
    assert summary.gaps.rows() == [(timedelta(days=7), 1)]
    assert "7d" in repr(summary)


def test_the_widest_gap_does_not_overflow(from_events):
    summary = from_events([(1, -(2**63), "A"), (1, 2**63 - 1, "B")]).summary()
    assert summary.gaps.rows() == summary.spans.rows() == [(2**64 - 1, 1)]


@pytest.mark.parametrize("sequences", [[], [[]]])
def test_nothing_to_describe(sequences):
    summary = sl.Sequences(sequences).summary()
    assert "0 events" in repr(summary)
    assert len(summary.transitions) == len(summary.gaps) == len(summary.items) == 0


def test_huge_events_refuse_transitions_and_still_print():
    summary = sl.Sequences([[list(range(10_000))] * 2]).summary()
    assert "10,000 distinct items" in repr(summary)
    with pytest.raises(sl.SilsilahError, match="max_length=2"):
        _ = summary.transitions


def test_item_and_time_tables(from_events):
    summary = from_events(EVENTS).summary()
    assert summary.item_table().rows() == [("A", 1, 1), ("A", 2, 1), ("B", 1, 1), ("C", 1, 2)]
    assert summary.item_table(itemsets=True).rows()[:2] == [(["A"], 1, 2), (["A", "B"], 1, 1)]
    assert summary.time_table("gap").rows() == summary.time_table("max_gap").rows() == [("A", 2, 1)]
    assert summary.time_table("span").rows() == [("A", 0, 1), ("A", 2, 1), ("B", 0, 1), ("C", 0, 2)]
    assert summary.time_table().rows()[:3] == [("A", 1, 1), ("A", 3, 1), ("A", 9, 1)]
    assert format_table(summary.transitions) in repr(summary)
