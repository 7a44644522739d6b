"""Fingerprints of the package's own source, so that nothing stale is ever reused."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_digest(*folders: str) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted((Path(__file__).parent / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
