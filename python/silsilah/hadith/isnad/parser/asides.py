"""Rules for the mention after "A said", where the speaker A is already in the chain.

A rule that skips the mention passes it on to the rules of its section.
"""

from typing import cast

from silsilah.hadith.isnad.connectors import ISNAD_ENDED, Lead, Signal
from silsilah.hadith.isnad.parser.rules import RuleSet
from silsilah.hadith.isnad.parser.state import Location, Mention, Outcome, ParserState
from silsilah.hadith.isnad.segments import Head
from silsilah.hadith.languages import NameKind, Token

ASIDE_RULES = RuleSet()

_MAX_WORDS_AFTER_SPEAKER = 3
"""Room for a phrase such as "in his hadith"."""
_TERMS = (Lead.TOLD, Lead.HEARD, Lead.FROM, Lead.ASKED)


def _get_speaker(state: ParserState) -> Location:
    return cast(Location, state.speaker)


def _is_speaker_near_tail(state: ParserState) -> bool:
    segment, depth, _ = _get_speaker(state)
    return segment is state.segment and depth >= len(segment.levels) - 2


def _has_joint_tail(state: ParserState) -> bool:
    """Return whether several teachers "both said" the last link, so that they agree on it."""
    return Token.BOTH_SAID in state.connectors[state.segment.levels[-1][0]].tokens


@ASIDE_RULES.add()
def end_aside_at_prose(state: ParserState, mention: Mention) -> Outcome | None:
    """A speaker who goes on in prose adds nothing to the chain.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس قال كذا قال شعبة وكان قتادة يكره ذلك وسمعت ثابتا
        يقول كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    before = mention.before
    is_prose = (
        before.word_count > _MAX_WORDS_AFTER_SPEAKER
        or before.signals & ISNAD_ENDED
        or (before.is_coordinated and before.word_count and not before.is_quoted)
    )
    return Outcome.SKIPPED if is_prose else None


@ASIDE_RULES.add(Lead.AND)
def add_second_speaker(state: ParserState, mention: Mention) -> Outcome | None:
    """In "A and B said", both speakers are already in the chain.

    Example: حدثنا مسدد وهناد عن شعبة عن قتادة قال مسدد وهناد عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: هناد < شعبة < قتادة < أنس
    """
    if mention.before.word_count or not state.find_narrator(mention.index):
        return None
    state.recalled = state.speaker
    return Outcome.CONSUMED


@ASIDE_RULES.add(*_TERMS)
def continue_from_earliest_speaker(state: ParserState, mention: Mention) -> Outcome | None:
    """The earliest narrator resumes after a story, and names his source.

    Example: حدثنا مسدد عن شعبة عن قتادة قال كنا في سفر قال قتادة حدثني زرارة بن أوفى أن النبي صلى
    Chains:
        main: مسدد < شعبة < قتادة < زرارة بن أوفى
    """
    segment, depth, speaker_index = _get_speaker(state)
    levels = segment.levels
    if depth != len(levels) - 1 or not (segment is state.segment or state.is_in_report):
        return None
    is_told = mention.lead in (Lead.TOLD, Lead.HEARD) and not mention.before.word_count
    is_source = is_told and mention.name.is_certain and state.is_in_report
    if not is_source or state.has_reached_companion(segment):
        return Outcome.SKIPPED
    if segment is state.segment and not state.signals & Signal.BACK_REFERENCE:
        return state.append_link(mention.index)
    return state.start_segment([*levels[:depth], [speaker_index], [mention.index]], segment.route)


@ASIDE_RULES.add(*_TERMS)
def restate_last_link(state: ParserState, mention: Mention) -> Outcome | None:
    """One teacher names the last link more fully than the others.

    Example: حدثنا مسدد وهناد قال مسدد حدثنا ليث وقال هناد أخبرنا الليث بن سعد عن نافع قال كذا
    Chains:
        main: مسدد < الليث بن سعد < نافع
        main: هناد < الليث بن سعد < نافع
    """
    return None if state.is_in_report else state.restate_link(mention.index)


@ASIDE_RULES.add(*_TERMS)
def reword_existing_link(state: ParserState, mention: Mention) -> Outcome | None:
    """The speaker only gives another term for a link: "A said: I heard B".

    Example: حدثنا مسدد وهناد عن شعبة عن قتادة عن أنس قال هناد سمعت قتادة يقول كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: هناد < شعبة < قتادة < أنس
    """
    location = state.find_narrator(mention.index)
    if not location or location.depth <= _get_speaker(state).depth:
        return None
    if mention.before.is_coordinated and mention.after.is_plain:
        return None
    state.recalled = location
    return Outcome.CONSUMED


@ASIDE_RULES.add(Lead.FROM)
def read_variant_link(state: ParserState, mention: Mention) -> Outcome | None:
    """In "from C, and A said: from D" one teacher has another name for the last link.

    Example: حدثنا حجاج وروح عن ليث عن سعيد عن أبي شريح وقال روح عن أبي هريرة أن النبي صلى
    Chains:
        main: حجاج < ليث < سعيد < أبو شريح
        main: روح < ليث < سعيد < أبو شريح
    """
    if state.is_in_report or not state.connectors[mention.index - 1].is_coordinated:
        return None
    if _is_speaker_near_tail(state) or not mention.name.is_certain:
        return None
    return Outcome.CONSUMED


@ASIDE_RULES.add(*_TERMS)
def rename_junction(state: ParserState, mention: Mention) -> Outcome | None:
    """ "Both from A. B said: C told us" gives one man under two names.

    Example: حدثنا مسدد وهناد كلاهما عن عارم قال هناد حدثنا محمد بن الفضل عن حماد عن ثابت قال كذا
    Chains:
        main: مسدد < محمد بن الفضل < حماد < ثابت
        main: هناد < محمد بن الفضل < حماد < ثابت
    """
    segment = _get_speaker(state).segment
    if state.is_in_report or not _is_speaker_near_tail(state) or _has_joint_tail(state):
        return None
    is_junction = any(index == segment.levels[-1][0] for index, _ in segment.junctions)
    return state.keep_fuller_name(0, mention.index) if is_junction else None


@ASIDE_RULES.add(*_TERMS)
def extend_in_speakers_words(state: ParserState, mention: Mention) -> Outcome | None:
    """In "... from C. A said: from D", D is C's source, and A never met him.

    Example: حدثنا عفان وبهز قالا حدثنا همام أخبرنا قتادة قال عفان في حديثه حدثنا أنس قال كذا
    Chains:
        main: عفان < همام < قتادة < أنس
        main: بهز < همام < قتادة < أنس
    """
    name, after, segment = mention.name, mention.after, state.segment
    if not (name.is_certain or (name.is_plausible and after.is_plain)):
        return Outcome.SKIPPED
    is_added = mention.before.is_coordinated or state.connectors[mention.index - 1].is_coordinated
    if _is_speaker_near_tail(state):
        is_next = _has_joint_tail(state) and not (state.is_in_report or is_added)
        return state.append_link(mention.index) if is_next else None
    if _get_speaker(state).segment is not segment:
        return None
    if state.is_in_report or is_added or state.has_reached_companion(segment):
        return None
    if name.kind is NameKind.RELATIVE:  # "My father told me" would be the speaker's own.
        is_next = mention.lead == Lead.FROM and state.tail.kind is not NameKind.RELATIVE
    else:
        is_next = name.may_be_companion or not after.is_plain
    return state.append_link(mention.index) if is_next else None


@ASIDE_RULES.add(*_TERMS)
def branch_at_speaker(state: ParserState, mention: Mention) -> Outcome | None:
    """ "A said: and B told me" gives the speaker a second source.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس أن النبي صلى قال شعبة وحدثني ثابت عن أنس مثله
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: مسدد < شعبة < ثابت < أنس
    """
    segment, depth, speaker_index = _get_speaker(state)
    levels, before, after = segment.levels, mention.before, mention.after
    # A weaker term than "told" counts only if the speaker stands close to the early end.
    max_distance = 3 if state.is_in_report else 2
    if (
        mention.lead != Lead.TOLD
        and not before.is_coordinated
        and len(levels) - depth > max_distance
    ):
        return None
    continues = after.is_plain or after.sequel or after.equals(Token.THAT)
    if state.is_in_report and not (continues or mention.name.may_be_companion):
        return None
    is_divergence = not state.is_in_report and not before.is_coordinated
    if is_divergence and _is_speaker_near_tail(state) and len(levels[depth]) > 1:
        levels[depth] = [index for index in levels[depth] if index != speaker_index]
    branch = [*levels[:depth], [speaker_index], [mention.index]]
    state.start_segment(branch, segment.route, Head.TEACHER, not state.is_in_report)
    if mention.lead == Lead.ASKED:
        state.story_source_index = mention.index
    return Outcome.CONSUMED
