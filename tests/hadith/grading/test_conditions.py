"""The classical conditions, on small chains of described links."""

import pytest

from silsilah.hadith.grading.conditions import LINK_RULES, NARRATOR_RULES
from silsilah.hadith.grading.messages import MESSAGES

QUOTE = {"critic": "a critic", "verdict": "his words"}
SUCCESSOR = {"is_companion": False, "rank": 3, "layer": 3}

FAULTY_CHAINS = {  # fault: (chain, chain_grade)
    "accused": ([{}, {"rank": 10, "accusation_quote": QUOTE}, {}], "daif"),
    "abandoned": ([{}, {"rank": 10}, {}], "daif"),
    "weak_narrator": ([{}, {"rank": 8}, {}], "daif"),
    "criticised": ([{}, {"narrator": None, "rank": None, "name_quote": QUOTE}, {}], "daif"),
    "unnamed": ([{}, {"narrator": None, "rank": None, "is_unnamed": True}, {}], "daif"),
    "verdict_exception": ([{}, {"exception_quote": QUOTE}, {}], "daif"),
    "needs_corroboration": ([{}, {"rank": 7}, {}], "daif"),
    "weak_in_practice": ([{}, {"rank": 5, "judged_count": 20, "rejected_count": 18}, {}], "daif"),
    "weakened_by_critics": (
        [{}, {"rank": 5, "mean_verdict": 0.6, "critic_count": 4, "blame_count": 3}, {}],
        "daif",
    ),
    "unidentified": ([{}, {"narrator": None, "rank": None}, {}], None),
    "unranked": ([{}, {"rank": None}, {}], None),
    "suspended": ([{}, {}, {"route": "suspended"}], "daif"),
    "hearsay": ([{}, {"term": "reached"}, {}], "daif"),
    "doubtful_link": ([SUCCESSOR | {"is_in_sahih": True, "is_record": True}, {}, {}], None),
    "disputed_companion": ([SUCCESSOR | {"is_disputed_companion": True}, {}, {}], None),
    "mursal": ([SUCCESSOR, {}, {}], "daif"),
    "unheard": ([{}, {"unheard_quote": QUOTE, "heard_count": 1, "sahih_count": 1}, {}], "daif"),
    "gap_in_years": ([{}, {"died": 73}, {"born": 93, "died": 160}], "daif"),
    "known_gap": ([{}, {"broken_count": 1}, {}], "daif"),
    "gap_in_generations": ([{}, {"layer": 7}, {}], "daif"),
    "after_confusion": ([{}, {"is_confused": True, "hearing_period": "after"}, {}], "daif"),
    "mudallis": ([{}, {}, {"mudallis": 4}], "daif"),
}
SOUND_CHAINS = {  # name: (chain, chain_grade)
    "trustworthy": ([{}, {}, {}], "sahih"),
    "truthful": ([{}, {"rank": 4}, {}], "hasan"),
    "unnamed Companion": ([{"narrator": None, "rank": None}, {}, {}], "sahih"),
    "a Successor's own saying": ([SUCCESSOR | {"is_raised": False}, {}, {}], "sahih"),
    "mudallis who heard": ([{}, {"is_heard": True}, {"mudallis": 4}], "sahih"),
    "mudallis in a Sahih": ([{}, {"is_in_sahih": True}, {"mudallis": 3}], "sahih"),
    "mudallis of the third tier": ([{}, {}, {"mudallis": 3}], "sahih"),
    "heard before confusion": (
        [{}, {"is_confused": True, "hearing_period": "before"}, {}],
        "sahih",
    ),
    "disputed link in a Sahih": (
        [{}, {"unheard_quote": QUOTE, "is_disputed": True, "sahih_count": 2}, {}],
        "sahih",
    ),
    "acceptable and accepted": (
        [{}, {"rank": 6, "judged_count": 9, "rejected_count": 0}, {}],
        "hasan",
    ),
}


def complete_chain(chain):
    """Give the Companion's student a generation that met Companions, unless the case sets one."""
    return [chain[0], {"layer": 3} | chain[1], *chain[2:]]


def list_faults(links):
    return [*links["narrator_fault"].drop_nulls(), *links["link_fault"].drop_nulls()]


def test_every_rule_has_a_case_and_a_message():
    codes = {rule.code for rule in NARRATOR_RULES + LINK_RULES}
    assert codes == FAULTY_CHAINS.keys()
    assert codes <= MESSAGES.keys()


@pytest.mark.parametrize("fault", FAULTY_CHAINS)
def test_each_rule_finds_its_fault_and_no_other(make_faults, make_chains, fault):
    chain, expected_grade = FAULTY_CHAINS[fault]
    assert list_faults(make_faults(complete_chain(chain))) == [fault]
    assert make_chains(complete_chain(chain))["chain_grade"].item() == expected_grade


@pytest.mark.parametrize("name", SOUND_CHAINS)
def test_sound_chains_raise_no_false_alarm(make_faults, make_chains, name):
    chain, expected_grade = SOUND_CHAINS[name]
    assert list_faults(make_faults(complete_chain(chain))) == []
    assert make_chains(complete_chain(chain))["chain_grade"].item() == expected_grade


def test_a_defect_outweighs_an_unidentified_narrator(make_chains):
    chain = complete_chain([{}, {"rank": 8}, {"narrator": None, "rank": None}])
    assert make_chains(chain)["chain_grade"].item() == "daif"


def test_a_doubtful_parse_is_never_a_defect(make_chains):
    chain = complete_chain([SUCCESSOR | {"is_doubtful": True}, {}, {}])
    assert make_chains(chain)["chain_grade"].item() is None


def test_an_early_opening_is_a_gap_unless_it_is_a_compilers_own(make_chains):
    assert make_chains(complete_chain([{}, {}]))["chain_grade"].item() is None
    assert make_chains(complete_chain([{"is_record": True}, {}]))["chain_grade"].item() == "sahih"


def test_the_best_chain_is_the_soundest(make_chains):
    weak, sound = (complete_chain([{}, {}, {"rank": rank}]) for rank in (8, 3))
    assert make_chains(weak, sound)["is_best"].to_list() == [False, True]


def test_of_two_alternatives_the_weaker_is_judged(make_chains):
    doubtful = {"route": "doubtful"}
    weak, sound = (complete_chain([doubtful, {}, {"rank": rank}]) for rank in (8, 3))
    assert make_chains(weak, sound)["is_best"].to_list() == [True, False]


def test_a_fragment_is_not_the_best_chain(make_chains):
    whole, fragment = complete_chain([{}, {}, {}, {"rank": 8}]), complete_chain([{}, {}])
    assert make_chains(whole, fragment)["is_best"].to_list() == [True, False]
