"""The inside of a loop or a branch: a Block that can be called like a function.

Whatever it reads from outside is an argument. If a backward pass needs some of its values, each
call leaves them on a Tape, and a second Body computes the gradient from that.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cache
from typing import Any

from teachflow.core.autodiff import backward, is_patches
from teachflow.core.errors import ShapeError, TeachflowError, UsageError, shape_text
from teachflow.core.grouping import within
from teachflow.core.naming import name_like
from teachflow.core.plan import Plan
from teachflow.core.program import Block, Node, current_block
from teachflow.core.tape import tapes
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.creation import or_zeros, zeros_like
from teachflow.ops.patches import no_patches
from teachflow.ops.shapes import Shaped, differ, require
from teachflow_kernels.arrays import Array, ArrayModule, Opaque

Saved = dict[Tensor, Array]


class Tape(Opaque, list[Saved]):
    """What each call of a Body left for the backward pass."""


TAPE = Spec(Tape.shape, Tape.dtype)
DISPATCH = object()  # in place of an array module: work on Tensors, and apply each op to them


class Body(Block):
    def __init__(self, parent: Block, title: str) -> None:
        super().__init__(parent)
        self.title = title
        self.inputs: list[Tensor] = []  # as it knows them inside
        self.arguments: list[Tensor] = []  # the same values, as its parent knows them
        self.outputs: list[Tensor] = []
        self.saved: list[Tensor] = []
        self.taped = False  # whether a backward pass will come

    @contextmanager
    def building(self) -> Iterator[None]:
        with self, within(operator=None):
            yield

    def use(self, tensor: Tensor) -> None:
        super().use(tensor)
        watched = tensor.tracked or any(tape.watches(tensor) for tape in tapes.get())
        if watched and tensor not in self.tensors:  # a constant whose gradient may be wanted
            self.tensors.add(tensor)
            self.captures.append(tensor)

    def close(self, outputs: Sequence[Tensor], first: Iterable[Tensor] = ()) -> None:
        """Settle what goes out and what comes in, with the inputs `first` at the front."""
        assert self.parent is not None
        for output in outputs:
            self.use(output)
        self.outputs = list(outputs)
        self.inputs = list(dict.fromkeys([*first, *self.reads.values(), *self.captures]))
        outside = {inside: self.parent.read(variable) for variable, inside in self.reads.items()}
        self.arguments = [outside.get(tensor, tensor) for tensor in self.inputs]

    def call(self, arguments: Sequence[Array], xp: ArrayModule) -> tuple[list[Array], Saved]:
        if xp is DISPATCH:
            values = dict(zip(self.inputs, arguments))
            replay(self.nodes, values)
            outputs = [values.get(tensor, tensor) for tensor in self.outputs]
            return outputs, {tensor: values.get(tensor, tensor) for tensor in self.saved}
        if xp not in self.plans:
            self.plans[xp] = Plan(self.nodes, self.inputs, self.outputs + self.saved, xp)
        results, count = self.plans[xp].run(arguments), len(self.outputs)
        return results[:count], dict(zip(self.saved, results[count:]))

    def gradient(
        self, outputs: Sequence[Tensor], inputs: Sequence[Tensor], carried: int = 0
    ) -> Body:
        """A Body from the gradients of these outputs, and saved values, to those of the inputs.

        Those after the `carried` inputs may be patches, which cost no more than was picked.
        """
        body = Body(self, f"gradient of {self.title}")
        seeds = [Tensor.symbolic(output.spec, f"{output.label}@GRAD") for output in outputs]
        body.tensors.update(seeds)
        with body.building():
            fixed = {x for x in inputs[carried:] if x.dtype.kind == "f"}
            found = backward(self.nodes, zip(outputs, seeds), inputs, as_patches=fixed)
            found |= {x: no_patches() for x in inputs if x in fixed and x not in found}
            body.close(or_zeros([found.get(x) for x in inputs], inputs), first=seeds)
        self.taped = True
        self.saved = list(dict.fromkeys(self.saved + body.captures))
        self.plans.clear()
        return body

    def call_gradient(self, seeds: Sequence[Array], saved: Saved, xp: ArrayModule) -> list[Array]:
        return self.call([*seeds, *(saved[tensor] for tensor in self.captures)], xp)[0]


def replay(nodes: Sequence[Node], values: dict[Tensor, Any]) -> None:
    """Apply the nodes' ops again, to the tensors that `values` has in place of their inputs."""
    again = cache(copy)  # each operator keeps its name and its line, but is a new one
    for node in nodes:
        inputs = [values.get(tensor, tensor) for tensor in node.inputs]
        if node.blocks and current_block() is None:
            # Take the turns, or the branch, op by op. Each op then answers for its own gradient.
            values.update(zip(node.outputs, node.op.kernel(*inputs, **node.attrs, xp=DISPATCH)))
            continue
        try:
            with within(operator=again(node.operator)):
                outputs = node.op.apply(*inputs, **node.attrs)
        except TeachflowError as error:
            error.written_at = node.operator.source
            raise
        for old, new in zip(node.outputs, outputs):
            values[old], new.stop_gradient = new, old.stop_gradient
            new.gradient_of = old.gradient_of
            name_like(new, old)


def zero_gradients(gradients: Sequence[Tensor], tensors: Sequence[Tensor]) -> list[Tensor]:
    """For each tensor a gradient of zero, of the same kind as the one that a Body gives for it."""
    return [no_patches() if is_patches(g, x) else zeros_like(x) for g, x in zip(gradients, tensors)]


def check_condition(condition: Shaped) -> None:
    require("b", condition)
    if any(differ(size, 1) for size in condition.shape):
        raise ShapeError(
            f"a condition is one true or false, but this has shape {shape_text(condition.shape)}.",
            "Compare single numbers: reduce the tensor first.",
        )


def either(a: Tensor, b: Tensor, what: str) -> Spec:
    """What is known of a value that may turn out to be `a` or `b`."""
    if a.dtype != b.dtype or a.ndim != b.ndim:
        raise UsageError(
            f"{what} is {a.dtype}{shape_text(a.shape)} one time and "
            f"{b.dtype}{shape_text(b.shape)} another.",
            "Keep its dtype and its number of axes the same.",
        )
    return Spec(tuple(m if m == n else None for m, n in zip(a.shape, b.shape)), a.dtype)
