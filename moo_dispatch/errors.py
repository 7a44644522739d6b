"""The one error that users are meant to see."""

import re
from collections.abc import Mapping
from itertools import islice

lazy from pydantic import ValidationError


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the place."""


def look_up[Item](kind: str, name: str, choices: Mapping[str, Item]) -> Item:
    if name not in choices:
        some = ", ".join(islice(choices, 30)) + (", ..." if len(choices) > 30 else "")
        raise InputError(f"unknown {kind} {name!r}; choose from {some}")
    return choices[name]


def printable(text: object) -> str:
    r"""Control codes are spelt out, so that a terminal or a typesetter doesn't obey them.

    >>> print(printable("QC\x1b[2J 港"))
    QC\x1b[2J 港
    """
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: ascii(code[0])[1:-1], str(text))


def one_line(error: BaseException | None) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        message = first["msg"].removeprefix("Value error, ")
        return f"{place}: {message}" if place else message
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return " ".join(str(error).split())
