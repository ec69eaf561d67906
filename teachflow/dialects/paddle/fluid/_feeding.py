"""What a Fluid program may be fed: arrays, LoDTensors with their lengths, and persistables."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.feeding import as_feed, check_feed
from teachflow.core.tensor import to_array
from teachflow.dialects.paddle.fluid import lod_tensor
from teachflow.dialects.paddle.fluid._program import Program
from teachflow.dialects.paddle.fluid._scope import Cell, global_scope
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow_kernels.arrays import Array, Offsets


def fed_arrays(program: Program, feed: Any) -> tuple[dict[str, Array], dict[Cell, Array]]:
    """The checked feed, and its persistable part. A name that the program lacks is passed over."""
    if isinstance(feed, list) and len(feed) == 1:  # a DataLoader gives a feed for each Place
        feed = feed[0]
    arrays: dict[str, Array] = {}
    lasting: dict[Cell, Array] = {}
    for name, value in as_feed(feed).items():
        variable = program._vars.get(name)
        if variable is None:
            arrays[name] = None
            continue
        arrays[name] = array = value if type(value) is np.ndarray else _array(name, value)
        if variable._cell.persistent:
            lasting[variable._cell] = array
        elif not variable.is_data:
            raise UsageError(
                f"{name!r} is no input, so it cannot be fed.", "Feed what fluid.data made."
            )
        if variable._lod and len(variable.shape) == 1 and array.shape[1:] == (1,):
            arrays[name] = array = array[:, 0]  # create_lod_tensor makes a column of lists of ids
        if variable._checks_feed:
            check_feed(program._core.inputs[name], array)
        if variable._lod:
            arrays[variable._lod.offsets.name] = _offsets(variable, value)
    return arrays, lasting


def _array(name: str, value: Any) -> Array:
    if isinstance(value, lod_tensor.LoDTensor) and value._array is not None:
        return value._array
    if isinstance(value, list | tuple):
        raise WrongTypeError(
            f"The input {name!r} was fed a {type(value).__name__}.",
            "Make it an array, with np.array(..., dtype=...), or use a DataFeeder.",
        )
    return np.atleast_1d(to_array(value))


def _offsets(variable: Variable, value: Any) -> Offsets:
    if not isinstance(value, lod_tensor.LoDTensor) or not value.lod():
        return Offsets()  # only an operator on sequences will object
    lod_tensor.check_lengths(value)
    return Offsets(map(tuple, value.lod()))


@contextmanager
def storing(fed: dict[Cell, Array]) -> Iterator[None]:
    """Feeding a persistable variable, such as a learning rate, sets it, unless the run fails."""
    before = {cell: global_scope().var(cell.name).get_tensor()._array for cell in fed}
    for cell, array in fed.items():
        cell.store(array.copy())
    try:
        yield
    except BaseException:
        for cell, array in before.items():
            cell.store(array)
        raise
