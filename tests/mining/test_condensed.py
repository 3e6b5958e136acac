"""Closed, maximal and generator patterns, and the floor and ties of `top_k`."""

import random

import pytest

import silsilah as sl
from silsilah.errors import SilsilahWarning


def test_generators_extend_no_pattern_of_their_count(counts):
    db = sl.Sequences([["a", "b"], ["a", "b"], ["a"]])
    assert counts(sl.mine(db, min_count=1, keep="generator")) == {"<{a}>": 3, "<{b}>": 2}


@pytest.mark.parametrize("keep", ["closed", "maximal"])
def test_keep_compares_only_patterns_that_pass_the_filters(keep, counts):
    db = sl.Sequences([["home", "cart", "pay", "thanks"]] * 9)
    patterns = sl.mine(db, min_count=9, keep=keep, ends_with="pay")
    assert counts(patterns) == {"<{home},{cart},{pay}>": 9}


@pytest.mark.parametrize("always_prune", [False, True])
@pytest.mark.parametrize("name", ["starts_with", "ends_with"])
@pytest.mark.parametrize(("keep", "label"), [("closed", "<{a},{x},{a}>"), ("generator", "<{a}>")])
def test_a_comparison_crosses_patterns_that_fail_the_filter(keep, label, name, always_prune):
    db = sl.Sequences([["a", "x", "a"]] * 2)
    db._core = db._core.with_kernels(always_prune=always_prune)
    patterns = sl.mine(db, min_count=2, max_gap=1, keep=keep, **{name: "a"})
    assert patterns.labels().to_list() == [label]


@pytest.mark.parametrize("max_gap", [None, 1])
def test_identical_sequences_of_30000_items_have_one_closed_pattern(max_gap):
    db = sl.Sequences([list(range(30_000))] * 2)
    patterns = sl.mine(db, min_count=2, keep="closed", max_gap=max_gap)
    assert patterns.frame["pattern"].list.len().to_list() == [30_000]


def test_a_length_limit_that_binds_keeps_the_search_small():
    db = sl.Sequences([list(range(60))] * 2)
    assert len(sl.mine(db, min_count=2, keep="closed", max_length=59)) == 60


def test_a_process_log_has_few_closed_patterns_among_billions():
    generator = random.Random(0)
    stages = [list(range(start, start + 10)) for start in range(0, 60, 10)]
    cases = [
        [item for stage in stages if generator.random() < 0.8 for item in stage] for _ in range(500)
    ]
    # Every nonempty set of stages is closed: with 500 cases, each other stage is sometimes absent.
    assert len(sl.mine(sl.Sequences(cases), min_count=2, keep="closed")) == 2 ** len(stages) - 1


def test_top_k_stops_at_its_floor(counts):
    db = sl.Sequences([["a", "b"], ["a", "b"], ["a", "c"]])
    expected = {"<{a}>": 3, "<{a},{b}>": 2, "<{b}>": 2}
    assert counts(sl.mine(db, top_k=20, min_count=2)) == expected
    assert counts(sl.mine(db, top_k=20, min_support=0.5)) == expected


def test_cutting_exponentially_many_ties_keeps_the_shortest():
    patterns = sl.mine(sl.Sequences([list(range(60))] * 2), top_k=62, ties="cut")
    assert patterns.frame["pattern"].list.len().value_counts(sort=True).rows() == [(1, 60), (2, 2)]


def test_a_support_that_means_a_count_of_one_warns():
    with pytest.warns(SilsilahWarning, match="min_support is 0.1.*count of 1 in 3"):
        sl.mine(sl.Sequences([["a"], ["b"], ["a"]]), min_support=0.1)


@pytest.mark.parametrize("name", ["contains", "starts_with", "ends_with", "exclude"])
def test_an_absent_item_warns_with_the_nearest(name):
    with pytest.warns(SilsilahWarning, match=f'{name} holds "Home".*nearest item is "home"'):
        sl.mine(sl.Sequences([["home", "pay"]]), min_count=1, **{name: "Home"})
