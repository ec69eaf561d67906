"""The base of the ready-made layers: settings as in a dataclass, and one step in the views."""

import functools
import inspect
import math
from dataclasses import dataclass
from typing import Any, ClassVar, dataclass_transform

from teachflow.dialects.mindspore._tensor import Function, operation
from teachflow.dialects.mindspore.common.initializer import Uniform, initializer
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.nn.instances import is_ours


@dataclass_transform()
class Layer(Cell):
    """A layer that only applies a `function` names it, and lists that function's settings."""

    _function: ClassVar[Any]
    _shown = ""  # the attributes that printing it lists

    def __init_subclass__(cls, function: Function | None = None) -> None:
        if not is_ours(cls):
            return  # a student's subclass is an ordinary Cell
        if function:
            cls._function = staticmethod(function)
        if inspect.get_annotations(cls):
            cls.__init__ = _set_up(dataclass(cls, repr=False, eq=False).__init__)  # type: ignore[method-assign]
        if not cls.__name__.startswith("_"):
            construct = getattr(cls.construct, "__wrapped__", cls.construct)
            cls.construct = operation(construct, cls.__name__)  # type: ignore[method-assign]

    def __init__(self) -> None:
        super().__init__()

    def _applied(self, *inputs: Any) -> Any:
        settings = getattr(type(self), "__dataclass_fields__", ())
        return self._function(*inputs, **{name: getattr(self, name) for name in settings})

    def extend_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in self._shown.split())


class Applying(Layer):
    def construct(self, x: Any) -> Any:
        return self._applied(x)


def _set_up(take_settings: Function) -> Function:
    @functools.wraps(take_settings)
    def set_up(self: Layer, *args: Any, **kwargs: Any) -> None:
        Cell.__init__(self)
        take_settings(self, *args, **kwargs)

    return set_up


def weights(init: Any, shape: tuple[int, ...], dtype: Any, fan_in: int = 1) -> Parameter:
    """With no `init`, they are spread evenly within ±1 / sqrt(fan_in)."""
    chosen = Uniform(1 / math.sqrt(fan_in)) if init is None else init
    return Parameter(initializer(chosen, shape, dtype))
