"""Profiles: every solver's settings and budget, and the sizes of the protocol."""

from dataclasses import dataclass
from typing import NamedTuple

from moo_dispatch.policies.rules import RULES
from moo_dispatch.solvers.base import VALIDATION_EPISODES
from moo_dispatch.solvers.presets import Entry as Entry
from moo_dispatch.solvers.presets import ProfileName as ProfileName
from moo_dispatch.solvers.registry import SOLVERS
from moo_dispatch.solvers.rule_sweep import Rule


@dataclass(frozen=True)
class Sizes:
    """What the protocol holds equal for all solvers."""

    test_episodes: int = 128
    validation_episodes: int = VALIDATION_EPISODES
    curve_episodes: int = 16  # behind each point of an anytime curve; 0 for no curve
    front_size: int = 11
    thinning: int = 1  # training instances have one task in this many


class Profile(NamedTuple):
    sizes: Sizes
    entries: dict[str, Entry]


DEFAULT_SOLVERS = (
    "rule-sweep",
    "tuned-rule",
    "assignment",
    "gp-nsga2",
    "gp-moead",
    "outer-loop",
    "pamoo",
    "pamoo-calibrated",
    "pamoo-es",
)
# A rule that is also a solver, as `gangs` is, means the solver.
RULE_ENTRIES = {name: Entry(Rule(name), 0, "extended") for name in RULES if name not in SOLVERS}

_SIZES: dict[ProfileName, Sizes] = {
    "quick": Sizes(test_episodes=16, validation_episodes=16, curve_episodes=0),
    "standard": Sizes(),
    "paper": Sizes(curve_episodes=32),
}
PROFILES: dict[str, Profile] = {
    profile: Profile(sizes, {name: presets[profile] for name, presets in SOLVERS.items()})
    for profile, sizes in _SIZES.items()
}
