"""The commands for planners."""

import shlex
from pathlib import Path

from moo_dispatch.cli.options import AsJson, Count, Seed, Workers, comma_list, note, print_json
from moo_dispatch.cli.terminals import Export
from moo_dispatch.errors import InputError
lazy from moo_dispatch.files import claim, make_writable_folder, unused_path, write_whole
lazy from moo_dispatch.planning import advice, figures, fit_report, fitting, plan_files
lazy from moo_dispatch.planning.fleets import Request, plan_fleet, read_brief
lazy from moo_dispatch.planning.template import write_template
lazy from moo_dispatch.workers.local import available_cores


def template(folder: Path = Path(), /, *, tasks: Count = 480) -> None:
    """Write a commented scenario file and a sample work list, to start from.

    Parameters
    ----------
    folder
        Where to write terminal.toml and work-list.csv. Neither may be there yet.
    tasks
        About how many tasks the sample has.
    """
    note("Wrote {} and {}".format(*write_template(folder, tasks)))


def plan(
    *,
    work_list: Path,
    scenario: str | None = None,
    what_if: list[Path] | None = None,
    finish_within: float | None = None,
    most_trucks: int | None = None,
    trucks: str | None = None,
    export: Export = Export(),
    episodes: Count | None = None,
    seed: Seed = 0,
    workers: Workers = None,
    out: Path = Path("results/local/plan"),
    as_json: AsJson = False,
) -> None:
    """Find the fewest trucks on each shift that get every vessel away in time. Nothing is trained.

    Parameters
    ----------
    work_list
        A CSV file or workbook of tasks, perhaps with each vessel's Arrival and Deadline.
    scenario
        A scenario file or a table of places. Without one, the list's places are laid on a grid.
    what_if
        Another scenario file, to set beside that one. It may be given several times.
    finish_within
        Minutes from the first arrival, by which every container must be set down.
    most_trucks
        The most that any shift may have.
    trucks
        Fleet sizes to show besides, with commas between. They don't bear on the answer.
    episodes
        Days to search on; four times as many settle the answer. By default, as the list allows.
    seed
        Picks the noise.
    out
        Folder for plan.html, the tables and pictures, and planned.toml.
    """
    fleets = comma_list("--trucks", trucks, int) if trucks else []
    request = Request(
        finish_within, most_trucks, fleets, episodes, seed, workers or available_cores()
    )
    request.check()
    brief = read_brief(scenario, work_list, export.spelling)
    others = [read_brief(path, work_list, export.spelling) for path in what_if or ()]
    if len({each.scenario.name for each in (brief, *others)}) <= len(others):
        others = [each.named(str(path)) for each, path in zip(others, what_if or (), strict=True)]
    note(brief.found)
    claim(out, plan_files.NAMES, inputs=[work_list, scenario, *(what_if or ())])
    result = plan_fleet(brief, request, others)
    record, way = figures.as_record(result), result.chosen.way
    sections = advice.sections(result, record)
    plan_files.write_plan(result, record, sections, export.spelling, out)
    inputs = ["--scenario", str(out / plan_files.SCENARIO), "--work-list", str(work_list)]
    again = ["moo-dispatch", "evaluate", way.name, *way.options, *inputs]
    again += ["--seed", str(seed)] * bool(seed)
    if as_json:
        print_json(record | {"evaluate": again})
    else:
        print(advice.as_text(sections))
    note(f"The page to send is {out / plan_files.PAGE}. To look closer, with evaluate or trace:")
    note(shlex.join(again))


def fit(
    moves: Path,
    /,
    *,
    scenario: str | None = None,
    export: Export = Export(),
    out: Path | None = None,
    as_json: AsJson = False,
) -> None:
    """Estimate handling times and speeds from a log of moves, and check them by replaying it.

    Parameters
    ----------
    moves
        A CSV file or workbook with a crane, a truck and one or more times for each move.
    scenario
        The terminal's scenario file. Without one, the log's places are laid on the built-in grid.
    out
        The scenario file to write, which must be new. By default fitted.toml, or fitted-2.toml and
        so on, under results/local/fit.
    """
    if out and out.exists():
        raise InputError(f"{out} is already there; move it away, or give another --out")
    out = out or unused_path(Path("results/local/fit/fitted.toml"))
    make_writable_folder(out.parent)
    result = fitting.fit(moves, scenario, export.spelling)
    if not result.fault:
        write_whole(out, result.text.encode())
    note(result.log.found)
    if as_json:
        print_json(fit_report.as_record(result) | {"file": None if result.fault else str(out)})
    else:
        print(fit_report.as_text(result))
    if result.fault:
        raise InputError(f"the fit is bad, so no file is written: {result.fault}")
    note(f"Wrote {out}")
