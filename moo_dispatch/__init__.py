"""An open benchmark for multi-objective truck dispatching in container terminals."""

from importlib.util import find_spec

# Each loads on first use, so that commands start quickly.
lazy from moo_dispatch.api import (
    compare,
    entry,
    evaluate,
    leaderboard,
    load_policy,
    scenario,
    suite,
)
lazy from moo_dispatch.errors import InputError
lazy from moo_dispatch.experiments.box import fixed_box
lazy from moo_dispatch.experiments.policy_files import save_policy
lazy from moo_dispatch.metrics.fronts import nondominated
lazy from moo_dispatch.metrics.indicators import hypervolume, sparsity
lazy from moo_dispatch.policies.base import Member, Policy
lazy from moo_dispatch.policies.expression import Expression
lazy from moo_dispatch.policies.schedule import Schedule
lazy from moo_dispatch.reporting.comparison import Comparison
lazy from moo_dispatch.reporting.front_plots import plot_anytime, plot_fronts
lazy from moo_dispatch.reporting.leaderboard import Leaderboard
lazy from moo_dispatch.simulator.episodes import Observation
lazy from moo_dispatch.simulator.features import FEATURE_SETS
lazy from moo_dispatch.solvers.base import Checkpoint, Problem, Solver
lazy from moo_dispatch.solvers.gp.solvers import Gp
lazy from moo_dispatch.terminal.model import SCENARIOS
lazy from moo_dispatch.terminal.scenario import Scenario

__all__ = [
    "FEATURE_SETS",
    "SCENARIOS",
    "Checkpoint",
    "Comparison",
    "Expression",
    "Gp",
    "InputError",
    "Leaderboard",
    "Member",
    "Observation",
    "Policy",
    "Problem",
    "Scenario",
    "Schedule",
    "Solver",
    "compare",
    "entry",
    "evaluate",
    "fixed_box",
    "hypervolume",
    "leaderboard",
    "load_policy",
    "nondominated",
    "plot_anytime",
    "plot_fronts",
    "save_policy",
    "scenario",
    "sparsity",
    "suite",
]

if find_spec("gymnasium"):
    import gymnasium

    gymnasium.register(
        "TruckDispatch-v0",
        "moo_dispatch.env:TruckDispatchEnv",
        vector_entry_point="moo_dispatch.env:TruckDispatchVectorEnv",
        disable_env_checker=True,  # it takes no vector of rewards
    )
