"""The file format of the fitted parameters: a NumPy archive of weights and of Parquet tables."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from silsilah.errors import InputError
from silsilah.hadith.narrators.linker.arrays import Floats
from silsilah.hadith.narrators.linker.evidence import Counts
from silsilah.hadith.narrators.linker.network import Network
from silsilah.storage.codecs import Arrays

PARAMETER_PATH = Path(__file__).with_name("linker.npz")
FORMAT_VERSION = 1


class Parameters(NamedTuple):
    """Everything that is fitted: counts from identified chains, and a network for each round."""

    counts: Counts
    networks: list[Network]


def encode_parameters(parameters: Parameters) -> Arrays:
    """Return `parameters` as named arrays of numbers."""
    arrays: Arrays = {"format_version": np.array(FORMAT_VERSION)}
    for name, frame in parameters.counts._asdict().items():
        buffer = io.BytesIO()
        frame.write_parquet(buffer, compression_level=19, statistics=False)
        arrays[name] = np.frombuffer(buffer.getvalue(), np.uint8)
    for round_index, network in enumerate(parameters.networks):
        for depth, layer in enumerate(network.layers):
            arrays[f"network{round_index}.{depth}"] = layer.astype(np.float16)
    return arrays


def decode_parameters(arrays: Arrays) -> Parameters:
    """Invert `encode_parameters`."""
    if (version := int(arrays["format_version"])) != FORMAT_VERSION:
        raise InputError(
            f"The linker's parameters have format {version}; expected {FORMAT_VERSION}."
        )
    layers: dict[str, list[Floats]] = {}
    for name in sorted(arrays.keys() - {"format_version", *Counts._fields}):
        layers.setdefault(name.partition(".")[0], []).append(arrays[name].astype(np.float32))
    counts = Counts(*(pl.read_parquet(arrays[name].tobytes()) for name in Counts._fields))
    return Parameters(counts, [Network(network) for network in layers.values()])


def read_parameters(path: Path = PARAMETER_PATH) -> Parameters:
    """Read a parameter file, by default the one that ships with the package."""
    with np.load(path) as arrays:
        return decode_parameters(dict(arrays))
