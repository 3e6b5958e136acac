"""Everything that the decision, the model and the reasons read about some texts."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from silsilah.hadith.grading.chain_links import CHAIN_KEY, load_record_chains
from silsilah.hadith.grading.conditions import apply_rules, judge_chains
from silsilah.hadith.grading.link_features import (
    CorpusStatistics,
    describe_links,
    describe_narrators,
)
from silsilah.hadith.grading.retrieval import Retrieval
from silsilah.hadith.grading.support import count_rivals, describe_parallels, summarize_support
from silsilah.hadith.schema import HADITH_ID


@dataclass(frozen=True)
class Evidence:
    """In each frame, `row` indexes the texts."""

    retrieval: Retrieval
    links: pl.DataFrame
    """The links of every chain, with their faults and the counts of `count_rivals`."""
    chains: pl.DataFrame
    """The result of `judge_chains`."""
    parallels: pl.DataFrame
    """The result of `describe_parallels`."""

    @cached_property
    def best_chains(self) -> pl.DataFrame:
        """The soundest chain of each text that has one, with the columns of `summarize_support`."""
        best = self.chains.filter("is_best")
        return best.join(summarize_support(self.parallels), "row", "left", maintain_order="left")

    @cached_property
    def best_links(self) -> pl.DataFrame:
        """The links of `best_chains`."""
        return select_best_links(self.links, self.chains)


def collect_evidence(retrieval: Retrieval, statistics: CorpusStatistics) -> Evidence:
    """Apply the conditions to the chains of the texts, and to those of their parallels."""
    links = find_faults(retrieval.links, retrieval.own_records, statistics)
    chains = judge_chains(links)

    matches = retrieval.matches.select("row", *HADITH_ID, "similarity", "coverage")
    matches = matches.join(chains, on="row", how="semi", maintain_order="left")
    records = matches.select(HADITH_ID).unique().sort(HADITH_ID).with_row_index("row")
    route_links = find_faults(load_record_chains(records), records, statistics)
    routes = judge_chains(route_links)
    route_links = select_best_links(route_links, routes).rename({"row": "record"})
    routes = records.join(routes.filter("is_best"), on="row").rename({"row": "record"})

    parallels = describe_parallels(matches, routes, chains.filter("is_best"), retrieval.own_records)
    return Evidence(retrieval, count_rivals(links, parallels, route_links), chains, parallels)


def find_faults(
    links: pl.DataFrame, own_records: pl.DataFrame, statistics: CorpusStatistics
) -> pl.DataFrame:
    """Describe `links`, which have `LINK_SCHEMA`, and apply the rules to them."""
    return apply_rules(describe_links(describe_narrators(links, own_records), statistics))


def select_best_links(links: pl.DataFrame, chains: pl.DataFrame) -> pl.DataFrame:
    """Return the links of the chains that `judge_chains` marked as best."""
    return links.join(chains.filter("is_best"), on=CHAIN_KEY, how="semi", maintain_order="left")
