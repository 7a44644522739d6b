"""Policy files: JSON for expressions, safetensors for weights. Loading one never runs code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, StrictStr
from safetensors import SafetensorError

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.files import Stored, write_whole
from moo_dispatch.policies.base import Policy
from moo_dispatch.policies.expression import Expression
from moo_dispatch.policies.scorer import Scorer
from moo_dispatch.simulator.features import FEATURES, feature_rows
from moo_dispatch.terminal.model import MODEL_VERSION

FORMAT_VERSION = 1
MAX_BYTES = 256 * 2**20
METADATA_KEY = "moo-dispatch"
_SCORER_ARRAYS = ("centre", "spread", "knots")
Arrays = dict[str, NDArray[Any]]


class Header(BaseModel):
    format_version: int
    model_version: int
    kind: Literal[
        "expression",
        "scorer",
        "network",
        "recurrent",
        "cross-scenario",
        "fusion",
        "hyper-heuristic",
    ]
    features: tuple[str, ...] = Field(default=(), max_length=len(FEATURES))
    formula: str | None = None  # for people; the tokens are what is loaded
    tokens: tuple[StrictStr | FiniteFloat, ...] = ()
    conditioned: bool = False
    architecture: dict[str, Any] = {}
    experts: list[dict[str, Any]] = Field(default=[], max_length=2)  # their architectures


def can_save(policy: Policy) -> bool:
    """Networks are known by their module, so that asking doesn't load torch."""
    kind = type(policy)
    return kind in (Expression, Scorer) or kind.__module__.startswith("moo_dispatch.learning.")


def take_apart(policy: Policy) -> tuple[Header, Arrays]:
    if not can_save(policy):
        raise InputError(f"a policy of type {type(policy).__name__} can't be saved")

    def header(**fields: Any) -> Header:
        versions = {"format_version": FORMAT_VERSION, "model_version": MODEL_VERSION}
        return Header(
            **versions, features=policy.features, conditioned=policy.conditioned, **fields
        )

    if isinstance(policy, Expression):
        return header(kind="expression", formula=str(policy), tokens=policy.tokens), {}
    if isinstance(policy, Scorer):
        return header(kind="scorer"), {name: getattr(policy, name) for name in _SCORER_ARRAYS}
    network: Any = policy
    weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    own, *experts = (asdict(each.architecture) for each in (network, *network.experts))
    return header(kind=network.kind, architecture=own, experts=experts), weights


def encode_policy(policy: Policy, stem: Path | str) -> Stored:
    """Its path is `stem` plus the suffix that suits the policy."""
    header, arrays = take_apart(policy)
    text = header.model_dump_json(exclude_unset=True)
    if arrays:
        return Stored(f"{stem}.safetensors", encode_safetensors(text, arrays))
    return Stored(f"{stem}.json", f"{text}\n".encode())


def save_policy(policy: Policy, stem: Path | str) -> Path:
    """Write `stem` plus the suffix that suits the policy, and return that path."""
    path, content = encode_policy(policy, stem)
    write_whole(Path(path), content)
    return Path(path)


def encode_safetensors(text: str, arrays: Arrays) -> bytes:
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    return bytes(safetensors.numpy.save(contiguous, {METADATA_KEY: text}))


def decode_safetensors(content: bytes) -> tuple[str, Arrays]:
    """The JSON text that it carries, and its arrays."""
    arrays = safetensors.numpy.load(content)  # this checks the header too, but doesn't return it
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    return (header.get("__metadata__") or {}).get(METADATA_KEY, "{}"), arrays


def read_policy_file(path: Path) -> Stored:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MB")
        return Stored(str(path), path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"can't load the policy {path}: {one_line(error)}") from error


def load_policy(path: Path | str) -> Policy:
    return decode_policy(read_policy_file(Path(path)))


def decode_policy(file: Stored) -> Policy:
    try:
        return build_policy(*_parse(file))
    except (ValueError, TypeError, KeyError, RecursionError, SafetensorError) as error:
        raise InputError(f"can't load the policy {file.path}: {one_line(error)}") from error


def _parse(file: Stored) -> tuple[Header, Arrays]:
    binary = file.path.lower().endswith(".safetensors")
    text, arrays = decode_safetensors(file.content) if binary else (file.content, {})
    fields = json.loads(text)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if version is None:
        raise InputError("it is not a moo-dispatch policy file")
    if version != FORMAT_VERSION:
        raise InputError(
            f"its format version is {version!r}, and this release reads {FORMAT_VERSION}"
        )
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError("its weights are not all finite")
    return Header.model_validate(fields), arrays


def build_policy(header: Header, arrays: Arrays) -> Policy:
    feature_rows(header.features)
    if header.kind == "expression":
        return Expression(header.tokens)
    if header.kind == "scorer":
        if set(arrays) != set(_SCORER_ARRAYS):
            raise InputError(f"a scorer has the arrays {', '.join(_SCORER_ARRAYS)}")
        return Scorer(header.features, *(arrays[name].astype(float) for name in _SCORER_ARRAYS))
    from moo_dispatch.learning.kinds import rebuild
    from moo_dispatch.learning.settings import Architecture

    architectures = [Architecture(**each) for each in (header.architecture, *header.experts)]
    return rebuild(header.kind, header.features, header.conditioned, architectures, arrays)
