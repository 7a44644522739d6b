"""Policy files: JSON for expressions, safetensors for weights. Loading one never runs code."""

import json
import os
import pkgutil
from pathlib import Path
from typing import cast

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from moo_dispatch.errors import InputError, look_up, one_line
from moo_dispatch.files import UNREADABLE, Stored, failing_as, write_whole
from moo_dispatch.objectives import DEFAULT_OBJECTIVES
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.stored import Arrays, Header, Storable
from moo_dispatch.simulator.features import feature_rows
from moo_dispatch.terminal.model import MODEL_VERSION

FORMAT_VERSIONS = (1, 2)  # 2 names the objectives; a file for the default two has no need to
MAX_BYTES = 256 * 2**20
METADATA_KEY = "moo-dispatch"
# The classes that a file's `kind` can stand for. They go by name so that torch loads only for one.
KINDS = {
    "expression": "moo_dispatch.policies.expression:Expression",
    "scorer": "moo_dispatch.policies.scorer:Scorer",
    "network": "moo_dispatch.learning.attention:Attention",
    "recurrent": "moo_dispatch.learning.recurrent:Recurrent",
    "cross-scenario": "moo_dispatch.learning.assisted:CrossScenario",
    "fusion": "moo_dispatch.learning.assisted:Fusion",
    "hyper-heuristic": "moo_dispatch.learning.dqn:HyperHeuristic",
    "assignment": "moo_dispatch.policies.assignment:Assignment",
    "inventory": "moo_dispatch.policies.inventory:Inventory",
}


def _kind(policy: Policy) -> str | None:
    """A user's subclass has none: its file would load as something else."""
    name = f"{type(policy).__module__}:{type(policy).__qualname__}"
    return next((kind for kind in KINDS if KINDS[kind] == name), None)


def can_save(policy: Policy) -> bool:
    return _kind(policy) is not None


def take_apart(policy: Policy) -> tuple[Header, Arrays]:
    if (kind := _kind(policy)) is None:
        raise InputError(f"a policy of type {type(policy).__name__} can't be saved")
    fields, arrays = cast("Storable", policy).stored()
    if fields.get("objectives") == DEFAULT_OBJECTIVES:
        del fields["objectives"]
    header = Header(
        format_version=FORMAT_VERSIONS["objectives" in fields],
        model_version=MODEL_VERSION,
        kind=kind,
        features=policy.features,
        conditioned=policy.conditioned,
        **fields,
    )
    return header, arrays


def encode_policy(policy: Policy, stem: Path | str) -> Stored:
    """Its path is `stem` plus the suffix that suits the policy."""
    header, arrays = take_apart(policy)
    text = header.model_dump_json(exclude_unset=True)
    if arrays:
        return Stored(f"{stem}.safetensors", encode_safetensors(text, arrays))
    return Stored(f"{stem}.json", f"{text}\n".encode())


def save_policy(policy: Policy, stem: Path | str) -> Path:
    """Write `stem` plus the suffix that suits the policy, and return that path.

    It replaces a policy file, and no other.
    """
    path, content = encode_policy(policy, stem)
    if os.path.lexists(path):
        try:
            _parse(read_policy_file(Path(path)))
        except UNREADABLE as error:
            raise InputError(f"{path} is in the way, and is not a policy file") from error
    write_whole(Path(path), content)
    return Path(path)


def encode_safetensors(text: str, arrays: Arrays) -> bytes:
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    return bytes(safetensors.numpy.save(contiguous, {METADATA_KEY: text}))


def decode_safetensors(content: bytes) -> tuple[str, Arrays]:
    """The JSON text that it carries, and its arrays."""
    try:
        arrays = safetensors.numpy.load(content)  # it checks the header too, but doesn't return it
    except SafetensorError as error:
        raise InputError(one_line(error)) from error
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    return (header.get("__metadata__") or {}).get(METADATA_KEY, "{}"), arrays


def read_policy_file(path: Path) -> Stored:
    with failing_as(f"can't load the policy {path}"):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MB")
        return Stored(str(path), path.read_bytes())


def load_policy(path: Path | str) -> Policy:
    return decode_policy(read_policy_file(Path(path)))


def decode_policy(file: Stored) -> Policy:
    with failing_as(f"can't load the policy {file.path}"):
        return build_policy(*_parse(file))


def _parse(file: Stored) -> tuple[Header, Arrays]:
    binary = file.path.lower().endswith(".safetensors")
    text, arrays = decode_safetensors(file.content) if binary else (file.content, {})
    fields = json.loads(text)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if version is None:
        raise InputError("it is not a moo-dispatch policy file")
    if version not in FORMAT_VERSIONS:
        raise InputError(
            f"its format version is {version!r}, and this release reads up to {FORMAT_VERSIONS[-1]}"
        )
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError("its weights are not all finite")
    return Header.model_validate(fields), arrays


def build_policy(header: Header, arrays: Arrays) -> Policy:
    feature_rows(header.features)
    kind: type[Storable] = pkgutil.resolve_name(look_up("kind of policy", header.kind, KINDS))
    return cast("Policy", kind.from_stored(header, arrays))
