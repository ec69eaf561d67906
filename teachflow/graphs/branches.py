"""`cond`, a node that owns two branches and runs just one of them.

>>> x = Tensor(-2.0)
>>> cond(x < 0, lambda: -x, lambda: x).item()
2.0
"""

from collections.abc import Callable, Sequence
from typing import Any

from teachflow.core.autodiff import Gradients
from teachflow.core.errors import UsageError
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.program import Node, current_block
from teachflow.core.tensor import Spec, Tensor
from teachflow.graphs.body import TAPE, Body, Tape, check_condition, either, zero_gradients
from teachflow.graphs.nests import leaves, map_structure, outline, refill
from teachflow.ops.shapes import Shaped, same
from teachflow_kernels.arrays import Array, ArrayModule
from teachflow_widgets.translation import translatable


def cond(condition: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """What `if_true()` returns if the condition holds, and otherwise what `if_false()` does.

    Both must return the same structure: nothing, a tensor, or lists and tuples of tensors.
    """
    if current_block() is None:
        return if_true() if condition else if_false()
    return append_cond(condition, if_true, if_false, alike=True)


def append_cond(
    condition: Any, if_true: Callable[[], Any], if_false: Callable[[], Any], alike: bool
) -> Any:
    """Unless the results must be `alike` in dtype and rank, the first branch declares them."""
    parent = current_block()
    assert parent is not None
    yes, no = bodies = Body(parent, "if true"), Body(parent, "if false")
    returned = []
    for body, branch in zip(bodies, (if_true, if_false)):
        with body.building():
            returned.append(map_structure(as_tensor, branch()))
    outlines = [outline(result) for result in returned]
    if outlines[0] != outlines[1]:
        raise UsageError(
            f"One branch returns {outlines[0]}, and the other {outlines[1]}.".replace("'", ""),
            "Return the same number of tensors from both.",
        )
    pairs = list(zip(*map(leaves, returned)))
    return refill(returned[0], join_branches(condition, yes, no, pairs, alike))


def join_branches(
    condition: Any, yes: Body, no: Body, pairs: Sequence[Sequence[Tensor]], alike: bool = True
) -> list[Tensor]:
    """Append the node that runs one of two Bodies, and so gives one tensor of each pair."""
    # A variable that only one branch writes keeps its old value in the other.
    written = [v for v in dict(yes.writes + no.writes) if yes.knows(v) and no.knows(v)]
    for side, body in enumerate((yes, no)):
        body.close([*(pair[side] for pair in pairs), *map(body.read, written)])
    *results, tape = _cond.apply(
        condition, *yes.arguments, *no.arguments, yes=yes, no=no, alike=alike
    )
    tape.name = yes.new_name("tape")
    for variable, output in zip(written, results[len(pairs) :]):
        output.name = variable.name
        variable.bind(output)
    return results[: len(pairs)]


def _cond_shapes(
    condition: Shaped, *others: Shaped, yes: Body, no: Body, alike: bool
) -> list[Spec]:
    check_condition(condition)
    specs = [
        either(a, b, "a branch's result")
        if alike or (a.dtype, a.ndim) == (b.dtype, b.ndim)
        else a.spec
        for a, b in zip(yes.outputs, no.outputs)
    ]
    return [*specs, TAPE]


def _run_cond(
    condition: Array, *arguments: Array, yes: Body, no: Body, alike: bool, xp: ArrayModule
) -> tuple[Array, ...]:
    count = len(yes.inputs)
    body, given = (yes, arguments[:count]) if condition else (no, arguments[count:])
    results, saved = body.call(given, xp)
    return (*results, Tape([saved]))


def _cond_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    yes, no = node.attrs["yes"], node.attrs["no"]
    seeded = [i for i, g in enumerate(arriving) if g is not None]
    want_yes, want_no = wanted[1 : 1 + len(yes.inputs)], wanted[1 + len(yes.inputs) :]

    def gradient_of(body: Body, want: Sequence[bool]) -> Body:
        inputs = [x for x, is_wanted in zip(body.inputs, want) if is_wanted]
        return body.gradient([body.outputs[i] for i in seeded], inputs)

    targets = [x for x, is_wanted in zip(node.inputs, wanted) if is_wanted]
    for_yes, for_no = gradient_of(yes, want_yes), gradient_of(no, want_no)
    results = _cond_grad.apply(
        node.inputs[0],
        node.outputs[-1],
        *[arriving[i] for i in seeded],
        *zero_gradients(for_yes.outputs + for_no.outputs, targets),
        yes=for_yes,
        no=for_no,
        count=len(seeded),
    )
    found: dict[int, Tensor] = dict(zip([i for i, w in enumerate(wanted) if w], results))
    return [found.get(i) for i in range(len(wanted))]


def _run_cond_grad(
    condition: Array, tape: Tape, *given: Array, yes: Body, no: Body, count: int, xp: ArrayModule
) -> tuple[Array, ...]:
    """The branch that ran gives gradients. What only the other one read keeps its zeros."""
    seeds, zeros, split = given[:count], given[count:], len(yes.outputs)
    if condition:
        return (*yes.call_gradient(seeds, tape[0], xp), *zeros[split:])
    return (*zeros[:split], *no.call_gradient(seeds, tape[0], xp))


_cond = Op(
    "cond",
    _run_cond,
    _cond_shapes,
    _cond_gradient,
    translatable("the result of the branch chosen by {0}"),
    needs_xp=True,
)
_cond_grad = Op(
    "cond_grad",
    _run_cond_grad,
    lambda condition, tape, *given, count, **attrs: [same(x) for x in given[count:]],
    formula=translatable("the gradient from the branch chosen by {0}"),
    needs_xp=True,
)
