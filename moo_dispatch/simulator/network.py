"""A one-hidden-layer scorer, laid out so that the compiler vectorises it across cranes.

    hidden = relu(own @ x + pooled @ mean(x over allowed cranes) + bias)
    score  = output @ hidden + skip @ x

It runs in single precision, with sums in a fixed order, so results don't depend on the processor.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.simulator.features import FEATURES
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.state import LANES

GROUP = 8  # inputs summed in one pass
MAX_INPUTS = -(-len(FEATURES) // GROUP) * GROUP
MAX_HIDDEN = 64
_HIDDEN_AT = MAX_INPUTS * LANES
_SCORE_AT = _HIDDEN_AT + LANES
_MEANS_AT = _SCORE_AT + LANES
_BIAS_AT = _MEANS_AT + MAX_INPUTS
SCRATCH = _BIAS_AT + MAX_HIDDEN


def network_weights(
    own: NDArray[Any],
    pooled: NDArray[Any],
    bias: NDArray[Any],
    output: NDArray[Any],
    skip: NDArray[Any],
) -> NDArray[np.float32]:
    """Flatten networks, one per row of every argument. Inputs go in the order of `FEATURES`."""
    networks, hidden, inputs = own.shape
    rows = np.zeros((networks, hidden + 1, -(-inputs // GROUP) * GROUP))
    rows[:, :hidden, :inputs], rows[:, hidden, :inputs] = own, skip
    parts = [np.full(networks, hidden), bias, output, pooled.swapaxes(1, 2), rows]
    return np.hstack([part.reshape(networks, -1) for part in parts], dtype=np.float32)


@inline
def _weighted_sum(weights: Any, start: Any, scratch: Any, out: Any) -> None:
    for lane in range(len(out)):
        out[lane] = start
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
def _load_tile(wanted: int, registers: Any, tile: int, lanes: int, scratch: Any) -> int:
    """Copy one tile of the wanted features into consecutive rows, and count them."""
    inputs = 0
    for feature in range(len(FEATURES)):
        if wanted >> feature & 1:
            source, target = registers[feature, tile * LANES :], scratch[inputs * LANES :]
            for lane in range(lanes):
                target[lane] = source[lane]
            inputs += 1
    return inputs


@inline
def _dot(x: Any, mask: Any, at: int) -> Any:
    low = (x[at] * mask[at] + x[at + 1] * mask[at + 1]) + (
        x[at + 2] * mask[at + 2] + x[at + 3] * mask[at + 3]
    )
    return low


@inline
def score_network(
    wanted: int, weights: Any, barriers: Any, registers: Any, scratch: Any, scores: Any
) -> None:
    units = int(weights[0])
    bias, output, pooled = weights[1:], weights[1 + units :], weights[1 + 2 * units :]
    hidden, total = scratch[_HIDDEN_AT:_SCORE_AT], scratch[_SCORE_AT:_MEANS_AT]
    shift = scratch[_BIAS_AT:]
    for unit in range(units):
        shift[unit] = bias[unit]
    candidates = 0
    for column in range(len(barriers)):
        candidates += barriers[column] == 0
    tiles, inputs = len(barriers) // LANES, 0
    for tile in range(tiles):
        inputs = _load_tile(wanted, registers, tile, len(hidden), scratch)
        tile_barriers = barriers[tile * LANES :]
        for lane in range(len(hidden)):
            hidden[lane] = (tile_barriers[lane] == 0) / candidates
        for row in range(inputs):
            x, mean = scratch[row * LANES :], np.float32(0)
            for quad in range(LANES // 4):
                mean += _dot(x, hidden, 4 * quad)
            row_weights = pooled[row * units :]
            for unit in range(units):
                shift[unit] += row_weights[unit] * mean
    own, width = pooled[inputs * units :], -(-inputs // GROUP) * GROUP
    for tile in range(tiles):
        if tiles > 1:
            _load_tile(wanted, registers, tile, len(hidden), scratch)
        _weighted_sum(own[units * width : (units + 1) * width], np.float32(0), scratch, total)
        for unit in range(units):
            _weighted_sum(own[unit * width : (unit + 1) * width], shift[unit], scratch, hidden)
            weight = output[unit]
            for lane in range(len(hidden)):
                total[lane] += weight * max(hidden[lane], np.float32(0))
        tile_scores = scores[tile * LANES :]
        for lane in range(len(total)):
            tile_scores[lane] = total[lane]
