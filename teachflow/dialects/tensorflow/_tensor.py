"""What is a tf.Tensor? A wrapper around a core Tensor, with TensorFlow's rules and printing.

Every function of this dialect does the same three things:

>>> @operation                          # one step in the views; wraps the result
... def exp(x):
...     return ops.exp(unwrap(x))       # unwrap converts anything to a core Tensor
>>> print(exp(0.0))
tf.Tensor(1.0, shape=(), dtype=float32)

So each works both eagerly and while a function is traced, as the core's ops do.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import TeachflowError, UnsupportedName, UsageError, WrongTypeError
from teachflow.core.grouping import operator
from teachflow.core.literals import literal
from teachflow.core.op import Op
from teachflow.core.place import placed
from teachflow.core.program import current_block, open_blocks
from teachflow.core.watch import observers
from teachflow.dialects.surface import refuse_wrong_arguments
from teachflow.dialects.tensorflow import _operators
from teachflow.dialects.tensorflow._arrays import leaves, to_array, to_numpy
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow.dtypes import DType, as_dtype, core_dtype
from teachflow.dialects.tensorflow.errors import AddendError, translated
from teachflow.ops import guarded
from teachflow_kernels.arrays import array_module

Function = Callable[..., Any]
_new = object.__new__


def wrap(tensor: core.Tensor) -> Tensor:
    """The tf.Tensor around a core Tensor, whether that is computed or symbolic."""
    wrapper = _new(SymbolicTensor if tensor.array is None else EagerTensor)
    wrapper._core = tensor
    return wrapper


def unwrap(value: Any, dtype: Any = None) -> core.Tensor:
    """The core Tensor for anything. Only what is no tensor yet takes the `dtype`."""
    if isinstance(value, TensorLike):
        return value._core
    if isinstance(value, core.Operand):
        return value.read()
    if isinstance(value, list | tuple):
        first = next((x for x in leaves(value) if isinstance(x, _TENSORS)), None)
        if first is not None:
            rows = [unwrap(row, first.dtype if dtype is None else dtype) for row in value]
            return _operators.stack(rows, 0)
    array = to_array(value, None if dtype is None else core_dtype(dtype))
    tensor = core.Tensor.holding(placed(array))
    tensor.role = "constant"
    return tensor


def unwrap_alike(*values: Any) -> list[core.Tensor]:
    """The core Tensors for operands. Those that are no tensors take the dtype of one that is."""
    for leader in values:
        if isinstance(leader, _TENSORS):
            first = unwrap(leader)
            break
    else:
        first = unwrap(leader := values[0])
    return [first if value is leader else operand(value, first.dtype) for value in values]


def operand(value: Any, dtype: np.dtype[Any]) -> core.Tensor:
    """Like `unwrap`, but a plain number shows in formulas as itself."""
    if type(value) is int or type(value) is float:
        if dtype.kind not in ("f" if type(value) is float else "iuf"):
            return unwrap(value, dtype)
        return literal(value, dtype)
    return unwrap(value, dtype)


def operation(function: Function, title: str = "") -> Function:
    """Make a function that returns core Tensors into one of TensorFlow's.

    The views show it as one operator, its errors are TensorFlow's, and it accepts a `name`.
    """
    title = title or function.__name__

    @functools.wraps(function)
    def call(*args: Any, name: str | None = None, **kwargs: Any) -> Any:
        try:
            if observers() or open_blocks.get():
                with operator(title):
                    result = function(*args, **kwargs)
            else:
                result = function(*args, **kwargs)
        except Exception as error:
            refuse_wrong_arguments(error, function, title)
            if isinstance(error, TeachflowError) and error.operands:  # a core op refused
                error.problem = f"{title}: {error.problem.partition(': ')[2]}"
                raise translated(error) from None
            raise
        if isinstance(result, core.Tensor):
            return wrap(result)
        return list(map(wrap, result)) if type(result) is list else result

    call.__name__ = title
    vars(call)["_is_strict"] = True
    return call


def binary(title: str, function: Callable[[core.Tensor, core.Tensor], core.Tensor]) -> Function:
    """The TensorFlow function for a core function of two tensors of one dtype."""

    def of_two(x: Any, y: Any) -> core.Tensor:
        try:
            operands = unwrap_alike(x, y)
        except WrongTypeError as error:
            if title == "add" and not current_block():  # TensorFlow's `+` leaves it to the op
                raise AddendError(error.problem, error.fix) from None
            raise
        return function(*operands)

    return operation(of_two, title)


def unary(title: str, function: Callable[[core.Tensor], core.Tensor]) -> Function:
    """The TensorFlow function for a core function of one tensor."""
    return operation(lambda x: function(unwrap(x)), title)


def _both_ways(title: str, function: Function) -> tuple[Function, Function]:
    """The methods for `tensor + other` and for `other + tensor`."""
    general = binary(title, function)

    def forward(x: TensorLike, y: Any) -> Any:
        if isinstance(y, TensorLike) and not (observers() or open_blocks.get()):  # the usual case
            try:
                result = _new(EagerTensor)
                result._core = function(x._core, y._core)
                return result
            except TeachflowError:
                pass  # the general way explains it
        return general(x, y)

    return forward, lambda x, y: general(y, x)


class TensorLike:
    """What tensors and variables share: a value that ops can read, and Python's operators."""

    __array_priority__ = 100  # makes `array + tensor` call our __radd__
    _core: core.Tensor

    __add__, __radd__ = _both_ways("add", _operators.add)
    __sub__, __rsub__ = _both_ways("subtract", ops.subtract.of_two)
    __mul__, __rmul__ = _both_ways("multiply", ops.multiply.of_two)
    __truediv__, __rtruediv__ = _both_ways("divide", _operators.divide)
    __floordiv__, __rfloordiv__ = _both_ways("floordiv", ops.floor_divide)
    __mod__, __rmod__ = _both_ways("floormod", ops.remainder)
    __pow__, __rpow__ = _both_ways("pow", guarded.power)
    __matmul__, __rmatmul__ = _both_ways("matmul", _operators.matmul)
    __and__, __rand__ = _both_ways("logical_and", ops.logical_and)
    __or__, __ror__ = _both_ways("logical_or", ops.logical_or)
    __xor__, __rxor__ = _both_ways("logical_xor", _operators.logical_xor)
    __lt__, __le__ = binary("less", ops.less), binary("less_equal", ops.less_equal)
    __gt__, __ge__ = binary("greater", ops.greater), binary("greater_equal", ops.greater_equal)
    __neg__, __abs__ = unary("negative", ops.negative), unary("abs", ops.abs)
    __invert__ = unary("logical_not", ops.logical_not)
    __round__ = unary("round", _operators.rounded)

    def __eq__(self, other: Any) -> Any:
        return False if other is None else _equal(self, other)

    def __ne__(self, other: Any) -> Any:
        return True if other is None else _not_equal(self, other)

    def __hash__(self) -> int:
        raise WrongTypeError(
            "A tensor cannot be a key, since == compares its elements.", "Use .ref()."
        )

    def ref(self) -> Reference:
        """Something that stands for this very tensor as a key, or in a set."""
        return Reference(self)

    def __getitem__(self, key: Any) -> Any:
        return _slice(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        raise WrongTypeError(
            "A tensor never changes, so its items cannot be assigned.",
            "Make a new one with tf.tensor_scatter_nd_update, or use variable[i].assign(value).",
        )

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self._core.shape)

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def dtype(self) -> DType:
        return as_dtype(self._core.dtype)

    @property
    def device(self) -> str:
        array = self._core.array
        place = "CPU:0" if array is None or array_module(array) is np else f"GPU:{array.device.id}"
        return f"/job:localhost/replica:0/task:0/device:{place}"

    def numpy(self) -> Any:
        """A copy of the value, as a NumPy array or scalar."""
        array = self._core.array
        if array is None:
            raise UnsupportedName(
                "This tensor is symbolic: while a function is traced, it has no value yet.",
                "Return it from the function, or show it with tf.print.",
            )
        return to_numpy(array)

    def _value(self, wanted_for: str) -> Any:
        if self._core.array is None:
            raise WrongTypeError(
                f"A symbolic tensor has no value yet, so it cannot be used as {wanted_for}.",
                "While a function is traced, compute with tf functions alone.",
            )
        return self.numpy()

    def _item(self, wanted_for: str, refusal: type[TeachflowError] = WrongTypeError) -> Any:
        value = np.asarray(self._value(wanted_for))
        if value.size != 1:
            raise refusal(
                f"A tensor of shape {value.shape} is not one value, so it cannot be {wanted_for}.",
                "Reduce it first, with tf.reduce_mean, tf.reduce_any or tf.reduce_all.",
            )
        return value.item()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        value = self._value("a NumPy array")
        return np.asarray(value, object if isinstance(value, bytes) else dtype)

    def __bool__(self) -> bool:
        return bool(self._item("a Python bool", UsageError))

    def __int__(self) -> int:
        return int(self._item("a Python int"))

    def __float__(self) -> float:
        return float(self._item("a Python float"))

    def __index__(self) -> int:
        if self._core.shape or self._core.dtype.kind not in "iu":
            raise WrongTypeError("Only a tensor that is one integer can be an index or a count.")
        return int(self)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(self._length()))

    def _length(self) -> int:
        shape = self._core.shape
        if not shape:
            raise WrongTypeError("A scalar tensor has no length, and no rows to loop over.")
        if shape[0] is None:
            raise WrongTypeError("This tensor's length is not known yet.", "Use tf.shape(x)[0].")
        return shape[0]

    def _apply_core_op(self, op: Op, operands: Sequence[Any], attrs: dict[str, Any]) -> Any:
        return operation(lambda: op.apply(*unwrap_alike(*operands), **attrs), op.name)()

    def _describe_(self) -> core.Tensor:
        return self._core


class Tensor(TensorLike):
    """An array that never changes. Make one with tf.constant."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        raise WrongTypeError(
            "tf.Tensor is not called directly.", "Make one with tf.constant(value)."
        )

    @property
    def ndim(self) -> int:
        return self._core.ndim

    def __len__(self) -> int:
        return self._length()

    def set_shape(self, shape: Any) -> None:
        """Check the shape. In a trace, also learn the sizes that were unknown."""
        merged = self.shape.merge_with(shape)
        if merged != self.shape:
            self._core = ops.reshape(self._core, merged.as_list())

    def __getattr__(self, name: str) -> Any:
        if name == "numpy" or name not in _NUMPY_HABITS:
            raise missing_attribute(self, "Tensor", name)
        raise UnsupportedName(f"A tensor has no {name!r}.", f"Use {_NUMPY_HABITS[name]}.")


class EagerTensor(Tensor):
    def __str__(self) -> str:
        return f"tf.Tensor({numbers(self, str)}, shape={self.shape}, dtype={self.dtype.name})"

    def __repr__(self) -> str:
        facts = f"shape={self.shape}, dtype={self.dtype.name}"
        return f"<tf.Tensor: {facts}, numpy={numbers(self, repr)}>"

    def __format__(self, style: str) -> str:
        if style and self._core.shape:
            self._item(f"formatted as {style!r}")
        return format(self.numpy(), style)

    def __copy__(self) -> Tensor:
        return self  # it never changes, and a tape must still know it

    def __deepcopy__(self, memo: Any) -> Tensor:
        return self

    def __reduce__(self) -> Any:
        return convert_to_tensor, (self.numpy(),)


class SymbolicTensor(Tensor):
    @property
    def name(self) -> str:
        return f"{self._core.name}:0"

    def __str__(self) -> str:
        return f'Tensor("{self.name}", shape={self.shape}, dtype={self.dtype.name})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"

    def __format__(self, style: str) -> str:
        if style:
            raise WrongTypeError(
                f"A symbolic tensor has no value yet, so it cannot be formatted as {style!r}.",
                "To see its value in every run, pass the tensor itself to tf.print.",
            )
        return str(self)


class Reference:
    def __init__(self, tensor: TensorLike) -> None:
        self._tensor = tensor

    def deref(self) -> TensorLike:
        return self._tensor

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and other._tensor is self._tensor

    def __hash__(self) -> int:
        return id(self._tensor)

    def __repr__(self) -> str:
        return f"<Reference wrapping {self._tensor!r}>"


_TENSORS = (TensorLike, core.Operand)
_NUMPY_HABITS = {
    "T": "tf.transpose(x)",
    "astype": "tf.cast(x, dtype)",
    "assign": "a tf.Variable: a tensor never changes, and `w = w - step` makes a tensor",
    "item": "x.numpy()",
    "tolist": "x.numpy().tolist()",
    **{name: f"tf.{name}(x, ...)" for name in ("reshape", "transpose", "size", "argmax")},
    **{name: f"tf.reduce_{name}(x)" for name in ("sum", "mean", "max", "min")},
}


def numbers(tensor: TensorLike, style: Callable[[Any], str]) -> str:
    """NumPy's own text for the value, starting on a new line if it takes several."""
    value = tensor.numpy()
    text = repr(value.item()) if style is repr and isinstance(value, np.generic) else style(value)
    return f"\n{text}" if "\n" in text else text


def unwrap_key(key: Any) -> Any:
    """What stood in square brackets, with a core Tensor for each tensor or array in it."""
    if isinstance(key, tuple | list):
        mask = isinstance(key, list) and isinstance(next(leaves(key), None), bool)
        return unwrap(key) if mask else tuple(map(unwrap_key, key))
    if isinstance(key, slice):
        return slice(*map(unwrap_key, (key.start, key.stop, key.step)))
    return unwrap(key) if isinstance(key, TensorLike | np.ndarray) else key


_slice = operation(lambda x, key: _operators.sliced(x._core, unwrap_key(key)), "slice")
_equal = binary("equal", functools.partial(_operators.compare, ops.equal))
_not_equal = binary("not_equal", functools.partial(_operators.compare, ops.not_equal))


@operation
def convert_to_tensor(value: Any, dtype: Any = None, dtype_hint: Any = None) -> Any:
    """A tensor from numbers, strings, lists or an array. One that is given keeps its dtype."""
    try:
        tensor = unwrap(value, dtype_hint if dtype is None else dtype)
    except WrongTypeError:
        tensor = unwrap(value, dtype)
    if dtype is not None and tensor.dtype != core_dtype(dtype):
        raise UsageError(
            f"This tensor is {as_dtype(tensor.dtype).name}, not {as_dtype(dtype).name}.",
            "Convert it with tf.cast.",
        )
    return value if isinstance(value, Tensor) else tensor


def is_tensor(x: Any) -> bool:
    """Whether this is a tensor or a variable."""
    return isinstance(x, TensorLike)


def executing_eagerly() -> bool:
    """False while a function is traced."""
    return current_block() is None
