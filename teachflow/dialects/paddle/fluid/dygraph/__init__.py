"""Fluid's imperative mode: the same layers, computed at once, with `backward()` for gradients."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.dygraph import base
from teachflow.dialects.paddle.fluid.dygraph.base import enabled, guard, no_grad, to_variable

__all__ = ["base", "enabled", "guard", "no_grad", "to_variable"]
publish(globals())
