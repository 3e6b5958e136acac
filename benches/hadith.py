"""Times the hadith commands from an empty and a filled cache, beside another installed version.

python -m benches.hadith --baseline OTHER_VENV/bin/python [--publish]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benches.manual import format_table, replace_section

SAMPLE_INTERVAL_SECONDS = 0.1
FILLED_CACHE_RUNS = 3
HADITH = (
    "حدثنا قتيبة حدثنا الليث عن نافع عن ابن عمر أن رسول الله صلى الله عليه وسلم قال "
    "من حمل علينا السلاح فليس منا"
)
MAIN_JOB = ["-m", "silsilah", "hadith", "mine", "--min-support", "0.0001", "-o", "rules.csv"]
IDENTIFY_SCRIPT = """
import time
from silsilah import hadith
links = hadith.chains(hadith.load())
hadith.identify(links.head(5))
start = time.perf_counter()
hadith.identify(links)
print(time.perf_counter() - start)
"""


class Job(NamedTuple):
    """Arguments of Python. A job with `prints_seconds` times a part of itself."""

    label: str
    arguments: Sequence[str]
    has_baseline: bool = True
    prints_seconds: bool = False


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float


def define_mining_job(label: str, books: str, hadith_count: int) -> Job:
    """Return the job that mines `books` at a count of 2."""
    arguments = ["-m", "silsilah", "hadith", "mine", *books.split(), "-o", "rules.parquet"]
    return Job(label, [*arguments, "--min-support", str(1.5 / hadith_count)], has_baseline=False)


# Each group shares one cache, which is empty for its first job. Every later job runs repeatedly.
GROUPS = {
    "main": [Job("main job, empty cache", MAIN_JOB), Job("main job, filled cache", MAIN_JOB)],
    "identify": [
        Job("first `--identify` of the nine books", [*MAIN_JOB, "--identify"]),
        Job("`identify` on the nine books' links", ["-c", IDENTIFY_SCRIPT], prints_seconds=True),
    ],
    "grade": [
        Job(label, ["-m", "silsilah", "hadith", "grade", "--text", HADITH])
        for label in ("first `grade`", "one `grade`, filled cache")
    ],
    "nine": [define_mining_job("nine books at a count of 2, empty cache", "", 62_169)],
    "all": [define_mining_job("22 collections at a count of 2, empty cache", "all", 185_000)],
}


def measure_job(python: str, job: Job, directory: Path) -> Measurement:
    """Run `job`, and sample the resident memory of its process and that process's children."""
    environment = os.environ | {"SILSILAH_CACHE": str(directory / "cache")}
    if python != sys.executable:
        environment.pop("PYTHONPATH", None)
    output_path, peak_bytes = directory / "output", 0
    with output_path.open("wb") as output:
        start = time.perf_counter()
        process = psutil.Popen(
            [python, *job.arguments], cwd=directory, env=environment, stdout=output, stderr=output
        )
        while True:
            with suppress(psutil.NoSuchProcess):
                members = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in members))
            with suppress(psutil.TimeoutExpired):
                status = process.wait(SAMPLE_INTERVAL_SECONDS)
                break
        seconds = time.perf_counter() - start
    if status != 0:
        raise subprocess.CalledProcessError(status, job.label, output_path.read_text())
    if job.prints_seconds:
        seconds = float(output_path.read_text().split()[-1])
    return Measurement(seconds, peak_bytes / 1e6)


def measure_group(python: str, jobs: Sequence[Job]) -> list[Measurement]:
    """Return the first job's measurement, and the median run of each later one."""
    with tempfile.TemporaryDirectory() as directory:
        results = [measure_job(python, jobs[0], Path(directory))]
        for job in jobs[1:]:
            run_count = 1 if job.prints_seconds else FILLED_CACHE_RUNS
            runs = [measure_job(python, job, Path(directory)) for _ in range(run_count)]
            results.append(statistics.median_low(runs))
    return results


def format_row(job: Job, current: Measurement, baseline: Measurement | None) -> list[str]:
    cells = [job.label, f"{current.seconds:.2f}", f"{current.peak_megabytes:,.0f}"]
    if baseline is None:
        return [*cells, "", "", ""]
    ratio = baseline.seconds / current.seconds
    return [*cells, f"{baseline.seconds:.2f}", f"{baseline.peak_megabytes:,.0f}", f"{ratio:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", choices=list(GROUPS), help="default: all")
    parser.add_argument("--baseline", metavar="PYTHON", help="an interpreter with another version")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    args = parser.parse_args()
    rows = []
    for jobs in (GROUPS[name] for name in args.groups or GROUPS):
        current = measure_group(sys.executable, jobs)
        has_baseline = args.baseline and jobs[0].has_baseline
        baseline = measure_group(args.baseline, jobs) if has_baseline else [None] * len(jobs)
        for results in zip(jobs, current, baseline, strict=True):
            rows.append(format_row(*results))
            print(*rows[-1], sep="\t", flush=True)
    if args.publish:
        header = ["job", "seconds", "peak MB", "baseline seconds", "baseline MB", "speed-up"]
        replace_section("performance.md", "hadith", format_table(header, rows))


if __name__ == "__main__":
    main()
