"""The arguments that say which hadith to work on, shared by the commands that read texts."""

import argparse
import sys
from typing import TYPE_CHECKING

from silsilah.cli.file_options import add_hadith_file_options, get_file_options
from silsilah.cli.output import note
from silsilah.errors import ParameterError
from silsilah.hadith import catalog, languages, mining, narrators, sources
from silsilah.hadith.schema import Numbering, Route

if TYPE_CHECKING:
    import polars as pl

ROUTES = tuple(route.value for route in Route if route is not Route.MAIN)


def add_sources(parser: argparse.ArgumentParser, *, text: bool = True) -> None:
    """Add `BOOK[:NUMBER]|FILE ...`, its options and, unless `text` is false, `--text`."""
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="BOOK[:NUMBER]|FILE",
        help=f"{', '.join(catalog.get_catalog())} or all (default: the nine books); a printed "
        "citation such as muslim:1907a or bukhari:12-20; or your own file",
    )
    parser.add_argument(
        "--language",
        metavar="L",
        help="arabic (the books' default), or bahasa or english, which are downloaded on first use",
    )
    parser.add_argument(
        "--numbering",
        choices=[numbering.value for numbering in Numbering],
        default=Numbering.STANDARD.value,
        type=str.lower,
        help="the numbers that citations use: the printed editions' (default) or Lidwa's",
    )
    parser.add_argument(
        "--theme-language",
        metavar="L",
        help="give the nine books' themes in arabic, english or bahasa, where a source has them",
    )
    parser.set_defaults(text=None)
    if text:
        parser.add_argument(
            "--text",
            action="append",
            help="one hadith, in Arabic or Indonesian; - reads it from standard input",
        )
    add_hadith_file_options(parser)


def add_link_options(parser: argparse.ArgumentParser) -> None:
    """Add what `read_links` needs beside the sources."""
    parser.add_argument(
        "--identify",
        action="store_true",
        help="tell which person each name means (downloads a register on first use)",
    )
    parser.add_argument(
        "--corrections",
        metavar="FILE",
        help="a table of your own identifications (name, narrator), which win; implies --identify",
    )
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        choices=ROUTES,
        metavar="ROUTE",
        help=f"leave out chains of one route, and repeat for more: {', '.join(ROUTES)}",
    )


def read_texts(args: argparse.Namespace) -> pl.DataFrame:
    """Return the texts that `args` names. `is_selected` is false for those that are context."""

    texts = sources.concat_parts(select_parts(args))
    return apply_display_options(texts, args)


def read_links(args: argparse.Namespace) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the selected texts and their links."""
    parts = select_parts(args, needs_chains=True)
    texts = sources.concat_parts(parts).filter("is_selected").drop("is_selected")
    return apply_display_options(texts, args), load_links(parts, args)


def load_links(parts: list[sources.TextPart], args: argparse.Namespace) -> pl.DataFrame:
    """Return the links of `parts` under the options of `add_link_options`."""
    import polars as pl

    links = mining.load_selected_links(parts, args.identify and not args.corrections)
    if args.corrections:
        links = narrators.identify(links, args.corrections)
    if args.without:
        links = links.filter(~pl.col("route").cast(pl.String).is_in(args.without))
    return apply_display_options(links, args)


def select_parts(args: argparse.Namespace, *, needs_chains: bool = False) -> list[sources.TextPart]:
    """Return the parts that `args` names.

    With `needs_chains`, a translation that has no chains is replaced by the Arabic text.
    """
    language = None if args.language is None else catalog.resolve_language(args.language)
    if needs_chains and language and languages.get_language(language).grammar_package is None:
        language = None
    parts = []
    if args.sources or args.text is None:
        options = get_file_options(args)
        parts = sources.select_parts(args.sources, language, args.numbering, **options)
    if args.text is not None:
        texts = [sys.stdin.read() if text == "-" else text for text in args.text]
        if not all(text.strip() for text in texts):
            raise ParameterError("--text is empty. Give the hadith in quotes.", parameter="text")
        parts.append(sources.make_pasted_part(texts, language))
    return parts


def apply_display_options(frame: pl.DataFrame, args: argparse.Namespace) -> pl.DataFrame:
    """Give `citation` in `--numbering`, and `theme` in `--theme-language` or `--language`."""
    if "citation" not in frame.columns or args.numbering != Numbering.STANDARD:
        frame = sources.add_citations(frame, args.numbering)
    language = args.theme_language
    if (
        language is None
        and args.language
        and languages.get_language(args.language) is languages.ENGLISH
    ):
        language = args.language
    if language is not None and "theme" in frame.columns:
        frame = sources.translate_themes(frame, language)
    return frame


def note_numbering(args: argparse.Namespace) -> None:
    """Say so if citations do not have the printed editions' numbers."""
    if args.numbering == Numbering.LIDWA:
        note("Hadith are cited by Lidwa's numbers, which differ from the printed editions'.")
