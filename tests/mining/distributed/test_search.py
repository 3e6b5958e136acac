"""`mine_distributed` equals `mine` under every option, by either way of finding candidates."""

import random

import polars as pl
import pytest

import silsilah as sl
from silsilah.errors import LimitError, ParameterError, SilsilahWarning
from silsilah.mining.distributed import frequent

CHOICES = {
    "min_gap": [2],
    "max_gap": [2, 4, 100],
    "max_window": [3, 5],
    "max_skip": [0, 1],
    "min_length": [2],
    "max_length": [2, 3],
    "max_size": [1, 2],
    "contains": [1, [0, 2]],
    "starts_with": [0, [1, 2]],
    "ends_with": [1, [0, 3]],
    "exclude": [4, [4, 5]],
}


def draw_options(seed):
    generator = random.Random(seed)
    keep = ("all", "closed", "maximal", "generator")[seed % 4]
    options = {
        name: generator.choice(values)
        for name, values in CHOICES.items()
        if generator.random() < 0.25
    }
    options |= generator.choice([{"min_count": 2}, {"min_count": 4}, {"min_support": 0.04}])
    if keep != "maximal" and generator.random() < 0.4:
        options |= {"top_k": generator.choice([3, 25]), "ties": generator.choice(["keep", "cut"])}
    return options | {"keep": keep}


@pytest.fixture
def write_rows(tmp_path):
    def write(rows):
        rows.write_parquet(tmp_path / "rows.parquet")
        return tmp_path / "rows.parquet", sl.Sequences(rows)

    return write


@pytest.mark.parametrize("min_local_count", [1, 10**9], ids=["partitions", "levels"])
@pytest.mark.parametrize("seed", range(20))
def test_random_options(
    seed, min_local_count, generate_rows, write_rows, check_result, monkeypatch
):
    monkeypatch.setattr(frequent, "MIN_LOCAL_COUNT", min_local_count)
    check_result(*write_rows(generate_rows(seed)), 7000, **draw_options(seed))


@pytest.mark.parametrize("partition_size", [5000, None])
@pytest.mark.parametrize("options", [{"top_k": 10}, {"top_k": 10**4, "max_length": 1}])
def test_top_k_without_floor(options, partition_size, generate_rows, write_rows, check_result):
    assert len(check_result(*write_rows(generate_rows(0)), partition_size, **options))


@pytest.mark.parametrize("keep", ["closed", "generator"])
def test_keep_crosses_patterns_that_fail_filters(keep, write_rows, check_result):
    path, db = write_rows(sl.Sequences([list("acab")] * 40).frame)
    check_result(path, db, 2000, min_count=30, keep=keep, max_gap=1, starts_with="a")


@pytest.mark.parametrize("options", [{"min_count": 2}, {"top_k": 30}])
def test_long_sequences_in_tiny_partitions(options, write_rows, check_result):
    """Each sequence alone holds 2**60 patterns, and the local threshold is 1."""
    sequences = [[0, 1, 2, *range(100 * n, 100 * n + 57)] for n in range(1, 7)]
    sequences += [[-n, -n - 1, -n - 2, -n - 3] for n in range(20)]
    assert len(check_result(*write_rows(sl.Sequences(sequences).frame), 2500, **options)) >= 30


def test_local_search_over_its_limit(generate_rows, write_rows, check_result, monkeypatch):
    monkeypatch.setattr(frequent, "MIN_LOCAL_COUNT", 1)
    monkeypatch.setattr(frequent, "MAX_TASK_PATTERNS", 25)
    assert len(check_result(*write_rows(generate_rows(1)), 7000, min_count=6)) > 25


def test_pattern_just_below_every_local_threshold_but_one(write_rows, check_result):
    path, db = write_rows(sl.Sequences([["a", "b"]] * 100 + [["c"]] * 99).frame)
    assert len(check_result(path, db, 2000, min_count=100)) == 3


@pytest.mark.parametrize("name", ["contains", "starts_with", "exclude"])
def test_absent_filter_item(name, generate_rows, write_rows, check_result):
    with pytest.warns(SilsilahWarning, match="which no sequence has") as caught:
        check_result(*write_rows(generate_rows(2)), 7000, min_count=20, **{name: ["1", 99]})
    assert len(caught) == 2  # One from each function.


@pytest.mark.filterwarnings("ignore:.*which no sequence has")
@pytest.mark.parametrize("first_item", ["rare", "absent"])
def test_rare_filter_item_prunes_the_search(first_item, write_rows, check_result):
    """Without the filter, the repeated itemset has 2**40 frequent patterns."""
    sequences = [[[f"item {n}" for n in range(40)]]] * 8 + [["rare", "a", "b"], ["rare", "b"]] * 2
    path, db = write_rows(sl.Sequences(sequences).frame)
    check_result(path, db, 5000, top_k=5, keep="closed", max_gap=2, starts_with=first_item)


@pytest.mark.parametrize("min_count", [3, 20])
def test_max_patterns(min_count, client, generate_rows, write_rows, check_result):
    path, db = write_rows(generate_rows(3))
    count = len(sl.mine(db, min_count=min_count))
    check_result(path, db, 7000, min_count=min_count, max_patterns=count)
    with pytest.raises(LimitError, match="max_patterns"):
        sl.mine_distributed(
            path, client, min_count=min_count, max_patterns=count - 1, partition_size=7000
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "threshold"),
        ({"min_support": 5}, "share"),
        ({"min_count": 2, "keep": "open"}, "keep"),
        ({"min_count": 2, "max_gap": "7d"}, "plain numbers"),
        ({"min_count": 2, "contains": 1.5}, "contains"),
        ({"min_count": 2, "partition_size": "large"}, "partition_size"),
        ({"min_count": 2, "workers": 2}, "local cluster"),
        ({"min_count": 2, "encoding": "none"}, "encoding"),
    ],
)
def test_invalid_options(options, message, client, write_rows):
    path, _ = write_rows(pl.DataFrame({"sequence": [1], "time": [1], "item": [1]}))
    with pytest.raises(ParameterError, match=message):
        sl.mine_distributed(path, client, **options)
