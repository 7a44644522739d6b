"""Policy files: JSON for expressions, safetensors for weights. Loading one never runs code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, StrictStr
from safetensors import SafetensorError, safe_open

from moo_dispatch.errors import InputError, one_line
from moo_dispatch.files import write_whole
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
    kind: Literal["expression", "scorer", "network"]
    features: tuple[str, ...] = Field(default=(), max_length=len(FEATURES))
    formula: str | None = None  # for people; the tokens are what is loaded
    tokens: tuple[StrictStr | FiniteFloat, ...] = ()
    conditioned: bool = False
    architecture: dict[str, int | bool | tuple[str, ...]] = {}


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
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    return header(kind="network", architecture=asdict(network.architecture)), weights


def save_policy(policy: Policy, stem: Path | str) -> Path:
    """Write `stem` plus the suffix that suits the policy, and return that path."""
    header, arrays = take_apart(policy)
    text = header.model_dump_json(exclude_unset=True)
    path = Path(f"{stem}{'.safetensors' if arrays else '.json'}")
    if arrays:
        contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        write_whole(path, safetensors.numpy.save(contiguous, {METADATA_KEY: text}))
    else:
        write_whole(path, f"{text}\n".encode())
    return path


def read_safetensors(path: Path) -> tuple[str, Arrays]:
    """The JSON text that the file carries, and its arrays."""
    with safe_open(path, "numpy") as file:
        text = (file.metadata() or {}).get(METADATA_KEY, "{}")
        return text, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


def load_policy(path: Path | str) -> Policy:
    try:
        return build_policy(*_read(Path(path)))
    except (OSError, ValueError, TypeError, RecursionError, SafetensorError) as error:
        raise InputError(f"can't load the policy {path}: {one_line(error)}") from error


def _read(path: Path) -> tuple[Header, Arrays]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_BYTES >> 20} MB")
    arrays: Arrays = {}
    if path.suffix.lower() == ".safetensors":
        text, arrays = read_safetensors(path)
        fields = json.loads(text)
    else:
        fields = json.loads(path.read_bytes())
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if version is None:
        raise InputError("it is not a moo-dispatch policy file")
    if version != FORMAT_VERSION:
        raise InputError(
            f"its format version is {version}, and this release reads {FORMAT_VERSION}"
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
    from moo_dispatch.learning.networks import Dispatcher
    from moo_dispatch.learning.settings import Architecture

    architecture = Architecture(**header.architecture)  # type: ignore[arg-type]
    return Dispatcher.with_weights(header.features, architecture, header.conditioned, arrays)
