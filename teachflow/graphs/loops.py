"""`while_loop`, a node that owns the Block that it repeats.

>>> while_loop(lambda i: i < 10, lambda i: [i + 3], [0])[0].item()
12

Variables that the body writes are *carried* from turn to turn, the condition first among them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from teachflow.core.autodiff import Gradients, is_differentiable
from teachflow.core.errors import UsageError
from teachflow.core.literals import as_tensor, as_tensors
from teachflow.core.op import Op
from teachflow.core.program import Node, current_block
from teachflow.core.tensor import Spec, Tensor
from teachflow.core.variable import Variable
from teachflow.core.watch import observers
from teachflow.graphs.body import TAPE, Body, Tape, check_condition, either, zero_gradients
from teachflow.ops.creation import or_zeros
from teachflow.ops.patches import join_patches
from teachflow.ops.shapes import Shaped, same
from teachflow_kernels.arrays import Array, ArrayModule
from teachflow_kernels.patches import Patches, join
from teachflow_kernels.precision import FLOAT16, FLOAT32, rounded
from teachflow_widgets.translation import translatable


def while_loop(
    condition: Callable[..., Any], body: Callable[..., Any], values: Sequence[Any]
) -> list[Tensor]:
    """Replace `values` by `body(*values)` for as long as `condition(*values)` holds.

    In a Program the two functions are called while building, not on every turn.
    """
    state, block = [as_tensor(value) for value in values], current_block()
    if block is None:
        while condition(*state):
            state = _next_state(body, state)
        return state
    variables = [holding(tensor, block.new_name("loop_value")) for tensor in state]
    going = holding(as_tensor(condition(*state)), block.new_name("keep_going"))
    with looping(going):
        state = _next_state(body, [variable.read() for variable in variables])
        for variable, tensor in zip(variables, state):
            variable.bind(tensor)
        going.bind(as_tensor(condition(*state)))
    return [variable.read() for variable in variables]


def holding(tensor: Tensor, name: str) -> Variable:
    variable = Variable(name, tensor.spec)
    variable.bind(tensor)
    return variable


def _next_state(body: Callable[..., Any], state: list[Tensor]) -> list[Tensor]:
    results = as_loop_values(body(*state), len(state))
    return [as_tensors([result, before])[0] for result, before in zip(results, state)]


def as_loop_values(results: Any, count: int) -> list[Any]:
    values = list(results) if isinstance(results, list | tuple) else [results]
    if results is None or len(values) != count:
        raise UsageError(
            f"The loop has {count} values, but its body returned "
            f"{'nothing' if results is None else len(values)}.",
            "Return the next value of each, in the same order.",
        )
    return values


@contextmanager
def looping(condition: Variable) -> Iterator[None]:
    """Repeat the ops applied inside for as long as `condition`, which they must write, holds."""
    parent = current_block()
    assert parent is not None
    body = Body(parent, "loop body")
    with body.building():
        yield
    written = dict(body.writes)
    if condition not in written:
        raise UsageError(
            f"The loop never changes its condition, {condition.label!r}, so it could never end.",
            "Compute the condition again at the end of the body.",
        )
    carried = list(dict.fromkeys([condition, *filter(parent.knows, written)]))
    body.close([written[v] for v in carried], first=[body.start_of(v) for v in carried])
    *results, tape = _while.apply(*body.arguments, body=body)
    tape.name = parent.new_name("tape")
    for variable, result in zip(carried, results):
        result.name = variable.name
        variable.bind(result)


def _while_shapes(condition: Shaped, *others: Shaped, body: Body) -> list[Spec]:
    check_condition(condition)
    check_condition(body.outputs[0])
    pairs = zip(body.arguments, body.outputs, body.inputs)
    return [*(either(a, b, f"the loop's {inside.label!r}") for a, b, inside in pairs), TAPE]


def _run_while(*arguments: Array, body: Body, xp: ArrayModule) -> tuple[Array, ...]:
    count = len(body.outputs)
    carried, fixed = list(arguments[:count]), arguments[count:]
    tape, turn = Tape(), 0
    while carried[0]:
        turn += 1
        with _turn(turn):
            carried, saved = body.call([*carried, *fixed], xp)
        if body.taped:
            tape.append(saved)
    return (*carried, tape)


def _while_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    body: Body = node.attrs["body"]
    # A value that is only handed on, and is not used after the loop, is as good as fixed.
    moving = [
        i for i, y in enumerate(body.outputs) if y is not body.inputs[i] or arriving[i] is not None
    ]
    carried = [i for i in moving if is_differentiable(body.outputs[i])]
    fixed = [i for i in range(len(body.inputs)) if wanted[i] and i not in moving]
    gradient = body.gradient(
        [body.outputs[i] for i in carried], [body.inputs[i] for i in carried + fixed], len(carried)
    )
    seeds = or_zeros([arriving[i] for i in carried], [node.outputs[i] for i in carried])
    zeros = zero_gradients(gradient.outputs[len(carried) :], [node.inputs[i] for i in fixed])
    results = _while_grad.apply(node.outputs[-1], *seeds, *zeros, body=gradient, count=len(seeds))
    found = dict(zip(carried + fixed, results))
    return [found.get(i) for i in range(len(node.inputs))]


def _run_while_grad(
    tape: Tape, *gradients: Array, body: Body, count: int, xp: ArrayModule
) -> tuple[Array, ...]:
    """Undo the turns, last first. What every turn read gets the sum of their gradients."""
    carried, zeros = list(gradients[:count]), gradients[count:]
    totals = [zero.astype(FLOAT32) if zero.dtype == FLOAT16 else zero for zero in zeros]
    for turn in range(len(tape), 0, -1):
        with _turn(turn):
            results = body.call_gradient(carried, tape[turn - 1], xp)
        carried = results[:count]
        totals = list(map(_added, totals, results[count:]))
    return (*carried, *map(rounded, totals, zeros))


def _added(total: Array, share: Array) -> Array:
    if isinstance(total, Tensor) and isinstance(total.array, Patches):  # the loop runs op by op
        return join_patches(total, share)
    return join(total, share) if isinstance(total, Patches) else total + rounded(share, total)


@contextmanager
def _turn(number: int) -> Iterator[None]:
    for observer in observers():
        observer.turn_started(number)
    yield
    for observer in observers():
        observer.turn_ended()


_while = Op(
    "while",
    _run_while,
    _while_shapes,
    _while_gradient,
    translatable("its value after the last iteration"),
    needs_xp=True,
)
_while_grad = Op(
    "while_grad",
    _run_while_grad,
    lambda tape, *gradients, **attrs: [same(g) for g in gradients],
    formula=translatable("the gradient from the iterations"),
    needs_xp=True,
)
