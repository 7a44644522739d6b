"""Fitting the model's open parameters to Table 4.4's heuristic and to the ends of Table 5.2."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, differential_evolution

from moo_dispatch.fidelity.targets import table_4_4_scenarios, thesis_front_ends, thesis_table
from moo_dispatch.policies.expression import Expression
from moo_dispatch.policies.rules import RULES, supply_demand
from moo_dispatch.simulator.episodes import play_programs
from moo_dispatch.terminal.instances import draw_instances
from moo_dispatch.terminal.model import CONFIGURATIONS, Model
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.seeds import Stream

# Physically sensible ranges. Whole-number ends mark a whole-number parameter.
BOUNDS: dict[str, tuple[float, float]] = {
    "berth_m": (280.0, 450.0),
    "road_spacing_m": (55.0, 100.0),
    "depot_road_m": (50.0, 800.0),
    "quay_positioning_s": (10.0, 40.0),  # 49 down to 35 moves an hour
    "yard_positioning_s": (5.0, 45.0),
    "separated_relocations": (0.1, 0.8),
    "mixed_relocations": (0.2, 1.2),
    "distributed_blocks": (3, 6),
    "reach_m": (150.0, 4000.0),
    "same_block_chance": (0.0, 0.75),
    "pareto_blocks": (4, 16),
    "pareto_reach_m": (150.0, 2000.0),
}
WINDOWS_S = (300.0, 600.0, 900.0, 1200.0)
TRAVEL_WEIGHTS = (0.25, 0.5, 1.0, 2.0, 4.0)

# The thesis's front is a trained network's, and training for every trial would take days. Rules
# stand in, aimed above the thesis's ends by the share that training is assumed to remove.
FRONT_WEIGHTS = (1.0, 2.0, 4.0, 8.0)
ASSUMED_LEARNING_GAIN = 0.2
FRONT_IMPORTANCE = 3.0  # each end counts as this many of Table 4.4's rows
# The thesis's heuristic leads the simple rules; these two are the ones that can overtake it here.
RIVAL_RULES = ("dedicated", "most-urgent")
WANTED_LEAD = 0.025
LEAD_IMPORTANCE = 5.0
PULL_TO_MIDDLE = 0.01  # settles the parameters that the figures say little about


def mean_results(
    rules: Iterable[Expression], scenario: Scenario, stream: Stream, episodes: int
) -> NDArray[np.float64]:
    """A row per rule: total idle seconds, idle minutes per crane, empty metres per task."""
    instances = draw_instances(scenario, stream, range(episodes))
    outcomes = play_programs([rule.program(0.0) for rule in rules], instances)
    return np.asarray(np.mean(outcomes[:3], axis=-1).T)


def choose_rule(model: Model, episodes: int = 256) -> Model:
    """Give `supply-demand` the window and weight with the least idle time on validation seeds."""
    rules = [supply_demand(weight) for weight in TRAVEL_WEIGHTS]
    idle_s = np.zeros((len(WINDOWS_S), len(rules)))
    for (row, window_s), name in product(enumerate(WINDOWS_S), CONFIGURATIONS):
        scenario = replace(model, supply_window_s=window_s).scenarios()[name]
        idle_s[row] += mean_results(rules, scenario, Stream.VALIDATION, episodes)[:, 0]
    window, weight = np.unravel_index(idle_s.argmin(), idle_s.shape)
    return replace(model, supply_window_s=WINDOWS_S[window], travel_weight=TRAVEL_WEIGHTS[weight])


def _with_values(model: Model, values: Sequence[float]) -> Model:
    rounded = {
        name: type(low)(float(f"{value:.3g}"))
        for (name, (low, _)), value in zip(BOUNDS.items(), values, strict=True)
    }
    return replace(model, **rounded)  # type: ignore[arg-type]


def _misfit(start: Model, episodes: int, values: NDArray[np.float64]) -> float:
    model = _with_values(start, values.tolist())
    rule = [supply_demand(model.travel_weight)]
    idle_s = [
        mean_results(rule, scenario, Stream.FITTING, episodes)[0, 0]
        for scenario in table_4_4_scenarios(model)
    ]
    sweep = map(supply_demand, FRONT_WEIGHTS)
    ends = mean_results(sweep, model.scenarios()["pareto"], Stream.FITTING, episodes)[:, 1:].min(0)
    table_errors = np.log(idle_s / thesis_table("4.4")["supply-demand"].to_numpy())
    end_errors = np.log(ends * (1 - ASSUMED_LEARNING_GAIN) / thesis_front_ends())
    rules = [*rule, *(RULES[name] for name in RIVAL_RULES)]
    configurations = [model.scenarios()[name] for name in CONFIGURATIONS]
    results = [mean_results(rules, each, Stream.FITTING, episodes) for each in configurations]
    own_s, *rivals_s = np.sum(results, axis=0)[:, 0]
    lead_missing = max(0.0, np.log(own_s / min(rivals_s)) + WANTED_LEAD)
    low, high = np.array(list(BOUNDS.values())).T
    off_middle = (values - low) / (high - low) - 0.5
    too_few = max(0.0, model.separated_relocations - model.mixed_relocations)
    return float(
        np.sum(table_errors**2)
        + FRONT_IMPORTANCE * np.sum(end_errors**2)
        + PULL_TO_MIDDLE * np.sum(off_middle**2)
        + LEAD_IMPORTANCE * lead_missing
        + too_few
    )


def fit_model(
    generations: int, episodes: int, pool: Executor, on_generation: Callable[[], None]
) -> Model:
    """Start from the middle of every range: choose the rule, fit, then choose the rule again."""
    start = choose_rule(_with_values(Model(), [sum(ends) / 2 for ends in BOUNDS.values()]))
    best = differential_evolution(
        partial(_misfit, start, episodes),
        Bounds(*np.array(list(BOUNDS.values())).T),
        integrality=[isinstance(low, int) for low, _ in BOUNDS.values()],
        maxiter=generations,
        popsize=3,
        tol=0,
        polish=False,
        updating="deferred",
        workers=pool.map,
        rng=0,
        callback=lambda *_: on_generation(),
    )
    return choose_rule(_with_values(start, best.x.tolist()))
