"""The regression gate's command."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from moo_dispatch.cli.options import Workers, comma_list, note
from moo_dispatch.errors import InputError, look_up
lazy from moo_dispatch.cli.progress import train_showing_progress as train
lazy from moo_dispatch.experiments.published import index
lazy from moo_dispatch.experiments.records import Run
lazy from moo_dispatch.studies import gate
lazy from moo_dispatch.studies.running import run_studies
lazy from moo_dispatch.studies.study import Study
lazy from moo_dispatch.terminal.model import MODEL_VERSION
lazy from moo_dispatch.workers.scheduling import Resources

BASELINE = Path("results/regression.json")


def _train(study: Study, workers: int | None) -> dict[str, list[Run]]:
    with TemporaryDirectory() as scratch:
        (plan,), _ = run_studies([study], "quick", Path(scratch), Resources(workers), train=train)
        return {name: [plan.store.get(job.key) for job in jobs] for name, jobs in plan.jobs.items()}


def _accept(path: Path, only: list[str], workers: int | None) -> None:
    old = gate.read_baseline(path) if path.exists() else gate.Baseline(solvers={})
    specs = gate.gate_study().runs
    budgets = {name: look_up("run of the gate", name, specs).budget for name in only or specs}
    trained = _train(gate.gate_study(budgets, gate.SEEDS_FOR_BASELINE), workers)
    keys = gate.rescored(index())
    new = gate.Baseline(
        policies=old.policies if only else {name: gate.rescore(key) for name, key in keys.items()},
        solvers=(old.solvers if only else {})
        | {name: gate.expected_of(runs, budgets[name]) for name, runs in trained.items()},
    )
    for part, field in (("shipped", "policies"), ("trained", "solvers")):
        for name, expected in getattr(new, field).items():
            before = getattr(old, field).get(name)
            was = f"{before.hypervolume:.6f}" if before else "    none"
            print(f"{part} {name:<24} old {was}  new {expected.hypervolume:.6f}")
    gate.write_baseline(new, path)
    note(f"Wrote {path}")


def regression(
    *,
    baseline: Path = BASELINE,
    accept: bool = False,
    solvers: str | None = None,
    workers: Workers = None,
) -> None:
    """Fail if a shipped policy's hypervolume has moved, or a solver no longer learns as it did.

    Parameters
    ----------
    baseline
        The file of expected hypervolumes and their tolerances.
    accept
        Measure a new baseline over several seeds, and write it to that file.
    solvers
        Train only these, with commas between, and leave the shipped policies out.
    """
    only = comma_list("--solvers", solvers, str) if solvers else []
    if accept:
        _accept(baseline, only, workers)
        return
    old = gate.read_baseline(baseline)
    if old.model_version != MODEL_VERSION or not old.solvers:
        raise InputError(
            f"{baseline} has no solvers for model version {MODEL_VERSION}; renew it with --accept"
        )
    budgets = {name: look_up("solver", name, old.solvers).budget for name in only or old.solvers}
    verdicts = [] if only else [gate.judge_shipped(*each) for each in old.policies.items()]
    for name, (run,) in _train(gate.gate_study(budgets), workers).items():
        verdicts.append(gate.judge_trained(name, old.solvers[name], run))
    for verdict in verdicts:
        print(
            f"{verdict.part} {verdict.name:<24} old {verdict.expected.hypervolume:.6f}  "
            f"new {verdict.now:.6f}  tolerance {verdict.expected.tolerance:.6f}  {verdict.outcome}"
        )
    if any(verdict.outcome != "ok" for verdict in verdicts):
        note("If the change is meant, accept it with: python -m benchmarks.regression --accept")
        sys.exit(1)
