"""A scenario as a document that `fit` and `plan` add to and save, with its comments kept."""

from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from moo_dispatch.errors import InputError
from moo_dispatch.reading.scenario_files import (
    DEFAULT,
    ScenarioFile,
    build_scenario,
    is_table,
    read_scenario,
)
from moo_dispatch.reading.scenarios import is_file
from moo_dispatch.terminal.model import get_scenario
from moo_dispatch.terminal.operations import Operations
from moo_dispatch.terminal.scenario import Scenario

# The benchmark's own equipment makes 44 moves a crane-hour, which no terminal keeps up.
USUAL_EQUIPMENT: dict[str, Any] = {
    "quay_move": {"mean_s": 125, "sd_s": 30},
    "yard_move": {"mean_s": 90, "sd_s": 25},
    "empty_kmh": [20, 28],
    "loaded_kmh": [16, 22],
}
IN_WORDS = {
    "quay_move": "125 s for a quay move (29 an hour, if a truck is always there)",
    "yard_move": "90 s for a yard move (about 22 an hour, with its travel)",
    "empty_kmh": "20 to 28 km/h empty",
    "loaded_kmh": "16 to 22 km/h loaded",
}


class Document(NamedTuple):
    toml: tomlkit.TOMLDocument
    name: str
    assumed: list[str]  # keys of the equipment that nothing described

    def build(self) -> tuple[Scenario, ScenarioFile]:
        file = ScenarioFile.model_validate(self.toml.unwrap())
        return build_scenario(file, self.name), file

    def enter(self, section: str, values: dict[str, Any]) -> None:
        table = self.toml.setdefault(section, tomlkit.table()) if section else self.toml
        for key, value in values.items():
            table[key] = _inline(value)

    @property
    def assumptions(self) -> str:
        rates = "; ".join(IN_WORDS[key] for key in self.assumed)
        return rates and f"Assumed, as the scenario doesn't say: {rates}."


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        (table := tomlkit.inline_table()).update(value)
        return table
    if isinstance(value, list) and value and isinstance(value[0], dict):
        (array := tomlkit.array()).extend(map(_inline, value))
        return array.multiline(multiline=True)
    return value


def _built_in(name: str | None) -> Document:
    base, toml = get_scenario(name or DEFAULT.name), tomlkit.parse("format_version = 1\n")
    if base.terminal or base.operations != Operations() or base.grid != DEFAULT.grid:
        raise InputError(f"{name} is a benchmark problem; describe the terminal in a file")
    toml["grid"] = {"berths": base.grid.berths, "cranes": base.cranes}
    return Document(toml, name or "a grid", [])


def open_document(name: str | Path | None) -> Document:
    """A table of places is copied in, so that the document can be saved anywhere."""
    if name and is_file(name):
        path = Path(name)
        _, file = read_scenario(path)
        text = "format_version = 1\n" if is_table(path) else path.read_text(encoding="utf-8-sig")
        document = Document(tomlkit.parse(text), path.stem, [])
        if file.places:
            document.enter("", {"places": [s.model_dump(exclude_none=True) for s in file.places]})
    else:
        document = _built_in(str(name) if name else None)
    given = document.toml.get("equipment", {})
    usual = {key: value for key, value in USUAL_EQUIPMENT.items() if key not in given}
    document.enter("equipment", usual)
    return document._replace(assumed=list(usual))
