"""What a name on the command line stands for."""

import pkgutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.policy_files import load_policy
from moo_dispatch.experiments.published import STORE, shipped, shipped_policy
from moo_dispatch.experiments.store import RunStore
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.own import as_policy, blaming
from moo_dispatch.policies.rules import RULES
lazy from moo_dispatch.solvers.registry import SOLVERS


def is_reference(name: str) -> bool:
    module, _, attribute = name.rpartition(":")
    return (
        bool(module)
        and all(map(str.isidentifier, attribute.split(".")))
        and not Path(name).exists()
    )


def import_reference(reference: str) -> Any:
    """`module:object`, looked for in the working folder first, or `path/to/file.py:object`."""
    module, _, attribute = reference.rpartition(":")
    folder = Path(module).parent if module.endswith(".py") else Path()
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    module = Path(module).stem if module.endswith(".py") else module
    with blaming(f"importing {reference}"):
        return pkgutil.resolve_name(f"{module}:{attribute}")


def find_policy(name: str) -> Policy:
    """A rule or a shipped policy by its name, a saved one by its path, or `module:object`."""
    if name in RULES:
        return RULES[name]
    if name in shipped():
        return shipped_policy(name)
    if is_reference(name):
        return as_policy(import_reference(name))
    if not Path(name).suffix and not Path(name).exists():
        names = ", ".join([*RULES, *shipped()])
        raise InputError(f"unknown policy {name!r}; give a file, module:object or one of {names}")
    return load_policy(name)


def _elsewhere(solver: str) -> str | None:
    return SOLVERS[solver]["standard"].solver.trained_on if solver in SOLVERS else None


def origin(name: str) -> str:
    """What the policy that `find_policy` gives was trained on."""
    if name in RULES:
        return "nothing: it is a rule"
    path = Path(name).resolve()
    store, key = RunStore(path.parent.parent), path.parent.name
    if name in shipped():
        store, key = STORE, shipped()[name]
    with suppress(InputError):
        run = store.get(key)
        if name in shipped() or path.name in (point.policy for point in run.points):
            on, job = run.job.scenario, run.job
            own = f"{on.name} ({on.trucks} trucks, {on.working_cranes} cranes, {on.tasks} tasks)"
            where = _elsewhere(job.solver) or ", ".join(job.mix) or own
            how = f"{job.features} features, seed {job.seed}, {run.episodes:,} episodes"
            return f"{where}; {how}" if run.episodes else "nothing: it is made of rules"
    return "unknown"
