"""The pass that joins a chain of elementwise ops into one op, and that op.

Each op alone reads a whole array from memory and writes another. The fused op takes one piece of
the array through the whole chain before the next, so the values in between stay in the cache.
"""

from collections import Counter
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from teachflow.compiler.rewriting import Optimized, outputs_of, renamed
from teachflow.core.op import Op
from teachflow.core.plan import Plan
from teachflow.core.program import Node
from teachflow.core.tensor import OPS, Tensor
from teachflow.core.watch import attached
from teachflow.watching.steps import Step
from teachflow_kernels import elementwise
from teachflow_kernels.arrays import Array, ArrayModule

PIECE = 65_536  # elements: a few such arrays fit in a core's cache
FEWEST_PIECES = 4
# Copying the pieces into the result takes time too, which only long chains on large arrays regain.
OPS_THAT_PAY, PIECES_THAT_PAY = 4, 64


def fuse(program: Optimized, only_if_faster: bool = False) -> Optimized:
    """Join neighbouring elementwise nodes, if only the last one's output is read elsewhere."""
    reads = Counter([*outputs_of(program), *(x for node in program.nodes for x in node.inputs)])
    chains: list[list[Node]] = []
    reads_in_chain: Counter[Tensor] = Counter()
    for node in reversed(program.nodes):
        if not (
            _is_elementwise(node)
            and 0 < reads_in_chain[node.outputs[0]] == reads[node.outputs[0]]
            and node.operator.phase == chains[-1][0].operator.phase
        ):
            chains.append([])
            reads_in_chain.clear()
        chains[-1].append(node)
        if _is_elementwise(node):
            reads_in_chain.update(node.inputs)
    nodes = []
    for chain in (chain[::-1] for chain in reversed(chains)):
        is_joined = _pays(chain) if only_if_faster else len(chain) > 1
        nodes += [_joined(chain)] if is_joined else chain
    return program.with_nodes(nodes)


def _is_elementwise(node: Node) -> bool:
    is_ours = getattr(node.op.kernel, "__module__", "") == elementwise.__name__
    return is_ours and all(x.dtype.kind in "biuf" for x in node.inputs)


def _pays(chain: list[Node]) -> bool:
    if len(chain) < OPS_THAT_PAY:
        return False
    return prod(size or 1 for size in chain[-1].outputs[0].shape) >= PIECES_THAT_PAY * PIECE


def _joined(nodes: list[Node]) -> Node:
    chain = Chain(nodes)
    operator = renamed(nodes[-1].operator, "+".join(node.op.name for node in nodes))
    return Node(fused, list(chain.inputs), list(chain.outputs), {"chain": chain}, operator)


class Chain:
    """The nodes inside a fused op: a small program with one output."""

    def __init__(self, nodes: list[Node]) -> None:
        made = {node.outputs[0] for node in nodes}
        read = dict.fromkeys(x for node in nodes for x in node.inputs)
        self.nodes, self.outputs = nodes, nodes[-1].outputs
        self.inputs = [x for x in read if x not in made and x.array is None]
        self.constants = [x.array for x in read if x.array is not None]
        self._plans: dict[ArrayModule, Plan] = {}

    def run(self, arrays: Sequence[Array], xp: ArrayModule) -> Array:
        if xp not in self._plans:
            self._plans[xp] = Plan(self.nodes, self.inputs, self.outputs, xp)
        run = self._plans[xp].run
        shape = _shape_to_split(arrays, self.constants) if xp is np else None
        if shape is None:
            return run(arrays)[0]
        rows = max(1, PIECE // prod(shape[1:]))
        for start in range(0, shape[0], rows):
            [piece] = run([x[start : start + rows] if x.shape == shape else x for x in arrays])
            if start == 0:
                result = np.empty(shape, piece.dtype)
            result[start : start + rows] = piece
        return result

    def __str__(self) -> str:
        """Its formula, for the stepper."""
        step = Step(self.nodes[-1].operator, self.nodes, self.inputs, self.outputs)
        return "; ".join(reversed(step.formula().splitlines())).partition(" = ")[2]


def _shape_to_split(arrays: Sequence[Array], constants: Sequence[Array]) -> Any:
    """The result's shape, if it is large and each operand has all of its rows or is like one row.

    Operands must lie row by row: NumPy gives a result their layout, and a later sum its order.
    """
    largest = max(arrays, key=lambda x: x.size, default=None)
    if largest is None or largest.size < FEWEST_PIECES * PIECE:
        return None
    shape = largest.shape
    fit = all(
        x.flags.c_contiguous and x.shape == shape[len(shape) - x.ndim :]
        for x in (*arrays, *constants)
    )
    return shape if fit and all(x.ndim < len(shape) for x in constants) else None


def _run(*arrays: Array, chain: Chain, xp: ArrayModule) -> Array:
    if not attached.get():
        return chain.run(arrays, xp)
    with attached.emptied():  # to a view, it is one op
        return chain.run(arrays, xp)


# The chain's Plan checks the shapes, so an error names the op inside that failed, and its line.
fused = Op("fused", _run, lambda *xs, chain: chain.outputs[0].spec, None, "{chain}", needs_xp=True)
del OPS["fused"]  # the table is for ops that a saved Program may name
