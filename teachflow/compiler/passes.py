"""Three passes that remove nodes: those that are unused, known in advance, or repeated."""

from collections.abc import Hashable
from math import prod
from typing import Any

import numpy as np

from teachflow.compiler.rewriting import Optimized, is_pure, outputs_of, rewrite
from teachflow.core.eager import quietly
from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow_kernels.arrays import array_module

LARGEST_FOLDED = 100_000  # elements: a constant takes its memory for as long as the Program lives
LARGEST_COMPARED = 64  # elements: a larger constant equals only itself


def prune(program: Optimized) -> Optimized:
    """Remove the nodes that no fetch, update or effect needs."""
    wanted, kept = set(outputs_of(program)), []
    for node in reversed(program.nodes):
        checks_a_wanted_value = not node.outputs and wanted.issuperset(node.inputs)
        if not wanted.isdisjoint(node.outputs) or not is_pure(node) or checks_a_wanted_value:
            wanted.update(node.inputs)
            kept.append(node)
    return program.with_nodes(reversed(kept))


def fold(program: Optimized) -> Optimized:
    """Compute now, once, the nodes whose inputs are all constants."""
    outputs, folded = set(outputs_of(program)), set[Tensor]()

    def computed(node: Node) -> list[Tensor] | None:
        is_known = all(x in folded or _is_constant(x) for x in node.inputs)
        if not is_known or not outputs.isdisjoint(node.outputs):
            return None
        if not _gives_numbers(node) or not all(map(_is_small, node.outputs)):
            return None
        try:
            arrays = quietly(node.op.run_checked, [x.array for x in node.inputs], node.attrs, np)
        except Exception:
            return None  # it will fail in the run, where the error can name its line
        constants = [_constant(array, y.name) for array, y in zip(arrays, node.outputs)]
        folded.update(constants)
        return constants

    return rewrite(program, computed)


def merge(program: Optimized) -> Optimized:
    """Replace a node with an earlier one that applies the same op to the same inputs."""
    seen: dict[Hashable, Node] = {}

    def earlier(node: Node) -> list[Tensor] | None:
        if not _gives_numbers(node):
            return None
        # Across phases, a forward value would stay in memory until the backward pass.
        key = node.op, node.operator.phase, _key(node.inputs), _key(sorted(node.attrs.items()))
        first = seen.setdefault(key, node)
        return None if first is node else first.outputs

    return rewrite(program, earlier)


def _gives_numbers(node: Node) -> bool:
    """Loops, branches, lists, text and checks are left as they are."""
    kinds = {y.dtype.kind for y in node.outputs}
    return bool(kinds) and kinds <= set("biuf") and not node.blocks and is_pure(node)


def _is_constant(x: Tensor) -> bool:
    """A view is not: it may be of the user's array, as MindSpore's `from_numpy` is."""
    is_numbers = x.array is not None and x.dtype.kind in "biuf"
    return is_numbers and array_module(x.array) is np and x.array.base is None


def _is_small(x: Tensor, most: int = LARGEST_FOLDED) -> bool:
    return prod(most + 1 if size is None else size for size in x.shape) <= most


def _constant(array: Any, name: str) -> Tensor:
    tensor = Tensor.holding(array)
    tensor.name, tensor.role = name, "constant"
    return tensor


def _key(value: Any) -> Hashable:
    """Equal only for what no kernel can tell apart. `==` would take 0.0 for -0.0, and 1 for 1.0."""
    if isinstance(value, Tensor):
        if _is_constant(value) and _is_small(value, LARGEST_COMPARED):
            return value.dtype, value.shape, value.array.tobytes()
    elif isinstance(value, list | tuple):
        return type(value), *map(_key, value)
    elif isinstance(value, slice):
        return slice, _key((value.start, value.stop, value.step))
    elif isinstance(value, np.generic):
        return value.dtype, value.tobytes()
    elif isinstance(value, int | float | str | np.dtype):
        return repr(value)
    return id(value)
