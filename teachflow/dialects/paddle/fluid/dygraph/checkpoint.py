"""How is a dygraph model saved? As a pickled dict from names to arrays.

>>> from teachflow.dialects.paddle import fluid
>>> with fluid.dygraph.guard():
...     fluid.save_dygraph(fluid.Linear(3, 2).state_dict(), "net")  # an optimizer's is net.pdopt
...     model_state, optimizer_state = fluid.load_dygraph("net")    # reads net.pdparams
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.files import pickles
from teachflow.files.reading import AnyPath, parsing, quoted, read_file, to_path
from teachflow.files.writing import write_file

__all__ = ["load_dygraph", "save_dygraph"]

_NAME_TABLE = "StructuredToParameterName@@"  # from `head.weight` to `linear_0.w_0`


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
            "An optimizer remembers nothing before its first step, and SGD never does.",
        )
    stem = to_path(model_path)
    if not os.path.basename(model_path):
        raise NothingToSave(f"{quoted(model_path)} names no file.", "Write 'folder/name'.")
    variables = {key: value for key, value in state_dict.items() if isinstance(value, Variable)}
    state = {**state_dict, **{key: variable.numpy() for key, variable in variables.items()}}
    state[_NAME_TABLE] = {key: variable.name for key, variable in variables.items()}
    suffix = ".pdparams" if any(v._is_parameter for v in variables.values()) else ".pdopt"
    write_file(Path(f"{stem}{suffix}"), pickles.dumps(state))


def load_dygraph(
    model_path: AnyPath, keep_name_table: bool = False
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The Layer's state, and the optimizer's or else None. Pass each to its owner's `set_dict`."""
    stem = str(to_path(model_path)).removesuffix(".pdparams").removesuffix(".pdopt")
    state, optimizer_file = _read(Path(f"{stem}.pdparams")), Path(f"{stem}.pdopt")
    if not keep_name_table:
        state.pop(_NAME_TABLE, None)
    return state, _read(optimizer_file) if os.path.exists(optimizer_file) else None


def _read(path: Path) -> dict[str, Any]:
    with parsing(path, "a file from save_dygraph"):
        state = pickles.loads(read_file(path))
        if not isinstance(state, dict):
            raise ValueError("it holds no dict")
    return state


publish(globals())
