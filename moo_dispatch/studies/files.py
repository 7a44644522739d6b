"""Study files: what they may say, and reading them."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.profiles import ProfileName
from moo_dispatch.terminal.cases import Case

FOLDER = Path(__file__).parent / "built_in"
MAX_BYTES = 2**20
Preferences = Annotated[int, Field(ge=2, le=1001)]
Reading = Literal[0.25, 0.5]  # type: ignore[valid-type]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Scope(_Strict):
    """What a study says for all its runs, and a run may say for itself."""

    scenario: str = "pareto"
    mix: list[str] = Field(default=[], max_length=100)  # to train on, in place of `scenario`
    trucks: list[int] = Field(default=[], max_length=100)  # none means the scenario's own fleet
    seeds: int = Field(default=1, ge=1, le=1000)
    features: Literal["extended", "thesis"] = "extended"
    budget: NonNegativeInt | None = None  # in place of the profile's
    futures: int = Field(default=12, ge=2, le=512)  # for look-ahead on the run's policies
    swaps: int = Field(default=10_000, ge=1, le=10**9)  # of an offline search, from each start


class RunSpec(Scope):
    solver: str | None = None  # the run's own name by default
    settings: dict[str, Any] = {}  # in place of the profile's
    preferences: Preferences | None = None  # score a conditioned policy at this many
    read_at: tuple[Reading, ...] = ()
    profiles: dict[ProfileName, Scope] = {}


class Row(_Strict):
    """A front for each fleet and seed of one run."""

    run: str
    label: str | None = None
    at: Reading | None = None  # the share of training; the end by default
    preferences: Preferences | None = None  # only this many even ones, of the run's
    without: Preferences | None = None  # all but this many even ones
    # Headings, with the thesis's value for every fleet or for each.
    thesis: dict[str, str | float | dict[int, float]] = {}

    @property
    def name(self) -> str:
        return self.label or self.run


class Output(_Strict):
    file: str = Field(pattern=r"^\w[\w-]{0,99}$")
    kind: Literal[
        "indicators",
        "points",
        "stages",
        "lookahead",
        "transfer",
        "fronts",
        "anytime",
        "idle",
        "idle-by-case",
        "idle-against",
        "learning",
        "offline",
        "imitation",
    ]
    title: str
    rows: list[Row] = Field(min_length=1, max_length=100)
    note: str = ""
    columns: list[Reading | Literal[1]] = Field(default=[1], min_length=1)  # of "fronts"
    non_dominated: bool = False  # of "points"
    costs: list[Literal["episodes", "seconds"]] = Field(default=["episodes"], min_length=1)
    cases: list[Case] = Field(default=[], max_length=100)  # by default, the first row's scenarios
    split: Literal["training", "test"] = "test"  # of "imitation"
    thesis: dict[str, list[str | float]] = {}  # columns, for a table with a line per case


class Study(Scope):
    format_version: Literal[1]
    title: str
    profiles: dict[ProfileName, Scope] = {}
    runs: dict[str, RunSpec] = Field(min_length=1, max_length=100)
    outputs: list[Output] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _outputs_fit_the_runs(self) -> Self:
        if len({output.file.lower() for output in self.outputs}) < len(self.outputs):
            raise ValueError("two outputs have the same file")
        for output in self.outputs:
            for row in output.rows:
                if row.run not in self.runs:
                    raise ValueError(f"{output.file} uses the run {row.run!r}, which isn't in runs")
                if row.at and row.at not in self.runs[row.run].read_at:
                    raise ValueError(f"{output.file} needs {row.at} in {row.run}'s read_at")
        return self

    def scope(self, run: str, profile: ProfileName) -> Scope:
        """Each of these overrides the last: the study, its profile, the run, the run's profile."""
        spec, fields = self.runs[run], dict[str, Any]()
        for layer in (self, self.profiles.get(profile), spec, spec.profiles.get(profile)):
            if layer:
                fields |= layer.model_dump(include=set(Scope.model_fields), exclude_unset=True)
        return Scope(**fields)


def read_study(path: Path) -> Study:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MB")
        return Study.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"can't read the study {path}: {one_line(error)}") from error


def built_in_studies() -> dict[str, Study]:
    """In the thesis's order, which the files' numbers give."""
    return {path.stem.partition("-")[2]: read_study(path) for path in sorted(FOLDER.glob("*.toml"))}


def find_studies(name: str) -> list[Study]:
    """By a file's path, a built-in study's name, the name of one of its outputs, or "all"."""
    studies, wanted = built_in_studies(), name.lower().replace(".", "_").replace("-", "_")
    found = [
        study
        for own, study in studies.items()
        if wanted in ("all", own.replace("-", "_"), *(output.file for output in study.outputs))
    ]
    if not found and not Path(name).suffix:
        raise InputError(
            f"unknown study {name!r}; give a file, all, or one of {', '.join(studies)}"
        )
    return found or [read_study(Path(name))]
