"""`optimize`, which runs passes over a Program, one after another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from teachflow.compiler.fusing import fuse
from teachflow.compiler.passes import fold, merge, prune
from teachflow.compiler.rewriting import Optimized
from teachflow.core.errors import UsageError, WrongTypeError, suggestion
from teachflow.core.executor import Target
from teachflow.core.program import Program

Pass = Callable[[Optimized], Optimized]
AnyProgram = TypeVar("AnyProgram")

PASSES: dict[str, Pass] = {"prune": prune, "fold": fold, "merge": merge, "fuse": fuse}


def optimize(
    program: AnyProgram, fetch_list: Any, passes: Sequence[str | Pass] | None = None
) -> AnyProgram:
    """A new Program that gives the same fetches for less work, and shares the parameters.

    It keeps updates, random ops, printing and collectives. Each of `passes` is "prune", "fold",
    "merge", "fuse" or a function from Program to Program. The default is those four, in that order.

    >>> from teachflow import input
    >>> with Program() as program:
    ...     x = input("x", [None])
    ...     unused, y = x - 1, (x + 1) * (x + 1)
    >>> optimize(program, [y], ["prune", "merge"])
    Program:
      add_0 = add(x, 1)
      multiply_0 = multiply(add_0, add_0)
    """
    result = Optimized(*with_targets(program, fetch_list))
    for _, after in after_each_pass(result, passes):
        result = after
    wrap: Callable[[Any], AnyProgram] = getattr(program, "_around", lambda core: core)
    return wrap(result)


def optimize_trace(program: Program, targets: Sequence[Target]) -> Program:
    """What `jit` and the graph modes run."""
    return fuse(merge(fold(prune(Optimized(program, targets)))), only_if_faster=True)


def with_targets(program: Any, fetch_list: Any) -> tuple[Program, list[Target]]:
    """The core's Program, and the tensors and variables that the fetch list means."""
    items = fetch_list if isinstance(fetch_list, list | tuple) else [fetch_list]
    items = [] if fetch_list is None else items
    if hasattr(type(program), "_targets_"):  # a dialect's
        return program._describe_(), program._targets_(items)
    if not isinstance(program, Program):
        raise WrongTypeError(
            f"optimize needs a Program first, not a {type(program).__name__}.",
            "For a function or a Module, use jit, which optimizes what it traces.",
        )
    if wrong := [item for item in items if not isinstance(item, Target | str)]:
        raise WrongTypeError(
            f"fetch_list takes tensors or their names, not a {type(wrong[0]).__name__}."
        )
    return program, [program.find(item) if isinstance(item, str) else item for item in items]


def after_each_pass(
    program: Optimized, passes: Sequence[str | Pass] | None
) -> Iterator[tuple[str, Optimized]]:
    """The name of each pass, and the Program as it leaves it."""
    if not isinstance(passes, list | tuple | None):
        raise WrongTypeError("passes is a list.", "Write passes=['prune'], with the brackets.")
    for given in PASSES if passes is None else passes:
        if callable(given):
            name = getattr(given, "__name__", "your pass")
            program = _run_own_pass(given, name, program)
        elif isinstance(given, str) and given in PASSES:
            name, program = given, PASSES[given](program)
        else:
            fix = suggestion(str(given), PASSES) or f"Use {list(PASSES)}, or a function."
            raise UsageError(f"There is no pass {given!r:.40}.", fix)
        yield name, program


def _run_own_pass(function: Pass, name: str, program: Optimized) -> Optimized:
    """It is given copies of the nodes, which it may change, and what it returns is checked."""
    copies = [replace(node, inputs=[*node.inputs], attrs={**node.attrs}) for node in program.nodes]
    result = function(program.with_nodes(copies))
    if not isinstance(result, Optimized):
        raise WrongTypeError(
            f"The pass {name} returned {type(result).__name__}, not the Program it was given.",
            "End it with `return rewrite(program, rule)`.",
        )
    known = program.with_nodes([]).tensors
    for reads, makes in [*((n.inputs, n.outputs) for n in result.nodes), (program.outputs, [])]:
        if lost := [x.name for x in reads if x.array is None and x not in known]:
            raise UsageError(
                f"After the pass {name}, {lost[0]!r} is needed before any op has computed it.",
                "Remove an op only if nothing reads its output, or replace it with rewrite.",
            )
        known.update(makes)
    return program.with_nodes(result.nodes)
