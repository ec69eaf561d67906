"""The functional API. Calling a layer on a KerasTensor computes nothing, and adds a Node.

The shapes come from tracing the layer's own `call`, so no layer needs a rule for them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

from teachflow.core import tensor as core
from teachflow.core.errors import UsageError
from teachflow.core.mode import Stack, call_listeners
from teachflow.core.naming import (
    Labels,
    Nameable,
    expect_assignment,
    finish_naming,
    name_assigned,
    name_like,
)
from teachflow.core.program import outside_blocks
from teachflow.core.tape import tapes
from teachflow.dialects.tensorflow._tensor import TensorLike, wrap
from teachflow.dialects.tensorflow._tracing import DIALECT
from teachflow.dialects.tensorflow.dtypes import as_dtype
from teachflow.dialects.tensorflow.keras._tensors import mask_of
from teachflow.dialects.tensors import Placeholder
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.trace import Trace
from teachflow.watching.losses import unobserved

sketches: Stack[Trace] = Stack("sketches")  # traces that are made only for their shapes


class KerasTensor(TensorLike, Nameable):
    """The shape and dtype of what will flow between two layers."""

    _node: "Node"
    _as_layer: ClassVar[Callable[..., Any]]  # makes one of a TensorFlow function
    name = "keras_tensor"

    def __init__(self, shape: Any, dtype: Any = "float32") -> None:
        self._kind = core.Spec(tuple(shape), as_dtype(dtype)._core)

    @property
    def shape(self) -> Any:
        return self._kind.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> Any:
        return as_dtype(self._kind.dtype).name

    @property
    def _core(self) -> NoReturn:  # type: ignore[override]
        raise Placeholder(
            "A KerasTensor only stands for a layer's result, so it has no numbers.",
            "Give it to a layer. For numbers, make a keras.Model and call that on data.",
            lambda function, args, kwargs: type(self)._as_layer(function)(*args, **kwargs),
        )

    def _apply_core_op(self, op: Any, operands: Any, attrs: Any) -> Any:
        return self._core

    @property
    def _number(self) -> int:
        """Its number among the results of the call that made it."""
        return [id(y) for y in leaves(self._node.outputs)].index(id(self))

    def _spec(self) -> core.Spec:
        return self._kind

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<KerasTensor shape={self.shape}, dtype={self.dtype}, name={self.name}>"


@dataclass(eq=False)
class Node:
    """One call of a layer."""

    layer: Any
    args: Any
    kwargs: dict[str, Any]
    outputs: Any

    def __post_init__(self) -> None:
        self.inputs = symbols_in([self.args, self.kwargs])
        self.layer._record.nodes.append(self)
        for tensor in symbols_in(self.outputs):
            tensor._node = self
        name_assigned()
        expect_assignment(Labels())  # a name that repeats is numbered when the layers run


def alone(nest: Any) -> Any:
    """Keras gives a list of one tensor as that tensor."""
    return nest[0] if isinstance(nest, list | tuple) and len(nest) == 1 else nest


def symbols_in(nest: Any) -> list[KerasTensor]:
    return [x for x in leaves(nest) if isinstance(x, KerasTensor)]


@contextmanager
def aside() -> Iterator[None]:
    """What runs inside is no part of any trace, tape or view."""
    with outside_blocks(), tapes.emptied(), unobserved(), call_listeners.emptied():
        yield


def sketch(function: Callable[..., Any], *args: Any) -> Any:
    """What the function would return for KerasTensors in these nests, as new KerasTensors."""

    def stand_in(x: Any) -> Any:
        if not isinstance(x, KerasTensor):
            return x
        trace.tensors.add(tensor := core.Tensor.symbolic(x._kind, x.name, "input"))
        return _with_mask(wrap(tensor), stand_in(mask_of(x)))

    def symbol(y: Any) -> Any:
        if not isinstance(y, TensorLike):
            return y
        return _with_mask(KerasTensor(y.shape, y.dtype), symbol(mask_of(y)))

    with aside(), sketches.pushed(Trace(DIALECT)) as trace, trace:
        return map_structure(symbol, function(*map_structure(stand_in, args)))


def _with_mask(tensor: Any, mask: Any) -> Any:
    vars(tensor)["_keras_mask"] = mask
    return tensor


class Network:
    """The Nodes that lead from some KerasTensors to others."""

    def __init__(self, inputs: Any, outputs: Any) -> None:
        finish_naming()
        self.inputs, self.outputs = inputs, outputs
        if not all(x and all(isinstance(y, KerasTensor) for y in x) for x in self._ends()):
            raise UsageError(
                "A Model's inputs and outputs must all be KerasTensors.",
                "Start from keras.Input, and call each layer on the last result: Dense(3)(x).",
            )
        self.nodes: list[Node] = []  # each after those that it reads from
        self._given = {id(x) for x in leaves(inputs)}
        found = self._search()
        depths = dict.fromkeys([x._node.layer for x in leaves(inputs)], 0)
        below: dict[Node, int] = {}
        for node in reversed(self.nodes):
            depths[node.layer] = depth = max(below.get(node, 0), depths.get(node.layer, 0))
            for x in node.inputs:
                below[x._node] = max(below.get(x._node, 0), depth + 1)
        depths |= {node.layer: depth for node, depth in below.items() if not node.inputs}
        # Keras's order, by which a file numbers the layers: the furthest from the outputs first.
        self.layers = sorted(depths, key=lambda layer: (-depths[layer], found.get(layer, -1)))

    def _ends(self) -> list[list[Any]]:
        return [leaves(self.inputs), leaves(self.outputs)]

    def _search(self) -> dict[Any, int]:
        """Fill `nodes`, and number the layers as a search from the outputs meets them."""
        found: dict[Any, int] = {}
        seen: set[Node] = set()
        waiting = leaves(self.outputs)[::-1]
        while waiting:
            item = waiting.pop()
            if isinstance(item, Node):
                self.nodes.append(item)
            elif (node := item._node) not in seen:
                found.setdefault(node.layer, len(found))
                if id(item) in self._given:
                    continue
                if not node.inputs:
                    raise UsageError(
                        f"The outputs depend on the Input {item.name!r}, which is not in inputs.",
                        "List every Input. Check that no later line reuses the name of one.",
                    )
                seen.add(node)
                waiting += [node, *node.inputs[::-1]]
        return found

    def calls(self) -> dict[Any, list[Node]]:
        """For each layer, those of its calls that belong to this Network."""
        own = {*self.nodes, *(x._node for x in leaves(self.inputs))}
        return {layer: [n for n in layer._record.nodes if n in own] for layer in self.layers}

    def run(self, inputs: list[Any]) -> Any:
        values = {id(symbol): x for symbol, x in zip(leaves(self.inputs), inputs)}

        def value_of(x: Any) -> Any:
            return values[id(x)] if isinstance(x, KerasTensor) else x

        for node in self.nodes:
            args, kwargs = map_structure(value_of, (node.args, node.kwargs))
            for symbol, y in zip(leaves(node.outputs), leaves(node.layer(*args, **kwargs))):
                values[id(symbol)] = y
                if isinstance(symbol, KerasTensor):
                    name_like(y, symbol)
        return alone(map_structure(value_of, self.outputs))
