"""The dispatching rules, and the sweep of one of them that every solver starts from."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.expression import Expression, Token
from moo_dispatch.simulator.features import CROWDED
from moo_dispatch.terminal.model import MODEL

LEAST_TRAVEL_WEIGHT, MOST_TRAVEL_WEIGHT = 0.25, 64.0


def supply_demand(travel_weight: float, features: tuple[str, ...] = ("supply",)) -> Expression:
    """The thesis's features have no supply, so with them the trucks working stand in for it."""
    surplus: list[Token] = ["sub", "supply", "demand"] if "supply" in features else ["working"]
    return Expression(["add", "mul", "cycle_s", *surplus, "mul", travel_weight, "empty_s"])


def _travel_weight(preference: Any) -> Any:
    return MOST_TRAVEL_WEIGHT * (LEAST_TRAVEL_WEIGHT / MOST_TRAVEL_WEIGHT) ** preference


def uncrowded(tokens: Iterable[Token]) -> Expression:
    """The formula, but never at a crane that has far more than its share of the fleet.

    Without this, a formula that is good on a short list can heap the fleet on one crane of a long.
    """
    return Expression(["if_less", CROWDED, 0.5, "min", *tokens, 1e9, 1e12])


def _priced_weights(preference: Any) -> dict[str, Any]:
    """In seconds: a crane's work in hand, wasted driving, and the head start that a load needs."""
    return {"need_s": 1.0, "waste_m": 2 * (0.15 / 2) ** preference, "is_load": -100.0}


def _swept_rule(features: tuple[str, ...], preference: float) -> Expression:
    if "waste_m" not in features:
        return supply_demand(_travel_weight(preference), features)
    weights = _priced_weights(preference)
    terms = (token for name, weight in weights.items() for token in ("mul", weight, name))
    return uncrowded([*["add"] * (len(weights) - 1), *terms])


def rule_sweep(features: tuple[str, ...], size: int = 11) -> list[Member]:
    return [Member(_swept_rule(features, weight), weight) for weight in even_preferences(size)]


def sweep_coefficients(
    features: tuple[str, ...], preferences: NDArray[np.float64], cycle_s: float, s_per_m: float
) -> NDArray[np.float64]:
    """The sweep's rules as weights (preferences, features), for learners to start from."""
    surplus = (
        {"supply": cycle_s, "demand": -cycle_s} if "supply" in features else {"working": cycle_s}
    )
    named = surplus | {"empty_m": _travel_weight(preferences) * s_per_m}
    weights = np.zeros((len(preferences), len(features)))
    for name, weight in (_priced_weights(preferences) if "waste_m" in features else named).items():
        weights[:, features.index(name)] = weight
    return weights


def _apportioned(size: Iterable[Token]) -> Expression:
    """A truck for every crane, then the rest by D'Hondt's apportionment, to each one's `size`.

    Once the gangs are full, the only crane short of a truck is the one whose truck is free, so
    every truck stays with its own.
    """
    seat: list[Token] = ["min", "add", "working", 1.0, "add", "mul", 10.0, "working", 0.02]
    return Expression(["div", "sub", *seat, "mul", 0.01, "was_last", *size])


def gangs(list_weight: float) -> Expression:
    """Gangs in proportion to each crane's round trip, and `list_weight` times to its list."""
    size: list[Token] = ["gang_need"]
    for weight in (min(list_weight, 1), list_weight - 1):
        if weight > 0:
            size = ["mul", *size, "add", 1 - weight, "mul", weight, "gang_share"]
    return _apportioned(size)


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
    "least-slack": _apportioned(["mul", "gang_need", "gang_pace"]),
    # Each crane has work in hand in proportion to what it has left, so all finish together.
    "longest-first": Expression(
        ["div", "add", "workload_s", "add", "cycle_s", "empty_s", "add", "remaining", 1.0]
    ),
}
