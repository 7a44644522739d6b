"""Writing files: whole or not at all, and never over one that this product didn't write.

A folder of outputs has a ledger of their digests. A file that is not in it is the user's, as is one
of ours that has been edited since.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

lazy from filelock import FileLock

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.unlisted_outputs import unlisted_outputs

LEDGER, _LOCK = ".moo-dispatch-files", ".moo-dispatch-lock"
_HEADING = "# The files that moo-dispatch wrote here, and may replace. format_version 1"
UNREADABLE = (OSError, ValueError, TypeError, KeyError, RecursionError)  # missing or damaged


class Stored(NamedTuple):
    """A file's content, for a process that may not have its disk. The path is for messages."""

    path: str
    content: bytes


@contextmanager
def failing_as(
    message: str, errors: tuple[type[Exception], ...] = UNREADABLE, advice: str = ""
) -> Iterator[None]:
    """Turn these errors into one line for the user: the message, the cause, and any advice."""
    try:
        yield
    except errors as error:
        raise InputError(f"{message}: {one_line(error)}{advice and f'; {advice}'}") from error


def make_writable_folder(folder: Path) -> None:
    with failing_as(f"can't write to {folder}", (OSError,)):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one step, whoever wrote it. If that fails, it stays as it was."""
    draft = path.with_name(f".draft-{uuid4().hex}")
    try:
        with failing_as(f"can't write to {path}", (OSError,)):
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _entry(path: Path, content: bytes | None = None) -> str:
    digest = hashlib.sha256(path.read_bytes() if content is None else content).hexdigest()
    return f"{digest[:16]} {path.name}"


def _ledger(folder: Path) -> list[str]:
    try:
        return (folder / LEDGER).read_text("utf-8", "replace").splitlines()[1:]
    except FileNotFoundError:
        return list(map(_entry, unlisted_outputs(folder)))


def _keep_ledger(folder: Path, entries: Iterable[str]) -> None:
    write_whole(folder / LEDGER, "\n".join([_HEADING, *sorted(set(entries)), ""]).encode())


def _is_ours(path: Path, ledger: list[str]) -> bool:
    return path.is_file() and not path.is_symlink() and _entry(path) in ledger


def _check_replaceable(path: Path, ledger: list[str]) -> None:
    if os.path.lexists(path) and not _is_ours(path, ledger):
        raise InputError(
            f"{path} is in the way: moo-dispatch didn't write it, or it has been edited since; "
            "move it away, or write elsewhere"
        )


def claim(folder: Path, names: Iterable[str], inputs: Iterable[Path | str | None] = ()) -> None:
    """Before the work: make sure that these outputs can be written, and that none is an input."""
    make_writable_folder(folder)
    ledger, sources = _ledger(folder), [path for path in inputs if path and Path(path).is_file()]
    for path in (folder / name for name in names):
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"{path} is an input, and would be replaced; write elsewhere")
        _check_replaceable(path, ledger)


def write_output(path: Path, content: bytes | str) -> None:
    """Write a file for the user, unless one that isn't ours is there."""
    content, ledger = (
        content.encode() if isinstance(content, str) else content,
        _ledger(path.parent),
    )
    _check_replaceable(path, ledger)
    entry = _entry(path, content)
    # The old file and the new are both listed meanwhile, so that a kill disowns neither.
    _keep_ledger(path.parent, [*ledger, entry])
    write_whole(path, content)
    others = (each for each in _ledger(path.parent) if each.partition(" ")[2] != path.name)
    _keep_ledger(path.parent, [*others, entry])


def remove_output(path: Path) -> None:
    """Delete an output that is out of date. A file that isn't ours stays."""
    if _is_ours(path, _ledger(path.parent)):
        path.unlink()


@contextmanager
def turn_to_write(folder: Path) -> Iterator[None]:
    """Two commands' tables must not mingle in one folder. A lock ends with its process."""
    make_writable_folder(folder)
    errors, advice = (OSError, NotImplementedError), "write to another file system"
    with failing_as(f"can't lock a file in {folder}", errors, advice):
        held = FileLock(folder / _LOCK).acquire()
    with held:
        yield


def unused_path(path: Path) -> Path:
    """`path`, or the first of NAME-2, NAME-3, ... that is free."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())
