"""Random databases and random combinations of options, through every path of the engine."""

import os
import random

import pytest

import silsilah as sl
from silsilah import _core

# Raise it for a longer run.
SEEDS = int(os.environ.get("SILSILAH_TEST_SEEDS", "200"))
JOINS = [("cheapest", None), ("scan", None), ("mixed", None)]
JOINS += [("bitmap", level) for level in _core.list_vector_levels()]
KERNELS = [
    (*join, prune, split) for join in JOINS for prune in (False, True) for split in (False, True)
]
TIMING = ("min_gap", "max_gap", "max_window", "max_skip")

pytestmark = pytest.mark.filterwarnings("ignore:.*which no sequence has")


def select_kernels(db, *kernels):
    db._core = db._core.with_kernels(*kernels)


def small_sequences(generator, alphabet):
    max_size = generator.choice([1, 1, 2, 3])
    steps = generator.choice([[1], [1, 1, 2], [1, 2, 3, 5], [1, 2, 70], [1, 2**40]])
    sequences = []
    for _ in range(generator.randint(1, 7)):
        time, events = generator.randint(-5, 5), []
        for _ in range(generator.randint(0, {1: 7, 2: 5, 3: 3}[max_size])):
            size = min(generator.randint(1, max_size), len(alphabet))
            events.append(
                (time := time + generator.choice(steps), set(generator.sample(alphabet, size)))
            )
        sequences.append(events)
    return sequences + sequences[: generator.choice([0, 0, 2])]


def wide_sequences(generator, alphabet):
    """Many sequences, sample_options longer than a machine word has bits."""
    lengths = [0, 3, 7, 8, 9, 16, 17, 31, 32, 33, 63, 64, 65, 130]
    step = generator.choice([1, 1, 2])
    return [
        [
            (
                time * step + generator.randrange(step),
                set(generator.choices(alphabet, k=1 + (time % 9 == 0))),
            )
            for time in range(generator.choice(lengths))
        ]
        for _ in range(generator.randint(5, 25))
    ]


def random_options(generator, alphabet, sequences):
    def sample_options(choices, probability):
        return {
            name: generator.choice(values)
            for name, values in choices.items()
            if generator.random() < probability
        }

    gaps = {
        "min_gap": [0, 1, 2, 3],
        "max_gap": [0, 1, 1, 2, 3, 6, 70, 2**41],
        "max_window": [0, 1, 2, 4, 7, 72],
        "max_skip": [0, 0, 1, 2, 70],
    }
    constraints = sample_options(gaps, 0.3) | sample_options(
        {"max_length": [1, 2, 3, 4], "max_size": [1, 2]}, 0.25
    )
    if constraints.get("min_gap", 0) > constraints.get("max_gap", 9):
        del constraints["min_gap"]
    items = [generator.sample([*alphabet, alphabet[0] * 99], size) for size in (1, 1, 2)]
    selection = sample_options(
        dict.fromkeys(["contains", "starts_with", "ends_with", "exclude"], items), 0.15
    )
    selection |= sample_options(
        {"min_length": range(1, min(constraints.get("max_length", 3), 3) + 1)}, 0.3
    )
    selection["keep"] = generator.choice(["all", "closed", "maximal", "generator"])
    if selection["keep"] != "maximal" and generator.random() < 0.35:
        selection |= sample_options({"min_count": [2, 3], "ties": ["cut"]}, 0.4)
        return constraints, selection | {"top_k": generator.choice([1, 2, 5, 12, 1000])}
    return constraints, selection | {"min_count": generator.randint(1, 1 + len(sequences) // 2)}


def as_tuples(column):
    return [tuple(tuple(sorted(element)) for element in pattern) for pattern in column.to_list()]


def check_rules(result, expected, generator, truth):
    options = {
        "min_confidence": generator.choice([0, 0, 0.5, 0.6, 1]),
        "min_lift": generator.choice([0, 0, 1, 1.2]),
        "drop_redundant": generator.random() < 0.5,
    }
    rules = result.rules(**options)
    sides = zip(as_tuples(rules["antecedent"]), as_tuples(rules["consequent"]), strict=True)
    listed = sorted(zip(sides, rules["count", "confidence", "lift"].rows(), strict=True))
    expected_rules = truth.rules(expected, **options)
    assert listed == sorted(
        (rule, tuple(map(float, figures))) for rule, figures in expected_rules.items()
    ), options


def check_occurrences(result, patterns, truth):
    rows = result.occurrences().rows()
    assert [row[:2] for row in rows] == [
        (number, id)
        for number, pattern in enumerate(patterns)
        for id, matches in enumerate(truth.matches)
        if pattern in matches
    ]
    for number, id, times in rows:
        matches = truth.matches[id][patterns[number]]
        assert tuple(times) in matches
        assert times[-1] == min(match[-1] for match in matches)


@pytest.fixture
def check(oracle, from_events):
    def database(sequences, generator):
        events = [
            (id, *event) for id, events in enumerate(sequences) for event in events or [(0, [])]
        ]
        if generator.random() < 0.5:
            generator.shuffle(events)
        return from_events(events)

    def check(seed, make_sequences, alphabet_size, **fixed):
        generator = random.Random(seed)
        alphabet = generator.choice(["ABCDEFGHIJKL", [10, 9, -1, 2**40, *range(8)]])[:alphabet_size]
        sequences, others = (make_sequences(generator, alphabet) for _ in range(2))
        constraints, selection = random_options(generator, alphabet, sequences)
        constraints |= fixed
        selection["min_length"] = min(selection.get("min_length", 1), fixed.get("max_length", 3))
        truth, other_truth = oracle(sequences, **constraints), oracle(others, **constraints)
        expected = truth.mine(**selection)
        db, other = database(sequences, generator), database(others, generator)
        print(f"{seed=} {sequences=} {constraints=} {selection=}")

        result = sl.mine(db, **constraints, **selection)
        patterns = as_tuples(result.frame["pattern"])
        assert sorted(zip(patterns, result.frame["count"], strict=True)) == sorted(expected.items())
        check_rules(result, expected, generator, truth)
        check_occurrences(result, patterns, truth)
        counted = result.count_in(other)
        assert counted.frame["count"].to_list() == [other_truth.counts[each] for each in patterns]
        check_occurrences(counted, patterns, other_truth)
        timing = {name: constraints.get(name) for name in TIMING}
        for pattern in list(other_truth.counts)[-3:]:
            assert db.count(pattern, **timing) == truth.counts[pattern]

        rules, matches = result.rules(), result.occurrences()
        for kernels in KERNELS:
            select_kernels(db, *kernels)
            again = sl.mine(db, threads=1 + kernels[-1], **constraints, **selection)
            assert again.frame.equals(result.frame), kernels
            if kernels[-1] == kernels[-2]:
                assert again.rules().equals(rules), kernels
                assert again.occurrences().equals(matches), kernels
                assert again.count_in(other).frame.equals(counted.frame), kernels

    return check


@pytest.mark.parametrize("first", range(0, SEEDS, 20))
def test_small_databases(check, first):
    for seed in range(first, first + 20):
        check(seed, small_sequences, 2 + seed % 4)


@pytest.mark.parametrize("seed", range(SEEDS // 16))
def test_long_sequences(check, seed):
    fixed = [{"max_length": 3, "max_gap": 4}, {"max_length": 3, "max_window": 5}, {"max_length": 2}]
    check(seed, wide_sequences, 3 + seed % 5, **fixed[seed % 3])


@pytest.mark.parametrize("gap", [2, 3, 20, 32, 33, 62, 63, 64, 65, 126, 127, 300, 511])
def test_a_gap_reaches_exactly_as_far_across_words(gap):
    # Item 1 lies once at every distance after item 0, and so at every bit of a word.
    db = sl.Sequences([[0, *[2] * between, 1] for between in range(520)])
    for join in JOINS:
        select_kernels(db, *join)
        result = sl.mine(db, min_count=1, max_gap=gap, max_length=3, exclude=2)
        assert dict(zip(result.labels(), result.frame["count"], strict=True))["<{0},{1}>"] == gap
