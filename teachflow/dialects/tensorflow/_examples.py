"""`tf.train.Example`, the message that a TFRecord usually holds, and parsing one into tensors."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.tensorflow._tensor import operation
from teachflow.dialects.tensorflow.dtypes import as_dtype
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow.dialects.tensorflow.strings import from_string
from teachflow.files.protobuf import message_classes
from teachflow_kernels import text
from teachflow_kernels.arrays import TEXT, Array

_SCHEMA = {
    "BytesList": {1: "repeated bytes value"},
    "FloatList": {1: "packed float value"},
    "Int64List": {1: "packed int64 value"},
    "Feature": {
        1: "oneof BytesList bytes_list",
        2: "oneof FloatList float_list",
        3: "oneof Int64List int64_list",
    },
    "Features": {1: "map Feature feature"},
    "Example": {1: "Features features"},
}
BytesList, FloatList, Int64List, Feature, Features, Example = map(
    message_classes(_SCHEMA).__getitem__, _SCHEMA
)
_LISTS = {"string": "bytes_list", "float32": "float_list", "int64": "int64_list"}


class FixedLenFeature(NamedTuple):
    shape: Any
    dtype: Any
    default_value: Any = None


@operation
def parse_single_example(serialized: Any, features: Mapping[str, Any]) -> dict[str, Tensor]:
    """A tensor for each of the features, from the bytes of one Example."""
    wanted = dict(sorted(features.items()))
    for name, kind in wanted.items():
        if not isinstance(kind, FixedLenFeature) or as_dtype(kind.dtype).name not in _LISTS:
            raise WrongTypeError(f"{name!r} needs a FixedLenFeature of {', '.join(_LISTS)}.")

    def parse(data: bytes) -> list[Array]:
        try:
            found = Example.FromString(data).features.feature
        except DecodeError:
            raise InvalidArgumentError("These bytes are no tf.train.Example.") from None
        return [_array(name, found[name], kind) for name, kind in wanted.items()]

    specs = [Spec(tuple(kind.shape), as_dtype(kind.dtype)._core) for kind in wanted.values()]
    return dict(zip(wanted, from_string(parse, serialized, specs, "parse_single_example")))


def _array(name: str, feature: Any, kind: FixedLenFeature) -> Array:
    dtype, stored = as_dtype(kind.dtype), feature.WhichOneof("kind")
    values = list(getattr(feature, _LISTS[dtype.name]).value)
    if stored is None and kind.default_value is not None:
        values = np.ravel(np.array(kind.default_value, object)).tolist()
    if len(values) != math.prod(kind.shape):
        raise InvalidArgumentError(
            f"The feature {name!r} has {len(values)} values of {dtype.name}, which do not fill "
            f"the shape {list(kind.shape)}.",
            f"Check its name, shape and dtype: it is stored as {stored}.",
        )
    array = text.pack(values) if dtype._core == TEXT else np.array(values, dtype._core)
    return array.reshape(tuple(kind.shape))
