"""Ordered sets of rules. A rule recognizes one construction, and acts on the parser's state.

A rule returns an `Outcome` if it applies to the mention, and None to defer to the next rule. Its
docstring holds an example and the expected chains, in which `A < B` means that A received from B.
The tests parse each example, and check that the result changes without the rule.
"""

from collections.abc import Callable

from silsilah.hadith.isnad.connectors import Lead
from silsilah.hadith.isnad.parser.state import Mention, Outcome, ParserState

type Rule = Callable[[ParserState, Mention], Outcome | None]


class RuleSet:
    """Rules that are tried in the order of their definition."""

    def __init__(self) -> None:
        self.rules_by_lead: list[list[Rule]] = [[] for _ in Lead.ALL]

    def add(self, *leads: int, excluding: int | None = None) -> Callable[[Rule], Rule]:
        """Register a rule for mentions with one of `leads`, or with any lead but `excluding`."""

        def register(rule: Rule) -> Rule:
            for lead in leads or Lead.ALL:
                if lead != excluding:
                    self.rules_by_lead[lead].append(rule)
            return rule

        return register

    def apply(self, state: ParserState, mention: Mention) -> Outcome | None:
        """Return the outcome of the first rule that applies to `mention`."""
        for rule in self.rules_by_lead[mention.lead]:
            if (outcome := rule(state, mention)) is not None:
                return outcome
        return None
