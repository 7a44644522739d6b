"""The dispatching rules, and the sweep of one of them that every solver starts from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.expression import Expression, Token
from moo_dispatch.terminal.model import MODEL

LEAST_TRAVEL_WEIGHT, MOST_TRAVEL_WEIGHT = 0.25, 64.0


def supply_demand(travel_weight: float, features: tuple[str, ...] = ("supply",)) -> Expression:
    """The thesis's features have no supply, so with them the trucks working stand in for it."""
    surplus: list[Token] = ["sub", "supply", "demand"] if "supply" in features else ["working"]
    return Expression(["add", "mul", "cycle_s", *surplus, "mul", travel_weight, "empty_s"])


def _travel_weight(preference: Any) -> Any:
    return MOST_TRAVEL_WEIGHT * (LEAST_TRAVEL_WEIGHT / MOST_TRAVEL_WEIGHT) ** preference


def rule_sweep(features: tuple[str, ...], size: int = 11) -> list[Member]:
    return [
        Member(supply_demand(_travel_weight(preference), features), preference)
        for preference in even_preferences(size)
    ]


def sweep_coefficients(
    features: tuple[str, ...], preferences: NDArray[np.float64], cycle_s: float, s_per_m: float
) -> NDArray[np.float64]:
    """The sweep's rules as weights (preferences, features), for learners to start from."""
    weights = np.zeros((len(preferences), len(features)))
    surplus = {"supply": 1, "demand": -1} if "supply" in features else {"working": 1}
    for name, sign in surplus.items():
        weights[:, features.index(name)] = sign * cycle_s
    weights[:, features.index("empty_m")] = _travel_weight(preferences) * s_per_m
    return weights


def gangs(list_weight: float) -> Expression:
    """Gangs in proportion to each crane's round trip, and to its list about `list_weight` times.

    It is Sainte-Laguë's apportionment. Once the gangs are full, the only crane short of a truck is
    the one whose truck is free, so every truck stays with its own.
    """
    size: list[Token] = ["gang_need"]
    for weight in (min(list_weight, 1), list_weight - 1):
        if weight > 0:
            size = ["mul", *size, "add", 1 - weight, "mul", weight, "gang_share"]
    return Expression(["div", "sub", "add", "working", 0.5, "mul", 0.01, "was_last", *size])


# Counts tie all the time, and the fixed order would then crowd the first crane: a draw below 1
# breaks those ties and changes nothing else.
THESIS_RULES = {
    "random": Expression(["draw"]),
    "dedicated": Expression(["if_less", 0.0, "is_home", -1.0, "working"]),
    "round-robin": Expression(["last_chosen"]),
    "shortest-queue": Expression(["add", "crane_queue", "draw"]),
    "most-remaining": Expression(["sub", "draw", "remaining"]),
    "shortest-distance": Expression(["empty_m"]),
    "most-urgent": Expression(["add", "supply", "draw"]),
    "supply-demand": supply_demand(MODEL.travel_weight),
}
RULES = THESIS_RULES | {
    "gangs": gangs(1.0),
    # Each crane has work in hand in proportion to what it has left, so all finish together.
    "longest-first": Expression(
        ["div", "add", "workload_s", "add", "cycle_s", "empty_s", "add", "remaining", 1.0]
    ),
}
