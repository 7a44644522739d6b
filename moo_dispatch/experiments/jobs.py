"""A job: everything that decides the numbers of one solver run."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import product
from typing import Any

from moo_dispatch.errors import look_up
from moo_dispatch.experiments.profiles import PROFILES, Profile, Sizes
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import Solver
from moo_dispatch.sources import source_digest
from moo_dispatch.terminal.model import MODEL_VERSION, SCENARIOS
from moo_dispatch.terminal.scenario import Scenario

_LIBRARIES = ("moo-dispatch", "numpy", "numba", "scipy", "torch", "pymoo", "deap", "moocore")
_DECISIVE_CODE = (
    "terminal",
    "simulator",
    "metrics",
    "policies",
    "learning",
    "solvers",
    "experiments",
)


@dataclass(frozen=True)
class Job:
    name: str
    solver: Solver
    budget: int
    scenario: Scenario
    features: str
    seed: int
    sizes: Sizes
    bases: tuple["Job", ...] = ()
    read_at: tuple[float, ...] = ()  # stages of the curve that are scored as fully as the result
    stored_as: str | None = None  # the key of an older run that stands in for this job's own

    @cached_property
    def description(self) -> dict[str, Any]:
        kind = type(self.solver)
        return {
            "solver": self.name,
            "class": f"{kind.__module__}.{kind.__qualname__}",
            "settings": asdict(self.solver),  # type: ignore[call-overload]
            "budget": self.budget,
            "scenario": asdict(self.scenario),
            "features": self.features,
            "seed": self.seed,
            "sizes": asdict(self.sizes),
            "read_at": list(self.read_at),
            "builds_on": [base.key for base in self.bases],
            "model_version": MODEL_VERSION,
            "source": source_digest(*_DECISIVE_CODE),
            "libraries": {library: version(library) for library in _LIBRARIES},
        }

    @property
    def label(self) -> str:
        size = self.sizes.front_size
        points = "" if size == Sizes().front_size else f" at {size} preferences"
        return (
            f"{self.name}{points}, {self.scenario.trucks} trucks, {self.features} features, "
            f"seed {self.seed}"
        )

    @property
    def prefix(self) -> str:
        name = re.sub(r"[^\w.-]", "_", self.name)
        return f"{name}-trucks{self.scenario.trucks}-seed{self.seed}-"

    @cached_property
    def key(self) -> str:
        """Names the run's folder. Any change to the description gives another."""
        digest = hashlib.sha256(json.dumps(self.description, sort_keys=True).encode()).hexdigest()
        return self.stored_as or self.prefix + digest[:12]


def plan_job(name: str, profile: Profile, scenario: Scenario, features: str, seed: int) -> Job:
    look_up("feature set", features, FEATURE_SETS)
    solver, budget, own_features = look_up("solver", name, profile.entries)
    bases = tuple(plan_job(base, profile, scenario, features, seed) for base in solver.builds_on)
    return Job(
        name,
        solver,
        budget,
        scenario,
        own_features or features,
        seed,
        profile.sizes,
        bases,
    )


def plan_comparison(
    solvers: Iterable[str],
    profile: str,
    fleets: Iterable[int],
    seeds: Iterable[int],
    features: str = "extended",
) -> list[Job]:
    """Every solver with every fleet and seed, on the scenario of the thesis's chapter 5."""
    chosen = look_up("profile", profile, PROFILES)
    return [
        plan_job(name, chosen, SCENARIOS["pareto"].resized(trucks), features, seed)
        for trucks, name, seed in product(dict.fromkeys(fleets), dict.fromkeys(solvers), seeds)
    ]
