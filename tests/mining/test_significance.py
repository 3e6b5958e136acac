import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import silsilah as sl
from silsilah.errors import ParameterError


def generate_noise(seed, count=200, is_skewed=False):
    generator = np.random.default_rng(seed)
    lengths = generator.geometric(0.2, count) if is_skewed else [6] * count
    return [generator.choice(list("abcdefgh"), length).tolist() for length in lengths]


@pytest.mark.parametrize("is_skewed", [False, True])
@pytest.mark.parametrize("max_gap", [None, 1])
def test_noise_seldom_gives_a_finding(is_skewed, max_gap):
    finding_count = 0
    for seed in range(15):
        db = sl.Sequences(generate_noise(seed, 60, is_skewed))
        mined = sl.mine(db, min_count=4, max_gap=max_gap, max_length=3)
        finding_count += mined.test_significance(seed, permutations=39)["p_value"].min() <= 0.05
    assert finding_count <= 2


def test_a_planted_rule_comes_first_although_its_lift_is_below_one():
    rows = generate_noise(0, 600)
    for row in rows[:240]:
        row[2:4] = ["g", "h"]
    mined = sl.mine(sl.Sequences(rows), min_count=5, max_gap=1)
    rules = mined.rules(significance=True)
    first = rules.row(0, named=True)
    assert (first["antecedent"], first["consequent"]) == ([["g"]], [["h"]])
    assert first["lift"] < 1
    assert first["p_value"] < min(0.005, rules["p_value"][1])


def test_expected_counts_follow_the_null_model():
    db = sl.Sequences([[["a", "x"], "b", "c"]] * 600)
    typed = sl.parse_patterns(["<{a},{b}>", "<{a},{b},{c}>", "<{a,x}>", "<{b},{a,x}>"], db)
    table = typed.test_significance()
    assert table["expected_count"].to_list() == pytest.approx([300, 100, 600, 300], abs=8)
    assert (table["p_value"] < 0.01).to_list() == [True, True, False, False]
    assert_frame_equal(table, typed.test_significance())
    assert not table.equals(typed.test_significance(seed=1))


@pytest.mark.filterwarnings("ignore:These items of the patterns are absent")
def test_groups_have_exact_supports_and_one_finding():
    rows, groups = generate_noise(1), ["small"] * 20 + ["large"] * 180
    for row in rows[:15]:
        row.append("z")
    db = sl.Sequences(rows)
    table = sl.compare_groups(db, groups, min_support=0.3, max_gap=1, permutations=99)
    assert table.filter(pl.col("p_value") <= 0.05).drop("p_value").rows() == [
        ([["z"]], 15, 0.075, 0, 15, 0.0, 0.75, "small", 0.75)
    ]
    expected = sl.parse_patterns(table["pattern"], sl.Sequences(rows[:20]), max_gap=1).frame
    assert table["support_small"].to_list() == pytest.approx(expected["support"].to_list())


def test_random_groups_seldom_give_a_finding():
    finding_count = 0
    for seed in range(12):
        db = sl.Sequences(generate_noise(seed, 60, is_skewed=True))
        table = sl.compare_groups(db, [0, 1, 2] * 20, 0.3, max_length=2, seed=seed, permutations=39)
        finding_count += table["p_value"].min() <= 0.05
    assert finding_count <= 1


def test_groups_are_matched_by_id():
    db = sl.Sequences({"z": ["a"], "y": ["b"], "x": ["b"]})
    table = pl.DataFrame({"id": ["y", "z", "x"], "group": [False, True, False]})
    for groups in (table, dict(table.rows()), table.to_pandas().set_index("id")["group"]):
        result = sl.compare_groups(db, groups, min_count=1, permutations=19)
        assert result.sort("count")["count_true"].to_list() == [1, 0]
    with pytest.raises(ParameterError, match="ambiguous"):
        sl.compare_groups(db, [True, False, False], min_count=1)
    with pytest.raises(ParameterError, match='no group for 1 sequences, such as "x"'):
        sl.compare_groups(db, {"y": 1, "z": 2}, min_count=1)
