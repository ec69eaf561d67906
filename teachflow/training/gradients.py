"""How do you ask for a gradient, and how do you know that it is right?

>>> grad(lambda x: x**2)(3.0)
Tensor(6., dtype=float32)
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.autodiff import backward, comes_from, nodes_before, now, seed_gradient
from teachflow.core.errors import ShapeError, TeachflowError, UsageError, WrongTypeError, shape_text
from teachflow.core.grouping import within
from teachflow.core.history import tracking
from teachflow.core.literals import as_tensor
from teachflow.core.mode import differentiations
from teachflow.core.program import current_block
from teachflow.core.tensor import Operand, Tensor, to_array
from teachflow.ops.creation import or_zeros


class GradientMismatch(TeachflowError, AssertionError):
    """A gradient disagrees with finite differences."""


def grad(f: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Callable[..., Any]:
    """The function that returns the gradient of `f`, which must return one number.

    The gradient is with respect to the first argument. With a tuple of positions in `argnums`, it
    is a tuple of gradients.
    """
    if not callable(f):
        raise WrongTypeError("grad takes a function, and returns one.", "Write grad(f)(x).")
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
            result = one_number(f(*passed, **keywords), "grad")
        nodes = nodes_before(result, since=start)
        # The gradient needs a history of its own only if something else may differentiate it.
        inner = {*sources, *(y for node in nodes for y in node.outputs)}
        outer = [*originals, *(x for node in nodes for x in node.inputs if x not in inner)]
        with tracking(any(x.tracked for x in outer)), within(phase="backward"):
            found = backward(nodes, [seed_gradient(result)], sources)
            gradients = or_zeros([found.get(source) for source in sources], sources)
        for result, original in zip(gradients, originals):
            result.gradient_of = original.variable
        return gradients[0] if isinstance(argnums, int) else tuple(gradients)

    return gradient


def _fresh_source(tensor: Tensor) -> Tensor:
    """A stand-in for an argument, so that other uses of the same tensor do not count."""
    if tensor.dtype.kind != "f":
        raise WrongTypeError(f"Only floats have gradients, not {tensor.dtype}.", "Write 3.0 for 3.")
    if current_block() or tensor.tracked:
        source = ops.identity(tensor)
    else:
        source = Tensor.holding(tensor.array)
    source.name, source.tracked = tensor.name, True
    return source


def one_number(loss: Any, asker: str) -> Tensor:
    if not isinstance(loss, Operand):
        raise WrongTypeError(
            f"{asker} needs a tensor, but got a {type(loss).__name__}.",
            "Compute it with teachflow.ops and operators: NumPy and float() leave no trace.",
        )
    if any(size != 1 for size in loss.shape):
        raise ShapeError(
            f"{asker} needs one number, but got shape {shape_text(loss.shape)}.",
            "Take the mean of it first.",
        )
    return loss.read()


def check_gradient(f: Callable[..., Any], *inputs: Any, tolerance: float = 1e-4) -> bool:
    """Compare the gradients of `f` at these inputs with slopes measured by nudging each element.

    It returns True, or raises an error that shows the element that is furthest off. It computes in
    float64, and takes inputs of another kind, such as an array of indices, as fixed.
    """
    arrays = [to_array(x, None if hasattr(x, "dtype") else "float64") for x in inputs]
    arrays = [a.astype("float64") if a.dtype.kind == "f" else a for a in arrays]
    positions = [i for i, array in enumerate(arrays) if array.dtype.kind == "f"]
    if not positions:
        raise WrongTypeError(
            "check_gradient needs an input of floats.", "check_gradient(f, [0.5, 2.0])."
        )

    def score(*tensors: Tensor, weighted: bool) -> Tensor:
        out = as_tensor(f(*tensors))
        weights = np.random.default_rng(0).uniform(0.5, 1.5, np.shape(out.array))
        return ops.sum(out * weights if weighted else out)

    # The plain sum gives numbers that one can check by hand. In it, errors may cancel, though.
    for weighted in (False, True):
        _compare(partial(score, weighted=weighted), arrays, positions, tolerance)
    return True


def _compare(
    score: Callable[..., Tensor], arrays: list[Any], positions: list[int], tolerance: float
) -> None:
    for position, gradient in zip(positions, grad(score, positions)(*map(Tensor, arrays))):
        claimed, measured = gradient.numpy(), _slopes(score, arrays, position)
        error = np.abs(claimed - measured) / np.maximum(np.abs(measured), 1)
        if not (error <= tolerance).all():
            worst = tuple(map(int, np.unravel_index(error.argmax(), error.shape)))
            element = f"element {list(worst)}, which is " if worst else ""
            raise GradientMismatch(
                f"The gradient of input {position} is wrong at {element}"
                f"{arrays[position][worst]:.6g}: the rule "
                f"gives {claimed[worst]:.6g}, but nudging the input gives {measured[worst]:.6g}.",
                "Check the derivative, and that it is multiplied by the incoming gradient.",
            )


def _slopes(score: Callable[..., Tensor], arrays: list[Any], position: int) -> Any:
    array, nudge = arrays[position], 1e-6
    slopes = np.zeros_like(array)
    for element in np.ndindex(array.shape):
        centre, scores = array[element], []
        for value in (centre + nudge, centre - nudge):
            array[element] = value
            scores.append(float(score(*map(Tensor, arrays))))
        array[element] = centre
        slopes[element] = (scores[0] - scores[1]) / (2 * nudge)
    return slopes
