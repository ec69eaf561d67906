"""The backward pass as every dialect runs it: from some targets to the gradients of some sources.

A variable that is assigned to has one value after another, and its gradient is the sum of theirs.
"""

from collections.abc import Collection, Container, Iterable, Sequence
from typing import Any

from teachflow import ops
from teachflow.core.autodiff import backward
from teachflow.core.grouping import operator, within
from teachflow.core.program import Node, current_block
from teachflow.core.tape import Tape, tapes
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.training.backward_plans import by_plan
from teachflow.watching.losses import seed_loss

Source = Tensor | Variable
Seeds = Sequence[tuple[Tensor, Tensor | None]]  # each target with its gradient. None means ones
Found = dict[Any, Tensor]  # by source. One that the targets do not depend on is left out


def backpropagate(
    nodes: Sequence[Node],
    seeds: Seeds,
    sources: Collection[tuple[Tensor, Source]],
    ends: Container[Tensor] = frozenset(),
    keep_all: bool = False,
) -> Found:
    """`sources` pairs each tensor with what it is a value of: a variable, or just itself.

    Nothing flows on from the `ends`. With `keep_all`, the tensors on the way are in the result too.
    """
    values = [value for value, _ in sources]
    plain = [y for y, seed in seeds if seed is None]
    found = by_plan(nodes, plain, values) if len(plain) == len(seeds) and not keep_all else None
    if found is None:
        starts = [(y, seed_loss(y, nodes, values) if g is None else g) for y, g in seeds]
        found = backward(nodes, starts, values, ends, keep_all=keep_all)
    totals: Found = {}
    for value, source in sources:
        if value in found and source in totals:
            with within(phase="backward"), operator("sum"):
                totals[source] += found[value]
        elif value in found:
            totals[source] = found[value]
    return found | totals if keep_all else totals


def from_tape(tape: Tape, seeds: Seeds, wanted: Iterable[Source], keep_all: bool = False) -> Found:
    """The same, through what a tape has recorded. What is not a float takes no part."""
    floats = [(y, seed) for y, seed in seeds if y.dtype.kind == "f"]
    for y, _ in floats:
        if y.variable is not None:  # a variable as the target, which no op has read
            tape.notice(y, y.variable)
    distinct = dict.fromkeys(wanted)
    sources = [(x, s) for s in distinct if s.dtype.kind == "f" for x in tape.values_of(s)]
    return backpropagate(tape.nodes.copy(), floats, sources, keep_all=keep_all)  # a tape may grow


def or_zeros(found: Found, source: Source) -> Tensor:
    if source in found:
        return found[source]
    with within(phase="backward"):
        return ops.zeros_like(source)


def stand_in(argument: Tensor) -> Tensor:
    """A new tensor with the same value, so that other uses of the argument do not count."""
    is_followed = argument.tracked or current_block() or tapes.get()
    source = ops.identity(argument) if is_followed else Tensor.holding(argument.array)
    source.name, source.alias = argument.name, argument.label
    return source
