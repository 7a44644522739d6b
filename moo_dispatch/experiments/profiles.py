"""Profiles: every solver's settings and budget, and the sizes of the protocol."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from moo_dispatch.learning.settings import (
    WITHOUT_PRODUCTS,
    Architecture,
    ImitationSettings,
    PpoSettings,
)
from moo_dispatch.policies.rules import RULES
from moo_dispatch.solvers.base import Solver
from moo_dispatch.solvers.calibration import Calibration
from moo_dispatch.solvers.evolution_strategies import PamooEs
from moo_dispatch.solvers.general import GeneralEs
from moo_dispatch.solvers.gp.solvers import GpIdle, GpMoead, GpNsga2
from moo_dispatch.solvers.hyper_heuristic import DrlHh
from moo_dispatch.solvers.imitation import Imitation
from moo_dispatch.solvers.outer_loop import OuterLoop
from moo_dispatch.solvers.pamoo import Pamoo, PolicyFusion
from moo_dispatch.solvers.rule_sweep import Rule, RuleSweep
from moo_dispatch.solvers.single_objective import ExpertPpo, LstmPpo

ProfileName = Literal["quick", "standard", "paper"]


@dataclass(frozen=True)
class Sizes:
    """What the protocol holds equal for all solvers."""

    test_episodes: int = 128
    validation_episodes: int = 64
    curve_episodes: int = 16  # behind each point of an anytime curve; 0 for no curve
    front_size: int = 11


class Entry(NamedTuple):
    solver: Solver
    budget: int  # episodes
    features: str | None = None  # set where the solver is defined by one feature set


class Profile(NamedTuple):
    sizes: Sizes
    entries: dict[str, Entry]


DEFAULT_SOLVERS = (
    "rule-sweep",
    "gp-nsga2",
    "gp-moead",
    "outer-loop",
    "pamoo",
    "pamoo-calibrated",
    "pamoo-es",
)

PAMOO_THESIS = Pamoo(
    architecture=Architecture(width=128, heads=8, hidden=128, layer_norm=True),
    ppo=PpoSettings(
        groups=1,
        group=10,
        leaning=None,
        ranked=False,
        kept_share=1.0,
        epochs=2,
        minibatch=512,
        learning_rate=1e-4,
        decay=False,
        clip=0.2,
    ),
    training_preferences=11,
    warm_start=False,
    scalarisation="tchebycheff",
)
_THESIS_EPISODES = 200 * 10 + PAMOO_THESIS.imitation.episodes

# Algorithm 1. The thesis gives no width for its LSTM, and 512 for an embedding.
PPO_THESIS = LstmPpo(
    architecture=Architecture(width=128, hidden=512),
    ppo=replace(PAMOO_THESIS.ppo, epochs=10),
    warm_start=False,
)
_EXPERT = Architecture(width=8, hidden=16)  # with no path round it, so its embeddings hold it all
RULE_ENTRIES = {name: Entry(Rule(name), 0, "extended") for name in RULES}


def _chapters_4_and_6(
    lstm: int, expert: int, fusion: int, gp: int, es: int, dqn: int, pupil: int, **brief: Any
) -> dict[str, Entry]:
    """From their budgets."""
    return {
        "ppo": Entry(LstmPpo(**brief), lstm),
        "expert-ppo": Entry(ExpertPpo(**brief), lstm),
        "imitation": Entry(Imitation(), pupil),
        "drl-hh": Entry(DrlHh(), dqn, "extended"),
        "gp": Entry(GpIdle(), gp),
        "pamoo-es-idle": Entry(PamooEs(preference=1.0), es),
        "idle-expert": Entry(LstmPpo(_EXPERT, **brief), expert),
        "distance-expert": Entry(LstmPpo(_EXPERT, preference=0.0, **brief), expert),
        "policy-fusion": Entry(PolicyFusion(**brief), fusion),
    }


def _thesis_gps(population: int, generations: int) -> dict[str, Entry]:
    """Section 5.7: random trees at the start, and one fresh instance a generation."""
    shared: dict[str, Any] = {
        "population": population,
        "generations": generations,
        "first_instances": 1,
        "last_instances": 1,
        "finalists": population // 4,
        "attempts": 1,
        "warm_start": False,
    }
    most = 2 * population * generations + population * Sizes().validation_episodes
    return {
        "gp-nsga2-thesis": Entry(GpNsga2(**shared), most, "thesis"),
        "gp-moead-thesis": Entry(GpMoead(neighbours=20, **shared), most, "thesis"),
    }


_STANDARD = (
    _thesis_gps(200, 200)
    | _chapters_4_and_6(
        lstm=2_400, expert=1_000, fusion=1_500, gp=50_000, es=34_000, dqn=8_000, pupil=300
    )
    | {
        "ppo-thesis": Entry(PPO_THESIS, 2_000 * 10 + PPO_THESIS.imitation.episodes, "thesis"),
        "rule-sweep": Entry(RuleSweep(), 0),
        "gp-nsga2": Entry(GpNsga2(), 50_000),
        "gp-moead": Entry(GpMoead(), 50_000),
        "outer-loop": Entry(OuterLoop(), 4_000),
        "pamoo": Entry(Pamoo(), 4_000),
        "pamoo-calibrated": Entry(Calibration("pamoo"), 11 * 32),
        "pamoo-es": Entry(PamooEs(), 34_000),
        "pamoo-es-general": Entry(GeneralEs(), 34_000, "extended"),
        "pamoo-es-calibrated": Entry(Calibration("pamoo-es", "length", probes=21), 21 * 64),
        "pamoo-thesis": Entry(PAMOO_THESIS, _THESIS_EPISODES, "thesis"),
    }
)

_BRIEF: dict[str, Any] = {
    "ppo": PpoSettings(groups=4, group=4),
    "imitation": ImitationSettings(episodes=11, updates=150),
}
_QUICK = (
    _STANDARD
    | _thesis_gps(48, 20)
    | _chapters_4_and_6(
        lstm=100,
        expert=50,
        fusion=50,
        gp=4_000,
        es=2_500,
        dqn=500,
        pupil=84,
        **_BRIEF | {"ppo": replace(WITHOUT_PRODUCTS, groups=4, group=4)},
    )
    | {
        "ppo-thesis": Entry(
            replace(PPO_THESIS, architecture=Architecture()),
            21 + PPO_THESIS.imitation.episodes,
            "thesis",
        ),
        "gp-nsga2": Entry(GpNsga2(last_instances=2, finalists=24), 4_000),
        "gp-moead": Entry(GpMoead(last_instances=2, finalists=24), 4_000),
        "outer-loop": Entry(OuterLoop(**_BRIEF), 100),
        "pamoo": Entry(Pamoo(**_BRIEF), 100),
        "pamoo-calibrated": Entry(Calibration("pamoo"), 11 * 8),
        "pamoo-es": Entry(PamooEs(), 2_500),
        "pamoo-es-general": Entry(GeneralEs(terminals=8), 1_000, "extended"),
        "pamoo-es-calibrated": Entry(Calibration("pamoo-es", "length"), 11 * 16),
        "pamoo-thesis": Entry(PAMOO_THESIS, 2 * 10 + PAMOO_THESIS.imitation.episodes, "thesis"),
    }
)

_LARGER: dict[str, Any] = {"population": 48, "last_instances": 8, "finalists": 48}
_PAPER = (
    _STANDARD
    | _thesis_gps(1000, 2000)
    | _chapters_4_and_6(
        lstm=7_200, expert=1_500, fusion=3_000, gp=300_000, es=110_000, dqn=30_000, pupil=600
    )
    | {
        "gp-nsga2": Entry(GpNsga2(**_LARGER), 160_000),
        "gp-moead": Entry(GpMoead(**_LARGER), 160_000),
        "outer-loop": Entry(OuterLoop(from_neighbour=False), 12_000),
        "pamoo": Entry(Pamoo(), 6_000),
        "pamoo-calibrated": Entry(Calibration("pamoo", probes=21), 21 * 64),
        "pamoo-es": Entry(PamooEs(), 110_000),
        "pamoo-es-general": Entry(GeneralEs(terminals=320), 110_000, "extended"),
    }
)

PROFILES = {
    "quick": Profile(Sizes(test_episodes=16, validation_episodes=16, curve_episodes=0), _QUICK),
    "standard": Profile(Sizes(), _STANDARD),
    "paper": Profile(Sizes(curve_episodes=32), _PAPER),
}
