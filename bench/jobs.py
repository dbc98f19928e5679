"""What is timed: each job's command, the commands of its peers, and what their outputs must share."""

import hashlib
import json
import shlex
import sys
from pathlib import Path
from typing import IO, NamedTuple

from measure import Digest

PEERS = Path(__file__).resolve().parent / "peers"


def same_bytes(output: IO[bytes]) -> object:
    digest = hashlib.sha1()
    while block := output.read(1 << 20):
        digest.update(block)
    return digest.digest()


def same_lines(output: IO[bytes]) -> object:
    return sorted(output)


def same_total_cost(output: IO[bytes]) -> object:
    return sum(record["cost"] * record.get("count", 1) for record in map(json.loads, output))


def same_case_lengths(output: IO[bytes]) -> object:
    return {record["id"]: len(record["seq"]) for record in map(json.loads, output)}


def any_model(output: IO[bytes]) -> object:
    return bool(output.read(1))


class Job(NamedTuple):
    command: str
    peers: dict[str, str]
    digest: Digest = same_bytes
    setup: str = "true"  # is not timed


def python(library: str, *arguments: str) -> str:
    return shlex.join([sys.executable, str(PEERS / f"with_{library}.py"), *arguments])


def engines(job: str, *names: str, file: str = "arrays.jsonl") -> dict[str, str]:
    return {name: python(name, job, file) for name in names}


def mawk(job: str) -> dict[str, str]:
    return {"mawk": shlex.join(["mawk", "-f", str(PEERS / f"{job}.awk"), "plain.tsv"])}


FILTERS = {
    "decompose": Job("seq-decompose arrays.jsonl", engines("decompose", "polars")),
    "decompose-tsv": Job("seq-decompose plain.tsv", mawk("decompose")),
    "count": Job("seq-decompose --count arrays.jsonl", engines("count", "duckdb")),
    "contexts": Job("seq-contexts arrays.jsonl", engines("contexts", "polars", "duckdb")),
    "contexts-tsv": Job("seq-contexts plain.tsv", mawk("contexts")),
    "matrix": Job("seq-matrix arrays.jsonl", engines("matrix", "polars", "duckdb")),
    "cluster": Job("seq-matrix arrays.jsonl | seq-cluster", engines("cluster", "polars", "duckdb"), same_lines),
    "split": Job("seq-split arrays.jsonl", engines("split", "polars")),
    "pipeline": Job("seq-decompose arrays.jsonl | seq-cluster | seq-split", engines("pipeline", "polars")),
    "import": Job("seq-import events.csv", engines("import", "polars", "duckdb", file="events.csv"), same_lines),
}

LEARN = "seq-infer arrays.jsonl >grammars.jsonl"
PATTERN = r"^(?P<time>\S+) \S+ sshd\[(?P<case>\d+)\]: (?P<symbol>.*)"
MODELS = {
    "learn": Job(
        "seq-infer arrays.jsonl",
        {
            "pm4py": python("pm4py", "learn", "arrays.jsonl", "0"),
            "pm4py at noise 0.2": python("pm4py", "learn", "arrays.jsonl", "0.2"),
        },
        any_model,
    ),
    "align": Job(
        "seq-match --align --no-exceptions grammars.jsonl arrays.jsonl",
        {
            "r4pm": python("r4pm", "arrays.jsonl", "net.pnml"),
            "pm4py": python("pm4py", "align", "arrays.jsonl", "net.pnml"),
        },
        same_total_cost,
        f"{LEARN} && seq-report --to pnml grammars.jsonl arrays.jsonl >net.pnml",
    ),
    "mask": Job(
        f"seq-import --pattern {shlex.quote(PATTERN)} --mask lines.log",
        {"drain3": python("drain3", PATTERN, "lines.log")},
        same_case_lengths,
    ),
}

# These have no peer. Each reads arrays.jsonl at the {}.
TOOLS = [
    "cat {} | cat",
    "seq-import events.csv",
    *(f"seq-{name} {{}}" for name in ("map", "decompose", "contexts", "matrix", "cluster", "split", "infer")),
    "seq-match grammars.jsonl {}",
    "seq-score {} {}",
    "seq-report {}",
]
OPTIONS = [
    "seq-map --to table {}",
    "seq-decompose -s ngram {}",
    "seq-decompose -s pattern {}",
    "seq-decompose -s ngram --top 20 {}",
    "seq-matrix --to mtx {}",
    "seq-matrix {} | seq-cluster --method jaccard",
    "seq-matrix {} | seq-cluster --linkage average",
    "seq-matrix {} | seq-cluster -k 10",
    "seq-split --memory 1M {}",
    "seq-split --summary {}",
    "seq-infer -a crx {}",
    "seq-infer -a sore {}",
]
