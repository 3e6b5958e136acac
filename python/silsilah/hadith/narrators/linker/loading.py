"""The knowledge base and the linker of the active workspace."""

import polars as pl

from silsilah.hadith.catalog import CATALOG_PATH
from silsilah.hadith.narrators.knowledge_base.table import (
    load_name_forms,
    load_people,
    load_teacher_links,
)
from silsilah.hadith.narrators.linker.evidence import Counts, Evidence
from silsilah.hadith.narrators.linker.knowledge import (
    KnowledgeBase,
    build_knowledge_arrays,
    create_knowledge_base,
)
from silsilah.hadith.narrators.linker.model import Linker
from silsilah.hadith.narrators.linker.parameters import PARAMETER_PATH, Parameters, read_parameters
from silsilah.storage.artifacts import Upstream, define_artifact
from silsilah.storage.codecs import ARRAYS, Arrays


@define_artifact(
    "linker-index",
    version=2,
    upstream=[load_people, load_name_forms, load_teacher_links],
    codec=ARRAYS,
    keep_in_memory=False,
)
def _load_knowledge_arrays() -> Arrays:
    return build_knowledge_arrays(load_people(), load_name_forms(), load_teacher_links())


@define_artifact("knowledge-base", upstream=[_load_knowledge_arrays])
def load_knowledge_base() -> KnowledgeBase:
    """Return the register, indexed for linking."""
    return create_knowledge_base(_load_knowledge_arrays(), load_name_forms(), load_teacher_links())


@define_artifact("linker", upstream=[load_knowledge_base, PARAMETER_PATH])
def load_linker() -> Linker:
    """Return the linker with the parameters that ship with the package."""
    return create_linker(load_knowledge_base(), read_parameters())


LINKER_UPSTREAM: list[Upstream] = [load_linker, CATALOG_PATH]
"""What an artifact of identified links depends on, apart from the links."""


def create_linker(knowledge: KnowledgeBase, parameters: Parameters) -> Linker:
    """Combine a register with `parameters`, whose counts of ids beyond it are ignored."""
    ids = pl.col("^(?:narrator|teacher|student)$")
    counts = (frame.filter(pl.all_horizontal(ids < len(knowledge))) for frame in parameters.counts)
    return Linker(Evidence(knowledge, Counts(*counts)), parameters.networks)
