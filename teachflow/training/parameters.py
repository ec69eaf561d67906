"""What is a parameter's gradient? The sum over every value that it had on the way to the loss.

Usually that is one value. Each assignment starts a new one, and no gradient goes back through it.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import reduce

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.program import Block
from teachflow.core.pruning import needed_for
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable


def values_in(
    block: Block, parameters: Collection[Variable], loss: Tensor
) -> dict[Tensor, Variable]:
    """Each value that the parameters have in a block."""
    if _comes_from_outside(block, [loss], parameters):
        raise UsageError(
            "This loss is partly computed outside the loop or branch that differentiates it.",
            "Compute all of it inside, or call minimize outside.",
        )
    pairs = [*block.reads.items(), *block.writes]
    return {tensor: variable for variable, tensor in pairs if variable in parameters}


def _comes_from_outside(
    block: Block, targets: list[Tensor], parameters: Collection[Variable]
) -> bool:
    """Whether the targets depend on a parameter by way of something that a parent computed."""
    parent = block.parent
    if parent is None:
        return False
    used = _with_inputs(targets, block)
    outer = [tensor for tensor in block.captures if tensor in used]
    outer += [parent.read(v) for v, t in block.reads.items() if t in used and v not in parameters]
    reached = any(tensor.variable in parameters for tensor in _with_inputs(outer, parent))
    return reached or _comes_from_outside(parent, outer, parameters)


def _with_inputs(targets: list[Tensor], block: Block) -> set[Tensor]:
    return {*targets, *(x for node in needed_for(targets, block.nodes) for x in node.inputs)}


def gradients_of(
    values: Mapping[Tensor, Variable], found: Mapping[Tensor, Tensor]
) -> dict[Variable, Tensor]:
    """From the gradients that `backward` found for the values to those of their parameters."""
    shares = defaultdict(list)
    for tensor, parameter in values.items():
        if tensor in found:
            shares[parameter].append(found[tensor])
    with within(phase="backward"), operator("sum"):
        return {parameter: reduce(ops.add, parts) for parameter, parts in shares.items()}
