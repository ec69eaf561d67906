"""The layers. Each function here adds one to the graph, and returns it."""

import math

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import ShapeError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._costs import (
    classification_cost,
    cross_entropy_cost,
    multi_binary_label_cross_entropy_cost,
    rank_cost,
    square_error_cost,
    sum_cost,
)
from teachflow.dialects.paddle.v2._generating import beam_search
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, new_name, vectors
from teachflow.dialects.paddle.v2._groups import (
    GeneratedInput,
    StaticInput,
    memory,
    recurrent_group,
)
from teachflow.dialects.paddle.v2._mixing import (
    addto,
    concat,
    cos_sim,
    dotmul_operator,
    dotmul_projection,
    dropout,
    embedding,
    fc,
    full_matrix_projection,
    identity_projection,
    mixed,
    scaling,
    slope_intercept,
    table_projection,
    trans_full_matrix_projection,
)
from teachflow.dialects.paddle.v2._pictures import batch_norm, img_cmrnorm, img_conv, img_pool
from teachflow.dialects.paddle.v2._sequences import (
    crf,
    crf_decoding,
    expand,
    first_seq,
    gru_step,
    grumemory,
    last_seq,
    lstmemory,
    pooling,
)
from teachflow.dialects.paddle.v2.data_type import InputType
from teachflow.dialects.paddle.v2.topology import data_layer, parse_network

__all__ = [
    "GeneratedInput", "StaticInput", "addto", "batch_norm", "beam_search", "classification_cost",
    "concat", "cos_sim", "crf", "crf_decoding", "cross_entropy_cost", "data", "dotmul_operator",
    "dotmul_projection", "dropout", "embedding", "expand", "fc", "first_seq",
    "full_matrix_projection", "gru_step", "grumemory", "identity_projection", "img_cmrnorm",
    "img_conv", "img_pool", "last_seq", "lstmemory", "max_id", "memory", "mixed", "mse_cost",
    "multi_binary_label_cross_entropy_cost", "parse_network", "pooling", "rank_cost",
    "recurrent_group", "regression_cost", "scaling", "slope_intercept", "square_error_cost",
    "sum_cost", "table_projection", "trans_full_matrix_projection",
]  # fmt: skip


def data(name: str, type: InputType, height: int | None = None, width: int | None = None) -> Layer:
    """Where one entry of each sample comes in. A picture that is not square gives its sides."""
    if not isinstance(type, InputType):
        raise WrongTypeError(
            f"type takes an object from paddle.data_type, not {type!r:.40}.",
            "Write, for example, type=paddle.data_type.dense_vector(13).",
        )
    layer = data_layer(new_name(name, "data"), type)
    if height or width:
        layer.picture = whole_number("height", height), whole_number("width", width)
        if type.dim % math.prod(layer.picture):
            raise ShapeError(f"{type.dim} numbers do not make pictures of {height} × {width}.")
    return add(layer)


def max_id(input: Layer, name: str | None = None) -> Layer:
    """The position of each row's largest number. `infer` gives it as the field "id"."""

    def compute(x: Value) -> Tensor:
        return ops.argmax(x.rows, 1)

    x = vectors("max_id", input)
    return add(Layer(new_name(name, "maxid_layer"), "max_id", [x], x.size, compute, is_id=True))


mse_cost = regression_cost = square_error_cost
publish(globals())
