"""Giving saved values to a model's variables: all of them, or none if one does not fit."""

from collections.abc import Iterable, Mapping
from typing import Any

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text, suggestion
from teachflow.core.program import current_block
from teachflow.core.tensor import to_array
from teachflow.core.variable import Variable, store_together
from teachflow_kernels.arrays import array_module, move


def check_names(
    variables: Mapping[str, Any], values: Mapping[str, Any], strict: bool = True
) -> tuple[list[str], list[str]]:
    """The names that the values lack, and those that they have too many."""
    if not isinstance(values, Mapping):
        raise WrongTypeError(
            f"A state is a dict from names to values, not a {type(values).__name__}.",
            "Pass model.state_dict(). For a file, use teachflow.load_checkpoint(path, model).",
        )
    given = {id(variable) for name, variable in variables.items() if name in values}
    missing = [name for name, v in variables.items() if id(v) not in given]  # a tied one needs one
    unexpected = [name for name in values if name not in variables]
    if strict and (missing or unexpected):
        problems = [f"has no value for {_some(missing)}"] if missing else []
        problems += [f"has {_some(unexpected)}, which the model lacks"] if unexpected else []
        near = suggestion(missing[0], map(str, unexpected)) if missing else ""
        raise UsageError(
            f"The state {', and '.join(problems)}.",
            near or "It is of another network. To take only what matches, pass strict=False.",
        )
    return missing, unexpected


def load_values(entries: Iterable[tuple[str, Variable, Any]]) -> None:
    """Each entry is a name, a variable and its new value. Each stays on its device."""
    if current_block():
        raise UsageError("A state cannot be loaded in a Program or under jit.", "Load it before.")
    variables, arrays = [], []
    for name, variable, value in entries:
        array = to_array(value)
        if array.shape != variable.shape:
            raise ShapeError(
                f"{name!r} has shape {shape_text(variable.shape)} in the model, but "
                f"{shape_text(array.shape)} in the state.",
                "Build the model with the sizes that it was saved with.",
            )
        if array.dtype.kind == "f" and variable.dtype.kind != "f":
            raise WrongTypeError(f"{name!r} is {variable.dtype}, so it cannot take {array.dtype}.")
        variables.append(variable)
        array = array if array.dtype == variable.dtype else to_array(array, variable.dtype)
        arrays.append(move(array, array_module(variable.load())))
    store_together(dict(zip(variables, arrays)))


def _some(names: list[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(f"{name!r:.60}" for name in names[:3]) + more
