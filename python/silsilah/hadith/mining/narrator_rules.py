"""Rules between narrators, each with the hadith that support it."""

import polars as pl

from silsilah.concurrency import map_in_threads
from silsilah.errors import ParameterError, quote_value
from silsilah.hadith.mining.chain_sequences import format_reference
from silsilah.hadith.mining.encoding import EncodedChains, encode_chains
from silsilah.hadith.mining.name_search import search_item_counts
from silsilah.hadith.mining.themes import count_theme_ids, encode_themes
from silsilah.hadith.sources import add_citations
from silsilah.mining import Sequences, count_for_support, mine, to_pattern_frame

UNITS = ("hadith", "chain")


def rules(
    links: pl.DataFrame,
    min_support: float = 0.001,
    min_confidence: float = 0.001,
    unit: str = "hadith",
    *,
    min_lift: float | None = None,
    narrator: str | int | None = None,
    numbering: str = "standard",
    significance: bool = False,
) -> pl.DataFrame:
    """Rules "after these narrators, in a row, comes that one", by count and then lift.

    The columns are those of `Patterns.rules`, and then `chains` (how many hold the rule), `hadith`
    (their citations, as in `["bukhari:2", ...]`) and `themes` (theirs, commonest first).
    `numbering="lidwa"` cites the nine books by Lidwa's numbers.

    `count` is of distinct hadith, so that one record with many routes cannot make a rule frequent
    alone; `unit="chain"` counts chains. `narrator`, a loosely spelt name or a register id, keeps
    the rules that hold that person and changes no figure. To leave routes out, filter `links`.

    `significance` adds `expected_count` and `p_value`, and sorts by the latter. Under its null
    model, the narrators of a hadith (or chain) stand in a random order.
    """
    chains = encode_chains(links)
    return mine_rules(
        chains._replace(texts=add_citations(chains.texts, numbering)),
        min_support,
        min_confidence,
        unit,
        min_lift=min_lift,
        significance=significance,
        required_items=None if narrator is None else search_item_counts(chains.items, narrator),
    )


def mine_rules(
    chains: EncodedChains,
    min_support: float,
    min_confidence: float,
    unit: str,
    *,
    min_lift: float | None = None,
    required_items: list[str] | None = None,
    significance: bool = False,
) -> pl.DataFrame:
    """As `rules`, for encoded chains. Only rules with one of `required_items` are listed."""
    if unit not in UNITS:
        message = f'`unit` is {quote_value(unit)}; expected "hadith" or "chain".'
        raise ParameterError(message, parameter="unit", value=unit)
    steps, names = chains.steps, chains.items["item"]
    by_chain = steps.select(sequence="chain_id", time="time", item="item")
    by_hadith = steps.select(sequence="text_id", time="time", item="item")
    database = Sequences(by_chain if unit == "chain" else by_hadith)
    # A count of 1 is usual for a small file of hadith, so `mine` must not warn of it.
    min_count = count_for_support(min_support, len(database))
    mined = mine(database, min_count=min_count, max_gap=1, min_length=2)
    table = mined.rules(min_confidence, min_lift, significance=significance)
    table = table.with_columns(key=_flatten_pattern(pl.concat_list("antecedent", "consequent")))
    if required_items is not None:
        ids = names.is_in(required_items).arg_true().to_list()
        table = table.filter(pl.col("key").list.eval(pl.element().is_in(ids)).list.any())
    keys = mined.frame.select(key=_flatten_pattern(pl.col("pattern"))).with_row_index("pattern")
    table = table.join(keys, on="key").sort("pattern")

    def describe_rules() -> pl.DataFrame:
        counted = mined if unit == "chain" else mined.count_in(Sequences(by_chain))
        decode = pl.element().map_batches(names.gather, pl.String, is_elementwise=True)
        return table.with_columns(
            pl.col("antecedent", "consequent").list.eval(pl.element().list.eval(decode)),
            chains=counted.frame["count"].gather(table["pattern"]),
        )

    def list_evidence() -> pl.DataFrame:
        matches = mined.occurrences(None if len(table) == len(mined) else table["pattern"])
        matches = matches.select(pl.col("pattern").cast(pl.UInt32), text_id="sequence")
        if unit == "chain":
            text_ids = steps.filter(pl.col("chain_id").is_first_distinct())["text_id"]
            matches = matches.with_columns(text_ids.gather(matches["text_id"]))
            matches = matches.unique(maintain_order=True)
        return _collect_evidence(matches, chains.texts)

    evidence, described = map_in_threads(lambda task: task(), [list_evidence, describe_rules])
    combined = described.drop("key", "pattern").hstack(evidence)
    combined = combined.sort("count", "lift", descending=True, maintain_order=True)
    return to_pattern_frame(
        combined.sort("p_value", maintain_order=True) if significance else combined
    )


def _flatten_pattern(pattern: pl.Expr) -> pl.Expr:
    return pattern.list.eval(pl.element().list.first())


def _collect_evidence(matches: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """Return `hadith` and `themes` for each pattern of `matches`, which is sorted by pattern."""
    matches = matches.with_columns(pl.col("pattern").set_sorted())
    references = texts.select(format_reference()).to_series()

    def list_hadith() -> pl.DataFrame:
        cited = matches.with_columns(references.gather(matches["text_id"]))
        return cited.group_by("pattern", maintain_order=True).agg("hadith")

    def list_themes() -> pl.DataFrame:
        theme_ids, titles = encode_themes(texts["theme"])
        themed = matches.select("pattern", theme=theme_ids.gather(matches["text_id"]))
        counts = count_theme_ids(themed, titles, "pattern")
        return counts.group_by("pattern", maintain_order=True).agg(themes="theme")

    themes, hadith = map_in_threads(lambda task: task(), [list_themes, list_hadith])
    evidence = hadith.join(themes, on="pattern", how="left", maintain_order="left")
    return evidence.select("hadith", pl.col("themes").fill_null([]))
