"""Fits the networks and the counts from a set of books.

In-sample counts leak labels, so each book's features are computed from the other books' counts,
which is how a new book will look to the networks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import Floats, Ints, sum_groups
from silsilah.hadith.narrators.linker.evidence import Counts, Evidence
from silsilah.hadith.narrators.linker.knowledge import KnowledgeBase
from silsilah.hadith.narrators.linker.mentions import NIL, MentionGraph, build_mention_graph
from silsilah.hadith.narrators.linker.model import Inference, Linker
from silsilah.hadith.narrators.linker.network import Network, fit_network
from silsilah.hadith.narrators.linker.parameters import Parameters
from silsilah.hadith.narrators.linker.training.augmentation import augment_chains
from silsilah.hadith.narrators.linker.training.counting import count_mentions, sum_counts
from silsilah.hadith.narrators.linker.training.labels import UNLABELLED, generate_pseudo_labels
from silsilah.progress import progress

STEP_COUNTS = (4000, 2500, 1500)
"""The number of training steps of each round's network."""

_TEXTS_PER_REFERENCE_FOLD, _TEXTS_PER_SELF_TRAINED_FOLD = 6000, 10_000
_SELF_TRAINED_FOLDS = 4
_MIXED_FOLD_PERIOD = 5
# In the first pass a later narrator has no counts yet, and loses to any famous namesake.
_PSEUDO_LABEL_PASSES = 2
_MIN_COUNTED_PROBABILITY = 0.85
_EASY_PROBABILITY, _EASY_SAMPLE_RATE = 0.98, 0.15
_RARE_POPULARITY, _FAMOUS_POPULARITY = 30, 1000


@dataclass(frozen=True)
class _Dropout:
    """The shares of the register that a fold goes without."""

    rare_people: float
    other_people: float
    links: float
    forms: float


_REFERENCE_DROPOUT = _Dropout(rare_people=0.03, other_people=0.003, links=0, forms=0)
# Pseudo-labels exist only where the register agrees with a chain. Dropout restores the people,
# links and forms that a new book has and the register lacks.
_SELF_TRAINED_DROPOUT = _Dropout(rare_people=0.1, other_people=0.025, links=0.12, forms=0.15)


@dataclass(frozen=True)
class TrainingBook:
    """The links of a book with their forms. Those of a reference book have labels in `narrator`."""

    links: pl.DataFrame
    weight: float = 1
    """What one mention counts: less than 1 if `links` holds each hadith in several languages."""


class _LabelledBook:
    """A book's graph with its current labels, and their counts."""

    def __init__(self, book: TrainingBook, knowledge: KnowledgeBase) -> None:
        self.links, self._weight, self._books = book.links, book.weight, knowledge.books
        self.has_reference = "narrator" in book.links.columns
        self.graph, self._node = build_mention_graph(book.links)
        self.counts: list[Counts] = []
        if self.has_reference:
            self.set_labels(_collect_labels(self.graph, self._node, book.links))

    def set_labels(self, labels: Ints) -> None:
        """Store the labels, and count them apart for the mixed fold and for the other texts."""
        self.links = self.links.with_columns(narrator=pl.Series(labels[self._node], dtype=pl.Int64))
        is_mixed = np.zeros(len(self.graph), np.bool_)
        is_mixed[self._node] = self.links["number"].to_numpy() % _MIXED_FOLD_PERIOD == 0
        self.counts = [
            count_mentions(self.graph, labels, is_counted, self._weight, self._books)
            for is_counted in (~is_mixed, is_mixed)
        ]


def fit_linker(
    knowledge: KnowledgeBase,
    training_books: Sequence[TrainingBook],
    step_counts: Sequence[int] = STEP_COUNTS,
) -> Parameters:
    """Fit on `training_books`, of which at least two must have reference labels."""
    with progress("Training the narrator model", len(step_counts) + 3) as advance:
        books = [_LabelledBook(book, knowledge) for book in training_books]
        unlabelled = [book for book in books if not book.has_reference]
        for _ in range(_PSEUDO_LABEL_PASSES):
            linker = Linker(Evidence(knowledge, _sum_books(books)), [])
            for book in unlabelled:
                book.set_labels(generate_pseudo_labels(book.graph, linker))
        advance()
        random = np.random.default_rng(0)
        folds = list(_build_folds(knowledge, books, random))
        advance()
        networks: list[Network] = []
        for step_count in step_counts:
            networks.append(_fit_round(folds, step_count, random))
            advance()
        del folds
        # The counts of a book that has no reference come from the networks' confident answers. The
        # pseudo-labels of that book are left out of the evidence, lest they confirm themselves.
        groups = _group_books(unlabelled)
        linkers = (
            Linker(Evidence(knowledge, _sum_books(books, excluded=group)), networks)
            for group in groups
        )
        for group, linker in zip(groups, linkers, strict=True):
            for book in group:
                person, probability = linker.link_mentions(book.graph)
                book.set_labels(np.where(probability > _MIN_COUNTED_PROBABILITY, person, NIL))
        advance()
    return Parameters(_sum_books(books), networks)


def _collect_labels(graph: MentionGraph, node: Ints, links: pl.DataFrame) -> Ints:
    labels = np.full(len(graph), UNLABELLED)
    labels[node] = links["narrator"].to_numpy()
    return labels


def _sum_books(books: Sequence[_LabelledBook], excluded: Sequence[_LabelledBook] = ()) -> Counts:
    return sum_counts(counts for book in books if book not in excluded for counts in book.counts)


def _group_books(books: Sequence[_LabelledBook]) -> list[Sequence[_LabelledBook]]:
    return [books[start::_SELF_TRAINED_FOLDS] for start in range(_SELF_TRAINED_FOLDS)][: len(books)]


def _build_folds(
    knowledge: KnowledgeBase, books: Sequence[_LabelledBook], random: np.random.Generator
) -> Iterator[tuple[Inference, Ints]]:
    """Yield each fold's inference and labels."""
    reference = [book for book in books if book.has_reference]
    unlabelled = [book for book in books if not book.has_reference]
    # A mixed fold, of some hadith from every book, shows how a book looks through its own counts.
    mixed_counts = sum_counts(book.counts[0] for book in books)
    reference_groups: Sequence[Sequence[_LabelledBook]] = [[book] for book in reference]
    for groups, dropout, text_count in (
        (reference_groups, _REFERENCE_DROPOUT, _TEXTS_PER_REFERENCE_FOLD),
        (_group_books(unlabelled), _SELF_TRAINED_DROPOUT, _TEXTS_PER_SELF_TRAINED_FOLD),
    ):
        for group in groups:
            links = [book.links for book in group]
            yield _build_fold(
                knowledge, _sum_books(books, group), links, text_count, dropout, random
            )
        is_mixed = pl.col("number") % _MIXED_FOLD_PERIOD == 0
        if mixed := [book.links.filter(is_mixed) for group in groups for book in group]:
            yield _build_fold(knowledge, mixed_counts, mixed, 2 * text_count, dropout, random)


def _build_fold(
    knowledge: KnowledgeBase,
    counts: Counts,
    books: Sequence[pl.DataFrame],
    text_count: int,
    dropout: _Dropout,
    random: np.random.Generator,
) -> tuple[Inference, Ints]:
    links = pl.concat(
        links.with_columns(pl.col("row").cast(pl.Int64) + (index << 32))
        for index, links in enumerate(books)
    )
    rows = random.permutation(links["row"].unique(maintain_order=True).to_numpy())[:text_count]
    links = links.filter(pl.col("row").is_in(pl.Series(rows).implode()))
    links = augment_chains(links, knowledge, random)
    graph, node = build_mention_graph(links)
    forms, teacher_links = (
        frame.filter(random.random(len(frame)) >= share)
        for frame, share in [
            (knowledge.name_forms, dropout.forms),
            (knowledge.teacher_links, dropout.links),
        ]
    )
    evidence = Evidence(replace(knowledge, name_forms=forms, teacher_links=teacher_links), counts)
    hidden_share = np.select(
        [evidence.popularity < _RARE_POPULARITY, evidence.popularity < _FAMOUS_POPULARITY],
        [dropout.rare_people, dropout.other_people],
    )
    hidden = np.flatnonzero(random.random(evidence.size) < hidden_share)
    return Linker(evidence, [], hidden).start_inference(graph), _collect_labels(graph, node, links)


def _fit_round(
    folds: Sequence[tuple[Inference, Ints]], step_count: int, random: np.random.Generator
) -> Network:
    """Fit a network on the unsettled mentions of `folds`, and then apply it to them."""
    examples = (_sample_examples(inference, labels, random) for inference, labels in folds)
    features, is_start, targets, weights = map(np.concatenate, zip(*examples, strict=True))
    network = fit_network(features, np.cumsum(is_start), targets, weights, step_count, seed=0)
    del features
    for inference, _ in folds:
        inference.apply_network(network)
    return network


def _sample_examples(
    inference: Inference, labels: Ints, random: np.random.Generator
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return features, whether a row starts a mention, whether it is correct, and its weight.

    Most mentions are easy, so only a sample of those is kept, with a higher weight.
    """
    node = inference.node
    is_correct = (inference.person == labels[node]).astype(np.float32)
    is_easy = sum_groups(node, is_correct * inference.probability, len(labels)) > _EASY_PROBABILITY
    is_sampled = (labels != UNLABELLED) & (
        ~is_easy | (random.random(len(labels)) < _EASY_SAMPLE_RATE)
    )
    rows = inference.active_rows[is_sampled[node[inference.active_rows]]]
    weights = np.where(is_easy, 1 / _EASY_SAMPLE_RATE, 1).astype(np.float32)
    features = inference.extractor.extract_features(inference.probability, rows)
    is_start = (np.diff(node[rows], prepend=-1) != 0).astype(np.float64)
    return features, is_start, is_correct[rows], weights[node[rows]]
