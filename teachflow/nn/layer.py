"""What the ready-made layers share: each checks its arguments, and is one step in the views."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.core.arguments import refuse_wrong_arguments
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.grouping import operator
from teachflow.core.literals import as_tensor, holds_tensors, is_tensor
from teachflow.core.tensor import Tensor, to_dtype
from teachflow.core.variable import Parameter
from teachflow.nn import init
from teachflow.nn.module import Module


class Layer(Module):
    _shown = ""  # the attributes that printing it lists

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("teachflow."):  # a student's subclass is an ordinary Module
            for name, wrap in ("__init__", _checking_settings), ("forward", _as_one_step):
                if name in vars(cls):
                    setattr(cls, name, wrap(vars(cls)[name]))

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in self._shown.split())

    def _misfit(self, x: Tensor, problem: str, fix: str, axis: int | None = None) -> ShapeError:
        """The error for an input of the wrong shape, of which `axis` is the wrong one."""
        clashes = [] if axis is None else [(0, axis)]
        error = ShapeError(f"{type(self).__name__}: {problem}", fix, clashes)
        error.operands = [(x.name or "input", x.shape, x.dtype)]
        return error

    def _start_evenly(self, fan_in: int) -> None:
        """PyTorch's first values for most layers: all within ±1 / sqrt(fan_in)."""
        for _, parameter in self._own_weights():
            init.uniform_(parameter, -1 / math.sqrt(fan_in), 1 / math.sqrt(fan_in))


def zeros(shape: Sequence[int], dtype: Any) -> Parameter:
    """A new parameter, for `reset_parameters` to fill."""
    return Parameter(np.zeros(shape, to_dtype(dtype or "float32")))


def _checking_settings(set_up: Callable[..., None]) -> Callable[..., None]:
    takes_weight = list(inspect.signature(set_up).parameters)[1:2] == ["weight"]  # as a loss may

    @functools.wraps(set_up)
    def call(self: Layer, *args: Any, device: Any = None, **kwargs: Any) -> None:
        name = type(self).__name__
        if device is not None:
            raise UsageError(f"{name} takes no device.", "Write model.to(teachflow.CUDAPlace(0)).")
        if any(is_tensor(x) or isinstance(x, np.ndarray) for x in args[takes_weight:]):
            raise WrongTypeError(
                f"{name} is a class, so it takes settings here, and not yet tensors.",
                f"Make an instance, then call that: nn.{name}(...)(x).",
            )
        try:
            set_up(self, *args, **kwargs)
        except TypeError as error:
            refuse_wrong_arguments(error, set_up, name)
            raise

    return call


def _as_one_step(forward: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(forward)
    def call(self: Layer, input: Any, *args: Any, **kwargs: Any) -> Any:
        name = type(self).__name__
        if isinstance(input, tuple) and holds_tensors(input):
            raise WrongTypeError(
                f"{name} takes one tensor, but got a tuple.",
                "A recurrent layer returns two things: write output, state = layer(x).",
            )
        with operator(name):
            try:
                return forward(self, as_tensor(input), *args, **kwargs)
            except TypeError as error:
                refuse_wrong_arguments(error, forward, name)
                raise

    return call
