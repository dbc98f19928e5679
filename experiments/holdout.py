"""Halves the sequences on stdin, and makes a near miss of each held-out one.

Usage: holdout.py SEED FOLDER
"""

import json
import random
import sys
from collections.abc import Iterable
from pathlib import Path

Sequence = tuple[str, ...]
MOST_SEQUENCES = 6000
TRIES = 20


def edited(sequence: Sequence, symbol: str, rng: random.Random) -> Sequence:
    """One insertion, deletion, substitution or swap of neighbours."""
    symbols, at = list(sequence), rng.randint(0, len(sequence))
    removed, added = rng.choice([(0, [symbol]), (1, []), (1, [symbol]), (2, symbols[at : at + 2][::-1])])
    symbols[at : at + removed] = added
    return tuple(symbols)


def save(path: Path, sequences: Iterable[Sequence]) -> None:
    path.write_text("".join(json.dumps(sequence) + "\n" for sequence in sequences))


def main(seed: int, folder: Path) -> None:
    records = [json.loads(line) for line in sys.stdin]
    distinct = [tuple(record["seq"]) for record in records]
    copies = [record.get("count") or 1 for record in records]
    rng, known = random.Random(seed), set(distinct)
    sample = rng.sample(distinct, min(MOST_SEQUENCES, sum(copies)), counts=copies) if records else []
    train, held_out = sample[: len(sample) // 2], sample[len(sample) // 2 :]
    # New symbols are drawn as often as they occur, so that rarity alone gives no near miss away.
    pool = [symbol for sequence in train for symbol in sequence]
    if not pool:
        raise SystemExit(f"{folder.name}: too few sequences to hold any out")
    misses: list[Sequence] = []
    for sequence in held_out:
        tries = (edited(sequence, rng.choice(pool), rng) for _ in range(TRIES))
        if (miss := next((miss for miss in tries if miss not in known), None)) is not None:
            misses.append(miss)
    save(folder / "held-out.jsonl", held_out)
    save(folder / "near-misses.jsonl", misses)
    save(folder / "train.jsonl", train)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
