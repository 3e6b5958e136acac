"""Candidate generation: the people whom a form may mean, with a prior and features of the name."""

import threading
from collections.abc import Sequence
from itertools import batched

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import (
    Bools,
    Floats,
    Ints,
    maximize_groups,
    rank_rows,
    select_top_rows,
    sum_groups,
)
from silsilah.hadith.narrators.linker.evidence import Evidence, classify_openings
from silsilah.hadith.narrators.linker.knowledge import LINEAGE_ROLES, KnowledgeBase
from silsilah.hadith.narrators.linker.mentions import (
    FATHER,
    FATHERS_FATHER,
    FIXED_PREFIX,
    GRANDFATHER,
    RELATIVE_PREFIX,
)
from silsilah.hadith.narrators.linker.name_index import UNKNOWN_TERM, EncodedNames, parse_form
from silsilah.hadith.narrators.names.parts import NamePart, NameRole, is_kunya

NAME_FEATURES = (
    *("first_similarity", "second_similarity", "last_similarity", "worst_mismatch"),
    *("given_mismatch", "lineage_mismatch", "kunya_mismatch", "nisba_mismatch"),
    *("missing_parts", "unknown_words", "matched_rarity", "unmatched_rarity"),
    *("name_score", "relative_name_score", "tied_people", "part_count"),
    *("starts_with_ibn", "starts_with_kunya", "opening_share"),
    *("form_count", "is_counted", "form_total", "form_share", "person_share"),
    *("is_listed", "listed_people", "log_prior", "prior"),
)

# The log-likelihood that a person loses by lacking a part of the mention, by the part's role.
_MISSING_PART_COST = np.array([11, 9, 6, 5, 10, 9, 6, 2.5, 2.5], np.float32)
_RELATIVE_COST_FACTOR = 0.6  # A relative's name is inferred, and so less certain.
_POPULARITY_EXPONENT = 0.8
# Pseudo-counts: of all unseen uses of a form together, of a listed form, of a known teacher.
_UNSEEN_COUNT, _LISTED_COUNT, _TEACHER_COUNT = 1.5, 0.1, 0.05
_TEACHER_SCORE = 3
_MAX_RELATIVE_TEACHERS = 48
_MAX_CANDIDATES = 64
# The limit for a relative, and for a name that matches nobody well.
_MAX_WEAK_CANDIDATES, _MIN_COVERAGE = 8, 0.1
_RANGE_BASE = _MAX_CANDIDATES + 1  # A range of entries is stored as start * base + count.
_MIN_PRIOR, _LISTED_BONUS = 4e-4, 20
_MIN_SIMILARITY, _MIN_MATCH_SIMILARITY = 0.3, 0.5
_MIN_RARE_NAME_RARITY = 6
_FORMS_PER_BATCH = 4096

# The generations of a person's name that recur in a relative's: (the person's, the relative's).
_SHARED_GENERATIONS = {
    **dict.fromkeys([FATHER, FATHERS_FATHER], ((1, 0), (2, 1), (3, 2))),
    GRANDFATHER: ((2, 0), (3, 1)),
    **dict.fromkeys(["uncle", "aunt"], ((2, 1), (3, 2))),
    **dict.fromkeys(["brother", "sister"], ((1, 1), (2, 2))),
    **dict.fromkeys(["son", "daughter"], ((0, 1), (1, 2))),
}


class CandidateTable:
    """A thread-safe cache with a range of entries for each form, by descending `prior`.

    The priors of a form sum to less than 1, and the remainder is the prior of `NIL`.
    """

    def __init__(self, evidence: Evidence, hidden: Ints | None = None) -> None:
        """`hidden` people are never candidates, so that training meets unregistered narrators."""
        self.evidence = evidence
        self._is_visible = np.ones(evidence.size, np.bool_)
        self._is_visible[[] if hidden is None else hidden] = False
        self._ranges: dict[str | None, int] = {None: 0}
        self._lock = threading.Lock()
        self.size = 0
        self.person: Ints = np.empty(0, np.intp)
        self.prior: Floats = np.empty(0, np.float32)
        self.features: Floats = np.empty((0, len(NAME_FEATURES)), np.float32)

    def find_entries(self, forms: pl.Series) -> tuple[Ints, Ints]:
        """Return the first entry and the number of entries of each of `forms`."""
        keys = forms.to_list()
        missing = [form for form in dict.fromkeys(keys) if form not in self._ranges]
        for batch in batched(missing, _FORMS_PER_BATCH, strict=False):
            self._append_entries(batch, *self._generate_candidates(batch))
        ranges = np.fromiter(map(self._ranges.__getitem__, keys), np.intp, len(keys))
        starts, counts = np.divmod(ranges, _RANGE_BASE)
        return starts, counts

    def _append_entries(
        self, forms: Sequence[str], name: Ints, person: Ints, prior: Floats, features: Floats
    ) -> None:
        with self._lock:
            start, stop = self.size, self.size + len(person)
            if stop > len(self.person):
                self.person = _grow_array(self.person, start, 2 * stop)
                self.prior = _grow_array(self.prior, start, 2 * stop)
                self.features = _grow_array(self.features, start, 2 * stop)
            self.person[start:stop], self.prior[start:stop] = person, prior
            self.features[start:stop] = features
            counts = np.bincount(name, minlength=len(forms))
            starts = start + np.cumsum(counts) - counts
            ranges = (starts * _RANGE_BASE + counts).tolist()
            self._ranges.update(zip(forms, ranges, strict=True))
            self.size = stop

    def _generate_candidates(self, forms: Sequence[str]) -> tuple[Ints, Ints, Floats, Floats]:
        """Return the index in `forms`, the person, the prior and the features of each entry."""
        evidence, size = self.evidence, len(forms)
        form = pl.Series(forms, dtype=pl.String)
        # The id at the end of a relative's form, or of a fixed mention's.
        subject = form.str.extract(r"(\d+)$").cast(pl.Int64).fill_null(0).to_numpy()
        is_relative = form.str.starts_with(RELATIVE_PREFIX).to_numpy()
        is_fixed = form.str.starts_with(FIXED_PREFIX).to_numpy()
        index = evidence.knowledge.name_index
        names = index.encode_names([_parse_query(form, evidence.knowledge) for form in forms])
        name, person, (count, is_listed, teacher_share) = self._retrieve_people(
            form, names, subject, is_relative, is_fixed
        )

        pair, part, similarity = index.compare_parts(names, name, person)
        cost = _MISSING_PART_COST[names.role]
        cost[is_relative[names.name]] *= _RELATIVE_COST_FACTOR
        score = sum_groups(pair, cost[part] * (similarity - 1), len(name))
        best_score = maximize_groups(name, score, size, -np.inf)
        popularity = evidence.popularity[person]
        unseen = np.exp(score - best_score[name] + _TEACHER_SCORE * (teacher_share > 0))
        unseen *= popularity**_POPULARITY_EXPONENT
        prior = _UNSEEN_COUNT * unseen / sum_groups(name, unseen, size)[name] + count
        prior += _LISTED_COUNT * is_listed * popularity**0.3 + _TEACHER_COUNT * teacher_share**0.5
        prior /= sum_groups(name, prior, size)[name]

        # A listed form and the best match of a rare name stay, however seldom the person narrates.
        rarity = sum_groups(names.name, index.rarity[names.term], size)
        is_tied = score >= best_score[name] - 0.5
        is_rare_match = is_tied & (rarity > _MIN_RARE_NAME_RARITY)[name]
        is_attested = (sum_groups(name, count + is_listed, size) > 0) | is_fixed
        coverage = np.where(is_attested, 0.99, 0.9 * np.exp(0.7 * best_score))
        is_plausible = prior * (1 + _LISTED_BONUS * is_listed) > _MIN_PRIOR
        # One word in common is no evidence for someone of whom only a heading is known.
        matched_parts = sum_groups(pair, similarity > _MIN_MATCH_SIMILARITY, len(name))
        is_unfounded = evidence.knowledge.is_heading_only[person] & (matched_parts < 2)
        kept = np.flatnonzero((is_plausible | is_rare_match) & (is_fixed[name] | ~is_unfounded))
        kept = kept[select_top_rows(name[kept], prior[kept], _MAX_CANDIDATES)]
        limit = np.where(
            is_relative | (coverage < _MIN_COVERAGE), _MAX_WEAK_CANDIDATES, _MAX_CANDIDATES
        )
        kept = kept[rank_rows(name[kept]) < limit[name[kept]]]
        form_total, listed_people, tied_people = (
            sum_groups(name, values, size)[name[kept]] for values in (count, is_listed, is_tied)
        )
        name, person, count, prior = name[kept], person[kept], count[kept], prior[kept]
        first_role = names.role[names.starts][name]
        features = _describe_similarity(evidence, names, name, person) | {
            "name_score": score[kept] / 8,
            "relative_name_score": (score[kept] - best_score[name]) / 8,
            "tied_people": np.log(tied_people) / 3,
            "part_count": np.log(names.counts[name]),
            "starts_with_ibn": first_role == NameRole.IBN,
            "starts_with_kunya": first_role == NameRole.KUNYA,
            "opening_share": evidence.opening_log_share[person, classify_openings(form)[name]] / 3,
            "form_count": np.log1p(count) / 2,
            "is_counted": count > 0,
            "form_total": np.log1p(form_total) / 3,
            "form_share": count / (form_total + 1),
            "person_share": np.log((count + 0.3) / (evidence.mention_count[person] + 1)) / 3,
            "is_listed": is_listed[kept],
            "listed_people": np.log1p(listed_people) / 2,
            "log_prior": np.log(prior + 1e-6) / 4,
            "prior": prior,
        }
        matrix = np.array([features[feature] for feature in NAME_FEATURES], np.float32).T
        return name, person, prior * coverage[name], matrix

    def _retrieve_people(
        self,
        forms: pl.Series,
        names: EncodedNames,
        subject: Ints,
        is_relative: Bools,
        is_fixed: Bools,
    ) -> tuple[Ints, Ints, list[Floats]]:
        """Return distinct (name, person) pairs, with count, is_listed and teacher share."""
        evidence = self.evidence
        attested_name, attested = evidence.find_forms(forms)
        relatives, fixed = np.flatnonzero(is_relative), np.flatnonzero(is_fixed)
        group, teacher, weight = evidence.list_teachers(subject[relatives])
        top = select_top_rows(group, weight, _MAX_RELATIVE_TEACHERS)
        share = weight[top] / evidence.weight_as_student[subject[relatives[group[top]]]]
        sources = [
            (attested_name, evidence.form_narrator[attested]),
            (relatives[group[top]], teacher[top]),
            (fixed, subject[fixed]),
            evidence.knowledge.name_index.retrieve_people(names),
        ]
        keys = np.concatenate([name.astype(np.int64) << 32 | person for name, person in sources])
        keys, row = np.unique(keys, return_inverse=True)
        name, person = keys >> 32, keys & 0xFFFFFFFF
        attested_row, teacher_row = np.split(row, np.cumsum([len(attested), len(top)]))[:2]
        values = [
            sum_groups(attested_row, evidence.form_count[attested], len(keys)),
            sum_groups(attested_row, evidence.form_is_listed[attested], len(keys)),
            sum_groups(teacher_row, share, len(keys)),
        ]
        is_subject = person == subject[name]
        is_kept = np.where(is_fixed[name], is_subject, ~is_subject & self._is_visible[person])
        return name[is_kept], person[is_kept], [column[is_kept] for column in values]


def _grow_array[Array: (Ints, Floats)](array: Array, used: int, capacity: int) -> Array:
    grown = np.empty((capacity, *array.shape[1:]), array.dtype)
    grown[:used] = array[:used]
    return grown


def _describe_similarity(
    evidence: Evidence, names: EncodedNames, name: Ints, person: Ints
) -> dict[str, Floats | Bools]:
    """Return the features that compare the parts of each `name` with those of its `person`."""
    index, size = evidence.knowledge.name_index, len(name)
    pair, part, similarity = index.compare_parts(names, name, person)
    counts = names.counts[name]
    first = np.cumsum(counts) - counts
    mismatch, role, rarity = 1 - similarity, names.role[part], index.rarity[names.term[part]]
    is_lineage = (role >= NameRole.FATHER) & (role <= NameRole.IBN)
    is_unknown = (names.term[part] == UNKNOWN_TERM) * mismatch
    return {
        "first_similarity": similarity[first],
        "second_similarity": similarity[first + np.minimum(counts - 1, 1)],
        "last_similarity": similarity[first + counts - 1],
        "worst_mismatch": maximize_groups(pair, mismatch, size),
        "given_mismatch": maximize_groups(pair, mismatch * (role == NameRole.GIVEN), size),
        "lineage_mismatch": maximize_groups(pair, mismatch * is_lineage, size),
        "kunya_mismatch": maximize_groups(pair, mismatch * (role == NameRole.KUNYA), size),
        "nisba_mismatch": maximize_groups(pair, mismatch * (names.is_nisba[part] > 0), size),
        "missing_parts": np.minimum(sum_groups(pair, similarity < _MIN_SIMILARITY, size), 4),
        "unknown_words": np.minimum(sum_groups(pair, is_unknown, size), 2),
        "matched_rarity": sum_groups(pair, rarity * similarity, size) / 8,
        "unmatched_rarity": sum_groups(pair, rarity * mismatch, size) / 8,
    }


def _parse_query(form: str, knowledge: KnowledgeBase) -> list[NamePart]:
    if not form.startswith(RELATIVE_PREFIX):
        return parse_form(form)
    relation, _, person = form.removeprefix(RELATIVE_PREFIX).rpartition(" ")
    return _infer_relative_name(relation, int(person), knowledge) or [
        NamePart(NameRole.OTHER, form)
    ]


def _infer_relative_name(relation: str, person: int, knowledge: KnowledgeBase) -> list[NamePart]:
    """Return the parts of a relative's name that follow from the name of `person`."""
    terms = zip(LINEAGE_ROLES, knowledge.lineage[:, person].tolist(), strict=True)
    words = {int(role): knowledge.name_index.words[term] for role, term in terms if term}
    parts = [
        NamePart(NameRole.KUNYA if role == NameRole.GIVEN and is_kunya(word) else role, word)
        for generation, role in _SHARED_GENERATIONS.get(relation, ())
        if (word := words.get(generation))
    ]
    # The register often names someone as "the mother of" a better known narrator.
    related_words = [
        words.get(NameRole.GIVEN) or words.get(NameRole.KUNYA),
        words.get(NameRole.FATHER),
        words.get(NameRole.EPITHET),
    ]
    return parts + [NamePart(NameRole.OTHER, word) for word in related_words if word]
