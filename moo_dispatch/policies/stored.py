"""What a policy gives to be saved, and is made from again."""

from typing import Any, Protocol, Self

from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, StrictStr

from moo_dispatch.objectives import DEFAULT_OBJECTIVES
from moo_dispatch.simulator.features import FEATURES

Arrays = dict[str, NDArray[Any]]


class Header(BaseModel):
    format_version: int
    model_version: int
    kind: str
    features: tuple[str, ...] = Field(default=(), max_length=len(FEATURES))
    formula: str | None = None  # for people; the tokens are what is loaded
    tokens: tuple[StrictStr | FiniteFloat, ...] = ()
    conditioned: bool = False
    architecture: dict[str, Any] = {}
    experts: list[dict[str, Any]] = Field(default=[], max_length=2)  # their architectures
    objectives: tuple[str, ...] = DEFAULT_OBJECTIVES  # whose weights it reads, in order


class Storable(Protocol):
    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """The header's fields that are particular to this kind, and its arrays."""

    @classmethod
    def from_stored(cls, header: Header, arrays: Arrays) -> Self:
        """Both may have come from anywhere, so it checks that they fit."""
