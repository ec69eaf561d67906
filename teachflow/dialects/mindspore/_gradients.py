"""MindSpore's gradients. Each turns a function into another, which records on a core Tape."""

from collections.abc import Sequence
from typing import Any

from teachflow.core import tensor as core
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.grouping import operator, within
from teachflow.core.mode import differentiations
from teachflow.core.tape import Tape, tapes
from teachflow.dialects.mindspore._tensor import Function, Tensor, as_type, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import Parameter, ParameterTuple
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.recompiling import rewritten
from teachflow.training.backpropagation import Seeds, from_tape, or_zeros, stand_in
from teachflow.watching.losses import seed_loss


class Recorded:
    """One call of a function, with all that came from some of its arguments and parameters."""

    def __init__(
        self,
        function: Function,
        args: Sequence[Any],
        kwargs: dict[str, Any],
        positions: Sequence[int],
        weights: Sequence[Parameter],
    ) -> None:
        chosen = map_structure(unwrap, tuple(args[position] for position in positions))
        self.inputs = map_structure(stand_in, chosen)
        passed = list(args)
        for position, source in zip(positions, self.inputs):
            passed[position] = map_structure(wrap, source)
        self.weights, self.tape = [w._variable for w in weights], Tape(watches_trainable=False)
        self.tape.watched.update(leaves(self.inputs))
        self.tape.readings = {weight: [] for weight in self.weights if weight.trainable}
        with tapes.pushed(self.tape), differentiations.pushed(self.tape.follows):
            self.result = rewritten(function)(*passed, **kwargs)

    def gradients(self, of: Any, sens: Any = None) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """Those of the inputs and those of the weights. What was not reached gets zeros."""
        ends = [y._core for y in leaves(of) if isinstance(y, Tensor)]
        if not ends:
            raise WrongTypeError(
                f"To have a gradient, a function must return a Tensor, not {type(of).__name__}.",
                "End it with `return`."
                if of is None
                else "Return the loss itself: asnumpy(), item() and float() lose the gradient.",
            )
        seeds = _seeds(ends, sens, self.tape)
        found = from_tape(self.tape, seeds, [*leaves(self.inputs), *self.weights])
        by_input = map_structure(lambda x: wrap(or_zeros(found, x)), self.inputs)
        return by_input, tuple(wrap(or_zeros(found, weight)) for weight in self.weights)


def _seeds(ends: list[core.Tensor], sens: Any, tape: Tape) -> Seeds:
    if sens is None:
        return [(y, None) for y in ends]
    given = [unwrap(value) for value in leaves(sens)]
    if len(given) != len(ends) or any(g.shape not in ((), y.shape) for g, y in zip(given, ends)):
        raise ShapeError(
            f"sens has shapes {[g.shape for g in given]}, but the outputs have "
            f"{[y.shape for y in ends]}.",
            "With sens_param=True, the last argument is the gradient of the output.",
        )
    with within(phase="backward"), operator("sens"):
        pairs = [(y, g) for y, g in zip(ends, given) if y.dtype.kind == "f"]
        weights = [x for values in tape.readings.values() for x in values]
        return [(y, seed_loss(y, tape.nodes, weights) * as_type(g, y.dtype)) for y, g in pairs]


def _checked_weights(fn: Any, weights: Any) -> ParameterTuple:
    if not callable(fn):
        raise WrongTypeError(
            f"A gradient is taken of a function or a Cell, not of a {type(fn).__name__}.",
            "Write grad(f)(x), not grad(f(x)).",
        )
    if callable(weights):
        raise WrongTypeError("weights is a list of Parameters.", "Pass net.trainable_params().")
    listed: Any = [weights] if isinstance(weights, Tensor) else weights
    return ParameterTuple(listed or ())


def value_and_grad(
    fn: Function,
    grad_position: Any = 0,
    weights: Any = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Function:
    """The function that returns what `fn` does, and the gradients of that.

    They are those of the arguments at `grad_position`, or of the `weights`, or a pair of both.
    With `has_aux`, only the first of the things that `fn` returns is differentiated. With
    `return_ids`, each comes in a pair with its position or name. `sens_param` is GradOperation's.
    """
    parameters = _checked_weights(fn, weights)
    if grad_position is None and weights is None:
        raise UsageError("With grad_position=None, there must be weights to differentiate by.")
    positions = grad_position if isinstance(grad_position, tuple) else (grad_position,)
    positions = () if grad_position is None else tuple(dict.fromkeys(positions))

    def with_gradients(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        args, sens = _without_sens(args, kwargs) if sens_param else (args, None)
        _check_positions(positions, args)
        call = Recorded(fn, args, kwargs, positions, parameters)
        if has_aux and not (isinstance(call.result, tuple) and len(call.result) > 1):
            raise UsageError("With has_aux=True, the function must return two things or more.")
        by_input, by_weight = call.gradients(call.result[0] if has_aux else call.result, sens)
        if return_ids:
            by_input = tuple(zip(positions, by_input))
            by_weight = tuple(zip((weight.name for weight in parameters), by_weight))
        by_input = by_input[0] if len(positions) == 1 else by_input
        by_weight = by_weight[0] if isinstance(weights, Tensor) else by_weight
        if positions and weights is not None:
            return call.result, (by_input, by_weight)
        return call.result, by_input if positions else by_weight

    return with_gradients


def _without_sens(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[tuple[Any, ...], Any]:
    is_last = args and "sens" not in kwargs
    return (args[:-1], args[-1]) if is_last else (args, kwargs.pop("sens", None))


def _check_positions(positions: Sequence[Any], args: Sequence[Any]) -> None:
    if not all(type(i) is int and 0 <= i < len(args) for i in positions):
        raise UsageError(
            f"grad_position is {positions!r:.40}, but the call has {len(args)} arguments.",
            "Positions count from 0. For parameters, write grad_position=None, weights=....",
        )
    chosen = [unwrap(x) for x in leaves([args[i] for i in positions])]
    if chosen and not any(x.dtype.kind == "f" for x in chosen):
        raise WrongTypeError("Only floats have gradients.", "Write Tensor(3.0) for Tensor(3).")


def grad(
    fn: Function,
    grad_position: Any = 0,
    weights: Any = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Function:
    """Like `value_and_grad`, without the value. With `has_aux`, it gives (gradients, the rest)."""
    both = value_and_grad(fn, grad_position, weights, has_aux, return_ids, sens_param)

    def gradient(*args: Any, **kwargs: Any) -> Any:
        result, gradients = both(*args, **kwargs)
        return (gradients, result[1:]) if has_aux else gradients

    return gradient


def get_grad(gradients: Any, identifier: Any) -> Any:
    """From gradients with `return_ids`, that of the argument at a position, or of a Parameter."""
    flat = leaves(gradients)
    wanted = identifier.name if isinstance(identifier, Parameter) else identifier
    for label, gradient in zip(flat[::2], flat[1::2]):
        if not isinstance(label, Tensor) and label == wanted:
            return gradient
    raise UsageError(f"There is no gradient for {wanted!r}.", "Ask with return_ids=True.")


class GradOperation:
    """The older way to a gradient function: `GradOperation()(net)(x)`.

    It answers for the first input, for all with `get_all`, and for parameters with `get_by_list`.
    With `sens_param`, the last argument of a call is the gradient of the output.
    """

    def __init__(
        self, get_all: bool = False, get_by_list: bool = False, sens_param: bool = False
    ) -> None:
        if not all(isinstance(flag, bool) for flag in (get_all, get_by_list, sens_param)):
            raise WrongTypeError(
                "GradOperation takes only True or False.",
                "Make an instance, then give that the network: GradOperation()(net)(x).",
            )
        self.get_all, self.get_by_list, self.sens_param = get_all, get_by_list, sens_param

    def __call__(self, fn: Function, weights: Any = None) -> Function:
        parameters = _checked_weights(fn, weights if self.get_by_list else None)

        def gradient(*args: Any, **kwargs: Any) -> Any:
            args, sens = _without_sens(args, kwargs) if self.sens_param else (args, None)
            positions = [i for i, x in enumerate(args) if isinstance(x, Tensor)]
            if not self.get_all:
                positions = [] if self.get_by_list else positions[:1]
            call = Recorded(fn, args, kwargs, positions, parameters)
            by_input, by_weight = call.gradients(call.result, sens)
            if self.get_by_list:
                by_weight = by_weight[0] if isinstance(weights, Tensor) else by_weight
                return (by_input, by_weight) if self.get_all else by_weight
            return by_input[0] if by_input and not self.get_all else by_input

        return gradient
