"""The regression gate: re-score the shipped policies, and train each learning solver briefly."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, FiniteFloat, NonNegativeInt

from moo_dispatch.errors import look_up
from moo_dispatch.experiments.published import STORE, SUITE_STUDY, Index, index
from moo_dispatch.experiments.records import Run
from moo_dispatch.experiments.store import Artefact
from moo_dispatch.files import failing_as, make_writable_folder, write_whole
from moo_dispatch.metrics.indicators import hypervolume
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.policies.playing import play_members
from moo_dispatch.problems.registry import label_of
from moo_dispatch.studies.runs import RunSpec
from moo_dispatch.studies.study import Study, unpublished_study
from moo_dispatch.terminal.instances import Instances, draw_instances
from moo_dispatch.terminal.model import MODEL_VERSION
from moo_dispatch.terminal.seeds import Stream

GENERAL = "pamoo-es-general"
SEEDS_FOR_BASELINE = 5
# Training doesn't repeat exactly on another processor, where it acts like another seed.
DEVIATIONS = 4.0
# Another processor's rounding can tip a network's near tie, and so change one episode.
EXACT, NETWORK_TOLERANCE = 1e-6, 3e-3


class Expected(BaseModel):
    hypervolume: FiniteFloat
    tolerance: FiniteFloat
    budget: NonNegativeInt | None = None  # of a training; the `quick` profile's by default


class Baseline(BaseModel):
    format_version: Literal[1] = 1
    model_version: int = MODEL_VERSION
    policies: dict[str, Expected] = {}
    solvers: dict[str, Expected]


class Verdict(NamedTuple):
    """A shipped policy must score the same. A solver may also do better, but it must learn."""

    part: Literal["shipped", "trained"]
    name: str
    expected: Expected
    now: float
    stuck: bool = False

    @property
    def outcome(self) -> Literal["ok", "FELL", "ROSE", "STUCK"]:
        change = self.now - self.expected.hypervolume
        if not change >= -self.expected.tolerance:
            return "FELL"
        if self.part == "shipped" and change > self.expected.tolerance:
            return "ROSE"
        return "STUCK" if self.stuck else "ok"


def read_baseline(path: Path) -> Baseline:
    with failing_as(f"can't read the baseline {path}"):
        return Baseline.model_validate_json(path.read_bytes())


def write_baseline(baseline: Baseline, path: Path) -> None:
    make_writable_folder(path.parent)
    write_whole(path, f"{baseline.model_dump_json(indent=2, exclude_none=True)}\n".encode())


def gate_study(budgets: Mapping[str, int | None] | None = None, seeds: int = 1) -> Study:
    """The gate's own study; or only these of its runs, at a baseline's budgets."""
    study = unpublished_study("gate")
    runs = {
        name: study.runs.get(name, RunSpec()).model_copy(update={"budget": budget})
        for name, budget in (budgets or {}).items()
    }
    return study.model_copy(
        update={"runs": study.runs if budgets is None else runs, "seeds": seeds}
    )


def replayed_hypervolume(artefact: Artefact, instances: Instances) -> float:
    """A lone policy was trained for the main objective, so only that axis of the box counts."""
    run, objectives = artefact.run, artefact.run.minimised
    points = run.box.normalise(objectives.means(play_members(artefact.members(), instances)))
    return hypervolume(
        points if len(points) > 1 else points[:, [objectives.index(objectives.main)]]
    )


def rescored(published: Index) -> dict[str, str]:
    """Names and keys: the shipped policies, and the general one's first seed on each problem."""
    keys = published.listed.get(SUITE_STUDY, [])
    runs = (STORE.get(key) for key in keys if key.startswith(GENERAL) and "-seed0-" in key)
    on_suite = {f"general-on-{label_of(run.job.scenario)}": run.key for run in runs}
    return published.shipped | dict(sorted(on_suite.items()))


def rescore(key: str) -> Expected:
    """A published front's hypervolume on the first few test instances."""
    artefact = STORE.artefact(key)
    scenario = artefact.run.job.scenario
    instances = draw_instances(scenario, Stream.TEST, range(2 if scenario.operations.calls else 8))
    compiled = isinstance(artefact.members()[0].policy, CompiledPolicy)
    return Expected(
        hypervolume=replayed_hypervolume(artefact, instances),
        tolerance=EXACT if compiled else NETWORK_TOLERANCE,
    )


def expected_of(seeds: Iterable[Run], budget: int | None) -> Expected:
    """`budget` is the study's. On a track, a run's own has been converted to its list's length."""
    volumes = [run.hypervolume for run in seeds]
    tolerance = max(DEVIATIONS * float(np.std(volumes, ddof=1)), EXACT)
    return Expected(hypervolume=float(np.mean(volumes)), tolerance=tolerance, budget=budget)


def judge_shipped(name: str, expected: Expected) -> Verdict:
    now = rescore(look_up("shipped policy", name, rescored(index())))
    return Verdict("shipped", name, expected, now.hypervolume)


def judge_trained(name: str, expected: Expected, run: Run) -> Verdict:
    """A good start can hide that nothing was learnt, so the result must differ from it too."""
    scores = [(stage.hypervolume, stage.idle_total_s) for stage in run.curve]
    stuck = len(scores) > 1 and len(set(scores)) == 1
    return Verdict("trained", name, expected, run.hypervolume, stuck)
