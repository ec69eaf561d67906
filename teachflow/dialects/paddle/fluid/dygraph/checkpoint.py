"""Saving a dygraph model or optimizer, as a pickled dict from names to arrays.

>>> from teachflow.dialects.paddle import fluid
>>> with fluid.dygraph.guard():
...     fluid.save_dygraph(fluid.Linear(3, 2).state_dict(), "net")  # an optimizer's is net.pdopt
...     model_state, optimizer_state = fluid.load_dygraph("net")    # reads net.pdparams

The two files are two saves, so one may be older. Each therefore notes a checksum of every weight
that it goes with, and the optimizer's is loaded only if they agree.
"""

import os
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.source import user_source
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._eager import EagerParameter
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.files import pickles
from teachflow.files.ranks import as_written
from teachflow.files.reading import AnyPath, parsing, quoted, read_file, to_path
from teachflow.files.writing import write_file

__all__ = ["load_dygraph", "save_dygraph"]

_NAME_TABLE = "StructuredToParameterName@@"  # from `head.weight` to `linear_0.w_0`
_CHECKSUMS = "teachflow.weights@@"  # kept in that table, which Paddle never reads

Checksums = set[tuple[str, int]]  # parameters' names, each with a checksum of its value


class NothingToSave(UsageError, AssertionError):
    """Real Paddle asserts that there is a state and a name."""


def save_dygraph(state_dict: Mapping[str, Any], model_path: AnyPath) -> None:
    """Write a Layer's state to `model_path`.pdparams, or any other to `model_path`.pdopt."""
    if not isinstance(state_dict, Mapping):
        raise WrongTypeError(
            f"save_dygraph needs a dict first, but got a {type(state_dict).__name__}.",
            "Write save_dygraph(model.state_dict(), path).",
        )
    if not state_dict:
        raise NothingToSave(
            "The state_dict is empty, so there is nothing to save.",
            "An optimizer has no state before its first step, and SGD never has any.",
        )
    stem = to_path(model_path)
    if not os.path.basename(model_path):
        raise NothingToSave(f"{quoted(model_path)} names no file.", "Write 'folder/name'.")
    variables = {key: value for key, value in state_dict.items() if isinstance(value, Variable)}
    state = {**state_dict, **{key: variable.numpy() for key, variable in variables.items()}}
    state[_NAME_TABLE] = {key: variable.name for key, variable in variables.items()}
    weights = [(v.name, state[key]) for key, v in variables.items() if v._is_parameter]
    state[_NAME_TABLE][_CHECKSUMS] = _checksums(weights or _weights_behind(variables.values()))
    write_file(Path(f"{stem}{'.pdparams' if weights else '.pdopt'}"), pickles.dumps(state))


def _weights_behind(memory: Iterable[Variable]) -> Iterator[tuple[str, Any]]:
    """Those of its optimizer. A state of plain numbers goes with all the weights that there are."""
    owners = {id(variable._trained): variable._trained for variable in memory}
    trained = [parameter for parameters in owners.values() for parameter in parameters]
    chosen = trained or list(EagerParameter._newest.values())
    return ((p.name, p.numpy()) for p in chosen if p._cell.value is not None)


def _checksums(weights: Iterable[tuple[str, Any]]) -> list[tuple[str, int]]:
    return sorted({(name, zlib.crc32(array.tobytes())) for name, array in weights})


def load_dygraph(
    model_path: AnyPath, keep_name_table: bool = False
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The Layer's state, and the optimizer's or else None. Pass each to its owner's `set_dict`."""
    stem = str(to_path(model_path)).removesuffix(".pdparams").removesuffix(".pdopt")
    state, weights = _read(Path(f"{stem}.pdparams"))
    if not keep_name_table:
        state.pop(_NAME_TABLE, None)
    path = Path(f"{stem}.pdopt")
    if not os.path.exists(as_written(path)):
        return state, None
    optimizer_state, trained = _read(path)
    if _go_together(weights, trained):
        return state, optimizer_state
    message = f"{quoted(path)} was saved with other weights than these, so it is not loaded."
    warnings.warn_explicit(message, UserWarning, *user_source())
    return state, None


def _go_together(weights: Checksums | None, trained: Checksums | None) -> bool:
    """A file from Paddle or from the first release has no checksums, so it is of another save."""
    if weights is None or trained is None:
        return weights is trained
    names = {name for name, _ in trained}
    shared = {(name, checksum) for name, checksum in weights if name in names}
    return bool(shared) and shared <= trained


def _read(path: Path) -> tuple[dict[str, Any], Checksums | None]:
    with parsing(path, "a file from save_dygraph"):
        state = pickles.loads(read_file(path))
        if not isinstance(state, dict):
            raise ValueError("it holds no dict")
        noted = state.get(_NAME_TABLE, {}).pop(_CHECKSUMS, None)
        return state, None if noted is None else {(name, checksum) for name, checksum in noted}


publish(globals())
