"""DEAP's trees over the features: making them, varying them, and turning them into expressions."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from deap import gp

from moo_dispatch.policies.expression import OPERATORS, Expression, Token
from moo_dispatch.policies.rules import uncrowded
from moo_dispatch.simulator.features import CROWDED

Word = str | float | list[float]


@contextmanager
def seeded_deap(rng: np.random.Generator) -> Iterator[None]:
    """DEAP draws from the global generator: seed it from `rng`, and put the caller's state back."""
    state = random.getstate()
    random.seed(int(rng.integers(2**63)))
    try:
        yield
    finally:
        random.setstate(state)


def _rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")


def _random_constant() -> float:
    return _rounded(random.uniform(-2, 2))


def _constant(value: float) -> gp.Terminal:
    return gp.Terminal(_rounded(value), False, object)


class Genome:
    """A tree that never changes. NumPy leaves it whole, where it would unpack DEAP's list."""

    def __init__(self, nodes: Sequence[gp.Primitive | gp.Terminal], grammar: Grammar) -> None:
        self.nodes, self.grammar = tuple(nodes), grammar

    def tree(self) -> gp.PrimitiveTree:
        return gp.PrimitiveTree(self.nodes)

    @cached_property
    def spelling(self) -> list[Word]:
        """The nodes as JSON. DEAP tells its own random constants from others, so this does too."""
        return [
            node.name if node.arity else node.value if type(node) is gp.Terminal else [node.value]
            for node in self.nodes
        ]

    @cached_property
    def expression(self) -> Expression:
        leaves = self.grammar.leaves
        tokens: list[Token] = []
        for node in self.nodes:
            tokens += (node.name,) if node.arity else leaves.get(node.value, (node.value,))
        return uncrowded(tokens) if self.grammar.is_guarded else Expression(tokens)


class Grammar:
    """A feature's leaf is the feature over its usual spread, so that metres and counts mix well."""

    def __init__(self, spreads: Mapping[str, float], max_depth: int, max_nodes: int) -> None:
        self.max_depth, self.max_nodes = max_depth, max_nodes
        self.is_guarded = CROWDED in spreads
        spreads = {name: spread for name, spread in spreads.items() if name != CROWDED}
        self.units = {name: 1.0 if s < 3 else _rounded(s, 1) for name, s in spreads.items()}
        self.leaves: dict[Token, tuple[Token, ...]] = {
            name: (name,) if unit == 1 else ("div", name, unit) for name, unit in self.units.items()
        }
        self.primitives = gp.PrimitiveSet("score", 0)
        for name, operator in OPERATORS.items():
            self.primitives.addPrimitive(None, operator.arity, name)
        for name in spreads:
            self.primitives.addTerminal(name, name)
        self.primitives.addEphemeralConstant("constant", _random_constant)

    def random(self) -> Genome:
        while not self._fits(tree := gp.PrimitiveTree(gp.genHalfAndHalf(self.primitives, 1, 3))):
            pass
        return Genome(tree, self)

    def spelt(self, spelling: Sequence[Word]) -> Genome:
        def node(word: Word) -> gp.Primitive | gp.Terminal:
            if not isinstance(word, list):
                return self.primitives.mapping[word] if isinstance(word, str) else _constant(word)
            constant = object.__new__(self.primitives.mapping["constant"])  # without a new draw
            (constant.value,) = word
            return constant

        return Genome(list(map(node, spelling)), self)

    def linear(self, weights: Mapping[str, float]) -> Genome:
        """A weighted sum of features, scaled so that its largest weight is 1."""
        node = self.primitives.mapping
        scaled = {name: weight * self.units[name] for name, weight in weights.items() if weight}
        largest = max(map(abs, scaled.values()))
        nodes = [node["add"]] * (len(scaled) - 1)
        for name, weight in scaled.items():
            nodes += [node["mul"], _constant(weight / largest), node[name]]
        return Genome(nodes, self)

    def cross(self, mother: Genome, father: Genome) -> Genome:
        child, _ = gp.cxOnePointLeafBiased(mother.tree(), father.tree(), termpb=0.1)
        return Genome(child, self) if self._fits(child) else mother

    def mutate(self, parent: Genome) -> Genome:
        tree, kind = parent.tree(), random.random()
        if kind < 0.3:
            self._add_term(tree)
        elif kind < 0.6:
            self._nudge_constants(tree)
        elif kind < 0.8:
            gp.mutUniform(tree, lambda **_: gp.genGrow(self.primitives, 0, 2), self.primitives)
        elif kind < 0.9:
            gp.mutNodeReplacement(tree, self.primitives)
        else:
            gp.mutShrink(tree)
        return Genome(tree, self) if self._fits(tree) else parent

    def _add_term(self, tree: gp.PrimitiveTree) -> None:
        """Add a small multiple of something new to a subtree: a step that selection can judge."""
        node, where = self.primitives.mapping, tree.searchSubtree(random.randrange(len(tree)))
        term = gp.genGrow(self.primitives, 0, 1)
        if random.random() < 0.5:  # good rules are mostly sums of products of two features
            term = [node["mul"], *(node[name] for name in random.choices(list(self.units), k=2))]
        tree[where] = [
            node["add"],
            *tree[where],
            node["mul"],
            _constant(random.gauss(0, 0.4)),
            *term,
        ]

    def _nudge_constants(self, tree: gp.PrimitiveTree) -> None:
        constants = [i for i, n in enumerate(tree) if not n.arity and n.value not in self.leaves]
        for index in random.sample(constants, min(2, len(constants))):
            tree[index] = _constant(tree[index].value * random.lognormvariate(0, 0.5))

    def _fits(self, tree: gp.PrimitiveTree) -> bool:
        return len(tree) <= self.max_nodes and tree.height <= self.max_depth
