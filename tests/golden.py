"""Golden episodes, which hold each model version still. Record a new version's with

python -m tests.golden
"""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.policies.playing import play
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator.episodes import Batch
from moo_dispatch.simulator.features import FEATURES
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import MODEL, MODEL_VERSION, SCENARIOS
from moo_dispatch.terminal.seeds import Stream

PATH = Path(__file__).parent / "data" / f"golden-model-{MODEL_VERSION}.json"


def measure():
    figures = {f"parameter {name}": [value] for name, value in asdict(MODEL).items()}
    for name, scenario in SCENARIOS.items():
        instances = draw_instances(scenario, Stream.TEST, [0])
        for rule, policy in RULES.items():
            figures[f"episode {name} {rule}"] = np.ravel(play(policy, instances)[:4]).tolist()
    for trucks in (80, 100, 120):
        figures[f"box {trucks}"] = np.ravel(fixed_box(SCENARIOS["pareto"].resized(trucks))).tolist()
    batch, sums = Batch(draw_instances(SCENARIOS["pareto"], Stream.TEST, [0]), FEATURES), 0
    while batch.decisions_left:
        sums += batch.observe().values.sum(axis=(0, 1))
        batch.step(RULES["supply-demand"].score(batch.observe()))
    return figures | {f"feature {name}": [float(sums[i])] for i, name in enumerate(FEATURES)}


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(values)}" for name, values in measure().items()]
    with PATH.open("x") as file:  # never over an existing version's
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
