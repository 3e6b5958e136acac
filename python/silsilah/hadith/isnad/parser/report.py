"""Rules for a mention after the isnad: it starts a chain, or is in the story."""

from silsilah.hadith.isnad.connectors import ISNAD_ENDED, Lead, Sequel, Signal
from silsilah.hadith.isnad.mentions import Marking
from silsilah.hadith.isnad.parser.peers import PEER_RULES
from silsilah.hadith.isnad.parser.rules import RuleSet
from silsilah.hadith.isnad.parser.state import (
    MAX_ASIDE_WORDS,
    Mention,
    Outcome,
    ParserState,
)
from silsilah.hadith.isnad.parser.story import STORY_RULES, relates_onward
from silsilah.hadith.isnad.segments import SHORTEST_CHAIN, Head
from silsilah.hadith.languages import Token, compile_matcher
from silsilah.hadith.schema import Route

REPORT_RULES = RuleSet()

_MAX_WORDS_AFTER_TEACHER = 3
"""A chain of one narrator cannot have ended after so few ordinary words."""
_POSTPOSED_OPENING = compile_matcher("TOLD SAID TOLD | TOLD_US TOLD_US $")
_CLOSING_SIGNALS = Signal.BACK_REFERENCE | Signal.COMMENT


def _lacks_early_end(state: ParserState) -> bool:
    segment = state.segment
    return not (
        state.has_reached_companion(segment)
        or state.is_in_comment
        or segment.route is Route.SUSPENDED
    )


def _resume_chain(state: ParserState, mention: Mention) -> Outcome:
    """Continue the isnad after a story, as in "we were with A, who said: B told me"."""
    host_index = mention.index - 1
    host = state.names[host_index]
    was_skipped = (
        host_index > state.last_index and state.markings[host_index] != Marking.UNBRACKETED
    )
    is_subject = state.connectors[host_index].lead in (Lead.SAID, Lead.THEN_SAID)
    has_spoken = mention.before.is_quoted or (is_subject and mention.before.is_plain)
    is_name = host.is_certain and host.is_named
    if was_skipped and is_name and has_spoken and not state.find_narrator(host_index):
        state.append_link(host_index)
    state.story_source_index = -1
    return state.restate_link(mention.index) or state.append_link(mention.index)


@REPORT_RULES.add()
def read_marked_name(state: ParserState, mention: Mention) -> Outcome | None:
    """A translator may put the teacher before his term. A name he leaves unbracketed is no link.

    Example: Telah menceritakan kepada kami [Musaddad] dari [Syu'bah] dari [Qatadah], ia berkata:
        aku melihat Anas bin Malik shalat
    Chains:
        main: Musaddad < Syu'bah < Qatadah
    """
    if mention.marking == Marking.NONE:
        return None
    if mention.marking == Marking.UNBRACKETED:
        is_told = mention.lead == Lead.TOLD or mention.after.is_quoted
        return None if is_told and state.leads_to_narrator(mention) else Outcome.SKIPPED
    if _POSTPOSED_OPENING.match(mention.after.tokens):
        return state.start_segment([[mention.index]], Route.MAIN)
    return None


@REPORT_RULES.add(Lead.THAT, Lead.TOLD, Lead.FROM)
def skip_chain_in_question(state: ParserState, mention: Mention) -> Outcome | None:
    """In "I said to A: B told us from C", B and C belong to the question and are not A's sources.

    The rest of a chain that `skip_compared_name` has begun to skip is skipped here too.

    Example: حدثنا مسدد حدثنا سفيان قال قلت لسهيل إن عمرا حدثنا عن القعقاع عن ذكوان فقال كذا
    Chains:
        main: مسدد < سفيان < سهيل
    """
    index, before = mention.index, mention.before
    if mention.lead == Lead.THAT:
        follows_addressee = (
            state.last_index == index - 1 and state.connectors[index - 1].lead == Lead.ASKED
        )
        is_quoted = follows_addressee and mention.after.starts_with(
            Token.TOLD_US, Token.INFORMED_US
        )
    else:
        is_quoted = state.quoted_index == index - 1 and before.equals(Token.FROM)
        if state.quoted_index == index - 1 and not state.signals & Signal.BACK_REFERENCE:
            is_quoted = before.is_plain and not before.is_quoted
    if not is_quoted:
        return None
    state.quoted_index = index
    return Outcome.SKIPPED


@REPORT_RULES.add(Lead.TOLD)
def restart_at_earlier_narrator(state: ParserState, mention: Mention) -> Outcome | None:
    """After a story, "A told us" with A already in the unfinished chain takes it up again at A.

    Example: حدثنا مسدد حدثنا سفيان قال سألت سهيلا فسكت ثم حدثنا سفيان عن سهيل عن أنس قال كذا
    Chains:
        main: مسدد < سفيان < سهيل < أنس
    """
    if not mention.after.is_plain or not _lacks_early_end(state) or state.signals & ISNAD_ENDED:
        return None
    location = state.find_narrator(mention.index, 1)
    if not location or not 0 < location.depth < len(state.segment.levels) - 1:
        return None
    levels = [*state.segment.levels[: location.depth], [mention.index]]
    return state.start_segment(levels, state.segment.route, Head.TEACHER, True)


@REPORT_RULES.add(Lead.TOLD)
def resume_after_story(state: ParserState, mention: Mention) -> Outcome | None:
    """ "A told me" continues a chain that a story interrupted before its early end.

    Example: حدثنا مسدد عن شعبة عن قتادة قال كنا في سفر فقال حدثني زرارة عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < زرارة < أنس
    """
    name, before, length = mention.name, mention.before, len(state.segment.levels)
    if not name.is_plausible or before.is_coordinated:
        return None
    is_near = length <= SHORTEST_CHAIN or (
        state.word_count < MAX_ASIDE_WORDS and not mention.after.is_plain
    )
    continues = (
        before.is_quoted
        or name.is_companion
        or (is_near and not state.signals & ISNAD_ENDED)
        or (length == 1 and state.word_count <= _MAX_WORDS_AFTER_TEACHER)
    )
    is_name = name.is_certain or state.leads_to_narrator(mention)
    return (
        _resume_chain(state, mention) if continues and is_name and _lacks_early_end(state) else None
    )


@REPORT_RULES.add(Lead.TOLD)
def open_further_chain(state: ParserState, mention: Mention) -> Outcome | None:
    """ "A told us" after a report opens another chain.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس أن النبي صلى حدثنا هناد عن وكيع عن شعبة بهذا الإسناد
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        inherited: هناد < وكيع < شعبة < قتادة < أنس
    """
    before, after = mention.before, mention.after
    is_followed = (
        after.can_follow_teacher or after.sequel == Sequel.TELLS or state.leads_to_narrator(mention)
    )
    if not mention.name.is_plausible or not is_followed:
        return None
    route, state.next_route = state.next_route, Route.MAIN
    is_quoted = before.is_quoted and before.is_coordinated and not state.is_in_comment
    state.is_in_comment = False
    return state.start_segment([[mention.index]], route, Head.QUOTED if is_quoted else Head.ADDED)


@REPORT_RULES.add()
def skip_compared_name(state: ParserState, mention: Mention) -> Outcome | None:
    """In "like the hadith of A from B" the names only identify another hadith.

    An unlisted word that relates nothing is skipped too.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس عن النبي مثل حديث مالك عن نافع عن ابن عمر
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    is_name = (
        mention.name.is_certain or mention.lead == Lead.THAT or state.leads_to_narrator(mention)
    )
    is_compared = mention.lead == Lead.NONE and mention.before.ends_with(
        Token.SAME_ISNAD, Token.SAME_MATN
    )
    if is_compared:
        state.quoted_index = mention.index
    return Outcome.SKIPPED if is_compared or not is_name else None


@REPORT_RULES.add(Lead.AND, Lead.OR)
def join_source_in_story(state: ParserState, mention: Mention) -> Outcome | None:
    """A source inside a story may have a peer: "I asked A and B".

    Example: حدثنا مسدد عن شعبة عن قتادة قال سألت أنسا وجابرا فقالا كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: مسدد < شعبة < قتادة < جابر
    """
    previous_index, before = mention.index - 1, mention.before
    if state.last_index != previous_index or before.word_count or state.signals & ISNAD_ENDED:
        return None
    if before.equals(Token.LIST_SEPARATOR) and state.story_source_index != previous_index:
        return None
    return PEER_RULES.apply(state, mention)


@REPORT_RULES.add()
def read_relating_narrator(state: ParserState, mention: Mention) -> Outcome | None:
    """Someone relates from another: he is in the chain, continues it, or heads a cited route.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس أن النبي صلى تابعه سعيد عن قتادة
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        suspended: سعيد < قتادة < أنس
    """
    lead, after = mention.lead, mention.after
    relates = after.passes_on and relates_onward(state, mention)
    asks = after.lead == Lead.ASKED and (lead == Lead.SAID or after.starts_with(Token.SAID))
    if not (relates or asks or lead == Lead.CITED):
        return None
    name, before, signals = mention.name, mention.before, state.signals
    is_cited = lead == Lead.CITED or after.sequel == Sequel.CITES
    may_be_repeated = lead != Lead.CITED and (after.lead != Lead.FROM or lead == Lead.FROM)
    if may_be_repeated and not state.is_in_comment and state.recall_narrator(mention.index):
        return Outcome.CONSUMED
    if relates and lead != Lead.CITED:
        is_long = len(state.segment.levels) > SHORTEST_CHAIN
        has_ended = signals & (ISNAD_ENDED if is_long else _CLOSING_SIGNALS)
        is_apart = has_ended or is_cited or before.is_coordinated or lead == Lead.ASKED
        if name.is_certain and not is_apart and _lacks_early_end(state):
            is_speaker = lead == Lead.SAID and state.recall_narrator(mention.index)
            return Outcome.CONSUMED if is_speaker else _resume_chain(state, mention)
        if lead == Lead.FROM and before.is_coordinated and not state.is_in_comment:
            return state.start_segment([[mention.index]], state.segment.route, Head.MIDDLE)
    is_other_hadith = signals & Signal.REMARK and lead in (Lead.AND, Lead.FROM)
    if state.next_route is Route.ADDITION or is_other_hadith:
        return None
    if not is_cited and (signals & ISNAD_ENDED or before.is_coordinated or state.is_in_comment):
        is_cited = after.is_plain or not (lead == Lead.NONE or state.find_narrator(mention.index))
    if is_cited and name.is_certain and name.is_named and after.sequel != Sequel.ADDS:
        return state.start_segment([[mention.index]], Route.SUSPENDED)
    return None


@REPORT_RULES.add()
def read_person_in_story(state: ParserState, mention: Mention) -> Outcome | None:
    """Before any comment or back reference, a person of the story may be its source.

    Example: حدثنا مسدد عن شعبة عن قتادة قال سألت أنسا فقال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    is_closed = state.signals & _CLOSING_SIGNALS and not (
        mention.is_bracketed and len(state.segments) == 1
    )
    if is_closed or state.is_in_comment or state.segment.route is Route.SUSPENDED:
        return None
    return STORY_RULES.apply(state, mention)
