"""`silsilah hadith mine`: rules between narrators."""

import argparse
import shutil
from typing import TYPE_CHECKING

from silsilah.cli.hadith.sources import (
    add_link_options,
    add_sources,
    apply_display_options,
    load_links,
    note_numbering,
    select_parts,
)
from silsilah.cli.output import add_output, emit, note

if TYPE_CHECKING:
    import polars as pl

SORT_COLUMNS = ("count", "support", "confidence", "lift", "chains")
_MAX_LISTED_NAMES = 4
_COLUMN_SEPARATOR = "  "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser, text=False)
    add = parser.add_argument
    add(
        "--min-support",
        type=float,
        default=0.001,
        metavar="S",
        help="the minimum share of hadith that hold a rule (default: %(default)s)",
    )
    add(
        "--min-confidence",
        type=float,
        default=0.001,
        metavar="C",
        help="the minimum share of a rule's antecedent that continues to its consequent "
        "(default: %(default)s)",
    )
    add(
        "--min-lift",
        type=float,
        metavar="X",
        help="the minimum of confidence over the consequent's support",
    )
    add(
        "--significance",
        action="store_true",
        help="add the count expected by chance and a corrected p-value, and sort by it",
    )
    add(
        "--sort",
        choices=SORT_COLUMNS,
        type=str.lower,
        metavar="COLUMN",
        help=f"highest first by one of {', '.join(SORT_COLUMNS)} (default: count)",
    )
    add(
        "--narrator",
        metavar="NAME",
        help="only rules with this narrator, in any usual Arabic, English or Indonesian spelling",
    )
    add(
        "--unit",
        choices=("hadith", "chain"),
        default="hadith",
        help="count distinct hadith (default), or every chain",
    )
    add_link_options(parser)
    add("--plot", metavar="FILE", help="draw the first ten rules' themes in a .svg, .png or .pdf")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    from silsilah.hadith import figures, mining

    if args.plot:
        figures.check_figure_path(args.plot)
    parts = select_parts(args, needs_chains=True)
    is_identified = args.identify or args.corrections
    if is_identified or args.without or args.plot:
        links = load_links(parts, args)
        chains = mining.encode_chains(links)
    else:
        chains = mining.load_encoded_chains(parts)
        chains = chains._replace(texts=apply_display_options(chains.texts, args))
    names = (
        None if args.narrator is None else mining.search_item_counts(chains.items, args.narrator)
    )
    rules = mining.mine_rules(
        chains,
        args.min_support,
        args.min_confidence,
        args.unit,
        min_lift=args.min_lift,
        required_items=names,
        significance=args.significance,
    )
    if args.sort:
        rules = rules.sort(args.sort, descending=True, maintain_order=True)

    text_count = sum(part.count_selected() for part in parts)
    note(f"{len(rules):,} rules in {chains.chain_count:,} chains of {text_count:,} hadith.")
    if chainless_count := text_count - len(chains.texts):
        note(f"{chainless_count:,} with no chain: `silsilah hadith chains --no-chain` lists them.")
    if names:
        _note_names(names)
    emit(rules, args.output, view=lambda first: _format_rules(first, args.unit))
    if rules.is_empty() and chains.chain_count:
        note("No rule meets these limits. Lower --min-support, or loosen the others.")
    if not is_identified:
        note("Names are as written: one may cover several people. --identify mines people.")
    note_numbering(args)
    if args.plot:
        figures.save_figure(figures.rules_chart(rules, links), args.plot)
        note(f"drew the themes of the first rules in {args.plot}")


def _note_names(names: list[str]) -> None:
    from silsilah.tables import isolate_text

    listed = ", ".join(map(isolate_text, names[:_MAX_LISTED_NAMES]))
    omitted_count = len(names) - _MAX_LISTED_NAMES
    note(f"Only rules with {listed}{f' and {omitted_count:,} more' if omitted_count > 0 else ''}.")


def _format_rules(rules: pl.DataFrame, unit: str) -> str:
    """Put the figures before the names, so that right-to-left text cannot shift a column."""
    from silsilah.cli.hadith.names import wrap_names

    if rules.is_empty():
        return ""
    heading = ["hadith" if unit == "hadith" else "chains", "support", "confidence", "lift"]
    rows = [
        [f"{count:,}", f"{support:.2%}", f"{confidence:.1%}", f"{lift:,.1f}"]
        for count, support, confidence, lift in rules[
            "count", "support", "confidence", "lift"
        ].rows()
    ]
    if "p_value" in rules.columns:
        heading += ["expected", "p"]
        for row, expected_count, p_value in zip(
            rows, *rules["expected_count", "p_value"], strict=True
        ):
            row += [f"{expected_count:,.1f}", f"{p_value:.2g}"]
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    heading_line, *figures = (
        _COLUMN_SEPARATOR.join(map(str.rjust, row, widths, strict=True)) for row in [heading, *rows]
    )
    indent = len(heading_line + _COLUMN_SEPARATOR)
    name_width = max(shutil.get_terminal_size((100, 24)).columns - indent, 24)
    lines = ["", f"{heading_line}{_COLUMN_SEPARATOR}teacher → student ⇒ next student"]
    lines.append(_COLUMN_SEPARATOR.join("─" * width for width in [*widths, min(name_width, 60)]))
    for numbers, antecedent, consequent in zip(
        figures, rules["antecedent"], rules["consequent"], strict=True
    ):
        names = [name for (name,) in [*antecedent, *consequent]]
        arrows = ["", *["→ "] * (len(names) - 2), "⇒ "]
        lines.append(
            numbers
            + _COLUMN_SEPARATOR
            + f"\n{'':{indent + 2}}".join(wrap_names(arrows, names, name_width - 2))
        )
    return "\n".join([*lines, ""])
