"""`keras.random`. A number as the seed gives the same values on every call."""

from typing import Any

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import sizes_in
from teachflow.dialects.tensorflow._tensor import operation
from teachflow.dialects.tensorflow.dtypes import core_dtype
from teachflow.dialects.tensorflow.keras._settings import publish_real
from teachflow.dialects.tensorflow.keras._tensors import floatx, stream_for


def SeedGenerator(seed: int | None = None) -> Any:
    """As a seed, it gives new values on every call."""
    return stream_for(seed)


@operation
def normal(
    shape: Any, mean: float = 0.0, stddev: float = 1.0, dtype: Any = None, seed: Any = None
) -> Tensor:
    return ops.normal(
        sizes_in(shape), mean, stddev, core_dtype(dtype or floatx()), stream_for(seed)
    )


@operation
def uniform(
    shape: Any, minval: float = 0.0, maxval: float = 1.0, dtype: Any = None, seed: Any = None
) -> Tensor:
    return ops.uniform(
        sizes_in(shape), minval, maxval, core_dtype(dtype or floatx()), stream_for(seed)
    )


publish_real(globals())
