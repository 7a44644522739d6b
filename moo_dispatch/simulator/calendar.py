"""The event queue: a knock-out tournament between trucks, each with at most one event pending.

Node 1 holds the earliest event. Unlike a heap's, an update always takes the same number of steps,
which the processor predicts. Of simultaneous events, the lowest truck's comes first.
"""

import numpy as np

from moo_dispatch.simulator.jit import inline, routine
from moo_dispatch.simulator.state import Records

NEXT = 1


@inline
def clear(calendar: Records) -> None:
    for node in range(len(calendar)):
        calendar[node]["due_s"] = np.inf
        calendar[node]["truck"] = 0


@routine
def schedule(calendar: Records, truck: int, due_s: float) -> None:
    one = np.uint64(1)
    node = np.uint64(len(calendar) // 2 + truck)
    winner = np.int64(truck)
    while True:
        calendar[node]["due_s"] = due_s
        calendar[node]["truck"] = winner
        if node == one:
            return
        rival = calendar[node ^ one]
        rival_wins = (rival["due_s"] < due_s) | (
            (rival["due_s"] == due_s) & (rival["truck"] < winner)
        )
        winner += (rival["truck"] - winner) * rival_wins
        due_s = min(due_s, rival["due_s"])
        node >>= one
