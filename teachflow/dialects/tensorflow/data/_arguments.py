"""Checks of a stage's arguments: their types at once, and their values once those are known."""

import os
from typing import Any

from teachflow.core.arguments import brief
from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow_kernels.arrays import Array


def whole(value: Any, name: str) -> Tensor:
    """The core Tensor for one whole number, which may be symbolic."""
    tensor = None if value is None or callable(value) else unwrap(value)
    if tensor is None or tensor.shape or tensor.dtype.kind not in "iu":
        raise WrongTypeError(
            f"{name} must be one whole number, not {brief(value)}.",
            "Round it with int(...), or divide with //.",
        )
    return tensor


def positive(number: Array, name: str) -> int:
    if number < 1:
        raise InvalidArgumentError(f"{name} must be 1 or more, but is {number}.")
    return int(number)


def check_name(name: Any, fix: str = "Leave it out.") -> None:
    """One argument too many lands in `name`, where it would be lost without a word."""
    if not isinstance(name, str | None):
        raise WrongTypeError(
            f"The last argument is taken as `name`, but is no string: {type(name).__name__}.", fix
        )


def check_hint(value: Any, name: str, least: int = 1) -> None:
    """How much to do at a time changes no result, but must still make sense."""
    number = None if value is None else whole(value, name).array
    if number is not None and number < least and number != -1:
        raise InvalidArgumentError(f"{name} cannot be {number}.", "Use tf.data.AUTOTUNE.")


def paths(names: Any) -> Any:
    """With a string for each pathlib.Path."""
    if isinstance(names, list | tuple):
        return [paths(name) for name in names]
    return os.fspath(names) if isinstance(names, os.PathLike) else names
