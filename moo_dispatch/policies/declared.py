"""A policy that was trained elsewhere, with what its author says of that training."""

from dataclasses import dataclass
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt

from moo_dispatch.settings import settings
from moo_dispatch.terminal.scenario import Scenario


@settings
class Cost:
    """Of a training. None stands for unknown."""

    episodes: NonNegativeInt | None = None
    seconds: NonNegativeFloat | None = None


@dataclass(frozen=True)
class Declared:
    policy: Any
    cost: Cost
    is_general: bool
    scenario: Scenario | None = None  # the only one that it was made for, if there is one
