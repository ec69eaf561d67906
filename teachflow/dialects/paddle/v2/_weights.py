"""What a layer knows about its parameters: their names and shapes, and how they start."""

import math
from typing import Any, NamedTuple

from teachflow import ops
from teachflow.core.errors import WrongTypeError
from teachflow.core.program import outside_blocks
from teachflow.dialects.paddle.v2._flags import flags
from teachflow.dialects.paddle.v2.attr import Param


class Weight(NamedTuple):
    name: str
    shape: tuple[int, ...]
    attr: Param
    mean: float = 0.0
    spread: float = 0.0  # the standard deviation or, if uniform, half of the range
    uniform: bool = False

    def first_value(self) -> Any:
        if self.attr.initializer:
            return self.attr.initializer(self.name)
        with outside_blocks():
            if self.uniform:
                low, high = self.mean - self.spread, self.mean + self.spread
                return ops.uniform(self.shape, low, high, stream=flags.stream).numpy()
            return ops.normal(self.shape, self.mean, self.spread, stream=flags.stream).numpy()


def weight(name: str, shape: tuple[int, ...], attr: Any, std: float | None = None) -> Weight:
    """Unless `attr` says otherwise, a weight with more inputs starts smaller."""
    attr = given("param_attr", attr, Param, Param())
    name, low, high = attr.name or f"_{name}", attr.initial_min, attr.initial_max
    if attr.initial_std is not None or attr.initial_mean is not None:
        spread = 0.01 if attr.initial_std is None else attr.initial_std
        return Weight(name, shape, attr, attr.initial_mean or 0.0, spread)
    if low is not None and high is not None:
        return Weight(name, shape, attr, (low + high) / 2, (high - low) / 2, uniform=True)
    return Weight(name, shape, attr, 0.0, std or 1 / math.sqrt(shape[0]))


def bias(layer: str, shape: tuple[int, ...], attr: Any) -> list[Weight]:
    """One bias, or none if `attr` is False. Given any Param, it starts as a weight would."""
    if attr is False:
        return []
    attr = Param(initial_std=0.0) if attr is None or attr is True else attr
    return [weight(f"{layer}.wbias", shape, given("bias_attr", attr, Param, Param()))]


def given(argument: str, value: Any, kind: type, default: Any) -> Any:
    """An argument that must be an object of one kind, such as `act=Relu()`, or else None."""
    if not isinstance(value, kind | None):
        module = kind.__module__.rpartition(".")[2]
        shown = f"the class {value.__name__}" if isinstance(value, type) else f"{value!r:.40}"
        raise WrongTypeError(
            f"{argument} takes an object from paddle.{module}, not {shown}.",
            f"Write it with its brackets, as in paddle.{module}.{type(default).__name__}().",
        )
    return default if value is None else value
