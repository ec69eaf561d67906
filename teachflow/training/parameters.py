"""Which parameters a loss depends on, and each value that they had on the way to it."""

from collections.abc import Collection, Iterable
from typing import Any

from teachflow.core.autodiff import nodes_before
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.program import Block, Node, current_block
from teachflow.core.pruning import needed_for
from teachflow.core.tensor import Operand, Tensor
from teachflow.core.variable import Variable
from teachflow.training.backpropagation import backpropagate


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


def listed(parameters: Any) -> list[Variable]:
    """The user's list of parameters, checked."""
    is_list = isinstance(parameters, Iterable) and not isinstance(parameters, Operand)
    found: list[Any] = list(parameters) if is_list else [None]
    if not all(isinstance(parameter, Variable) for parameter in found):
        raise WrongTypeError(
            "A list of Parameters is needed here.", "Pass model.parameters(), or [w] for just one."
        )
    return found


def values_behind(loss: Tensor, nodes: list[Node]) -> dict[Tensor, Variable]:
    """Each value of a trainable parameter that the loss may depend on."""
    block, used = current_block(), [x for node in nodes for x in node.inputs] + [loss]
    if block and any(x.tracked and x.array is not None for x in used):
        raise UsageError(
            "This loss uses a value that was computed from a parameter before the Program began.",
            "Compute that value inside the `with` block too.",
        )
    if block:
        enclosing = [block] if block.root is block else [block, block.root]
        return values_in(block, {v for each in enclosing for v in each.latest if v.trainable}, loss)
    values = {}
    for x in used:
        if (parameter := x.variable) is not None and parameter.trainable:
            if x is not parameter.value:
                raise UsageError(
                    "This loss was computed before the parameters last changed.",
                    "Compute the loss again inside the training loop, before each minimize.",
                )
            values[x] = parameter
    return values


def gradients_to_minimize(loss: Any, chosen: Iterable[Variable] | None) -> dict[Variable, Tensor]:
    """Those of the parameters that the loss depends on, or of just the chosen ones."""
    loss = one_number(loss, "minimize")
    nodes = nodes_before(loss)
    values = values_behind(loss, nodes)
    if chosen is not None:
        wanted = set(listed(chosen))
        values = {x: parameter for x, parameter in values.items() if parameter in wanted}
    gradients = backpropagate(nodes, [(loss, None)], values.items(), ends=values)
    if not gradients:
        raise UsageError(
            "The loss depends on no parameter, so there is nothing to train.",
            "Compute it from a teachflow.Parameter with teachflow's ops, and outside no_grad.",
        )
    if block := current_block():
        earlier = block.minimized.get(loss, set())
        if not earlier.isdisjoint(gradients):
            raise UsageError(
                "This Program minimizes this loss already, so each run would take two steps.",
                "To change the optimizer, build the Program again from its `with` line.",
            )
        block.minimized[loss] = earlier | set(gradients)
    return gradients


def one_number(loss: Any, asker: str) -> Tensor:
    if not isinstance(loss, Operand):
        fix = "Compute it with teachflow.ops and operators: NumPy and float() lose the gradient."
        if loss is None:
            fix = "End the function that computes it with `return`."
        elif callable(loss):
            fix = "Call it, and pass the loss that it returns."
        elif isinstance(loss, tuple | list):
            fix = "Give the loss alone."
        raise WrongTypeError(f"{asker} needs a tensor, but got a {type(loss).__name__}.", fix)
    if loss.shape.count(1) != len(loss.shape):
        raise ShapeError(
            f"{asker} needs one number, but got shape {shape_text(loss.shape)}.",
            "Take the mean of it first.",
        )
    return loss.read()
