"""Making torch give the same numbers for the same seed."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


@contextmanager
def repeatable(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch from `rng`, on one thread since sums vary with their number. Then undo both."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(rng.integers(2**63))
            yield
    finally:
        torch.set_num_threads(threads)
