import json
import pickle
import random
from datetime import date, timedelta
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import silsilah as sl
from silsilah.errors import InputError, ParameterError, SilsilahWarning

pytestmark = pytest.mark.filterwarnings("ignore:These items of the patterns are absent")

CONSTRAINTS = [
    {},
    {"max_gap": 2},
    {"min_gap": 2},
    {"max_skip": 0},
    {"max_window": 4},
    {"min_gap": 2, "max_gap": 4, "max_skip": 1},
]


def generate_sequences(seed, count=8):
    generator = random.Random(seed)
    max_size = 1 + seed % 2
    return [
        [
            (time, set(generator.sample("abcd", generator.randint(1, max_size))))
            for time in sorted(generator.sample(range(9), generator.randint(0, 5)))
        ]
        for _ in range(count)
    ]


@pytest.fixture
def build_db(from_events):
    def build_in_reverse_order(sequences):
        rows = list(enumerate(sequences))[::-1]
        return from_events([(id, *event) for id, events in rows for event in events or [(0, "")]])

    return build_in_reverse_order


def list_patterns(patterns):
    return [tuple(map(tuple, pattern)) for pattern in patterns.frame["pattern"].to_list()]


@pytest.mark.parametrize("constraints", CONSTRAINTS)
@pytest.mark.parametrize("seed", range(4))
def test_matrix_recount_and_flags_match_the_oracle(seed, constraints, oracle, build_db):
    training, held_out = generate_sequences(seed), generate_sequences(seed + 10)
    mined = sl.mine(build_db(training), min_count=2, **constraints)
    for sequences, db in ((training, None), (held_out, build_db(held_out))):
        matches = oracle(sequences, **constraints).matches
        expected = [[pattern in row for pattern in list_patterns(mined)] for row in matches]
        assert mined.to_matrix(db).toarray().tolist() == expected
    reference = oracle(training, **constraints)
    for keep, flags in (("closed", mined.is_closed()), ("maximal", mined.is_maximal())):
        assert set(list_patterns(mined.filter(flags))) == set(reference.mine(2, keep=keep))
    db = build_db(training)
    recounted = sl.mine(db, min_count=2).count_in(db, **constraints)
    assert recounted.frame["count"].to_list() == [
        reference.counts[pattern] for pattern in list_patterns(recounted)
    ]


@pytest.mark.parametrize("length", [64, 65, 200, 700, 2100])
@pytest.mark.parametrize("max_gap", [None, 2])
def test_matrix_of_long_sequences_matches_occurrences(length, max_gap):
    generator = random.Random(length)
    rows = [generator.choices(range(40), k=size) for size in (length, length - 1, 3, 0)]
    mined = sl.mine(sl.Sequences(rows), min_count=1, max_length=2, max_gap=max_gap)
    expected = sorted(mined.occurrences().select("sequence", "pattern").rows())
    assert list(zip(*mined.to_matrix().nonzero(), strict=True)) == expected


@pytest.mark.parametrize("keep", ["all", "closed"])
@pytest.mark.parametrize("seed", range(2))
def test_save_pickle_and_filter_keep_patterns_and_rules(seed, keep, build_db, tmp_path):
    db = build_db(generate_sequences(seed, 20))
    mined = sl.mine(db, min_count=2, max_gap=3, keep=keep, exclude="d")
    mined.save(tmp_path / "patterns.parquet")
    loaded, copied = (
        sl.load_patterns(tmp_path / "patterns.parquet"),
        pickle.loads(pickle.dumps(mined)),
    )
    mask = pl.col("count") % 2 == 0
    for other in (loaded, copied, pickle.loads(pickle.dumps(loaded))):
        assert repr(other) == repr(mined)
        assert_frame_equal(other.frame, mined.frame)
        assert_frame_equal(other.rules(flag_redundant=True), mined.rules(flag_redundant=True))
        assert_frame_equal(other.filter(mask).rules(), mined.rules().filter(mask))
        assert (other.to_matrix(db) != mined.to_matrix()).nnz == 0
    assert_frame_equal(copied.occurrences(), mined.occurrences())
    assert_frame_equal(
        loaded.count_in(db).test_significance(permutations=19),
        mined.test_significance(permutations=19),
    )
    assert_frame_equal(
        mined.rules(flag_redundant=True).filter(is_redundant=False).drop("is_redundant"),
        mined.rules(drop_redundant=True),
    )
    with pytest.raises(ParameterError, match="count_in"):
        loaded.occurrences()


@pytest.mark.parametrize("gap", [timedelta(days=2), "2d", np.timedelta64(2, "D")])
def test_a_saved_duration_keeps_its_meaning(gap, from_events, tmp_path):
    db = from_events(
        [(id, date(2024, 1, day), item) for id in (2, 3) for day, item in [(1, "a"), (1 + id, "b")]]
    )
    sl.parse_patterns("<{a},{b}>", db, max_gap=gap).save(tmp_path / "saved")
    assert sl.load_patterns(tmp_path / "saved").count_in(db).frame["count"].to_list() == [1]


def test_load_refuses_other_files_and_versions(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(pickle.dumps([1]))
    with pytest.raises(InputError, match="not a file that"):
        sl.load_patterns(path)
    metadata = {"silsilah.patterns": json.dumps({"version": 2})}
    pl.DataFrame({"a": [1]}).write_parquet(path, metadata=metadata)
    with pytest.raises(InputError, match="version is 2"):
        sl.load_patterns(path)


def test_typed_patterns_keep_their_order_and_item_type():
    db = sl.Sequences([[1, [2, 10]], [2, 1], [1, 2]])
    typed = sl.parse_patterns(["<{2},{1}>", [1, [10, 2]], "<{1}>", "<{2},{1}>", [7]], db)
    assert typed.frame["pattern"].to_list() == [
        [[2], [1]],
        [[1], [2, 10]],
        [[1]],
        [[2], [1]],
        [[7]],
    ]
    assert typed.frame["count"].to_list() == typed.to_matrix().sum(0).tolist() == [1, 1, 3, 1, 0]
    assert typed.occurrences([0, 1, 3]).rows() == [(0, 1, [1, 2]), (1, 0, [1, 2]), (3, 1, [1, 2])]
    assert typed.rules()["antecedent"].to_list() == [[[2]], [[1]], [[2]]]
    assert typed.filter([True, False, True, False, False]).labels().to_list() == [
        "<{2},{1}>",
        "<{1}>",
    ]
    with pytest.raises(ParameterError, match="5 booleans"):
        typed.filter([0, 1])


def test_no_patterns_is_a_valid_value(tmp_path):
    db = sl.Sequences([["a"], ["b"]])
    for empty in (sl.mine(db, min_count=2), sl.parse_patterns([], db)):
        empty.save(tmp_path / "empty")
        assert len(sl.load_patterns(tmp_path / "empty").filter([]).rules()) == 0
        assert empty.to_matrix().shape == (2, 0)
        assert len(empty.test_significance()) == len(empty.is_closed()) == 0


def test_count_in_names_the_absent_items():
    mined = sl.mine(sl.Sequences([["RED", "blue"]]), min_count=1)
    with pytest.warns(SilsilahWarning, match='other: "RED"\\.'):
        mined.count_in(sl.Sequences([["red", "blue"]]))


def test_frames_export_labels():
    mined = sl.mine(sl.Sequences([["a", "b"]]), min_count=1)
    assert mined.frame["pattern"][1].to_list() == [["a"], ["b"]]
    assert mined.frame.sort("count").to_pandas()["pattern"].tolist() == mined.labels().to_list()
    assert mined.rules().write_csv().splitlines()[1] == "<{a}>,<{b}>,1,1.0,1.0,1.0"
    assert mined.occurrences(1).write_csv().splitlines()[1] == "1,0,1; 2"


def test_containment_and_similarity_match_brute_force(build_db):
    sequences = generate_sequences(1, 14)
    db, rows = build_db(sequences), [[items for _, items in events] for events in sequences]

    def iter_alignments(a, b, length):
        return (
            zip(x, y, strict=True) for x in combinations(a, length) for y in combinations(b, length)
        )

    def compute_jaccard(a, b):
        def compute_weight(x, y):
            return weight if (weight := len(x & y) / len(x | y)) >= 0.5 else 0

        alignments = (pairs for size in range(6) for pairs in iter_alignments(a, b, size))
        common = max(sum(compute_weight(*pair) for pair in pairs) for pairs in alignments)
        return common and common / (len(a) + len(b) - common)

    expected = np.array(
        [
            [
                any(all(x <= y for x, y in pairs) for pairs in iter_alignments(a, b, len(a)))
                for b in rows
            ]
            for a in rows
        ]
    )
    assert (sl.is_subset(db).toarray() == expected).all()
    assert (sl.is_superset(db, proper=True).toarray() == (expected.T & ~expected)).all()
    assert np.allclose(sl.similarity(db), [[compute_jaccard(a, b) for b in rows] for a in rows])
    short, long = sl.Sequences([["a", "b"]]), sl.Sequences([["a", "c", ["b", "d"], "e"]])
    assert sl.similarity(short, long, "dice", strict=True).item() == 1 / 3
    assert sl.similarity(short, long, "subset").item() == 1


@pytest.mark.parametrize("rows", [[["b", "a", "a" * 20], ["b", "é"]], [[3, -(2**63), 3], [3]]])
def test_tiny_lists_equal_the_general_path_and_are_copied(rows):
    expected, db = sl.Sequences(tuple(rows)), sl.Sequences(rows)
    rows[0].clear()
    assert_frame_equal(db.frame, expected.frame)
    mined, reference = (sl.mine(x, min_count=1, max_gap=1) for x in (db, expected))
    assert_frame_equal(mined.frame, reference.frame)
    assert_frame_equal(mined.occurrences(), reference.occurrences())
