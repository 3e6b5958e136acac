"""Giving a segment that begins in mid-chain the compiler's end of the chain before it."""

from silsilah.hadith.isnad.segments import SEARCH_LIMIT, ChainSegment, Head, Levels
from silsilah.hadith.languages import Name, Similarity
from silsilah.hadith.schema import Route

_MAX_TAIL_LEVELS = 2
"""A segment this short that ends at a Companion cannot start at the compiler's teacher."""
_MAX_BRANCH_LEVELS = 3
"""A longer segment after "and A told me" is taken for a whole chain."""
_MAX_CONTINUATION_LEVELS = 4
"""A longer segment does not continue an interrupted one."""


def attach_heads(segments: list[ChainSegment], previous: Levels, names: list[Name]) -> None:
    """Complete each segment from the one before it, and the first from the `previous` hadith."""
    before: ChainSegment | None = None
    for segment in segments:
        if before is not None:
            _attach_head(segment, before.levels[:SEARCH_LIMIT], before, names)
        elif segment.head != Head.TEACHER and previous:
            _attach_head(segment, previous[:SEARCH_LIMIT], None, names)
        if segment.route is not Route.SUSPENDED:
            before = segment


def _attach_head(
    segment: ChainSegment, source: Levels, before: ChainSegment | None, names: list[Name]
) -> None:
    if segment.route is Route.SUSPENDED and segment.head != Head.SPEAKER:
        return
    depth = _find_head_depth(segment, source, before, names)
    if depth <= 0:
        return
    segment.levels = source[:depth] + segment.levels
    if before is None or not before.is_interrupted:
        if segment.route is Route.MAIN or (before is None and segment.route is Route.SUSPENDED):
            segment.route = Route.INHERITED
    elif depth == len(source):
        # "He said: and B told me" continued the interrupted segment, which is no route of its own.
        before.levels = []


def _find_head_depth(
    segment: ChainSegment, source: Levels, before: ChainSegment | None, names: list[Name]
) -> int:
    """Return how many levels of `source` stand before the first level of `segment`."""
    levels, head = segment.levels, segment.head
    first = names[levels[0][0]]
    is_tail_only = (
        len(levels) <= _MAX_TAIL_LEVELS
        and not segment.is_interrupted
        and names[levels[-1][0]].may_be_companion
    )
    may_be_whole = head in (Head.TEACHER, Head.ADDED) and not is_tail_only
    if may_be_whole and before is None:
        return 0

    # Its first narrator stands in the source.
    required = Similarity.IDENTICAL if may_be_whole else Similarity.SHORT_FORM
    for depth, level in enumerate(source):
        for index in level[:SEARCH_LIMIT]:
            if (
                not first.keys.isdisjoint(names[index].keys)
                and first.compare(names[index]) >= required
            ):
                return depth
    follows_interruption = before is not None and before.is_interrupted
    may_be_branch = (
        head == Head.ADDED
        and len(levels) <= _MAX_BRANCH_LEVELS
        and not segment.is_interrupted
        and follows_interruption
    )
    if head == Head.SPEAKER or (may_be_whole and not may_be_branch):
        return 0

    # A later narrator of it stands in the source, which aligns the two.
    for own_depth, level in enumerate(levels[1:SEARCH_LIMIT], 1):
        for depth, others in enumerate(source):
            if names[level[0]].matches(names[others[0]]):
                return max(depth - own_depth, head == Head.MIDDLE)

    # It supplies the early end that the source lacks.
    if follows_interruption and not names[source[-1][0]].may_be_companion:
        if segment.junctions or len(levels) > _MAX_CONTINUATION_LEVELS:
            return 0
        replaces_tail = not first.is_companion and head != Head.QUOTED and len(source) > 2
        return len(source) - replaces_tail

    # Both end at the same level.
    is_partial = head == Head.MIDDLE or len(levels) <= _MAX_BRANCH_LEVELS
    return len(source) - len(levels) if is_partial else 0
