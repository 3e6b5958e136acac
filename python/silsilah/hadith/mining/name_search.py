"""Finding the items that a loosely spelt name stands for."""

import re

import polars as pl

from silsilah.errors import ParameterError, quote_value
from silsilah.hadith import narrators
from silsilah.hadith.mining.chain_sequences import count_items, prepare_links

_REGISTER_ID = re.compile(r"(?:.*#)?(\d{1,9})")


def matching_items(links: pl.DataFrame, name: str | int) -> list[str]:
    """The items of `links` that a loosely spelt `name` means, commonest first.

    Among identified links that is one person, who can also be given by register id. Otherwise it is
    every name that begins so (`Malik` finds Malik ibn Anas and not Anas ibn Malik) or, failing
    that, ends with that byname. Finding none is an error.
    """
    return find_items(prepare_links(links), name)


def find_items(prepared: pl.DataFrame, name: str | int) -> list[str]:
    """As `matching_items`, for the result of `prepare_links`."""
    return search_item_counts(count_items(prepared), name)


def search_item_counts(item_counts: pl.DataFrame, name: str | int) -> list[str]:
    """As `matching_items`, for the result of `count_items`."""
    query = str(name).strip()
    items = item_counts.sort("link_count", "item", descending=True)
    matches = _match_person(items.drop_nulls("narrator"), query) or narrators.match_names(
        query, items.filter(pl.col("narrator").is_null())["item"]
    )
    if not matches:
        raise ParameterError(
            f"no narrator in these chains is called {quote_value(query)}. Try another spelling, or "
            "only the first words of the name.",
            parameter="narrator",
            value=name,
        )
    return matches


def _match_person(people: pl.DataFrame, query: str) -> list[str]:
    if people.is_empty():
        return []
    if match := _REGISTER_ID.fullmatch(query):
        return people.filter(narrator=int(match[1]))["item"].to_list()
    score = pl.col("score")
    best = narrators.find_narrators(query).filter(
        score >= score.first(), score >= narrators.MIN_MATCH_SCORE
    )
    present = best.join(people, left_on="id", right_on="narrator", maintain_order="left")
    return present["item"].head(1).to_list()
