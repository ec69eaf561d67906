"""Where old tutorials look for `memory_optimize`."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid.compiler import memory_optimize

__all__ = ["memory_optimize"]
publish(globals())
