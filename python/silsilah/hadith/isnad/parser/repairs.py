"""Splitting a segment that ran on into the next chain, with no word to mark the break."""

from math import prod

from silsilah.hadith.isnad.connectors import Connector, Lead
from silsilah.hadith.isnad.segments import MAX_ROUTES, SEARCH_LIMIT, SUSPECT_LENGTH, ChainSegment
from silsilah.hadith.languages import Name


def split_run_ons(
    segment: ChainSegment, names: list[Name], connectors: list[Connector]
) -> list[ChainSegment]:
    """Split `segment` wherever the same narrators recur."""
    pieces = [segment]
    if len(segment.levels) < SUSPECT_LENGTH or prod(map(len, segment.levels)) > MAX_ROUTES:
        return pieces
    for _ in range(SEARCH_LIMIT):
        heads = segment.levels[: 2 * SEARCH_LIMIT]
        repetition = find_repetition([names[level[0]] for level in heads])
        if repetition is None:
            break
        first, second = repetition
        levels = segment.levels
        told_depths = [
            depth
            for depth in range(first + 1, second + 1)
            if connectors[levels[depth][0]].lead == Lead.TOLD
        ]
        if not told_depths:
            del levels[first + 1 : second + 1]  # the same links in other words
            continue
        cut = min(told_depths, key=lambda depth: abs(second - depth - first))
        rest = ChainSegment(levels[cut:])
        rest.is_interrupted = segment.is_interrupted
        rest.alternatives, rest.omitted = segment.alternatives, segment.omitted
        junctions, boundary = segment.junctions, levels[cut][0]
        rest.junctions = tuple(join for join in junctions if join.mention_index >= boundary)
        segment.junctions = tuple(join for join in junctions if join.mention_index < boundary)
        segment.levels, segment.is_interrupted = levels[:cut], True
        pieces.append(segment := rest)
    return pieces


def find_repetition(people: list[Name]) -> tuple[int, int] | None:
    """Return two depths that hold one person. A bare name is not enough: namesakes abound."""
    if len(people) < SUSPECT_LENGTH:
        return None
    pairs = [
        (first, second)
        for second, name in enumerate(people)
        for first in range(1, second - 1)
        if not name.keys.isdisjoint(people[first].keys) and name.matches(people[first])
    ]
    for first, second in pairs:
        name = people[first]
        is_exact = name.units == people[second].units and (len(name.units) > 1 or name.is_companion)
        if is_exact or (first + 1, second + 1) in pairs:
            return first, second
    return None
