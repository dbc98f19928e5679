"""Times the tools on PATH, and prints Markdown tables.

Usage: run.py CORPORA_FOLDER [peers|options|interfaces|start]...
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
RUNS = int(os.environ.get("RUNS", "3"))
LIMIT = int(os.environ.get("LIMIT", "60"))  # seconds, after which a peer is stopped
TIMED_OUT = 124
PEER = shlex.join([sys.executable, str(HERE / "peers.py")])
PIPELINE = "seq-decompose {} | seq-cluster | seq-split"

# Each job: our command, the form that it reads, and the peers that can do it.
RACES = {
    "decompose": ("seq-decompose {}", "arrays.jsonl", ["polars"]),
    "decompose-tsv": ("seq-decompose {}", "plain.tsv", ["mawk"]),
    "contexts": ("seq-contexts {}", "arrays.jsonl", ["polars", "duckdb"]),
    "contexts-tsv": ("seq-contexts {}", "plain.tsv", ["mawk"]),
    "matrix": ("seq-matrix {}", "arrays.jsonl", ["polars", "duckdb"]),
    "cluster": ("seq-matrix {} | seq-cluster", "arrays.jsonl", ["polars", "duckdb"]),
    "split": ("seq-split {}", "arrays.jsonl", ["polars"]),
    "pipeline": (PIPELINE, "arrays.jsonl", ["polars"]),
    "import": ("seq-import {}", "events.csv", ["polars", "duckdb"]),
}
TOOLS = [
    f"seq-{name} {{}}" for name in ("map", "decompose", "contexts", "matrix", "cluster", "split", "infer", "report")
]
TOOLS += ["seq-match grammars.jsonl {}"]
OPTIONS = [
    "seq-map --to tsv {}",
    "seq-map --to table {}",
    "seq-map --rewrite members.jsonl {}",
    "seq-decompose -s ngram {}",
    "seq-decompose -s pattern {}",
    "seq-decompose -s collapse {}",
    "seq-decompose --edges --annotate {}",
    "seq-decompose --count {}",
    "seq-decompose -s ngram --top 20 {}",
    "seq-matrix --to mtx {}",
    "seq-matrix {} | seq-cluster --method jaccard",
    "seq-matrix {} | seq-cluster --linkage average",
    "seq-matrix {} | seq-cluster -k 10",
    "seq-split --memory 1M {}",
    "seq-split --summary {}",
    "seq-infer -a crx {}",
    "seq-infer -a sore {}",
    PIPELINE,
]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    finished: bool


def bash(command: str, corpus: Path, *wrapper: str) -> subprocess.CompletedProcess[bytes]:
    arguments = [*wrapper, "timeout", str(LIMIT), "bash", "-o", "pipefail", "-c", command]
    done = subprocess.run(arguments, cwd=corpus, stdout=subprocess.PIPE, env=os.environ | {"LC_ALL": "C"}, check=False)
    if done.returncode not in (0, TIMED_OUT):
        raise SystemExit(f"{corpus.name}: {command}: exit {done.returncode}")
    return done


def once(command: str, corpus: Path) -> Cost:
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = bash(f"{command} >/dev/null", corpus, "time", "-f", "%M", "-o", peak.name)
        return Cost(time.perf_counter() - start, int(peak.read().split()[-1]) / 1024, done.returncode == 0)


def costs(commands: list[str], corpus: Path) -> list[Cost]:
    """Runs alternate between the commands, and each one's median counts."""
    rounds = [[once(command, corpus) for command in commands] for _ in range(RUNS)]
    return [sorted(runs)[RUNS // 2] for runs in zip(*rounds, strict=True)]


def table(header: Iterable[str], rows: Iterable[list[str]]) -> None:
    names = list(header)
    print("|", " | ".join(names), "|\n|---|" + "--:|" * (len(names) - 1))
    for row in rows:
        print("|", " | ".join(cell.replace("|", "\\|") for cell in row), "|", flush=True)
    print()


def label(command: str) -> str:
    return f"`{command.replace(' {}', '')}`"


def shown(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def race(job: str, corpus: Path) -> tuple[float, str]:
    command, form, engines = RACES[job]
    script = shlex.quote(str(HERE / job.replace("-tsv", ".awk")))
    peers = [f"mawk -f {script} {form}" if name == "mawk" else f"{PEER} {name} {job} {form}" for name in engines]
    # Peers keep no order among members and cases.
    digest = " | sort | cksum" if job in ("cluster", "import") else " | cksum"
    sums = [bash(line + digest, corpus) for line in [command.format(form), *peers]]
    if any(done.returncode == 0 and done.stdout != sums[0].stdout for done in sums):
        raise SystemExit(f"{corpus.name}: the outputs of {job} differ")
    ours, *theirs = costs([command.format(form), *peers], corpus)
    best, name = min(zip(theirs, engines, strict=True))
    ratio = best.seconds / ours.seconds
    return ratio, f"{ours.seconds:.2f} s, {'' if best.finished else 'over '}{ratio:.1f}× {name}"


def against_peers(corpora: list[Path]) -> None:
    ratios: list[float] = []

    def rows() -> Iterator[list[str]]:
        for job in RACES:
            results = [race(job, corpus) for corpus in corpora]
            ratios.extend(ratio for ratio, _ in results)
            yield [job, *(text for _, text in results)]

    table(["Job", *(corpus.name for corpus in corpora)], rows())
    print(f"Worst ratio {min(ratios):.1f}, geometric mean {statistics.geometric_mean(ratios):.1f}.\n")


def by_option(corpora: list[Path]) -> None:
    def row(command: str) -> list[str]:
        return [label(command), *(shown(costs([command.format("arrays.jsonl")], corpus)[0]) for corpus in corpora)]

    table(["Command", *(corpus.name for corpus in corpora)], map(row, ["cat {} | cat", *TOOLS, *OPTIONS]))


def by_interface(corpus: Path) -> None:
    def row(tool: str) -> list[str]:
        files = [tool.format(form) for form in ("arrays.jsonl", "objects.jsonl", "plain.tsv")]
        pipes = [f"cat {form} | {tool.format('')}" for form in ("arrays.jsonl", "plain.tsv")]
        return [label(tool), *(f"{cost.seconds:.2f} s" for cost in costs(files + pipes, corpus))]

    table([f"On {corpus.name}", "arrays", "objects", "TSV", "arrays, piped", "TSV, piped"], map(row, TOOLS))


def on_a_kilobyte(corpus: Path) -> None:
    def row(command: str) -> list[str]:
        times = []
        for _ in range(50 * RUNS):
            start = time.perf_counter()
            subprocess.run(command.format("arrays.jsonl").split(), cwd=corpus, stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - start)
        return [label(command), f"{1000 * statistics.median(times):.1f} ms"]

    table(["On 1 KB", "Time"], map(row, ["cat {}", "jq . {}", "seq-import events.csv", *TOOLS]))


def main(folder: Path, parts: list[str]) -> None:
    corpora = sorted(path for path in folder.iterdir() if path.is_dir())
    for corpus in corpora:
        bash("seq-infer arrays.jsonl >grammars.jsonl; seq-matrix arrays.jsonl | seq-cluster >members.jsonl", corpus)
    large = [corpus for corpus in corpora if corpus.name != "tiny"]
    known = {
        "peers": lambda: against_peers(large),
        "options": lambda: by_option(large),
        "interfaces": lambda: by_interface(folder / "code"),
        "start": lambda: on_a_kilobyte(folder / "tiny"),
    }
    for part in parts or known:
        known[part]()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
