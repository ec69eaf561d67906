"""`mindspore.float32` and the others: NumPy's dtypes under MindSpore's names."""

import builtins
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.dialects.mindspore._names import publish

_known: dict[np.dtype[Any], "Type"] = {}


class Type:
    def __init__(self, title: str, numpy_name: str = "") -> None:
        self._title = title
        self.dtype = np.dtype(numpy_name or title.lower())  # where NumPy and the core look for it
        _known[self.dtype] = self

    def __str__(self) -> str:
        return self._title

    def __repr__(self) -> str:
        return f"mindspore.{self._title.lower()}"

    def __reduce__(self) -> Any:
        return pytype_to_dtype, (self.dtype,)  # a copy must still be == the original


bool_ = bool = Type("Bool")
int8, int16, int32, int64 = map(Type, ("Int8", "Int16", "Int32", "Int64"))
uint8, uint16, uint32, uint64 = map(Type, ("UInt8", "UInt16", "UInt32", "UInt64"))
float16, float32, float64 = map(Type, ("Float16", "Float32", "Float64"))
string = Type("String", "str")
byte, short, intc, intp = int8, int16, int32, int64
half, single, double = float16, float32, float64
int_, float_ = int64, float32


def pytype_to_dtype(obj: Any) -> Type:
    """MindSpore's dtype for one of NumPy's, or for a Python type."""
    if isinstance(obj, Type):
        return obj
    if isinstance(obj, np.dtype | builtins.type | str):
        try:
            found = np.dtype(obj)
            return string if found.kind in "US" else _known[found]
        except (TypeError, KeyError):
            pass
    raise WrongTypeError(f"{obj!r:.40} is no dtype.", "Use one such as mindspore.float32.")


def dtype_to_nptype(type_: Any) -> Any:
    """NumPy's type for one of MindSpore's dtypes."""
    return pytype_to_dtype(type_).dtype.type


__all__ = [
    "Type", "bool", "bool_", "byte", "double", "dtype_to_nptype", "float16", "float32", "float64",
    "float_", "half", "int8", "int16", "int32", "int64", "int_", "intc", "intp", "pytype_to_dtype",
    "short", "single", "string", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip
publish(globals())
