"""The syntax tree of a running function, found in its file or notebook cell.

The file may have been edited since it was imported, so its text counts only if it compiles to the
code that is running.
"""

import __future__

import ast
import linecache
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda


def definition_of(function: FunctionType) -> Definition | None:
    """None if the function has no source, or none that it was compiled from."""
    code = function.__code__
    for _ in ("the text that Python has cached", "the text on disk"):
        source = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if found := _definition(code, source):
            return found
        linecache.checkcache(code.co_filename)
    return None


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@lru_cache(maxsize=1024)
def _definition(code: CodeType, source: str) -> Definition | None:
    nodes, compiled = _read(source, code.co_flags & __future__.annotations.compiler_flag)
    namesakes = [other for other in compiled if other.co_qualname == code.co_qualname]
    # pytest compiles `assert` its own way, so no text would give a test module's code.
    is_a_test = any("@pytest_ar" in inner.co_names for inner in codes_in(code))
    if not is_a_test and code not in namesakes:
        moved = [other for other in namesakes if _without_lines(other) == _without_lines(code)]
        if not moved:
            return None
        code = moved[0]
    found = [node for node in nodes if _defines(node, code)]
    return found[-1] if found else None  # of lambdas within lambdas, the innermost


@lru_cache(maxsize=16)
def _read(source: str, flags: int) -> tuple[list[Definition], list[CodeType]]:
    """The functions in a text, as syntax trees and as code."""
    without_magics = re.sub(r"(?m)^([ \t]*)[%!]+\w.*", r"\1pass", source)
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for text in (source, without_magics):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            # A notebook compiles each statement alone, which can give other instructions.
            units = [tree, *(ast.Module([statement], []) for statement in tree.body)]
            compiled = [compile(unit, "", "exec", flags, dont_inherit=True) for unit in units]
            nodes = [node for node in ast.walk(tree) if isinstance(node, Definition)]
            return nodes, [code for unit in compiled for code in codes_in(unit)]
    return [], []


def _without_lines(code: CodeType) -> CodeType:
    constants = [_without_lines(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.replace(co_firstlineno=1, co_linetable=b"", co_consts=tuple(constants))


def _defines(node: Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return (node.name, first_line) == (code.co_name, code.co_firstlineno)
    # Several lambdas may share a line, so see whose body holds all that the code does.
    body: Any = node.body
    spans: Any = [span for span in code.co_positions() if span[3]]
    return (code.co_name, node.lineno) == ("<lambda>", code.co_firstlineno) and all(
        (body.lineno, body.col_offset) <= (line, column)
        and (end_line, end_column) <= (body.end_lineno, body.end_col_offset)
        for line, end_line, column, end_column in spans
    )
