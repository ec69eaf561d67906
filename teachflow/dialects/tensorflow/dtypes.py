"""`tf.float32` and the others: NumPy's dtypes under TensorFlow's names."""

import builtins
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.dialects.tensorflow._names import publish
from teachflow_kernels.arrays import TEXT


class DType:
    """The kind of element that a tensor holds."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._core: np.dtype[Any] = TEXT if name == "string" else np.dtype(name)
        kind = self._core.kind
        self.as_numpy_dtype = np.object_ if name == "string" else self._core.type
        self.is_floating, self.is_integer, self.is_bool = kind == "f", kind in "iu", kind == "b"
        self.is_unsigned, self.is_numeric, self.is_complex = kind == "u", kind in "iuf", False
        self.size = self._core.itemsize
        self.base_dtype = self.real_dtype = self

    @property
    def min(self) -> Any:
        return self._limits().min

    @property
    def max(self) -> Any:
        return self._limits().max

    def _limits(self) -> Any:
        if not self.is_numeric:
            raise WrongTypeError(f"{self!r} has no smallest or largest value.")
        return np.finfo(self._core) if self.is_floating else np.iinfo(self._core)

    def is_compatible_with(self, other: Any) -> builtins.bool:
        return self is as_dtype(other)

    def __eq__(self, other: object) -> builtins.bool:
        try:
            return self is as_dtype(other)
        except WrongTypeError:
            return False

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> Any:
        return as_dtype, (self.name,)

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"

    def __repr__(self) -> str:
        return f"tf.{self.name}"


_ALL = float16, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64 = [
    DType(f"{kind}{bits}")
    for kind in ("float", "int", "uint")
    for bits in (8, 16, 32, 64)
    if (kind, bits) != ("float", 8)
]
bool, string, half, double = DType("bool"), DType("string"), float16, float64

_KNOWN: dict[Any, DType] = {dtype._core: dtype for dtype in (*_ALL, bool, string)}
_KNOWN |= {"string": string, "float": float32, float: float32}


def as_dtype(type_value: Any) -> DType:
    """The DType that a name, a Python type or a NumPy dtype stands for."""
    if isinstance(type_value, DType):
        return type_value
    try:
        if type_value in _KNOWN:
            return _KNOWN[type_value]
        if isinstance(type_value, str | type | np.dtype):
            found = np.dtype(type_value)
            return string if found.kind in "OSU" else _KNOWN[found]
    except (TypeError, KeyError):
        pass
    raise WrongTypeError(
        f"{type_value!r:.60} is no dtype that teachflow has.",
        "Use tf.float32, tf.int32, tf.bool or tf.string, or another size of float or int.",
    )


def core_dtype(dtype: Any) -> np.dtype[Any]:
    """The dtype of the arrays inside a tensor of this DType."""
    return as_dtype(dtype)._core


__all__ = [
    "DType", "as_dtype", "bool", "double", "float16", "float32", "float64", "half", "int8", "int16",
    "int32", "int64", "string", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip
publish(globals())
