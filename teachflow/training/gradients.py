"""How do you ask for a gradient? Of a function, with `grad`, or of a result, with `gradients`.

>>> grad(lambda x: x**2)(3.0)
Tensor(6., dtype=float32)
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from teachflow.core.autodiff import comes_from, nodes_before, now
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.history import tracking
from teachflow.core.literals import as_tensor
from teachflow.core.mode import differentiations, keeps_history
from teachflow.core.program import current_block
from teachflow.core.tape import tapes
from teachflow.core.tensor import Operand, Tensor
from teachflow.core.variable import Variable
from teachflow.training.backpropagation import backpropagate, or_zeros, stand_in
from teachflow.training.parameters import one_number, values_behind


def grad(f: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Callable[..., Any]:
    """The function that returns the gradient of `f`, which must return one number.

    The gradient is with respect to the first argument. With a tuple of positions in `argnums`, it
    is a tuple of gradients.
    """
    both = value_and_grad(f, argnums)
    return lambda *arguments, **keywords: both(*arguments, **keywords)[1]


def value_and_grad(f: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Callable[..., Any]:
    """Like `grad`, but the function returns the value of `f` too: (value, gradient)."""
    if not callable(f):
        raise WrongTypeError("grad takes a function, and returns one.", "Write grad(f)(x).")
    if not isinstance(argnums, int | Sequence):
        raise WrongTypeError(
            "grad's second argument, argnums, is a position or a tuple of positions.",
            "For the gradient at x, write grad(f)(x).",
        )
    positions = [argnums] if isinstance(argnums, int) else list(argnums)

    def gradient(*arguments: Any, **keywords: Any) -> Any:
        if not all(i in range(len(arguments)) for i in positions):
            raise UsageError(f"argnums is {argnums}, but {len(arguments)} arguments were given.")
        start, passed = now(), list(arguments)
        originals = [as_tensor(arguments[i]) for i in positions]
        sources = [_fresh_source(tensor) for tensor in originals]
        for position, source in zip(positions, sources):
            passed[position] = source
        with tracking(True), differentiations.pushed(partial(comes_from, sources, start)):
            value = one_number(f(*passed, **keywords), "grad")
        nodes = nodes_before(value, since=start)
        # The gradient needs a history of its own only if something else may differentiate it.
        inner = {*sources, *(y for node in nodes for y in node.outputs)}
        outer = [*originals, *(x for node in nodes for x in node.inputs if x not in inner)]
        is_nested = any(x.tracked for x in outer) and keeps_history.innermost(True)
        with tracking(is_nested):
            found = backpropagate(nodes, [(value, None)], [(x, x) for x in sources])
            slopes = [or_zeros(found, source) for source in sources]
        if not is_nested and value.array is not None and not tapes.get():
            value = Tensor.holding(value.array)
        for slope, original in zip(slopes, originals):
            slope.gradient_of = original.variable
        return value, slopes[0] if isinstance(argnums, int) else tuple(slopes)

    return gradient


def _fresh_source(tensor: Tensor) -> Tensor:
    if tensor.dtype.kind != "f":
        fix = "Convert it with .astype('float32')." if tensor.shape else "Write 3.0 for 3."
        raise WrongTypeError(f"Only floats have gradients, not {tensor.dtype}.", fix)
    source = stand_in(tensor)
    source.tracked = True
    return source


def gradients(loss: Tensor, tensors: Iterable[Any]) -> list[Tensor]:
    """The gradient of the loss for each of these parameters, or results computed from them.

    One that the loss does not depend on gets zeros.
    """
    loss = one_number(loss, "gradients")
    is_list = isinstance(tensors, Iterable) and not isinstance(tensors, Operand)
    wanted: list[Any] = list(tensors) if is_list else [None]
    for x in wanted:
        _require_history(x)
    nodes = nodes_before(loss)
    chosen = dict.fromkeys(wanted)
    sources: list[Any] = [(x, p) for x, p in values_behind(loss, nodes).items() if p in chosen]
    sources += [(x, x) for x in chosen if isinstance(x, Tensor)]
    found = backpropagate(nodes, [(loss, None)], sources)
    if wanted and not found:
        raise UsageError(
            "The loss depends on none of these tensors.",
            "Compute it from them with teachflow's ops, and outside no_grad.",
        )
    return [or_zeros(found, x) for x in wanted]


def _require_history(x: Any) -> None:
    if not isinstance(x, Operand):
        raise WrongTypeError(
            "gradients needs a list of tensors.", "Pass model.parameters(), or [w]."
        )
    if isinstance(x, Tensor) and x.is_forgotten:
        raise UsageError(
            "This tensor was made inside recompute, so it is not in the loss's history.",
            "Return it from the recomputed function, and use what is returned.",
        )
    if not (x.trainable if isinstance(x, Variable) else x.read().tracked or x.read().array is None):
        raise UsageError(
            f"No history is kept for results of {x.label or 'a constant'!r}, so it has no "
            "gradient.",
            "Make it a trainable Parameter, leave it out, or use grad(f)(x), which takes any.",
        )


@contextmanager
def no_grad() -> Iterator[None]:
    """No gradient flows back through what is computed inside, so it keeps no history."""
    block = current_block()
    start = len(block.nodes) if block else 0
    with tracking(False):
        yield
    for node in block.nodes[start:] if block else ():
        if node.operator.phase != "update":  # a parameter's new value is a starting point
            for output in node.outputs:
                output.stop_gradient = True
