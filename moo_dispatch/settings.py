"""What all settings classes share: they are frozen, validated, and refuse names they don't know."""

from typing import Annotated, cast, dataclass_transform

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass_transform(frozen_default=True)
def settings[Class: type](cls: Class) -> Class:
    config = ConfigDict(extra="forbid", allow_inf_nan=False)
    return cast("Class", dataclass(cls, frozen=True, config=config))
