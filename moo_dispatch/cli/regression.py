"""The regression gate's command."""

import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from moo_dispatch.cli.compare import run_showing_progress
from moo_dispatch.cli.options import Workers, note
from moo_dispatch.errors import InputError

if TYPE_CHECKING:
    from moo_dispatch.experiments.records import Run


def _train(budgets: Mapping[str, int | None], seeds: int, workers: int | None) -> list["Run"]:
    from moo_dispatch.experiments.regression import training_jobs
    from moo_dispatch.experiments.store import RunStore
    from moo_dispatch.workers.scheduling import Resources

    with TemporaryDirectory() as scratch:
        return run_showing_progress(
            training_jobs(budgets, seeds), RunStore(Path(scratch)), Resources(workers)
        )


def _accept(path: Path, workers: int | None) -> None:
    from moo_dispatch.experiments import regression as gate
    from moo_dispatch.files import make_writable_folder, write_whole

    old = gate.read_baseline(path) if path.exists() else None
    make_writable_folder(path.parent)
    new = gate.new_baseline(_train(gate.BUDGETS, gate.SEEDS_FOR_BASELINE, workers))
    for part, field in (("shipped", "policies"), ("trained", "solvers")):
        for name, expected in getattr(new, field).items():
            before = getattr(old, field, {}).get(name)
            was = f"{before.hypervolume:.6f}" if before else "    none"
            print(f"{part} {name:<18} old {was}  new {expected.hypervolume:.6f}")
    write_whole(path, f"{new.model_dump_json(indent=2, exclude_none=True)}\n".encode())
    note(f"Wrote {path}")


def regression(
    *,
    baseline: Path = Path("results/regression.json"),
    accept: bool = False,
    workers: Workers = None,
) -> None:
    """Fail if a shipped policy's hypervolume has moved, or a briefly trained solver's has fallen.

    Parameters
    ----------
    baseline
        The file of expected hypervolumes and their tolerances.
    accept
        Measure a new baseline over several seeds, and write it to that file.
    """
    from moo_dispatch.experiments import regression as gate
    from moo_dispatch.terminal.model import MODEL_VERSION

    if accept:
        _accept(baseline, workers)
        return
    old = gate.read_baseline(baseline)
    if old.model_version != MODEL_VERSION:
        raise InputError(
            f"{baseline} is for model version {old.model_version}; renew it with --accept"
        )
    verdicts = gate.judge_shipped(old)
    runs = _train({name: each.budget for name, each in old.solvers.items()}, 1, workers)
    verdicts += gate.judge_trained(old, runs)
    for verdict in verdicts:
        print(
            f"{verdict.part} {verdict.name:<18} old {verdict.expected.hypervolume:.6f}  "
            f"new {verdict.now:.6f}  tolerance {verdict.expected.tolerance:.6f}  {verdict.outcome}"
        )
    if any(verdict.outcome != "ok" for verdict in verdicts):
        note("If the change is meant, accept it with: python -m benchmarks.regression --accept")
        sys.exit(1)
