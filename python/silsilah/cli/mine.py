"""`silsilah mine`: frequent patterns and rules in a file of sequences."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from silsilah.cli.cluster_options import add_cluster_options, is_distributed, mine_on_cluster
from silsilah.cli.output import add_output, emit, note
from silsilah.cli.sequence_input import add_sequence_input, read_sequence_input
from silsilah.errors import LimitError, ParameterError

if TYPE_CHECKING:
    import polars as pl

    from silsilah import Figure, Patterns, Sequences

_TIMING = {
    "min_gap": "least time from one element to the next",
    "max_gap": "most time from one element to the next; 1 means adjacent, if times are 1, 2, ...",
    "max_window": "most time from the first element to the last",
}
_BOUNDS = (*_TIMING, "max_skip")
_SHAPE = {
    "min_length": "fewest elements in a pattern",
    "max_length": "most elements in a pattern",
    "max_size": "most items in an element",
}
_FILTERS = {
    "contains": "list patterns that hold all of these",
    "starts_with": "list patterns whose first element holds one of these",
    "ends_with": "list patterns whose last element holds one of these",
    "exclude": "list patterns that hold none of these",
}
_THRESHOLDS = ("min_support", "min_count", "top_k")
_SEARCH = (*_THRESHOLDS, *_SHAPE, *_FILTERS, "keep", "ties", "max_patterns", "threads")
_RULES = ("min_confidence", "min_lift", "drop_redundant")
_SUMMARIES = ("items", "transitions", "lengths", "sizes", "gaps", "spans")
_TESTING = ("seed", "permutations")
_RESULT_OPTIONS = ("count", "patterns", "save_patterns", "flags", "significance", *_RULES)
_UNUSED_OPTIONS = {
    "summary": (*_SEARCH, *_BOUNDS, *_RESULT_OPTIONS, "plot"),
    "groups": _RESULT_OPTIONS,
    "count": (*_SEARCH, "patterns"),
    "patterns": _SEARCH,
    "count_in": _RULES,
    "occurrences": (*_RULES, "flags", "significance"),
}
_IN_MEMORY_OPTIONS = (
    "summary",
    "groups",
    "count",
    "patterns",
    "occurrences",
    "significance",
    "flags",
)
_DEFAULT_TOP_K = 100
# The search for the top rules that pass a filter stops growing at this many patterns.
_MAX_RULE_CANDIDATES = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [--min-support S | --min-count N | --top-k K] [options] [-o FILE]"
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="SPMF, basket, XES, CSV, XLSX, Parquet, ...; - is standard input",
    )
    add_output(parser)

    add_sequence_input(parser)

    threshold = parser.add_argument_group(
        "threshold",
        f"The default is --top-k {_DEFAULT_TOP_K}. With --top-k, the others are a floor.",
    )
    floor = threshold.add_mutually_exclusive_group()
    floor.add_argument(
        "--min-support", type=_parse_share, metavar="S", help="share of sequences, 0-1"
    )
    floor.add_argument("--min-count", type=int, metavar="N", help="number of sequences")
    threshold.add_argument("--top-k", type=int, metavar="K", help="the K commonest, with ties")
    threshold.add_argument("--ties", choices=("keep", "cut"), help="for --top-k (default: keep)")

    group = parser.add_argument_group(
        "constraints", "A TIME is a number or, with dates, such as 7d, 12h, 90min or 1d12h."
    )
    for name, text in _TIMING.items():
        group.add_argument(_format_option(name), metavar="TIME", help=text)
    group.add_argument("--max-skip", type=int, metavar="N", help="most events that a step may skip")
    for name, text in _SHAPE.items():
        group.add_argument(_format_option(name), type=int, metavar="N", help=text)

    group = parser.add_argument_group("selection", "Repeat an option to give several items.")
    group.add_argument(
        "--keep", choices=("all", "closed", "maximal", "generator"), help="(default: all)"
    )
    for name, text in _FILTERS.items():
        group.add_argument(_format_option(name), action="append", metavar="ITEM", help=text)
    group.add_argument("--max-patterns", type=int, metavar="N", help="fail beyond this many")
    group.add_argument("--threads", type=int, metavar="N", help="(default: all cores)")

    _add_reports(parser)
    add_cluster_options(parser)


def _add_reports(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("instead of patterns")
    report = group.add_mutually_exclusive_group()
    report.add_argument("--rules", action="store_true", help="rules with confidence and lift")
    report.add_argument("--occurrences", action="store_true", help="who matches, and when")
    report.add_argument("--count-in", metavar="FILE", help="patterns, also counted in this file")
    report.add_argument(
        "--groups", metavar="FILE", help="compare the groups in a table of two columns: id, group"
    )
    report.add_argument(
        "--summary",
        nargs="?",
        const="all",
        choices=("all", *_SUMMARIES),
        metavar="TABLE",
        help=f"what the file holds, or one table of: {', '.join(_SUMMARIES)}",
    )
    add = parser.add_argument_group("instead of a search").add_argument
    add("--count", action="append", metavar="PATTERN", help='a pattern such as "<{A,B},{C}>"')
    add("--patterns", metavar="FILE", help="the patterns that --save-patterns wrote")

    add = parser.add_argument_group("additions to the result").add_argument
    add(
        "--significance",
        action="store_true",
        default=None,
        help="add expected counts and corrected p-values, and sort by them",
    )
    add("--seed", type=int, metavar="N", help="of the permutations (default: 0)")
    add("--permutations", type=int, metavar="N", help="(default: 199)")
    add(
        "--flags",
        action="store_true",
        default=None,
        help="mark closed and maximal patterns, or redundant rules",
    )
    add("--plot", metavar="FILE", help="draw the first rows in a .svg, .png or .pdf file")
    add("--save-patterns", metavar="FILE", help="save the patterns for --patterns")

    group = parser.add_argument_group("rules", "Each of these implies --rules.")
    group.add_argument("--min-confidence", type=_parse_share, metavar="C", help="0-1")
    group.add_argument(
        "--min-lift",
        type=float,
        metavar="X",
        help="confidence over the consequent's support; for chance, see --significance",
    )
    group.add_argument(
        "--drop-redundant",
        action="store_true",
        default=None,
        help="leave out a rule if a more general one is as confident",
    )


def run(args: argparse.Namespace) -> None:
    _check_options(args)
    if is_distributed(args.files, args):
        return _run_distributed(args)
    if args.patterns:
        from silsilah import load_patterns

        patterns = load_patterns(args.patterns)
    db = read_sequence_input(args.files[0], args)
    if args.summary:
        return _emit_summary(db, args)
    if args.groups:
        return _emit_comparison(db, args)
    other = read_sequence_input(args.count_in, args) if args.count_in else None
    if args.count:
        from silsilah import parse_patterns

        patterns = parse_patterns(args.count, db, **_get_given(args, *_BOUNDS))
    elif args.patterns:
        patterns = patterns.count_in(db, **_get_given(args, *_BOUNDS))
    else:
        from silsilah import mine

        patterns = _mine_patterns(partial(mine, db), _build_search_options(db, args), args)
        note(_describe_result(patterns, args))
    _emit_report(patterns, other, args)


def _run_distributed(args: argparse.Namespace) -> None:
    if name := next((name for name in _IN_MEMORY_OPTIONS if getattr(args, name)), None):
        raise ParameterError(
            f"{_format_option(name)} needs the sequences in memory. Give one file, and omit the "
            "options for data larger than memory."
        )
    other = read_sequence_input(args.count_in, args) if args.count_in else None
    search = partial(mine_on_cluster, args.files, args)
    patterns = _mine_patterns(search, _build_search_options(None, args), args)
    note(_describe_result(patterns, args))
    _emit_report(patterns, other, args)


def _check_options(args: argparse.Namespace) -> None:
    """Refuse an option that the chosen report would ignore, before any work is done."""
    for report, unused in _UNUSED_OPTIONS.items():
        if getattr(args, report) and (given := _get_given(args, *unused)):
            raise ParameterError(
                f"{_format_option(next(iter(given)))} has no effect with {_format_option(report)}. "
                "Leave out one of them."
            )
    if (given := _get_given(args, *_TESTING)) and not (args.significance or args.groups):
        option = _format_option(next(iter(given)))
        raise ParameterError(f"{option} needs --significance or --groups.")
    if args.plot:
        from silsilah.svg import check_figure_path

        check_figure_path(args.plot)


def _reports_rules(args: argparse.Namespace) -> bool:
    return bool(args.rules or _get_given(args, *_RULES))


def _build_search_options(db: Sequences | None, args: argparse.Namespace) -> dict[str, Any]:
    options = _get_given(args, *_SEARCH, *_BOUNDS)
    if not _get_given(args, *_THRESHOLDS):
        if args.keep == "maximal":
            raise ParameterError(
                "--keep maximal needs a threshold. Add `min_support` or `min_count`."
            )
        options["top_k"] = _DEFAULT_TOP_K
    if "top_k" in options and _reports_rules(args) and args.max_length != 1:
        options["min_length"] = max(options.get("min_length", 1), 2)
    filters = _get_given(args, *_FILTERS)
    if filters and db is not None and db.frame["item"].dtype.is_integer():
        options |= {name: _parse_integers(items, name) for name, items in filters.items()}
    return options


def _mine_patterns(
    search: Callable[..., Patterns], options: dict[str, Any], args: argparse.Namespace
) -> Patterns:
    """Run `search`. With rule filters, raise `top_k` until that many rules pass them."""
    filters = _get_given(args, *_RULES)
    patterns, rule_count = search(**options), options.get("top_k")
    while (
        filters
        and rule_count
        and options["top_k"] <= len(patterns) < _MAX_RULE_CANDIDATES
        and len(patterns.rules(**filters)) < rule_count
    ):
        options["top_k"] = 4 * len(patterns)
        try:
            patterns = search(**options)
        except LimitError:
            note(f"Rules with a count below {patterns.min_count:,} are too many to search.")
            break
    return patterns


def _describe_result(patterns: Patterns, args: argparse.Namespace) -> str:
    def format_count(number: int, noun: str) -> str:
        return f"{number:,} {noun}{'s' * (number != 1)}"

    has_threshold = _get_given(args, *_THRESHOLDS)
    default = "" if has_threshold else f" (--top-k {_DEFAULT_TOP_K} is the default)"
    return (
        f"{format_count(len(patterns), 'pattern')} with a count of at least "
        f"{patterns.min_count:,} in {format_count(patterns.sequence_count, 'sequence')}{default}"
    )


def _emit_report(patterns: Patterns, other: Sequences | None, args: argparse.Namespace) -> None:
    from silsilah import mining

    if _reports_rules(args):
        table = _build_rule_table(patterns, args)
    elif args.occurrences:
        matches = patterns.occurrences()
        table = matches.with_columns(pattern=patterns.labels().gather(matches["pattern"]))
    else:
        table = _build_pattern_table(patterns, other, args)
    emit(table, args.output)
    if args.save_patterns:
        patterns.save(args.save_patterns)
        note(f"saved the patterns in {args.save_patterns}")
    if args.plot:
        is_graph = _reports_rules(args)
        _save_plot(mining.plot_rules(table) if is_graph else mining.plot_patterns(patterns), args)


def _build_pattern_table(
    patterns: Patterns, other: Sequences | None, args: argparse.Namespace
) -> pl.DataFrame:
    table = patterns.frame
    if args.significance:
        table = patterns.test_significance(**_get_given(args, *_TESTING))
    if other is not None:
        counted = patterns.count_in(other).frame
        table = table.with_columns(other_count=counted["count"], other_support=counted["support"])
    if args.flags:
        table = table.with_columns(patterns.is_closed(), patterns.is_maximal())
    if args.count:
        import polars as pl

        return table.with_columns(pattern=pl.Series(args.count))
    table = table.sort("count", descending=True, maintain_order=True)
    return table.sort("p_value", maintain_order=True) if args.significance else table


def _build_rule_table(patterns: Patterns, args: argparse.Namespace) -> pl.DataFrame:
    options = _get_given(args, *_RULES, *_TESTING, "significance")
    rules = patterns.rules(**options, flag_redundant=bool(args.flags))
    rules = rules.sort("count", "lift", descending=True, maintain_order=True)
    is_default = not _get_given(args, *_THRESHOLDS, "count", "patterns")
    top_k = _DEFAULT_TOP_K if is_default else args.top_k
    if top_k and len(rules) > top_k:
        is_frequent = rules["count"] >= rules["count"][top_k - 1]
        rules = rules.head(top_k) if args.ties == "cut" else rules.filter(is_frequent)
    return rules.sort("p_value", maintain_order=True) if args.significance else rules


def _emit_comparison(db: Sequences, args: argparse.Namespace) -> None:
    from silsilah import mining, tables

    options = _build_search_options(db, args) | _get_given(args, *_TESTING)
    comparison = mining.compare_groups(db, tables.read_table(args.groups), **options)
    emit(comparison, args.output)
    if args.plot:
        _save_plot(mining.plot_groups(comparison), args)


def _save_plot(figure: Figure, args: argparse.Namespace) -> None:
    figure.save(args.plot)
    note(f"drew the first rows in {args.plot}")


def _emit_summary(db: Sequences, args: argparse.Namespace) -> None:
    if args.summary != "all":
        emit(getattr(db.summary(), args.summary), args.output)
    elif args.output:
        raise ParameterError(f"-o takes one table. Follow --summary with: {', '.join(_SUMMARIES)}.")
    else:
        print(db.summary())


def _get_given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def _format_option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _parse_integers(items: list[str], name: str) -> list[int]:
    try:
        return [int(item) for item in items]
    except ValueError:
        raise ParameterError(
            f"{_format_option(name)} is given {' and '.join(map(repr, items))}, but the items are "
            "whole numbers. Give one number each time, and repeat the option for more."
        ) from None


def _parse_share(text: str) -> float:
    """Read 0.05 or 5%. A whole number stays one, for the message that refuses it."""
    try:
        share = float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no share. Write 0.05 or 5%.") from None
    return int(share) if share.is_integer() else share
