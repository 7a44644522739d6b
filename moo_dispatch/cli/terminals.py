"""The options that say which terminal and which work."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

from moo_dispatch.cli.options import comma_list, note
from moo_dispatch.errors import InputError

if TYPE_CHECKING:
    from moo_dispatch.reading.work_lists import Spelling
    from moo_dispatch.terminal.scenario import Scenario


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Export:
    """
    Parameters
    ----------
    columns
        A file's own headings, as FIELD=HEADING pairs: crane=CHE,block=Yard,sequence=Order.
    load_codes
        Its own words for LOAD, with commas between.
    discharge_codes
        And for DISCHARGE.
    """

    columns: str | None = None
    load_codes: str | None = None
    discharge_codes: str | None = None

    @property
    def spelling(self) -> "Spelling":
        from moo_dispatch.reading.work_lists import Spelling

        pairs, loads, discharges = (
            tuple(comma_list("", text, str)) if text else ()
            for text in (self.columns, self.load_codes, self.discharge_codes)
        )
        if not all("=" in pair for pair in pairs):
            raise InputError(f"--columns looks like crane=CHE,block=Yard, not {self.columns!r}")
        return Spelling(dict(pair.split("=", 1) for pair in pairs), loads, discharges)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Where(Export):
    """
    Parameters
    ----------
    scenario
        pareto (the default), config-1 to config-6, or a scenario file.
    work_list
        A CSV or xlsx file of tasks, in place of generated ones.
    """

    scenario: str | None = None
    work_list: Path | None = None

    def find(self) -> "Scenario":
        from moo_dispatch.reading.scenarios import find_scenario

        scenario = find_scenario(self.scenario, self.work_list, self.spelling)
        if scenario.terminal and scenario.terminal.laid_out:
            note(f"Layout: {scenario.layout_origin}")
        return scenario
