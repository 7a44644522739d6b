"""The study behind `suite`: any solvers on the suite's problems, with the published budgets."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from moo_dispatch.errors import InputError, look_up
from moo_dispatch.experiments.entries import (
    MANIFEST,
    Entered,
    merge,
    published_entries,
    write_entries,
)
from moo_dispatch.experiments.profiles import PROFILES, Entry, ProfileName
from moo_dispatch.experiments.published import SUITE_STUDY
from moo_dispatch.experiments.runner import run_jobs
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.files import claim, failing_as, turn_to_write
from moo_dispatch.problems.registry import DEFAULT_FEATURES, label_of, suite_problems
from moo_dispatch.reporting.leaderboard import FILES, Leaderboard
from moo_dispatch.solvers.own import Own
from moo_dispatch.studies.comparing import BUDGET_OF_OWN, Changes, named_entries
from moo_dispatch.studies.outputs.leaderboard import LeaderboardFiles
from moo_dispatch.studies.running import Trainer, run_studies
from moo_dispatch.studies.runs import RunSpec
from moo_dispatch.studies.study import Study, built_in_studies
from moo_dispatch.workers.scheduling import Resources


def _problems_of(name: str, entry: Entry, wanted: list[str]) -> list[str]:
    """An entry that was made for one of the problems plays that one alone."""
    scenario = entry.solver.only_on if isinstance(entry.solver, Own) else None
    label = scenario and label_of(scenario)
    if label and label not in wanted:
        raise InputError(f"{name} was trained on {label}, which is not among the problems")
    return [label] if label else wanted


def _spec(name: str, entry: Entry, published: Study, profile: ProfileName) -> dict[str, Any]:
    """The published runs' settings, budget and seeds, where they apply."""
    seeded = entry.solver.trains and not entry.solver.caps_own_tasks
    fields: dict[str, Any] = {"solver": entry} | ({} if seeded else {"seeds": 1, "seeds_on": {}})
    like = published.runs.get(name if entry.solver.version else BUDGET_OF_OWN)
    if like and profile != "quick":
        scope = published.scope(profile, like)
        fields = scope.model_dump(include={"budget", "budget_on", "seeds_on"}) | fields
        fields["settings"] = like.settings if entry.solver.version else {}
    return fields


def suite_study(
    solvers: Iterable[Any] | Mapping[str, Any] | None,
    tracks: Iterable[str],
    profile: ProfileName,
    published: bool = False,
    seed: int = 0,
    repeats: int | None = None,
    settings: Changes | None = None,
) -> Study:
    """With no solvers named, it has the published ones: their runs, or else new ones."""
    ours, wanted = built_in_studies()[SUITE_STUDY], list(suite_problems(tracks))
    if not wanted:
        raise InputError("the suite needs at least one track or problem")
    solvers = ([] if published else list(ours.runs)) if solvers is None else solvers
    runs, scope = {}, ours.scope(profile)
    for name, entry in named_entries(solvers, look_up("profile", profile, PROFILES)).items():
        fields = _spec(name, entry, ours, profile)
        if repeats:
            fields["seeds_on"] = {}
        runs[name] = RunSpec(tracks=_problems_of(name, entry, wanted), **fields)
    with failing_as("can't run the suite"):
        return Study(
            format_version=1,
            title="The suite",
            tracks=wanted,
            features=DEFAULT_FEATURES,
            curve_episodes=0,
            first_seed=seed,
            seeds=repeats or scope.seeds,
            seeds_on={} if repeats else scope.seeds_on,
            solver_settings=settings or {},
            runs=runs,
            outputs=[LeaderboardFiles(published=published)],
        )


def _ranked(entered: Sequence[Entered], out: Path | None) -> Leaderboard:
    board = Leaderboard([each.run for each in entered])
    if out:
        with turn_to_write(out):
            write_entries(entered, out)
            board.write(out)
    return board


def run_suite(
    study: Study,
    profile: ProfileName,
    folder: Path,
    resources: Resources,
    reuse_older: bool = False,
    train: Trainer = run_jobs,
    write: bool = True,
) -> Leaderboard:
    study.plan(profile, RunStore(folder / "runs"))  # bad input must not leave a folder behind
    claim(folder, [MANIFEST])
    (plan,), _ = run_studies([study], profile, folder, resources, reuse_older, train, write=False)
    (output,) = (each for each in study.outputs if isinstance(each, LeaderboardFiles))
    return _ranked(output.entered(plan), folder if write else None)


def rank_folders(folders: Sequence[Path], published: bool, out: Path | None) -> Leaderboard:
    if not (folders or published):
        raise InputError("give one or more folders that `suite` has written, or --published")
    entered = merge(folders)
    if published:
        ours = published_entries()
        names = {each.run.label for each in ours}
        entered = [each for each in entered if each.run.label not in names] + ours
    if out:
        claim(out, [MANIFEST, *FILES], [folder / MANIFEST for folder in folders])
    return _ranked(entered, out)
