"""Rules for a name after "and" or "or". The last of them always applies."""

from silsilah.hadith.isnad.connectors import Lead
from silsilah.hadith.isnad.parser.rules import RuleSet
from silsilah.hadith.isnad.parser.state import Mention, Outcome, ParserState
from silsilah.hadith.isnad.segments import SEARCH_LIMIT, SHORTEST_CHAIN, Head
from silsilah.hadith.languages import Token

PEER_RULES = RuleSet()

_MAX_WORDS_BETWEEN_PEERS = 5
_CONJUNCTIONS = (Lead.AND, Lead.FROM)


@PEER_RULES.add()
def skip_distant_name(state: ParserState, mention: Mention) -> Outcome | None:
    """A word after "and" is no peer if it is not a name, or stands apart from the level.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس صلى وعمر خلفه
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    name, after = mention.name, mention.after
    is_name = name.is_certain or (name.is_plausible and (after.can_follow_teacher or after.sequel))
    is_attached = after.passes_on or (
        state.last_index == mention.index - 1
        and (after.sequel or mention.before.starts_with(Token.AND, Token.OR, Token.LIST_SEPARATOR))
    )
    is_peer = is_name and is_attached and state.word_count <= _MAX_WORDS_BETWEEN_PEERS
    return None if is_peer else Outcome.SKIPPED


@PEER_RULES.add()
def skip_repeated_peer(state: ParserState, mention: Mention) -> Outcome | None:
    """A narrator who is listed twice in one level makes one route.

    Example: حدثنا مسدد وهناد ومسدد عن شعبة عن قتادة عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: هناد < شعبة < قتادة < أنس
    """
    units = mention.name.units
    for index in state.segment.levels[-1][-SEARCH_LIMIT:]:
        if units and units == state.names[index].units:
            return Outcome.CONSUMED
    return None


@PEER_RULES.add(*_CONJUNCTIONS)
def branch_at_read_teacher(state: ParserState, mention: Mention) -> Outcome | None:
    """ "And A, to whom it was read" is another teacher of the compiler.

    Example: أخبرنا قتيبة عن مالك والحارث قراءة عليه عن ابن القاسم عن مالك عن نافع قال كذا
    Chains:
        main: قتيبة < مالك < نافع
        main: الحارث < ابن القاسم < مالك < نافع
    """
    if len(state.segment.levels) == 1 or Token.READ_TO not in mention.after.tokens[:2]:
        return None
    return state.start_segment([[mention.index]], state.segment.route, Head.TEACHER, True)


@PEER_RULES.add(*_CONJUNCTIONS)
def branch_at_shared_source(state: ParserState, mention: Mention) -> Outcome | None:
    """In "A from C, and B from C", B stands beside A and not beside C.

    Example: حدثنا وكيع عن سفيان وبهز عن سفيان عن قتادة عن أنس قال كذا
    Chains:
        main: وكيع < سفيان < قتادة < أنس
        main: بهز < سفيان < قتادة < أنس
    """
    levels = state.segment.levels
    if len(levels) == 1 or not mention.after.passes_on:
        return None
    source = state.find_narrator(mention.index + 1, 1)
    if not source or not source.depth or state.find_narrator(mention.index, 1):
        return None
    # A Companion's name only resembles that of a narrator further up.
    if state.names[mention.index + 1].may_be_companion and source.depth < len(levels) - 2:
        return None
    branch = [*levels[: source.depth - 1], [mention.index]]
    return state.start_segment(branch, state.segment.route, Head.TEACHER, True)


@PEER_RULES.add(*_CONJUNCTIONS)
def branch_at_second_teacher(state: ParserState, mention: Mention) -> Outcome | None:
    """ "And B said: C told us" is another teacher. Two peers would be followed by "both said".

    Example: حدثنا وكيع حدثنا سفيان وبهز قال حدثنا شعبة عن قتادة عن أنس قال كذا
    Chains:
        main: وكيع < سفيان < قتادة < أنس
        main: بهز < شعبة < قتادة < أنس
    """
    levels, after = state.segment.levels, mention.after
    if len(levels) == 1 or not after.is_plain or after.lead != Lead.TOLD or mention.is_bracketed:
        return None
    is_apart = (
        after.is_quoted if len(levels) == 2 else state.connectors[levels[-1][0]].lead == Lead.FROM
    )
    if not is_apart:
        return None
    return state.start_segment([[mention.index]], state.segment.route, Head.TEACHER, True)


@PEER_RULES.add(*_CONJUNCTIONS)
def branch_in_mid_chain(state: ParserState, mention: Mention) -> Outcome | None:
    """ "And from A" after a Companion, or with A already in the chain, branches further up.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس وعن أيوب عن نافع عن ابن عمر قالا كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: مسدد < أيوب < نافع < ابن عمر
    """
    levels, after = state.segment.levels, mention.after
    if len(levels) == 1 or not after.passes_on or mention.name.has_shared_father:
        return None
    is_complete = state.tail.may_be_companion and len(levels) > SHORTEST_CHAIN
    is_later = is_complete and not mention.name.may_be_companion and after.is_plain
    if not (is_later or (mention.lead == Lead.FROM and state.find_narrator(mention.index))):
        return None
    return state.start_segment([[mention.index]], state.segment.route, Head.MIDDLE, True)


@PEER_RULES.add()
def join_level(state: ParserState, mention: Mention) -> Outcome:
    """Otherwise the name joins the last level. After "or", only one of the routes is true.

    Example: حدثنا مسدد عن شعبة عن قتادة أو ثابت عن أنس قال كذا
    Chains:
        doubtful: مسدد < شعبة < قتادة < أنس
        doubtful: مسدد < شعبة < ثابت < أنس
    """
    segment = state.segment
    level = segment.levels[-1]
    level.append(mention.index)
    if mention.lead == Lead.OR:
        segment.alternatives = (*segment.alternatives[-2 * SEARCH_LIMIT :], *level[-2:])
    return Outcome.CONSUMED
