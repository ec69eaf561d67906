"""Measures the memory that tensors hold, by following each array until Python frees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import ref

import numpy as np

from teachflow.core.display import SavesItsView
from teachflow.core.errors import Shape
from teachflow.core.program import Node, next_serial
from teachflow.core.tensor import Tensor
from teachflow_kernels.arrays import Array

MOST_OPS = 10_000  # that a timeline keeps. The peak is that of all of them


@dataclass(slots=True)
class Lifetime:
    """One array. Times are numbers of ops, counted from 0."""

    name: str
    kind: str  # "parameter", "optimizer state", "activation" or "gradient"
    shape: Shape
    bytes: int
    born: int
    last_used: int
    last_held: int | None = None  # None if it outlived the timeline


class Timeline(SavesItsView):
    """The life of each array that the ops read or made. It keeps none of them alive."""

    def __init__(self) -> None:
        self.ops: list[tuple[str, str]] = []  # the name and the phase of each
        self.lifetimes: list[Lifetime] = []
        self.op_count = self.peak_bytes = self._held_bytes = 0
        self._alive: dict[int, tuple[Lifetime, ref[Any]]] = {}
        self._fed: list[int] = []
        self._started = next_serial()
        self._variables: set[int] = set()  # those from before the start that have been met

    def saw(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        for tensor, array in zip(node.inputs, inputs):
            self._note(tensor, array, node, is_input=True)
        for tensor, array in zip(node.outputs, outputs):
            self._note(tensor, array, node, is_input=False)
        self.peak_bytes = max(self.peak_bytes, self._held_bytes)
        if self.op_count < MOST_OPS:
            self.ops.append((node.operator.name, node.operator.phase))
        self.op_count += 1

    def release_feed(self) -> None:
        """After a run, what it was fed is the user's array again, and no tensor's."""
        while self._fed:
            self._release(self._fed.pop())

    def stop(self) -> None:
        self._alive.clear()
        self._held_bytes = 0

    def _note(self, tensor: Tensor, array: Array, node: Node, is_input: bool) -> None:
        owner, now = owner_of(array), self.op_count
        if isinstance(owner, np.generic) or not hasattr(owner, "nbytes"):
            return  # a single number, or a list whose arrays were noted when they were made
        if known := self._alive.get(key := id(owner)):
            known[0].last_used = now
            if tensor.gradient_of is not None:  # an eager gradient is named after it is made
                known[0].name = tensor.label
            return
        size = min(array.nbytes, owner.nbytes) if is_input else owner.nbytes  # a batch of a table
        name = tensor.label or ("input" if is_input else node.operator.name)
        life = Lifetime(name, _kind(tensor, node, is_input), array.shape, size, now, now)
        serial = tensor.variable.serial if tensor.variable is not None else self._started
        if is_input and serial < self._started and serial not in self._variables:
            self._variables.add(serial)
            life.born = 0  # it has been there all along, so at the peak too
            self.peak_bytes += size
        self._alive[key] = life, ref(owner, partial(self._release, key))
        self._held_bytes += size
        self._fed += [key] if tensor.role == "input" else []
        if life.born < MOST_OPS:
            self.lifetimes.append(life)

    def _release(self, key: int, dead: object = None) -> None:
        if known := self._alive.pop(key, None):
            known[0].last_held = max(self.op_count - 1, known[0].last_used)
            self._held_bytes -= known[0].bytes

    def __repr__(self) -> str:
        return f"<Timeline of {self.op_count:,} ops, with a peak of {self.peak_bytes:,} bytes>"


def _kind(tensor: Tensor, node: Node, is_input: bool) -> str:
    """A model's buffers count as parameters, and its input as an activation."""
    operator = node.operator
    if is_input:
        if tensor.variable is None or not tensor.variable.persistent:
            return "activation"
        is_state = operator.phase == "update" and not tensor.variable.trainable
        return "optimizer state" if is_state else "parameter"
    if operator.phase == "update" and operator.name not in ("clip", "weight_decay"):
        return "parameter" if tensor is node.outputs[0] else "optimizer state"
    is_forward = operator.phase == "forward" or operator.name.endswith("_again")
    return "activation" if is_forward else "gradient"


def owner_of(array: Array) -> Any:
    """The array whose memory this one is a view of, or else itself."""
    owner = array
    while (array := getattr(array, "base", None)) is not None:
        owner = array if hasattr(array, "dtype") else owner
    return owner
