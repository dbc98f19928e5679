"""Averages the trials on stdin over the data sets: as a Markdown table, or with --points for plot.gp."""

import csv
import sys
from collections import defaultdict
from statistics import fmean

PLAN = ("learner", "when", "split", "strategy", "length")
DECIMALS = {"grammars": 1, "size": 0, "structure": 2, "flat": 2, "accepted": 3, "leaked": 3, "error": 3, "seconds": 3}


def means() -> dict[tuple[str, ...], dict[str, float]]:
    trials = defaultdict(list)
    for row in csv.DictReader(sys.stdin, delimiter="\t", quoting=csv.QUOTE_NONE):
        row["error"] = str((1 - float(row["accepted"]) + float(row["leaked"])) / 2)
        trials[tuple(row[name] for name in PLAN)].append(row)
    return {
        plan: {name: fmean(float(row[name]) for row in rows) for name in DECIMALS} | {"data sets": len(rows)}
        for plan, rows in trials.items()
    }


def print_table() -> None:
    print("|", " | ".join([*PLAN, "data sets", *DECIMALS]), "|")
    print("|---" * len(PLAN) + "|--:" * (1 + len(DECIMALS)) + "|")
    for plan, mean in sorted(means().items(), key=lambda item: (item[0][0], item[1]["error"])):
        figures = (f"{mean[name]:.{places}f}" for name, places in DECIMALS.items())
        print("|", " | ".join([*plan, str(mean["data sets"]), *figures]), "|")


def print_points() -> None:
    """One block of size and error for each learner, in which 1 marks whole sequences."""
    blocks = defaultdict(list)
    for (learner, _, _, strategy, _), mean in means().items():
        blocks[learner].append(f"{max(mean['size'], 1)} {mean['error']} {int(strategy == 'whole')}")
    print("\n\n\n".join("\n".join([learner, *points]) for learner, points in blocks.items()))


if __name__ == "__main__":
    (print_points if sys.argv[1:] == ["--points"] else print_table)()
