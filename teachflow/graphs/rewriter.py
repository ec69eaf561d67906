"""Rewrites a function so that a trace sees both branches: a tensor can redefine `+`, but not `if`.

The source is rewritten first. Each branch, or loop body, becomes a little function:

    if x > 0:                     def if_true():
        y = x                         nonlocal y; y = x
    else:              ->         def if_false():
        y = -x                        nonlocal y; y = -x
                                  if_(x > 0, if_true, if_false, slots(lambda: [y]))

`if_` can then call one of them, as Python would, or trace both. Read `statements.py` next.
"""

import ast
from typing import Any

from teachflow.graphs.jumps import PREFIX, Jumps
from teachflow.graphs.syntax import assigned, assigned_parts, code, in_scope, mentioned, read_after

RUNTIME = PREFIX + "run"  # the module `statements`, as rewritten code knows it
CALL = PREFIX + "rewritten"  # turns each function that it calls into its rewritten twin


def rewrite(function: ast.FunctionDef) -> ast.FunctionDef:
    """Rewrite a function in place, unless it pauses or a `finally` in it jumps."""
    nodes = list(in_scope(function.body))
    finals = [s for node in nodes if isinstance(node, ast.Try) for s in in_scope(node.finalbody)]
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes) or any(
        isinstance(node, ast.Return | ast.Break | ast.Continue) for node in finals
    ):
        return function
    rewriter, local = _Rewriter(function), assigned(function.body)
    function.body = rewriter.jumps.remove(function.body)
    local = (local | assigned(function.body)) - rewriter.globals - rewriter.nonlocals
    # An annotation makes a name local without giving it a value, so that `nonlocal` can find it.
    header = [f"global {name}" for name in sorted(rewriter.globals)]
    header += [f"nonlocal {name}" for name in sorted(rewriter.nonlocals)]
    header += [f"{name}: object" for name in sorted(local)]
    docstring = function.body[: ast.get_docstring(function) is not None]
    body = rewriter.block(function.body[len(docstring) :])
    function.body = docstring + code("\n".join(header), function) + body
    return function


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: ast.FunctionDef) -> None:
        nodes = list(in_scope(function.body))
        self.globals = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
        self.nonlocals = {name for n in nodes if isinstance(n, ast.Nonlocal) for name in n.names}
        self.first_parameter = [*function.args.posonlyargs, *function.args.args][:1]
        loops = [node for node in nodes if isinstance(node, ast.While | ast.For)]
        self.needed = {loop: read_after(loop, function) for loop in loops}
        self.jumps = Jumps()

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        module = ast.Module(statements, [])
        self.generic_visit(module)
        return module.body

    # Statements

    def visit_If(self, node: ast.If) -> Any:
        slots = self._slots(node.body + node.orelse)
        call = f"{RUNTIME}.if_(TEST, {PREFIX}if_true, {PREFIX}if_false, {slots})"
        return [
            self._function("if_true()", node, node.body),
            self._function("if_false()", node, node.orelse),
            *code(call, node, TEST=self.visit(node.test)),
        ]

    def visit_While(self, node: ast.While) -> Any:
        options = self._loop_options(node, [node.test, *node.body])
        return [
            self._function("test()", node, code("return TEST", node, TEST=node.test)),
            self._function("turn()", node, node.body),
            *code(f"{RUNTIME}.while_({PREFIX}test, {PREFIX}turn, {options})", node),
        ]

    def visit_For(self, node: ast.For) -> Any:
        body = code(f"TARGET = {PREFIX}item", node, TARGET=node.target) + node.body
        call = f"{RUNTIME}.for_(ITEMS, {PREFIX}turn, {self._loop_options(node, body)})"
        turn = self._function(f"turn({PREFIX}item)", node, body)
        return [turn, *code(call, node, ITEMS=self.visit(node.iter))]

    def _function(self, signature: str, at: ast.stmt, body: list[ast.stmt]) -> Any:
        """A function that runs these statements on the variables of the one around it."""
        lines = [
            f"{'global' if name in self.globals else 'nonlocal'} {name}; "
            for name in sorted(assigned(body) | self.globals)
        ]
        return code(f"def {PREFIX}{signature}: {''.join(lines)}BODY", at, BODY=self.block(body))[0]

    def _slots(self, nodes: list[Any]) -> str:
        """Code that finds everything that these nodes may assign to."""
        names = assigned(nodes)
        arguments = [f"lambda: [{', '.join(sorted(names - self.globals))}]"]
        arguments += [f"({n!r}, lambda: (globals(), {n!r}))" for n in sorted(names & self.globals)]
        for part in assigned_parts(nodes):
            if names.isdisjoint(mentioned(part)):
                key = part.slice if isinstance(part, ast.Subscript) else ast.Constant(part.attr)
                find = f"lambda: ({ast.unparse(part.value)}, {ast.unparse(key)})"
                arguments.append(f"({ast.unparse(part)!r}, {find})")
        return f"{RUNTIME}.slots({', '.join(dict.fromkeys(arguments))})"

    def _loop_options(self, loop: ast.While | ast.For, nodes: list[Any]) -> str:
        stopped = self.jumps.stop_flags.get(loop, False)
        return f"{self._slots(nodes)}, lambda: {stopped}, {self.needed[loop]}"

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> Any:
        return ast.copy_location(ast.Pass(), node)  # each function declares them all, at its top

    visit_Nonlocal = visit_Global

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return ast.copy_location(ast.Pass(), node)
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return rewrite(node)

    def visit_ClassDef(self, node: ast.ClassDef | ast.AsyncFunctionDef) -> Any:
        return node  # methods are rewritten when they are called

    visit_AsyncFunctionDef = visit_ClassDef

    # Expressions

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if ast.unparse(node.func) == "super" and not node.args and self.first_parameter:
            return _expression(f"super(__class__, {self.first_parameter[0].arg})", node)
        node.func = _expression(f"{CALL}(FUNCTION)", node.func, FUNCTION=node.func)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store) and isinstance(node.value, ast.Name):
            node.value = _expression(f"{RUNTIME}.alone(X)", node.value, X=node.value)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        if not isinstance(node.op, ast.Not):
            return self.generic_visit(node)
        return _expression(f"{RUNTIME}.not_(X)", node, X=self.visit(node.operand))

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        first, *others = node.values
        if assigned(others):  # inside a lambda, := would bind the lambda's name
            return self.generic_visit(node)
        rest = ast.copy_location(ast.BoolOp(node.op, others), node) if others[1:] else others[0]
        call = f"{RUNTIME}.{'and_' if isinstance(node.op, ast.And) else 'or_'}(A, lambda: B)"
        return _expression(call, node, A=self.visit(first), B=self.visit(rest))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        self.generic_visit(node)
        if assigned([node.body, node.orelse]):
            return node
        call = f"{RUNTIME}.choose(TEST, lambda: A, lambda: B)"
        return _expression(call, node, TEST=node.test, A=node.body, B=node.orelse)

    def visit_Compare(self, node: ast.Compare) -> Any:
        """`a < b < c` means `a < b and b < c`, with `b` computed once."""
        if len(node.ops) == 1 or assigned([node]):
            return self.generic_visit(node)
        left, middle = (ast.Name(PREFIX + name, ast.Load()) for name in ("left", "middle"))
        first = ast.copy_location(ast.Compare(left, node.ops[:1], [middle]), node)
        rest = ast.copy_location(ast.Compare(middle, node.ops[1:], node.comparators[1:]), node)
        call = f"(lambda {left.id}, {middle.id}: FIRST and REST)(A, B)"
        parts = {"FIRST": first, "REST": rest, "A": node.left, "B": node.comparators[0]}
        return self.generic_visit(_expression(call, node, **parts))


def _expression(template: str, at: ast.expr, **parts: ast.expr) -> Any:
    return code(template, at, **parts)[0].value
