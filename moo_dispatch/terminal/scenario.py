"""A scenario: everything that is fixed before an instance is drawn."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field, PositiveFloat, ValidationError

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.settings import settings
from moo_dispatch.terminal.equipment import Equipment
from moo_dispatch.terminal.grid import Grid, GridMap, build_grid
from moo_dispatch.terminal.operations import Operations
from moo_dispatch.terminal.own import Terminal, WorkList
from moo_dispatch.terminal.work_lists import Storage

MAX_TRUCKS = 10_000
MAX_CRANES = 400
MAX_TASKS = 1_000_000


@settings
class Scenario:
    name: str
    trucks: Annotated[int, Field(ge=1, le=MAX_TRUCKS)]
    cranes: Annotated[int, Field(ge=1, le=MAX_CRANES)]
    tasks: Annotated[int, Field(ge=1, le=MAX_TASKS)]
    grid: Grid
    equipment: Equipment
    storage: Storage
    road_noise: bool
    supply_window_s: PositiveFloat
    terminal: Terminal | None = None  # in place of the grid
    work: WorkList | None = None  # in place of generated lists
    operations: Operations = Operations()

    @property
    def map(self) -> GridMap:
        if self.terminal:
            return self.terminal.map
        return build_grid(self.grid, self.cranes, self.storage.unused_blocks)

    @property
    def berths(self) -> tuple[str, ...]:
        """Of each crane."""
        if self.terminal:
            return self.terminal.berths
        return tuple(f"berth {berth + 1}" for berth in self.map.layout.vessels)

    @property
    def call_names(self) -> list[str]:
        """In the order in which the simulator numbers them."""
        if self.operations.calls:
            return [call.name for call in self.operations.calls_in_order]
        if self.work:
            return list(dict.fromkeys(self.work.vessels))
        numbered = zip(self.map.layout.vessels, self.berths[: self.working_cranes], strict=False)
        return [name for _, name in sorted(set(numbered))]

    @property
    def layout_origin(self) -> str:
        if self.terminal and self.terminal.laid_out:
            return "the file's places were laid on a grid, so distances are only a guess"
        return "as the scenario describes it"

    @property
    def working_cranes(self) -> int:
        if self.work:
            return len(set(self.work.crane))
        called = {crane for call in self.operations.calls for crane in call.cranes}
        return len(called) or min(self.cranes, self.tasks)

    def thinned(self, step: int) -> Scenario:
        """With one task in every `step`."""
        work, operations = self.work and self.work.thinned(step), self.operations.hastened(step)
        if work:
            calls = tuple(call for call in operations.calls if call.name in work.vessels)
            operations = replace(operations, calls=calls)
        return replace(self, tasks=-(-self.tasks // step), work=work, operations=operations)

    def resized(
        self, trucks: int | None = None, cranes: int | None = None, tasks: int | None = None
    ) -> Scenario:
        if (self.terminal or self.operations.calls) and cranes not in (None, self.cranes):
            raise InputError("cranes: the scenario or work list has fixed their number")
        if self.work and tasks not in (None, self.tasks):
            raise InputError("tasks: the work list has fixed their number")
        try:
            return replace(
                self,
                trucks=self.trucks if trucks is None else trucks,
                cranes=self.cranes if cranes is None else cranes,
                tasks=self.tasks if tasks is None else tasks,
                operations=self.operations.with_fleet(max(trucks or self.trucks, 1)),
            )
        except ValidationError as error:
            raise InputError(one_line(error)) from error
