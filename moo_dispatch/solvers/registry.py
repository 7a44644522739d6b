"""The built-in solvers."""

from importlib import import_module

from moo_dispatch.solvers.presets import Presets

# Each of these modules names its solvers in `PRESETS`.
MODULES = (
    "rule_sweep",
    "gangs",
    "tuned_rule",
    "matching",
    "gp.solvers",
    "outer_loop",
    "pamoo",
    "evolution_strategies",
    "general",
    "calibration",
    "single_objective",
    "imitation",
    "hyper_heuristic",
)

SOLVERS: dict[str, Presets] = {
    name: presets
    for module in MODULES
    for name, presets in import_module(f"moo_dispatch.solvers.{module}").PRESETS.items()
}
