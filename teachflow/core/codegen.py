"""Writes a Plan's instructions as straight-line Python, with one line for each.

A line reads like `v3 = matmul(x0, c1)`, and `teachflow.python_code` prints them all. An argument is
x, a constant c and a result v, each with the number of its slot. The other words come from
teachflow's own kernels. A user's names, text and functions reach the code only as values in its
namespace, so they are never parsed.
"""

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.program import Node
from teachflow_kernels.arrays import Array
from teachflow_kernels.reuse import MAKE_NEW_ARRAYS, UFUNC_CALLS, spare

FILENAME, FIRST_LINE = "<plan>", 2  # that of the first instruction, below `def`
LINES_AT_ONCE = 100  # Python takes 7 kB to compile a line, which would soon outweigh the arrays


class Instruction(NamedTuple):
    node: Node
    kernel: Callable[..., Any]  # with the node's settings bound
    reads: list[int]  # each of these three is a list of slots
    fills: list[int]
    frees: list[int]


class Code:
    """The `lines` of a function from the first slots to `outputs`, and the values that it names."""

    def __init__(
        self,
        instructions: Sequence[Instruction],
        arguments: int,
        constants: Sequence[Array],
        outputs: Sequence[int],
        on_cpu: bool,
    ) -> None:
        self._first_constant, self._first_result = arguments, arguments + len(constants)
        self._on_cpu = on_cpu
        self.namespace: dict[str, Any] = {"__name__": __name__, "np": np, "spare": spare}
        self.namespace["results_of"] = lambda y: y if type(y) is tuple else (y,)
        self.namespace |= {self.name(slot): x for slot, x in enumerate(constants, arguments)}
        self.lines = [f"def run({self._listed(range(arguments))}):"]
        for instruction, dead in zip(instructions, reusable(instructions, outputs)):
            line = f"    {self._statement(instruction, dead)}"
            frees = sorted(slot for slot in instruction.frees if slot >= self._first_result)
            self.lines.append(f"{line}; del {self._listed(frees)}" if frees else line)
        self.lines.append(f"    return [{self._listed(outputs)}]")

    def function(self) -> Callable[..., list[Array]]:
        if len(self.lines) > LINES_AT_ONCE:
            return self._in_parts()
        defined: dict[str, Callable[..., list[Array]]] = {}
        exec(compile("\n".join(self.lines), FILENAME, "exec"), self.namespace, defined)
        return defined["run"]

    def _in_parts(self) -> Callable[..., list[Array]]:
        """The same lines, compiled a few at a time. The parts share one dict of variables."""
        *body, last = [line.strip() for line in self.lines[1:]]
        body.append(last.replace("return", "outputs ="))
        namespace, names, parts = self.namespace, [*map(self.name, range(self._first_constant))], []
        for start in range(0, len(body), LINES_AT_ONCE):
            part = compile("\n".join(body[start : start + LINES_AT_ONCE]), FILENAME, "exec")
            parts.append(part.replace(co_firstlineno=FIRST_LINE + start))

        def run(*arguments: Array) -> Any:
            variables = dict(zip(names, arguments))
            for part in parts:
                exec(part, namespace, variables)
            return variables["outputs"]

        return run

    def name(self, slot: int) -> str:
        letter = "x" if slot < self._first_constant else "c" if slot < self._first_result else "v"
        return f"{letter}{slot}"

    def _listed(self, slots: Sequence[int]) -> str:
        return ", ".join(map(self.name, slots))

    def _statement(self, instruction: Instruction, dead: int | None) -> str:
        node, bound, reads, fills, _ = instruction
        kernel, results, operands = node.op.kernel, self._listed(fills), [*map(self.name, reads)]
        if not (self._on_cpu and node.op.is_plain and _accepts(kernel, *node.attrs)):
            name = self._bind(bound, f"op{len(self.lines) - 1}")
            return f"[{results}] = results_of({name}({', '.join(operands)}))"
        if dead is not None:
            others = [slot for slot in reads if slot != dead]
            out = f"spare({self._listed([dead, *others])})"
            return f"{results} = {UFUNC_CALLS[kernel].format(*operands, out=out)}"
        operands += [self._setting(key, value) for key, value in node.attrs.items()]
        call = f"{self._bind(kernel, kernel.__name__)}({', '.join(operands)})"
        is_one_tuple = len(fills) == 1 and _returns_tuple(kernel)
        return f"[{results}] = {call}" if is_one_tuple else f"{results} = {call}"

    def _setting(self, key: str, value: Any) -> str:
        return f"{key}={repr(value) if _is_literal(value) else self._bind(value, f'the_{key}')}"

    def _bind(self, value: Any, name: str) -> str:
        """The name by which the code finds this value."""
        if self.namespace.get(name, value) is not value:
            name = f"{name}_{len(self.namespace)}"
        self.namespace[name] = value
        return name


def reusable(instructions: Sequence[Instruction], outputs: Sequence[int]) -> list[int | None]:
    """For each instruction, the slot of an operand that it may overwrite, if there is one.

    That is a new array from an earlier kernel, which nothing will read again, not even through a
    view. So it is never a feed, a parameter or a constant, nor anything that an output can see.
    """
    last_seen: dict[int, float] = defaultdict(int, dict.fromkeys(outputs, math.inf))
    for now, (node, _, reads, fills, _) in reversed(list(enumerate(instructions))):
        until: float = now
        if not node.op.is_plain:  # a loop, or a user's function, may keep what it is given
            until = math.inf
        elif node.op.kernel not in MAKE_NEW_ARRAYS:  # its results may be views of its inputs
            until = max([now, *(last_seen[slot] for slot in fills)])
        for slot in reads[: node.op.shapes_from] if node.op.is_plain else reads:
            last_seen[slot] = max(last_seen[slot], until)
    new: set[int] = set()
    found: list[int | None] = []
    for now, (node, _, reads, fills, _) in enumerate(instructions):
        dead = [
            slot
            for slot, x in zip(reads, node.inputs)
            if slot in new and last_seen[slot] == now and node.op.kernel in UFUNC_CALLS
            if x.dtype.kind == "f" and x.ndim and x.shape == node.outputs[0].shape
        ]
        found.append(dead[0] if dead else None)
        if node.op.is_plain and node.op.kernel in MAKE_NEW_ARRAYS:
            new.update(fills)
    return found


def _is_literal(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_literal, value))
    return value is None or (type(value) in (bool, int, float) and abs(value) < 1e18)


@cache
def _accepts(kernel: Callable[..., Any], *keys: str) -> bool:
    """Whether it is a function that itself names all these settings."""
    if not inspect.isfunction(kernel) or not kernel.__name__.isidentifier():
        return False
    return inspect.signature(kernel).parameters.keys() >= set(keys)


@cache
def _returns_tuple(kernel: Callable[..., Any]) -> bool:
    return str(inspect.signature(kernel).return_annotation).startswith("tuple")
