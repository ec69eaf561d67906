"""Shows a student's own graph and training in teachflow's views.

It reads only `.data`, `.grad`, `.op` and `.inputs`, so any class with those four will do. The
graph is told to a Recording as if teachflow had run it, with the student's numbers and lines.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.grouping import Operator
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.source import Source, user_source
from teachflow.core.tensor import OPS, Tensor
from teachflow.notebook.projects.autodiff import topological_order
from teachflow.notebook.projects.gradient_check import (
    WrongGradient,
    compare_with_slopes,
    input_gradients,
)
from teachflow.ops.creation import seed_gradient
from teachflow.ops.custom import define_op
from teachflow.views.graph import Graph
from teachflow.views.show import View, show
from teachflow.watching.recording import Failure, Recording
from teachflow_widgets.graph.draw import draw_graph
from teachflow_widgets.translation import tr

MOST_OPS = 300
_EXPLAINED = {"Add", "Subtract", "Multiply", "Divide", "MatMul", "ReLU"}  # number by number


def report_loss(loss: Any) -> None:
    """Add the loss of one training step to the curve, inside `with flow.live():`."""
    _require_tensor(loss)
    seed_gradient(Tensor.holding(np.asarray(loss.data)))


def draw(result: Any, names: Mapping[str, Any] | None = None) -> View:
    """The graph that made this tensor. Tensors go by `names`, or by the caller's variables."""
    replay = _Replay(result, {**sys._getframe(1).f_locals, **(names or {})})
    return View(draw_graph(Graph(replay.recording.scenes[0].nodes).ops))


def step_through(loss: Any, names: Mapping[str, Any] | None = None) -> View:
    """The stepper for the graph that made this tensor. Tensors are named as in `draw`.

    After `backward(loss)` it has the gradients too, and stops at the first one that is wrong.
    """
    replay = _Replay(loss, {**sys._getframe(1).f_locals, **(names or {})})
    recording = replay.recording
    if loss.grad is not None:
        try:
            replay.backward()
            print(tr("Every gradient agrees with the numerical gradient."))
        except WrongGradient as wrong:
            message = str(wrong).replace("`", "")
            recording.failure = Failure(message, recording.scenes[0], recording.events[-1])
            print(tr("The stepper opens at the first wrong gradient."), message, sep="\n")
    return show(recording)


class _Replay:
    """Gives each of the student's tensors a twin, which is one of teachflow's."""

    def __init__(self, result: Any, variables: Mapping[str, Any]) -> None:
        _require_tensor(result)
        self.order = topological_order(result)
        if not 0 < (count := sum(t.op is not None for t in self.order)) <= MOST_OPS:
            raise UsageError(f"A view takes 1 to {MOST_OPS} ops, and this graph has {count:,}.")
        self.recording = Recording(max_bytes=sys.maxsize)
        self.twins: dict[Any, Tensor] = {}
        self.operators: dict[Any, Operator] = {}
        self.uses = Counter(x for tensor in self.order for x in tensor.inputs)
        self.paths: dict[Any, list[Tensor]] = defaultdict(list)  # a gradient from each use
        names = {id(value): name for name, value in variables.items() if name[:1] != "_"}
        for tensor in self.order:
            twin = self.twins[tensor] = _twin(tensor.data, names.get(id(tensor), ""))
            if tensor.op is not None:
                twin.name = twin.name or f"{type(tensor.op).__name__.lower()}_{len(self.operators)}"
                self._forward(tensor)
            elif twin.name:
                twin.role = "parameter"
            elif twin.shape:  # an array that `apply` made a tensor of
                twin.role, twin.name = "constant", names.get(id(tensor.data), "")
            else:
                twin.role, twin.name = "literal", f"{tensor.data:g}"

    def _forward(self, tensor: Any) -> None:
        name, op = type(tensor.op).__name__, tensor.op
        arrays = [x.data for x in tensor.inputs]
        if not _close(op.forward(*map(np.array, arrays)), tensor.data):
            raise UsageError(
                f"The inputs of {name} have changed since it ran, or it is random.",
                "Compute the loss again, and show it before you update the parameters.",
            )
        is_ours = name in _EXPLAINED and _close(OPS[name.lower()].kernel(*arrays), tensor.data)
        ours = OPS[name.lower()] if is_ours else define_op(name, op.forward)
        operator = self.operators[tensor] = Operator(name, "forward", "", _last_line(op.forward))
        self._ran(ours, operator, [self.twins[x] for x in tensor.inputs], [self.twins[tensor]])

    def backward(self) -> None:
        """Replay each rule on the student's own gradients. Constants get none."""
        loss = self.order[-1]
        gradients = {loss: self._gradient(loss, loss.grad)}
        operator = Operator("seed_gradient", "backward", "", user_source())
        self._ran(seed_gradient, operator, [self.twins[loss]], [gradients[loss]])
        if not _close(loss.grad, np.ones_like(loss.data)):
            raise WrongGradient(tr("`backward` must start with a gradient of 1 for the loss."))
        for tensor in reversed(self.operators):
            self._rule(tensor, gradients[tensor])
            for x in dict.fromkeys(tensor.inputs):
                if len(self.paths[x]) == self.uses[x]:
                    gradients[x] = self._total(x)

    def _rule(self, tensor: Any, g: Tensor) -> None:
        """Replay one op's `backward`, and add what it gives to the paths of its inputs."""
        op, forward, arrays = tensor.op, self.operators[tensor], [x.data for x in tensor.inputs]
        name = f"{forward.name}_grad"
        operator = Operator(name, "backward", "", _last_line(op.backward), forward)
        inputs = [g, *(self.twins[t] for t in (tensor, *tensor.inputs))]
        try:
            given = input_gradients(op, g.array, tensor.data, arrays)
        except WrongGradient:
            self._ran(define_op(name, op.backward), operator, inputs, [])
            raise
        shown = {}
        for number, x in enumerate(tensor.inputs):
            if self.twins[x].role in ("parameter", "result"):
                suffix = f":{len(self.paths[x]) + 1}" if self.uses[x] > 1 else ""
                shown[number] = self._gradient(x, given[number], suffix)
                self.paths[x].append(shown[number])
        if shown:
            formula = "\n".join(
                tr("item {number} of {op}.backward", number=number, op=forward.name)
                for number in shown
            )
            rule = define_op(name, op.backward, formula=formula)
            self._ran(rule, operator, inputs, list(shown.values()))
        for number in shown:
            label = self.twins[tensor.inputs[number]].name
            compare_with_slopes(op, g.array, arrays, number, given[number], label)

    def _total(self, tensor: Any) -> Tensor:
        """The student's `.grad`, which must be the sum of the paths."""
        paths, name = self.paths[tensor], self.twins[tensor].name
        is_right = tensor.grad is not None and _close(tensor.grad, sum(p.array for p in paths))
        if is_right and len(paths) == 1:
            return paths[0]
        label = f"{name}@GRAD" if is_right else f"{name}.grad"
        total = [] if tensor.grad is None else [_twin(tensor.grad, label)]
        formula = " + ".join(f"{{{i}}}" for i in range(len(paths)))
        operator = Operator("sum", "backward", "", user_source())
        self._ran(define_op("total", sum, formula=formula), operator, paths, total)
        if not is_right:
            raise WrongGradient(
                tr(
                    "The rules are right so far, but `{name}.grad` is not the sum of what they "
                    "give it. Look at your `backward`, and at the functions that it calls.",
                    name=name,
                )
            )
        return total[0]

    def _gradient(self, of: Any, array: Any, suffix: str = "") -> Tensor:
        return _twin(array, f"{self.twins[of].name}@GRAD{suffix}")

    def _ran(self, op: Op, operator: Operator, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        node = Node(op, inputs, outputs, {}, operator)
        self.recording.ran(node, [x.array for x in inputs], [y.array for y in outputs])


def _twin(array: Any, name: str) -> Tensor:
    twin = Tensor.holding(np.array(array, float))
    twin.name = name
    return twin


def _close(array: Any, other: Any) -> bool:
    scale = np.abs(np.nan_to_num(other, posinf=0, neginf=0)).max(initial=0)
    same_shape = np.shape(array) == np.shape(other)
    return same_shape and np.allclose(array, other, 1e-6, 1e-9 * scale + 1e-14, equal_nan=True)


def _last_line(method: Callable[..., Any]) -> Source:
    """Where it returns its result."""
    code = method.__code__
    return Source(code.co_filename, max(line for *_, line in code.co_lines() if line))


def _require_tensor(thing: Any) -> None:
    if not all(hasattr(thing, name) for name in ("data", "grad", "op", "inputs")):
        raise WrongTypeError(
            f"This needs a Tensor of your own framework, not a {type(thing).__name__}.",
            "Give it the tensor itself, such as loss, and not loss.data.",
        )
