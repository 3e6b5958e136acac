"""From links to sequences: which hadith and chain each link is in, and which item it is."""

from typing import TYPE_CHECKING

import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith import narrators
from silsilah.hadith.sources import add_citations

if TYPE_CHECKING:
    from silsilah.mining.sequences import Sequences

_REQUIRED_COLUMNS = ("row", "chain", "position", "name")
_OPTIONAL_COLUMNS = {
    "book": pl.String,
    "number": pl.Int64,
    "citation": pl.String,
    "theme": pl.String,
    "language": pl.String,
    "route": pl.String,
    "kind": pl.String,
    "start": pl.Int64,
    "narrator": pl.Int64,
}
# `row` alone would merge hadith when the links of several calls are concatenated.
_TEXT_KEY = ("row", "book", "number", "language")


def sequences(links: pl.DataFrame, *, numbering: str = "standard") -> Sequences:
    """One sequence for each chain, from its earliest narrator, with ids like `bukhari:12/1`.

    An item is `Abu Hurairah #4396` for an identified person, and otherwise the name. No two unnamed
    narrators share one. The second record with one citation has ids like `bukhari:12 (2)/1`.
    """
    from silsilah.mining.sequences import Sequences

    repeat = pl.col("text_id").rank("dense").over("hadith")
    hadith = pl.when(repeat == 1).then("hadith").otherwise(pl.format("{} ({})", "hadith", repeat))
    return Sequences(
        prepare_links(links, numbering).select(
            sequence=pl.format("{}/{}", hadith, "chain"), time="position", item="item"
        )
    )


def items(links: pl.DataFrame) -> pl.Series:
    """Return the string that stands for each link in sequences and rules."""
    return prepare_links(links).sort("link")["item"]


def prepare_links(links: pl.DataFrame, numbering: str = "standard") -> pl.DataFrame:
    """Return `links` in order of text, chain and position, with what mining and drawing need.

    Adds `link` (the index in `links`), `text_id` and `chain_id` (counting from 0), `hadith` (as
    `format_reference` gives it), `label` (a narrator's name for a reader) and `item`.
    """
    prepared, texts = index_links(links)
    references = add_citations(texts, numbering).select(format_reference()).to_series()
    return prepared.with_columns(references.gather(prepared["text_id"]))


def index_links(links: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `prepare_links(links)` without `hadith`, and a row for each `text_id`."""
    links = _complete_columns(links).with_row_index("link")
    texts, text_id = _index_texts(links)
    links = links.with_columns(text_id)
    order = ["text_id", "chain", "position"]
    if not links.is_sorted(order):
        links = links.sort(order, maintain_order=True)
    chain_id = _mark_changes("text_id", "chain").cum_sum() - 1
    return _add_items(links.with_columns(chain_id=chain_id)), texts


def count_items(prepared: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each item of `prepared`: item, narrator, link_count."""
    return (
        prepared.drop_nulls("item").group_by("item").agg(pl.first("narrator"), link_count=pl.len())
    )


def list_texts(links: pl.DataFrame, numbering: str = "standard") -> pl.DataFrame:
    """Return a row for each text in `links`, in order of appearance: hadith, theme."""
    texts = _index_texts(_complete_columns(links))[0]
    return add_citations(texts, numbering).select(format_reference(), "theme")


def format_reference() -> pl.Expr:
    """Return `hadith`: the `citation`, or `text 3` for the third `row` if it has none."""
    return pl.coalesce("citation", pl.format("text {}", pl.col("row") + 1)).alias("hadith")


def _index_texts(links: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """Return the distinct texts, and the index among them of each link's text."""
    # A text's links are usually adjacent, so only the first of each run needs hashing.
    starts_run = links.select(_mark_changes(*_TEXT_KEY)).to_series()
    runs = links.select(*_TEXT_KEY, "citation", "theme").filter(starts_run).with_row_index("run")
    runs = runs.with_columns(first_run=pl.col("run").first().over(_TEXT_KEY))
    texts = add_citations(runs.filter(pl.col("run") == pl.col("first_run")))
    text_id = (runs["first_run"].rank("dense") - 1).gather(starts_run.cum_sum() - 1)
    return texts.select("row", "book", "number", "citation", "theme"), text_id.alias("text_id")


def _mark_changes(*columns: str) -> pl.Expr:
    """Return true on the first row, and wherever one of `columns` differs from the row above."""
    differences = [pl.col(name).ne_missing(pl.col(name).shift()) for name in columns]
    return pl.any_horizontal(pl.int_range(pl.len()) == 0, *differences)


def _complete_columns(links: pl.DataFrame) -> pl.DataFrame:
    if not isinstance(links, pl.DataFrame) or not set(_REQUIRED_COLUMNS) <= set(links.columns):
        raise ParameterError(
            f"links must be a Polars frame with the columns {', '.join(_REQUIRED_COLUMNS)}. "
            "Make one from texts with hadith.chains(texts).",
            parameter="links",
        )
    optional = [
        pl.col(name) if name in links.columns else pl.lit(None, dtype).alias(name)
        for name, dtype in _OPTIONAL_COLUMNS.items()
    ]
    completed = links.with_columns(optional).select(*_REQUIRED_COLUMNS, *_OPTIONAL_COLUMNS)
    return completed.cast({"name": pl.String})


def _add_items(links: pl.DataFrame) -> pl.DataFrame:
    links = links.with_columns(label="name", item="name")
    if links["narrator"].count():
        links = _add_identified_items(links)
    is_unnamed = pl.col("narrator").is_null() & (pl.col("kind").cast(pl.String) == "unnamed")
    unnamed = links.with_row_index().filter(is_unnamed)
    # `chains` puts the hadith in such a name, but two calls can both have a "text 1".
    repeat = pl.int_range(pl.len()).over("name", "chain_id", "start")
    mention = pl.col("index").first().over("name", "text_id", "start", "repeat")
    person = mention.rank("dense").over("name")
    distinct = unnamed.with_columns(repeat=repeat).select(
        label=pl.col("name").str.replace(r" \([^()]*\)$", ""),
        item=pl.when(person == 1).then("name").otherwise(pl.format("{} [{}]", "name", person)),
    )
    return links.with_columns(
        links[column.name].clone().scatter(unnamed["index"], column) for column in distinct
    )


def _add_identified_items(links: pl.DataFrame) -> pl.DataFrame:
    people = (
        links.select("narrator", "name").drop_nulls("narrator").unique("narrator", keep="first")
    )
    narrator, register = pl.col("narrator"), narrators.register()
    label = narrator.replace_strict(register["id"], register["name"], default=pl.col("name"))
    # The id keeps a person apart from the same name where it could not be identified.
    people = people.select(narrator, label=label, item=pl.format("{} #{}", label, narrator))
    return (
        links.drop("label", "item")
        .join(people, on="narrator", how="left", maintain_order="left")
        .with_columns(pl.col("label", "item").fill_null(pl.col("name")))
    )
