"""What do the ready-made layers share? Each is one step in the views, and checks its sizes."""

import math
from typing import Any

from teachflow.core.source import OUR_PACKAGES
from teachflow.dialects.mindspore._tensor import operation
from teachflow.dialects.mindspore.common.initializer import Uniform, initializer
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.nn.cell import Cell


class Layer(Cell):
    """Its `construct` is an operation, named after the class. That of a user's subclass is not."""

    _shown: tuple[str, ...] = ()  # the attributes that printing it lists

    def __init_subclass__(cls) -> None:
        if cls.__module__.partition(".")[0] in OUR_PACKAGES and not cls.__name__.startswith("_"):
            construct = getattr(cls.construct, "__wrapped__", cls.construct)
            cls.construct = operation(construct, cls.__name__)  # type: ignore[method-assign]

    def extend_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in self._shown)


def weights(init: Any, shape: tuple[int, ...], dtype: Any, fan_in: int = 1) -> Parameter:
    """With no `init`, they are spread evenly within ±1 / sqrt(fan_in)."""
    chosen = Uniform(1 / math.sqrt(fan_in)) if init is None else init
    return Parameter(initializer(chosen, shape, dtype))
