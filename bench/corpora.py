"""Seeded corpora of several shapes, each in every form that the benchmark reads.

Usage: corpora.py FOLDER MEGABYTES [FILE.jsonl]...   (each FILE holds one array of strings a line)
"""

import csv
import json
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path

Sequence = list[str]


def walks(alphabet: int, classes: int, name: str, length: Callable[[random.Random], int]) -> Iterator[Sequence]:
    """Walks over classes that each have three successors, with Zipf's law for the symbols of a class."""
    rng = random.Random(alphabet)
    successors = [rng.choices(range(classes), k=3) for _ in range(classes)]
    ranks = range(alphabet // classes)
    weights = list(accumulate(1 / (rank + 1) for rank in ranks))
    while True:
        state, sequence = rng.randrange(3), []
        for rank in rng.choices(ranks, cum_weights=weights, k=length(rng)):
            sequence.append(f"{name}{rank * classes + state}")
            state = successors[state][min(rng.randrange(3), rng.randrange(3))]
        yield sequence


def first_bytes(sequences: Iterable[Sequence], size: int) -> Iterator[Sequence]:
    for sequence in sequences:
        if size <= 0:
            return
        size -= sum(len(symbol) + 3 for symbol in sequence)
        yield sequence


def write(folder: Path, sequences: Iterable[Sequence]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (
        open(folder / "arrays.jsonl", "w") as arrays,
        open(folder / "objects.jsonl", "w") as objects,
        open(folder / "plain.tsv", "w") as tsv,
        open(folder / "events.csv", "w", newline="") as events,
    ):
        table = csv.writer(events, lineterminator="\n")
        table.writerow(["case", "activity", "timestamp"])
        for number, sequence in enumerate(sequences):
            print(json.dumps(sequence, separators=(",", ":"), ensure_ascii=False), file=arrays)
            print(json.dumps({"user": f"u{number % 97}", "id": f"c{number}", "seq": sequence, "ms": 1.5}), file=objects)
            print(*sequence, sep="\t", file=tsv)
            start = datetime(2030, 1, 1) + timedelta(minutes=number)
            times = ((start + timedelta(seconds=step)).isoformat() for step in range(len(sequence)))
            table.writerows((f"c{number}", symbol, time) for symbol, time in zip(sequence, times, strict=True))


def main(folder: Path, size: int, files: list[Path]) -> None:
    def process(length: Callable[[random.Random], int]) -> Iterator[Sequence]:
        return walks(40, 20, "Review application ", length)

    write(folder / "process", first_bytes(process(lambda rng: rng.randint(3, 40)), size))
    write(folder / "code", first_bytes(walks(200_000, 200, "call_", lambda rng: rng.randint(1, 30)), size))
    write(folder / "long", first_bytes(walks(300, 100, "sys_", lambda _: 50_000), size))
    write(folder / "short", first_bytes(walks(1000, 50, "page/", lambda rng: rng.randint(1, 4)), size))
    write(folder / "tiny", first_bytes(process(lambda rng: rng.randint(3, 9)), 1000))
    for file in files:
        with file.open() as lines:
            write(folder / file.stem, map(json.loads, lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(float(sys.argv[2]) * 1e6), [Path(name) for name in sys.argv[3:]])
