"""`tf.print`, which is an op and so, unlike `print`, prints on every call of a traced function."""

import functools
import sys
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow import nest
from teachflow.dialects.tensorflow._tensor import is_tensor, operation, unwrap
from teachflow_kernels.arrays import TEXT
from teachflow_kernels.text import unpack


@operation
def print(
    *inputs: Any, output_stream: Any = None, summarize: int = 3, sep: str = " ", end: str = "\n"
) -> None:
    """Write tensors and Python values to standard error. Long axes show `summarize` at each end."""
    if output_stream is not None and not hasattr(output_stream, "write"):
        raise UsageError(f"tf.print cannot write to {output_stream!r:.40}.", "Give sys.stdout.")
    to_stdout = output_stream is sys.stdout  # which may be another object by the time of a call
    leaves = nest.flatten(inputs)

    def remember(position: int, array: Any) -> None:
        leaves[position] = _Shown(unpack(array) if array.dtype == TEXT else array, summarize)

    def write(_: Any) -> None:
        stream = sys.stdout if to_stdout else output_stream or sys.stderr
        parts = nest.pack_sequence_as(inputs, leaves)
        texts = [part if isinstance(part, str) else repr(part) for part in parts]
        if len(parts) == 1 and isinstance(parts[0], _Shown) and texts[0].startswith('"'):
            texts = [texts[0][1:-1]]  # one string, all alone, has no quotes
        stream.write(sep.join(texts) + end)

    for position, leaf in enumerate(leaves):
        if is_tensor(leaf):
            ops.tap(unwrap(leaf), functools.partial(remember, position))
    ops.tap(0, write)


class _Shown:
    def __init__(self, array: Any, summarize: int) -> None:
        self.array, self.summarize = array, summarize

    def __repr__(self) -> str:
        return self._rows(self.array, 1) if self.array.size else "[]"

    def _rows(self, array: Any, depth: int) -> str:
        if not np.ndim(array):
            return _number(array[()] if isinstance(array, np.ndarray) else array)
        count = self.summarize
        if count < 0 or len(array) <= 2 * count:
            items = [self._rows(row, depth + 1) for row in array]
        else:
            ends = (*array[:count], *array[len(array) - count :])
            items = [self._rows(row, depth + 1) for row in ends]
            items.insert(count, "...")
        gap = "\n" * (array.ndim - 1) + " " * depth if array.ndim > 1 else " "
        return f"[{gap.join(items)}]"


def _number(value: Any) -> str:
    """As C++ writes it: few digits if they give the number back exactly, and otherwise all."""
    if isinstance(value, bytes):
        return f'"{value.decode(errors="replace")}"'
    if value.dtype.kind != "f":
        return str(int(value))
    few, enough = (15, 17) if value.dtype.itemsize == 8 else (6, 9)
    short = f"{float(value):.{few}g}"
    return short if value.dtype.type(short) == value else f"{float(value):.{enough}g}"
