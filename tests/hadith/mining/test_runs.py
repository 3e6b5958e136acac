import random
from collections import Counter

import polars as pl
import pytest

from silsilah.hadith.mining import (
    count_names,
    count_neighbors,
    find_run_hadith,
    prepare_links,
    select_common_steps,
)


@pytest.mark.parametrize("seed", range(8))
def test_counts_agree_with_a_plain_count(seed):
    generator = random.Random(seed)
    texts = [
        [
            generator.choices("ABCDE", k=generator.randint(1, 5))
            for _ in range(generator.randint(1, 3))
        ]
        for _ in range(30)
    ]
    links = [
        (row, "xy"[row % 2], row, chain, position, name)
        for row, chains in enumerate(texts)
        for chain, names in enumerate(chains, 1)
        for position, name in enumerate(names, 1)
    ]
    columns = ["row", "book", "number", "chain", "position", "name"]
    prepared = prepare_links(pl.DataFrame(links, columns, orient="row"))

    def find_rows(run, through=""):
        joined = [["".join(chain) for chain in chains] for chains in texts]
        return [
            row
            for row, strings in enumerate(joined)
            if any(run in c and through in c for c in strings)
        ]

    for run in ["A", "AB", "BB", "CAB"]:
        assert find_run_hadith(prepared, list(run))["number"].to_list() == find_rows(run)
    assert dict(count_names(prepared)["item", "hadith"].rows()) == {
        name: len(find_rows(name)) for name in "ABCDE"
    }
    for side, template in [("teachers", "{}A"), ("students", "A{}")]:
        expected = Counter(n for n in "ABCDE" for _ in find_rows(template.format(n)))
        assert dict(count_neighbors(prepared, "A", side)["item", "hadith"].rows()) == expected
    steps = select_common_steps(prepared, "A").rows()
    assert steps
    assert [count for *_, count in steps] == [len(find_rows(t + s, "A")) for t, s, _ in steps]


def prepare_chains(chains):
    links = [
        (row, 1, position, name)
        for row, chain in enumerate(chains)
        for position, name in enumerate(chain)
    ]
    return prepare_links(pl.DataFrame(links, ["row", "chain", "position", "name"], orient="row"))


def test_the_commonest_chains_are_kept_within_max_width():
    prepared = prepare_chains(["AB"] * 3 + ["AC"] + ["AD"] * 2)
    assert select_common_steps(prepared, "A", max_width=2).rows() == [("A", "B", 3), ("A", "D", 2)]


def test_a_narrator_without_neighbors_has_no_steps():
    assert select_common_steps(prepare_chains(["A", "BC"]), "A").is_empty()


def test_a_common_teacher_is_kept_though_each_of_his_chains_is_rare():
    chains = ["XA"] * 3 + ["YA"] * 3 + [f"{first}TA" for first in "BCDEF"]
    assert ("T", "A", 5) in select_common_steps(prepare_chains(chains), "A", max_width=2).rows()
