"""Stage 4: joining the segments of a text into whole routes."""

from itertools import product
from math import prod

from silsilah.hadith.isnad.connectors import Connector
from silsilah.hadith.isnad.segments import MAX_LINKS, MAX_ROUTES, ChainSegment
from silsilah.hadith.languages import Name, NameKind, Similarity, Token
from silsilah.hadith.schema import Route

type Path = tuple[int, ...]
"""Mention indices from the compiler's end."""
type Chain = tuple[Path, Route]

_JOIN_DISTANCE = 24
"""How far away a join is looked for, in segments and in narrators. It keeps the time linear."""
_REFERENCE_TOKENS = 6
"""Tokens at the start of a connector in which "with both chains" can stand."""


class TooManyRoutesError(Exception):
    """One isnad has more than `MAX_ROUTES` routes, or one text more than `MAX_LINKS` links."""


class RouteBuilder:
    """Completes each segment from those around it, or from the hadith before."""

    def __init__(self, names: list[Name], connectors: list[Connector]) -> None:
        self.names = names
        self.connectors = connectors
        self.guessed_links: set[tuple[int, int]] = set()
        """The (student, teacher) mentions of joins that no word or name of the text confirms."""
        self._link_count = 0

    def build_chains(self, segments: list[ChainSegment], previous: list[Chain]) -> list[Chain]:
        """Return the chains of one text. `previous` are those of the hadith just before it."""
        self._link_count = 0
        if len(segments) == 1:
            return self._complete_from_earlier(segments[0], [], previous)
        chains: list[list[Chain]] = [[] for _ in segments]
        start = 0
        # Each group of interrupted segments ends with one that is not interrupted.
        for last, segment in enumerate(segments):
            if segment.is_interrupted and last < len(segments) - 1:
                continue
            earlier = chains[max(0, start - _JOIN_DISTANCE) : start]
            if start and self._is_head_of_citation(segment, segments[start - 1]):
                cited, chains[start - 1] = chains[start - 1], []
                for head in self._expand_segment(segment):
                    self._attach_tails(
                        head, self._search_tails(head[0], [cited]), Route.MAIN, chains[last]
                    )
            else:
                chains[last] = self._complete_from_earlier(segment, earlier, previous)
            for index in range(last - 1, start - 1, -1):
                ahead = slice(index + 1, min(last + 1, index + _JOIN_DISTANCE))
                chains[index] = self._complete_from_later(
                    segments[index], segments[ahead], chains[ahead], earlier
                )
            start = last + 1
        return self._drop_duplicates(chains)

    def build_complete_chains(self, segment: ChainSegment) -> list[Chain]:
        """Return the chains of a text whose only `segment` needs no other."""
        self._link_count = 0
        return self._expand_segment(segment)

    def _drop_duplicates(self, chains_by_segment: list[list[Chain]]) -> list[Chain]:
        """Drop a chain that repeats a recent one, or that only cites the early end of one."""
        names = self.names
        kept: list[Chain] = []
        for chains in chains_by_segment:
            recent = kept[-_JOIN_DISTANCE:]
            for chain in chains:
                path, route = chain
                length, head = len(path), names[path[0]]
                for other, _ in recent:
                    fits = len(other) == length or (
                        route is Route.SUSPENDED and len(other) > length
                    )
                    if fits and head.matches(names[other[-length]]):
                        pairs = zip(path, other[-length:], strict=True)
                        if all(a == b or names[a].matches(names[b]) for a, b in pairs):
                            break
                else:
                    kept.append(chain)
        return kept

    def _is_head_of_citation(self, segment: ChainSegment, cited: ChainSegment) -> bool:
        """Return whether `segment` is the compiler's way to the route that he has just cited."""
        if cited.route is not Route.SUSPENDED or segment.route is not Route.MAIN:
            return False
        tail = self.names[segment.levels[-1][0]]
        is_announced = Token.THAT_REPORT in self.connectors[segment.levels[0][0]].tokens[-2:]
        levels = cited.levels[: _JOIN_DISTANCE if is_announced else 1]
        return any(tail.matches(self.names[level[0]]) for level in levels)

    def _check_limits(self, route_count: int, added_link_count: int) -> None:
        self._link_count += added_link_count
        if route_count > MAX_ROUTES or self._link_count > MAX_LINKS:
            raise TooManyRoutesError

    def _expand_segment(self, segment: ChainSegment) -> list[Chain]:
        """Return a chain for each choice of one narrator from every level."""
        levels, route = segment.levels, segment.route
        route_count = prod(map(len, levels))
        self._check_limits(route_count, route_count * len(levels))
        if not segment.alternatives or route is Route.SUSPENDED:
            return [(path, route) for path in product(*levels)]
        alternatives = set(segment.alternatives)
        return [
            (path, route if alternatives.isdisjoint(path) else Route.DOUBTFUL)
            for path in product(*levels)
        ]

    def _find_tails(self, path: Path, chains: list[Chain], required: Similarity) -> list[Chain]:
        """Return what follows the last narrator of `path` in the `chains` that match him best."""
        names = self.names
        name = names[path[-1]]
        keys, best = name.keys, required
        tails: list[Chain] = []
        for other, route in chains:
            # A narrator in mid-chain is not the compiler's own teacher.
            first_depth = len(path) > 1 and route is not Route.SUSPENDED
            for depth in range(first_depth, min(len(other), _JOIN_DISTANCE)):
                candidate = names[other[depth]]
                if keys.isdisjoint(candidate.keys):
                    continue
                similarity = min(name.compare(candidate), Similarity.SHORT_FORM)
                if similarity > best:
                    best, tails = similarity, []
                if similarity == best:
                    tails.append((other[depth + 1 :], route))
                    break
        return tails

    def _search_tails(self, path: Path, sources: list[list[Chain]]) -> list[Chain]:
        for required in (Similarity.SHORT_FORM, Similarity.POSSIBLE):
            for chains in sources:
                if tails := self._find_tails(path, chains, required):
                    return tails
        return []

    def _attach_tails(
        self, head: Chain, tails: list[Chain], label: Route, output: list[Chain]
    ) -> None:
        """Append `head` with each distinct tail to `output`. A main route becomes `label`."""
        path, route = head
        if len(tails) > 1:
            names = self.names
            tails = list(
                {tuple([names[i].units for i in tail[0]]): tail for tail in tails}.values()
            )
        for tail, tail_route in tails or [((), route)]:
            self._check_limits(len(output) + 1, len(path) + len(tail))
            if route is Route.MAIN and tail:
                output.append((path + tail, tail_route if tail_route is Route.DOUBTFUL else label))
            else:
                output.append((path + tail, route))

    def _record_guess(self, path: Path, tails: list[Chain]) -> list[Chain]:
        self.guessed_links.update((path[-1], tail[0]) for tail, _ in tails if tail)
        return tails

    def _complete_from_earlier(
        self, segment: ChainSegment, earlier: list[list[Chain]], previous: list[Chain]
    ) -> list[Chain]:
        """Complete a segment that stops short, as at "the like of it", from earlier chains."""
        heads = self._expand_segment(segment)
        after = self.connectors[segment.levels[-1][-1] + 1]
        refers_back = after.is_back_reference
        if not (earlier or (refers_back and previous)):
            return heads
        if after.opens_with_prophet and not refers_back:
            return heads
        sources = earlier or [[chain for chain in previous if chain[1] is not Route.SUSPENDED]]
        if Token.BOTH_ISNADS in after.tokens[:_REFERENCE_TOKENS]:
            sources = [[chain for chains in sources for chain in chains]]
        output: list[Chain] = []
        for head in heads:
            path = head[0]
            last = self.names[path[-1]]
            tails = (
                [] if last.is_companion and not refers_back else self._search_tails(path, sources)
            )
            is_unfinished = (
                refers_back and segment.route is Route.MAIN and not last.may_be_companion
            )
            if not tails and is_unfinished and earlier:
                # No name is shared, so he is aligned by depth with the first chain.
                tails = [(other[len(path) :], route) for other, route in sources[0][:1]]
                self._record_guess(path, tails)
            if segment.omitted:
                tails = [(self._drop_omitted(tail, segment), route) for tail, route in tails]
            self._attach_tails(head, tails, Route.INHERITED, output)
        return output

    def _drop_omitted(self, path: Path, segment: ChainSegment) -> Path:
        names = self.names
        omitted = [names[index] for index in segment.omitted]
        return tuple(
            index for index in path if not any(name.matches(names[index]) for name in omitted)
        )

    def _complete_from_later(
        self,
        segment: ChainSegment,
        ahead: list[ChainSegment],
        chains_ahead: list[list[Chain]],
        earlier: list[list[Chain]],
    ) -> list[Chain]:
        """Complete a segment that breaks off at a switch from the segments after it."""
        label = Route.INHERITED if chains_ahead[-1][0][1] is Route.INHERITED else Route.MAIN
        output: list[Chain] = []
        for head in self._expand_segment(segment):
            tails = self._find_convergence(head[0], ahead, chains_ahead, earlier)
            self._attach_tails(head, tails, label, output)
        return output

    def _find_convergence(
        self,
        path: Path,
        ahead: list[ChainSegment],
        chains_ahead: list[list[Chain]],
        earlier: list[list[Chain]],
    ) -> list[Chain]:
        """Return the tails that follow the point at which a branch meets the later branches."""
        last = self.names[path[-1]]
        if self.connectors[path[-1] + 1].opens_with_prophet:
            return []
        # At his own name, or at "all of them from".
        for distance, (other, chains) in enumerate(zip(ahead, chains_ahead, strict=True)):
            shared = [index for index, is_internal in other.junctions if not is_internal]
            is_namesake = shared and self._is_student_of_namesake(path, other, shared[-1])
            if not is_namesake and (tails := self._find_tails(path, chains, Similarity.SHORT_FORM)):
                return tails
            if shared and not last.is_companion:
                return _cut_at_mention(shared[-1] if distance else shared[0], other, chains)
        if last.is_companion:
            return []
        # At "all of them, with this chain".
        final_levels = ahead[-1].levels
        closing = self.connectors[final_levels[-1][-1] + 1]
        is_joint = closing.starts_with(Token.ALL_OF_THEM, Token.BOTH_OF_THEM)
        if is_joint and len(final_levels) <= len(path) + 1:
            return [(other[len(final_levels) :], route) for other, route in chains_ahead[-1]]
        # At a "both of them" that also fits its own segment.
        for other, chains in zip(ahead, chains_ahead, strict=True):
            if other.junctions:
                tails = _cut_at_mention(other.junctions[-1].mention_index, other, chains)
                if len(chains[0][0]) - len(tails[0][0]) >= len(path):
                    return tails
        if tails := self._search_tails(path, chains_ahead + earlier):
            return tails
        # Nothing marks the join: he is a relative in the next branch, or is aligned by depth.
        model, depth = chains_ahead[0][0][0], len(path)
        if depth < len(model) - 1 and self.names[model[depth]].kind is NameKind.RELATIVE:
            depth += 1
        return self._record_guess(
            path, [(other[depth:], route) for other, route in chains_ahead[0]]
        )

    def _is_student_of_namesake(self, path: Path, segment: ChainSegment, junction: int) -> bool:
        """Return whether `path` ends one level before `junction`, at a namesake of its narrator."""
        last, name, levels = self.names[path[-1]], self.names[junction], segment.levels
        is_one_level_short = len(path) < len(levels) and levels[len(path)][0] == junction
        return is_one_level_short and last.units != name.units and last.matches(name)


def _cut_at_mention(index: int, segment: ChainSegment, chains: list[Chain]) -> list[Chain]:
    """Return the `chains` of `segment` from the level of the mention at `index` on."""
    depth = next((depth for depth, level in enumerate(segment.levels) if index in level), 0)
    return [(path[depth:], route) for path, route in chains]
