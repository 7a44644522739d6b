"""A very short training of every solver, and a digest of what it learnt.

After changing what a solver does, raise its `version` and run `python -m tests.golden_training`.
"""

import json
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURE_SETS, FEATURES
from moo_dispatch.solvers.base import Problem
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.seeds import Stream
from tests.terminals import SMALL

FILE = Path(__file__).with_suffix(".json")
ENTRIES = PROFILES["quick"].entries
# So few decisions that another processor's rounding is very unlikely to tip one, and so few updates
# that it can't grow: it then moves a digest by less than this share of its size.
TINY = SMALL.resized(trucks=6, cranes=3, tasks=18)
TOLERANCE = 0.002
# What shortens a solver that has the first field, and its budget then.
SHORTER = {
    "ppo": (
        {
            "ppo": {"groups": 2, "group": 4, "kept_share": 0.5},
            "imitation": {"episodes": 4, "updates": 3},
        },
        28,
    ),
    "dqn": ({"dqn": {"updates": 3, "hold": 3}, "episodes": 4}, 24),
    "updates": ({"updates": 3, "episodes": 4}, 12),
    "population": ({"population": 8, "finalists": 6}, 130),
    "terminals": ({"terminals": 1, "groups": 2, "pairs": 2}, 30),
    "pairs": ({"groups": 4, "pairs": 2}, 60),
}


def shortened(name):
    solver, budget, _ = ENTRIES[name]
    for field, (changes, shorter) in SHORTER.items():
        if hasattr(solver, field):
            return solver.with_settings(changes), shorter
    return solver, min(budget, 44)


def stable_argsort(values, axis=-1, **_):
    return np.asarray(values).argsort(axis, kind="stable")


@cache
def trained(name, objectives="idle,empty"):
    """The problem as training left it, and every checkpoint."""
    solver, budget = shortened(name)
    bases = {other: trained(other, objectives)[1][-1] for other in solver.builds_on}
    features = FEATURE_SETS[ENTRIES[name].features or "extended"]
    size = 6 if objectives.count(",") == 2 else 3
    problem = Problem(TINY, features, 0, size, 2, bases, objectives=objectives)
    # pymoo sorts equal values, and NumPy's order for those depends on the processor.
    # Adam would blow a gradient that is all rounding up into a whole step.
    adam = partial(torch.optim.Adam, eps=1e-4)
    with patch("numpy.argsort", stable_argsort), patch("torch.optim.Adam", adam):
        return problem, list(solver.solve(problem, budget, 0))


def digest(checkpoint):
    """Sums of the members' scores, with fixed random signs, in a fixed state."""
    batch, rng = (
        Batch(draw_instances(TINY, Stream.VALIDATION, range(4)), FEATURES),
        np.random.default_rng(0),
    )
    for _ in range(8):
        batch.step(rng.random((4, TINY.cranes)))
    total = np.zeros(6)
    for policy, preference in checkpoint.members:
        seen = batch.observe(0.5 if preference is None else preference).only(policy.features)
        scores = np.where(seen.allowed, policy.score(seen), 0).astype(float)
        # What all cranes share decides nothing, and rounding alone steers it.
        scores -= scores.mean(axis=1, keepdims=True, where=seen.allowed) * seen.allowed
        total += rng.choice([-1, 1], (6, scores.size)) @ scores.ravel()
    return total


def record(name):
    problem, checkpoints = trained(name)
    return {
        "version": ENTRIES[name].solver.version,
        "episodes": problem.episodes,
        "digest": [float(f"{value:.6g}") for value in digest(checkpoints[-1])],
    }


def same_behaviour(old, new):
    moved = np.linalg.norm(np.subtract(new["digest"], old["digest"]))
    return old["episodes"] == new["episodes"] and moved <= TOLERANCE * np.linalg.norm(old["digest"])


def main():
    records = json.loads(FILE.read_text()) if FILE.exists() else {}
    for name in ENTRIES:
        new, old = record(name), records.get(name)
        if old is None or new["version"] > old["version"]:
            records[name] = new
        elif not same_behaviour(old, new):
            raise SystemExit(f"{name} trains differently now: raise its version first")
    lines = (f"  {json.dumps(name)}: {json.dumps(records[name])}" for name in sorted(ENTRIES))
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
