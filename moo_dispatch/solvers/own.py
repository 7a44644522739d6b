"""Users' own solvers and policies, as entries of a comparison."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Self

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.policies.base import Member
from moo_dispatch.policies.declared import Cost, Declared
from moo_dispatch.policies.own import as_members, as_policy, blaming
from moo_dispatch.simulator.features import FEATURE_SETS
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem, describe_solver
from moo_dispatch.solvers.metering import metered
from moo_dispatch.terminal.scenario import Scenario


def _changed(target: Any, changes: dict[str, Any]) -> Any:
    if isinstance(target, BaseSolver):
        return target.with_settings(changes)
    if not is_dataclass(target) or isinstance(target, type):
        raise InputError("only a dataclass has settings")
    known = {field.name: getattr(target, field.name) for field in fields(target)}
    values = {
        name: _changed(old, new) if is_dataclass(old := look_up("setting", name, known)) else new
        for name, new in changes.items()
    }
    return replace(target, **values)


@dataclass(frozen=True)
class Own(BaseSolver):
    """`target` is a solver, or a policy, which needs no training."""

    name: str
    target: Any
    version = None  # nothing tells what users' code and data depend on
    uses_device = True

    @classmethod
    def of(cls, name: str, target: Any) -> Own:
        """Refuses at once what could never run."""
        if isinstance(target, type):
            with blaming(f"making {name}"):
                target = target()
        if not hasattr(target, "solve"):
            as_policy(target)
        return cls(name, target)

    @property
    def builds_on(self) -> tuple[str, ...]:
        return tuple(getattr(self.target, "builds_on", ()))

    @property
    def trains(self) -> bool:  # type: ignore[override]
        return hasattr(self.target, "solve")

    @property
    def is_general(self) -> bool:
        return self.target.is_general if isinstance(self.target, Declared) else not self.trains

    @property
    def declared(self) -> Cost | None:
        return self.target.cost if isinstance(self.target, Declared) else None

    @property
    def only_on(self) -> Scenario | None:
        return self.target.scenario if isinstance(self.target, Declared) else None

    def with_settings(self, changes: dict[str, Any]) -> Self:
        if not changes:
            return self
        with blaming(f"setting {self.name}", self.target):
            return replace(self, target=_changed(self.target, changes))

    def description(self) -> dict[str, Any]:
        return describe_solver(self.target.policy if self.declared else self.target)

    def matches(self, stored: dict[str, Any]) -> bool:
        return bool(stored == self.description()["settings"])

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        if not self.trains:
            policy = as_policy(self.target, problem.features)
            weights = problem.preferences if policy.conditioned else [None]
            members = [Member(policy, weight) for weight in weights]
            yield self._checked(Checkpoint(members), problem)
            return
        with blaming(f"the solver {self.name}", self.target):
            for checkpoint in metered(self._solve(problem, budget, seed), problem):
                yield self._checked(checkpoint, problem)

    def _solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:
        """A generator even if theirs is not, so that all its work is metered."""
        yield from self.target.solve(problem, budget, seed)

    def _checked(self, checkpoint: Checkpoint, problem: Problem) -> Checkpoint:
        if not isinstance(checkpoint, Checkpoint) or not len(checkpoint.members):
            raise InputError("`solve` must yield Checkpoints that hold at least one policy")
        members = as_members(checkpoint.members, problem.features, problem.objectives)
        withheld = set(FEATURE_SETS["all"]) - set(problem.features)
        for name in sorted(withheld.intersection(n for m in members for n in m.policy.features)):
            raise InputError(f"{self.name} reads {name!r}, which the other solvers aren't given")
        # Its code may have changed by the time of a second try, so that one starts afresh.
        return replace(checkpoint, members=members, state=None)
