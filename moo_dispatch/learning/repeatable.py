"""Making torch give the same numbers for the same seed."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


@contextmanager
def repeatable(rng: np.random.Generator) -> Iterator[None]:
    """Seeded from `rng` and on one thread, since sums vary with the thread count. Both are put back after."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(rng.integers(2**63))
            yield
    finally:
        torch.set_num_threads(threads)
