"""Fingerprints of the package's own source, so that nothing stale is ever reused."""

import hashlib
from functools import cache
from pathlib import Path
lazy from importlib.metadata import version

_LIBRARIES = ("moo-dispatch", "numpy", "numba", "scipy", "torch", "pymoo", "deap", "moocore")
_DECISIVE = (
    *("objectives.py", "simplex.py", "terminal", "simulator", "metrics", "problems"),
    *("policies", "learning", "solvers", "experiments"),
)


@cache
def source_digest(*parts: str) -> str:
    """Of these folders and files."""
    digest = hashlib.sha256()
    for part in (Path(__file__).parent / name for name in parts):
        for path in sorted(part.rglob("*.py")) if part.is_dir() else [part]:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def library_versions() -> dict[str, str]:
    return {library: version(library) for library in _LIBRARIES}


def fingerprint() -> dict[str, str]:
    """What decides a run's numbers, beside its job. A build's tag, such as +cpu, is left out."""
    releases = {name: build.partition("+")[0] for name, build in library_versions().items()}
    return releases | {"source": source_digest(*_DECISIVE), "analysis": source_digest("analysis")}
