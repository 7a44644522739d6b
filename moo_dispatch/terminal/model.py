"""The benchmark's model: its version, its fitted parameters and its scenarios."""

from dataclasses import dataclass

from moo_dispatch.errors import look_up
from moo_dispatch.terminal.equipment import Equipment, Move
from moo_dispatch.terminal.grid import Grid
from moo_dispatch.terminal.long_scenarios import LONG_SCENARIOS
from moo_dispatch.terminal.scenario import Scenario
from moo_dispatch.terminal.work_lists import Storage

# Raise this with any change to what an episode does or shows; the golden episodes insist on it.
MODEL_VERSION = 1

# Table 4.1: trucks, cranes, tasks, mixed stacking, centralised yard.
CONFIGURATIONS = {
    "config-1": (70, 16, 400, True, True),
    "config-2": (60, 16, 400, True, False),
    "config-3": (80, 16, 800, True, True),
    "config-4": (80, 20, 800, False, False),
    "config-5": (70, 20, 400, False, True),
    "config-6": (60, 20, 400, False, False),
}


@dataclass(frozen=True)
class Model:
    """What the thesis leaves open. The defaults come from `moo-dispatch fit-model`."""

    berth_m: float = 408.0
    road_spacing_m: float = 61.4
    depot_road_m: float = 51.3
    quay_positioning_s: float = 19.0
    yard_positioning_s: float = 5.78
    separated_relocations: float = 0.227
    mixed_relocations: float = 0.459
    distributed_blocks: int = 5
    reach_m: float = 3070.0
    same_block_chance: float = 0.4
    pareto_blocks: int = 6
    pareto_reach_m: float = 411.0
    supply_window_s: float = 600.0
    travel_weight: float = 4.0

    def configuration(
        self, name: str, trucks: int, cranes: int, tasks: int, mixed: bool, centralised: bool
    ) -> Scenario:
        """A scenario of chapter 4, which runs without road-speed noise."""
        storage = Storage(
            blocks_per_crane=2 if centralised else self.distributed_blocks,
            reach_m=self.reach_m,
            same_block_chance=self.same_block_chance,
            mixed=mixed,
            relocations_per_load=self.mixed_relocations if mixed else self.separated_relocations,
        )
        return self._scenario(name, trucks, cranes, tasks, storage, road_noise=False)

    def scenarios(self) -> dict[str, Scenario]:
        spread_evenly = Storage(
            blocks_per_crane=self.pareto_blocks,
            reach_m=self.pareto_reach_m,
            same_block_chance=0.0,
            mixed=False,
            relocations_per_load=self.separated_relocations,
            unused_blocks=10,
        )
        return {
            "pareto": self._scenario("pareto", 120, 28, 700, spread_evenly, road_noise=True),
            **{name: self.configuration(name, *row) for name, row in CONFIGURATIONS.items()},
        }

    def _scenario(
        self, name: str, trucks: int, cranes: int, tasks: int, storage: Storage, road_noise: bool
    ) -> Scenario:
        grid = Grid(self.berth_m, self.road_spacing_m, self.depot_road_m)
        equipment = Equipment(
            quay_move=Move(trolley_m=55.0, hoist_m=60.0, positioning_s=self.quay_positioning_s),
            yard_move=Move(trolley_m=22.0, hoist_m=40.0, positioning_s=self.yard_positioning_s),
        )
        return Scenario(
            name, trucks, cranes, tasks, grid, equipment, storage, road_noise, self.supply_window_s
        )


MODEL = Model()
SCENARIOS = MODEL.scenarios() | LONG_SCENARIOS
THESIS_FLEETS = {f"pareto-{n}": SCENARIOS["pareto"].resized(n) for n in (80, 100, 120)}


def get_scenario(name: str) -> Scenario:
    return look_up("scenario", name, SCENARIOS | THESIS_FLEETS)
