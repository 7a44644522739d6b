"""Arithmetic expressions over features: the form of every rule and every evolved tree."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from moo_dispatch.errors import InputError
from moo_dispatch.objectives import Weights
from moo_dispatch.policies.base import CompiledPolicy
from moo_dispatch.policies.stored import Arrays, Header
from moo_dispatch.simulator import program as machine
from moo_dispatch.simulator.features import FEATURES, feature_bits
from moo_dispatch.simulator.program import FIRST_CONSTANT, Program

Token = str | float
MAX_TOKENS = 10_000
_ATOM = 3


class Operator(NamedTuple):
    code: int
    arity: int
    template: str
    precedence: int = _ATOM


OPERATORS = {
    "add": Operator(machine.ADD, 2, "{} + {}", 1),
    "sub": Operator(machine.SUB, 2, "{} - {}", 1),
    "mul": Operator(machine.MUL, 2, "{} * {}", 2),
    "div": Operator(machine.DIV, 2, "{} / {}", 2),
    "min": Operator(machine.MIN, 2, "min({}, {})"),
    "max": Operator(machine.MAX, 2, "max({}, {})"),
    "if_less": Operator(machine.IF_LESS, 4, "({2} if {0} < {1} else {3})"),
}
_ROWS = {name: row for row, name in enumerate(FEATURES)}


class Expression(CompiledPolicy):
    """A tree in prefix order.

    >>> print(Expression(["mul", 2.0, "sub", "supply", "demand"]))
    2 * (supply - demand)
    """

    conditioned = False

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.tokens = tuple(token if isinstance(token, str) else float(token) for token in tokens)
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(f"an expression may have at most {MAX_TOKENS} tokens")
        distinct = dict.fromkeys(self.tokens)
        self.features = tuple(t for t in distinct if isinstance(t, str) and t not in OPERATORS)
        self._program = self._lower([t for t in distinct if not isinstance(t, str)])

    def program(self, preference: Weights) -> Program:  # noqa: ARG002
        return self._program

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"formula": str(self), "tokens": self.tokens}, {}

    @classmethod
    def from_stored(cls, header: Header, arrays: Arrays) -> Self:  # noqa: ARG003
        return cls(header.tokens)

    def fold[Value](
        self, leaf: Callable[[Token], Value], branch: Callable[[Operator, list[Value]], Value]
    ) -> Value:
        """Combine the tree from its leaves up."""
        stack: list[Value] = []
        for token in reversed(self.tokens):
            if token in OPERATORS:
                operator = OPERATORS[str(token)]
                if len(stack) < operator.arity:
                    raise InputError(f"{token!r} needs {operator.arity} arguments")
                stack.append(branch(operator, [stack.pop() for _ in range(operator.arity)]))
            else:
                stack.append(leaf(token))
        if len(stack) != 1:
            raise InputError(f"the tokens make {len(stack)} expressions, not one")
        return stack[0]

    def _lower(self, constants: list[float]) -> Program:
        wanted = feature_bits(self.features)
        if not all(map(math.isfinite, constants)):
            raise InputError("an expression's constants must be finite")
        rows: dict[Token, int] = {c: FIRST_CONSTANT + i for i, c in enumerate(constants)}
        rows.update({name: _ROWS[name] for name in self.features})
        first_result = FIRST_CONSTANT + len(constants)
        results: dict[tuple[int, ...], int] = {}  # equal subtrees are computed once

        def emit(operator: Operator, sources: list[int]) -> int:
            instruction = (operator.code, *sources, 0, 0)[:5]
            return results.setdefault(instruction, first_result + len(results))

        root = self.fold(rows.__getitem__, emit)
        if not results:  # a lone leaf still needs an instruction to yield it
            emit(OPERATORS["min"], [root, root])
        return Program(wanted, np.array(list(results), np.uint32), np.array(constants, float))

    def __str__(self) -> str:
        def show(operator: Operator, parts: list[tuple[str, int]]) -> tuple[str, int]:
            texts = [
                f"({text})" if operator.precedence < _ATOM and binds < operator.precedence + side
                else text
                for side, (text, binds) in enumerate(parts)
            ]  # fmt: skip
            return operator.template.format(*texts), operator.precedence

        return self.fold(lambda t: (t if isinstance(t, str) else f"{t:.6g}", _ATOM), show)[0]
