"""What the ready-made layers share: each takes NumPy arrays, and is one step in the views."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.core.arguments import refuse_wrong_arguments
from teachflow.core.errors import ShapeError, WrongTypeError
from teachflow.core.grouping import operator
from teachflow.core.literals import holds_tensors
from teachflow.core.naming import label_now
from teachflow.core.program import current_block
from teachflow.core.tensor import Tensor, to_dtype
from teachflow.core.variable import Parameter
from teachflow.graphs.nests import leaves
from teachflow.nn import init
from teachflow.nn.instances import is_ours
from teachflow.nn.module import Module, as_input
from teachflow.ops.composing import named
from teachflow_kernels.arrays import array_module


class Layer(Module):
    _shown = ""  # the attributes that printing it lists

    def __init_subclass__(cls) -> None:
        if is_ours(cls) and "forward" in vars(cls):  # a student's own is shown op by op
            cls.forward = _as_one_step(cls.forward)  # type: ignore[method-assign]

    def extra_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in self._shown.split())

    def _misfit(self, x: Tensor, problem: str, fix: str, axis: int | None = None) -> ShapeError:
        """The error for an input of the wrong shape, of which `axis` is the wrong one."""
        clashes = [] if axis is None else [(0, axis)]
        error = ShapeError(f"{type(self).__name__}: {problem}", fix, clashes)
        error.operands = [(label_now(x) or "input", x.shape, x.dtype)]
        return error

    def _start_evenly(self, fan_in: int) -> None:
        """PyTorch's first values for most layers: all within ±1 / sqrt(fan_in)."""
        for _, parameter in self._own_weights():
            init.uniform_(parameter, -1 / math.sqrt(fan_in), 1 / math.sqrt(fan_in))


def zeros(shape: Sequence[int], dtype: Any) -> Parameter:
    """A new parameter, for `reset_parameters` to fill. Until then it takes no memory."""
    parameter = Parameter(np.zeros((), to_dtype(dtype or "float32")))
    parameter.shape, zero = tuple(shape), parameter.value.array  # type: ignore[union-attr]
    parameter.value = None  # so that no undo goes back to the one number
    parameter.store(array_module(zero).broadcast_to(zero, parameter.shape))
    init.blank[id(parameter)] = parameter
    return parameter


def _as_one_step(forward: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(forward)
    def call(self: Layer, input: Any, *args: Any, **kwargs: Any) -> Any:
        name = type(self).__name__
        if input is None:
            raise WrongTypeError(f"{name} got None.", "End each forward with `return`.")
        if isinstance(input, tuple) and holds_tensors(input):
            raise WrongTypeError(
                f"{name} takes one tensor, but got a tuple.",
                "A recurrent layer returns two things: write output, state = layer(x).",
            )
        with operator(name) as step:
            try:
                result = forward(self, as_input(input), *args, **kwargs)
            except TypeError as error:
                refuse_wrong_arguments(error, forward, name)
                raise
        if (block := current_block()) and block.nodes and block.nodes[-1].operator is step:
            for tensor in leaves(result):  # `Linear_0`, and not the name of the last op inside
                named(tensor, name)
        return result

    return call
