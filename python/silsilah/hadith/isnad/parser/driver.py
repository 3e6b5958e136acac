"""The loop over the mentions of one text, which hands each to the rules of its section."""

from silsilah.hadith.isnad.connectors import ISNAD_ENDED, Lead, Signal
from silsilah.hadith.isnad.parser.asides import ASIDE_RULES
from silsilah.hadith.isnad.parser.boundaries import BOUNDARY_RULES, OPENING_RULES
from silsilah.hadith.isnad.parser.isnad import ISNAD_RULES, TERM_RULES
from silsilah.hadith.isnad.parser.peers import PEER_RULES
from silsilah.hadith.isnad.parser.repairs import split_run_ons
from silsilah.hadith.isnad.parser.report import REPORT_RULES
from silsilah.hadith.isnad.parser.state import MAX_ASIDE_WORDS, Mention, Outcome, ParserState
from silsilah.hadith.isnad.parser.story import STORY_RULES
from silsilah.hadith.isnad.plain import PlainRuns
from silsilah.hadith.isnad.segments import SUSPECT_LENGTH, ChainSegment
from silsilah.hadith.schema import Route

RULE_SETS = (
    OPENING_RULES,
    BOUNDARY_RULES,
    ASIDE_RULES,
    ISNAD_RULES,
    TERM_RULES,
    PEER_RULES,
    REPORT_RULES,
    STORY_RULES,
)
_REPORT_SIGNALS = ISNAD_ENDED | Signal.SPEECH
_BOUNDARY_SIGNALS = Signal.OMISSION | Signal.SWITCH | Signal.BACK_REFERENCE


def parse_segments(
    state: ParserState, runs: PlainRuns, text_index: int, start: int, sentinel: int
) -> list[ChainSegment]:
    """Return the segments among the mentions from `start` up to the `sentinel` of their text."""
    state.reset(start)
    names, connectors, markings = state.names, state.connectors, state.markings
    is_plain_link, is_inert = runs.is_plain_link, runs.is_inert
    inert_start = is_inert.rfind(False, start, sentinel) + 1
    index = start + runs.opening_lengths[text_index]
    state.segment.levels = [[link] for link in range(start, index)]
    state.last_index = index - 1
    while index < sentinel:
        before = connectors[index]
        state.signals |= before.signals
        state.word_count += before.word_count
        state.speaker, state.recalled = state.recalled, None
        segment = state.segment
        outcome = None
        if (
            is_inert[index]
            and state.signals & Signal.PROPHET
            and segment.levels
            and not (state.speaker or segment.omitted)
        ):
            if index >= inert_start:
                break
        else:
            after = connectors[index + 1]
            mention = Mention(index, names[index], before, after, before.lead, markings[index])
            if segment.levels:
                outcome = _apply_rules(state, mention, runs)
            else:
                outcome = OPENING_RULES.apply(state, mention)
        index += 1
        if outcome is not Outcome.CONSUMED:
            state.word_count += 1
            if before.lead == Lead.THAT or before.lead == Lead.ASKED:
                state.signals |= Signal.SPEECH
            continue
        if state.recalled:
            # Naming a narrator again does not reopen an isnad that has ended.
            state.signals &= ISNAD_ENDED
        else:
            state.signals = 0
            if state.story_source_index != index - 1:
                levels = state.segment.levels
                while is_plain_link[index]:
                    levels.append([index])
                    index += 1
        state.last_index, state.word_count = index - 1, 0

    segments = state.segments
    if len(segments) == 1 and len(segments[0].levels) < SUSPECT_LENGTH:
        return segments if segments[0].levels else []
    first, *others = segments
    segments = [first, *(segment for segment in others if _is_chain(state, segment))]
    return [piece for segment in segments for piece in split_run_ons(segment, names, connectors)]


def _apply_rules(state: ParserState, mention: Mention, runs: PlainRuns) -> Outcome | None:
    is_near_boundary = (
        state.signals & _BOUNDARY_SIGNALS
        or state.segment.omitted
        or runs.may_be_comment[mention.index]
    )
    if is_near_boundary and (outcome := BOUNDARY_RULES.apply(state, mention)):
        return outcome
    speaker = state.speaker
    is_aside = speaker and state.last_index == mention.index - 1
    if is_aside and (outcome := ASIDE_RULES.apply(state, mention)) is Outcome.CONSUMED:
        return outcome
    state.is_in_report = bool(
        state.signals & _REPORT_SIGNALS
        or state.word_count > MAX_ASIDE_WORDS
        or state.story_source_index == state.last_index
        or (state.is_in_report and speaker)
    )
    if not state.is_in_report and (outcome := ISNAD_RULES.apply(state, mention)):
        return outcome
    return REPORT_RULES.apply(state, mention)


def _is_chain(state: ParserState, segment: ChainSegment) -> bool:
    """Return whether what began like a further chain turned out to be one."""
    levels = segment.levels
    if len(levels) == 1:
        after = state.connectors[levels[0][-1] + 1]
        return segment.route is Route.MAIN and (segment.is_interrupted or after.is_back_reference)
    return len(levels) > 2 or all(state.names[level[0]].is_plausible for level in levels)
