"""Every random draw of an episode, made in advance and keyed by task."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.terminal.equipment import Equipment, Move

NOISE = np.dtype(
    [
        ("empty_mps", "f8"),
        ("loaded_mps", "f8"),
        ("quay_s", "f8"),  # gantry travel included: a quay crane's route is fixed by its list
        ("yard_gantry_mps", "f8"),
        ("yard_s", "f8"),  # relocations included, gantry travel not
        ("dice", "i8"),  # keyed by decision rather than by task, for rules that choose at random
    ]
)


def draw_noise(
    tasks: NDArray[np.void],
    equipment: Equipment,
    relocations_per_load: float,
    road_noise: bool,
    generators: Sequence[np.random.Generator],
) -> NDArray[np.void]:
    """One row per generator. `tasks` has a row for each, or one row that they all share."""
    shape = (len(generators), tasks.shape[-1])
    uniforms = np.empty((shape[0], 12, shape[1]))
    for rng, rows in zip(generators, uniforms, strict=True):
        rng.random(out=rows)
    draws = iter(uniforms.swapaxes(0, 1))

    def exponential() -> NDArray[np.float64]:
        return -np.log(1.0 - next(draws))

    def move_s(move: Move) -> NDArray[np.float64]:
        trolley_s = move.trolley_m / equipment.trolley.at(next(draws))
        hoist_s = move.hoist_m / equipment.hoist.at(next(draws))
        return np.asarray(trolley_s + hoist_s + move.positioning_s * exponential() + move.fixed_s)

    noise = np.empty(shape, NOISE)
    for field, speed in (("empty_mps", equipment.empty), ("loaded_mps", equipment.loaded)):
        quantile = next(draws)
        noise[field] = speed.at(quantile) if road_noise else speed.mean
    quay_gantry_s = tasks["quay_gantry_m"] / equipment.gantry.at(next(draws))
    noise["quay_s"] = quay_gantry_s + move_s(equipment.quay_move)
    noise["yard_gantry_mps"] = equipment.gantry.at(next(draws))
    # A floored exponential is geometric; this scale gives it the mean asked for.
    scale = 1 / np.log1p(1 / relocations_per_load) if relocations_per_load else 0.0
    relocations = np.floor(exponential() * scale) * tasks["is_load"]
    noise["yard_s"] = move_s(equipment.yard_move) + relocations * equipment.relocation_s
    noise["dice"] = next(draws) * 2**31
    return noise
