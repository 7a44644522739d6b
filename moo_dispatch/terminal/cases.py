"""A case: a built-in scenario with some things changed, on which trained policies are tested."""

from dataclasses import asdict, replace

from moo_dispatch.errors import InputError
from moo_dispatch.settings import settings
from moo_dispatch.terminal.model import CONFIGURATIONS, MODEL, get_scenario
from moo_dispatch.terminal.scenario import Scenario


@settings
class Case:
    scenario: str
    trucks: int | None = None
    cranes: int | None = None
    tasks: int | None = None
    mixed: bool | None = None
    centralised: bool | None = None
    road_noise: bool | None = None

    def build(self) -> Scenario:
        built = get_scenario(self.scenario)
        if (self.mixed, self.centralised) != (None, None):
            if self.scenario not in CONFIGURATIONS:
                raise InputError("only config-1 to config-6 can change their stacking or yards")
            trucks, cranes, tasks, mixed, centralised = CONFIGURATIONS[self.scenario]
            mixed = mixed if self.mixed is None else self.mixed
            centralised = centralised if self.centralised is None else self.centralised
            built = MODEL.configuration(self.scenario, trucks, cranes, tasks, mixed, centralised)
        if self.road_noise is not None:
            built = replace(built, road_noise=self.road_noise)
        return built.resized(self.trucks, self.cranes, self.tasks)

    def __str__(self) -> str:
        """
        >>> print(Case("config-2", trucks=80, mixed=False))
        config-2, 80 trucks, separated stacking
        """
        words = {
            "mixed": ("separated stacking", "mixed stacking"),
            "centralised": ("distributed yards", "centralised yards"),
            "road_noise": ("no road noise", "road noise"),
        }
        changes = [
            words[name][value] if name in words else f"{value} {name}"
            for name, value in asdict(self).items()
            if name != "scenario" and value is not None
        ]
        return ", ".join([self.scenario, *changes])
