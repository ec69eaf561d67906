"""First values for a Parameter, as in `torch.nn.init`. Each function changes it, and returns it.

>>> from teachflow import nn
>>> layer = nn.Linear(3, 2)
>>> nn.init.zeros_(layer.bias).numpy()
array([0., 0.], dtype=float32)
"""

from __future__ import annotations  # or naming np.random would import it

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import about_to_change, journals
from teachflow.core.mode import Stack
from teachflow.core.program import outside_blocks
from teachflow.core.session import default_stream
from teachflow.core.variable import Parameter
from teachflow.nn import initializers
from teachflow.nn.initializers import calculate_gain, fans, he_std, uniform_limit, xavier_std
from teachflow.nn.state import load_values

__all__ = [
    "calculate_gain", "constant_", "kaiming_normal_", "kaiming_uniform_", "normal_", "ones_",
    "orthogonal_", "trunc_normal_", "uniform_", "xavier_normal_", "xavier_uniform_", "zeros_",
]  # fmt: skip

blank: WeakValueDictionary[int, Parameter] = WeakValueDictionary()  # by id; not filled yet
_skipping: Stack[bool] = Stack("skipping")


def skipped() -> AbstractContextManager[bool]:
    """Layers that are made inside keep weights of 0, for a caller that is about to load others."""
    return _skipping.pushed(True)


def constant_(tensor: Parameter, val: float) -> Parameter:
    """The same value everywhere."""
    return _fill(tensor, lambda random, shape: np.full(shape, val))


def zeros_(tensor: Parameter) -> Parameter:
    """0 everywhere."""
    return constant_(tensor, 0)


def ones_(tensor: Parameter) -> Parameter:
    """1 everywhere."""
    return constant_(tensor, 1)


def uniform_(tensor: Parameter, a: float = 0.0, b: float = 1.0) -> Parameter:
    """Spread evenly from `a` to `b`."""
    if a > b:
        raise UsageError(f"uniform_ needs a ≤ b, but they are {a} and {b}.")
    return _fill(tensor, lambda random, shape: random.uniform(a, b, shape))


def normal_(tensor: Parameter, mean: float = 0.0, std: float = 1.0) -> Parameter:
    """From a normal distribution."""
    return _fill(tensor, lambda random, shape: random.normal(mean, non_negative("std", std), shape))


def trunc_normal_(
    tensor: Parameter, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0
) -> Parameter:
    """From a normal distribution that is cut off at the values `a` and `b`."""
    return _fill(tensor, partial(initializers.truncated_normal, mean=mean, std=std, a=a, b=b))


def xavier_uniform_(tensor: Parameter, gain: float = 1.0) -> Parameter:
    """Spread evenly, with the variance gain² · 2 / (fan_in + fan_out)."""
    limit = uniform_limit(gain * xavier_std(*fans(_shape(tensor))))
    return uniform_(tensor, -limit, limit)


def xavier_normal_(tensor: Parameter, gain: float = 1.0) -> Parameter:
    """From a normal distribution, with the variance gain² · 2 / (fan_in + fan_out)."""
    return normal_(tensor, 0, gain * xavier_std(*fans(_shape(tensor))))


def kaiming_uniform_(
    tensor: Parameter, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Parameter:
    """Spread evenly, of variance 2 / fan_in. `a` is the slope of a leaky ReLU."""
    limit = uniform_limit(he_std(_shape(tensor), a, mode, nonlinearity))
    return uniform_(tensor, -limit, limit)


def kaiming_normal_(
    tensor: Parameter, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu"
) -> Parameter:
    """From a normal distribution, of variance 2 / fan_in. `a` is the slope of a leaky ReLU."""
    return normal_(tensor, 0, he_std(_shape(tensor), a, mode, nonlinearity))


def orthogonal_(tensor: Parameter, gain: float = 1) -> Parameter:
    """Rows, or columns if those are fewer, that have the length `gain` and are at right angles."""
    return _fill(tensor, lambda random, shape: gain * initializers.orthogonal(random, shape))


def _shape(parameter: Parameter) -> Any:
    if not isinstance(parameter, Parameter):
        raise WrongTypeError(
            f"nn.init changes a Parameter, not a {type(parameter).__name__}.",
            "Pass layer.weight, or make the Parameter first. A layer with bias=False has no bias.",
        )
    return parameter.shape


def _fill(parameter: Parameter, draw: Callable[[np.random.Generator, Any], Any]) -> Parameter:
    if _skipping.get():
        blank.pop(id(parameter), None)
        return parameter
    about_to_change(default_stream, "state")
    values = draw(default_stream.generator(np), _shape(parameter))
    # A first value is given once, and not on every run of a Program. No undo goes back before it.
    with outside_blocks(), journals.emptied() if id(parameter) in blank else nullcontext():
        load_values([(parameter.name, parameter, values)])
    blank.pop(id(parameter), None)
    return parameter
