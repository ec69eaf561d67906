"""tf.Variable: a wrapper around a core Variable, which ops read afresh each time."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NoReturn

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import UsageError
from teachflow.core.grouping import within
from teachflow.core.mode import Stack
from teachflow.core.place import current_place, placed
from teachflow.core.plan import Plan
from teachflow.core.program import Block, current_block, open_blocks
from teachflow.core.pruning import needed_for
from teachflow.core.session import unique_name
from teachflow.core.watch import observers
from teachflow.dialects.taped import Taped
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._scopes import scoped
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._tensor import (
    Function,
    Tensor,
    TensorLike,
    convert_to_tensor,
    numbers,
    operation,
    unwrap,
    wrap,
)
from teachflow.dialects.tensorflow.dtypes import DType, as_dtype
from teachflow.dialects.tensorflow.errors import StateError, invalid
from teachflow.graphs.trace import Trace
from teachflow.ops import selecting
from teachflow_kernels.arrays import Array

# How tf.function learns of new variables.
on_creation: Stack[Callable[[Variable], object]] = Stack("on_creation")


class Cell(Taped):
    """The core Variable inside."""

    owner: Variable


def _update(method: Function, title: str = "") -> Function:
    """An operation that, on a trainable variable, the views show as an update."""
    plain = operation(method, title)

    @functools.wraps(plain)
    def call(self: Variable, *args: Any, **kwargs: Any) -> Any:
        if (observers() or open_blocks.get()) and self.trainable:
            with within(phase="update"):
                return plain(self, *args, **kwargs)
        return plain(self, *args, **kwargs)

    return call


class Variable(TensorLike):
    """A value that lasts, and that `assign`, `assign_add` and `assign_sub` change."""

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        dtype: Any = None,
        shape: Any = None,
    ) -> None:
        if initial_value is None:
            raise UsageError("A variable needs an initial value.", "Write tf.Variable(0.0).")
        if trainable is None:
            trainable = initial_value.trainable if isinstance(initial_value, Variable) else True
        value = initial_value() if callable(initial_value) else initial_value
        start = _computed_now(convert_to_tensor(value, dtype)._core, current_block())
        self._shape = TensorShape(start.shape if shape is None else shape)  # it may have gaps
        self._shape.assert_is_compatible_with(start.shape)
        self.name = f"{scoped(name or 'Variable')}:0"
        self._cell = Cell(
            name or unique_name("Variable"),
            core.Spec(tuple(self._shape or start.shape), start.dtype),
        )
        self._cell.trainable, self._cell.owner = bool(trainable), self
        self._cell.is_named = bool(name)
        self._cell.store(start)
        for callback in on_creation.get():
            callback(self)

    @property
    def _core(self) -> core.Tensor:  # type: ignore[override]
        return self._cell.read()

    @property
    def trainable(self) -> bool:
        return self._cell.trainable

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return as_dtype(self._cell.dtype)

    def read_value(self) -> Tensor:
        """The present value, as a tensor."""
        return wrap(self._core)

    value = read_value

    @_update
    def assign(self, value: Any, use_locking: Any = None, read_value: bool = True) -> Any:
        """Take a new value of the same shape and dtype."""
        return self._take(self._fitting(value), read_value)

    @_update
    def assign_add(self, delta: Any, use_locking: Any = None, read_value: bool = True) -> Any:
        return self._take(ops.add.of_two(self._core, self._fitting(delta, invalid)), read_value)

    @_update
    def assign_sub(self, delta: Any, use_locking: Any = None, read_value: bool = True) -> Any:
        return self._take(
            ops.subtract.of_two(self._core, self._fitting(delta, invalid)), read_value
        )

    def _take(self, new: core.Tensor, read_value: bool = True) -> Variable | None:
        if open_blocks.get() or (observers() and new.shape == self._core.shape):
            self._cell.assign(new)
        else:  # with no node to add and nobody to tell, the op `assign` would only cost time
            self._cell.store(new.array)
            if self._shape._dims is None:
                self._cell.shape = new.shape
        return _Assigned(self) if read_value else None

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        vars(part)["assign"] = functools.partial(_assign_part, self, key)
        return part

    def _fitting(self, value: Any, refusal: Callable[..., Exception] = UsageError) -> core.Tensor:
        cell = self._cell
        new = unwrap(value, cell.dtype)
        if new.dtype != cell.dtype:
            raise UsageError(
                f"{self.name!r} is {self.dtype.name}, but the value is {as_dtype(new.dtype).name}.",
                "A variable keeps its dtype: convert the value with tf.cast.",
            )
        if new.shape != cell.shape and not self.shape.is_compatible_with(new.shape):
            raise refusal(
                f"{self.name!r} has shape {self.shape}, but the value has shape {new.shape}.",
                "A variable keeps its shape. For another shape, make a new variable.",
            )
        return new

    def __iadd__(self, other: Any) -> NoReturn:
        raise StateError(
            "`variable += x` would replace the variable with a plain tensor.",
            "Write variable.assign_add(x), assign_sub(x) or assign(new_value).",
        )

    __isub__ = __imul__ = __itruediv__ = __ipow__ = __iadd__

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Variable", name)

    def _describe_(self) -> Any:
        return self._cell.value

    def __repr__(self) -> str:
        facts = f"'{self.name}' shape={self.shape} dtype={self.dtype.name}"
        value = "" if current_block() else f", numpy={numbers(self, repr)}"
        return f"<tf.Variable {facts}{value}>"


class _Assigned(Variable):
    """What `assign` returns: the same variable, under the name that TensorFlow prints."""

    def __init__(self, variable: Variable) -> None:
        self.name, self._cell, self._shape = "UnreadVariable", variable._cell, variable._shape


def _replace_part(variable: Variable, key: Any, value: Any) -> Variable | None:
    """`variable[key].assign(value)`: the same key, on the elements' numbers, says where to put."""
    if not variable.shape.is_fully_defined():
        raise UsageError("teachflow assigns to parts only of variables whose shape is fixed.")
    old = variable._core
    places = unwrap(wrap(selecting.numbered(old))[key])
    return variable._take(selecting.assigned(old, places, unwrap(value, old.dtype)))


_assign_part = _update(_replace_part, "assign")


def _computed_now(tensor: core.Tensor, block: Block | None) -> Array:
    """A variable that is made in a trace gets its first value at once, and not on each call."""
    if block is None or tensor.array is not None:
        return tensor.array
    nodes = needed_for([tensor], block.nodes)
    made = {output for node in nodes for output in node.outputs}
    read = [x for x in {tensor, *(x for n in nodes for x in n.inputs)} - made if x.array is None]

    def value_of(x: core.Tensor) -> Array:
        if x.variable is not None and x.variable.persistent:
            return x.variable.load()
        given = block.examples.get(x, x) if isinstance(block, Trace) else x
        if given.array is None and block.parent is None:
            raise UsageError(
                "This variable's initial value depends on a tensor that has no value yet.",
                "Create the variable outside the function, or from the tensor's shape alone.",
            )
        return _computed_now(given, block.parent)

    arrays = [placed(value_of(x)) for x in read]
    return Plan(nodes, read, [tensor], current_place().xp).run(arrays)[0]
