"""Write constraints that pin each dependency to the lowest version that pyproject.toml allows."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
groups = [project["dependencies"], *project["optional-dependencies"].values()]
pins = [each.replace(">=", "==") for group in groups for each in group if ">=" in each]
Path(sys.argv[1]).write_text("\n".join(pins), encoding="utf-8")
