"""Users' own policies: plain functions, and messages that name the one at fault."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives, Weights
from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.simulator.episodes import Observation
from moo_dispatch.simulator.features import FEATURES

_PACKAGE = Path(__file__).parent.parent


def name_of(thing: object) -> str:
    return str(getattr(thing, "__name__", type(thing).__name__))


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Turn an error in users' code into one line, with the last place in it that was reached."""
    try:
        yield
    except Exception as error:
        theirs = [
            f" ({Path(frame.filename).name}, line {frame.lineno})"
            for frame in traceback.extract_tb(error.__traceback__)
            if not Path(frame.filename).is_relative_to(_PACKAGE)
            and not any(
                part in frame.filename for part in ("site-packages", "lib/python", "<frozen")
            )
        ]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        place = theirs[-1] if theirs and not isinstance(error.__cause__, Exception) else ""
        raise InputError(f"{culprit} failed{place}: {kind}{one_line(error)}") from error


@dataclass(frozen=True)
class FunctionPolicy:
    function: Callable[[Observation], ArrayLike]
    features: tuple[str, ...]
    conditioned = True

    def score(self, observation: Observation) -> NDArray[np.float64]:
        return np.asarray(self.function(observation))


def as_policy(thing: Any, features: tuple[str, ...] = FEATURES) -> Policy:
    """A function may read any of `features`. A class is called, with no arguments."""
    if isinstance(thing, type):
        with blaming(f"making the policy {name_of(thing)}"):
            thing = thing()
    if hasattr(thing, "score"):
        missing = [name for name in ("features", "conditioned") if not hasattr(thing, name)]
        if missing:
            raise InputError(f"the policy {name_of(thing)} needs the attribute {missing[0]!r}")
        return thing  # type: ignore[no-any-return]
    if not callable(thing):
        raise InputError(f"{name_of(thing)} is neither a function nor an object with `score`")
    return FunctionPolicy(thing, features)


def as_members(
    members: Sequence[Any], features: tuple[str, ...], objectives: Objectives = DEFAULT_OBJECTIVES
) -> list[Member]:
    """Members, or bare policies or functions, as members that hold policies."""

    def named(given: Any) -> Weights | None:
        if given is None or (np.isscalar(given) and len(objectives) != 2):
            return cast("float | None", given)
        return (Objectives(given) if isinstance(given, Mapping) else objectives).preference(given)

    pairs = [each if isinstance(each, tuple) else Member(each) for each in members]
    return [Member(as_policy(policy, features), named(given)) for policy, given in pairs]


def policy_name(policy: object) -> str:
    return name_of(policy.function if isinstance(policy, FunctionPolicy) else policy)


def checked_scores(policy: Policy, observation: Observation) -> NDArray[np.float64]:
    name = policy_name(policy)
    with blaming(f"the policy {name}"):
        scores = np.asarray(policy.score(observation))
    if scores.shape != observation.allowed.shape or scores.dtype.kind not in "biuf":
        raise InputError(
            f"the policy {name} must return numbers of shape (episodes, cranes) = "
            f"{observation.allowed.shape}, not {scores.dtype} of shape {scores.shape}"
        )
    return scores
