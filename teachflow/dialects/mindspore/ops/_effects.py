"""The operators that do more than compute: they assign, print or stop a gradient."""

from typing import Any

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import WrongTypeError
from teachflow.core.grouping import within
from teachflow.core.program import current_block
from teachflow.dialects.mindspore._compiling import print_on_each_run
from teachflow.dialects.mindspore._tensor import Function, Tensor, operation, promoted, unwrap
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.mindspore.ops._arrays import stretched
from teachflow.dialects.mindspore.ops._indexing import setitem
from teachflow.graphs.nests import map_structure


def updating(function: Function, title: str) -> Function:
    """An operation on a Parameter. If that is trained, the views show it as an update."""
    plain = operation(function, title)

    def call(variable: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(variable, Tensor):
            raise WrongTypeError(f"{title} changes a Parameter, not a {type(variable).__name__}.")
        trained = isinstance(variable, Parameter) and variable.requires_grad
        with within(phase="update") if trained else within():
            return plain(variable, *args, **kwargs)

    return call


def store(variable: Tensor, value: core.Tensor) -> core.Tensor:
    value = value if value.shape else stretched(value, variable.shape)
    variable._assign(value if current_block() else ops.copy(value))  # from_numpy's may change
    if variable._origin:
        setitem(variable, ..., variable)
    variable._refresh_views()
    return variable._core


assign = updating(lambda variable, value: store(variable, promoted(variable, value)[1]), "assign")
assign_add = updating(
    lambda variable, value: store(variable, ops.add(*promoted(variable, value))), "assign_add"
)
assign_sub = updating(
    lambda variable, value: store(variable, ops.subtract(*promoted(variable, value))), "assign_sub"
)


def depend(value: Any, expr: Any) -> Any:
    """`value`, once `expr` has run. In teachflow it has: operators run in the order written."""
    return value


@operation
def stop_gradient(value: Any) -> Any:
    """The same value, through which no gradient flows back."""
    return map_structure(lambda x: ops.stop_gradient(unwrap(x)), value)


@operation
def print_(*input_x: Any) -> None:
    """Print each argument on a line of its own, on every run of a graph too."""
    print_on_each_run(*input_x, sep="\n", style=repr)


__all__ = ["assign", "assign_add", "assign_sub", "depend", "print_", "stop_gradient"]
