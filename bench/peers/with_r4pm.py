"""Aligns each distinct variant with r4pm, on all cores: with_r4pm.py FILE NET.pnml"""

import json
import sys
import tempfile
from collections import Counter

# r4pm loads Polars if that is installed, which takes longer than many alignments and is of no use to them.
sys.modules["polars"] = None  # type: ignore[assignment]

import r4pm  # noqa: E402


def main(path: str, net: str) -> None:
    with open(path, encoding="utf-8") as lines:
        variants = [(json.loads(line), count) for line, count in Counter(lines).most_common()]
    activities = sorted({symbol for variant, _ in variants for symbol in variant})
    index = {activity: number for number, activity in enumerate(activities)}
    traces = [([index[symbol] for symbol in variant], count) for variant, count in variants]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write(json.dumps({"activities": activities, "act_to_index": index, "traces": traces}))
        file.flush()
        log = r4pm.import_item("EventLogActivityProjection", file.name)
    costs = {"log_move_cost": 1, "model_move_cost": 1, "silent_move_cost": 0, "sync_move_cost": 0}
    options = {"cost_fn": costs, "max_states": None}
    for variant in r4pm.bindings.align_variants(r4pm.petri_net.import_pnml(net), log, options):  # type: ignore[arg-type]
        alignment = variant["result"]["Ok"]
        edits = [move for move in alignment["moves"] if "SyncMove" not in move]
        print(json.dumps({"count": variant["frequency"], "cost": alignment["cost"], "edits": edits}))


if __name__ == "__main__":
    main(*sys.argv[1:])
