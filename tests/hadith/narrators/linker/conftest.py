"""A small register with chains of its own, so that linking is tested without third-party data."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith.narrators import corrections, identification, parse_name
from silsilah.hadith.narrators.linker.knowledge import build_knowledge_arrays, create_knowledge_base
from silsilah.hadith.narrators.linker.loading import create_linker
from silsilah.hadith.narrators.linker.mentions import compute_form
from silsilah.hadith.narrators.linker.training.fitting import TrainingBook, fit_linker

GIVEN_NAMES = [
    *("محمد", "احمد", "علي", "عمر", "سعيد", "يحيي"),
    *("خالد", "زيد", "هشام", "حماد", "سفيان", "مالك"),
    *("انس", "جابر", "سالم", "نافع", "ثابت", "عاصم"),
    *("يونس", "موسي", "بشر", "وهب", "قيس", "سهل"),
]
NISBAS = [
    *("كوفي", "بصري", "مدني", "مكي", "شامي", "مصري"),
    *("رازي", "مروزي", "اسدي", "تميمي", "ثقفي", "ليثي"),
]
GENERATION_SIZE, GENERATION_COUNT, TEACHER_COUNT = 60, 5, 3


@dataclass
class World:
    """Generations of people, each of whom has a few teachers in the generation before."""

    people: pl.DataFrame
    forms: dict[int, list[str]]
    teachers: dict[int, list[int]]

    def draw_chain(self, random):
        """Return the people of a chain, the earliest first."""
        chain = [len(self.people) - 1 - int(random.integers(GENERATION_SIZE))]
        while chain[0] in self.teachers:
            chain.insert(0, int(random.choice(self.teachers[chain[0]])))
        return chain

    def draw_links(self, text_count, seed):
        """Return links under random forms of their names, with the true people as `expected`."""
        random = np.random.default_rng(seed)
        rows = [
            (row, position, str(random.choice(self.forms[person])), person)
            for row in range(text_count)
            for position, person in enumerate(self.draw_chain(random), 1)
        ]
        links = pl.DataFrame(rows, ["row", "position", "name", "expected"], orient="row")
        absent = pl.lit(None, pl.String)
        return links.with_columns(
            **{"book": absent, "relation": absent, "number": "row", "start": "position"},
            **{
                "chain": 1,
                "route": pl.lit("main"),
                "kind": pl.lit("named"),
                "term": pl.lit("told"),
            },
        )


@pytest.fixture(scope="session")
def world():
    random = np.random.default_rng(0)
    rows, forms, teachers = [{}], {}, {}
    for person in range(1, GENERATION_SIZE * GENERATION_COUNT + 1):
        generation = (person - 1) // GENERATION_SIZE
        given, father, grandfather = random.choice(GIVEN_NAMES, 3)
        full_name = f"{given} بن {father} بن {grandfather} {random.choice(NISBAS)}"
        forms[person] = [str(given), f"{given} بن {father}", full_name]
        if generation:
            earlier = random.choice(GENERATION_SIZE, TEACHER_COUNT, replace=False)
            teachers[person] = (earlier + 1 + (generation - 1) * GENERATION_SIZE).tolist()
        died = 60 + 45 * generation + int(random.integers(-10, 10))
        parts = [{"role": int(role), "word": word} for role, word in parse_name(full_name.split())]
        rows.append(
            {"parts": parts, "died": died, "died_estimate": died, "source": "lidwa"}
            | {"is_companion": generation == 0, "woman": False, "place": "Kufa"}
        )
    people = pl.DataFrame([{"id": index, **row} for index, row in enumerate(rows)])
    return World(people.with_columns(appearances=pl.struct(book=pl.lit(0))), forms, teachers)


@pytest.fixture(scope="session")
def knowledge(world):
    forms = [(person, compute_form(form)) for person in world.forms for form in world.forms[person]]
    links = [(teacher, person) for person in world.teachers for teacher in world.teachers[person]]
    frames = (
        pl.DataFrame(forms, ["id", "form"], orient="row"),
        pl.DataFrame(links, ["teacher", "student"], orient="row"),
    )
    return create_knowledge_base(build_knowledge_arrays(world.people, *frames), *frames)


@pytest.fixture(scope="session")
def parameters(world, knowledge):
    """Parameters fitted on two labelled books and one without labels."""
    books = [
        world.draw_links(1000, seed).with_columns(form="name", is_latin=False) for seed in range(3)
    ]
    books = [links.rename({"expected": "narrator"}) for links in books]
    books[2] = books[2].drop("narrator")
    return fit_linker(knowledge, [TrainingBook(links) for links in books], step_counts=(300, 100))


@pytest.fixture
def small_register(world, knowledge, parameters, monkeypatch):
    """Make `identify` link into the small register."""
    linker = create_linker(knowledge, parameters)
    monkeypatch.setattr(identification, "load_linker", lambda: linker)
    monkeypatch.setattr(corrections, "load_people", lambda: world.people)
    return linker


@pytest.fixture
def parse_chains():
    """Return the links of chains whose names go from the compiler's teacher to the earliest."""

    def parse(*chains, **columns):
        texts = [
            f"حدثنا {' عن '.join(names)} قال قال رسول الله صلى الله عليه وسلم الدين النصيحة"
            if not names[0].isascii()
            else "Telah menceritakan kepada kami "
            + " dari ".join(f"[{name}]" for name in names)
            + " bahwa Rasulullah shallallahu 'alaihi wasallam bersabda: agama itu nasihat."
            for names in chains
        ]
        return hadith.chains(pl.DataFrame({"text": texts, **columns}))

    return parse
