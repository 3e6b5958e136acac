"""The other miners: what each can do, whether it is installed, and how to run it."""

import importlib.metadata
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from benches.compare import parse_brace_label, parse_label
from benches.inputs import Input

TIMED = Path(__file__).parent / "timed"
type Options = Mapping[str, Any]  # the keyword arguments of `silsilah.mine`


class NotInstalledError(Exception):
    """Says which peer is missing and how to get it."""


@dataclass(frozen=True)
class Peer(ABC):
    package: str
    algorithm: str
    supported_options: tuple[str, ...] = ("min_count",)
    keep: str = "all"

    @property
    def name(self) -> str:
        return f"{self.package} {self.algorithm}"

    def can_mine(self, data: Input, options: Options) -> bool:
        return options.get("keep", "all") == self.keep and set(options) <= {
            *self.supported_options,
            "keep",
        }

    @abstractmethod
    def get_version(self) -> str:
        """Raises NotInstalledError if the peer cannot run here."""

    @abstractmethod
    def build_command(self, data: Input, options: Options, output: Path) -> list[object]: ...

    @abstractmethod
    def read_output(self, data: Input, output: Path) -> pl.DataFrame:
        """The output in the form of `benches.compare`."""


class Cspade(Peer):
    def get_version(self) -> str:
        return _r_package_version()

    def build_command(self, data: Input, options: Options, output: Path) -> list[object]:
        return self._build_script_command("patterns", data.rows_file, output, data, options)

    def build_rules_command(self, data: Input, options: Options, output: Path) -> list[object]:
        return self._build_script_command("rules", data.basket_file, output, data, options)

    def read_output(self, data: Input, output: Path) -> pl.DataFrame:
        count = (pl.col("support").cast(pl.Float64) * data.sequences).round().cast(pl.Int64)
        table = pl.read_csv(output, infer_schema=False)
        return table.select(parse_brace_label(pl.nth(0)), count=count)

    @staticmethod
    def _build_script_command(
        task: str, source: Path, output: Path, data: Input, options: Options
    ) -> list[object]:
        gaps = [options.get(gap, "NA") for gap in ("min_gap", "max_gap")]
        support = data.compute_support(options["min_count"])
        return ["Rscript", TIMED / "cspade.R", task, source, output, support, *gaps]


class Spmf(Peer):
    def can_mine(self, data: Input, options: Options) -> bool:
        # SPMF's gaps count events, not time.
        return super().can_mine(data, options) and (
            "max_gap" not in options or data.has_plain_times
        )

    def get_version(self) -> str:
        return _spmf_version()

    def build_command(self, data: Input, options: Options, output: Path) -> list[object]:
        if not (data.directory / "TimedSpmf.class").exists():
            source = TIMED / "TimedSpmf.java"
            subprocess.run(["javac", "-cp", _spmf_jar(), "-d", data.directory, source], check=True)
        threshold = options.get("top_k") or f"{data.compute_support(options['min_count']):.12f}"
        # CM-SPAM's lengths and required items come before its gap.
        gap = ["", "", "", options["max_gap"]] if "max_gap" in options else []
        java = ["java", "-cp", f"{_spmf_jar()}{os.pathsep}{data.directory}", "TimedSpmf"]
        return [*java, self.algorithm, data.spmf_file, output, threshold, *gap]

    def read_output(self, data: Input, output: Path) -> pl.DataFrame:
        parts = pl.col("line").str.extract_groups(r"^\s*(?<text>.*?) -1\s+#SUP:\s*(?<count>\d+)")
        return _read_lines(output).select(
            parse_label(parts.struct["text"], between_elements=" -1 ", between_items=" "),
            parts.struct["count"].cast(pl.Int64),
        )


class Effspm(Peer):
    def get_version(self) -> str:
        return _get_python_package_version("effspm")

    def build_command(self, data: Input, options: Options, output: Path) -> list[object]:
        script = [sys.executable, "-m", "benches.timed.timed_effspm", self.algorithm]
        return [*script, data.effspm_file, output, data.compute_support(options["min_count"])]

    def read_output(self, data: Input, output: Path) -> pl.DataFrame:
        text = pl.col("line").str.strip_prefix("-")
        return _read_lines(output).select(
            parse_label(text, between_elements=" -", between_items=" ")
        )


class Rusket(Peer):
    def can_mine(self, data: Input, options: Options) -> bool:
        return super().can_mine(data, options) and not data.has_itemsets

    def get_version(self) -> str:
        return _get_python_package_version("rusket")

    def build_command(self, data: Input, options: Options, output: Path) -> list[object]:
        script = [sys.executable, "-m", "benches.timed.timed_rusket"]
        return [*script, data.spmf_file, output, options["min_count"]]

    def read_output(self, data: Input, output: Path) -> pl.DataFrame:
        return pl.read_csv(output, has_header=False, schema={"label": pl.String, "count": pl.Int64})


def _get_python_package_version(package: str) -> str:
    if importlib.util.find_spec(package) is None:
        raise NotInstalledError(f"{package} is not installed: pip install {package}")
    return importlib.metadata.version(package)


def _read_lines(path: Path) -> pl.DataFrame:
    return pl.DataFrame({"line": path.read_text().splitlines()}, schema={"line": pl.String})


@cache
def _r_package_version() -> str:
    if shutil.which("Rscript") is None:
        raise NotInstalledError("R is not installed: there is no Rscript on the PATH")
    script = 'cat(packageDescription("arulesSequences")$Version)'
    process = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True)
    if process.returncode:
        raise NotInstalledError(
            'R has no arulesSequences package: run install.packages("arulesSequences") in R'
        )
    return process.stdout


def _spmf_jar() -> Path:
    if "SPMF_JAR" in os.environ:
        return Path(os.environ["SPMF_JAR"]).resolve()
    raise NotInstalledError("SPMF is not installed: set SPMF_JAR to the path of spmf.jar")


@cache
def _spmf_version() -> str:
    jar = _spmf_jar()
    if shutil.which("javac") is None:
        raise NotInstalledError("SPMF needs a Java development kit: there is no javac on the PATH")
    constants = ["javap", "-constants", "-cp", str(jar), "ca.pfv.spmf.gui.Main"]
    listing = subprocess.run(constants, capture_output=True, text=True).stdout
    version = re.search(r'SPMF_VERSION = "(.*)"', listing)
    if version is None:
        raise NotInstalledError(f"SPMF_JAR is {jar}, which is not SPMF's jar")
    return version[1]


CSPADE = Cspade("arulesSequences", "cspade", ("min_count", "min_gap", "max_gap"))
RUSKET = Rusket("rusket", "PrefixSpan")
# The usually fastest peers come first, since the fastest so far sets the timeout of the rest.
PEERS: list[Peer] = [
    RUSKET,
    CSPADE,
    Spmf("SPMF", "PrefixSpan"),
    Effspm("effspm", "BTMiner"),
    Effspm("effspm", "PrefixProjection"),
    Spmf("SPMF", "CM-SPADE"),
    Spmf("SPMF", "CM-SPAM", ("min_count", "max_gap")),
    Spmf("SPMF", "BIDE+", keep="closed"),
    Spmf("SPMF", "CM-ClaSP", keep="closed"),
    Spmf("SPMF", "CloSpan", keep="closed"),
    Spmf("SPMF", "VMSP", keep="maximal"),
    Spmf("SPMF", "TKS", ("top_k",)),
]
