"""Times the tools on PATH beside their peers, and prints Markdown tables.

The environment may set RUNS (3), of which the median counts, and LIMIT (60), the seconds that a peer is given.
"""

import argparse
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

import corpora
import jobs
import measure
from measure import Cost

PARTS = ["filters", "models", "tools", "options"]


def table(header: list[str], rows: Iterable[list[str]], text_columns: int = 1) -> None:
    print("|", " | ".join(header), "|\n|" + "---|" * text_columns + "--:|" * (len(header) - text_columns))
    for row in rows:
        print("|", " | ".join(cell.replace("|", "\\|") for cell in row), "|", flush=True)
    print()


def race(job: jobs.Job, corpus: Path) -> tuple[Cost, dict[str, Cost]]:
    measure.once(job.setup, corpus)
    ours, *theirs = measure.race(job.command, list(job.peers.values()), corpus, job.digest)
    return ours, dict(zip(job.peers, theirs, strict=True))


def seconds(cost: Cost) -> str:
    return f"{cost.seconds:.{3 if cost.seconds < 0.05 else 2}f} s"


def lead(ours: Cost, theirs: Cost, peer: str) -> str:
    ratio = theirs.seconds / ours.seconds
    return f"{'' if theirs.finished else 'over '}{ratio:,.{1 if ratio < 100 else 0}f}× {peer}"


def beside_fastest_peer(names: list[str], folders: list[Path]) -> None:
    ratios: list[float] = []

    def cell(name: str, corpus: Path) -> str:
        ours, theirs = race(jobs.FILTERS[name], corpus)
        best, peer = min((cost, peer) for peer, cost in theirs.items())
        ratios.append(best.seconds / ours.seconds)
        return f"{seconds(ours)}, {lead(ours, best, peer)}"

    rows = ([name, *(cell(name, corpus) for corpus in folders)] for name in names)
    table(["Job", *(corpus.name for corpus in folders)], rows)
    print(f"Worst ratio {min(ratios):.1f}, geometric mean {statistics.geometric_mean(ratios):.1f}.\n")


def beside_each_peer(races: list[tuple[str, Path]]) -> None:
    def rows() -> Iterator[list[str]]:
        for name, corpus in races:
            ours, theirs = race(jobs.MODELS[name], corpus)
            yield [name, corpus.name, seconds(ours), "; ".join(lead(ours, cost, peer) for peer, cost in theirs.items())]

    table(["Job", "Log", "Time", "Peers"], rows(), text_columns=2)


def time_and_memory(commands: list[str], folders: list[Path]) -> None:
    def row(command: str) -> list[str]:
        costs = (measure.alone(command.replace("{}", "arrays.jsonl"), corpus) for corpus in folders)
        return [f"`{command.replace(' {}', '')}`", *(f"{seconds(cost)}, {cost.megabytes:.0f} MB" for cost in costs)]

    table(["Command", *(corpus.name for corpus in folders)], map(row, commands))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the corpora are written, and kept for the next run")
    add("--megabytes", type=float, default=30, help="the size of a generated corpus")
    add("--corpora", nargs="*", type=Path, default=[], help="your own files, with one array of strings a line")
    add("--only", nargs="*", default=[], help=f"corpora to run on: your files' stems, {', '.join(corpora.GENERATED)}")
    add("--parts", nargs="*", choices=PARTS, default=[], help="tables to print; by default all but options")
    add(
        "--jobs",
        nargs="*",
        choices=[*jobs.FILTERS, *jobs.MODELS],
        default=[],
        help="jobs to run; learn and align run on your own files only if they are named here",
    )
    given = parser.parse_args()
    names = [*corpora.GENERATED, *map(corpora.name_of, given.corpora)]
    for file in given.corpora:
        if not file.is_file():
            parser.error(f"{file} is not a file")
        if names.count(corpora.name_of(file)) > 1:
            parser.error(f"{file} has the name of another corpus")
    if unknown := set(given.only) - set(names):
        parser.error(f"no corpus is named {min(unknown)}; choose from {', '.join(names)}")
    return given


def main(given: argparse.Namespace) -> None:
    files = {corpora.name_of(file): file.resolve() for file in given.corpora}
    parts = given.parts or (["filters", "models"] if given.jobs else ["filters", "models", "tools"])

    def folders(*names: str) -> list[Path]:
        picked = [name for name in names if name in (given.only or names)]
        return [corpora.prepare(given.folder / name, files.get(name, int(given.megabytes * 1e6))) for name in picked]

    def picked(names: Iterable[str]) -> list[str]:
        return [name for name in names if name in (given.jobs or names)]

    if "filters" in parts and picked(jobs.FILTERS) and (large := folders(*corpora.SHAPES, *files)):
        beside_fastest_peer(picked(jobs.FILTERS), large)
    if "models" in parts:
        logs = [corpora.PROCESS_LOG, *(files if given.jobs else [])]
        inputs = {"learn": logs, "align": logs, "mask": [corpora.TEXT_LOG]}
        if races := [(name, corpus) for name in picked(jobs.MODELS) for corpus in folders(*inputs[name])]:
            beside_each_peer(races)
    if "tools" in parts and (large := folders(*corpora.SHAPES, *files)):
        for corpus in large:
            measure.once(jobs.LEARN, corpus)
        time_and_memory(jobs.TOOLS, large)
    if "options" in parts and (large := folders(*corpora.SHAPES, *files)):
        time_and_memory(jobs.OPTIONS, large)


if __name__ == "__main__":
    main(arguments())
