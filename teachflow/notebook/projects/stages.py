"""Tells whether a stage of a project has been written, so that cells that use it can wait."""

import ast
import inspect
from textwrap import dedent
from typing import Any

from teachflow_widgets.translation import tr


def ready(*parts: Any) -> bool:
    """Whether these functions and classes are written. If not, it prints which are still blank."""
    blank = [part.__name__ for part in parts if is_blank(part)]
    if blank:
        print(tr("Run this cell again when you have written: {names}.", names=", ".join(blank)))
    return not blank


def is_blank(part: Any) -> bool:
    """Whether a function, or a method of a class, still has a `...` where an answer goes."""
    if isinstance(part, type):
        return any(is_blank(method) for _, method in inspect.getmembers(part, inspect.isfunction))
    try:
        tree = ast.parse(dedent(inspect.getsource(part)))
    except (OSError, TypeError, SyntaxError):  # it has no source of its own to read
        return False
    # Only as a whole value: in `x[..., 0]` the dots are an index.
    statements = [s for s in ast.walk(tree) if isinstance(s, ast.Expr | ast.Assign | ast.Return)]
    return any(isinstance(s.value, ast.Constant) and s.value.value is ... for s in statements)
