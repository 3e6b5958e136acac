import os
import random
import subprocess
import sys
from collections import Counter, defaultdict

import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith.mining import items, matching_items, theme_counts


def index_by_names(rules):
    return {
        tuple(name for (name,) in rule["antecedent"] + rule["consequent"]): rule
        for rule in rules.iter_rows(named=True)
    }


def list_name_runs(records):
    """For every run of names in a chain, the (hadith, chain) pairs that hold it."""
    occurrences = defaultdict(set)
    for row, chains in enumerate(records):
        for index, chain in enumerate(chains):
            for start in range(len(chain)):
                for end in range(start + 1, len(chain) + 1):
                    occurrences[tuple(chain[start:end])].add((row, index))
    return occurrences


@pytest.mark.parametrize("unit", ["hadith", "chain"])
@pytest.mark.parametrize("seed", range(8))
def test_rules_agree_with_counting_runs_of_names(make_links, seed, unit):
    generator = random.Random(seed)
    records = [
        [
            generator.choices("ABCD", k=generator.randint(1, 6))
            for _ in range(generator.randint(1, 3))
        ]
        for _ in range(20)
    ]
    themes = generator.choices(["fasting", "prayer", None], k=20)
    links = make_links(records, themes).sample(fraction=1, shuffle=True, seed=seed)
    occurrences = list_name_runs(records)
    total = len(records) if unit == "hadith" else sum(map(len, records))

    def count_run(run):
        return len({row for row, _ in occurrences[run]} if unit == "hadith" else occurrences[run])

    rules = hadith.rules(links, min_support=0.1, min_confidence=0.25, unit=unit)
    assert set(index_by_names(rules)) == {
        run
        for run in occurrences
        if len(run) > 1
        and 10 * count_run(run) >= total
        and 4 * count_run(run) >= count_run(run[:-1])
    }
    for run, rule in index_by_names(rules).items():
        rows = {row for row, _ in occurrences[run]}
        known = Counter(themes[row] for row in rows if themes[row])
        assert (rule["count"], rule["chains"]) == (count_run(run), len(occurrences[run]))
        assert rule["support"] == pytest.approx(count_run(run) / total)
        assert rule["confidence"] == pytest.approx(count_run(run) / count_run(run[:-1]))
        assert rule["lift"] == pytest.approx(rule["confidence"] * total / count_run(run[-1:]))
        assert sorted(rule["hadith"]) == sorted(f"b:{row + 1}" for row in rows)
        assert rule["themes"] == sorted(known, key=lambda theme: (-known[theme], theme))
    order = rules["count", "lift"].rows()
    assert order == sorted(order, reverse=True)
    first = rules.row(0, named=True)
    assert theme_counts(first["hadith"], links)["theme"].to_list() == first["themes"]


def test_unnamed_narrators_are_never_one_item_and_never_dropped(make_links):
    links = make_links([["A?B"], ["A?B"], ["A??B"]])
    assert hadith.rules(links, min_support=0.5).is_empty()
    assert items(links).filter(links["kind"] == "unnamed").n_unique() == 4


def test_a_link_that_the_user_removed_joins_nobody(make_links):
    links = make_links([["ABC"], ["ABC"]]).filter(pl.col("name") != "B")
    assert hadith.rules(links).is_empty()


def test_links_of_separate_calls_stay_separate_hadith(make_links):
    links = make_links([["AB"]])
    both = pl.concat([links, links.with_columns(book=pl.lit("other"))])
    assert hadith.rules(both)["hadith"].to_list() == [["b:1", "other:1"]]


def test_no_links_give_no_rules(make_links):
    links = make_links([["AB"]])
    assert hadith.rules(links.clear()).schema == hadith.rules(links).schema
    assert len(hadith.sequences(links.clear())) == 0


def test_sequences_are_the_chains(make_links):
    db = hadith.sequences(make_links([["AB", "AC"], ["B"]]))
    assert len(db) == 3
    assert db.frame.filter(sequence="b:1/2")["item"].to_list() == ["A", "C"]


def test_wrong_arguments_are_explained(make_links):
    with pytest.raises(SilsilahError, match=r"hadith\.chains"):
        hadith.rules(hadith.load("malik"))
    with pytest.raises(SilsilahError, match='"chain"'):
        hadith.rules(make_links([["AB"]]), unit="chains")


def test_identified_links_mine_people(shared, make_links):
    zuhri, name = hadith.register().filter(id=7272).select("id", "name").row(0)
    links = make_links([[["X", "Zuhri"]], [["X", "Ibnu Syihab"]], [["X", name]]])
    links = links.with_columns(narrator=pl.Series([None, zuhri, None, zuhri, None, None]))
    counts = {run: rule["count"] for run, rule in index_by_names(hadith.rules(links)).items()}
    assert counts == {("X", f"{name} #7272"): 2, ("X", name): 1}
    for spelling in ("al-Zuhri", "الزهري", 7272, f"{name} #7272"):
        assert hadith.rules(links, narrator=spelling)["count"].to_list() == [2]


PEOPLE = [
    ("أبو هريرة", "Abu Hurairah", ["Abū Hurayra", "abi hurairah", "ابي هريره"]),
    ("عائشة", "Aisyah", ["Aisha", "ʿĀʾisha", "Ayesha", "عَائِشَةَ"]),
    ("عيسى", "Isa", ["'Isa", "عيسي"]),
    ("عمر", "Umar", ["Omar", "عمر"]),
    ("عمرو", "Amru", ["Amr", "عمرو"]),
    ("مالك بن أنس", "Malik bin Anas", ["Malik", "malik ibn anas"]),
    ("أنس بن مالك", "Anas bin Malik", ["Anas b. Malik"]),
    ("عبد الرحمن بن مهدي", "Abdurrahman bin Mahdi", ["Abd al-Rahman", "عبدالرحمن"]),
    ("سفيان الثوري", "Sufyan Tsauri", ["al-Thawri", "Sufyan Ats-Tsauri"]),
    ("إسحاق", "Ishaq", ["Ishaq", "اسحاق"]),
    ("شعبة", "Syu'bah", ["Shu'ba"]),
    ("الشعبي", "Sya'bi", ["al-Sha'bi"]),
]


@pytest.mark.parametrize("script", [0, 1], ids=["arabic", "bahasa"])
def test_loose_spellings_find_one_name_without_a_register(make_links, script):
    links = make_links([[[person[script] for person in PEOPLE]]])
    for person in PEOPLE:
        for spelling in person[2]:
            assert matching_items(links, spelling) == [person[script]], spelling
    for unknown_name in ("Napoleon", "", "(", "12"):
        with pytest.raises(SilsilahError, match="no narrator"):
            matching_items(links, unknown_name)


def test_choosing_a_narrator_changes_no_figure(make_links):
    links = make_links([[["Anas", "Qatadah", "Syu'bah"]], [["Anas", "Tsabit"]]])
    all_rules = index_by_names(hadith.rules(links))
    selected = index_by_names(hadith.rules(links, narrator="Qotadah"))
    assert selected == {run: rule for run, rule in all_rules.items() if "Qatadah" in run}
    assert len(selected) == 3


def test_spellings_of_one_theme_are_counted_together(make_links):
    themes = ["Haji", "Hajji", "Kitab Haji", "Haji", "Jual-beli", "Jual beli", "Iman", None]
    links = make_links([["AB"]] * 8, themes)
    rule = hadith.rules(links).row(0, named=True)
    assert theme_counts(rule["hadith"], links).rows() == [
        ("Haji", 4),
        ("Jual beli", 2),
        ("Iman", 1),
    ]
    assert rule["themes"] == ["Haji", "Jual beli", "Iman"]


def test_mining_cached_books_imports_neither_numpy_nor_the_parser(tmp_path):
    script = (
        "import sys; from silsilah.cli import main; main(['hadith', 'mine', 'malik']);"
        "print({'numpy', 'silsilah.hadith.isnad.lexer'} & set(sys.modules), file=sys.stderr)"
    )
    environment = os.environ | {"SILSILAH_CACHE": str(tmp_path)}
    cold, warm = (
        subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
        for _ in range(2)
    )
    assert cold.stdout == warm.stdout != b""
    assert b"lexer" in cold.stderr
    assert warm.stderr.splitlines()[-1] == b"set()"


def test_significance_ranks_a_fixed_order_above_a_commoner_random_one(make_links):
    records = [[["A", "B"]], [["B", "A"]]] * 40 + [[["C", "D"]]] * 25
    rules = hadith.rules(make_links(records, [None] * len(records)), significance=True)
    assert next(iter(index_by_names(rules))) == ("C", "D")
    assert (rules["p_value"] <= 0.05).to_list() == [True, False, False]
    assert rules["hadith"].list.len().to_list() == [25, 40, 40]
