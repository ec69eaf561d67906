"""VarType, whose members are Fluid's names for dtypes. Their numbers are in its files too."""

from enum import Enum
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import to_dtype


class VarType(int, Enum):
    BOOL = 0
    INT16 = 1
    INT32 = 2
    INT64 = 3
    FP16 = 4
    FP32 = 5
    FP64 = 6
    LOD_TENSOR = 7
    FEED_MINIBATCH = 9
    FETCH_LIST = 10
    STEP_SCOPES = 11
    LOD_RANK_TABLE = 12
    LOD_TENSOR_ARRAY = 13
    UINT8 = 20
    INT8 = 21

    def __repr__(self) -> str:
        return f"VarType.{self.name}"


_NUMPY: dict[int, np.dtype[Any]] = {
    member: np.dtype(member.name.lower().replace("fp", "float"))
    for member in VarType
    if "_" not in member.name
}
_FLUID = {dtype: VarType(member) for member, dtype in _NUMPY.items()}


def numpy_dtype(dtype: Any) -> np.dtype[Any]:
    """From a VarType, its number, or anything that NumPy understands."""
    known = _NUMPY.get(dtype) if isinstance(dtype, int) else to_dtype(dtype)
    if known not in _FLUID:
        raise WrongTypeError(f"Fluid has no dtype {dtype!r}.", "Use 'float32', 'int64' or 'bool'.")
    return np.dtype(known)


def var_type(dtype: Any) -> VarType:
    return _FLUID[numpy_dtype(dtype)]
