"""Programs and their variables, under the module name that Fluid gives them."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._program import (
    Block,
    Operator,
    Program,
    default_main_program,
    default_startup_program,
    in_dygraph_mode,
    program_guard,
)
from teachflow.dialects.paddle.fluid._variable import Parameter, Variable

__all__ = [
    "Block", "Operator", "Parameter", "Program", "Variable", "default_main_program",
    "default_startup_program", "in_dygraph_mode", "program_guard",
]  # fmt: skip
publish(globals())
