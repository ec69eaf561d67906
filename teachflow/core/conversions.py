"""What happens when a tensor is given to Python or to NumPy, which know nothing of gradients.

A NumPy function on a value that may be differentiated applies the op of the same meaning. If there
is none, it is refused, unless it only reads: `np.allclose`, `np.argmax`, a plotting library's call.
"""

from __future__ import annotations

import dis
import inspect
import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType
from typing import TYPE_CHECKING, Any

import numpy as np

from teachflow.core.errors import TeachflowError, UsageError, WrongTypeError, shape_text

if TYPE_CHECKING:
    from teachflow.core.tensor import Spec

# Filled by `ops/numpy_functions.py`.
NUMPY_FUNCTIONS: dict[Any, Callable[..., Any]] = {}

# Their results are floats, but have no gradient to lose.
_READS = {
    np.round, np.around, np.rint, np.floor, np.ceil, np.trunc, np.sign, np.copy, np.histogram,
    np.zeros_like, np.ones_like, np.empty_like, np.full_like,
}  # fmt: skip
# Their calls are reads too: they draw or print.
_LIBRARIES = {"matplotlib", "mpl_toolkits", "numpy", "pandas", "seaborn", "teachflow_widgets"}
# NumPy turns `array + tensor` into np.add(array, tensor).
_REFLECTED: dict[Any, str] = {
    np.add: "__radd__", np.subtract: "__rsub__", np.multiply: "__rmul__", np.power: "__rpow__",
    np.divide: "__rtruediv__", np.floor_divide: "__rfloordiv__", np.remainder: "__rmod__",
    np.matmul: "__rmatmul__", np.less: "__gt__", np.less_equal: "__ge__", np.greater: "__lt__",
    np.greater_equal: "__le__", np.equal: "__eq__", np.not_equal: "__ne__",
    np.bitwise_and: "__and__", np.bitwise_or: "__or__",
}  # fmt: skip


class Convertible:
    """A tensor, of the core or of a dialect, that Python can take as a number or loop over."""

    _reductions, _shape_of = "ops.mean or ops.sum", "ops.shape_of"  # what its messages suggest
    _not_one_number: type[TeachflowError] = WrongTypeError

    def _spec(self) -> Spec:
        raise NotImplementedError

    def __getitem__(self, key: Any) -> Any:
        raise NotImplementedError

    def _numbers(self, wanted_as: str = "a NumPy array") -> Any:
        return self.numpy()  # type: ignore[attr-defined]

    def _is_differentiated(self) -> bool:
        return False

    def _item(
        self, wanted_as: str = "a number", refusal: type[TeachflowError] | None = None
    ) -> Any:
        value = self._numbers(wanted_as)
        if value.size != 1:
            fix = f"Reduce it first, with {self._reductions}, or take the array with .numpy()."
            if value.dtype.kind == "b":
                fix = "To choose for each element, use where. For one answer, use any or all."
            raise (refusal or self._not_one_number)(
                f"A tensor of shape {shape_text(value.shape)} is not one number.", fix
            )
        return value.item()

    def _length(self) -> int:
        shape = self._spec().shape
        if not shape:
            raise WrongTypeError("A tensor that is one number has no length, and no rows.")
        if shape[0] is None:
            raise WrongTypeError(
                f"A tensor of shape {shape_text(shape)} has no known length.",
                f"For the length that it has in each run, write {self._shape_of}(x)[0].",
            )
        return shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self._length()))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self._numbers(), dtype)

    def __bool__(self) -> bool:
        return bool(self._item("a Python bool", UsageError))  # a ValueError, as in NumPy

    def __int__(self) -> int:
        return int(self._item())

    def __float__(self) -> float:
        if self._is_differentiated():
            raise lost_in_grad("float()")
        return float(self._item())

    def __index__(self) -> int:
        shape, dtype = self._spec()
        if shape or dtype.kind not in "iu":
            raise WrongTypeError("Only a tensor that is one integer can be an index or a count.")
        return int(self)

    def __format__(self, style: str) -> str:
        return format(self._item(f"a number for {style!r}"), style) if style else str(self)


class NumPyAware(Convertible):
    """A tensor, of the core or of a dialect, that NumPy's functions ask what to do."""

    _asarray_reads_in_grad = False  # the core refuses it there, as JAX does

    def _carries_gradient(self) -> bool:
        """Whether a plain copy of its numbers would drop a gradient, or go stale in a Program."""
        raise NotImplementedError

    @property
    def __pandas_priority__(self) -> int:
        """Above a table's 4000, pandas leaves `column * tensor` to the tensor."""
        return 5000 if self._carries_gradient() else 0

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        numbers = np.asarray(self._numbers(), dtype)
        if self._carries_gradient():
            _refuse_hidden_copy(self, copy)
        return numbers

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        if method != "__call__":
            return _call(getattr(ufunc, method), args, kwargs)
        is_operator = not kwargs or kwargs.get("out", [None])[0] is args[0]  # or `array += tensor`
        if is_operator and args[0] is not self and hasattr(self, _REFLECTED.get(ufunc, "")):
            left = args[0][()] if isinstance(args[0], np.ndarray) else args[0]
            return getattr(self, _REFLECTED[ufunc])(left)
        return _call(ufunc, args, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function in (np.shape, np.ndim):  # known even in a Program
            return function.__wrapped__(*args, **kwargs)
        return _call(function, args, kwargs)


def tensors_in(value: Any) -> Iterator[NumPyAware]:
    """Those in a list, however nested."""
    if isinstance(value, NumPyAware):
        yield value
    elif isinstance(value, list | tuple | deque) and not set(map(type, value)) <= {float, int}:
        for item in value:
            yield from tensors_in(item)


def carries_gradient(value: Any) -> bool:
    return any(tensor._carries_gradient() for tensor in tensors_in(value))


def refuse_copy(value: Any, maker: str) -> None:
    if carries_gradient(value):
        raise UsageError(
            f"{maker} copies numbers, so no gradient would flow back to this tensor.",
            "Compute with the tensor itself, or stack a list of them. For a constant, pass "
            ".numpy().",
        )


def lost_in_grad(where: str) -> UsageError:
    return UsageError(
        f"A tensor that is being differentiated went into {where}, which would lose its gradient.",
        "Use ops, such as ops.sin for math.sin. For a constant, or to print it, take .item() or "
        ".numpy() yourself.",
    )


def _refuse_hidden_copy(tensor: NumPyAware, copy: bool | None) -> None:
    """`array.dot(w)` and `np.mean([a, b])` ask for the numbers just as `np.asarray(w)` does."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("numpy."):
        frame = frame.f_back
    name = _called_name(frame.f_code, frame.f_lasti)
    is_drawn = frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES
    if (frame.f_code.co_name if is_drawn else name) == "dot":  # of a pandas table, or of an array
        raise UsageError(
            "An array's or a table's dot would lose this tensor's gradient.",
            "Write np.dot(x, w), or x @ w with an array. To only look, pass w.numpy().",
        )
    is_asarray = name in ("asarray", "asanyarray") or (name == "array" and copy)
    is_read = name.startswith("assert_") or (is_asarray and tensor._asarray_reads_in_grad)
    if not (is_read or is_drawn) and tensor._is_differentiated():
        raise lost_in_grad("NumPy")


@lru_cache(maxsize=256)
def _called_name(code: CodeType, byte: int) -> str:
    """The last name in what is being called there: "dot" during `x.dot(w)`."""
    starts = [(line, column) for line, _, column, _ in islice(code.co_positions(), byte // 2 + 1)]
    names = [  # `x`, `x.dot` and the call all start in the same place
        step.argval
        for step in dis.get_instructions(code)
        if step.offset < byte and starts[step.offset // 2] == starts[-1]
    ]
    return next((name for name in reversed(names) if name and isinstance(name, str)), "")


def _call(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    caller = sys._getframe(2).f_globals.get("__name__", "").partition(".")[0]
    is_read = function in _READS or caller in _LIBRARIES
    if is_read or not carries_gradient([args, [*kwargs.values()]]):
        return _on_arrays(function, args, kwargs)
    fix = "Write it with teachflow.ops."
    if op := NUMPY_FUNCTIONS.get(function):
        try:
            inspect.signature(op).bind(*args, **kwargs)
        except TypeError:
            fix = f"With just ({', '.join(inspect.signature(op).parameters)}), it applies an op."
        else:
            return op(*args, **kwargs)
    result = _on_arrays(function, args, kwargs)
    parts = result if isinstance(result, list | tuple) else [result]
    if any(np.asarray(part).dtype.kind in "fc" for part in parts):
        raise UsageError(
            f"NumPy's {function.__name__} would lose this tensor's gradient.",
            f"{fix} If you only want to look at the numbers, pass tensor.numpy().",
        )
    return result


def _on_arrays(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    written = args[0] if function in (np.copyto, np.fill_diagonal, np.put, np.place) else None
    if any(True for _ in tensors_in([written, kwargs.get("out")])):
        raise UsageError("NumPy cannot write into a tensor.", "Assign a new value to it instead.")
    return function(*_arrays(args), **{name: _arrays(value) for name, value in kwargs.items()})


def _arrays(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_arrays, value))
    return value._numbers() if isinstance(value, NumPyAware) else value
