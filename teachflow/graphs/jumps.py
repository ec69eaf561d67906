"""Rewrites `break`, `continue` and `return` as flags and `if`s, since a graph cannot jump.

    while going:                  while going:              (and not stopped)
        if found:                     skip = False
            break          ->         if found:
        search()                          skip = stopped = True
                                      else:
                                          search()

A jump sets flags, and what it would have skipped runs only if they are not set.
"""

import ast
from itertools import count
from typing import Any

from teachflow.graphs.syntax import code, in_scope

PREFIX = "_flow_"  # of every name that the rewriter makes up
RESULT, RETURNED, SKIP, STOPPED = (PREFIX + s for s in ("result", "returned", "skip", "stopped"))


class Jumps:
    """Takes the jumps out of one function."""

    def __init__(self) -> None:
        self.stop_flags: dict[ast.stmt, str] = {}  # of each loop that something may end early
        self._numbers = count(1)

    def remove(self, body: list[ast.stmt]) -> list[ast.stmt]:
        first, last = body[0], body[-1]
        if not any(isinstance(node, ast.Return) and node is not last for node in in_scope(body)):
            ending = [last] if isinstance(last, ast.Return) else []
            return self._block(body[: len(body) - len(ending)], []) + ending
        if not _always_jumps(body):
            body = body + code("return None", last)
        template = f"{RETURNED} = False\nBODY\nreturn {RESULT}"
        return code(template, first, BODY=self._block(body, []))

    def _block(self, block: list[ast.stmt], loops: list[int]) -> list[ast.stmt]:
        """`loops` has the number of each loop around the block, the innermost last."""
        done: list[ast.stmt] = []
        for position, statement in enumerate(block):
            rest, may_jump = block[position + 1 :], _may_jump(statement)
            if isinstance(statement, ast.Return | ast.Break | ast.Continue):
                return done + _flags_for(statement, loops)
            if isinstance(statement, ast.If) and may_jump:  # often the rest can be the other branch
                if _always_jumps(statement.body):
                    statement.orelse, rest = statement.orelse + rest, []
                elif _always_jumps(statement.orelse):
                    statement.body, rest = statement.body + rest, []
            done += self._statement(statement, loops)
            if may_jump:
                return done + _unless_skipping(self._block(rest, loops), loops)
        return done

    def _statement(self, statement: Any, loops: list[int]) -> list[ast.stmt]:
        if isinstance(statement, ast.While | ast.For):
            return self._loop(statement, loops)
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return [statement]
        skips_else = isinstance(statement, ast.Try) and any(map(_may_jump, statement.body))
        for part in (statement, *vars(statement).get("handlers", vars(statement).get("cases", []))):
            for field in vars(part).keys() & {"body", "orelse", "finalbody"}:
                setattr(part, field, self._block(getattr(part, field), loops))
        if skips_else:
            statement.orelse = _unless_skipping(statement.orelse, loops)
        return [statement]

    def _loop(self, loop: ast.While | ast.For, loops: list[int]) -> list[ast.stmt]:
        number, orelse = next(self._numbers), self._block(loop.orelse, loops)
        jumps = any(map(_may_jump, loop.body))
        loop.body, loop.orelse = self._block(loop.body, [*loops, number]), []
        if not jumps:
            return [loop, *orelse]
        skip, stopped = f"{SKIP}_{number}", f"{STOPPED}_{number}"
        self.stop_flags[loop] = stopped
        loop.body[:0] = code(f"{skip} = False", loop)
        after = code(f"if {stopped}: pass\nelse: ORELSE", loop, ORELSE=orelse) if orelse else []
        return code(f"{stopped} = False\nLOOP\n{skip} = False", loop, LOOP=[loop]) + after


def _flags_for(jump: ast.Return | ast.Break | ast.Continue, loops: list[int]) -> list[ast.stmt]:
    if isinstance(jump, ast.Continue):
        return code(f"{SKIP}_{loops[-1]} = True", jump)
    if isinstance(jump, ast.Break):
        return code(f"{SKIP}_{loops[-1]} = {STOPPED}_{loops[-1]} = True", jump)
    flags = "".join(f"{SKIP}_{number} = {STOPPED}_{number} = " for number in loops)
    template = f"{RESULT} = VALUE\n{flags}{RETURNED} = True"
    return code(template, jump, VALUE=jump.value or ast.Constant(None))


def _unless_skipping(block: list[ast.stmt], loops: list[int]) -> list[ast.stmt]:
    """Setting the flag again tells a traced branch what it could not know: that it has jumped."""
    flag = f"{SKIP}_{loops[-1]}" if loops else RETURNED
    return block and code(f"if {flag}: {flag} = True\nelse: REST", block[0], REST=block)


def _may_jump(statement: ast.stmt) -> bool:
    """Whether it may skip what follows it."""
    nodes = list(in_scope([statement]))
    loops = [node for node in nodes if isinstance(node, ast.While | ast.For)]
    inside = {node for loop in loops for node in in_scope(loop.body)}
    return any(
        isinstance(node, ast.Return)
        or (isinstance(node, ast.Break | ast.Continue) and node not in inside)
        for node in nodes
    )


def _always_jumps(block: list[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.Return() | ast.Break() | ast.Continue()]:
            return True
        case [ast.If(body=body, orelse=orelse)]:
            return _always_jumps(body) and _always_jumps(orelse)
        case [ast.While(test=ast.Constant(value=endless), body=body)] if endless:
            return not any(isinstance(node, ast.Break) for node in in_scope(body))
    return False
