"""Running the stages over batches of texts: lexer, mentions, parser and routes, output frames."""

import polars as pl

from silsilah.concurrency import map_in_threads
from silsilah.hadith.isnad.assembly import Assembly, assemble_chains
from silsilah.hadith.isnad.lexer import lex_texts
from silsilah.hadith.isnad.links import (
    DETAIL_COLUMNS,
    build_brief_links,
    build_empty_links,
    build_links,
)
from silsilah.hadith.isnad.mentions import Mentions, find_mentions
from silsilah.hadith.isnad.outlines import OUTLINE_SCHEMA, build_outlines
from silsilah.hadith.isnad.speakers import get_speakers
from silsilah.hadith.isnad.texts import prepare_texts, split_batches
from silsilah.hadith.languages import Grammar, get_language

_MAX_THREADS = 2
"""One batch's array work overlaps another's Python. More threads would only hold more memory."""


def run_pipeline(texts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the links and the outlines of `texts`, in order of `row`."""
    prepared = prepare_texts(texts)
    batches = sorted(split_batches(prepared), key=len, reverse=True)
    results = map_in_threads(_parse_batch, batches, _MAX_THREADS)
    results.sort(key=lambda result: result[1]["row"][0])
    links = pl.concat([build_empty_links(prepared), *(result[0] for result in results)])
    outlines = pl.concat([OUTLINE_SCHEMA.to_frame(), *(result[1] for result in results)])
    if not outlines["row"].is_sorted():
        links, outlines = links.sort("row", maintain_order=True), outlines.sort("row")
    return links, outlines


def parse_brief_links(texts: pl.DataFrame) -> pl.DataFrame:
    """Return the links of `texts` without the `DETAIL_COLUMNS`, which saves about a tenth."""
    prepared = prepare_texts(texts)
    frames = [build_empty_links(prepared).drop(DETAIL_COLUMNS)]
    for batch in split_batches(prepared):
        if grammar := get_language(batch["language"][0]).load_grammar():
            mentions, assembly = _assemble_batch(batch, grammar)
            frames.append(build_brief_links(batch, mentions, assembly))
    links = pl.concat(frames)
    return links if links["row"].is_sorted() else links.sort("row", maintain_order=True)


def _assemble_batch(texts: pl.DataFrame, grammar: Grammar) -> tuple[Mentions, Assembly]:
    mentions = find_mentions(lex_texts(texts["text"], grammar), grammar)
    return mentions, assemble_chains(texts, mentions, get_speakers(texts["title"][0]))


def _parse_batch(texts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    grammar = get_language(texts["language"][0]).load_grammar()
    if grammar is None:
        defaults = {"isnad_end": 0, "doubtful_chains": []} | {
            name: False for name, dtype in OUTLINE_SCHEMA.items() if dtype == pl.Boolean
        }
        columns = (
            pl.lit(defaults.get(name), dtype).alias(name)
            for name, dtype in OUTLINE_SCHEMA.items()
            if name != "row"
        )
        return build_empty_links(texts), texts.select("row").with_columns(columns)
    mentions, assembly = _assemble_batch(texts, grammar)
    return (
        build_links(texts, mentions, assembly),
        build_outlines(texts, mentions, assembly, grammar, get_speakers(texts["title"][0])),
    )
