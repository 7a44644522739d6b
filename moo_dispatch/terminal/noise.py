"""Every random draw of an episode, made in advance and keyed by task."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.terminal.equipment import Equipment, Move
from moo_dispatch.terminal.operations import Operations

NOISE = np.dtype(
    [
        ("empty_mps", "f8"),
        ("loaded_mps", "f8"),
        ("quay_s", "f8"),  # gantry travel included: a quay crane's route is fixed by its list
        ("yard_gantry_mps", "f8"),
        ("yard_s", "f8"),  # relocations included, gantry travel not
        ("dice", "i4"),  # keyed by decision rather than by task, for rules that choose at random
        ("gate_dice", "i4"),  # keyed by outside truck, going round
        ("late_s", "f4"),  # keyed by call
        ("breakdown_s", "f4"),  # a part of `quay_s`
    ]
)


def draw_noise(
    tasks: NDArray[np.void],
    equipment: Equipment,
    relocations_per_load: float,
    road_noise: bool,
    generators: Sequence[np.random.Generator],
    operations: Operations = Operations(),
) -> NDArray[np.void]:
    """One row per generator. `tasks` has a row for each, or one row that they all share."""
    shape = (len(generators), tasks.shape[-1])
    day = operations.late_chance or operations.breakdown_every_h or operations.outside_trucks_per_h
    uniforms = np.empty((shape[0], 17 if day else 12, shape[1]))
    for rng, rows in zip(generators, uniforms, strict=True):
        rng.random(out=rows)
    draws = iter(uniforms.swapaxes(0, 1))

    def exponential() -> NDArray[np.float64]:
        return -np.log(1.0 - next(draws))

    def move_s(move: Move) -> NDArray[np.float64]:
        trolley_s = move.trolley_m / equipment.trolley.at(next(draws))
        hoist_s = move.hoist_m / equipment.hoist.at(next(draws))
        return np.asarray(trolley_s + hoist_s + move.positioning_s * exponential() + move.fixed_s)

    noise = np.zeros(shape, NOISE)
    for field, speed in (("empty_mps", equipment.empty), ("loaded_mps", equipment.loaded)):
        quantile = next(draws)
        noise[field] = speed.at(quantile) if road_noise else speed.mean
    quay_gantry_s = tasks["quay_gantry_m"] / equipment.gantry.at(next(draws))
    noise["quay_s"] = quay_gantry_s + move_s(equipment.quay_move)
    noise["yard_gantry_mps"] = equipment.gantry.at(next(draws))
    # A floored exponential is geometric; this scale gives it the mean asked for.
    scale = 1 / np.log1p(1 / relocations_per_load) if relocations_per_load else 0.0
    relocations = np.floor(exponential() * scale) * tasks["is_load"]
    lifts_s = move_s(equipment.yard_move) * tasks["containers"]
    noise["yard_s"] = lifts_s + relocations * equipment.relocation_s
    noise["dice"] = next(draws) * 2**31
    if day:
        noise["gate_dice"] = next(draws) * 2**31
        is_late = next(draws) < operations.late_chance
        noise["late_s"] = is_late * exponential() * 60 * operations.late_mean_min
        every_s = 3600 * (operations.breakdown_every_h or np.inf)
        breaks_down = exponential() < equipment.mean_s(equipment.quay_move) / every_s
        noise["breakdown_s"] = breaks_down * exponential() * 60 * operations.breakdown_mean_min
        noise["quay_s"] += noise["breakdown_s"]
    return noise
