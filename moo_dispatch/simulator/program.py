"""Scoring programs: policies as data, run over all cranes at once inside the compiled loop.

The register file has a column per crane. Its rows are the features, then the program's constants,
then one result per instruction; the last result is the score.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.simulator.features import FEATURES
from moo_dispatch.simulator.jit import inline
from moo_dispatch.simulator.quadratic import score_quadratic

ADD, SUB, MUL, DIV, MIN, MAX, IF_LESS = range(7)
FIRST_CONSTANT = len(FEATURES)
TINY = 1e-9


class Program(NamedTuple):
    """Either instructions, each an operator and four source rows, or a scorer's weights."""

    wanted: int  # a bit for each feature that it reads
    code: NDArray[np.uint32] = np.zeros((0, 5), np.uint32)
    constants: NDArray[np.float64] = np.zeros(0)
    weights: NDArray[np.float32] = np.zeros(0, np.float32)


class Programs(NamedTuple):
    """Programs end to end. Row `i` of `starts` is where program `i` begins in the other three."""

    wanted: NDArray[np.int64]
    starts: NDArray[np.int64]
    code: NDArray[np.uint32]
    constants: NDArray[np.float64]
    weights: NDArray[np.float32]


def pack(programs: Sequence[Program]) -> Programs:
    wanted, code, constants, weights = zip(*programs, strict=True)
    sizes = [(0, 0, 0), *((len(p.code), len(p.constants), len(p.weights)) for p in programs)]
    return Programs(
        np.array(wanted, np.int64),
        np.cumsum(sizes, axis=0),
        np.concatenate(code),
        np.concatenate(constants),
        np.concatenate(weights),
    )


@inline
def unpack(programs: Programs, index: int, registers: Any) -> Program:
    """One of `programs`, with its constants written into the registers."""
    start, stop = programs.starts[index], programs.starts[index + 1]
    constants = programs.constants[start[1] : stop[1]]
    for row in range(len(constants)):
        for column in range(registers.shape[1]):
            registers[FIRST_CONSTANT + row, column] = constants[row]
    return Program(
        programs.wanted[index],
        programs.code[start[0] : stop[0]],
        constants,
        programs.weights[start[2] : stop[2]],
    )


@inline
def execute(program: Program, registers: Any, scratch: Any) -> int:  # noqa: C901
    """Returns the row that holds the scores."""
    row = FIRST_CONSTANT + len(program.constants)
    if len(program.weights):
        score_quadratic(program.weights, registers, scratch, registers[row])
        return row
    columns = range(registers.shape[1])
    for step in range(len(program.code)):
        operator, out = program.code[step, 0], registers[row + step]
        a, b = registers[program.code[step, 1]], registers[program.code[step, 2]]
        if operator == ADD:
            for i in columns:
                out[i] = a[i] + b[i]
        elif operator == SUB:
            for i in columns:
                out[i] = a[i] - b[i]
        elif operator == MUL:
            for i in columns:
                out[i] = a[i] * b[i]
        elif operator == DIV:
            for i in columns:
                out[i] = a[i] / b[i] if abs(b[i]) > TINY else 1.0
        elif operator == MIN:
            for i in columns:
                out[i] = b[i] if b[i] < a[i] else a[i]
        elif operator == MAX:
            for i in columns:
                out[i] = b[i] if b[i] > a[i] else a[i]
        else:
            c, d = registers[program.code[step, 3]], registers[program.code[step, 4]]
            for i in columns:
                then, otherwise = c[i], d[i]
                out[i] = then if a[i] < b[i] else otherwise
    return row + len(program.code) - 1
