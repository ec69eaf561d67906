"""Fluid's Programs, and the default one that layers add to unless a guard has chosen another.

A Fluid Program is a core Program plus a table of its variables by name.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakSet

from teachflow.core import program as core
from teachflow.core.errors import UsageError, WrongTypeError, suggestion
from teachflow.core.mode import Stack
from teachflow.core.pruning import keeping, needed_for
from teachflow.core.session import default_stream, on_reset
from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.watching.steps import Step, steps
from teachflow_kernels.creation import Stream

__all__ = [
    "Block", "Operator", "Program", "default_main_program", "default_startup_program",
    "in_dygraph_mode", "program_guard",
]  # fmt: skip


class Operator:
    """One entry of `block.ops`."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self.type = step.operator.name
        self.input_arg_names = [tensor.name for tensor in step.inputs]
        self.output_arg_names = [tensor.name for tensor in step.outputs]

    def all_attrs(self) -> dict[str, Any]:
        description = self._step.operator.details
        return dict(description.attrs) if description else {}

    def __repr__(self) -> str:
        return (
            f"{', '.join(self.output_arg_names)} = {self.type}({', '.join(self.input_arg_names)})"
        )


class Block:
    def __init__(self, program: Program, block: core.Block) -> None:
        self.program, self._block, self.vars = program, block, program._vars

    @property
    def ops(self) -> list[Operator]:
        return [Operator(step) for step in steps(self._block.nodes)]

    def has_var(self, name: str) -> bool:
        return name in self.vars

    def var(self, name: str) -> Any:
        if name not in self.vars:
            raise UsageError(
                f"This Program has no variable {name!r}.",
                suggestion(name, self.vars)
                or "Fluid makes up its own names: use the Variable itself, without quotes, or its "
                ".name. If it is from before a reset, build it again.",
            )
        return self.vars[name]

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.ops))

    def all_parameters(self) -> list[Any]:
        return [variable for variable in self.vars.values() if variable._is_parameter]


class Program:
    """A list of operators, and the variables that they read and write."""

    def __init__(self) -> None:
        self._core = core.Program()
        self._vars: dict[str, Any] = {}  # each Variable enters itself
        self.random_seed = 0

    @property
    def random_seed(self) -> int:
        """Makes the random operators added from now on repeatable. 0 means none."""
        return self._seed

    @random_seed.setter
    def random_seed(self, seed: int) -> None:
        self._seed, self._stream = seed, Stream(seed) if seed else default_stream

    def global_block(self) -> Block:
        return Block(self, self._core)

    @property
    def blocks(self) -> list[Block]:
        found: list[core.Block] = [self._core]
        for block in found:
            found += [inner for node in block.nodes for inner in node.blocks]
        return [Block(self, block) for block in found]

    @property
    def num_blocks(self) -> int:
        return len(self.blocks)

    def block(self, index: int) -> Block:
        return self.blocks[index]

    def list_vars(self) -> list[Any]:
        return list(self._vars.values())

    def all_parameters(self) -> list[Any]:
        return self.global_block().all_parameters()

    def clone(self, for_test: bool = False) -> Program:
        """A copy that shares the parameters. The one for testing predicts, and never trains."""
        return self._around(self._core.clone(for_test))

    def _prune(self, targets: Any) -> Program:
        """A copy with only the operators that these variables or operators need."""
        wanted = []
        for target in targets if isinstance(targets, list | tuple) else [targets]:
            if isinstance(target, Operator):
                wanted += target._step.outputs
            else:
                variable = self.global_block().var(
                    target if isinstance(target, str) else target.name
                )
                wanted.append(self._core.read(variable._cell))
                wanted += [variable._lod.offsets] if variable._lod else []
        return self._around(keeping(self._core, needed_for(wanted, self._core.nodes)))

    def _targets_(self, fetch_list: list[Any]) -> list[Any]:
        """For `teachflow.optimize`: what a run that fetches these variables reads."""
        found = [self.global_block().var(str(getattr(x, "name", x))) for x in fetch_list]
        return [v._cell for v in found] + [v._lod.offsets for v in found if v._lod]

    def _around(self, program: core.Program) -> Program:
        """A copy with these nodes, and without the variables that only the others used."""
        twin = copy.copy(self)
        dropped = _names_in(self._core) - _names_in(program)
        twin._core = program
        twin._vars = {
            n: copy.copy(v) for n, v in self._vars.items() if n not in dropped or v.is_data
        }
        for variable in twin._vars.values():
            variable._home = twin
        return twin

    def to_string(self, throw_on_error: bool = False, with_details: bool = False) -> str:
        return repr(self)

    def __repr__(self) -> str:
        lines = []
        for number, block in enumerate(self.blocks):
            lines += [f"block {number}:", *(f"  {op}" for op in block.ops)]
        return "\n".join(lines)

    def _describe_(self) -> core.Program:
        return self._core

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self._core._repr_mimebundle_(**options)

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Program", name)


def _names_in(program: core.Program) -> set[str]:
    return {tensor.name for node in program.nodes for tensor in (*node.inputs, *node.outputs)}


@dataclass
class Evaluated:
    """The dygraph Layers that eval() has switched since the last train()."""

    layers: WeakSet[Any] = field(default_factory=WeakSet)


@dataclass
class _Defaults:
    main: Program = field(default_factory=Program)
    startup: Program = field(default_factory=Program)
    dygraph: bool = False
    no_grad: bool = False
    testing: bool | None = None  # the mode of the dygraph Layer that is being called, if one is
    evaluated: Evaluated = field(default_factory=Evaluated)


outermost = _Defaults()  # what holds outside every guard
_guards: Stack[_Defaults] = Stack("fluid_guards")
on_reset.append(lambda: vars(_defaults()).update(main=Program(), startup=Program()))


def _defaults() -> _Defaults:
    return _guards.innermost(outermost)


def default_main_program() -> Program:
    """The Program that layers add their operators to."""
    return _defaults().main


def default_startup_program() -> Program:
    """The Program that gives the parameters their first values."""
    return _defaults().startup


def in_dygraph_mode() -> bool:
    return _defaults().dygraph


def in_test_mode() -> bool:
    """Whether `layers.dropout` acts as in testing. Outside a Layer, the latest switch decides."""
    now = _defaults()
    testing = bool(now.evaluated.layers) if now.testing is None else now.testing
    return now.dygraph and (now.no_grad or testing)


@contextmanager
def switched(**changes: Any) -> Iterator[None]:
    with _guards.pushed(replace(_defaults(), **changes)):
        yield


def program_guard(
    main_program: Program, startup_program: Program | None = None
) -> AbstractContextManager[None]:
    """Make these the default programs inside."""
    startup = startup_program or _defaults().startup
    if not isinstance(main_program, Program) or not isinstance(startup, Program):
        raise WrongTypeError(
            "program_guard needs Programs.", "Write fluid.Program(), with brackets."
        )
    return switched(main=main_program, startup=startup)


def building() -> AbstractContextManager[Any]:
    """Have core ops append to the default main program, or to the loop body that is open in it."""
    block, main = core.current_block(), _defaults().main._core
    is_open = _defaults().dygraph or (block and block.root is main)
    return nullcontext() if is_open else core.open_blocks.pushed(main)


publish(globals())
