"""A quadratic scorer, laid out so that the compiler vectorises it across cranes.

With x a crane's standardised features, the first few of which are its gates:

    score = rows[0] @ x + x[0] * (rows[1] @ x) + x[1] * (rows[2] @ x) + ...

It runs in single precision, with sums in a fixed order, so results don't depend on the processor.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.simulator.features import FEATURES
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.state import LANES

GROUP = 8  # inputs summed in one pass
_SUM_AT = -(-len(FEATURES) // GROUP) * GROUP * LANES
_SCORE_AT = _SUM_AT + LANES
SCRATCH = _SCORE_AT + LANES


def flat_weights(
    rows: Array, inputs: Sequence[int], centre: Array, spread: Array
) -> NDArray[np.float32]:
    """Flatten each of `rows` (scorers, 1 + gates, inputs). `inputs` are rows of the registers."""
    head = np.tile([len(inputs), *inputs, *centre, *1 / spread], (len(rows), 1))
    padded = np.pad(rows, [(0, 0), (0, 0), (0, -len(inputs) % GROUP)])
    return np.hstack([head, padded.reshape(len(rows), -1)], dtype=np.float32)


@inline
def _weighted_sum(weights: Any, scratch: Any, out: Any) -> None:
    for lane in range(len(out)):
        out[lane] = 0
    for group in range(len(weights) // GROUP):
        w, x = weights[group * GROUP :], scratch[group * GROUP * LANES :]
        w0, w1, w2, w3, w4, w5, w6, w7 = w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
        for i in range(len(out)):
            low = (w0 * x[i] + w1 * x[i + LANES]) + (w2 * x[i + 2 * LANES] + w3 * x[i + 3 * LANES])
            high = (w4 * x[i + 4 * LANES] + w5 * x[i + 5 * LANES]) + (
                w6 * x[i + 6 * LANES] + w7 * x[i + 7 * LANES]
            )
            out[i] += low + high


@inline
def score_quadratic(weights: Any, registers: Any, scratch: Any, scores: Any) -> None:
    inputs = int(weights[0])
    rows, width = weights[1 + 3 * inputs :], -(-inputs // GROUP) * GROUP
    partial, total = scratch[_SUM_AT:_SCORE_AT], scratch[_SCORE_AT:]
    lanes = range(len(total))
    for tile in range(len(scores) // LANES):
        for row in range(inputs):
            source, x = registers[int(weights[1 + row]), tile * LANES :], scratch[row * LANES :]
            centre, scale = weights[1 + inputs + row], weights[1 + 2 * inputs + row]
            for lane in lanes:
                x[lane] = (np.float32(source[lane]) - centre) * scale
        _weighted_sum(rows[:width], scratch, total)
        for gate in range(len(rows) // width - 1):
            _weighted_sum(rows[(1 + gate) * width :][:width], scratch, partial)
            x = scratch[gate * LANES :]
            for lane in lanes:
                total[lane] += x[lane] * partial[lane]
        tile_scores = scores[tile * LANES :]
        for lane in lanes:
            tile_scores[lane] = total[lane]
