"""Labels for mentions: by alignment with reference chains, or from the register's own links."""

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import Ints, sum_groups
from silsilah.hadith.narrators.linker.candidates import NAME_FEATURES
from silsilah.hadith.narrators.linker.knowledge import KnowledgeBase
from silsilah.hadith.narrators.linker.mentions import NIL, MentionGraph
from silsilah.hadith.narrators.linker.model import Linker, split_graph
from silsilah.hadith.narrators.linker.name_index import NameIndex, parse_form

UNLABELLED = -1
"""The label of a mention that teaches nothing. `NIL` teaches that it is no registered person."""

_CHAIN_END = 0
_ALIGNMENT_ROUNDS = 3
_MIN_ALIGNMENT_SCORE = 0.68
_NEIGHBOR_SCORE, _CHAIN_END_SCORE, _DISTANCE_PENALTY = 0.5, 0.2, 0.03
_MIN_KNOWN_FORM_SIMILARITY, _MIN_ARABIC_SIMILARITY = 0.5, 0.3
_STORY_TERMS = ("said", "asked", "that")
_MIN_PSEUDO_LABEL_PROBABILITY = 0.9
_MAX_PSEUDO_LABEL_MISMATCH = 0.35


def align_mentions(graph: MentionGraph, reference: pl.DataFrame, index: NameIndex) -> Ints:
    """Return each node's person among those of its text's reference chains, or `UNLABELLED`.

    `reference` has text, chain, position and narrator. A mention takes the person whose name is
    similar to it, or else the one who stands between the same two neighbors.
    """
    nodes = graph.nodes.with_row_index("node").cast({"node": pl.Int64})
    listed = reference.group_by("text", "narrator").agg(listed=pl.col("position").first())
    pairs = nodes.select("node", "text", "form", "position").join(listed, on="text")
    pairs = pairs.join(_score_names(pairs, index), on=["form", "narrator"], how="left")
    narrator, chain_end = pl.col("narrator"), pl.lit(_CHAIN_END, pl.Int64)
    student = narrator.shift(-1, fill_value=_CHAIN_END).over("text", "chain")
    links = pl.concat(
        [
            reference.select("text", teacher=narrator, student=student),
            reference.filter(position=1).select("text", teacher=chain_end, student=narrator),
        ]
    ).unique()
    labels, text = np.full(len(graph), UNLABELLED), graph.get_column("text")
    for _ in range(_ALIGNMENT_ROUNDS):
        scored = pairs
        for role, side, center, neighbor, end_column in [
            ("student", "teacher", graph.student, graph.teacher, "is_first"),
            ("teacher", "student", graph.teacher, graph.student, "is_last"),
        ]:
            ends = np.flatnonzero(graph.get_column(end_column))
            node = np.concatenate([center, ends])
            neighbor_labels = np.concatenate([labels[neighbor], np.full(len(ends), _CHAIN_END)])
            is_end = pl.col(side).max() == _CHAIN_END
            support = (
                pl.DataFrame({"node": node, "text": text[node], side: neighbor_labels})
                .join(links, on=["text", side])
                .group_by("node", narrator=role)
                .agg(pl.when(is_end).then(_CHAIN_END_SCORE).otherwise(_NEIGHBOR_SCORE).alias(side))
            )
            scored = scored.join(support, on=["node", "narrator"], how="left")
        score = pl.sum_horizontal("similarity", "teacher", "student")
        is_relative = pl.col("form").is_null() & (pl.col("student") == _NEIGHBOR_SCORE)
        distance = (pl.col("position") - pl.col("listed")).abs()
        best = (
            scored.filter((score > _MIN_ALIGNMENT_SCORE) | is_relative)
            .sort(score - _DISTANCE_PENALTY * distance, "narrator")
            .unique("node", keep="last")
        )
        labels[:] = UNLABELLED
        labels[best["node"].to_numpy()] = best["narrator"].to_numpy()
    return labels


def _score_names(pairs: pl.DataFrame, index: NameIndex) -> pl.DataFrame:
    """Return the similarity of each distinct form and narrator in `pairs`."""
    pairs = pairs.select("form", "narrator").drop_nulls().unique().sort("form")
    forms = pairs["form"].unique(maintain_order=True).to_list()
    names = index.encode_names([parse_form(form) for form in forms])
    name = pairs["form"].rle_id().to_numpy()
    pair, _, similarity = index.compare_parts(names, name, pairs["narrator"].to_numpy())
    counts = names.counts[name]
    mean = sum_groups(pair, similarity, len(pairs)) / counts
    return pairs.with_columns(similarity=(mean + similarity[np.cumsum(counts) - counts]) / 2)


def clean_labels(graph: MentionGraph, labels: Ints, knowledge: KnowledgeBase) -> Ints:
    """Remove the labels that contradict their name, and give `NIL` to what is no narrator.

    Where the parser and the reference disagree, alignment by neighbors puts one person's label on
    another's name. A real name that the reference omits, as it omits many cited routes, teaches
    nothing either, unless it is a character of the story whom the parser took for its source.
    """
    nodes = graph.nodes.with_columns(narrator=labels, is_labelled=labels != UNLABELLED)
    listed = knowledge.name_forms.select("form", narrator="id", is_listed=True)
    similarity = _score_names(nodes.filter(pl.col("narrator") > NIL), knowledge.name_index)
    for table in (similarity, listed):
        nodes = nodes.join(table, on=["form", "narrator"], how="left", maintain_order="left")
    is_known_form = pl.col("form").is_in(listed["form"].implode())
    is_misaligned = pl.col("is_listed").is_null() & (
        (is_known_form & (pl.col("similarity") < _MIN_KNOWN_FORM_SIMILARITY))
        | (~pl.col("is_latin") & (pl.col("similarity") < _MIN_ARABIC_SIMILARITY))
    )
    is_name = is_known_form | (pl.col("is_labelled").mean().over("form") > 0.5)
    is_story_character = pl.col("is_first") & pl.col("term").is_in(_STORY_TERMS)
    is_non_name = ~pl.col("is_labelled") & (~is_name | is_story_character) & pl.col("is_heard")
    cleaned = pl.when(is_misaligned).then(UNLABELLED).when(is_non_name).then(NIL)
    return nodes.select(cleaned.otherwise("narrator")).to_series().to_numpy()


def generate_pseudo_labels(graph: MentionGraph, linker: Linker) -> Ints:
    """Label, with no network, the mentions whose name and whose links both agree with a person."""
    return np.concatenate([_label_batch(batch, linker) for batch in split_graph(graph)])


def _label_batch(graph: MentionGraph, linker: Linker) -> Ints:
    inference = linker.start_inference(graph)
    person, probability = inference.get_best()
    rows = np.flatnonzero(inference.person == person[inference.node])
    features = np.zeros((len(graph), len(NAME_FEATURES)), np.float32)
    features[inference.node[rows]] = inference.extractor.get_name_features(rows)
    name = dict(zip(NAME_FEATURES, features.T, strict=True))
    mismatch = np.max([name[f"{part}_mismatch"] for part in ("given", "lineage", "nisba")], axis=0)
    is_attested = (name["is_listed"] > 0) | (name["is_counted"] > 0)
    is_similar = (mismatch < _MAX_PSEUDO_LABEL_MISMATCH) & (name["first_similarity"] > 0.5)
    is_relative = graph.nodes["relation"].is_not_null().to_numpy()

    edges, _ = linker.evidence.find_links(person[graph.teacher], person[graph.student])
    compiler = graph.get_column("compiler") * graph.get_column("is_compiler_teacher")
    has_teacher, has_student = np.zeros((2, len(graph)), np.bool_)
    has_teacher[graph.student[edges]] = has_student[graph.teacher[edges]] = True
    has_student[linker.evidence.find_links(person, compiler)[0]] = True
    has_name = (is_attested | is_similar) & ~is_relative
    is_supported = np.where(has_name, has_teacher | has_student, is_relative & has_student)
    is_supported &= ~is_relative | (probability > 0.5)
    is_likely = (probability > _MIN_PSEUDO_LABEL_PROBABILITY) | is_relative
    return np.where(is_supported & is_likely, person, UNLABELLED)
