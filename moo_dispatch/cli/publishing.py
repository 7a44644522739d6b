"""The commands that publish the built-in studies."""

from pathlib import Path

from moo_dispatch.cli.options import Device, ProfileOption, Scheduler, Workers, note
from moo_dispatch.cli.regression import BASELINE
from moo_dispatch.errors import InputError, look_up
from moo_dispatch.files import write_whole
lazy from moo_dispatch.cli.progress import train_showing_progress
lazy from moo_dispatch.experiments import best_known
lazy from moo_dispatch.experiments.published import CLONE, IN_CLONE, STORE, SUITE_STUDY, index
lazy from moo_dispatch.experiments.runner import with_bases
lazy from moo_dispatch.experiments.store import RunStore
lazy from moo_dispatch.studies import gate, publishing
lazy from moo_dispatch.studies.freezing import freeze
lazy from moo_dispatch.studies.running import Planned, claim_outputs, finish
lazy from moo_dispatch.studies.study import built_in_studies
lazy from moo_dispatch.workers.scheduling import Resources

FIGURES = Path("paper_figures")


def figures(
    *, records: Path | None = None, profile: ProfileOption = "paper", out: Path = FIGURES
) -> None:
    """Rebuild every built-in study's tables and figures from finished runs, training nothing.

    Parameters
    ----------
    records
        A folder that `study all` has written into, in place of the published runs.
    profile
        The one that it ran in.
    out
        Folder for the tables, the figures and their index page.
    """
    published = (CLONE if IN_CLONE else Path()) / "results" / "paper"
    if not (records or published.is_dir()):
        raise InputError("only a clone has all the published runs: work in one, or give --records")
    store = RunStore((records or published) / "runs")
    planned = publishing.plan_built_in(store, profile)
    for name, each in planned.items():
        for job in publishing.missing(each):
            again = f"study {name} --profile {profile} --reuse-older --out {records}"
            raise InputError(
                f"{store.folder} has no run {job.prefix}* with today's settings; make it with "
                f"{again if records else f'ship {name}'}"
            )
    publishing.write_figures(list(planned.values()), out)
    note(f"Tables and figures are in {out}; {out / publishing.PAGE} shows them all")


def ship(
    *names: str,
    records: Path | None = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    device: Device = "cpu",
) -> None:
    """Publish built-in studies: train what they lack, and renew all that follows from their runs.

    That is the shipped policies, what --published lists, the gate's scores of shipped policies, and
    paper_figures. Other studies keep what they have. If it is interrupted, it goes on.

    Parameters
    ----------
    names
        The studies to train, or all. With none, it publishes what is finished.
    records
        A folder that `study --profile paper` has written into, whose runs are copied in first.
    """
    if not IN_CLONE:
        raise InputError("ship rewrites the published runs, so it only works in a clone")
    resources, studies = Resources(workers, scheduler, device), built_in_studies()
    wanted = [look_up("built-in study", n, studies) for n in (studies if "all" in names else names)]
    baseline = gate.read_baseline(CLONE / BASELINE)
    for each in publishing.plan_built_in(RunStore(records / "runs")).values() if records else ():
        publishing.copy_runs(each, STORE)
    planned = [Planned(study, study.plan("paper", STORE, True, device)) for study in wanted]
    claim_outputs(planned, CLONE / FIGURES)
    finish(planned, STORE, resources, train_showing_progress)

    every = publishing.plan_built_in(STORE)
    finished = {name: each for name, each in every.items() if not publishing.missing(each)}
    if SUITE_STUDY in finished:
        publishing.time_decisions(finished[SUITE_STUDY])
        if not best_known.PATH.exists():  # a version of the suite is frozen once
            write_whole(best_known.PATH, f"{freeze(finished).model_dump_json()}\n".encode())
    before = gate.rescored(index())
    for name, key in gate.rescored(publishing.update_index(finished, STORE)).items():
        print(f"{name:<26} {key}")
        if before.get(name) != key or name not in baseline.policies:
            baseline.policies[name] = gate.rescore(key)
    gate.write_baseline(baseline, CLONE / BASELINE)
    publishing.write_figures(list(finished.values()), CLONE / FIGURES)
    for name in (name for name in every if name not in finished):
        note(f"{name} lacks runs, so {FIGURES} leaves it out until: ship {name}")
    used = with_bases(job for _, plan in every.values() for job in plan.all_jobs)
    for key in sorted(set(STORE.keys()) - set(used)):
        note(f"No study uses {STORE.folder / key} now")
