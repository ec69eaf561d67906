"""Makes a function's rewritten twin: finds its source, rewrites it, and compiles it.

The twin has the same globals, closure, file and line numbers, so errors and views point at what
the user wrote. A library's function is left as it is, and so is one whose source is gone or edited.
"""

import ast
import inspect
import re
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache, partial, update_wrapper
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from teachflow.core.literals import is_tensor
from teachflow.core.source import OUR_PACKAGES, is_installed
from teachflow.graphs import statements
from teachflow.graphs.definitions import Definition, definition_of
from teachflow.graphs.rewriter import CALL, RUNTIME, rewrite
from teachflow.graphs.trace import Trace, current_dialect, current_trace

_PAUSES = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def rewritten(function: Any, always: bool = False) -> Any:
    """What to call in place of a function, a method or a callable object while tracing."""
    if (trace := current_trace()) is None:
        return function
    for builtin, on_tensors in current_dialect().builtins.items():
        if function is builtin:
            return partial(_either, builtin, on_tensors)
    if isinstance(function, MethodType):
        return MethodType(rewritten(function.__func__, always), function.__self__)
    if isinstance(function, partial):
        return partial(rewritten(function.func, always), *function.args, **function.keywords)
    if isinstance(function, FunctionType):
        if (decorated := vars(function).get("_around")) and decorated[0] is function:
            return decorated[1](rewritten(vars(function)["__wrapped__"], always))
        return _twin(function, trace) if _is_users(function, always) else function
    method = inspect.getattr_static(type(function), "__call__", None)
    if isinstance(method, FunctionType):
        return MethodType(rewritten(method, always), function)
    return function


def around(function: Any, decorator: Any) -> Callable[[Any], Callable[..., Any]]:
    """`functools.wraps` for a decorator of ours, so that the function inside is still rewritten."""

    def mark(wrapper: Any) -> Any:
        update_wrapper(wrapper, function)._around = wrapper, decorator  # type: ignore[attr-defined]
        return wrapper

    return mark


def _either(builtin: Any, on_tensors: Any, *args: Any, **kwargs: Any) -> Any:
    if builtin in (enumerate, zip):  # a dataset's own, which a traced `for` can loop over
        datasets = args[:1] if builtin is enumerate else args
        in_graph = bool(args) and all(hasattr(type(x), "enumerate") for x in datasets)
    else:
        in_graph = any(map(is_tensor, args))
    return (on_tensors if in_graph else builtin)(*args, **kwargs)


def _is_users(function: FunctionType, even_in_a_library: bool) -> bool:
    code, package = function.__code__, str(function.__globals__.get("__name__")).partition(".")[0]
    done = not {RUNTIME, CALL}.isdisjoint(code.co_freevars) or RUNTIME in code.co_qualname
    if done or package in OUR_PACKAGES or code.co_flags & _PAUSES:
        return False
    return even_in_a_library or not is_installed(code.co_filename)


def _twin(function: FunctionType, trace: Trace) -> FunctionType:
    original, definition = function.__code__, definition_of(function)
    if definition is None:
        trace.without_source.add(original)
        return function
    code = _recompiled(original, original.co_filename, definition)
    cells = dict(zip(original.co_freevars, function.__closure__ or ()))
    cells |= {RUNTIME: CellType(statements), CALL: CellType(rewritten)}
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


@lru_cache(maxsize=1024)
def _recompiled(original: CodeType, filename: str, definition: Definition) -> CodeType:
    # The function around it keeps its free variables free. The class keeps `self.__x` private.
    classes = re.findall(r"(\w+)\.(?!<locals>)", original.co_qualname) or ["_"]
    free = ", ".join([RUNTIME, CALL, *original.co_freevars])
    module: Any = ast.parse(f"class {classes[-1]}:\n def around({free}): pass")
    around = module.body[0].body[0]
    around.body = [rewrite(_bare(definition))]
    code = compile(ast.fix_missing_locations(module), filename, "exec", dont_inherit=True)
    for _ in ("class", "around", "the twin"):
        [code] = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return code.replace(co_name=original.co_name, co_qualname=original.co_qualname)


def _bare(node: Definition) -> ast.FunctionDef:
    """A copy without decorators and defaults, which were applied already."""
    node = deepcopy(node)
    bare: Any = ast.copy_location(ast.parse("def twin(): pass").body[0], node)
    bare.name, bare.args = f"{RUNTIME}_twin", node.args
    bare.body = node.body if isinstance(node, ast.FunctionDef) else [_returning(node.body)]
    bare.args.defaults, bare.args.kw_defaults = [], [None] * len(bare.args.kwonlyargs)
    for argument in ast.walk(bare.args):
        vars(argument).pop("annotation", None)
    definition: ast.FunctionDef = bare
    return definition


def _returning(value: ast.expr) -> ast.stmt:
    return ast.copy_location(ast.Return(value), value)
