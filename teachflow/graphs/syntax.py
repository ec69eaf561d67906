"""What the rewriter needs of a syntax tree: the names that a statement assigns, and new code."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def code(template: str, at: ast.AST, **parts: ast.expr | list[ast.stmt]) -> list[Any]:
    """The template's statements, said to be where `at` starts, with `parts` for their names."""
    module = ast.parse(template)
    for node in ast.walk(module):
        if hasattr(node, "lineno"):
            node.lineno = vars(node)["end_lineno"] = vars(at)["lineno"]
            vars(node)["col_offset"] = vars(node)["end_col_offset"] = vars(at)["col_offset"]

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> Any:
            value = self.visit(node.value)
            if isinstance(value, list):
                return value or ast.Pass()
            return ast.copy_location(ast.Expr(value), node)

    filled: list[Any] = Fill().visit(module).body
    return filled


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and all that is within them, but not the insides of nested functions."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):  # its target is its own
            yield from in_scope([node.iter, *node.ifs])
        elif not isinstance(node, _SCOPES):
            yield from in_scope(ast.iter_child_nodes(node))


def assigned(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that this code binds or deletes."""
    names: set[str | None] = set()
    for node in in_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        else:  # def, class, `except ... as`, and the patterns of `match`
            names.add(getattr(node, "name", None) or getattr(node, "rest", None))
    return set(filter(None, names))


def assigned_parts(nodes: Iterable[ast.AST]) -> list[ast.Attribute | ast.Subscript]:
    """The attributes and items that this code sets, where finding their owner does nothing else."""
    plain = (ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.UnaryOp)
    return [
        node
        for node in in_scope(nodes)
        if isinstance(node, ast.Attribute | ast.Subscript)
        and isinstance(node.ctx, ast.Store)
        and all(isinstance(part, plain) for part in ast.walk(node) if isinstance(part, ast.expr))
    ]


def mentioned(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def read_after(loop: ast.stmt, function: ast.AST) -> list[str]:
    """The names that the next line to mention them, below the loop, reads."""
    nodes = list(ast.walk(function))
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign)}  # x += 1 reads x
    uses = sorted(
        (node.lineno, not (isinstance(node.ctx, ast.Load) or node in updated), node.id)
        for node in nodes
        if isinstance(node, ast.Name) and node.lineno > (loop.end_lineno or 0)
    )
    only_written = {name: written for _, written, name in reversed(uses)}
    return [name for name, written in only_written.items() if not written]
