"""The first pass: a link model with no fitted weights, which keeps a few candidates a mention."""

from typing import NamedTuple

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import (
    Bools,
    Floats,
    Ints,
    expand_ranges,
    find_ranges,
    select_top_rows,
    sum_groups,
)
from silsilah.hadith.narrators.linker.candidates import CandidateTable
from silsilah.hadith.narrators.linker.evidence import GENERATION_YEARS, Evidence
from silsilah.hadith.narrators.linker.mentions import (
    FATHER,
    NIL,
    MentionGraph,
    format_relative_forms,
)

GAP_DEVIATION_YEARS = 35

_MAX_NEIGHBOR_CANDIDATES, _MIN_NEIGHBOR_PRIOR = 6, 0.015
_MAX_KEPT_CANDIDATES = 6
_MIN_PROBABILITY = 2e-3
# The obvious reading of a name stays a candidate however badly it suits its neighbors.
_MIN_PROTECTED_PRIOR = 0.2
_MIN_ANCHOR_PROBABILITY = 0.02
_MAX_RELATIVE_DEPTH = 8
_NIL_WEIGHT = 0.002
# The neighbors of a mention are not independent, so their evidence is discounted.
_SUPPORT_EXPONENT = 0.75
_MIN_HEARING_AGE = 5
_DIRECT_TERMS = ("told", "informed", "heard", "read", "written", "asked")
_CITING_TERMS = ("reached", "cited")


class Candidates(NamedTuple):
    """A row for each candidate of each mention, sorted by `node`."""

    node: Ints
    entry: Ints
    """The candidate's index in the `CandidateTable`."""
    probability: Floats
    anchor: Ints
    """For a relative, the person whose relative the candidate would be, and otherwise `NIL`."""

    def take_rows(self, rows: Ints) -> Candidates:
        """Return the candidates at the indices `rows`."""
        return Candidates(
            self.node[rows], self.entry[rows], self.probability[rows], self.anchor[rows]
        )


def select_candidates(graph: MentionGraph, table: CandidateTable) -> Candidates:
    """Return the plausible candidates of every mention, with a first estimate of probability."""
    evidence = table.evidence
    starts, counts = table.find_entries(graph.nodes["form"])
    node, entry = expand_ranges(starts, counts)
    person, prior = table.person[entry], table.prior[entry]
    log_support = _score_compiler(graph, evidence, node, person)
    term = graph.get_column("teacher_term")[node]
    log_support += (term >= 0) * evidence.term_log_odds[term, person]
    leading_counts = np.bincount(node[prior > _MIN_NEIGHBOR_PRIOR], minlength=len(graph))
    leading_counts = np.minimum(leading_counts, _MAX_NEIGHBOR_CANDIDATES)
    for are_teachers in (True, False):
        log_support += _score_neighbors(graph, table, starts, counts, leading_counts, are_teachers)
    is_possible = _check_lifetimes(graph, evidence, node, person)
    weight = is_possible * prior * np.exp(_SUPPORT_EXPONENT * log_support)
    relatives, anchors, relations = graph.relatives
    has_father = np.zeros(len(graph), np.bool_)
    has_father[anchors[(relations == FATHER).to_numpy()]] = True
    sons = np.flatnonzero(has_father[node])
    weight[sons] *= 10 * evidence.father_rate[person[sons]] + 0.1
    nil_prior = np.maximum(1 - sum_groups(node, prior, len(graph)), 0) + _NIL_WEIGHT
    probability = weight / (sum_groups(node, weight, len(graph)) + nil_prior)[node]
    is_protected = is_possible & (prior > _MIN_PROTECTED_PRIOR)
    kept = np.flatnonzero((probability > _MIN_PROBABILITY) | is_protected)
    kept = kept[
        select_top_rows(node[kept], probability[kept] + is_protected[kept], _MAX_KEPT_CANDIDATES)
    ]
    candidates = Candidates(node[kept], entry[kept], probability[kept], np.full(len(kept), NIL))

    is_pending = np.zeros(len(graph), np.bool_)
    is_pending[relatives] = graph.nodes["form"].is_null().to_numpy()[relatives]
    for _ in range(_MAX_RELATIVE_DEPTH):
        ready = np.flatnonzero(is_pending[relatives] & ~is_pending[anchors])
        if not len(ready):
            break
        candidates = _add_relatives(graph, table, candidates, ready)
        is_pending[relatives[ready]] = False
    return candidates


def _compute_affinity(evidence: Evidence, teacher: Ints, student: Ints) -> Floats:
    """Return the lift of each pair: that of its link, plus a smaller one that its dates give."""
    era = evidence.knowledge.era
    deviation = (era[student] - era[teacher] - GENERATION_YEARS) / GAP_DEVIATION_YEARS
    affinity: Floats = 0.3 / (1 + deviation * deviation / 4) ** 2
    rows, links = evidence.find_links(teacher, student)
    affinity[rows] += evidence.link_lift[links]
    return affinity


def _score_compiler(graph: MentionGraph, evidence: Evidence, node: Ints, person: Ints) -> Floats:
    """Return the log support that each candidate for a compiler's teacher has from the compiler."""
    compiler = graph.get_column("compiler") * graph.get_column("is_compiler_teacher")
    rows = np.flatnonzero(((compiler != NIL) & (compiler < evidence.size))[node])
    log_support = np.zeros(len(node), np.float32)
    log_support[rows] = np.log(_compute_affinity(evidence, person[rows], compiler[node[rows]]))
    return log_support


def _score_neighbors(
    graph: MentionGraph,
    table: CandidateTable,
    starts: Ints,
    counts: Ints,
    leading_counts: Ints,
    are_teachers: bool,
) -> Floats:
    """Return each candidate's mean log support from its mention's teachers, or its students.

    It comes from the first `leading_counts` entries of each neighbor. It depends only on the two
    forms, so it is computed once for each pair of them.
    """
    node, neighbor = (graph.student, graph.teacher)[:: 1 if are_teachers else -1]
    has_candidates = (counts[node] > 0) & (counts[neighbor] > 0)
    node, neighbor = node[has_candidates], neighbor[has_candidates]
    _, edges, form_pair = np.unique(
        starts[node] << 32 | starts[neighbor], return_index=True, return_inverse=True
    )
    pair_counts = counts[node[edges]]
    pair, entry = expand_ranges(starts[node[edges]], pair_counts)
    row, neighbor_entry = expand_ranges(
        starts[neighbor[edges]][pair], leading_counts[neighbor[edges]][pair]
    )
    people = table.person[neighbor_entry], table.person[entry][row]
    affinity = _compute_affinity(table.evidence, *people[:: 1 if are_teachers else -1])
    # The remainder of the neighbor's prior is neutral: its affinity is 1.
    support = 1 + sum_groups(row, table.prior[neighbor_entry] * (affinity - 1), len(entry))
    log_support = np.log(np.maximum(support, 1e-3))

    edge, source = expand_ranges((np.cumsum(pair_counts) - pair_counts)[form_pair], counts[node])
    shift = (np.cumsum(counts) - counts)[node] - (np.cumsum(pair_counts) - pair_counts)[form_pair]
    share = (1 / np.bincount(node)[node]).astype(np.float32)
    return sum_groups(source + shift[edge], log_support[source] * share[edge], int(counts.sum()))


def _add_relatives(
    graph: MentionGraph, table: CandidateTable, candidates: Candidates, ready: Ints
) -> Candidates:
    """Add the candidates of `graph.relatives` at `ready`, for each likely person at its anchor."""
    relatives, anchors, relations = graph.relatives
    starts, counts = find_ranges(candidates.node, len(graph))
    group, row = expand_ranges(starts[anchors[ready]], counts[anchors[ready]])
    is_likely = candidates.probability[row] > _MIN_ANCHOR_PROBABILITY
    relative, row = ready[group[is_likely]], row[is_likely]
    anchor = table.person[candidates.entry[row]]
    forms = format_relative_forms(relations.gather(relative), anchor)
    group, entry = expand_ranges(*table.find_entries(forms))
    probability = candidates.probability[row][group] * table.prior[entry]
    added = Candidates(relatives[relative][group], entry, probability, anchor[group])
    added = added.take_rows(select_top_rows(added.node, probability, _MAX_KEPT_CANDIDATES))
    # Two anchors, such as brothers, can propose one person. The likelier proposal is kept.
    _, first = np.unique(added.node << 32 | table.person[added.entry], return_index=True)
    added = added.take_rows(first)
    best = np.zeros(len(graph), np.float32)
    np.maximum.at(best, added.node, added.probability)
    added = added.take_rows(np.flatnonzero(added.probability > _MIN_PROBABILITY * best[added.node]))
    merged = Candidates(*map(np.concatenate, zip(candidates, added, strict=True)))
    return merged.take_rows(np.argsort(merged.node, kind="stable"))


def _check_lifetimes(graph: MentionGraph, evidence: Evidence, node: Ints, person: Ints) -> Bools:
    """Return False for a candidate who died too early to be the teacher of a known compiler.

    The compilers of the core books also cite earlier authorities with "from" or "said", and such
    a name is identified so that the gap can be reported. In a later collection the same wording
    nearly always continues an earlier chain.
    """
    term, birth = pl.col("term"), pl.col("compiler_birth")
    is_direct = term.is_in(_DIRECT_TERMS) | ~(pl.col("is_core") | term.is_in(_CITING_TERMS))
    is_checked = pl.col("is_compiler_teacher") & is_direct & ~pl.col("is_fixed") & (birth > 0)
    earliest = pl.when(is_checked).then(birth + _MIN_HEARING_AGE).otherwise(-(2**15))
    earliest_death = graph.nodes.select(earliest).to_series().to_numpy()
    return np.asarray(evidence.knowledge.latest_death[person] >= earliest_death[node], np.bool_)
