"""The commands for planners."""

from pathlib import Path

from moo_dispatch.cli.options import AsJson, Count, Seed, Workers, comma_list, note, print_json
from moo_dispatch.cli.terminals import Export, Where
from moo_dispatch.errors import InputError


def template(folder: Path = Path(), /, *, tasks: Count = 480) -> None:
    """Write a commented scenario file and a sample work list, to start from.

    Parameters
    ----------
    folder
        Where to write terminal.toml and work-list.csv. Neither may be there yet.
    tasks
        About how many tasks the sample has.
    """
    from moo_dispatch.planning.template import write_template

    note("Wrote {} and {}".format(*write_template(folder, tasks)))


def plan(
    *,
    work_list: Path,
    scenario: str | None = None,
    finish_within: float | None = None,
    trucks: str | None = None,
    export: Export = Export(),
    episodes: Count | None = None,
    seed: Seed = 0,
    workers: Workers = None,
    out: Path = Path("results/local/plan"),
    as_json: AsJson = False,
) -> None:
    """Find the fewest trucks for a work list, and what holds it up. Nothing is trained.

    Parameters
    ----------
    work_list
        A CSV or xlsx file of tasks.
    scenario
        A scenario file. Without one, the list's places are laid on the built-in grid.
    finish_within
        Minutes, to be met nine times in ten. By default, 5% over the earliest that is possible.
    trucks
        Fleet sizes to try, with commas between; from 1 to 16 for each crane by default.
    episodes
        For each point of the sweep: up to 32 by default. The recommendation gets four times that.
    seed
        Picks the noise.
    out
        Folder for schedule.csv, sweep.csv, vessels.csv and the curves.
    """
    from moo_dispatch.files import claim
    from moo_dispatch.planning import advice
    from moo_dispatch.planning.fleets import plan_fleet
    from moo_dispatch.workers.local import available_cores

    found = Where(scenario=scenario, work_list=work_list, **vars(export)).find()
    claim(out, [*advice.TABLES, "curves.png", "curves.pdf"], inputs=[work_list, scenario])
    fleets = comma_list("--trucks", trucks, int) if trucks else []
    result = plan_fleet(found, finish_within, fleets, episodes, seed, workers or available_cores())
    advice.write_plan(result, out)
    if as_json:
        print_json(advice.as_record(result))
    else:
        print(advice.as_text(result))
    note(f"The schedule, the whole sweep and its curves are in {out}")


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
    from moo_dispatch.files import make_writable_folder, unused_path, write_whole
    from moo_dispatch.planning import fit_report, fitting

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
