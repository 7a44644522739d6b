"""Settings of networks and their training. Reading them doesn't import torch."""

from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from moo_dispatch.policies.scorer import GATES
from moo_dispatch.settings import Share, settings

Size = Annotated[int, Field(ge=1, le=2048)]


@settings
class Architecture:
    width: Size = 16
    heads: Size = 2
    hidden: Size = 32
    layers: Annotated[int, Field(ge=1, le=8)] = 3  # of an LSTM
    layer_norm: bool = False
    plain_product: bool = False  # with the preference's embedding itself, not with 1 plus it
    gates: tuple[str, ...] = ()  # if any, a path round the network multiplies each feature by them
    # If not 0, and there is such a path, the layers see only this many cranes: its best.
    shortlist: Annotated[int, Field(ge=0)] = 0

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError("the width must be a multiple of the number of heads")


@settings
class Exploration:
    """Parameter noise: a random score that each episode keeps throughout."""

    size: PositiveFloat = 1.7  # in logits
    gates: tuple[str, ...] = GATES
    step: PositiveFloat = 2.0  # one over the KL penalty's weight, at the start
    # Updates look at this many cranes, the likeliest: the rest cost time and are seldom chosen.
    shortlist: PositiveInt = 6
    softness: PositiveFloat = 2.0  # the temperature of the softmax that weighs them
    # The path round the network, if there is one, steps along its natural gradient: the noise is
    # whitened, and the step is taken at once and not by descent.
    natural: bool = False
    # With it, each iteration is followed by this many for that path alone, in the compiled loop.
    compiled: NonNegativeInt = 0


@settings
class PpoSettings:
    # A group of episodes shares an instance and a preference, and is its own baseline.
    groups: PositiveInt = 6  # per iteration
    group: Annotated[int, Field(ge=2, multiple_of=2)] = 8
    # Without one, each decision is drawn from the softmax. TOML has no None, so false will do.
    exploration: Annotated[
        Exploration | None, BeforeValidator(lambda value: None if value is False else value)
    ] = Exploration()
    ranked: bool = True  # advantages are ranks in the group, not differences from its mean
    standardised: bool = False  # those differences are divided by their spread
    kept_share: Annotated[float, Field(gt=0, le=1)] = 0.15  # of the steps, for the update
    epochs: PositiveInt = 1
    minibatch: PositiveInt = 256
    learning_rate: PositiveFloat = 1.2e-3
    decay: bool = True
    clip: PositiveFloat = 0.2  # without parameter noise

    @model_validator(mode="before")
    @classmethod
    def _renamed(cls, fields: Any) -> Any:
        """Version 1 of studies and runs may say `leaning` for `exploration`."""
        if isinstance(fields, dict) and "leaning" in fields:
            fields = fields | {"exploration": fields["leaning"]}
            del fields["leaning"]
        return fields


NATURAL = Exploration(size=2.0, step=2.5, natural=True, compiled=15)
NATURAL_GRADIENT = PpoSettings(groups=16, exploration=NATURAL, kept_share=0.02, learning_rate=1e-4)
WITHOUT_PRODUCTS = PpoSettings(learning_rate=4e-3)  # the layers then have all the moving to do


@settings
class ImitationSettings:
    episodes: PositiveInt = 22
    updates: PositiveInt = 200
    minibatch: PositiveInt = 256
    learning_rate: PositiveFloat = 1e-2
    # Of the spread of the teacher's scores. A softer copy leaves PPO more room to move.
    temperature: PositiveFloat = 0.4


@settings
class DqnSettings:
    # In training, a chosen rule makes this many decisions: one alone hardly shows in the idle time.
    hold: PositiveInt = 20
    discount: Share = 1.0
    memory: PositiveInt = 40_000  # transitions
    updates: PositiveInt = 40  # per iteration, after which the target network is renewed
    minibatch: PositiveInt = 256
    learning_rate: PositiveFloat = 1e-3
    exploring_until: PositiveFloat = 0.7  # share of the training
    least_exploration: Share = 0.2
