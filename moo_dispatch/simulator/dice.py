"""Uniform numbers from one die, for draws that are too many or too open-ended to store."""

import numpy as np

from moo_dispatch.simulator.jit import inline


@inline
def uniform(dice: int, key: int) -> float:
    """A hash to [0, 1). Its products fit 63 bits, so Python and Numba agree."""
    bits = (np.int64(dice) + (np.int64(key) & 0x3FFFFFFF) * 0x9E3779B9) & 0xFFFFFFFF
    for _ in range(2):
        bits = (((bits >> 16) ^ bits) * 0x45D9F3B) & 0xFFFFFFFF
    return float((bits >> 16) ^ bits) / 2**32
