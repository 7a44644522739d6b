"""torch's LSTM layer, compiled for playing on a CPU.

At these widths torch spends most of a call on setting up. Here the episodes lie side by side in
memory, so that each operation fills whole vectors.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor, nn

from moo_dispatch.simulator.jit import kernel

_part = cast(
    "Callable[[Any], Any]", njit(forceinline=True, error_model="numpy", fastmath={"contract"})
)
_HALF = np.float32(0.5)
# Lambert's continued fraction for tanh, which vectorises. It errs by under 5e-6.
_ABOVE, _BELOW = (
    tuple(np.float32(each / 654729075) for each in coefficients)
    for coefficients in (
        (654729075, 91891800, 2837835, 25740, 55),
        (654729075, 310134825, 18918900, 315315, 1485, 1),
    )
)
_LIMIT = np.float32(6.6)


@_part
def _tanh(x: Any) -> Any:
    x = min(max(x, -_LIMIT), _LIMIT)
    square, a, b = x * x, _ABOVE, _BELOW
    above = a[0] + square * (a[1] + square * (a[2] + square * (a[3] + square * a[4])))
    below = b[3] + square * (b[4] + square * b[5])
    return x * above / (b[0] + square * (b[1] + square * (b[2] + square * below)))


@_part
def _sigmoid(x: Any) -> Any:
    return _HALF + _HALF * _tanh(_HALF * x)


@_part
def _step(gates: Any, is_open: Any, cells: Any, hidden: Any) -> None:
    """A crane that isn't allowed passes the state on."""
    size = len(cells)
    enter, keep, new, show = gates, gates[size:], gates[2 * size :], gates[3 * size :]
    for i in range(size):
        updated = _sigmoid(keep[i]) * cells[i] + _sigmoid(enter[i]) * _tanh(new[i])
        cells[i] += is_open[i] * (updated - cells[i])
    for i in range(size):
        hidden[i] += is_open[i] * (_sigmoid(show[i]) * _tanh(cells[i]) - hidden[i])


@_part
def _copy(source: Any, target: Any) -> None:
    for i in range(min(len(source), len(target))):
        target[i] = source[i]


@partial(kernel, _nrt=True)  # it allocates
def _recur(weights: Any, inputs: Any, allowed: Any, side: int, out: Any) -> None:
    """One direction. `weights` multiply a crane's inputs, the hidden state and a 1, stacked."""
    (cranes, batch), width = allowed.shape, len(weights) // 4
    stacked = np.zeros((weights.shape[1], batch), np.float32)
    gates, mask = np.empty((4 * width, batch), np.float32), np.empty((width, batch), np.float32)
    cells, hidden = np.zeros(mask.size, np.float32), stacked[-1 - width : -1].ravel()
    stacked[-1] = 1
    for turn in range(cranes):
        crane = cranes - 1 - turn if side else turn
        _copy(inputs[crane], stacked.ravel())
        for unit in range(width):
            _copy(allowed[crane], mask[unit])
        np.dot(weights, stacked, gates)
        _step(gates.ravel(), mask.ravel(), cells, hidden)
        _copy(hidden, out[crane, side].ravel())


def _stacked(layer: nn.LSTM) -> NDArray[np.float32]:
    ((entering, recurrent, *biases),) = layer.all_weights
    return torch.column_stack([entering, recurrent, torch.add(*biases)]).numpy()


def compiled(
    layers: Iterable[Sequence[Any]],
) -> Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]:
    """`AlongTheQuay.forward`, with the weights that its pairs of layers have now."""
    pairs = [list(map(_stacked, pair)) for pair in layers]

    def forward(inputs: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
        (batch, cranes), mask = allowed.shape, allowed.numpy().T.astype(np.float32, order="C")
        states = inputs.numpy().transpose(1, 2, 0).copy()
        for pair in pairs:
            out = np.empty((cranes, 2, len(pair[0]) // 4, batch), np.float32)
            for side, weights in enumerate(pair):
                _recur(weights, states.reshape(cranes, -1), mask, side, out)
            states = out
        last = np.vstack([states[-1, 0], states[0, 1]]).T
        by_episode = states.reshape(cranes, -1, batch).transpose(2, 0, 1).copy()
        return torch.from_numpy(by_episode), torch.from_numpy(last)

    return forward
