"""What `ops.tanh??` shows: its formula, and the source of its kernel and of its gradient."""

import ast
import inspect
from collections.abc import Callable
from textwrap import dedent, indent
from types import FunctionType
from typing import Any

from teachflow.core.autodiff import flat
from teachflow.core.op import Op
from teachflow.graphs.definitions import definition_of
from teachflow_widgets.translation import tr

Function = Callable[..., Any]


def definition(op: Op) -> str:
    kernels = _inside(op.kernel) or [op.kernel]
    sections = {
        tr("The maths:"): _formula(op, kernels[0]),
        tr("The kernel, on arrays:"): "\n".join(map(_source, kernels)),
        tr("The gradient of each input, where g is that of out:"): _gradient(op),
    }
    return "\n\n".join(f"{title}\n{indent(text, '    ')}" for title, text in sections.items())


def _formula(op: Op, kernel: Function) -> str:
    """The stepper's formula, with the kernel's own names for the inputs."""
    names = list(inspect.signature(kernel).parameters) if inspect.isfunction(kernel) else ["x"]
    text = tr(op.formula) or f"{op.name}({', '.join(names)})"
    for position, name in enumerate(names):
        text = text.replace(f"{{{position}}}", name)
    lines = text.replace("{", "").replace("}", "").splitlines()  # a setting shows as its name
    if len(lines) == 1:
        return f"out = {lines[0]}"
    return "\n".join(f"out[{number}] = {line}" for number, line in enumerate(lines))


def _gradient(op: Op) -> str:
    if op.gradient is flat:
        return tr("It gives its inputs no gradient.")
    rules = map(_source, _inside(op.gradient) if op.gradient else [])
    return "\n".join(rules) or tr("There is no rule, so nothing can be differentiated through it.")


def _inside(function: Function) -> list[Function]:
    """The functions that `each` or `define_op` was given, or else this one."""
    is_ours = str(getattr(function, "__module__", "")).startswith("teachflow.")
    if not (is_ours and inspect.isfunction(function) and function.__closure__):
        return [function]
    held = [cell.cell_contents for cell in function.__closure__]
    items = [item for value in held for item in (value if type(value) is tuple else [value])]
    return [found for item in items if callable(item) for found in _inside(item)]


def _source(function: Function) -> str:
    try:
        if function.__name__ == "<lambda>" and isinstance(function, FunctionType):
            found = definition_of(function)  # several may share a line
            return ast.unparse(found) if found else repr(function)
        return dedent(inspect.getsource(function)).rstrip()
    except (AttributeError, OSError, SyntaxError, TypeError, ValueError):  # it is not in a file
        return repr(function)
