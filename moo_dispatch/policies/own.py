"""Users' own policies: plain functions, and messages that name the one at fault."""

import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.objectives import DEFAULT_OBJECTIVES, Objectives, Weights
from moo_dispatch.policies.agent import AgentPolicy
from moo_dispatch.policies.base import Member, Policy
from moo_dispatch.policies.declared import Declared
from moo_dispatch.simulator.episodes import Observation
from moo_dispatch.simulator.features import FEATURE_SETS, FEATURES

_PACKAGE = Path(__file__).parent.parent
_LIBRARY = re.compile(r"site-packages|lib/python|<frozen|\.pyx$")


def _written(thing: Any) -> Any:
    """What the user wrote, out of any wrappers."""
    while isinstance(thing, Declared | FunctionPolicy | AgentPolicy):
        thing = thing.policy if isinstance(thing, Declared) else thing.function
    return thing


def name_of(thing: object) -> str:
    thing = _written(thing)
    return str(getattr(thing, "__name__", type(thing).__name__))


def _code(thing: Any) -> CodeType | None:
    thing = _written(thing)
    method = getattr(thing, "solve", None) or getattr(thing, "score", thing)
    return getattr(method, "__code__", None)


def _is_library(file: str) -> bool:
    return Path(file).is_relative_to(_PACKAGE) or bool(_LIBRARY.search(file))


class _BlamedError(InputError):
    """It names a place already."""


@contextmanager
def blaming(culprit: str, target: Any = None) -> Iterator[None]:
    """Turn an error in users' code into one line, with the last place in it that was reached.

    That is in the file of `target` if possible, since a helper's line says less.
    """
    try:
        yield
    except Exception as error:
        code, frames = _code(target), traceback.extract_tb(error.__traceback__)
        reached = [(frame.filename, frame.lineno) for frame in frames]
        if code and not Path(code.co_filename).is_relative_to(_PACKAGE):
            places = [(code.co_filename, code.co_firstlineno), *reached]
            places = [place for place in places if place[0] == code.co_filename]
        else:
            places = [place for place in reached if not _is_library(place[0])]
        named = isinstance(error, _BlamedError | SyntaxError)
        where = "".join(f" ({Path(f).name}, line {n})" for f, n in places[-1:] if not named)
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise _BlamedError(f"{culprit} failed{where}: {kind}{one_line(error)}") from error


@dataclass(frozen=True)
class FunctionPolicy:
    function: Callable[[Observation], ArrayLike]
    features: tuple[str, ...]
    conditioned = True

    def score(self, observation: Observation) -> NDArray[np.float64]:
        return np.asarray(self.function(observation))


def as_policy(thing: Any, features: tuple[str, ...] = FEATURES) -> Policy:
    """A class is called, with no arguments.

    A function may read any of `features`, and beside the set `all`, those of the rules too.
    """
    thing = thing.policy if isinstance(thing, Declared) else thing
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
    return FunctionPolicy(thing, FEATURES if features == FEATURE_SETS["all"] else features)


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


def checked_scores(policy: Policy, observation: Observation) -> NDArray[np.float64]:
    with blaming(f"the policy {name_of(policy)}", policy):
        scores = np.asarray(policy.score(observation))
        if scores.shape != observation.allowed.shape or scores.dtype.kind not in "biuf":
            raise InputError(
                "it must return numbers of shape (episodes, cranes) = "
                f"{observation.allowed.shape}, not {scores.dtype} of shape {scores.shape}"
            )
    return scores
