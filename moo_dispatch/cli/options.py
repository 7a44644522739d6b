"""Argument types and console output that several commands share."""

import json
import math
import sys
from collections.abc import Callable
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from cyclopts.validators import Number
lazy from rich.console import Console
lazy from rich.progress import Progress, TextColumn, TimeElapsedColumn

from moo_dispatch.errors import InputError, printable

Count = Annotated[int, Parameter(validator=Number(gte=1, lte=1_000_000))]
Repeats = Annotated[int, Parameter(validator=Number(gte=1, lte=1000))]
Seed = Annotated[int, Parameter(validator=Number(gte=0, lt=2**31))]
Workers = Annotated[
    int | None,
    Parameter(
        validator=Number(gte=1, lte=1024),
        help="Cores to use; all by default. Results don't depend on it.",
    ),
]
Device = Annotated[str, Parameter(help="Where networks run: cpu, cuda, or cuda:N for one GPU.")]
Scheduler = Annotated[
    str | None,
    Parameter(help="A Dask scheduler's address, whose workers then stand in for local ones."),
]
ReuseOlder = Annotated[
    bool,
    Parameter(help="Also reuse runs with the same settings that another version has trained."),
]
Settings = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set",
        help="Change a solver's setting, as in gp-nsga2.population=64 or pamoo.ppo.groups=8. "
        "Repeat it for more. With one solver, its name may be left out.",
    ),
]
ProfileOption = Literal["quick", "standard", "paper"]
ObjectivesOption = Annotated[
    str | None,
    Parameter(
        help="One to three to minimise, such as turnaround,idle,empty. By default the "
        "scenario's own, which for most are idle,empty."
    ),
]
AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON.")]


def comma_list[Item](option: str, text: str, convert: Callable[[str], Item]) -> list[Item]:
    try:
        return [convert(part.strip()) for part in text.split(",")]
    except ValueError as error:
        raise InputError(f"{option} can't use {text!r}: {error}") from error


def progress_bars() -> Progress:
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        *Progress.get_default_columns()[1:3],
        TimeElapsedColumn(),
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(records: dict[str, Any] | list[dict[str, Any]]) -> None:
    def strict(record: dict[str, Any]) -> dict[str, Any]:
        return {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in record.items()}

    print(json.dumps(strict(records) if isinstance(records, dict) else list(map(strict, records))))
