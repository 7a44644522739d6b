"""Charging a user's solver for the episodes that it plays without going through its `Problem`."""

from collections.abc import Iterator
from contextvars import ContextVar, copy_context

from moo_dispatch.errors import InputError
from moo_dispatch.solvers.base import Problem
from moo_dispatch.terminal.seeds import Stream

_problem: ContextVar[Problem | None] = ContextVar("problem", default=None)


def metered[Item](items: Iterator[Item], problem: Problem) -> Iterator[Item]:
    """While it makes each item, `charge` goes to that problem."""
    context = copy_context()
    context.run(_problem.set, problem)
    try:
        while True:
            yield context.run(next, items)
    except StopIteration:
        return


def charge(episodes: int, tasks: int, stream: Stream) -> None:
    """For that many episodes of that length. Outside a solver, it does nothing."""
    if problem := _problem.get():
        if stream == Stream.TEST:
            raise InputError("a solver may not play test instances; use the validation split")
        problem.episodes += problem.cost(episodes, tasks)
