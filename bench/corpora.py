"""Writes each corpus to a folder, in every form that the benchmark reads, and keeps it for the next run."""

import csv
import gzip
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import TypeVar

import generators
from generators import Sequence, walks

Item = TypeVar("Item")

SHAPES: dict[str, Callable[[], Iterator[Sequence]]] = {
    "clicks": generators.clicks,
    "code": lambda: walks(200_000, 200, "call_", lambda rng: rng.randint(1, 30)),
    "long": lambda: walks(300, 100, "sys_", lambda _: 50_000),
    "process": lambda: walks(40, 20, "Review application ", lambda rng: rng.randint(3, 40)),
    "short": lambda: walks(1000, 50, "page/", lambda rng: rng.randint(1, 4)),
}
PROCESS_LOG, TEXT_LOG = "claims", "sshd"
GENERATED = [*SHAPES, PROCESS_LOG, TEXT_LOG]
CASES = 5000  # of the process log, unless they take more bytes than a corpus may have


def first_bytes(items: Iterable[Item], size: int, weigh: Callable[[Item], int]) -> Iterator[Item]:
    for item in items:
        if size <= 0:
            return
        size -= weigh(item)
        yield item


def json_size(sequence: Sequence) -> int:
    return sum(len(symbol) + 3 for symbol in sequence)


def write(folder: Path, sequences: Iterable[Sequence]) -> None:
    with (
        open(folder / "arrays.jsonl", "w", encoding="utf-8") as arrays,
        open(folder / "plain.tsv", "w", encoding="utf-8") as tsv,
        open(folder / "events.csv", "w", encoding="utf-8", newline="") as events,
    ):
        table = csv.writer(events, lineterminator="\n")
        table.writerow(["case", "activity", "timestamp"])
        for number, sequence in enumerate(sequences):
            print(json.dumps(sequence, separators=(",", ":"), ensure_ascii=False), file=arrays)
            print(*sequence, sep="\t", file=tsv)
            start = datetime(2030, 1, 1) + timedelta(minutes=number)
            times = ((start + timedelta(seconds=step)).isoformat() for step in range(len(sequence)))
            table.writerows((f"c{number}", symbol, time) for symbol, time in zip(sequence, times, strict=True))


def generate(folder: Path, size: int) -> None:
    if folder.name == TEXT_LOG:
        (folder / "lines.log").write_text("".join(first_bytes(generators.sshd_lines(), size, len)))
    else:
        sequences = islice(generators.claims(), CASES) if folder.name == PROCESS_LOG else SHAPES[folder.name]()
        write(folder, first_bytes(sequences, size, json_size))


def name_of(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem


def prepare(folder: Path, source: int | Path) -> Path:
    """Fills the folder from a user's file, or with so many bytes of the generated corpus that it is named after."""
    inputs = [Path(__file__), source if isinstance(source, Path) else Path(generators.__file__)]
    stamp, recipe = folder / "recipe", f"{source} {[path.stat().st_mtime_ns for path in inputs]}"
    if stamp.exists() and stamp.read_text() == recipe:
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if isinstance(source, Path):
        with gzip.open(source) if source.suffix == ".gz" else source.open("rb") as lines:
            write(folder, map(json.loads, lines))
    else:
        generate(folder, source)
    stamp.write_text(recipe)
    return folder
