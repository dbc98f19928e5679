"""Learns or aligns with pm4py, which works on the distinct variants of a log.

Usage: with_pm4py.py learn FILE NOISE | align FILE NET.pnml
"""

import json
import os
import sys

os.environ |= {"PM4PY_SHOW_PROGRESS_BAR": "False", "PM4PY_SHOW_INTERNAL_WARNINGS": "False"}

import pm4py
from pm4py.objects.log.obj import Event, EventLog, Trace


def main(job: str, path: str, argument: str) -> None:
    with open(path, encoding="utf-8") as lines:
        log = EventLog([Trace([Event({"concept:name": symbol}) for symbol in json.loads(line)]) for line in lines])
    if job == "learn":
        print(pm4py.discover_process_tree_inductive(log, noise_threshold=float(argument)))
        return
    for result in pm4py.conformance_diagnostics_alignments(log, *pm4py.read_pnml(argument)):
        # ">>" is the side that does not move, and None is a silent transition.
        edits = [move for move in result["alignment"] if ">>" in move and None not in move]
        print(json.dumps({"cost": len(edits), "edits": edits}))


if __name__ == "__main__":
    main(*sys.argv[1:])
