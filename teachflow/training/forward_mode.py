"""Forward mode: `jvp` computes each value's tangent right after the value, and keeps no history.

>>> jvp(lambda x: x**2, [3.0], [1.0])
(Tensor(9., dtype=float32), Tensor(6., dtype=float32))
"""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import ref

from teachflow.core.autodiff import flat, is_differentiable
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.grouping import operator, within
from teachflow.core.literals import as_tensor, as_tensors, is_tensor
from teachflow.core.mode import differentiations
from teachflow.core.program import Node, current_block
from teachflow.core.tape import Tape, tapes
from teachflow.core.tensor import Tensor
from teachflow.graphs.nests import map_structure
from teachflow.ops.creation import zeros_like
from teachflow.ops.functions import cast
from teachflow.ops.shapes import fits
from teachflow.ops.tangents import tangent_rule
from teachflow.training.backpropagation import stand_in


def jvp(f: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    """`f(*primals)`, and how fast it moves when each primal moves as fast as its tangent says.

    That is the product of the Jacobian with a vector. An op with no forward rule is refused.
    """
    are_lists = isinstance(primals, list | tuple) and isinstance(tangents, list | tuple)
    if not callable(f) or not are_lists or len(primals) != len(tangents):
        raise WrongTypeError(
            "jvp takes a function, a list of its arguments, and a list with a tangent for each.",
            "Write jvp(f, [x], [v]).",
        )
    moving = _Tangents()
    sources = [stand_in(as_tensor(x)) for x in primals]
    for source, tangent in zip(sources, tangents):
        moving.set(source, _checked(*as_tensors([source, tangent])))
    try:
        with tapes.pushed(moving), differentiations.pushed(moving.watches):
            value = f(*sources)
        return value, map_structure(moving.of_result, value)
    finally:
        moving.clear()


class _Tangents(Tape):
    """It is told of each op, as a tape is. But it applies the op's rule at once, and forgets it."""

    def __init__(self) -> None:
        super().__init__(watches_trainable=False)
        self._outer = tapes.get()  # a jvp or a tape around this one differentiates the tangents too
        self._tangents: dict[int, tuple[Tensor, object]] = {}

    def set(self, value: Tensor, tangent: Tensor) -> None:
        """The tangent is freed with its value."""
        key, tangents = id(value), self._tangents
        tangents[key] = tangent, ref(value, lambda _: tangents.pop(key, None))

    def get(self, value: Tensor) -> Tensor | None:
        return self._tangents[id(value)][0] if self.watches(value) else None

    def clear(self) -> None:
        self._tangents.clear()

    def watches(self, tensor: Tensor) -> bool:
        return id(tensor) in self._tangents and not tensor.stop_gradient

    def record(self, node: Node) -> None:
        given = [self.get(x) for x in node.data_inputs]
        if all(tangent is None for tangent in given) or current_block() is not self.block:
            return
        if node.op.gradient is flat or not any(map(is_differentiable, node.outputs)):
            return
        if (rule := tangent_rule(node.op)) is None:
            raise UsageError(
                f"jvp has no forward rule for {node.op.name}.",
                "Write it with elementwise ops, sums and matrix products, or use grad.",
            )
        name = f"{node.operator.name}_tangent"
        with tapes.holding(self._outer), within(operator=None), operator(name):
            for value, tangent in zip(node.outputs, rule(node, given)):
                self.set(value, tangent)

    def of_result(self, result: Any) -> Tensor:
        if not is_tensor(result):
            raise WrongTypeError(
                f"jvp needs a function that returns tensors, not {type(result).__name__}.",
                "Compute the result with teachflow's ops.",
            )
        tangent = self.get(value := as_tensor(result))
        return zeros_like(value) if tangent is None else tangent


def _checked(primal: Tensor, tangent: Tensor) -> Tensor:
    if primal.dtype.kind != "f":
        raise WrongTypeError(f"Only floats have tangents, not {primal.dtype}.", "Write 3.0 for 3.")
    if not fits(tangent, primal.shape):
        raise ShapeError(
            f"A tangent of shape {shape_text(tangent.shape)} belongs to an argument of shape "
            f"{shape_text(primal.shape)}.",
            "Give a tangent the shape of its argument.",
        )
    return tangent if tangent.dtype == primal.dtype else cast(tangent, primal.dtype)
