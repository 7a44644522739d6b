"""The functions at the top of the package. Results are DataFrames."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import pandas as pd

from moo_dispatch.errors import look_up
from moo_dispatch.experiments import evaluation
from moo_dispatch.experiments.naming import find_policy
from moo_dispatch.files import failing_as
from moo_dispatch.learning.devices import check_device, on_device
from moo_dispatch.policies.agent import AgentPolicy
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.declared import Cost, Declared
from moo_dispatch.policies.own import as_policy
from moo_dispatch.policies.playing import Preference, resolve
from moo_dispatch.policies.portfolio import settle
from moo_dispatch.problems.registry import TRACKS, problem_of
from moo_dispatch.reading.scenarios import find_scenario
from moo_dispatch.solvers.metering import charge
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import SPLITS
from moo_dispatch.workers.local import available_cores
lazy from moo_dispatch.reporting.comparison import Comparison
lazy from moo_dispatch.reporting.leaderboard import Leaderboard
lazy from moo_dispatch.studies.comparing import comparison_study
lazy from moo_dispatch.studies.outputs.comparison import ComparisonFiles
lazy from moo_dispatch.studies.running import run_studies
lazy from moo_dispatch.studies.suite import rank_folders, run_suite, suite_study
lazy from moo_dispatch.workers.scheduling import Resources


def scenario(
    name: str | Path | None = None,
    *,
    work_list: str | Path | None = None,
    trucks: int | None = None,
    cranes: int | None = None,
    tasks: int | None = None,
) -> Scenario:
    """A built-in scenario (`pareto` by default) or a scenario file, at its own size or another."""
    return find_scenario(name, work_list).resized(trucks, cranes, tasks)


def _as_scenario(given: Scenario | str | Path) -> Scenario:
    return given if isinstance(given, Scenario) else scenario(given)


def load_policy(name: str | Path, scenario: Scenario | None = None) -> Policy:  # noqa: ARG001
    """A rule or a shipped policy by its name, or a saved policy by its path.

    A name means the same policy on any `scenario`.
    """
    return find_policy(str(name))


def evaluate(
    policy: Any,
    scenario: Scenario | str | Path = "pareto",
    *,
    objectives: str | Iterable[str] | None = None,
    preference: Preference | Sequence[float] | None = None,
    episodes: int = 128,
    split: Literal["test", "validation", "training"] = "test",
    seed: int = 0,
    lookahead: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> pd.DataFrame:
    """A row per instance. `policy` is a function, a policy, or what `load_policy` takes.

    `preference` has a weight for each of the objectives, or for two, the first one's.
    """
    scenario = _as_scenario(scenario)
    sample = evaluation.Sample(scenario, episodes, seed, look_up("split", split, SPLITS))
    charge(episodes, scenario.tasks, sample.stream)
    player: Any = load_policy(policy) if isinstance(policy, str | Path) else as_policy(policy)
    check_device(device)
    on_device(player, device)
    player, weights = settle(
        player, resolve(preference, problem_of(scenario, objectives).objectives)
    )
    if lookahead is not None:
        player = evaluation.with_lookahead(player, scenario, lookahead)
    outcomes = evaluation.evaluate(player, sample, weights, workers or available_cores())
    return pd.DataFrame(outcomes._asdict()).rename_axis("instance")


def compare(
    solvers: Iterable[Any] | Mapping[str, Any],
    scenario: Scenario | str | Path = "pareto",
    *,
    trucks: int | Iterable[int] | None = None,
    cranes: int | None = None,
    tasks: int | None = None,
    objectives: str | Iterable[str] | None = None,
    profile: Literal["quick", "standard", "paper"] = "standard",
    features: str | None = None,
    seed: int = 0,
    repeats: int = 1,
    budget: int | None = None,
    settings: dict[str, dict[str, Any]] | None = None,
    published: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "cpu",
    out: str | Path | None = None,
) -> Comparison:
    """What `moo-dispatch pareto` does. With `out`, it keeps the runs and writes the same files."""
    fleets = trucks if isinstance(trucks, Iterable) else [] if trucks is None else [trucks]
    where = _as_scenario(scenario).resized(None, cranes, tasks)
    study = comparison_study(
        solvers, profile, budget, published, where, fleets, objectives, features, seed, repeats
    ).model_copy(update={"solver_settings": settings or {}})
    resources = Resources(workers, scheduler, device)
    with TemporaryDirectory() as scratch:
        (plan,), _ = run_studies([study], profile, Path(out or scratch), resources, write=bool(out))
        return ComparisonFiles(published=published).comparison(plan)


def entry(
    policy: Any,
    env: Any = None,
    *,
    seconds: float | None = None,
    episodes: int | None = None,
    general: bool = False,
    conditioned: bool = True,
) -> Declared:
    """A policy that was trained elsewhere, with the cost of that. What is left out is unknown.

    With the `env` that it was trained in, `policy` is a function from a batch of that
    environment's observations, weights and action masks to actions.
    """
    with failing_as("can't declare that cost"):
        cost = Cost(episodes=episodes, seconds=seconds)
    if env is None:
        return Declared(policy, cost, general)
    env = env.unwrapped
    agent = AgentPolicy(policy, env.encoding, env.objectives, conditioned)
    return Declared(agent, cost, general, None if general else env.scenario)


def suite(
    solvers: Iterable[Any] | Mapping[str, Any] | None = None,
    tracks: str | Iterable[str] = tuple(TRACKS),
    *,
    profile: Literal["quick", "standard", "paper"] = "standard",
    published: bool = False,
    settings: dict[str, dict[str, Any]] | None = None,
    seed: int = 0,
    repeats: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "cpu",
    out: str | Path | None = None,
) -> Leaderboard:
    """What `moo-dispatch suite` does. With `out`, it keeps the runs and writes the same files."""
    problems = tracks.split(",") if isinstance(tracks, str) else tracks
    study = suite_study(solvers, problems, profile, published, seed, repeats, settings)
    resources = Resources(workers, scheduler, device)
    with TemporaryDirectory() as scratch:
        return run_suite(study, profile, Path(out or scratch), resources, write=bool(out))


def leaderboard(
    *folders: str | Path, published: bool = False, out: str | Path | None = None
) -> Leaderboard:
    """What `moo-dispatch leaderboard` does."""
    return rank_folders(list(map(Path, folders)), published, Path(out) if out else None)
