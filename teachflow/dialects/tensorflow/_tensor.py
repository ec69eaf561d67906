"""tf.Tensor: a wrapper around a core Tensor, with TensorFlow's rules and printing.

`dialects/tensors.py` shows how a function of this dialect is written.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import (
    UnsupportedName,
    UsageError,
    WrongTypeError,
)
from teachflow.core.literals import literal
from teachflow.core.op import Op
from teachflow.core.place import placed
from teachflow.core.program import current_block
from teachflow.dialects.tensorflow._arrays import leaves, to_array, to_numpy
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow.dtypes import DType, as_dtype, core_dtype
from teachflow.dialects.tensorflow.errors import translated
from teachflow.dialects.tensors import Function as Function
from teachflow.dialects.tensors import Wrapper
from teachflow.ops.indexing import along
from teachflow.ops.shapes import fits
from teachflow_kernels.arrays import array_module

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
            return ops.stack(rows)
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


class TensorLike(Wrapper):
    """What tensors and variables share. `_elementwise.py` gives them Python's operators."""

    __array_priority__ = 100  # makes `array + tensor` call our __radd__
    _takes_name = True
    _reductions, _shape_of = "tf.reduce_mean, tf.reduce_any or tf.reduce_all", "tf.shape"
    _wrap, _translated = staticmethod(wrap), staticmethod(translated)

    def __xor__(self, other: Any) -> Any:
        return self._ops["logical_xor"](self, other)

    __rxor__ = __xor__

    def __round__(self, ndigits: int = 0) -> Any:
        rounded = self._ops["round"]
        return rounded(self * 10**ndigits) / 10**ndigits if ndigits else rounded(self)

    def __hash__(self) -> int:
        if type(self) is SymbolicTensor:  # a key of feed_dict
            return id(self)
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

    def _numbers(self, wanted_as: str = "a NumPy array") -> Any:
        if self._core.array is None:
            raise WrongTypeError(
                f"A symbolic tensor has no value yet, so it cannot be used as {wanted_as}.",
                "While a function is traced, compute with tf functions alone, and show a value "
                "with tf.print.",
            )
        value = self.numpy()
        return np.asarray(value, object if isinstance(value, bytes) else None)

    def _apply_core_op(self, op: Op, operands: Sequence[Any], attrs: dict[str, Any]) -> Any:
        return operation(lambda: op.apply(*unwrap_alike(*operands), **attrs), op.name)()


operation = TensorLike._operation


def keeping_logits(activation: Function) -> Function:
    """Its result remembers its input, from which Keras computes a more exact cross-entropy."""

    @functools.wraps(activation)
    def call(*args: Any, **kwargs: Any) -> Any:
        result = activation(*args, **kwargs)
        if args and isinstance(args[0], Tensor) and [*args[1:], *kwargs.values()] in ([], [-1]):
            result._keras_logits = activation.__name__, args[0]
        return result

    return call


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
        return format(self._item() if style else self.numpy(), style)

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


def masked(x: core.Tensor, mask: core.Tensor, axis: int = 0) -> core.Tensor:
    """The items at which the mask is true. TensorFlow's refusal is a ValueError even eagerly."""
    covered = x.shape[axis : axis + mask.ndim]
    if not mask.ndim or not fits(mask, covered):
        raise UsageError(
            f"A mask of shape {mask.shape} does not fit a tensor of shape {x.shape}.",
            "Give one true or false for each row, or for each element.",
        )
    return along(x, axis, mask)


def _sliced(tensor: TensorLike, key: Any) -> core.Tensor:
    key = unwrap_key(key)
    if isinstance(key, core.Tensor) and key.dtype.kind == "b":
        return masked(tensor._core, key)
    for item in key if isinstance(key, tuple) else [key]:
        for part in (item.start, item.stop, item.step) if isinstance(item, slice) else [item]:
            whole = isinstance(part, core.Tensor) and part.dtype.kind in "iu" and not part.shape
            if not (whole or part is None or part is ... or isinstance(part, int | np.integer)):
                raise WrongTypeError(
                    "Square brackets take whole numbers, slices, ..., tf.newaxis or one mask.",
                    "To pick rows by a list or a tensor of positions, use tf.gather.",
                )
    return tensor._core[key]


_slice = operation(_sliced, "slice")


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
