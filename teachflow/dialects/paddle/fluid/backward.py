"""A Program's backward pass. The core appends it, and Fluid gives each gradient a name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.program import Node, current_block
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._builder import checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.ops import identity
from teachflow.ops.shapes import identical
from teachflow.training.backpropagation import backpropagate
from teachflow.training.parameters import values_in
from teachflow.watching.losses import seed_loss

__all__ = ["append_backward", "gradients"]


def append_backward(
    loss: Variable, parameter_list: Iterable[Any] | None = None, no_grad_set: Any = None
) -> list[tuple[Variable, Variable]]:
    """Append the gradients of a loss, each as `name@GRAD`. Returns (parameter, gradient) pairs."""
    checked_variables("append_backward", [loss])
    with program_of(loss) as program:
        found = _differentiate([(loss, None)], [], no_grad_set)
    block = program.global_block()
    chosen = block.all_parameters() if parameter_list is None else named(block, parameter_list)
    return [
        (p, found[p.name]) for p in chosen if p.name in found and getattr(p, "trainable", False)
    ]


def gradients(
    targets: Any, inputs: Any, target_gradients: Any = None, no_grad_set: Any = None
) -> list[Variable | None]:
    """The gradient of the targets for each input; None where there is none."""
    targets, inputs = (checked_variables("gradients", group) for group in (targets, inputs))
    given = target_gradients
    given = list(given) if isinstance(given, list | tuple) else [given] * len(targets)
    if len(given) != len(targets):
        raise ShapeError(f"There are {len(targets)} targets, but {len(given)} target_gradients.")
    with program_of(targets[0]):
        found = _differentiate(list(zip(targets, given)), inputs, no_grad_set)
    return [found.get(variable.name) for variable in inputs]


@contextmanager
def program_of(variable: Variable, startup: Any = None) -> Iterator[_program.Program]:
    """Make the variable's program the default one."""
    if _program.in_dygraph_mode():
        raise UsageError("In dygraph mode there is no Program to add to.", "Call loss.backward().")
    program = variable._home
    with _program.program_guard(program, startup), _program.building():
        yield program


def named(block: _program.Block, items: Iterable[Any]) -> list[Variable]:
    return [block.var(getattr(item, "name", item)) for item in items]


def _differentiate(
    targets: list[tuple[Variable, Variable | None]], inputs: list[Variable], no_grad_set: Any
) -> dict[str, Variable]:
    program, block = _program.default_main_program(), current_block()
    assert block is not None
    loss, unwanted = targets[0][0]._read(), named(program.global_block(), no_grad_set or ())
    flowing = [v for v in inputs or program.list_vars() if not v.stop_gradient]
    # A parameter starts afresh at each write. For any other variable, take its last value.
    weights = values_in(block, {v._cell for v in flowing if v._is_parameter}, loss)
    asking = [v for v in flowing if not v._is_parameter and (inputs or v._asks_for_gradient)]
    values = [v._read() for v in asking if block.knows(v._cell)]
    sources: list[Any] = [*weights.items(), *zip(values, values)]
    with within(phase="backward"):
        seeds = [_seed(target, given, block.nodes, weights) for target, given in targets]
    with _stopping(program, [*unwanted, *(v for v in program.list_vars() if v.stop_gradient)]):
        found = backpropagate(block.nodes, seeds, sources, ends=weights, keep_all=True)
    # A variable that was overwritten has several values. The last found is its first.
    by_name = {x.name: g for x, g in found.items() if x.name in program._vars}
    return {name: _gradient_variable(program._vars[name], g) for name, g in by_name.items()}


def _seed(
    target: Variable, given: Variable | None, nodes: list[Node], weights: Iterable[Tensor]
) -> tuple[Tensor, Tensor]:
    if given is None:
        with operator("fill_constant"):
            return target._read(), seed_loss(target._read(), nodes, weights)
    identical(target._cell, checked_variables("gradients", given)[0]._cell)
    with operator("assign"):
        return target._read(), identity(given._read())


@contextmanager
def _stopping(program: _program.Program, variables: list[Variable]) -> Iterator[None]:
    """Stop the gradient at these variables' values, but not at those that a body writes into one.

    A loop's total starts as a constant, which stops gradients. Fluid then gets them wrong.
    """
    blocks = [block._block for block in program.blocks]
    carried = {c for b in blocks if b.parent for c, _ in b.writes if b.parent.knows(c)}
    cells = {variable._cell for variable in variables}
    tensors = [t for b in blocks for c, t in b.writes if c in cells and c not in carried]
    tensors += [t for c, t in blocks[0].reads.items() if c in cells]
    for tensor in tensors:
        tensor.stop_gradient = True
    try:
        yield
    finally:
        for tensor in tensors:
            tensor.stop_gradient = False


def _gradient_variable(of: Variable, gradient: Tensor) -> Variable:
    name = f"{of.name}@GRAD"
    if name in _program.default_main_program()._vars:
        name = unique_name.generate(name)
    variable = Variable(name, gradient.spec)
    variable._lod = of._lod
    return variable._bind(gradient)


publish(globals())
