"""The commands that run the suite, and merge its results."""

from pathlib import Path

from moo_dispatch.cli.options import (
    Device,
    ProfileOption,
    Repeats,
    ReuseOlder,
    Scheduler,
    Seed,
    Settings,
    Workers,
    comma_list,
    note,
)
lazy from moo_dispatch.cli.progress import train_showing_progress as train
lazy from moo_dispatch.studies.comparing import parse_settings
lazy from moo_dispatch.studies.suite import rank_folders, run_suite, suite_study
lazy from moo_dispatch.workers.scheduling import Resources


def suite(
    *,
    solvers: str | None = None,
    tracks: str = "thesis,shift,day",
    profile: ProfileOption = "standard",
    published: bool = False,
    settings: Settings = (),
    seed: Seed = 0,
    repeats: Repeats | None = None,
    reuse_older: ReuseOlder = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
    out: Path | None = None,
) -> None:
    """Run solvers on the suite's twelve problems, and rank them against the best-known fronts.

    If it is interrupted, the same command goes on.

    Parameters
    ----------
    solvers
        Built-in ones, or your own as module:object, a rule or a policy file, with commas between.
        By default the published ones, which take about an hour on two cores.
    tracks
        Tracks, or single problems such as day-hub.
    profile
        quick is for a first look. standard has the published budgets, of about a minute a run, and
        paper also their seeds.
    published
        Put the published runs on the leaderboard, and train only what --solvers names.
    seed
        The first training seed.
    repeats
        Train with this many consecutive seeds, in place of the profile's.
    out
        Folder for the leaderboard and the runs; results/local/suite-PROFILE by default.
    """
    resources = Resources(workers, scheduler, device)
    names = None if solvers is None else comma_list("--solvers", solvers, str)
    problems = comma_list("--tracks", tracks.lower(), str)
    changes = parse_settings(settings, names or ())
    study = suite_study(names, problems, profile, published, seed, repeats, changes)
    out = out or Path("results", "local", f"suite-{profile}")
    print(run_suite(study, profile, out, resources, reuse_older, train), end="")
    note(f"The leaderboard, its figures and the runs are in {out}")


def leaderboard(
    *folders: Path, published: bool = False, out: Path = Path("results/local/leaderboard")
) -> None:
    """Merge the suite's results from several people or machines. None of their code is run.

    Parameters
    ----------
    folders
        The --out folders of suite, or of an earlier leaderboard.
    published
        Add the published runs.
    out
        Folder for the leaderboard, and for a copy of the runs.
    """
    print(rank_folders(folders, published, out), end="")
    note(f"The leaderboard, its figures and the runs are in {out}")
