"""A scenario file and a work list to start from."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from moo_dispatch.errors import InputError
from moo_dispatch.files import make_writable_folder, write_whole
from moo_dispatch.reading.scenario_files import read_scenario
from moo_dispatch.terminal.own import Terminal, WorkList
from moo_dispatch.terminal.variety import uneven_work


def work_list_table(terminal: Terminal, work: WorkList) -> pd.DataFrame:
    """In the columns of the thesis's Table 3.1."""
    cranes = [terminal.cranes[index].name for index in work.crane]
    blocks = [terminal.blocks[index].name for index in work.block]
    return pd.DataFrame(
        {
            "Id": work.ids,
            "Source": np.where(work.is_load, blocks, cranes),
            "Destination": np.where(work.is_load, cranes, blocks),
            "Type": np.where(work.is_load, "LOAD", "DISCHARGE"),
            "Source Bay": np.where(work.is_load, work.block_bay, work.vessel_bay),
            "Destination Bay": np.where(work.is_load, work.vessel_bay, work.block_bay),
        }
    )


def write_template(folder: Path, tasks: int) -> tuple[Path, Path]:
    """The list has about that many tasks."""
    scenario_path, list_path = folder / "terminal.toml", folder / "work-list.csv"
    for path in (path for path in (scenario_path, list_path) if path.exists()):
        raise InputError(f"{path} is already there; move it away, or give another folder")
    make_writable_folder(folder)
    write_whole(scenario_path, (files("moo_dispatch.planning") / "template.toml").read_bytes())
    terminal = read_scenario(scenario_path)[0].terminal
    assert terminal
    work = uneven_work(np.random.default_rng(1), terminal, tasks / len(terminal.cranes))
    write_whole(list_path, work_list_table(terminal, work).to_csv(index=False).encode())
    return scenario_path, list_path
