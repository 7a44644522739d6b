"""What a name on the command line stands for."""

import pkgutil
import sys
from pathlib import Path
from typing import Any

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.policy_files import load_policy
from moo_dispatch.experiments.published import shipped, shipped_policy
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.own import as_policy, blaming
from moo_dispatch.policies.rules import RULES
from moo_dispatch.terminal.scenario import Scenario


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


def find_policy(name: str, scenario: Scenario | None = None) -> Policy:
    """A rule or a shipped policy by its name, a saved one by its path, or `module:object`."""
    if name in RULES:
        return RULES[name]
    if name in shipped():
        return shipped_policy(name, scenario)
    if is_reference(name):
        return as_policy(import_reference(name))
    if not Path(name).suffix and not Path(name).exists():
        names = ", ".join([*RULES, *shipped()])
        raise InputError(f"unknown policy {name!r}; give a file, module:object or one of {names}")
    return load_policy(name)
