"""A job: everything that decides the numbers of one solver run."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, is_dataclass, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

from moo_dispatch.errors import look_up
from moo_dispatch.experiments.profiles import Profile, Sizes
from moo_dispatch.policies.own import name_of
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import Checkpoint, Problem, Solver
from moo_dispatch.solvers.own import Own
from moo_dispatch.sources import fingerprint, library_versions
from moo_dispatch.terminal.model import MODEL_VERSION
from moo_dispatch.terminal.scenario import Scenario


def _settings(solver: Any) -> Any:
    fields = asdict(solver) if is_dataclass(solver) else {}  # type: ignore[arg-type]
    return json.loads(json.dumps(fields, default=name_of, skipkeys=True))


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
    mix: tuple[Scenario, ...] = ()  # to train on, where that is more than `scenario`
    device: str = "cpu"
    stored_as: str | None = None  # the key of an older run that stands in for this job's own

    @cached_property
    def description(self) -> dict[str, Any]:
        own = isinstance(self.solver, Own)
        solver: Any = self.solver.target if isinstance(self.solver, Own) else self.solver
        kind = type(solver)
        return {
            "solver": self.name,
            "class": f"{kind.__module__}.{kind.__qualname__}",
            "settings": _settings(solver),
            "budget": self.budget,
            "scenario": asdict(self.scenario),
            "mix": [scenario.name for scenario in self.mix],
            "features": self.features,
            "seed": self.seed,
            "sizes": asdict(self.sizes),
            "read_at": list(self.read_at),
            "builds_on": [base.key for base in self.bases],
            "model_version": MODEL_VERSION,
            # Nothing tells what users' code and data depend on, so their runs are always new.
            "source": uuid4().hex if own else fingerprint()["source"],
            "libraries": library_versions(),
            "device": self.device,
        }

    def on(self, device: str) -> "Job":
        """A job with no network stays as it is, so that its run is reused on any device."""
        bases = tuple(base.on(device) for base in self.bases)
        has_network = isinstance(self.solver, Own) or hasattr(self.solver, "architecture")
        moves = has_network or any(base.device == device for base in bases)
        return replace(self, bases=bases, device=device if moves else "cpu")

    def problem(self, bases: Mapping[str, Checkpoint] | None = None) -> Problem:
        sizes = self.sizes.front_size, self.sizes.validation_episodes
        features = FEATURE_SETS[self.features]
        return Problem(
            self.scenario,
            features,
            self.seed,
            *sizes,
            bases or {},
            mix=self.mix,
            device=self.device,
        )

    @property
    def label(self) -> str:
        size = self.sizes.front_size
        points = "" if size == Sizes().front_size else f" at {size} preferences"
        where = f"{len(self.mix)} scenarios" if self.mix else f"{self.scenario.trucks} trucks"
        return f"{self.name}{points}, {where}, {self.features} features, seed {self.seed}"

    @property
    def prefix(self) -> str:
        name = re.sub(r"[^\w.-]", "_", self.name).lstrip(".")[-80:]
        return f"{name}-trucks{self.scenario.trucks}-seed{self.seed}-"

    @cached_property
    def key(self) -> str:
        """Names the run's folder. Any change to the description gives another."""
        digest = hashlib.sha256(json.dumps(self.description, sort_keys=True).encode()).hexdigest()
        return self.stored_as or self.prefix + digest[:12]


def plan_job(
    name: str,
    profile: Profile,
    scenario: Scenario,
    features: str,
    seed: int,
    mix: tuple[Scenario, ...] = (),
) -> Job:
    look_up("feature set", features, FEATURE_SETS)
    solver, budget, own_features = look_up("solver", name, profile.entries)
    features = own_features or features
    bases = tuple(plan_job(b, profile, scenario, features, seed, mix) for b in solver.builds_on)
    return Job(name, solver, budget, scenario, features, seed, profile.sizes, bases, mix=mix)
