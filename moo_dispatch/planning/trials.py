"""Playing one way of dispatching with one fleet, for the measures that a planner asks about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from moo_dispatch.arrays import Array
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.published import general_policy
from moo_dispatch.policies.base import CompiledPolicy, even_preferences
from moo_dispatch.policies.expression import Expression
from moo_dispatch.policies.rules import RULES
from moo_dispatch.simulator.episodes import play_logged
from moo_dispatch.simulator.state import Records
from moo_dispatch.terminal.instances import Instances
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

CONFIDENCE = 0.9
TODAY = "dedicated"
# Least idle time would finish short lists first, but the longest decides the finishing time. This
# gives each crane work in hand in proportion to what it has left.
LONGEST_FIRST = Expression(
    ["div", "add", "workload_s", "add", "cycle_s", "empty_s", "add", "remaining", 1.0]
)


class Dispatching(NamedTuple):
    name: str
    preference: float | None
    policy: CompiledPolicy


def ways_to_dispatch(scenario: Scenario) -> list[Dispatching]:
    """Today's practice comes first."""
    general = general_policy(scenario)
    return [
        Dispatching(TODAY, None, RULES[TODAY]),
        Dispatching("longest-first", None, LONGEST_FIRST),
        *(Dispatching("pamoo-es", weight, general) for weight in even_preferences(5)),
    ]


@dataclass(frozen=True)
class Trial:
    """A row per episode. `vessels`, `cranes` and `blocks` have a column for each."""

    trucks: int
    way: Dispatching
    episodes: pd.DataFrame
    vessels: pd.DataFrame  # minutes until its last quay move ends
    cranes: pd.DataFrame  # the share of the episode for which it works
    blocks: pd.DataFrame

    @property
    def likely_finish_min(self) -> float:
        """The time by which nine episodes in ten have finished."""
        return float(self.episodes["finish_min"].quantile(CONFIDENCE, interpolation="higher"))

    def row(self) -> dict[str, object]:
        means = self.episodes.mean()
        return {
            "trucks": self.trucks,
            "policy": self.way.name,
            "preference": self.way.preference,
            "finish_median_min": float(self.episodes["finish_min"].median()),
            "finish_p90_min": self.likely_finish_min,
            **{name: float(means[name]) for name in self.episodes.columns[1:]},
        }

    def vessel_rows(self) -> list[dict[str, object]]:
        return [
            {
                "vessel": name,
                "finish_median_min": float(minutes.median()),
                "finish_p90_min": float(minutes.quantile(CONFIDENCE, interpolation="higher")),
            }
            for name, minutes in self.vessels.items()
        ]


def logs(
    way: Dispatching, sample: Sample, parts: Sequence[range]
) -> Iterator[tuple[Instances, Records, Array]]:
    program = way.policy.program(way.preference or 0.0)
    for instances in map(sample.draw, parts):
        for log, totals in play_logged(program, instances):
            yield instances, log, totals


def try_fleet(
    scenario: Scenario, way: Dispatching, episodes: int, seed: int, stream: Stream
) -> Trial:
    assert scenario.work
    layout, (vessel, names) = (
        scenario.map.layout,
        pd.factorize(np.array(scenario.work.vessels, object)),
    )
    rows, vessels, cranes, blocks = [], [], [], []
    sample = Sample(scenario, episodes, seed, stream)
    for instances, log, (idle_s, empty_m, end_s, *_) in logs(way, sample, sample.batches(100_000)):
        tasks, finishes_s = instances.tasks[0], np.zeros(len(names))
        quay_s, yard_s = (
            log[f"{side}_end_s"] - log[f"{side}_start_s"] for side in ("quay", "yard")
        )
        np.maximum.at(finishes_s, vessel, log["quay_end_s"])
        vessels.append(finishes_s / 60)
        cranes.append(np.bincount(tasks["crane"], quay_s, len(layout.cranes)) / end_s)
        blocks.append(np.bincount(tasks["block"], yard_s, len(layout.blocks)) / end_s)
        rows.append(
            {
                "finish_min": end_s / 60,
                "moves_per_crane_hour": 3600 * len(log) / (idle_s + quay_s.sum()),
                "idle_min_per_qc": idle_s / 60 / instances.working_cranes,
                "empty_km": empty_m / 1000,
            }
        )
    return Trial(
        scenario.trucks,
        way,
        pd.DataFrame(rows),
        pd.DataFrame(vessels, columns=names),
        pd.DataFrame(cranes, columns=layout.cranes.names),
        pd.DataFrame(blocks, columns=layout.blocks.names),
    )
