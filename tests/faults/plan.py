"""Which faults a seed stands for, and when."""

import random
from dataclasses import dataclass

NODES = 3
# A lease lasts about six seconds.
PAST_THE_LEASE = (9, 13)
ANY_LENGTH = (1, 13)
# Each kind, with the range of its length in seconds.
KINDS = {
    "kill": (0, 12),
    "terminate": (0, 4),
    "freeze": PAST_THE_LEASE,
    "cut_from_one_node": ANY_LENGTH,
    "cut_from_both_nodes": ANY_LENGTH,
    "cut_from_database": PAST_THE_LEASE,
    "cut_from_everything": ANY_LENGTH,
    "hold_back_commits": PAST_THE_LEASE,
    "restart_database": (0, 3),
}


@dataclass(frozen=True)
class Fault:
    kind: str
    node: int | None  # None for the database.
    start: float
    end: float


def plan(seed, count, kinds=tuple(KINDS), at_once=2):
    """Every kind comes once before any comes again. Faults that overlap have different targets."""
    dice = random.Random(seed)
    faults, deck, now = [], [], 0
    while len(faults) < count:
        deck = deck or dice.sample(kinds, len(kinds))
        now += dice.uniform(1, 7)
        busy = [fault.node for fault in faults if fault.end + 1 > now]
        targets = [None] if deck[-1] == "restart_database" else range(NODES)
        free = [target for target in targets if target not in busy]
        if free and len(busy) < at_once:
            kind = deck.pop()
            faults.append(Fault(kind, dice.choice(free), now, now + dice.uniform(*KINDS[kind])))
    return faults
