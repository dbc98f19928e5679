"""Runs shell commands in the folder of a corpus, and measures their time and memory."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

RUNS = int(os.environ.get("RUNS", "3"))
LIMIT = int(os.environ.get("LIMIT", "60"))  # seconds, after which a peer is stopped
TIMED_OUT = 124
# Bytes of output for each second of a run, below which writing them to a file takes about 1% of its time or less.
NEGLIGIBLE = 10e6

# Reduces an output to what must be the same for a tool and its peers.
Digest = Callable[[IO[bytes]], object]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    finished: bool


def once(command: str, corpus: Path, limit: int = 0, output: IO[bytes] | int = subprocess.DEVNULL) -> Cost:
    """A limit of 0 is none."""
    with tempfile.NamedTemporaryFile("r") as peak:
        wrappers = ["time", "-f", "%M", "-o", peak.name, "timeout", str(limit)]
        start = time.perf_counter()
        done = subprocess.run(
            [*wrappers, "bash", "-o", "pipefail", "-c", command],
            cwd=corpus,
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"LC_ALL": "C"},
        )
        seconds, status = time.perf_counter() - start, done.returncode
        if status not in (0, TIMED_OUT):
            raise SystemExit(f"{corpus.name}: {command}: exit {status}\n{done.stderr.decode(errors='replace')}")
        return Cost(limit if status else seconds, int(peak.read().split()[-1]) / 1024, status == 0)


def median(runs: list[Cost]) -> Cost:
    return sorted(runs)[len(runs) // 2]


def alone(command: str, corpus: Path) -> Cost:
    return median([once(command, corpus) for _ in range(RUNS)])


def race(ours: str, peers: list[str], corpus: Path, digest: Digest) -> list[Cost]:
    """The median cost of our command and of each peer's, which run in turn with their output discarded.

    A first run of each writes to a file, to compare the outputs. It counts as one of the runs if it wrote little.
    A peer that was stopped is not run again.
    """
    limits = {ours: 0} | dict.fromkeys(peers, LIMIT)
    runs: dict[str, list[Cost]] = {command: [] for command in limits}
    digests = {}
    for command, limit in limits.items():
        with tempfile.NamedTemporaryFile(dir=corpus) as output:
            cost = once(command, corpus, limit, output)
            if not cost.finished or os.path.getsize(output.name) < NEGLIGIBLE * cost.seconds:
                runs[command].append(cost)
            if cost.finished:
                output.seek(0)
                digests[command] = digest(output)
                if digests[command] != digests[ours]:
                    raise SystemExit(f"{corpus.name}: these commands disagree:\n  {ours}\n  {command}")
    for _ in range(RUNS):
        for command, costs in runs.items():
            if len(costs) < RUNS and all(cost.finished for cost in costs):
                costs.append(once(command, corpus, limits[command]))
    # Where only a later run was stopped, the ratio must still be a lower bound.
    return [median(costs) if len(costs) == RUNS else min(costs) for costs in runs.values()]
