"""A conditioned policy that is already trained, at more preferences."""

from collections.abc import Iterator

from moo_dispatch.errors import InputError
from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.settings import settings
from moo_dispatch.solvers.base import BaseSolver, Checkpoint, Problem


@settings
class Spread(BaseSolver):
    """The policy of the run `base`, at as many even preferences as the front has room for."""

    base: str = "pamoo"
    version = 1
    any_front_size = True

    @property
    def builds_on(self) -> tuple[str, ...]:
        return (self.base,)

    def policy(self, problem: Problem) -> Policy:
        policy = problem.bases[self.base].members[0].policy
        if not policy.conditioned and len(problem.objectives) > 1:
            raise InputError(f"{self.base} takes no preference, so it can't be given other ones")
        return policy

    def solve(self, problem: Problem, budget: int, seed: int) -> Iterator[Checkpoint]:  # noqa: ARG002
        policy = self.policy(problem)
        yield Checkpoint([Member(policy, preference) for preference in problem.preferences])
