"""Checkpoint files: nested JSON values, arrays and policies, in one safetensors file."""

import json
from typing import Any

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.experiments.policy_files import (
    build_policy,
    decode_safetensors,
    encode_safetensors,
    take_apart,
)
from moo_dispatch.files import Stored, failing_as
from moo_dispatch.policies.stored import Arrays, Header

FORMAT_VERSION = 1


def encode_checkpoint(content: dict[str, Any]) -> bytes:
    arrays: Arrays = {}
    policies: dict[int, dict[str, Any]] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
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
    return encode_safetensors(text, arrays)


def decode_checkpoint(file: Stored) -> dict[str, Any]:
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

    with failing_as(f"can't read the checkpoint {file.path}", advice="move it away to train again"):
        text, arrays = decode_safetensors(file.content)
        if json.loads(text).get("format_version") != FORMAT_VERSION:
            raise InputError(f"this release reads format version {FORMAT_VERSION} only")
        return dict(json.loads(text, object_hook=decode))
