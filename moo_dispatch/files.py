"""Writing files so that a reader never meets half of one."""

import os
import tempfile
from contextlib import AbstractContextManager
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from moo_dispatch.errors import InputError, one_line


class Stored(NamedTuple):
    """A file's content, for a process that may not have its disk. The path is for messages."""

    path: str
    content: bytes


def make_writable_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"can't write to {folder}: {one_line(error)}") from error


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one step. If that fails, it stays as it was."""
    draft = path.with_name(f".draft-{uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"can't write to {path}: {one_line(error)}") from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    write_whole(path, text.encode())


def turn_to_write(folder: Path) -> AbstractContextManager[object]:
    """Two commands' tables must not mingle in one folder. A lock ends with its process."""
    from filelock import FileLock

    return FileLock(folder / ".lock")


def unused_path(path: Path) -> Path:
    """`path`, or the first of NAME-2, NAME-3, ... that is free."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())
