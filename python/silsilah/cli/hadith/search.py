"""`silsilah hadith search`: the hadith that hold all the given words, best first."""

import argparse

from silsilah.cli.hadith.parallels import add_books_option
from silsilah.cli.output import add_output, emit, note
from silsilah.hadith import search, sources

_EXCERPT_WORDS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="+", metavar="WORD", help='words, and phrases between " or « and »'
    )
    parser.add_argument(
        "--language", metavar="L", help="arabic, bahasa or english (default: detected)"
    )
    add_books_option(parser, "the nine books")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    import polars as pl

    query = " ".join(args.words)
    matches = search.search_texts(query, books=args.books, language=args.language)
    note(f"{len(matches) or 'No'} hadith {'has' if len(matches) < 2 else 'have'} all these words.")
    texts = pl.DataFrame(schema={"book": pl.String, "number": pl.Int64, "text": pl.String})
    if len(matches):
        texts = sources.load(matches["book"].unique().to_list(), matches["language"][0])
    table = matches.join(
        texts.select("book", "number", "text"), ["book", "number"], "left", maintain_order="left"
    )

    def select_excerpts(rows: pl.DataFrame) -> pl.DataFrame:
        excerpts = [
            " ".join(piece.text for piece in search.make_excerpt(text, query, _EXCERPT_WORDS))
            for text in rows["text"]
        ]
        return rows.select("citation", excerpt=pl.Series(excerpts, dtype=pl.String))

    emit(table, args.output, view=select_excerpts)
