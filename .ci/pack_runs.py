"""A wheel packs the runs that it ships or lists, and those that they build on."""

import json
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PackRuns(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it reads the clone's
            return
        store = Path(self.root, "results", "paper", "runs")
        index = json.loads((store / "index.json").read_bytes())
        keys = set(index["policies"].values()).union(*index["listed"].values())
        jobs = (json.loads((store / key / "run.json").read_bytes())["job"] for key in keys)
        bases = {base for job in jobs for base in job.get("builds_on", ())}
        for name in ("index.json", *keys | bases):
            build_data["force_include"][str(store / name)] = f"moo_dispatch/published/{name}"
