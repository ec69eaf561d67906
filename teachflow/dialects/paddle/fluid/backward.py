"""How does a Program get its backward pass? The core's autodiff appends it; Fluid names it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from teachflow.core import autodiff
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import _program, unique_name
from teachflow.dialects.paddle.fluid._builder import checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.ops import identity
from teachflow.ops.shapes import identical

__all__ = ["append_backward", "gradients"]


def append_backward(
    loss: Variable, parameter_list: Iterable[Any] | None = None, no_grad_set: Any = None
) -> list[tuple[Variable, Variable]]:
    """Append the gradients of a loss, each as `name@GRAD`. Returns (parameter, gradient) pairs."""
    checked_variables("append_backward", loss)
    with program_of(loss) as program:
        found = _differentiate([(loss, None)], [], no_grad_set)
    block = program.global_block()
    chosen = block.all_parameters() if parameter_list is None else named(block, parameter_list)
    return [(p, found[p.name]) for p in chosen if p.name in found and p._cell.trainable]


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
    main = _program.default_main_program()
    program = main if main._vars.get(variable.name) is variable else variable._home
    with _program.program_guard(program, startup), _program.building():
        yield program


def named(block: _program.Block, items: Iterable[Any]) -> list[Variable]:
    return [block.var(getattr(item, "name", item)) for item in items]


def _differentiate(
    targets: list[tuple[Variable, Variable | None]], inputs: list[Variable], no_grad_set: Any
) -> dict[str, Variable]:
    program = _program.default_main_program()
    wanted = {v._read() for v in inputs if not v.stop_gradient} if inputs else _all_sources(program)
    with within(phase="backward"):
        seeds = [_seed(target, given) for target, given in targets]
    with _stopping(named(program.global_block(), no_grad_set or ())):
        found = autodiff.backward(autodiff.nodes_before(seeds[0][0]), seeds, wanted)
    # A variable that was overwritten has several values. The last found is its first.
    of_variables = {t.name: g for t, g in found.items() if t.name in program._vars}
    return {name: _gradient_variable(program._vars[name], g) for name, g in of_variables.items()}


def _all_sources(program: _program.Program) -> set[Tensor]:
    variables = [v for v in program.list_vars() if not v.stop_gradient]
    lasting = {program._core.reads.get(v._cell) for v in variables if v.persistable}
    return {t for t in lasting | {v._wants_gradient_of for v in variables} if t is not None}


def _seed(target: Variable, given: Variable | None) -> tuple[Tensor, Tensor]:
    if given is None:
        with operator("fill_constant"):
            return autodiff.seed_gradient(target._read())
    identical(target._cell, checked_variables("gradients", given)[0]._cell)
    with operator("assign"):
        return target._read(), identity(given._read())


@contextmanager
def _stopping(variables: list[Variable]) -> Iterator[None]:
    tensors = [t for t in (v._read() for v in variables) if not t.stop_gradient]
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
