"""What is a Tensor? A shape, a dtype and, outside a Program, an array that never changes.

    >>> (Tensor([1.0, 2.0]) * 3).numpy()
    array([3., 6.], dtype=float32)

Inside a Program a Tensor has no array: it stands for one that a run will compute.
Read `op.py` next.
"""

from __future__ import annotations

import sys
from copy import deepcopy
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from teachflow.core.conversions import NumPyAware, refuse_copy
from teachflow.core.errors import NoValueError, Shape, UsageError, WrongTypeError, shape_text
from teachflow.core.habits import refusing_habits
from teachflow.core.methods import Methods
from teachflow.core.mode import differentiations, keeps_history
from teachflow.core.naming import Nameable, label_now
from teachflow.core.notation import Notation
from teachflow.core.place import placed
from teachflow.core.source import is_ours
from teachflow_kernels.arrays import Array, host_copy

if TYPE_CHECKING:
    from teachflow.core.history import History
    from teachflow.core.op import Op
    from teachflow.core.variable import Variable

_new = object.__new__

# Every op enters itself here, which lets `x + y` find `add` although ops are built on tensors.
OPS: dict[str, Op] = {}

# A literal is a plain number in an expression, as in `x * 2`. A result comes out of an op.
Role = Literal["input", "parameter", "state", "constant", "literal", "result"]


class Spec(NamedTuple):
    """All that is known of a value before it is computed."""

    shape: Shape
    dtype: np.dtype[Any]


class Operand(Notation["Tensor"], Methods, NumPyAware, Nameable):
    """Whatever an op can be applied to: a Tensor, or a Variable that stands for one."""

    _ops = OPS

    def read(self) -> Tensor:
        """The value at this point of the program."""
        raise NotImplementedError

    def numpy(self) -> Any:
        """A copy of the value, as a NumPy array."""
        raise NotImplementedError

    @property
    def spec(self) -> Spec:
        return Spec(self.shape, self.dtype)

    def _spec(self) -> Spec:
        return self.spec

    def __len__(self) -> int:
        return self._length()

    def _is_differentiated(self) -> bool:
        """Whether it depends on the argument of a `grad` that is under way."""
        return any(reaches(self.read()) for reaches in differentiations.get())

    def item(self) -> Any:
        """The value of a tensor with one element, as a Python number."""
        return self._item()

    def tolist(self) -> Any:
        """The value as nested lists of Python numbers."""
        return self.numpy().tolist()

    def __round__(self, digits: int | None = None) -> Any:
        """One number that is at hand becomes Python's, to be printed."""
        x = self.read()
        return x.round(digits or 0) if x.shape or x.array is None else round(x.item(), digits)


class Tensor(Operand):
    """An array that ops can compute with. Python floats become float32, and ints int64."""

    array: Array  # None in a Program
    _name = ""
    role: Role = "result"
    stop_gradient = False
    # Outside a Program, whatever is computed from a tracked tensor remembers the node that made it.
    tracked = False
    history: History | None = None
    is_forgotten = False  # made inside `recompute`, whose results do not remember it
    variable: Variable | None = None  # the one that it was read from
    namesake: Variable | None = None  # in a Program, the one that it was written to and named after
    gradient_of: Variable | None = None  # the parameter, if this is the gradient of one

    @refusing_habits
    def __init__(self, value: Any, dtype: Any = None, name: str = "") -> None:
        refuse_copy(value, "Tensor(...)")
        self.array = placed(to_array(value, dtype))
        self.shape, self.dtype = self.array.shape, self.array.dtype
        self._name, self.role, self.is_named = name, "constant", bool(name)

    @staticmethod
    def holding(array: Array) -> Tensor:
        """A tensor around an array that nobody will write to, without a copy."""
        tensor = _new(Tensor)
        tensor.array, tensor.shape, tensor.dtype = array, array.shape, array.dtype
        return tensor

    @staticmethod
    def symbolic(spec: Spec, name: str, role: Role = "result") -> Tensor:
        tensor = _new(Tensor)
        tensor.array, (tensor.shape, tensor.dtype) = None, spec
        tensor._name, tensor.role, tensor.is_named = name, role, role != "result"
        return tensor

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name
        if not is_ours(sys._getframe(1)):  # `loss.name = "cost"` is as good as `name="cost"`
            self.is_named, self.alias = True, ""

    @property
    def label(self) -> str:
        owner = self.namesake if self.variable is None else self.variable
        return self.alias or (owner is not None and owner.alias) or self.name

    def read(self) -> Tensor:
        return self

    def _carries_gradient(self) -> bool:
        if self.array is None:
            return True
        if self.dtype.kind != "f":
            return False
        is_tracked = self.tracked and not self.stop_gradient and keeps_history.innermost(True)
        return is_tracked or self._is_differentiated()

    def __copy__(self) -> Tensor:
        return self  # it never changes, and another object would be cut off from its gradient

    def __setstate__(self, state: dict[str, Any]) -> None:
        for key, value in state.items():  # through `name` too, which an older pickle has
            setattr(self, key, value)

    def __deepcopy__(self, memo: Any) -> Tensor:
        if self.array is not None:
            return self
        twin = memo[id(self)] = _new(Tensor)  # part of a Program that is being copied
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def numpy(self) -> Any:
        if self.array is None:
            raise NoValueError(
                f"{label_now(self)!r} is part of a Program, so it has a value only while "
                "that runs.",
                "Put it in the fetch_list of Executor.run. To branch or loop on it inside the "
                "Program, use cond or while_loop.",
            )
        return host_copy(self.array)

    def __repr__(self) -> str:
        if self.array is None:
            return f"Tensor({self.name!r}, shape={shape_text(self.shape)}, dtype={self.dtype})"
        return describe_value("Tensor", self.numpy())


def describe_value(kind: str, array: Any, extra: str = "") -> str:
    numbers = np.array2string(np.asarray(array), separator=", ", prefix=kind + "(")
    return f"{kind}({numbers}, dtype={array.dtype}{extra})"


def to_shape(shape: Any) -> Shape:
    """A shape from the user's list, in which None or -1 is a size that may vary."""
    if not isinstance(shape, list | tuple) or not all(
        size is None or (isinstance(size, int | np.integer) and size >= -1) for size in shape
    ):
        raise UsageError(f"{shape!r} is no shape.", "Give a list of sizes, such as [None, 3].")
    return tuple(None if size in (None, -1) else int(size) for size in shape)


def to_dtype(dtype: Any) -> np.dtype[Any]:
    try:
        known: np.dtype[Any] = np.dtype(dtype)
    except TypeError:
        known = np.dtype(object)
    if known.kind not in "biuf":
        raise WrongTypeError(
            f"{dtype!r} is no dtype of numbers.", "Use 'float32', 'int64' or 'bool'."
        )
    return known


def to_array(value: Any, dtype: Any = None) -> Any:
    """A new NumPy array from the user's numbers, lists, array or table."""
    array = exact_array(value)
    if dtype is None and not hasattr(value, "__array__"):
        dtype = {"d": "float32", "O": "int64"}.get(array.dtype.char)  # for float64, and objects
    return array if dtype is None else fitted(array, to_dtype(dtype))


def exact_array(value: Any) -> Any:
    """`np.array(value)`, but integers that no dtype holds exactly stay Python's, as objects."""
    try:
        array = np.array(value)
    except ValueError as error:
        if isinstance(error, UsageError):
            raise
        raise UsageError(
            "These lists differ in length, so they do not form an array.",
            "Give every row the same number of elements.",
        ) from None
    if isinstance(value, int | list | tuple) and (
        array.dtype == object or (array.dtype == np.float64 and (abs(array) >= 2**53).any())
    ):
        objects = np.array(value, object)
        if all(isinstance(item, Integral) for item in objects.flat):
            return objects
        if all(isinstance(item, Real) for item in objects.flat):
            return fitted(array, np.dtype("float64"))
    if array.dtype.kind not in "biuf":
        raise WrongTypeError(f"A tensor holds numbers, but got {value!r:.60}.".replace("\n", " "))
    return array


def fitted(array: Any, dtype: np.dtype[Any]) -> Any:
    """`array.astype(dtype)`, but a number that would wrap around or become infinite is refused."""
    kinds = array.dtype.kind + dtype.kind
    if kinds == "ff" and dtype.itemsize < array.dtype.itemsize:
        with np.errstate(over="raise", under="ignore"):
            try:
                return array.astype(dtype)
            except FloatingPointError:
                _require_within(array[np.isfinite(array)], dtype)
    elif array.size and kinds != "ff" and "b" not in kinds and array.dtype != dtype:
        _require_within(array, dtype)
    return array.astype(dtype, copy=False)


def _require_within(array: Any, dtype: np.dtype[Any]) -> None:
    limits: Any = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    for end in np.array([array.min(), array.max()], array.dtype).tolist():
        if not int(limits.min) - 1 < end < int(limits.max) + 1:
            raise UsageError(
                f"{'This number' if abs(end) > 10**30 else end} does not fit in {dtype}.",
                f"Use a wider dtype: {dtype} goes from {limits.min} to {limits.max}.",
            )
