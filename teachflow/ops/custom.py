"""`define_op`, which makes an op of your own from its kernel and its gradient.

>>> cube = define_op("cube", lambda x: x**3, gradient=lambda g, out, x: g * 3 * x**2)
>>> cube(2.0).item()
8.0
"""

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

import numpy as np

from teachflow.core.autodiff import Gradients
from teachflow.core.errors import NoValueError, ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.grouping import operator
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.program import Node, outside_blocks
from teachflow.core.tensor import OPS, Spec, Tensor, to_shape
from teachflow.ops.creation import or_zeros
from teachflow.ops.reductions import unbroadcast
from teachflow.ops.shapes import Shaped, same, stretches
from teachflow_kernels.arrays import Array, array_module

_TRIAL_SIZES = (3, 5)  # stand-ins for a size that is not known yet
_RULE = "Give define_op gradient=lambda g, out, x: ..., with one argument for each input."


def define_op(
    name: str,
    kernel: Callable[..., Any],
    gradient: Callable[..., Any] | None = None,
    shape: Callable[..., Sequence[int | None]] | None = None,
    formula: str = "",
) -> Op:
    """A new op, which works eagerly, in Programs, in every dialect and in every view.

    kernel(*arrays) computes the result from arrays, which it must not change.
    gradient(g, out, *inputs) gets tensors: the gradient of the output, the output and the inputs.
        It returns the gradient of the input, or a tuple with one (or None) for each input.
    shape(*shapes) gives the shape of the result, which then has the dtype of the first input.
        Without it, teachflow finds both by trying the kernel on arrays of ones.
    formula is what the stepper shows, with {0} for the first input.
    Keyword arguments given to the op are passed on to all three functions.
    """
    if not isinstance(name, str) or not callable(kernel):
        raise WrongTypeError("define_op needs a name and a function.", "define_op('cube', cube).")
    if gradient is not None and not callable(gradient):
        raise WrongTypeError(f"The gradient of {name} must be a function.", _RULE)

    def run(*arrays: Array, **attrs: Any) -> Array:
        result = kernel(*map(_read_only, arrays), **attrs)
        if result is None or isinstance(result, tuple):
            raise UsageError(f"its kernel returned {result!r:.40}.", "Return one array.")
        return array_module(*arrays).array(result)

    def shape_rule(*inputs: Shaped, **attrs: Any) -> Spec:
        _check_formula(formula, len(inputs), attrs)
        if shape:
            return Spec(to_shape(shape(*(x.shape for x in inputs), **attrs)), inputs[0].dtype)
        if not all(isinstance(x, Tensor) for x in inputs):
            return same(inputs[0])  # on real arrays a rule only checks, and the kernel does that
        return _by_trial(run, inputs, attrs)

    op = Op(name, run, shape_rule, _gradient_rule(name, gradient), formula)
    if OPS[name] is op:
        del OPS[name]  # the table is for teachflow's own ops, which saved Programs may name
    return op


def _check_formula(formula: str, inputs: int, attrs: dict[str, Any]) -> None:
    """Refuse now what would otherwise break a view, far from its cause."""
    try:
        formula.format(*["x"] * inputs, **attrs)
    except (LookupError, ValueError, AttributeError, TypeError):
        raise UsageError(
            f"its formula {formula!r:.60} cannot be filled in.",
            "Write {0} for the first input, {1} for a second, and {{ or }} for a brace.",
        ) from None


def _read_only(array: Array) -> Array:
    if array_module(array) is not np:
        return array.copy()  # CuPy has no read-only arrays
    if isinstance(array, np.ndarray):
        array = array.view()
        array.flags.writeable = False
    return array


def _by_trial(run: Callable[..., Any], inputs: Sequence[Shaped], attrs: dict[str, Any]) -> Spec:
    """Try two values for the unknown sizes. A size of the result that follows them is unknown."""

    def attempt(stand_in: int) -> Any:
        shapes = [[stand_in if size is None else size for size in x.shape] for x in inputs]
        with np.errstate(all="ignore"), outside_blocks():
            return run(*(np.ones(s, x.dtype) for s, x in zip(shapes, inputs)), **attrs)

    first, second = map(attempt, _TRIAL_SIZES)
    return Spec(
        tuple(a if a == b else None for a, b in zip(first.shape, second.shape)), first.dtype
    )


def _gradient_rule(name: str, gradient: Callable[..., Any] | None) -> Callable[..., Gradients]:
    def rule(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
        if gradient is None:
            raise UsageError(f"{name} has no gradient, so nothing can train through it.", _RULE)
        arguments = arriving[0], node.outputs[0], *node.inputs
        try:
            signature(gradient).bind(*arguments, **node.attrs)
        except (TypeError, ValueError) as error:
            raise WrongTypeError(
                f"The gradient of {name} cannot be called: {error}.", _RULE
            ) from None
        try:
            given = gradient(*arguments, **node.attrs)
        except NoValueError as error:
            error.problem = f"The gradient of {name} asks for numbers, and a Program has none yet."
            error.fix = "Write it with teachflow.ops, not NumPy, and with ops.where, not `if`."
            raise
        if given is None:
            raise UsageError(
                f"The gradient of {name} returned nothing.",
                "End it with `return`. If no gradient should flow back, return [None].",
            )
        shares = list(given) if isinstance(given, tuple | list) else [given]
        if len(shares) != len(node.inputs):
            raise UsageError(
                f"{name} has {len(node.inputs)} inputs, but its gradient returned {len(shares)}.",
                "Return one gradient, or None, for each input.",
            )
        return [
            None if s is None else _fitted(name, as_tensor(s), x)
            for s, x in zip(shares, node.inputs)
        ]

    return rule


def _fitted(name: str, share: Tensor, x: Tensor) -> Tensor:
    """Undo broadcasting for the student, and catch a gradient that cannot belong to its input."""
    if not stretches(x.shape, share.shape):
        raise ShapeError(
            f"The gradient of {name} has shape {shape_text(share.shape)}, but belongs to an input "
            f"of shape {shape_text(x.shape)}.",
            "A gradient has the shape of its input.",
        )
    return unbroadcast(share, x)


def with_gradient(
    outputs: Sequence[Tensor], inputs: Sequence[Tensor], gradient: Callable[..., Any], name: str
) -> list[Tensor]:
    """The outputs, whose gradients now skip the ops that made them and go through `gradient`.

    gradient(inputs, outputs, arriving) gets lists of tensors, and returns one for each input.
    """
    with operator(name):
        return _with_gradient.apply(*outputs, *inputs, count=len(outputs), gradient=gradient)


def _detour(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    count, name = node.attrs["count"], node.operator.name
    inputs = node.inputs[count:]
    shares = node.attrs["gradient"](inputs, node.outputs, or_zeros(arriving, node.outputs))
    return [None] * count + [
        _fitted(name, share, x) if want and share is not None else None
        for share, x, want in zip(shares, inputs, wanted[count:])
    ]


_with_gradient = Op(
    "with_gradient",
    lambda *arrays, count, gradient: arrays[:count],
    lambda *inputs, count, gradient: [same(y) for y in inputs[:count]],
    _detour,
    "{0}",
)
