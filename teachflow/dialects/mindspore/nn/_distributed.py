"""What keeps the ranks' weights equal? The same start, and the same gradient at every step."""

from collections.abc import Iterable, Sequence
from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.history import tracking
from teachflow.core.program import outside_blocks
from teachflow.dialects.mindspore._compiling import listeners
from teachflow.dialects.mindspore._parallel import get_auto_parallel_context, is_data_parallel
from teachflow.dialects.mindspore._tensor import Tensor, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import Parameter, ParameterTuple
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.training.optimizers import counted


class DistributedGradReducer(Cell):
    """From this rank's gradients to the sum of all ranks', or with `mean`, to their mean.

    `degree` is what to divide by, if not the number of ranks. `fusion_type` is a hint.
    """

    def __init__(
        self,
        parameters: Iterable[Parameter],
        mean: bool | None = None,
        degree: int | None = None,
        fusion_type: int = 1,
    ) -> None:
        super().__init__(auto_prefix=False)
        self._weights = list(ParameterTuple(parameters))  # a list, or they would count as its own
        self.mean = get_auto_parallel_context("gradients_mean") if mean is None else mean
        self.degree = None if degree is None else counted("degree", degree)

    def construct(self, grads: Any) -> tuple[Tensor, ...]:
        return reduced(self._weights, grads, self.mean, self.degree)


def reduced(
    weights: Sequence[Parameter], gradients: Any, mean: bool, degree: int | None = None
) -> tuple[Tensor, ...]:
    """A `layerwise_parallel` parameter is each rank's own, so its gradient stays as it is."""
    if not isinstance(gradients, tuple | list) or len(gradients) != len(weights):
        raise UsageError(
            f"The reducer needs a tuple of {len(weights)} gradients, one for each parameter.",
            "Give it and the gradient function the same parameters.",
        )

    def of_all_ranks(gradient: Tensor) -> Tensor:
        with within(phase="backward"), operator("AllReduce"):
            if mean and degree:
                return wrap(ops.all_reduce(unwrap(gradient)) / degree)
            return wrap(ops.all_reduce(unwrap(gradient), "mean" if mean else "sum"))

    return tuple(g if w.layerwise_parallel else of_all_ranks(g) for w, g in zip(weights, gradients))


def start_alike(cell: Cell) -> None:
    """If the context asks for it, give this Cell the parameters of rank 0, the first time only."""
    wanted = is_data_parallel() and get_auto_parallel_context("parameter_broadcast")
    if wanted and not listeners and not vars(cell).get("_is_broadcast"):
        with outside_blocks(), tracking(False):  # a graph would repeat it at every step
            for parameter in cell.get_parameters():
                if not parameter.layerwise_parallel:
                    with operator("Broadcast"):
                        parameter._become(ops.broadcast(unwrap(parameter)))
        vars(cell)["_is_broadcast"] = True
