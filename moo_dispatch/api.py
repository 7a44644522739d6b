"""The functions at the top of the package. Results are DataFrames."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from moo_dispatch.errors import look_up
from moo_dispatch.experiments import evaluation
from moo_dispatch.experiments.naming import find_policy
from moo_dispatch.files import turn_to_write
from moo_dispatch.learning.devices import check_device, on_device
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.own import as_policy
from moo_dispatch.policies.playing import DEFAULT_PREFERENCE, Preference
from moo_dispatch.policies.portfolio import settle
from moo_dispatch.policies.schedule import checked_preference
from moo_dispatch.reading.scenarios import find_scenario
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import SPLITS
from moo_dispatch.workers.local import available_cores

if TYPE_CHECKING:
    from moo_dispatch.reporting.comparison import Comparison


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


def load_policy(name: str | Path, scenario: Scenario | None = None) -> Policy:
    """A rule or a shipped policy by its name, or a saved policy by its path.

    Give `scenario` to get the `pamoo-es` that suits it.
    """
    return find_policy(str(name), scenario)


def evaluate(
    policy: Any,
    scenario: Scenario | str | Path = "pareto",
    *,
    preference: Preference = DEFAULT_PREFERENCE,
    episodes: int = 128,
    split: Literal["test", "validation", "training"] = "test",
    seed: int = 0,
    lookahead: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
) -> pd.DataFrame:
    """A row per instance. `policy` is a function, a policy, or what `load_policy` takes."""
    scenario = _as_scenario(scenario)
    sample = evaluation.Sample(scenario, episodes, seed, look_up("split", split, SPLITS))
    player: Any = (
        load_policy(policy, scenario) if isinstance(policy, str | Path) else as_policy(policy)
    )
    check_device(device)
    on_device(player, device)
    preference = preference if callable(preference) else checked_preference(float(preference))
    player, preference = settle(player, preference)
    if lookahead is not None:
        player = evaluation.with_lookahead(player, scenario, lookahead)
    outcomes = evaluation.evaluate(player, sample, preference, workers or available_cores())
    return pd.DataFrame(outcomes._asdict()).rename_axis("instance")


def compare(
    solvers: Iterable[Any] | Mapping[str, Any],
    scenario: Scenario | str | Path = "pareto",
    *,
    trucks: int | Iterable[int] | None = None,
    profile: Literal["quick", "standard", "paper"] = "standard",
    features: Literal["extended", "thesis"] = "extended",
    seed: int = 0,
    repeats: int = 1,
    budget: int | None = None,
    published: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "cpu",
    out: str | Path | None = None,
) -> "Comparison":
    """What `moo-dispatch pareto` does. With `out`, it keeps the runs and writes the same files."""
    from moo_dispatch.experiments.comparisons import Request
    from moo_dispatch.experiments.runner import run_jobs
    from moo_dispatch.experiments.store import RunStore
    from moo_dispatch.reporting.comparison import Comparison
    from moo_dispatch.workers.scheduling import Resources

    scenario = _as_scenario(scenario)
    trucks = scenario.trucks if trucks is None else trucks
    fleets = list(trucks) if isinstance(trucks, Iterable) else [trucks]
    named = [solvers] if isinstance(solvers, str) else solvers
    request = Request.of(
        named, profile, fleets, range(seed, seed + repeats), features, budget, published, scenario
    ).on(device)
    with TemporaryDirectory() as scratch:
        folder = Path(out or scratch)
        list(
            run_jobs(request.jobs, RunStore(folder / "runs"), Resources(workers, scheduler, device))
        )
        with turn_to_write(folder):
            comparison = Comparison(request.record(folder))
            if out:
                comparison.write(folder)
    return comparison
