"""Keeps the ranks' weights equal, by the same start and the same gradient at every step."""

from collections.abc import Iterable, Sequence
from typing import Any

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator, within
from teachflow.dialects.mindspore._parallel import get_auto_parallel_context, is_data_parallel
from teachflow.dialects.mindspore._tensor import Tensor, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import Parameter, ParameterTuple
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.surface import note_quirk
from teachflow.nn.tree import call_listeners
from teachflow.training import parallel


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
        self._is_started = False
        self.degree = None if degree is None else whole_number("degree", degree)

    def construct(self, grads: Any) -> tuple[Tensor, ...]:
        if not self._is_started:
            _require_same_start(self._weights)
            self._is_started = True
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


def start_alike(cell: Cell, broadcast: bool = False) -> None:
    """Before a Cell's first step, give it the parameters of rank 0, or see that it has them."""
    if call_listeners.get() or vars(cell).get("_is_started"):
        return
    if not is_data_parallel():
        if parallel.size() > 1 and not _has_reducer(cell):
            _note(
                "The ranks share no gradients, so each trains a model of its own. To train one, "
                "call set_auto_parallel_context(parallel_mode=ParallelMode.DATA_PARALLEL)."
            )
        return
    shared = [parameter for parameter in cell.get_parameters() if not parameter.layerwise_parallel]
    if broadcast or get_auto_parallel_context("parameter_broadcast"):
        parallel.start_from_rank_0(parameter._variable for parameter in shared)
    else:
        _require_same_start(shared)
    vars(cell)["_is_started"] = True


def _require_same_start(weights: Iterable[Parameter]) -> None:
    parallel.require_same_start(
        (w._variable for w in weights if w.requires_grad and not w.layerwise_parallel),
        "Call set_seed with one seed on all of them. Under TrainOneStepCell, "
        "set_auto_parallel_context(parameter_broadcast=True) does too.",
    )


def check_shares(batch: Sequence[Tensor]) -> None:
    if is_data_parallel() and parallel.size() > 1 and parallel.alike(x.asnumpy() for x in batch):
        _note(
            "All ranks have the same first batch, so they only repeat each other's work. "
            "Give the dataset num_shards=get_group_size(), shard_id=get_rank()."
        )


def _has_reducer(cell: Cell) -> bool:
    return any(isinstance(part, DistributedGradReducer) for _, part in cell.cells_and_names())


def _note(message: str) -> None:
    if parallel.rank() == 0:
        note_quirk(message)
