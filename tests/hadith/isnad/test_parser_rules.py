"""Each parser rule against the example in its docstring, and each context rule against one here."""

import dataclasses

import pytest

from silsilah.hadith.isnad.parser import RULE_SETS
from silsilah.hadith.languages import arabic

RULES = {
    rule.__name__: (rule_set, rule)
    for rule_set in RULE_SETS
    for rules in rule_set.rules_by_lead
    for rule in rules
}


@pytest.mark.parametrize("name", RULES)
def test_rule_decides_its_example(name, parse_routes, monkeypatch):
    rule_set, rule = RULES[name]
    example, chains = rule.__doc__.split("Example:")[1].split("Chains:")
    text, expected = (
        " ".join(example.split()),
        [line.strip() for line in chains.strip().splitlines()],
    )
    assert parse_routes(text) == expected
    others = [[other for other in rules if other is not rule] for rules in rule_set.rules_by_lead]
    monkeypatch.setattr(rule_set, "rules_by_lead", others)
    assert parse_routes(text) != expected


# The words after "حدثنا مسدد", and the links after Musaddad.
CONTEXT_EXAMPLES = {
    "resolve_split_name": ("عن ما لك عن نافع", "مالك < نافع"),
    "skip_titles": (
        "أنبأنا الشيخ الإمام شمس الدين أبو طاهر السلفي عن نافع",
        "أبو طاهر السلفي < نافع",
    ),
    "skip_circumstances": ("في سنة أربعين ومائتين حدثنا نافع عن بلال", "نافع < بلال"),
    "resolve_ana": ("أنا شعبة عن نافع", "شعبة < نافع"),
    "resolve_abna": ("أبنا شعبة عن نافع", "شعبة < نافع"),
    "resolve_ubayy": ("عن زر عن أبي بن كعب", "زر < أبي بن كعب"),
    "resolve_name_or_particle": ("عن مرة عن علي", "مرة < علي"),
    "resolve_bare_abd": ("عن عبد الرحمن بن عبد قال سمعت عمر يقول", "عبد الرحمن بن عبد < عمر"),
    "resolve_dhu": ("عن نافع أن ذا الحليفة ميقات", "نافع"),
    "resolve_associate": ("عن زينب امرأة عبد الله عن بلال", "زينب امرأة عبد الله < بلال"),
    "resolve_whoever": ("حدثني من سمع أنسا يقول", "من (text 1) < أنس"),
    "resolve_unnamed_associate": ("عن عم له عن نافع", "عم (text 1) < نافع"),
    "resolve_several_unnamed": ("عن غير واحد عن طاوس", "غير واحد (text 1) < طاوس"),
    "resolve_my_father": ("حدثني أبي شداد بن أوس", "شداد بن أوس"),
    "reject_trailing_noun": ("عن نافع الماء لا ينجس", "نافع"),
    "infer_names": ("عن زنجويه عن نافع", "زنجويه < نافع"),
}


@pytest.mark.parametrize("rule", arabic.GRAMMAR.context_rules, ids=lambda rule: rule.__name__)
def test_context_rule_decides_its_example(rule, parse_routes, monkeypatch):
    words, links = CONTEXT_EXAMPLES[rule.__name__]
    text, expected = f"حدثنا مسدد {words}", [f"main: مسدد < {links}"]
    assert parse_routes(text) == expected
    others = [other for other in arabic.GRAMMAR.context_rules if other is not rule]
    monkeypatch.setattr(
        arabic, "GRAMMAR", dataclasses.replace(arabic.GRAMMAR, context_rules=others)
    )
    assert parse_routes(text) != expected
