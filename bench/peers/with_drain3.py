"""Turns a log that is in time order into sequences of Drain3's templates: with_drain3.py PATTERN FILE

Drain3 has its default settings. Masks of its own would add to its time.
"""

import json
import re
import sys
from collections import defaultdict

from drain3.drain import Drain


def main(pattern: str, path: str) -> None:
    miner, cases = Drain(), defaultdict(list)
    with open(path, encoding="utf-8") as lines:
        for event in filter(None, map(re.compile(pattern).match, lines)):
            cluster, _ = miner.add_log_message(event["symbol"])
            cases[event["case"]].append(cluster.cluster_id)
    # A template changes as lines join it, so it is only known at the end.
    templates = {cluster.cluster_id: cluster.get_template() for cluster in miner.clusters}
    for case, clusters in cases.items():
        print(json.dumps({"id": case, "seq": [templates[cluster] for cluster in clusters]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
