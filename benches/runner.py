"""Runs silsilah and its peers on one input. A time is kept only after the results are compared."""

import json
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import polars as pl

from benches import compare
from benches.inputs import Input
from benches.peers import CSPADE, Options, Peer
from benches.rows import Row
from benches.timer import Timing, measure_command


@dataclass(frozen=True)
class Settings:
    peers: Sequence[Peer]
    limit: float
    run_to_timeout: bool  # whether a peer runs on once it is slower than one that has finished


class WrongResultError(Exception):
    """Our result is not the reference's, or a run that must succeed failed."""


def require_finished(timing: Timing, what: str) -> Timing:
    if timing["status"] != "finished":
        raise WrongResultError(f"{what} failed:\n{timing['output']}")
    return timing


def run_silsilah(
    data: Input, options: Options, threads: int | None = None
) -> tuple[Timing, pl.DataFrame]:
    output = data.directory / "silsilah.arrow"
    script = [sys.executable, "-m", "benches.timed.timed_silsilah"]
    arguments = json.dumps({**options, "threads": threads})
    env = (
        dict.fromkeys(["POLARS_MAX_THREADS", "RAYON_NUM_THREADS"], str(threads)) if threads else {}
    )
    timing = measure_command([*script, data.arrow_file, output, arguments], env=env)
    return require_finished(timing, "silsilah"), pl.read_ipc(output.read_bytes())


def run_peer(
    peer: Peer, data: Input, options: Options, ours: pl.DataFrame, limit: float | None
) -> Timing:
    """Times `peer` and compares its result with `ours`, which is in the common form."""
    output = data.directory / "peer.out"
    output.unlink(missing_ok=True)
    # A peer that is stopped cannot delete its scratch files.
    timing = measure_command(
        peer.build_command(data, options, output), limit, {"TMPDIR": str(data.directory)}
    )
    if timing["status"] != "finished":
        return timing
    difference = compare.describe_difference(
        ours, peer.read_output(data, output), options.get("top_k")
    )
    if difference and peer is CSPADE:
        raise WrongResultError(f"cspade() {difference}, compared with silsilah")
    return {**timing, "status": "differs", "difference": difference} if difference else timing


def convert_support(options: Options, data: Input) -> Options:
    """The options with a support turned into the count that it stands for."""
    counted = dict(options)
    if "min_support" in counted:
        counted["min_count"] = math.ceil(Decimal(str(counted.pop("min_support"))) * data.sequences)
    return counted


def compare_with_peers(row: Row, data: Input, settings: Settings) -> dict[str, Any]:
    options, limit = convert_support(row.options, data), settings.limit
    ours, frame = run_silsilah(data, options)
    peers = [peer for peer in settings.peers if peer.can_mine(data, options)]
    expected = compare.convert_patterns(frame, data) if peers else frame
    timings = {}
    for peer in peers:
        has_no_timeout = peer is CSPADE and not row.has_timeout
        timing = run_peer(peer, data, options, expected, None if has_no_timeout else limit)
        if timing["status"] == "finished" and not settings.run_to_timeout:
            limit = min(limit, timing["seconds"])
        timings[peer.name] = timing
    return {
        "min_count": options.get("min_count"),
        "patterns": frame.height,
        "silsilah": ours,
        "peers": timings,
    }
