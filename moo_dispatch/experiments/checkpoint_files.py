"""Checkpoint files: nested JSON values, arrays and policies, in one safetensors file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.experiments.policy_files import (
    METADATA_KEY,
    Arrays,
    Header,
    build_policy,
    read_safetensors,
    take_apart,
)
from moo_dispatch.files import write_whole

FORMAT_VERSION = 1


def write_checkpoint(path: Path, content: dict[str, Any]) -> None:
    arrays: Arrays = {}
    policies: dict[int, dict[str, Any]] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = np.array(value, order="C")
            return {"$array": name}
        if id(value) not in policies:
            header, weights = take_apart(value)
            policies[id(value)] = {
                "$policy": len(policies),
                "header": header.model_dump(exclude_unset=True),
                "weights": {name: encode(array) for name, array in weights.items()},
            }
        return policies[id(value)]

    text = json.dumps(content | {"format_version": FORMAT_VERSION}, default=encode)
    write_whole(path, safetensors.numpy.save(arrays, {METADATA_KEY: text}))


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Tuples come back as lists. A policy that was there several times is one object again."""
    policies: dict[int, Any] = {}

    def decode(fields: dict[str, Any]) -> Any:
        if "$array" in fields:
            return arrays[fields["$array"]]
        if "$policy" not in fields:
            return fields
        if fields["$policy"] not in policies:
            policies[fields["$policy"]] = build_policy(
                Header(**fields["header"]), fields["weights"]
            )
        return policies[fields["$policy"]]

    try:
        text, arrays = read_safetensors(path)
        if json.loads(text).get("format_version") != FORMAT_VERSION:
            raise InputError(f"this release reads format version {FORMAT_VERSION} only")
        return dict(json.loads(text, object_hook=decode))
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(
            f"can't read the checkpoint {path}: {one_line(error)}; move it away to train again"
        ) from error
