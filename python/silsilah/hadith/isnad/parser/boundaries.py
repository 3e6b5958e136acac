"""Rules for where chains begin and end: the first narrator, the switch mark, and comments."""

from silsilah.hadith.isnad.connectors import ISNAD_ENDED, Lead, Sequel, Signal
from silsilah.hadith.isnad.parser.rules import RuleSet
from silsilah.hadith.isnad.parser.state import MAX_ASIDE_WORDS, Mention, Outcome, ParserState
from silsilah.hadith.isnad.segments import SEARCH_LIMIT, Head
from silsilah.hadith.isnad.speakers import is_compiler_name
from silsilah.hadith.languages import Token
from silsilah.hadith.schema import Route

OPENING_RULES = RuleSet()
"""For the mentions of a text up to its first narrator."""
BOUNDARY_RULES = RuleSet()
"""For a later mention, before the rules of its section.

They see only a mention after a switch, an omission or a back reference, or that `may_be_comment`.
"""

_MAX_PREAMBLE_WORDS = 2
"""Ordinary words before a known name that still opens its text."""
_MAX_WORDS_BEFORE_SWITCH = 13
"""More ordinary words before a switch are a report, so the chain before them is complete."""
_MAX_WORDS_IN_SENSE = 2
"""Ordinary words beside "to the same effect"."""


def _is_at_start(state: ParserState, mention: Mention) -> bool:
    limit = _MAX_PREAMBLE_WORDS if mention.name.is_certain and mention.name.is_named else 0
    return state.word_count <= limit and not state.signals & Signal.PROPHET


def _transmits(mention: Mention) -> bool:
    return mention.after.passes_on or mention.after.sequel == Sequel.TELLS


@OPENING_RULES.add(Lead.SAID)
def skip_opening_speaker(state: ParserState, mention: Mention) -> Outcome | None:
    """The compiler or a transmitter who introduces a chain is no link of it.

    Example: قال أبو داود حدثنا مسدد عن شعبة عن قتادة عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    speakers = state.speakers
    route = None if speakers.has_transmitted_chains else speakers.get_route(mention.name)
    text = mention.name.text
    if not route and (text in speakers.opening_compiler or not is_compiler_name(text)):
        return None
    state.segment.route = route or Route.MAIN
    return Outcome.SKIPPED


@OPENING_RULES.add(Lead.TOLD)
def open_at_teacher(state: ParserState, mention: Mention) -> Outcome | None:
    """ "A told us" opens a chain at the compiler's teacher.

    Example: حدثنا زنجويه عن شعبة عن قتادة عن أنس قال كذا
    Chains:
        main: زنجويه < شعبة < قتادة < أنس
    """
    if not (mention.name.is_certain or _transmits(mention) or _is_at_start(state, mention)):
        return None
    before, segment = mention.before, state.segment
    if before.is_coordinated:
        segment.head = Head.QUOTED if before.is_quoted else Head.ADDED
    elif state.signals & Signal.BACK_REFERENCE and not before.starts_with(Token.TOLD_US):
        segment.head = Head.MIDDLE
    segment.levels.append([mention.index])
    return Outcome.CONSUMED


@OPENING_RULES.add()
def open_without_teacher(state: ParserState, mention: Mention) -> Outcome | None:
    """A text may begin in mid-chain, or with a route that the compiler only cites.

    Example: وقال الليث عن نافع عن ابن عمر قال كذا
    Chains:
        suspended: الليث < نافع < ابن عمر
    """
    name, lead, before, segment = mention.name, mention.lead, mention.before, state.segment
    has_term = lead in (Lead.FROM, Lead.HEARD, Lead.SAID, Lead.THAT)
    if not (
        mention.is_bracketed
        or (name.is_certain and name.is_named and _transmits(mention))
        or (name.is_plausible and has_term and _is_at_start(state, mention))
    ):
        return None
    if lead in (Lead.SAID, Lead.CITED):
        segment.head = Head.SPEAKER
    elif before.starts_with(Token.AND, Token.SAID, Token.SAME_ISNAD):
        segment.head = Head.MIDDLE
    is_quotation = lead == Lead.SAID and before.is_coordinated
    if lead == Lead.CITED or (is_quotation and not state.speakers.has_transmitted_chains):
        segment.route = Route.SUSPENDED
    segment.levels.append([mention.index])
    return Outcome.CONSUMED


@BOUNDARY_RULES.add()
def record_omitted_narrator(state: ParserState, mention: Mention) -> Outcome | None:
    """ "He did not mention A" removes A from the part of the chain that is inherited.

    Example: حدثنا مسدد عن شعبة عن قتادة عن زرارة عن أنس أن النبي صلى حدثنا هناد عن سعيد عن قتادة
        نحوه ولم يذكر زرارة
    Chains:
        main: مسدد < شعبة < قتادة < زرارة < أنس
        inherited: هناد < سعيد < قتادة < أنس
    """
    segment = state.segment
    if not state.signals & Signal.OMISSION and not (
        segment.omitted and mention.lead == Lead.AND and segment.omitted[-1] == mention.index - 1
    ):
        return None
    state.signals &= ~Signal.OMISSION
    segment.omitted = (*segment.omitted[-SEARCH_LIMIT:], mention.index)
    return Outcome.SKIPPED


@BOUNDARY_RULES.add(Lead.SAID, Lead.NONE)
def open_comment(state: ParserState, mention: Mention) -> Outcome | None:
    """The compiler or a transmitter comments, unless the speaker is a namesake in the chain.

    Example: حدثنا مسدد عن شعبة عن قتادة قال أبو داود هو ثقة
    Chains:
        main: مسدد < شعبة < قتادة
    """
    before, after, name = mention.before, mention.after, mention.name
    if mention.lead == Lead.NONE and not after.starts_with(Token.SAID):
        return None
    route = state.speakers.get_route(name)
    if not route or before.equals(Token.SAID, Token.SAID) or state.find_narrator(mention.index):
        return None
    if not (state.signals & ISNAD_ENDED or state.has_reached_companion(state.segment)):
        is_next = state.last_index == mention.index - 1
        is_link = before.equals(Token.SAID) and is_next and after.is_plain
        is_source = name.may_be_companion and after.lead not in (Lead.TOLD, Lead.WORDING)
        if is_link or is_source:
            return None
    state.is_in_comment = bool(
        state.signals & (ISNAD_ENDED | Signal.SPEECH) or state.word_count > MAX_ASIDE_WORDS
    )
    state.next_route = route
    if state.is_in_comment:
        state.signals |= Signal.COMMENT
    return Outcome.SKIPPED


@BOUNDARY_RULES.add()
def close_unraised_route(state: ParserState, mention: Mention) -> None:
    """ "A did not trace it further": A's route stops as written, and joins no other.

    Example: حدثنا مسدد عن هارون عن عطاء ح وحدثنا هناد عن سفيان عن عطاء عن ابن عباس قال كذا وهارون
        لم يرفعه
    Chains:
        main: مسدد < هارون < عطاء
        main: هناد < سفيان < عطاء < ابن عباس
    """
    is_unraised = mention.after.signals & Signal.COMMENT and mention.after.starts_with(
        Token.NOT_RAISED
    )
    if is_unraised and (location := state.find_narrator(mention.index)):
        location.segment.is_interrupted = False


@BOUNDARY_RULES.add()
def switch_chain(state: ParserState, mention: Mention) -> Outcome | None:
    """The switch mark ح starts another branch, which completes the one before it.

    Example: حدثنا مسدد عن شعبة ح وحدثنا هناد عن وكيع عن سفيان كلاهما عن قتادة عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: هناد < وكيع < سفيان < قتادة < أنس
    """
    if not state.signals & Signal.SWITCH:
        return None
    state.signals &= ~Signal.SWITCH
    if mention.lead == Lead.TOLD:
        head = Head.TEACHER
    elif mention.after.passes_on:
        head = Head.MIDDLE if mention.lead == Lead.FROM else Head.SPEAKER
    else:
        return None
    interrupts = state.word_count <= _MAX_WORDS_BEFORE_SWITCH and not state.signals & Signal.PROPHET
    return state.start_segment([[mention.index]], Route.MAIN, head, interrupts)


@BOUNDARY_RULES.add()
def continue_after_agreement(state: ParserState, mention: Mention) -> None:
    """In "A and B told us, to the same effect, from C" the isnad has not ended.

    Example: حدثنا مسدد وهناد بمعناه أن الليث حدثهم عن نافع عن ابن عمر قال كذا
    Chains:
        main: مسدد < الليث < نافع < ابن عمر
        main: هناد < الليث < نافع < ابن عمر
    """
    before = mention.before
    if not before.signals & Signal.BACK_REFERENCE or before.signals & Signal.PROPHET:
        return
    levels = state.segment.levels
    is_adjacent = state.last_index == mention.index - 1 and before.word_count <= _MAX_WORDS_IN_SENSE
    continues = before.is_quoted or mention.lead in (Lead.FROM, Lead.THAT, Lead.SAID, Lead.WORDING)
    follows_teachers = len(levels) <= 2 and len(levels[-1]) > 1
    if is_adjacent and continues and follows_teachers and not before.is_coordinated:
        state.signals &= ~Signal.BACK_REFERENCE
