"""Programs and their variables, under the module name that Fluid gives them."""

from contextlib import AbstractContextManager, nullcontext

from teachflow.core.errors import UsageError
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
    "default_startup_program", "in_dygraph_mode", "name_scope", "program_guard", "require_version",
]  # fmt: skip


def name_scope(prefix: str | None = None) -> AbstractContextManager[None]:
    """A hint: in Fluid it groups operators for drawing, and names no variable."""
    return nullcontext()


def require_version(min_version: str, max_version: str | None = None) -> None:
    """Refuse a program that was written for another release than 1.8.5."""
    low, high = (
        [*map(int, text.split(".")), 0, 0][:3] for text in (min_version, max_version or "9")
    )
    if not low <= [1, 8, 5] <= high:
        wanted = f"{min_version} to {max_version}" if max_version else f"{min_version} or later"
        raise UsageError(f"This program needs Paddle {wanted}, and teachflow follows 1.8.5.")


publish(globals())
