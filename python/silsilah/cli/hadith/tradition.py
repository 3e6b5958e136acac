"""`silsilah hadith tradition`: every narration of a tradition, its common links and its figure."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from silsilah import svg, tables
from silsilah.cli.hadith.parallels import add_books_option
from silsilah.cli.output import add_output, emit, note
from silsilah.errors import ParameterError, quote_value
from silsilah.hadith import catalog, corroboration, figures, reports, sources
from silsilah.i18n import SOURCE_LOCALE

if TYPE_CHECKING:
    import polars as pl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", nargs="*", metavar="HADITH", help="a citation such as ibnu-majah:224, or a quote"
    )
    parser.add_argument("--text", help="a quote or a whole hadith, never read as a citation")
    parser.add_argument(
        "--numbering",
        choices=["standard", "lidwa"],
        default="standard",
        help="the numbering of HADITH and of the citations in the table (default: standard)",
    )
    add_books_option(parser, "all")
    for option, verb in [("--include", "add"), ("--exclude", "remove")]:
        parser.add_argument(
            option,
            action="append",
            default=[],
            metavar="CITATION",
            help=f"{verb} a narration, by its standard citation; can be repeated",
        )
    parser.add_argument(
        "--companion", metavar="NAME", help="keep the narrations of one Companion, by name or id"
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the routes in an .svg, .pdf or .png file"
    )
    parser.add_argument(
        "--plot-language",
        default="english",
        metavar="LANGUAGE",
        help="the script and spelling of the figure: english (default), bahasa or arabic",
    )
    parser.add_argument(
        "--variants",
        action="store_true",
        help="list the additions, omissions and substitutions, and through whom each comes",
    )
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    if args.plot:
        svg.check_figure_path(args.plot)
    study = reports.study_tradition(
        _read_query(args),
        books=args.books or catalog.ALL_BOOKS,
        include=args.include,
        exclude=args.exclude,
    )
    if args.companion:
        study = _select_companion(study, args.companion)
    if study.narrations.is_empty():
        note("No narration of this text was found.")
    else:
        _describe_study(study)
        if args.plot:
            svg.save_figure(reports.draw_tradition(study, args.plot_language), args.plot)
            note(f"wrote {args.plot}")
    narrations = sources.add_citations(study.narrations, args.numbering)
    if args.variants:
        emit(reports.list_variants(narrations, study.links, SOURCE_LOCALE), args.output)
    else:
        emit(narrations.drop("row"), args.output, view=_select_preview)


def _read_query(args: argparse.Namespace) -> pl.DataFrame | str:
    query = " ".join(args.query)
    if bool(query) == bool(args.text):
        raise ParameterError("give either a citation or a quote, as in: tradition bukhari:1")
    if query and catalog.parse_citation(query, args.numbering):
        return sources.resolve_citation(query, args.numbering)
    return str(query or args.text)


def _select_companion(study: reports.TraditionStudy, name: str) -> reports.TraditionStudy:
    from silsilah.hadith import narrators

    matches = narrators.find_narrators(name, limit=None)
    present = set(study.narrations["companion_id"])
    for companion, score in matches.select("id", "score").iter_rows():
        if companion in present and score >= narrators.MIN_MATCH_SCORE:
            return study.select_companion(companion)
    raise ParameterError(
        f"no narration of this tradition is from {quote_value(name)}.", parameter="companion"
    )


def _describe_study(study: reports.TraditionStudy) -> None:
    narrations, common_links = study.narrations, study.common_links
    note(
        f"{len(narrations):,} narrations in {narrations['book'].n_unique():,} collections, "
        f"from {narrations['companion_id'].drop_nulls().n_unique():,} Companions."
    )
    for cluster, wording in study.sample_wordings().items():
        count = (narrations["cluster"] == cluster).sum()
        label = figures.format_cluster_label(cluster)
        note(f"Wording {label} (cluster {cluster}, {count:,}): {tables.isolate_text(wording)}")
    people = reports.get_people(
        [*common_links["companion_id"], *common_links["narrator"]], SOURCE_LOCALE
    )
    for row in common_links.to_dicts():
        role = "common link" if row["role"] == corroboration.COMMON_LINK else "partial common link"
        note(
            f"From {people[row['companion_id']]['display_name']}: "
            f"{people[row['narrator']]['display_name']} is a {role}, "
            f"on {row['route_count']:,} of {row['total_routes']:,} routes."
        )
    if corroboration.COMMON_LINK not in common_links["role"]:
        note("The routes do not converge on a common link.")


def _select_preview(narrations: pl.DataFrame) -> pl.DataFrame:
    people = reports.get_people(narrations["companion_id"], SOURCE_LOCALE)
    names = {key: person["display_name"] for key, person in people.items()}
    companions = narrations["companion_id"].replace_strict(names, default=None)
    return narrations.with_columns(companion=companions).select(
        "citation", "cluster", "companion", "similarity", "evidence"
    )
