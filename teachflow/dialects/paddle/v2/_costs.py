"""The cost layers. Each gives a loss for each row, and the trainer adds the rows up."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, ids, new_name, vectors
from teachflow.dialects.paddle.v2.activation import Softmax
from teachflow.dialects.paddle.v2.evaluator import classification_error
from teachflow.dialects.surface import refuse_unless_default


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
    refuse_unless_default(
        kind, weight=(weight, None), coeff=(coeff, 1), evaluator=(evaluator, classification_error)
    )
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
    cost = add(Layer(new_name(name, "cost"), kind, parents, 1, _cross_entropy), layer_attr)
    # The error rate belongs to this cost. Another cost on the same input may have no such label.
    errors = classification_error(input, label, f"{cost.name}.error")
    errors.metric = "classification_error_evaluator"
    input.evaluators.remove(errors)
    cost.evaluators.append(errors)
    return cost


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
    refuse_unless_default(kind, weight=(weight, None), coeff=(coeff, 1))
    parents = [vectors(kind, input), vectors(kind, label)]
    if input.size != label.size:
        raise ShapeError(
            f"{kind} compares {input.name!r}, of size {input.size}, with {label.name!r}, of size "
            f"{label.size}.",
            "Give the last layer the size of the label.",
        )

    def compute(x: Value, y: Value) -> Tensor:
        return ops.sum(ops.square(x.rows - y.rows), 1)

    return add(Layer(new_name(name, kind), kind, parents, 1, compute), layer_attr)
