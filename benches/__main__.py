"""Runs silsilah beside other miners, compares the results, and writes tables and charts."""

import argparse
import sys
import tempfile
from pathlib import Path

from benches import datasets
from benches.inputs import Input
from benches.peers import PEERS, NotInstalledError, Peer
from benches.report import DOCS, Report
from benches.rows import ROWS, Row
from benches.runner import Settings, WrongResultError
from benches.sections import SECTIONS
from benches.tables import TABLES


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(ROWS)} (default: all)")
    add("--rows", nargs="+", default=[""], metavar="TEXT", help="only rows whose name holds a TEXT")
    add("--peers", nargs="*", default=[""], metavar="TEXT", help="the same for peers; none if bare")
    add("--limit", type=float, default=20, metavar="SECONDS", help="for each peer (default: 20)")
    add("--patient", action="store_true", help="let a slower peer run until --limit")
    add("--publish", action="store_true", help="write to docs/ instead of .benchmarks/")
    add("--render", action="store_true", help="measure nothing; redraw from the saved results")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(ROWS):
        parser.error(f"there is no section {min(unknown)}; choose from {', '.join(ROWS)}")
    return arguments


def matches_any(name: str, texts: list[str]) -> bool:
    return any(text.lower() in name.lower() for text in texts)


def list_installed_peers(texts: list[str]) -> list[Peer]:
    peers = []
    for peer in PEERS:
        if matches_any(peer.name, texts):
            try:
                peer.get_version()
                peers.append(peer)
            except NotInstalledError as reason:
                print(f"Left out: {peer.name}. {reason}", file=sys.stderr)
    return peers


def group_rows(sections: list[str], texts: list[str]) -> dict[str, list[tuple[str, Row]]]:
    """Grouped so that each input is made and converted once."""
    plan: dict[str, list[tuple[str, Row]]] = {}
    for section in sections or ROWS:
        for row in ROWS[section]:
            if matches_any(row.name, texts):
                plan.setdefault(row.data, []).append((section, row))
    if not plan:
        sys.exit("No row has such a name. They are listed in docs/benchmarks.md.")
    if missing := [name for name in plan if not datasets.is_available(name)]:
        print(f"Left out: {', '.join(missing)}, not in {datasets.FILES}", file=sys.stderr)
    return {name: rows for name, rows in plan.items() if name not in missing}


def run(arguments: argparse.Namespace, report: Report) -> list[str]:
    """Measures the chosen rows, and returns what went wrong."""
    plan = group_rows(arguments.sections, arguments.rows)
    settings = Settings(list_installed_peers(arguments.peers), arguments.limit, arguments.patient)
    report.describe_machine(settings.peers)
    errors = []
    for name, rows in plan.items():
        with tempfile.TemporaryDirectory() as directory:
            data = Input(datasets.load(name), Path(directory))
            for section, row in rows:
                try:
                    result = SECTIONS[section](row, data, settings)
                except WrongResultError as error:
                    result = None
                    errors.append(f"{section}: {row.name}: {error}")
                report.add(section, row.name, result)
                print(f"{section}: {row.name}{'' if result else ': FAILED'}", file=sys.stderr)
    for section in arguments.sections or ROWS:
        if report.results.get(section):
            print(f"\n## {section}\n\n{TABLES[section](report.results[section])}")
    return errors


def main() -> None:
    arguments = parse_arguments()
    report = Report(DOCS if arguments.publish else DOCS.parent / ".benchmarks")
    errors = [] if arguments.render else run(arguments, report)
    print(f"\nTables and charts: {report.render()}")
    if errors:
        sys.exit("\n".join(errors))


if __name__ == "__main__":
    main()
