"""Endless, seeded data of several shapes."""

import random
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import accumulate, count

Sequence = list[str]


def zipf(size: int) -> list[float]:
    """Cumulative weights for `random.choices`."""
    return list(accumulate(1 / (rank + 1) for rank in range(size)))


def walks(alphabet: int, classes: int, name: str, length: Callable[[random.Random], int]) -> Iterator[Sequence]:
    """Walks over classes that each have three successors, with Zipf's law for the symbols of a class."""
    rng = random.Random(alphabet)
    successors = [rng.choices(range(classes), k=3) for _ in range(classes)]
    ranks = range(alphabet // classes)
    weights = zipf(len(ranks))
    while True:
        state, sequence = rng.randrange(3), []
        for rank in rng.choices(ranks, cum_weights=weights, k=length(rng)):
            sequence.append(f"{name}{rank * classes + state}")
            state = successors[state][min(rng.randrange(3), rng.randrange(3))]
        yield sequence


def clicks(jump: float = 0.055) -> Iterator[Sequence]:
    """Visits to 3,000 pages of Zipf popularity. A visitor follows one of a page's four links, or jumps anywhere.

    The chance of a jump is set so that 56 MB have about 390,000 distinct contexts.
    """
    rng = random.Random(1)
    pages = [f"/p/{rank}" for rank in range(3000)]
    popularity, prominence = zipf(len(pages)), zipf(4)
    links = {page: rng.choices(pages, cum_weights=popularity, k=4) for page in pages}
    while True:
        session = rng.choices(pages, cum_weights=popularity)
        for link in rng.choices(range(4), cum_weights=prominence, k=int(rng.lognormvariate(2, 0.8))):
            if rng.random() < jump:
                session += rng.choices(pages, cum_weights=popularity)
            else:
                session.append(links[session[-1]][link])
        yield session


def claims() -> Iterator[Sequence]:
    """Insurance claims, with choices, three concurrent checks, two loops, and a recording error in one case of ten."""
    rng = random.Random(2)

    def maybe(chance: float, *steps: str) -> Sequence:
        return list(steps) if rng.random() < chance else []

    def repeated(chance: float, *steps: str) -> Sequence:
        return [*steps, *repeated(chance, *steps)] if rng.random() < chance else []

    def interleaved(*branches: Sequence) -> Sequence:
        turns = [iter(branch) for branch in branches]
        turns = [turn for turn, branch in zip(turns, branches, strict=True) for _ in branch]
        rng.shuffle(turns)
        return [next(turn) for turn in turns]

    def handled() -> Sequence:
        checks = interleaved(
            ["Check policy", *maybe(0.3, "Check fraud")],
            ["Request documents", *repeated(0.3, "Send reminder"), "Receive documents"],
            maybe(0.6, "Book inspection", "Inspect damage"),
        )
        accepted = maybe(0.7, "Approve", *interleaved(["Pay"], ["Notify customer"]))
        outcome = accepted or ["Reject", "Notify customer", *maybe(0.2, "Receive appeal", "Decide appeal")]
        return [*checks, "Assess", *repeated(0.25, "Ask expert", "Assess"), *outcome]

    while True:
        channel = rng.choice(["Receive form", "Receive form", "Receive call"])
        case = [channel, "Register", *(maybe(0.1, "Withdraw") or handled()), "Close"]
        if rng.random() < 0.1:
            at = rng.randrange(len(case) - 1)
            first, second = case[at : at + 2]
            case[at : at + 2] = rng.choice([[second], [second, first], [first, first, second]])
        yield case


CONNECTIONS = [
    [
        "Accepted publickey for {user} from {address} port {port} ssh2",
        "pam_unix(sshd:session): session opened for user {user}(uid={uid}) by (uid=0)",
        "Received disconnect from {address} port {port}:11: disconnected by user",
        "pam_unix(sshd:session): session closed for user {user}",
    ],
    [
        "Accepted password for {user} from {address} port {port} ssh2",
        'open "/home/{user}/data/part-{size}.csv" flags READ mode 0666',
        "Transferred: sent {size}, received {port} bytes",
        "Disconnected from user {user} {address} port {port}",
    ],
    [
        "Invalid user {user} from {address} port {port}",
        "Failed password for invalid user {user} from {address} port {port} ssh2",
        "Connection closed by {address} port {port} [preauth]",
    ],
    [
        "Authentication refused: bad ownership or modes for file /home/{user}/.ssh/authorized_keys",
        "Timeout before authentication for {address} port {port}",
    ],
]


def sshd_lines() -> Iterator[str]:
    """The log of a server that always has 20 connections open, each in a process of its own."""
    rng, pids = random.Random(3), count(1000)

    def connection() -> Sequence:
        pid, uid = next(pids), rng.randrange(8)
        values = {
            "user": ["root", "ann", "deploy", "git", "backup", "www", "bo", "admin"][uid],
            "uid": 1000 + uid,
            "address": f"10.{rng.randrange(256)}.{rng.randrange(256)}.{rng.randrange(256)}",
            "port": rng.randrange(1024, 65536),
            "size": rng.randrange(10**7),
        }
        return [f"sshd[{pid}]: {message.format_map(values)}" for message in rng.choice(CONNECTIONS)]

    pending = [connection() for _ in range(20)]
    for second in count():
        slot = rng.randrange(len(pending))
        yield f"{(datetime(2030, 1, 1) + timedelta(seconds=second)).isoformat()} gate {pending[slot].pop(0)}\n"
        pending[slot] = pending[slot] or connection()
