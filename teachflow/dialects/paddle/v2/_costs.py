"""The cost layers. Each gives a loss for each row, and the trainer adds the rows up."""

from collections.abc import Callable
from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.v2._graph import (
    Layer,
    Value,
    add,
    as_layer,
    ids,
    new_name,
    same_size,
    vectors,
)
from teachflow.dialects.paddle.v2.activation import Softmax
from teachflow.dialects.paddle.v2.evaluator import classification_error
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.losses import binary_cross_entropy


def classification_cost(
    input: Layer,
    label: Layer,
    weight: None = None,
    name: str | None = None,
    evaluator: Any = classification_error,
    layer_attr: Any = None,
    coeff: float = 1.0,
) -> Layer:
    """−ln of the probability that each row gives its label. The error rate is reported too."""
    kind = "classification_cost"
    refuse_unless_default(kind, weight=(weight, None), evaluator=(evaluator, classification_error))
    if isinstance(label, Layer) and not label.is_id:
        raise WrongTypeError(
            f"The label of {kind} needs ids, but {label.name!r} holds vectors.",
            "For classes, declare it integer_value, and feed the argmax of a one-hot row. To "
            "predict a quantity, use square_error_cost.",
        )
    parents = [vectors(kind, input), ids(f"The label of {kind}", label)]
    if not isinstance(input.activation, Softmax):
        raise UsageError(
            f"{kind} needs probabilities, but {input.name!r} ends with {input.activation}.",
            "Give that layer act=paddle.activation.Softmax().",
        )
    cost = _cost(new_name(name, "cost"), kind, parents, _cross_entropy, coeff, layer_attr)
    # The error rate belongs to this cost. Another cost on the same input may have no such label.
    errors = classification_error(input, label, f"{cost.name}.error")
    errors.metric = "classification_error_evaluator"
    input.evaluators.remove(errors)
    cost.evaluators.append(errors)
    return cost


def cross_entropy_cost(
    input: Layer, label: Layer, name: str | None = None, coeff: float = 1.0, weight: None = None,
    layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """`classification_cost` without the error rate."""
    kind, name = "cross_entropy_cost", new_name(name, "cross_entropy")
    refuse_unless_default(kind, weight=(weight, None))
    parents = [vectors(kind, input), ids(f"The label of {kind}", label)]
    return _cost(name, kind, parents, _cross_entropy, coeff, layer_attr)


def _cross_entropy(x: Value, label: Value) -> Tensor:
    if x.scores is None:
        return ops.cross_entropy(x.rows, label.rows)
    # As one op, softmax and cost are faster and exact. The layer's own softmax then goes unused.
    losses, probabilities = ops.softmax_with_cross_entropy(x.scores, label.rows)
    x.rows, probabilities.name = probabilities, x.rows.name
    return losses


def square_error_cost(
    input: Layer,
    label: Layer,
    weight: None = None,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: Any = None,
) -> Layer:
    """The sum of the squared differences in each row."""
    kind = "square_error_cost"
    refuse_unless_default(kind, weight=(weight, None))
    parents = [vectors(kind, input), vectors(kind, label)]
    if input.size != label.size:
        raise ShapeError(
            f"{kind} compares {input.name!r}, of size {input.size}, with {label.name!r}, of size "
            f"{label.size}.",
            "Give the last layer the size of the label.",
        )

    def compute(x: Value, y: Value) -> Tensor:
        return ops.sum(ops.square(x.rows - y.rows), 1)

    return _cost(new_name(name, kind), kind, parents, compute, coeff, layer_attr)


def multi_binary_label_cross_entropy_cost(
    input: Layer, label: Layer, name: str | None = None, coeff: float = 1.0, layer_attr: Any = None
) -> Layer:
    """Each column is the probability of a yes. The label is a vector of 0 and 1, or one id."""
    kind = "multi_binary_label_cross_entropy_cost"
    parents = [vectors(kind, input), as_layer(kind, label)]
    if not label.is_id:
        same_size(kind, input, label, fix="Give the last layer the size of the label.")

    def compute(x: Value, y: Value) -> Tensor:
        targets = ops.one_hot(y.rows, input.size) if label.is_id else y.rows
        return ops.sum(binary_cross_entropy(x.rows, targets), 1)

    return _cost(new_name(name, kind[:-5]), kind, parents, compute, coeff, layer_attr)


def rank_cost(
    left: Layer, right: Layer, label: Layer, weight: None = None, name: str | None = None,
    coeff: float = 1.0, layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """The cross-entropy of "left ranks above right", whose probability is sigmoid(left − right)."""
    kind = "rank_cost"
    refuse_unless_default(kind, weight=(weight, None))
    parents = [vectors(kind, x) for x in (left, right, label)]
    same_size(kind, *parents)

    def compute(a: Value, b: Value, y: Value) -> Tensor:
        return ops.sum(ops.sigmoid_cross_entropy(a.rows - b.rows, y.rows), 1)

    return _cost(new_name(name, kind), kind, parents, compute, coeff, layer_attr)


def sum_cost(input: Layer, name: str | None = None, layer_attr: Any = None) -> Layer:
    """The sum of each row, which makes a cost of any layer."""
    kind, parents = "sum_cost", [vectors("sum_cost", input)]
    return _cost(new_name(name, kind), kind, parents, lambda x: ops.sum(x.rows, 1), 1, layer_attr)


def _cost(
    name: str, kind: str, parents: list[Layer], rows: Callable[..., Tensor], coeff: float, attr: Any
) -> Layer:
    def scaled(*values: Value) -> Tensor:
        costs = rows(*values)  # in v2, coeff scales the gradient and not the cost that is reported
        return costs if coeff == 1 else costs + (coeff - 1) * (costs - ops.stop_gradient(costs))

    return add(Layer(name, kind, parents, 1, scaled), attr)
