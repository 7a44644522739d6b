"""Training speed beside another commit's: python -m benchmarks.training COMMIT

Both train in turns, each in a process like a worker's, with their own `standard` settings.
The other commit's dependencies must be installed too.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

from moo_dispatch.workers.local import WORKER_ENVIRONMENT

CLONE, TURNS = Path(__file__).parent.parent, 3
# A row's solver, scenario, features, iterations to time, and settings that only this commit has.
ROWS = {
    "pamoo": ("pamoo", "pareto", "priced", 16, {}),
    "pamoo, its network's iterations": (
        *("pamoo", "pareto", "priced", 2),
        {"ppo": {"exploration": {"compiled": 0}}},
    ),
    "ppo": ("ppo", "config-2", "extended", 3, {}),
}
TIMING = """
import itertools, time
import moo_dispatch as md
from moo_dispatch.experiments.profiles import PROFILES
from moo_dispatch.solvers.base import Problem

name, scenario, features, iterations, settings = {row}
solver = PROFILES["standard"].entries[name].solver.with_settings(settings)
problem = Problem(md.scenario(scenario), md.FEATURE_SETS[features], 0)
checkpoints = solver.solve(problem, 10**6, 0)
list(itertools.islice(checkpoints, 3))
episodes, started = problem.episodes, time.process_time()
list(itertools.islice(checkpoints, iterations))
print((problem.episodes - episodes) / (time.process_time() - started))
"""


def episodes_a_second(tree: Path, row: tuple[object, ...]) -> float:
    line = [sys.executable, "-c", TIMING.format(row=row)]
    return float(subprocess.check_output(line, cwd=tree, env=os.environ | WORKER_ENVIRONMENT))


def main(commit: str) -> None:
    lines = {}
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "moo_dispatch"], cwd=CLONE)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        for label, row in ROWS.items():
            sides = ((Path(folder), (*row[:3], 3, {})), (CLONE, row))
            turns = [[episodes_a_second(*side) for side in sides] for _ in range(TURNS)]
            then, now = map(median, zip(*turns, strict=True))
            lines[label] = {commit: then, "Now": now, "Ratio": now / then}
    table = pd.DataFrame(lines).T.rename_axis("Training episodes a second")
    print(table.to_markdown(floatfmt=".1f"))


if __name__ == "__main__":
    main(*sys.argv[1:])
