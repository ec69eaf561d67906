"""The module that real Fluid keeps its schedules in, for programs that build their own."""

from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.arithmetic import increment
from teachflow.dialects.paddle.fluid.layers.inputs import create_global_var
from teachflow.dialects.paddle.fluid.layers.schedules import *  # noqa: F403


def _decay_step_counter(begin: int = 0) -> Variable:
    """How often the Program has run before, plus `begin`, as a float."""
    return increment(create_global_var([1], begin - 1, "int64", persistable=True)).astype("float32")
