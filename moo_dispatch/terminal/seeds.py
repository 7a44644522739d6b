"""Disjoint random streams. No seed of one stream gives an instance of another."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    TRAINING = 0
    VALIDATION = 1
    TEST = 2
    BOX = 3  # fixes the hypervolume boxes
    FITTING = 4  # fits the model's open parameters
    FUTURES = 5  # what look-ahead imagines


SPLITS = {each.name.lower(): each for each in (Stream.TRAINING, Stream.VALIDATION, Stream.TEST)}


def generators(stream: Stream, seed: int, indices: Iterable[int]) -> list[np.random.Generator]:
    """A generator per instance, so that an instance is the same in a batch of any size."""
    return [
        np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, index)))
        for index in indices
    ]
