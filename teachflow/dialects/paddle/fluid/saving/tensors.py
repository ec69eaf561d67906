"""The bytes of a saved value: its sequence offsets, its dtype and shape, and its numbers.

uint32 0 | uint64 number of levels | for each: uint64 size in bytes, uint64 offsets
uint32 0 | int32 size of the TensorDesc | the TensorDesc | the numbers, row by row
"""

from typing import Any

import numpy as np

from teachflow.dialects.paddle.fluid._dtypes import numpy_dtype, var_type
from teachflow.dialects.paddle.fluid.lod_tensor import LoDTensor, holding
from teachflow.dialects.paddle.fluid.saving.schema import message
from teachflow.files.reading import Cursor


def tensor_bytes(tensor: LoDTensor) -> bytes:
    array, levels = np.array(tensor), tensor.lod()
    desc = message("TensorDesc")(data_type=var_type(array.dtype), dims=array.shape)
    header = desc.SerializeToString()
    parts = [_bytes(0, "uint32"), _bytes(len(levels), "uint64")]
    parts += [_bytes([8 * len(level), *level], "uint64") for level in levels]
    parts += [_bytes(0, "uint32"), _bytes(len(header), "int32"), header]
    return b"".join([*parts, _bytes(array, array.dtype)])


def read_tensor(cursor: Cursor) -> LoDTensor:
    _check_version(cursor)
    levels = [
        cursor.array("uint64", [cursor.number("uint64") // 8])
        for _ in range(cursor.number("uint64"))
    ]
    _check_version(cursor)
    desc = message("TensorDesc").FromString(bytes(cursor.take(cursor.number("int32"))))
    if not desc.HasField("data_type"):
        raise ValueError("it names no dtype")
    return holding(cursor.array(numpy_dtype(desc.data_type), list(desc.dims)), levels)


def _check_version(cursor: Cursor) -> None:
    if cursor.number("uint32") != 0:
        raise ValueError("it does not start as one does")


def _bytes(values: Any, dtype: Any) -> bytes:
    return np.asarray(values, np.dtype(dtype).newbyteorder("<")).tobytes()
