"""What runs for each batch? One Program: the layers, the cost, its gradients, and the updates."""

from collections.abc import Mapping, Sequence
from functools import reduce

from teachflow import ops
from teachflow.core.autodiff import seed_gradient
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.program import Program, input
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter
from teachflow.training.backpropagation import backpropagate

SAMPLES = "#samples"  # an input. The sign keeps it apart from the names of data layers


def add_cost(program: Program, costs: Sequence[Tensor]) -> Tensor:
    """The cost as v2 reports it: the sum over all rows, divided by the number of samples."""
    with program, operator("cost_per_sample"):
        cost = reduce(ops.add, map(ops.sum, costs)) / input(SAMPLES, [])
    cost.name = "cost"
    return cost


def add_gradients(
    program: Program, cost: Tensor, variables: Mapping[str, Parameter]
) -> dict[str, Tensor]:
    """Gradients are of the sum, though: in v2 a larger batch takes a larger step."""
    with program:
        with within(phase="backward"), operator("seed_gradient"):
            seed = seed_gradient(cost)[1] * input(SAMPLES, [])
        sources = [(variable.read(), variable) for variable in variables.values()]
        found = backpropagate(list(program.nodes), [(cost, seed)], sources)
    gradients = {name: found[v] for name, v in variables.items() if v in found}
    if not gradients:
        raise UsageError(
            "The cost depends on no parameter that can be trained.",
            "Put a layer such as fc before it, without is_static.",
        )
    return gradients
