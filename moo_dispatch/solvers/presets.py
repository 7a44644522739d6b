"""A solver's settings and budget in each of the three profiles."""

from typing import Literal, NamedTuple

from moo_dispatch.solvers.base import BaseSolver

ProfileName = Literal["quick", "standard", "paper"]


class Entry(NamedTuple):
    solver: BaseSolver
    budget: int  # episodes
    features: str | None = None  # set where the solver is defined by one feature set


Presets = dict[ProfileName, Entry]


def presets(
    solver: BaseSolver,
    budgets: tuple[int, int, int] = (0, 0, 0),
    *,
    quick: BaseSolver | None = None,
    paper: BaseSolver | None = None,
    features: str | None = None,
) -> Presets:
    """`budgets` are those of quick, standard and paper. `solver` serves where no other is given."""
    return {
        "quick": Entry(quick or solver, budgets[0], features),
        "standard": Entry(solver, budgets[1], features),
        "paper": Entry(paper or solver, budgets[2], features),
    }
