"""The names that real Fluid gets from its C++ half."""

from teachflow.core.errors import TeachflowError
from teachflow.core.place import CPUPlace, CUDAPlace, gpu_count
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import _dtypes
from teachflow.dialects.paddle.fluid._scope import Scope
from teachflow.dialects.paddle.fluid.lod_tensor import LoDTensor

__all__ = [
    "CPUPlace", "CUDAPlace", "EnforceNotMet", "LoDTensor", "Scope", "VarDesc",
    "get_cuda_device_count", "is_compiled_with_cuda",
]  # fmt: skip

EnforceNotMet = TeachflowError


class VarDesc:
    VarType = _dtypes.VarType


def is_compiled_with_cuda() -> bool:
    """Whether `CUDAPlace(0)` would work."""
    return gpu_count() > 0


get_cuda_device_count = gpu_count
publish(globals())
