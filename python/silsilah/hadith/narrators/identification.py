"""`identify`: from the names in chains to the people of the register."""

import numpy as np
import polars as pl

from silsilah.errors import InputError, ParameterError, quote_value
from silsilah.hadith.catalog import get_catalog, resolve_books
from silsilah.hadith.narrators.linker.loading import load_linker
from silsilah.hadith.narrators.linker.mentions import (
    FIXED_PREFIX,
    NIL,
    add_forms,
    build_mention_graph,
)
from silsilah.hadith.narrators.linker.model import Linker
from silsilah.storage.atomic import FilePath

MIN_PROBABILITY = 0.6
"""The lowest probability at which a narrator is given."""

_REQUIRED_COLUMNS = {"row": pl.Int64, "chain": pl.Int64, "position": pl.Int64, "name": pl.String}
_OPTIONAL_COLUMNS = {
    **dict.fromkeys(["book", "number", "language", "route", "kind", "written"], pl.String),
    **dict.fromkeys(["term", "relation"], pl.String),
    "start": pl.Int64,
}


def identify(
    links: pl.DataFrame, corrections: FilePath | None = None, *, without: str | None = None
) -> pl.DataFrame:
    """Add `narrator`, an id in `register`, and the `probability` that it is right.

    Both are null for someone unnamed, unregistered or ambiguous. The model reads a text's names,
    their order and their terms, and the compiler if `book` names a collection. It never reads
    `number` or any other text.

    `corrections` is the path of a table of your own answers, which override the model's. `without`
    names a book to leave out, and retrains the model to show how it does on a new book.
    """
    ordered = _order_links(links)
    compiler = ordered.select(_find_compiler(links)).to_series()
    fixed = compiler
    if corrections is not None:
        from silsilah.hadith.narrators.corrections import match_corrections, read_corrections

        fixed = match_corrections(ordered, read_corrections(corrections)).fill_null(compiler)
    linker = load_linker() if without is None else _load_linker_without(without)
    is_written = compiler.is_null()
    written = ordered.filter(is_written)
    answers = pl.concat(
        [
            link_chains(linker, written, fixed.filter(is_written)).with_columns(written["link"]),
            ordered.select(narrator=fixed, probability=1.0, link="link").filter(~is_written),
        ]
    ).sort("link")
    return links.with_columns(_withhold_uncertain(answers))


def link_chains(
    linker: Linker, links: pl.DataFrame, fixed: pl.Series | None = None
) -> pl.DataFrame:
    """Return narrator and probability for `links`, which are sorted by row, chain and position.

    `fixed` holds the id of each link whose person is given, or `NIL` for no one, or else null.
    """
    links = add_forms(links)
    if fixed is not None and fixed.count():
        links = _apply_fixed(links.with_columns(fixed=fixed))
    graph, node = build_mention_graph(links)
    person, probability = linker.link_mentions(graph)
    # Texts that share a batch change the order of sums, and so the last digits.
    probability = probability.astype(np.float64).round(3)
    answers = pl.DataFrame({"narrator": person[node], "probability": probability[node]})
    return _withhold_uncertain(answers.cast({"narrator": pl.Int64}))


def _withhold_uncertain(answers: pl.DataFrame) -> pl.DataFrame:
    is_certain = (pl.col("narrator") != NIL) & (pl.col("probability") >= MIN_PROBABILITY)
    return answers.select(pl.when(is_certain).then(pl.col("narrator", "probability")))


def _apply_fixed(links: pl.DataFrame) -> pl.DataFrame:
    """Give a fixed link's form and kind to its whole mention, which other chains may share."""
    fixed = pl.col("fixed")
    fixed = (
        pl.when(pl.col("start").is_null()).then(fixed).otherwise(fixed.max().over("row", "start"))
    )
    form = pl.when(fixed != NIL).then(FIXED_PREFIX + fixed.cast(pl.String))
    return links.with_columns(
        form=pl.when(fixed.is_null()).then("form").otherwise(form),
        kind=pl.when(fixed == NIL).then(pl.lit("unnamed")).otherwise("kind"),
    )


def _load_linker_without(name: str) -> Linker:
    from silsilah.hadith.narrators.linker.training.dataset import load_linker_without

    books = resolve_books(name) if isinstance(name, str) else []
    if len(books) != 1:
        message = f"`without` is {quote_value(name)}; expected the name of one book."
        raise ParameterError(message, parameter="without", value=name)
    return load_linker_without(books[0])


def _order_links(links: pl.DataFrame) -> pl.DataFrame:
    """Return the columns that are read, in chain order, with each row's index as `link`."""
    if not isinstance(links, pl.DataFrame) or not _REQUIRED_COLUMNS.keys() <= set(links.columns):
        raise ParameterError(
            f"identify needs a Polars frame of links, with the columns "
            f"{', '.join(_REQUIRED_COLUMNS)}. Make it from your texts with hadith.chains(texts).",
            parameter="links",
        )
    try:
        table = links.select(
            (pl.col(name) if name in links.columns else pl.lit(None)).cast(dtype).alias(name)
            for name, dtype in (_REQUIRED_COLUMNS | _OPTIONAL_COLUMNS).items()
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"The links have a column of the wrong type: {str(error).splitlines()[0]}. "
            "Pass what hadith.chains(texts) returns."
        ) from None
    for name in ("row", "chain", "position"):
        if table[name].has_nulls():
            raise InputError(f'The links have no "{name}" in some rows. Fill or remove those.')
    table = table.with_row_index("link").with_columns(pl.col("kind").fill_null("named"))
    row, chain, position = (pl.col(name).diff() for name in ("row", "chain", "position"))
    is_ascending = (row > 0) | ((row == 0) & ((chain > 0) | ((chain == 0) & (position > 0))))
    if table.select(is_ascending.all()).item():
        return table
    # The links of several calls may be concatenated, so `row` alone does not identify a text.
    slot = pl.col("chain", "position")
    text = ["row", "book", "number", "language"]
    return (
        table.with_columns(is_start=pl.all_horizontal(slot == slot.first().over(text)))
        .with_columns(call=pl.col("is_start").cum_sum().over(text))
        .with_columns(row=pl.min("link").over(*text, "call"))
        .sort("row", "chain", "position")
    )


def _find_compiler(links: pl.DataFrame) -> pl.Expr:
    """Return the person of a link that `chains(compiler=True)` added, and null for all others."""
    ids = {
        name: collection.register_id or NIL
        for collection in get_catalog().values()
        for name in collection.compiler_names.values()
    }
    chain = pl.col("row", "chain")
    is_last = pl.any_horizontal(chain.ne_missing(chain.shift(-1)))
    is_added = pl.col("term").is_null() & pl.col("start").is_null() & is_last
    person = pl.col("name").replace_strict(ids, default=None, return_dtype=pl.Int64)
    return pl.when(is_added & ({"term", "start"} <= set(links.columns))).then(person)
