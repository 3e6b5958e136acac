"""Property: a real hadith that is given a defect, or other words, is not accepted unsupported."""

import random

import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith.grading import assess

SAMPLE_SIZE = 30
LIARS = ["محمد بن سعيد المصلوب", "نوح بن أبي مريم", "يزيد بن عياض", "عمر بن صبح"]
INVENTED_NAMES = ["زلنبور بن قرطاس", "خنفشار بن طرخون", "شمردل بن زعفران"]
INVENTED_WORDS = [
    "الباذنجان",
    "الزعفران",
    "القوافل",
    "السفرجل",
    "القنديل",
    "الطاووس",
    "الياقوت",
    "المصباح",
    "الجرجير",
]


def insert_name(names, name, generator):
    index = generator.randrange(1, len(names))
    return [*names[:index], name, *names[index:]]


CHAIN_MUTATIONS = {
    "impossible link": lambda names, generator: [*names[: generator.choice([1, 1, 2])], names[-1]],
    "no Companion": lambda names, generator: names[:-1],
    "a man": lambda names, generator: insert_name(names, "رجل", generator),
    "invented name": lambda names, generator: insert_name(
        names, generator.choice(INVENTED_NAMES), generator
    ),
    "liar": lambda names, generator: insert_name(names, generator.choice(LIARS), generator),
}
MATN_MUTATIONS = {
    "invented wording": lambda matn, generator: " ".join(generator.sample(INVENTED_WORDS, 7)),
    "added clause": lambda matn, generator: (
        f"{matn} إلا من أكل {' و'.join(generator.sample(INVENTED_WORDS, 3))}"
    ),
    "negation": lambda matn, generator: matn.replace("لا ", "", 1),
}


def format_text(names, matn):
    return f"حدثنا {' عن '.join(names)} قال قال رسول الله صلى الله عليه وسلم {matn}"


@pytest.fixture(scope="module")
def originals(shared):
    """Sayings in Bukhari that begin with a negation, each with the full names of its one chain."""
    texts = hadith.load("bukhari")
    matns = (
        hadith.split(texts)
        .with_row_index("row")
        .select(
            "row",
            pl.col("matn")
            .str.replace_all(r"\p{Mn}", "")
            .str.extract(r"^(لا \w+(?: \w+){4,25})\W*$"),
        )
    )
    links = hadith.chains(texts).join(matns.drop_nulls(), on="row", maintain_order="left")
    people = hadith.register().select("rank", narrator="id", person="arabic")
    return (
        hadith.identify(links)
        .join(people, on="narrator", how="left", maintain_order="left")
        .group_by("row", maintain_order=True)
        .agg(
            pl.first("matn"),
            pl.col("person").reverse(),
            pl.max("chain"),
            companions=pl.col("rank") == 1,
        )
        .filter(
            pl.col("person").list.drop_nulls().list.len() >= 5,
            pl.col("companions").list.sum() == 1,
            chain=1,
        )
        .select("person", "matn")
        .head(SAMPLE_SIZE)
        .rows()
    )


def test_the_originals_are_accepted(originals):
    graded = hadith.grade(pl.DataFrame({"text": [format_text(*each) for each in originals]}))
    assert len(graded) == SAMPLE_SIZE
    assert graded["grade"].is_in(["sahih", "hasan"]).sum() >= 0.9 * SAMPLE_SIZE


@pytest.mark.parametrize("mutation", CHAIN_MUTATIONS)
def test_a_mutated_chain_is_accepted_only_through_a_cited_parallel(originals, mutation):
    generator = random.Random(mutation)
    chains = [CHAIN_MUTATIONS[mutation](names, generator) for names, _ in originals]
    texts = [format_text(names, matn) for names, (_, matn) in zip(chains, originals, strict=True)]
    assessment = assess(pl.DataFrame({"text": texts}))
    graded = assessment.grades.with_row_index("row")
    assert graded.filter(pl.col("chain_grade").is_in(["sahih", "hasan"]))["text"].to_list() == []
    cited = assessment.reasons.filter(pl.col("code").str.ends_with("bypass")).drop_nulls("citation")
    accepted = graded.filter(pl.col("grade").is_in(["sahih", "hasan"]))
    assert accepted.join(cited, on="row", how="anti")["text"].to_list() == []


@pytest.mark.parametrize("mutation", MATN_MUTATIONS)
def test_a_mutated_wording_is_never_accepted(originals, mutation):
    generator = random.Random(mutation)
    texts = [
        format_text(names, MATN_MUTATIONS[mutation](matn, generator)) for names, matn in originals
    ]
    graded = hadith.grade(pl.DataFrame({"text": texts}))
    assert graded.filter(pl.col("grade").is_in(["sahih", "hasan"]))["text"].to_list() == []
    assert graded["recorded"].null_count() == len(graded)
