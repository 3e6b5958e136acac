"""Chains encoded as integers: all that mining rules needs, in a form that is quick to cache."""

import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from silsilah.hadith.mining.chain_sequences import count_items, index_links
from silsilah.storage.codecs import UNCOMPRESSED_FRAME, Codec

_LENGTH_BYTES = 8


class EncodedChains(NamedTuple):
    """`text_id` indexes `texts`, and `item` indexes `items`, which is sorted."""

    steps: pl.DataFrame
    """A row for each link, in order: text_id, chain_id, time, item.

    `time` advances as `position` does, and by 2 between chains, which `max_gap=1` cannot bridge.
    """
    items: pl.DataFrame
    """The columns of `count_items`."""
    texts: pl.DataFrame
    """A row for each text that has a chain: row, book, number, citation, theme."""

    @property
    def chain_count(self) -> int:
        return int(self.steps["chain_id"][-1]) + 1 if len(self.steps) else 0


def encode_chains(links: pl.DataFrame) -> EncodedChains:
    """Encode a frame of links, as `hadith.chains` or `hadith.identify` returns it."""
    prepared, texts = index_links(links)
    items = count_items(prepared).sort("item")
    item_id = pl.col("item").cast(pl.Enum(items["item"])).to_physical().cast(pl.UInt32)
    is_same_chain = pl.col("chain_id").diff() == 0
    gap = pl.when(is_same_chain).then(pl.col("position").cast(pl.Int64).diff()).otherwise(2)
    steps = prepared.select("text_id", "chain_id", gap.cum_sum().alias("time"), item_id)
    return EncodedChains(steps, items, texts)


def concat_chains(parts: Sequence[EncodedChains], row_offsets: Iterable[int]) -> EncodedChains:
    """Combine the chains of different books, adding `row_offsets` to the `row` of their texts."""
    entries = pl.concat(part.items for part in parts)
    items = entries.group_by("item").agg(pl.first("narrator"), pl.sum("link_count")).sort("item")
    item_ids = entries["item"].rank("dense") - 1
    steps, texts = [], []
    item_offset = text_offset = chain_offset = time_offset = 0
    for part, row_offset in zip(parts, row_offsets, strict=True):
        steps.append(
            part.steps.select(
                pl.col("text_id") + text_offset,
                pl.col("chain_id") + chain_offset,
                pl.col("time") + time_offset,
                item_ids.gather(part.steps["item"] + item_offset),
            )
        )
        texts.append(part.texts.with_columns(pl.col("row") + row_offset))
        item_offset += len(part.items)
        text_offset += len(part.texts)
        chain_offset += part.chain_count
        time_offset += part.steps["time"][-1] if len(part.steps) else 0
    return EncodedChains(pl.concat(steps, rechunk=True), items, pl.concat(texts, rechunk=True))


def _serialize_chains(chains: EncodedChains) -> bytes:
    payloads = map(UNCOMPRESSED_FRAME.encode, chains)
    return b"".join(len(payload).to_bytes(_LENGTH_BYTES) + payload for payload in payloads)


def _deserialize_chains(payload: bytes) -> EncodedChains:
    stream = io.BytesIO(payload)
    sizes = (int.from_bytes(stream.read(_LENGTH_BYTES)) for _ in EncodedChains._fields)
    return EncodedChains(*(UNCOMPRESSED_FRAME.decode(stream.read(size)) for size in sizes))


CHAINS_CODEC = Codec(_serialize_chains, _deserialize_chains)
