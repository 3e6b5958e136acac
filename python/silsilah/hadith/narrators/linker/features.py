"""The features of a candidate: its name, its person, its mention and its neighbors."""

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import (
    Bools,
    Floats,
    Ints,
    expand_ranges,
    find_ranges,
    sum_groups,
)
from silsilah.hadith.narrators.linker.candidates import CandidateTable
from silsilah.hadith.narrators.linker.evidence import GENERATION_YEARS, Evidence
from silsilah.hadith.narrators.linker.mentions import (
    FATHER,
    FATHERS_FATHER,
    GRANDFATHER,
    NIL,
    MentionGraph,
)
from silsilah.hadith.narrators.linker.pruning import GAP_DEVIATION_YEARS, Candidates

_MIN_NEIGHBOR_PROBABILITY = 0.02
_FEMALE_RELATIONS = ["mother", "grandmother", "aunt", "maternal aunt", "sister", "wife", "daughter"]


def build_person_features(evidence: Evidence) -> Floats:
    """Return a row of features for each id."""
    knowledge = evidence.knowledge
    columns = [
        np.log(evidence.popularity) / 3,
        np.log1p(evidence.mention_count) / 3,
        np.log1p(knowledge.appearances.sum(axis=1)) / 3,
        np.log1p(evidence.teacher_count) / 2,
        np.log1p(evidence.student_count) / 2,
        knowledge.era / 80 - 2,
        knowledge.traits,
    ]
    return np.column_stack(columns).astype(np.float32)


class FeatureExtractor:
    """Computes the network's input for the `candidates` of one graph, given their probabilities."""

    def __init__(
        self,
        graph: MentionGraph,
        table: CandidateTable,
        person_features: Floats,
        candidates: Candidates,
    ) -> None:
        self.graph, self.candidates = graph, candidates
        self.person = table.person[candidates.entry]
        self._table, self._evidence = table, table.evidence
        self._person_features = person_features
        self._node_features = _build_node_features(graph)
        text = graph.get_column("text").astype(np.intp)
        self._text = text - text[0]
        books = self._evidence.knowledge.books
        # The last column of the book tables stands for every collection that has none of its own.
        column = graph.nodes["book"].replace_strict(books, range(len(books)), default=len(books))
        self._book = np.where(graph.nodes["book"].is_null().to_numpy(), -1, column.to_numpy())

    def get_name_features(self, rows: Ints) -> Floats:
        """Return the `NAME_FEATURES` of the candidates at `rows`."""
        return self._table.features.take(self.candidates.entry[rows], axis=0)

    def extract_features(self, probability: Floats, rows: Ints) -> Floats:
        """Return a row of features for each of `rows`, which hold whole mentions."""
        node, person = self.candidates.node[rows], self.person[rows]
        likely = np.flatnonzero(probability > _MIN_NEIGHBOR_PROBABILITY)
        context = self.candidates.node[likely], self.person[likely], probability[likely]
        columns = [
            probability[rows],
            np.log(probability[rows] + 1e-5) / 4,
            *self._describe_mention(node, person),
            self._describe_anchors(rows, *context),
            *self._describe_compiler(node, person),
            *self._describe_book(node, person, *context),
            *self._describe_era(node, person, *context),
            *self._describe_neighbors(node, person, *context, are_teachers=True),
            *self._describe_neighbors(node, person, *context, are_teachers=False),
        ]
        blocks = [
            self.get_name_features(rows),
            self._person_features.take(person, axis=0),
            self._node_features.take(node, axis=0),
            np.array(columns, np.float32).T,
        ]
        return np.concatenate(blocks, axis=1)

    def _describe_mention(self, node: Ints, person: Ints) -> list[Floats]:
        """Compare the mention's position and its teacher's term with the person's habits."""
        evidence, graph = self._evidence, self.graph
        total = evidence.mention_count[person] + 1
        term = graph.get_column("teacher_term")[node]
        is_first, is_last = graph.get_column("is_first")[node], graph.get_column("is_last")[node]
        return [
            is_first * np.log((evidence.first_count[person] + 0.3) / total) / 3,
            is_last * np.log((evidence.last_count[person] + 0.3) / total) / 3,
            (term >= 0) * evidence.term_log_odds[term, person],
            self._node_features[node, 0] * np.log(evidence.father_rate[person]) / 2,
        ]

    def _describe_anchors(self, rows: Ints, nodes: Ints, people: Ints, weights: Floats) -> Floats:
        """Return the probability of the person through whom a relative became a candidate."""
        relatives, anchors, _ = self.graph.relatives
        anchored = np.flatnonzero(self.candidates.anchor[rows] != NIL)
        anchor_node = anchors[relatives.searchsorted(self.candidates.node[rows[anchored]])]
        starts, counts = find_ranges(nodes, len(self.graph))
        group, other = expand_ranges(starts[anchor_node], counts[anchor_node])
        is_anchor = people[other] == self.candidates.anchor[rows[anchored]][group]
        return sum_groups(anchored[group], weights[other] * is_anchor, len(rows))

    def _describe_compiler(self, node: Ints, person: Ints) -> list[Floats]:
        """Compare each candidate with the compiler's dates and known teachers."""
        evidence, graph = self._evidence, self.graph
        death = (graph.get_column("compiler_death") * graph.get_column("is_heard"))[node]
        steps = graph.get_column("depth")[node] + 1
        gap = death - evidence.knowledge.era[person]
        is_dated = (death > 0) & evidence.knowledge.has_era[person]
        deviation = (gap - GENERATION_YEARS * steps) / (GAP_DEVIATION_YEARS * np.sqrt(steps))
        compiler = (graph.get_column("compiler") * graph.get_column("is_compiler_teacher"))[node]
        compiler[compiler >= evidence.size] = NIL
        count, is_listed = self._look_up_links(person, compiler)
        return [
            is_dated * np.clip(deviation, -4, 4),
            is_dated * np.clip(-gap / 30, 0, 2),
            np.log1p(count) / 2,
            is_listed,
            np.log(evidence.weight_as_student[compiler]) / 4,
            np.log1p(evidence.teacher_count[compiler]) / 4,
        ]

    def _describe_book(
        self, node: Ints, person: Ints, nodes: Ints, people: Ints, weights: Floats
    ) -> list[Floats]:
        """Compare each candidate with the book, which the text's other names imply if unknown."""
        evidence, book = self._evidence, self._book[node]
        odds = evidence.book_odds.take(person, axis=0)
        posterior = np.zeros_like(odds)
        known, unknown = np.flatnonzero(book >= 0), np.flatnonzero(book < 0)
        posterior[known, book[known]] = 1
        if len(unknown):
            size = len(self.graph)
            lift = (evidence.book_odds.take(people, axis=0) - 1).T * weights
            log_likelihood = np.log(1.02 + np.array([sum_groups(nodes, row, size) for row in lift]))
            totals = np.array([sum_groups(self._text, row, 0) for row in log_likelihood])
            others = totals[:, self._text[node[unknown]]] - log_likelihood[:, node[unknown]]
            others = np.exp(others - others.max(axis=0))
            posterior[unknown] = (others / others.sum(axis=0)).T
        joint = posterior * odds
        total = np.einsum("rb->r", joint)
        return [
            np.log(total + 0.01) / 2,
            posterior[:, -1],
            joint[:, -1] / total,
            np.einsum("rb,b->r", joint, evidence.book_era) / total / 30 - 5,
            (book >= 0) * np.log1p(evidence.book_counts[person, book]) / 2,
        ]

    def _describe_era(
        self, node: Ints, person: Ints, nodes: Ints, people: Ints, weights: Floats
    ) -> list[Floats]:
        """Compare each candidate's date with the one that its depth and the other names imply."""
        knowledge, graph = self._evidence.knowledge, self.graph
        offset = GENERATION_YEARS * graph.get_column("depth")
        weights = weights * (knowledge.has_era[people] & graph.get_column("is_heard")[nodes])
        weight, total = (
            sum_groups(self._text, by_node, 0)[self._text[node]] - by_node[node]
            for values in (weights, weights * (knowledge.era[people] + offset[nodes]))
            for by_node in [sum_groups(nodes, values, len(graph))]
        )
        confidence = np.clip(weight, 0, 1) * knowledge.has_era[person]
        residual = knowledge.era[person] + offset[node] - total / np.maximum(weight, 0.01)
        return [confidence, confidence * np.clip(residual / GAP_DEVIATION_YEARS, -4, 4)]

    def _describe_neighbors(
        self,
        node: Ints,
        person: Ints,
        nodes: Ints,
        people: Ints,
        weights: Floats,
        *,
        are_teachers: bool,
    ) -> list[Floats]:
        """Return expectations over the candidates of the mention's teachers, or its students."""
        evidence, knowledge, graph = self._evidence, self._evidence.knowledge, self.graph
        direction = 1 if are_teachers else -1
        center, neighbor = (graph.student, graph.teacher)[::direction]
        degree = np.bincount(center, minlength=len(graph))
        row_starts, row_counts = find_ranges(node, len(graph))
        is_active = row_counts[center] > 0
        center, neighbor = center[is_active], neighbor[is_active]
        starts, counts = find_ranges(nodes, len(graph))
        edge, context = expand_ranges(starts[neighbor], counts[neighbor])
        center = center[edge]
        pair, row = expand_ranges(row_starts[center], row_counts[center])
        weight = (weights[context] / degree[center])[pair]
        other, candidate = people[context][pair], person[row]
        teacher, student = (other, candidate)[::direction]
        other_total, total = (evidence.weight_as_teacher, evidence.weight_as_student)[::direction]
        other_circle, circle = (evidence.student_era, evidence.teacher_era)[::direction]

        def compute_mean(values: Floats | Bools) -> Floats:
            return sum_groups(row, weight * values, len(node))

        count, is_listed = self._look_up_links(teacher, student)
        link_weight, era = count + is_listed, knowledge.era
        is_dated = knowledge.has_era[teacher] & knowledge.has_era[student]
        deviation = (era[student] - era[teacher] - GENERATION_YEARS) / GAP_DEVIATION_YEARS
        given, father, grandfather, _, kunya, _ = knowledge.lineage
        father_name = father[student]
        is_father = (father_name > 0) & (
            (father_name == given[teacher]) | (father_name == kunya[teacher])
        )
        has_same_lineage = (grandfather[student] > 0) & (grandfather[student] == father[teacher])
        location = knowledge.location
        return [
            sum_groups(row, weight, len(node)),
            compute_mean(np.log(other_total[other])) / 3,
            compute_mean(count > 0),
            compute_mean(is_listed),
            compute_mean(np.log1p(count)) / 2,
            np.log(compute_mean(link_weight / other_total[other]) + 1e-4) / 4 + 2,
            np.log(compute_mean(link_weight / total[candidate]) + 1e-4) / 4 + 2,
            compute_mean(is_dated * np.clip(deviation, -3, 3)),
            compute_mean(is_dated * np.exp(-deviation * deviation / 2)),
            compute_mean(is_dated * np.minimum(np.abs(era[other] - circle[candidate]) / 30, 3)),
            compute_mean(
                is_dated * np.minimum(np.abs(era[candidate] - other_circle[other]) / 30, 3)
            ),
            compute_mean(evidence.location_log_odds[location[teacher], location[student]]),
            compute_mean(is_father),
            compute_mean(is_father & has_same_lineage),
            compute_mean(candidate == other),
        ]

    def _look_up_links(self, teacher: Ints, student: Ints) -> tuple[Floats, Floats]:
        """Return the count of each link, and 1 if the register lists it."""
        rows, links = self._evidence.find_links(teacher, student)
        count, is_listed = np.zeros((2, len(teacher)), np.float32)
        count[rows] = self._evidence.link_count[links]
        is_listed[rows] = self._evidence.link_is_listed[links]
        return count, is_listed


def _build_node_features(graph: MentionGraph) -> Floats:
    """Return a row for each node. Column 0 is 1 if it narrates from "his father"."""
    relatives, anchors, relations = graph.relatives
    kinship = np.zeros((len(graph), 6), np.float32)
    kinship[anchors[(relations == FATHER).to_numpy()], 0] = 1
    kinship[relatives, 1] = 1
    groups = [[FATHER], [GRANDFATHER], [FATHERS_FATHER], _FEMALE_RELATIONS]
    for column, group in enumerate(groups, 2):
        kinship[relatives, column] = relations.is_in(group).to_numpy()
    others = graph.nodes.select(
        pl.col("position", "depth").clip(0, 10) / 3,
        *("is_first", "is_last", "is_heard", "is_latin"),
        is_second_last=pl.col("depth") == 1,
        has_book=pl.col("book").is_not_null(),
        has_compiler_date=pl.col("compiler_death") > 0,
        has_compiler=(pl.col("compiler") != NIL) & pl.col("is_compiler_teacher"),
        is_from=pl.col("term").eq_missing("from"),
        is_told=pl.col("term").is_in(["told", "informed", "heard"]).fill_null(False),
    )
    return np.hstack([kinship, others.cast(pl.Float32).to_numpy()])
