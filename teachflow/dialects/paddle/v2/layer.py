"""The layers. Each function here adds one to the graph, and returns it."""

import math
from functools import reduce
from typing import Any, NamedTuple

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._costs import classification_cost, square_error_cost
from teachflow.dialects.paddle.v2._graph import (
    Layer,
    Value,
    add,
    as_list,
    ids,
    new_name,
    vectors,
)
from teachflow.dialects.paddle.v2._sequences import first_seq, last_seq, lstmemory, pooling
from teachflow.dialects.paddle.v2._weights import bias, given, weight
from teachflow.dialects.paddle.v2.activation import Activation, Linear, Tanh
from teachflow.dialects.paddle.v2.attr import Extra
from teachflow.dialects.paddle.v2.data_type import InputType
from teachflow.dialects.surface import refuse_unless_default

__all__ = [
    "classification_cost", "concat", "data", "dropout", "embedding", "fc", "first_seq", "last_seq",
    "lstmemory", "max_id", "pooling", "square_error_cost", "table_projection",
]  # fmt: skip


def data(name: str, type: InputType, height: int | None = None, width: int | None = None) -> Layer:
    """Where one entry of each sample comes in. A picture that is not square gives its sides."""
    if not isinstance(type, InputType):
        raise WrongTypeError(
            f"type takes an object from paddle.data_type, not {type!r:.40}.",
            "Write, for example, type=paddle.data_type.dense_vector(13).",
        )
    layer = Layer(new_name(name, "data"), "data", [], type.dim, None, is_id=type.is_id)
    layer.sequence = layer.name if type.is_sequence else None
    if height or width:
        layer.picture = whole_number("height", height), whole_number("width", width)
        if type.dim % math.prod(layer.picture):
            raise ShapeError(f"{type.dim} numbers do not make pictures of {height} × {width}.")
    return add(layer)


def embedding(
    input: Layer, size: int, name: str | None = None, param_attr: Any = None, layer_attr: Any = None
) -> Layer:
    """For each id, its row of a table that is learnt."""
    name, words = new_name(name, "embedding"), ids("embedding", input)
    table = weight(f"{name}.w0", (words.size, whole_number("size", size)), param_attr)
    layer = Layer(name, "embedding", [words], size, lambda x, w: ops.take(w, x.rows), [table])
    return add(layer, layer_attr)


def fc(
    input: Layer | list[Layer],
    size: int,
    act: Activation | None = None,
    name: str | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
    layer_attr: Any = None,
) -> Layer:
    """act(input @ weight + bias), where `act` is tanh unless given. Each input has a weight."""
    name, size = new_name(name, "fc_layer"), whole_number("size", size)
    inputs = [vectors("fc", x) for x in as_list("fc", input)]
    attrs = param_attr if isinstance(param_attr, list | tuple) else [param_attr] * len(inputs)
    if len(attrs) != len(inputs):
        raise UsageError(f"fc has {len(inputs)} inputs, but {len(attrs)} param_attr.")
    weights = [weight(f"{name}.w{i}", (x.size, size), attrs[i]) for i, x in enumerate(inputs)]
    weights += bias(name, (1, size), bias_attr)

    def compute(*operands: Any) -> Tensor:
        values, matrices = operands[: len(inputs)], operands[len(inputs) :]
        products: list[Tensor] = [x.rows @ w for x, w in zip(values, matrices)]
        return reduce(ops.add, [*products, *matrices[len(inputs) :]])

    activation = given("act", act, Activation, Tanh())
    return add(Layer(name, "fc", inputs, size, compute, weights, activation=activation), layer_attr)


class _Table(NamedTuple):
    words: Layer
    size: int
    attr: Any


def table_projection(input: Layer, size: int = 0, param_attr: Any = None) -> _Table:
    """An embedding that is no layer of its own, but a part of a `concat`."""
    return _Table(ids("table_projection", input), whole_number("size", size), param_attr)


def concat(
    input: list[Any],
    act: Activation | None = None,
    name: str | None = None,
    layer_attr: Any = None,
    bias_attr: Any = None,
) -> Layer:
    """The rows of its inputs, side by side."""
    refuse_unless_default("concat", bias_attr=(bias_attr or None, None))
    name = new_name(name, "concat")
    parts = [input] if isinstance(input, _Table) else as_list("concat", input)
    parents = [x.words if isinstance(x, _Table) else vectors("concat", x) for x in parts]
    tables = [
        weight(f"{name}.w{i}", (x.words.size, x.size), x.attr)
        for i, x in enumerate(parts)
        if isinstance(x, _Table)
    ]

    def compute(*operands: Any) -> Tensor:
        unused = iter(operands[len(parents) :])
        pairs = zip(parents, operands)
        return ops.concat(
            [ops.take(next(unused), x.rows) if p.is_id else x.rows for p, x in pairs], 1
        )

    size, activation = sum(x.size for x in parts), given("act", act, Activation, Linear())
    layer = Layer(name, "concat", parents, size, compute, tables, activation=activation)
    return add(layer, layer_attr)


def dropout(input: Layer, dropout_rate: float, name: str | None = None) -> Layer:
    """Training zeroes that share of the numbers. Testing multiplies all by 1 − dropout_rate."""
    x = vectors("dropout", input)
    layer = Layer(new_name(name, "dropout"), "dropout", [x], x.size, lambda x: ops.identity(x.rows))
    return add(layer, Extra(drop_rate=dropout_rate))


def max_id(input: Layer, name: str | None = None) -> Layer:
    """The position of each row's largest number. `infer` gives it as the field "id"."""

    def compute(x: Value) -> Tensor:
        return ops.argmax(x.rows, 1)

    x = vectors("max_id", input)
    return add(Layer(new_name(name, "maxid_layer"), "max_id", [x], x.size, compute, is_id=True))


publish(globals())
