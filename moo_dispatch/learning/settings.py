"""Settings of networks and their training. Reading them doesn't import torch."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

Size = Annotated[int, Field(ge=1, le=2048)]
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Architecture:
    width: Size = 16
    heads: Size = 2
    hidden: Size = 32
    layer_norm: bool = False

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError("the width must be a multiple of the number of heads")


@dataclass(frozen=True)
class PpoSettings:
    episodes: PositiveInt = 32  # per iteration
    epochs: PositiveInt = 1
    minibatch: PositiveInt = 512
    learning_rate: PositiveFloat = 3e-3
    decay: bool = True
    clip: PositiveFloat = 0.2
    # "step" uses a critic and GAE; "episode" gives all of an episode's steps one advantage (Eq. 5.5).
    advantage: Literal["step", "episode"] = "step"
    discount: Share = 0.995
    gae_lambda: Share = 0.8
    critic_lambda: Share = 0.8
    # Updates weigh a choice against this many cranes, the likeliest: the rest cost time and
    # carry almost no gradient. None keeps them all.
    shortlist: PositiveInt | None = 6
    critic_width: Size = 16
    entropy_bonus: NonNegativeFloat = 0.0


@dataclass(frozen=True)
class ImitationSettings:
    episodes: PositiveInt = 22
    updates: PositiveInt = 300
    minibatch: PositiveInt = 256
    learning_rate: PositiveFloat = 1e-2
    # Of the spread of the teacher's scores. Its doubt is what makes PPO explore afterwards.
    temperature: PositiveFloat = 0.1
