"""The evaluators behind `event.metrics`. Each scores the rows, and the trainer takes the mean.

A trainer reports every evaluator that watches one of its layers. They do not change training.
"""

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, as_layer, ids, new_name, vectors
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.classes import hits

__all__ = ["auc", "classification_error", "sum"]


def classification_error(
    input: Layer, label: Layer, name: str | None = None, weight: None = None, top_k: int = 1
) -> Layer:
    """The share of rows whose label is not among their `top_k` likeliest classes."""
    kind, k = "classification_error", whole_number("top_k", top_k)
    refuse_unless_default(kind, weight=(weight, None))

    def compute(x: Value, label: Value) -> Tensor:
        return ~hits(ops.top_k(x.rows, k)[1], label.rows)

    parents = [vectors(kind, input), ids(f"The label of {kind}", label)]
    return _watching(Layer(new_name(name, f"{kind}_evaluator"), kind, parents, 1, compute))


def sum(input: Layer, name: str | None = None, weight: None = None) -> Layer:
    """The layer's total, divided by its rows. On a cost, that is the loss for each token."""
    kind = "sum_evaluator"
    refuse_unless_default("evaluator.sum", weight=(weight, None))
    parents = [vectors("evaluator.sum", input)]
    return _watching(Layer(new_name(name, kind), kind, parents, 1, lambda x: ops.identity(x.rows)))


def auc(input: Layer, label: Layer, name: str | None = None, weight: None = None) -> Layer:
    """The area under the ROC curve, with the last column as the probability of the label 1."""
    refuse_unless_default("auc", weight=(weight, None))

    def compute(x: Value, y: Value) -> Tensor:
        return ops.concat([x.rows[:, -1:], y.rows.astype("float32").reshape(-1, 1)], 1)

    parents = [vectors("auc", input), as_layer("auc", label)]
    return _watching(Layer(new_name(name, "auc_evaluator"), "auc", parents, 2, compute))


def _watching(evaluator: Layer) -> Layer:
    evaluator.metric = evaluator.name
    evaluator.parents[0].evaluators.append(add(evaluator))
    return evaluator


publish(globals())
