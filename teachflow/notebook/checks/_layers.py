"""What the checks of the projects on convolution and attention share."""

from typing import Any

import numpy as np

from teachflow.notebook.checks._projects import close
from teachflow.notebook.exercises import Mistake, tr
from teachflow.notebook.projects import autodiff


def numbers(*shape: int) -> Any:
    """All different, and in no order. The same shape gives the same numbers."""
    count = int(np.prod(shape))
    return (np.random.default_rng(shape).permutation(count).reshape(shape) + 0.5) * 4 / count - 2


def expect_array(
    answer: Any, right: Any, tried: str, *mistakes: tuple[Any, str], hint: str
) -> None:
    """Like `expect`, but the shape must be exact. `tried` tells what was given."""
    if not isinstance(answer, np.ndarray):
        raise Mistake(tr("Return a NumPy array, and not a {name}.", name=type(answer).__name__))
    if not close(answer, right):
        found = tr("the numbers are wrong")
        if answer.shape != right.shape:
            found = tr(
                "the result has the shape {shape}, not {wanted}",
                shape=answer.shape,
                wanted=right.shape,
            )
        fits = (known for wrong, known in mistakes if close(answer, wrong))
        advice = tr(next(fits, hint))
        raise Mistake(tr("For {tried}, {found}. {advice}", tried=tried, found=found, advice=advice))


def data_of(result: Any) -> Any:
    if not hasattr(result, "inputs"):
        raise Mistake("Return a Tensor. Compute with tensors and ops, and not with `.data`.")
    return result.data


def expect_gradients(
    result: Any, tensors: dict[str, Any], right: Any, twins: dict[str, Any]
) -> None:
    """`result` must give `tensors` the gradients that the finished `right` gives their `twins`."""
    for out in (result, right):
        autodiff.backward(out * numbers(*right.data.shape))
    for name, twin in twins.items():
        if tensors[name].grad is None or not close(tensors[name].grad, twin.grad):
            raise Mistake(
                tr(
                    "The result is right, but the gradient of `{name}` is not. Compute with "
                    "tensors and ops: no gradient passes through `.data`.",
                    name=name,
                )
            )


def share_parameters(layer: Any, finished: Any) -> None:
    """Give the same new numbers to both, so that no parameter is 0, 1 or equal to another."""
    parameters, random = layer.parameters(), np.random.default_rng(0)
    for path, twin in finished.parameters().items():
        if path not in parameters:
            raise Mistake(
                tr(
                    "`parameters()` does not find `{path}`. It finds {parameters}.",
                    path=path,
                    parameters=list(parameters),
                )
            )
        if (found := parameters[path].data.shape) != twin.data.shape:
            raise Mistake(
                tr(
                    "`{path}` has the shape {found}, not {shape}.",
                    path=path,
                    found=found,
                    shape=twin.data.shape,
                )
            )
        twin.data = random.normal(0, 0.5, found)
        parameters[path].data = twin.data.copy()
    if len({id(p) for p in parameters.values()}) < len(parameters):
        raise Mistake("One layer is kept under two names. Make a new layer for each name.")
