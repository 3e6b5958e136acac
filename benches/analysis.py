"""The speed, error rate and accuracy of what follows mining.

python -m benches.analysis speed|noise|markov|cpt [--directory DIRECTORY]

`cpt` runs SPMF's CPT+, and needs SPMF_JAR to be the path of spmf.jar.
"""

import argparse
import os
import random
import subprocess
import tempfile
import timeit
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

import silsilah as sl
from benches import datasets

SEARCHES = {
    "chains.spmf": {"min_count": 5, "max_gap": 1},
    "bible.spmf": {"min_count": 36, "max_gap": 1},
    "msnbc.spmf": {"min_count": 1590},
    "kosarak.spmf": {"min_count": 140},
    "leviathan.spmf": {"min_count": 117},
    "quest.basket": {"min_count": 600},
    "purchases": {"min_count": 300},
}
PREDICTION_FILES = [
    "bpic2012.xes.gz",
    *(
        f"{name}.spmf"
        for name in ("bible", "bms2", "chains", "fifa", "kosarak", "leviathan", "msnbc", "sign")
    ),
]
MAX_SEQUENCES, MAX_SEQUENCE_LENGTH, QUERY_COUNT = 10_000, 100, 5000
# CPT+ is slow, so both predictors get less data in that comparison.
CPT_SEQUENCES, CPT_QUERY_COUNT = 1000, 500
NOISE_DATA_SETS = 100
# CPT+ runs with both of its compression strategies, on the last five items of each prefix.
CPT_PARAMETERS = (
    "CCF:true CBS:true CCFmin:1 CCFmax:6 CCFsup:2 splitMethod:0 splitLength:4 "
    "minPredictionRatio:1.0 noiseRatio:1.0"
)
CPT_PREFIX_LENGTH, CPT_TIMEOUT_SECONDS = 5, 30


def measure_seconds(function: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(function, number=number, repeat=3)) / number


def measure_data_set(frame: pl.DataFrame, options: dict[str, int]) -> str:
    db = sl.Sequences(frame)
    patterns = sl.mine(db, **options)
    building = measure_seconds(lambda: sl.Sequences(frame))
    mining = measure_seconds(lambda: sl.mine(db, **options).frame)
    return (
        f"mining {mining * 1e3:.1f} ms, "
        f"to_matrix {measure_seconds(patterns.to_matrix) / mining:.1f}x, "
        f"occurrences {measure_seconds(patterns.occurrences) / mining:.1f}x; "
        f"building {building * 1e3:.1f} ms, "
        f"summary {measure_seconds(lambda: repr(db.summary())) / building:.1f}x"
    )


def measure_speed(directory: Path) -> None:
    for name, options in SEARCHES.items():
        is_built = name in datasets.BUILT
        frame = datasets.load(name) if is_built else sl.read_sequences(directory / name).frame
        print(name, measure_data_set(frame, options), flush=True)
    rows = [["A", "B", "C"], ["A", "C"], ["A", "C", "V"]]
    seconds = measure_seconds(lambda: sl.mine(sl.Sequences(rows), min_count=2).frame, 300)
    print(f"three tiny sequences {seconds * 1e6:.0f} microseconds")


def measure_false_findings(directory: Path) -> None:
    for is_skewed, max_gap in product([False, True], [None, 1]):
        finding_count = 0
        for seed in range(NOISE_DATA_SETS):
            generator = np.random.default_rng(seed)
            lengths = generator.geometric(1 / 6, 200) if is_skewed else [6] * 200
            db = sl.Sequences([generator.integers(10, size=size).tolist() for size in lengths])
            patterns = sl.mine(db, min_count=10, max_gap=max_gap, max_length=3)
            finding_count += (patterns.test_significance(seed)["p_value"] <= 0.05).any()
        print(f"{is_skewed=} {max_gap=}: {finding_count} of {NOISE_DATA_SETS}", flush=True)


def predict_markov(training: list[list[int]], prefixes: list[list[int]]) -> list[list[int]]:
    """Return the answers of the back-off models of order 1, 2 and 3."""
    counts: dict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
    for row in training:
        for index, item in enumerate(row):
            for order in range(min(index, 3) + 1):
                counts[tuple(row[index - order : index])][item] += 1

    def predict_item(max_order: int, prefix: list[int]) -> int:
        suffix = tuple(prefix[-max_order:])
        while suffix not in counts:
            suffix = suffix[1:]
        return counts[suffix].most_common(1)[0][0]

    return [list(map(partial(predict_item, order), prefixes)) for order in (1, 2, 3)]


def predict_cpt(training: list[list[int]], prefixes: list[list[int]]) -> list[int] | None:
    """Return the answers of CPT+, or None if it exceeds its timeout."""
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, "training"), Path(directory, "prefixes")]
        contents = (training, [prefix[-CPT_PREFIX_LENGTH:] for prefix in prefixes])
        for path, rows in zip(paths, contents, strict=True):
            path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
        source = Path(__file__).parent / "timed" / "PredictCpt.java"
        command = ["java", "-cp", os.environ["SPMF_JAR"], source, *paths, CPT_PARAMETERS]
        try:
            output = subprocess.check_output(command, timeout=CPT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return None
    return list(map(int, output.split()))


def format_accuracy(answers: list[int], targets: list[int]) -> str:
    return f"{np.mean(np.array(answers) == targets):.1%}"


def split_data_set(
    path: Path, sequence_count: int, query_count: int
) -> tuple[list[list[int]], list[list[int]], list[int]]:
    """Return training sequences, and prefixes and next items from a held-out fifth."""
    frame = sl.read_sequences(path).frame.drop_nulls("item")
    frame = frame.with_columns(pl.col("item").rank("dense"))
    lists = frame.group_by("sequence", maintain_order=True).agg("item")["item"]
    rows, generator = lists.list.head(MAX_SEQUENCE_LENGTH).to_list(), random.Random(0)
    rows = generator.sample(rows, min(len(rows), sequence_count))
    training, held_out = rows[len(rows) // 5 :], rows[: len(rows) // 5]
    queries = [(row, index) for row in held_out for index in range(1, len(row))]
    queries = generator.sample(queries, min(len(queries), query_count))
    return training, [row[:i] for row, i in queries], [row[i] for row, i in queries]


def measure_predictor(
    training: list[list[int]], prefixes: list[list[int]], targets: list[int]
) -> str:
    answers = sl.NextItemPredictor().fit(training).predict(prefixes)
    return format_accuracy([item for (item,) in answers], targets)


def compare_with_markov(directory: Path) -> None:
    for name in PREDICTION_FILES:
        training, prefixes, targets = split_data_set(directory / name, MAX_SEQUENCES, QUERY_COUNT)
        markov = [format_accuracy(model, targets) for model in predict_markov(training, prefixes)]
        accuracy = measure_predictor(training, prefixes, targets)
        print(f"{name}: silsilah {accuracy}, Markov {' '.join(markov)}", flush=True)


def compare_with_cpt(directory: Path) -> None:
    for name in PREDICTION_FILES:
        training, prefixes, targets = split_data_set(
            directory / name, CPT_SEQUENCES, CPT_QUERY_COUNT
        )
        answers = predict_cpt(training, prefixes)
        cpt = "timed out" if answers is None else format_accuracy(answers, targets)
        print(
            f"{name}: silsilah {measure_predictor(training, prefixes, targets)}, CPT+ {cpt}",
            flush=True,
        )


if __name__ == "__main__":
    sections = {
        "speed": measure_speed,
        "noise": measure_false_findings,
        "markov": compare_with_markov,
        "cpt": compare_with_cpt,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=sections)
    parser.add_argument("--directory", type=Path, default=datasets.FILES)
    arguments = parser.parse_args()
    sections[arguments.section](arguments.directory)
