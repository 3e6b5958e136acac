"""The training data of the catalog's collections, and the parameters that are fitted on it."""

from pathlib import Path

import numpy as np
import polars as pl

from silsilah.hadith.catalog import CATALOG_PATH, get_catalog
from silsilah.hadith.isnad import chains, load_parsed_book
from silsilah.hadith.languages import ARABIC, INDONESIAN
from silsilah.hadith.narrators.knowledge_base.chains import load_corrected_chains
from silsilah.hadith.narrators.linker.loading import create_linker, load_knowledge_base
from silsilah.hadith.narrators.linker.mentions import NIL, add_forms, build_mention_graph
from silsilah.hadith.narrators.linker.model import Linker
from silsilah.hadith.narrators.linker.parameters import (
    PARAMETER_PATH,
    decode_parameters,
    encode_parameters,
)
from silsilah.hadith.narrators.linker.training.fitting import TrainingBook, fit_linker
from silsilah.hadith.narrators.linker.training.labels import align_mentions, clean_labels
from silsilah.hadith.sources import UNNAMED, load_archive_table, load_book, load_reference_texts
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.atomic import FilePath, atomic_path
from silsilah.storage.codecs import ARRAYS, FRAME, Arrays

_COLUMNS = (
    *("row", "book", "number", "chain", "route", "position"),
    *("kind", "term", "start", "relation", "form", "is_latin"),
)
_REFERENCE_LANGUAGE_COUNT = 2


def fit_parameters(output_directory: FilePath) -> Path:
    """Fit the linker on all collections, and return the path of the file that it writes.

    The result is the file `linker.npz` that ships in the package.
    """
    arrays = _fit_without(None)
    path = Path(output_directory).expanduser() / PARAMETER_PATH.name
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as temporary, open(temporary, "wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    return path


@define_artifact(
    "linker-training-links",
    version=3,
    upstream=[load_parsed_book, load_book, load_archive_table, load_knowledge_base, CATALOG_PATH],
    codec=FRAME,
    keep_in_memory=False,
)
def load_training_links(book: str) -> pl.DataFrame:
    """Return a book's links with their forms, and with labels if it has reference chains.

    The labels come from the book's own reference chains and from the register alone, so leaving
    out the book leaves out all that it could teach.
    """
    links = load_parsed_book(book, ARABIC.name).links
    if get_catalog()[book].reference_archive is None:
        return add_forms(links).select(_COLUMNS)
    translated = chains(load_reference_texts(book, INDONESIAN.name))
    translated = translated.with_columns(pl.col("row") + pl.lit(links["row"]).max() + 1)
    reference = load_corrected_chains(book)
    links = pl.concat([links, translated], how="diagonal_relaxed")
    links = links.join(reference, on="number", how="semi", maintain_order="left")
    links = add_forms(links).select(_COLUMNS)
    graph, node = build_mention_graph(links)
    texts = links.unique("row", maintain_order=True).select("number").with_row_index("text")
    reference = texts.join(reference, on="number", maintain_order="left_right")
    knowledge = load_knowledge_base()
    labels = align_mentions(graph, reference, knowledge.name_index)
    labels = clean_labels(graph, np.where(labels == UNNAMED, NIL, labels), knowledge)
    return links.with_columns(narrator=pl.Series(labels[node], dtype=pl.Int64))


def _fit_without(excluded_book: str | None) -> Arrays:
    books = [
        TrainingBook(
            load_training_links(book),
            1 / _REFERENCE_LANGUAGE_COUNT if collection.reference_archive else 1,
        )
        for book, collection in get_catalog().items()
        if book != excluded_book and ARABIC.name in collection.languages
    ]
    return encode_parameters(fit_linker(load_knowledge_base(), books))


@define_artifact(
    "linker-parameters",
    upstream=[load_training_links, PARAMETER_PATH],
    codec=ARRAYS,
    keep_in_memory=False,
)
def _load_parameters_without(book: str) -> Arrays:
    return _fit_without(book)


@define_artifact("linker-without", upstream=[_load_parameters_without], keep_in_memory=False)
def load_linker_without(book: str) -> Linker:
    """Return a linker that was fitted on every collection but `book`."""
    return create_linker(load_knowledge_base(), decode_parameters(_load_parameters_without(book)))
