"""A seeded sweep of explosive searches over every option: python -m benches.explosive [COUNT]

Each search runs in a process whose data is capped at 4 GB, and must end in a result or a
`LimitError`. Its CPU time is compared with that of a plain search that is refused.
"""

import json
import random
import sys
import time
from typing import Any

import silsilah as sl
from benches.timer import mark_done, mark_start, measure_command
from silsilah.errors import LimitError

MEMORY_CAP_BYTES = 4 * 10**9
TIMEOUT_SECONDS = 120
MAX_TIME_RATIO = 10
PLAIN_SEED = -1

type Case = tuple[str, list[Any], dict[str, Any]]


def generate_case(seed: int) -> Case:
    """Return the name of a shape of data, sequences of that shape, and options for `mine`."""
    generator = random.Random(seed)

    def draw_sequences(count: int, length: int, item_count: int) -> list[list[int]]:
        return [generator.choices(range(item_count), k=length) for _ in range(count)]

    if seed == PLAIN_SEED:
        return "dense", draw_sequences(50, 100, 8), {"min_count": 2}
    shapes = {
        "dense": lambda: draw_sequences(50, 100, 8),
        "many": lambda: draw_sequences(2000, 40, 6),
        "long": lambda: draw_sequences(4, 5000, 5),
        "wide": lambda: draw_sequences(6, 3000, 2000),
        "identical": lambda: [list(range(generator.choice([60, 30_000])))] * 2,
        "constant": lambda: [[0] * 20_000, [0] * 15_000 + [1]],
        "itemsets": lambda: [draw_sequences(12, 14, 20) for _ in range(30)],
        "shuffled": lambda: [generator.sample(range(300), 300) for _ in range(5)],
    }
    shape = list(shapes)[seed % len(shapes)]
    choices: dict[str, list[Any]] = {
        "min_gap": [2],
        "max_gap": [2, 5, 40],
        "max_window": [20, 60],
        "max_skip": [0, 3, 30],
        "min_length": [5, 25],
        "max_length": [30, 50],
        "max_size": [2, 8],
        "contains": [0, [0, 1]],
        "starts_with": [0],
        "ends_with": [1],
        "exclude": [1],
    }
    options = {
        name: generator.choice(values)
        for name, values in choices.items()
        if generator.random() < 0.2
    }
    options["keep"] = generator.choice(["all", "closed", "maximal", "generator"])
    if options["keep"] != "maximal" and generator.random() < 0.3:
        options |= {
            "top_k": generator.choice([100, 10**6]),
            "ties": generator.choice(["keep", "cut"]),
        }
    else:
        options["min_count"] = generator.choice([1, 2, 2, 3])
    return shape, shapes[shape](), options


def run_case(seed: int) -> None:
    """Run one search in this process, up to `Patterns.frame`, and print its figures."""
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    _, sequences, options = generate_case(seed)
    db = sl.Sequences(sequences)
    mark_start()
    start, cpu_start = time.perf_counter(), time.process_time()
    try:
        pattern_count = sl.mine(db, **options).frame.height
    except LimitError:
        pattern_count = -1
    mark_done(
        seconds=time.perf_counter() - start,
        cpu_seconds=time.process_time() - cpu_start,
        patterns=pattern_count,
    )


def measure_case(seed: int) -> dict[str, Any]:
    """Run one search in a new process. A refusal has -1 patterns."""
    code = f"from benches.explosive import run_case; run_case({seed})"
    return measure_command([sys.executable, "-c", code], TIMEOUT_SECONDS)


def main() -> None:
    plain_seconds = measure_case(PLAIN_SEED)["cpu_seconds"]
    print(f"A plain search is refused after {plain_seconds:.2f} s of CPU time.")
    failed_seeds = []
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 48):
        timing, (shape, _, options) = measure_case(seed), generate_case(seed)
        outcome, ratio = timing["status"], timing.get("cpu_seconds", 0) / plain_seconds
        if outcome != "finished" or ratio > MAX_TIME_RATIO:
            failed_seeds.append(seed)
        if outcome == "finished":
            outcome = "refused" if timing["patterns"] < 0 else f"{timing['patterns']:,} patterns"
            outcome += f", {ratio:.1f}x, {timing['peak_mb']:,.0f} MB"
        print(f"{seed} {shape} {json.dumps(options)}: {outcome}", flush=True)
    if failed_seeds:
        sys.exit(f"These seeds failed or took over {MAX_TIME_RATIO}x: {failed_seeds}")


if __name__ == "__main__":
    main()
