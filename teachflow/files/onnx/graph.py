"""An ONNX graph while it grows: a list of nodes, joined by the names of values."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from teachflow.core.errors import Shape
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow_kernels.arrays import host_copy

# A tensor of ours, the name of a value that a rule has added, an array, or a list of sizes or axes.
Value = Tensor | str | np.ndarray[Any, Any] | np.generic | Sequence[int]
Rule = Callable[..., Value | list[Value] | list[str]]
Checked = TypeVar("Checked", Tensor, str)


class Untranslatable(Exception):
    """ONNX has the op, but not used in this way. It holds the way, and a fix."""


class Operation(NamedTuple):
    kind: str
    inputs: list[str]
    outputs: list[str]
    attrs: dict[str, Any]
    origin: Node | None
    note: str = ""  # added to its name, which a runtime's errors quote


class Graph:
    def __init__(
        self, inputs: Iterable[Tensor], weights: Mapping[Tensor, Any], reserved: Iterable[str]
    ) -> None:
        self.operations: list[Operation] = []
        self.constants: dict[str, Any] = {}
        self._names = {x: x.name for x in inputs}
        self._arrays = dict(weights)  # the values that are the same on every run
        self._makers: dict[Tensor, Node] = {}  # of the other tensors that depend on no input
        self._stored: dict[tuple[Any, ...], str] = {}
        self._taken = {*self._names.values(), *reserved}
        self._counts: Counter[str] = Counter()
        self._node: Node | None = None

    def translate(self, node: Node, rule: Rule) -> None:
        self._node = node
        result = rule(self, *node.inputs, **node.attrs)
        values: Sequence[Value] = result if isinstance(result, list) else [result]
        self._names.update(zip(node.outputs, map(self._name, values), strict=True))
        if all(map(self.is_fixed, node.inputs)):
            self._makers.update(dict.fromkeys(node.outputs, node))

    def add(self, kind: str, *inputs: Value, **attrs: Any) -> str:
        """Append one ONNX operator, and return the name of its result."""
        return self.add_many(1, kind, *inputs, **attrs)[0]

    def add_many(self, count: int, kind: str, *inputs: Value, **attrs: Any) -> list[str]:
        names = list(map(self._name, inputs))
        outputs = [self._new_name(kind.lower()) for _ in range(count)]
        self.operations.append(Operation(kind, names, outputs, attrs, self._node))
        return outputs

    def cast(self, x: Value, dtype: Any) -> str:
        if isinstance(x, Tensor) and x.dtype == dtype:
            return self._name(x)
        return self.add("Cast", x, to=np.dtype(dtype))

    def tensor(self, value: Value, shape: Shape, dtype: Any) -> Tensor:
        """A value with its shape and dtype, so that another rule can take it."""
        tensor = Tensor.symbolic(Spec(shape, np.dtype(dtype)), "")
        self._names[tensor] = self._name(value)
        return tensor

    def failing_if(self, wrong: Value, x: Checked, why: str) -> Checked:
        """`x`, in a run that fails if any of `wrong` is true, where teachflow would refuse.

        ONNX cannot raise an error, but it can look past the end of a list.
        """
        count = self.add("ReduceSum", self.cast(wrong, "int64"), keepdims=0)
        zero = self.add("Gather", [0], count)
        note = f": {self._node and self._node.op.name} {why}"
        self.operations[-1] = self.operations[-1]._replace(note=note)
        same = self.add("Reshape", x, self.add("Add", self.add("Shape", x), zero), allowzero=1)
        return self.tensor(same, *x.spec) if isinstance(x, Tensor) else same

    def constant(self, array: Any, stem: str = "") -> str:
        """Store an array in the file: only once, however often a loop was unrolled around it."""
        array = np.asarray(array)
        key = (stem, array.dtype, array.shape, array.tobytes())
        if key not in self._stored:
            self._stored[key] = name = self._new_name(stem or "constant")
            self.constants[name] = array
        return self._stored[key]

    def is_fixed(self, x: Tensor) -> bool:
        return x.array is not None or x in self._arrays or x in self._makers

    def value_of(self, x: Tensor) -> Any:
        """The array of a tensor that `is_fixed`."""
        if x not in self._arrays and x in self._makers:
            node = self._makers[x]
            arrays = node.op.run_checked(list(map(self.value_of, node.inputs)), node.attrs, np)
            self._arrays.update(zip(node.outputs, arrays))
        return host_copy(self._arrays.get(x, x.array))

    def finish(self, outputs: Mapping[str, Tensor]) -> None:
        """Name the outputs, and drop what they do not need, such as a quantized weight's floats."""
        for name, tensor in outputs.items():
            self.operations.append(Operation("Identity", [self._name(tensor)], [name], {}, None))
        wanted, kept = set(outputs), []
        for operation in reversed(self.operations):
            if not wanted.isdisjoint(operation.outputs):
                wanted.update(operation.inputs)
                kept.append(operation)
        self.operations = kept[::-1]
        self.constants = {name: array for name, array in self.constants.items() if name in wanted}

    def _name(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if not isinstance(value, Tensor):
            is_array = isinstance(value, np.ndarray | np.generic)
            return self.constant(value if is_array else np.array(value, "int64"))
        if value not in self._names:
            stem = "" if value.role == "literal" else value.name
            self._names[value] = self.constant(self.value_of(value), stem)
        return self._names[value]

    def _new_name(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            self._counts[stem] += 1
            name = f"{stem}_{self._counts[stem]}"
        self._taken.add(name)
        return name


def number(value: float, like: Tensor) -> Any:
    """ONNX promotes no dtypes either, so a number must have that of the tensor beside it."""
    return np.array(value, like.dtype)


def in_float32(rule: Rule) -> Rule:
    """The rule, with float32 for the steps in between if its inputs are float16."""

    def translate(graph: Graph, *inputs: Tensor, **attrs: Any) -> Any:
        if inputs[0].dtype != np.float16:
            return rule(graph, *inputs, **attrs)
        wide = [
            x if x.dtype == bool else graph.tensor(graph.cast(x, "float32"), x.shape, "float32")
            for x in inputs
        ]
        result: Any = rule(graph, *wide, **attrs)
        return graph.cast(result, "float16")

    return translate


def unchanged(graph: Graph, x: Tensor) -> Value:
    return x
