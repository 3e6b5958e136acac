"""Collective inference: all the mentions of a text are linked together."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from silsilah.concurrency import map_in_threads
from silsilah.hadith.narrators.linker.arrays import Floats, Ints, maximize_groups
from silsilah.hadith.narrators.linker.candidates import CandidateTable
from silsilah.hadith.narrators.linker.evidence import Evidence
from silsilah.hadith.narrators.linker.features import FeatureExtractor, build_person_features
from silsilah.hadith.narrators.linker.mentions import NIL, MentionGraph
from silsilah.hadith.narrators.linker.network import Network
from silsilah.hadith.narrators.linker.pruning import select_candidates
from silsilah.progress import progress

_NODES_PER_BATCH = 20_000
_MAX_CACHED_ENTRIES = 1_500_000
_SETTLED_PROBABILITY = 0.995


class Inference:
    """The probabilities of one graph's candidates, which each network in turn refines."""

    def __init__(self, graph: MentionGraph, table: CandidateTable, person_features: Floats) -> None:
        candidates = select_candidates(graph, table)
        self.extractor = FeatureExtractor(graph, table, person_features, candidates)
        self.node, self.person = candidates.node, self.extractor.person
        self._node_count = len(graph)
        is_fixed = graph.get_column("is_fixed")[self.node]
        self.probability = np.where(is_fixed, np.float32(1), candidates.probability)
        self.active_rows = np.flatnonzero(~is_fixed)
        """The rows of the mentions that are not settled yet."""

    def apply_network(self, network: Network) -> None:
        """Update the probabilities, and deactivate the mentions that become near certain."""
        rows, node = self.active_rows, self.node[self.active_rows]
        if not len(rows):
            return
        features = self.extractor.extract_features(self.probability, rows)
        self.probability[rows] = network.predict_probabilities(features, node)
        best = maximize_groups(node, self.probability[rows], self._node_count)
        self.active_rows = rows[best[node] < _SETTLED_PROBABILITY]

    def get_best(self) -> tuple[Ints, Floats]:
        """Return each node's likeliest person, or `NIL` if it has none, and the probability."""
        probability = maximize_groups(self.node, self.probability, self._node_count)
        rows = np.flatnonzero(self.probability == probability[self.node])
        person = np.full(self._node_count, NIL)
        person[self.node[rows]] = self.person[rows]
        return person, probability


class Linker:
    """Links mentions to people. Its cache of candidates is shared by all calls and threads."""

    def __init__(
        self, evidence: Evidence, networks: Sequence[Network], hidden: Ints | None = None
    ) -> None:
        """The people in `hidden` are treated as absent from the register."""
        self.evidence, self.networks = evidence, networks
        self._hidden = hidden
        self._person_features = build_person_features(evidence)
        self.table = CandidateTable(evidence, hidden)

    def start_inference(self, graph: MentionGraph) -> Inference:
        """Select the candidates of a non-empty `graph`."""
        if self.table.size > _MAX_CACHED_ENTRIES:
            self.table = CandidateTable(self.evidence, self._hidden)
        return Inference(graph, self.table, self._person_features)

    def link_mentions(self, graph: MentionGraph) -> tuple[Ints, Floats]:
        """Return `Inference.get_best` for every node of `graph`, after all the networks."""

        def link_batch(batch: MentionGraph) -> tuple[Ints, Floats]:
            inference = self.start_inference(batch)
            for network in self.networks:
                inference.apply_network(network)
            advance(len(batch))
            return inference.get_best()

        if not len(graph):
            return np.empty(0, np.intp), np.empty(0, np.float32)
        with progress("Identifying narrators", len(graph)) as advance:
            people, probabilities = zip(
                *map_in_threads(link_batch, split_graph(graph)), strict=True
            )
        return np.concatenate(people), np.concatenate(probabilities)


def split_graph(graph: MentionGraph) -> list[MentionGraph]:
    """Split `graph` between texts, into batches that bound the memory of inference."""
    text = graph.get_column("text")
    starts = np.unique(text.searchsorted(text[::_NODES_PER_BATCH])).tolist()
    return [graph.slice_nodes(start, stop) for start, stop in pairwise([*starts, len(graph)])]
