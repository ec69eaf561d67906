"""Layers that combine their inputs row by row, and the projections that some of them take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from operator import matmul
from typing import Any, Self

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.v2._graph import (
    Layer,
    Value,
    add,
    as_list,
    ids,
    layers,
    new_name,
    same_size,
    vectors,
)
from teachflow.dialects.paddle.v2._weights import bias, given, weight
from teachflow.dialects.paddle.v2.activation import Activation, Linear, Tanh
from teachflow.dialects.paddle.v2.attr import Extra
from teachflow.dialects.surface import refuse_unless_default


@dataclass
class Projection:
    """A part of a layer. With a `size` of 0, it takes that of the layer."""

    inputs: list[Layer]
    size: int
    compute: Callable[..., Tensor]  # from the rows of each input, then its weight if it has one
    shape: Callable[[int], tuple[int, int]] | None = None  # of that weight, from the size
    attr: Any = None
    takes_sparse: bool = False

    def rows_of(self, x: Value) -> Any:
        return x.sparse if self.takes_sparse and x.sparse else x.rows


def full_matrix_projection(input: Layer, size: int = 0, param_attr: Any = None) -> Projection:
    """input @ weight"""
    x = vectors("full_matrix_projection", input)
    return Projection([x], size, matmul, lambda n: (x.size, n), param_attr, takes_sparse=True)


def trans_full_matrix_projection(input: Layer, size: int = 0, param_attr: Any = None) -> Projection:
    """input @ weightᵀ"""
    x = vectors("trans_full_matrix_projection", input)
    return Projection([x], size, lambda x, w: x @ w.T, lambda n: (n, x.size), param_attr)


def table_projection(input: Layer, size: int = 0, param_attr: Any = None) -> Projection:
    """weight[input], as in an embedding."""
    x = ids("table_projection", input)
    return Projection([x], size, lambda x, w: ops.take(w, x), lambda n: (x.size, n), param_attr)


def identity_projection(input: Layer, offset: int = 0, size: int | None = None) -> Projection:
    """The input itself, or `size` of its columns from `offset` on."""
    x, start = vectors("identity_projection", input), whole_number("offset", offset or 0, 0)
    end = x.size if size is None else start + whole_number("size", size)
    if not start < end <= x.size:
        raise ShapeError(f"{x.name!r}, of size {x.size}, has no columns from {start} to {end}.")
    return Projection([x], end - start, lambda rows: rows[:, start:end])


def dotmul_projection(input: Layer, param_attr: Any = None) -> Projection:
    """input · weight, column by column."""
    x = vectors("dotmul_projection", input)
    return Projection([x], x.size, ops.multiply, lambda n: (1, n), param_attr)


def dotmul_operator(a: Layer, b: Layer, scale: float = 1) -> Projection:
    """scale · a · b, column by column."""
    pair = [vectors("dotmul_operator", x) for x in (a, b)]
    return Projection(pair, same_size("dotmul_operator", *pair), lambda a, b: scale * a * b)


def _whole(where: str, input: Any) -> Projection:
    return Projection([vectors(where, input)], input.size, lambda rows: rows)


def _combined(
    kind: str, name: str, parts: Sequence[Projection], act: Any, bias_attr: Any = False
) -> Layer:
    """The parts added up or, for a `concat`, side by side. It is not yet in the graph."""
    parents, sizes = [x for p in parts for x in p.inputs], [p.size for p in parts]
    size = sum(sizes) if kind == "concat" else same_size(kind, *parts)
    for each in sizes:
        whole_number("size", each)
    numbered = enumerate(parts)
    weights = [weight(f"{name}.w{i}", p.shape(p.size), p.attr) for i, p in numbered if p.shape]

    def compute(*operands: Any) -> Tensor:
        values, left = iter(operands[: len(parents)]), iter(operands[len(parents) :])
        results = [
            p.compute(*map(p.rows_of, islice(values, len(p.inputs))), *islice(left, bool(p.shape)))
            for p in parts
        ]
        terms = [ops.concat(results, 1)] if kind == "concat" else results
        total: Tensor = reduce(ops.add, [*terms, *left])
        return ops.identity(total) if total is operands[0].rows else total

    layer = Layer(name, kind, parents, size, compute, weights + bias(name, (1, size), bias_attr))
    layer.activation = given("act", act, Activation, Tanh() if kind == "fc" else Linear())
    if kind not in ("fc", "mixed") and len(pictures := {x.picture for x in parents}) == 1:
        layer.picture = pictures.pop()
    return layer


def embedding(
    input: Layer, size: int, name: str | None = None, param_attr: Any = None, layer_attr: Any = None
) -> Layer:
    """For each id, its row of a table that is learnt."""
    table = table_projection(ids("embedding", input), size, param_attr)
    return add(_combined("embedding", new_name(name, "embedding"), [table], None), layer_attr)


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
    parts = [full_matrix_projection(x, size, attr) for x, attr in zip(inputs, attrs)]
    return add(_combined("fc", name, parts, act, bias_attr), layer_attr)


def concat(
    input: list[Any], act: Activation | None = None, name: str | None = None,
    layer_attr: Any = None, bias_attr: Any = None,
) -> Layer:  # fmt: skip
    """The rows of its layers or projections, side by side. Pictures join their channels."""
    refuse_unless_default("concat", bias_attr=(bias_attr or None, None))
    listed = as_list("concat", input)
    parts = [x if isinstance(x, Projection) else _whole("concat", x) for x in listed]
    return add(_combined("concat", new_name(name, "concat"), parts, act), layer_attr)


def addto(
    input: Any, act: Activation | None = None, name: str | None = None, bias_attr: Any = None,
    layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """The sum of layers of one size."""
    parts = [_whole("addto", x) for x in as_list("addto", input)]
    layer = _combined("addto", new_name(name, "addto"), parts, act, bias_attr or False)
    return add(layer, layer_attr)


def dropout(input: Layer, dropout_rate: float, name: str | None = None) -> Layer:
    """Training zeroes that share of the numbers. Testing multiplies all by 1 − dropout_rate."""
    layer = _combined("dropout", new_name(name, "dropout"), [_whole("dropout", input)], None)
    return add(layer, Extra(drop_rate=dropout_rate))


class _Mixed(Layer):
    """Collects projections with `+=`, and becomes a layer at the end of its `with`."""

    def __init__(self, finish: Callable[[list[Any]], Layer]) -> None:
        self._finish, self._parts = finish, list[Any]()

    def __enter__(self) -> Self:
        return self

    def __iadd__(self, part: Any) -> Self:
        if "name" in vars(self):
            raise UsageError("This mixed layer is finished.", "Use += only inside its `with`.")
        self._parts.append(part)
        return self

    def __exit__(self, error: Any, *details: object) -> None:
        if error is None:
            vars(self).update(vars(self._finish(self._parts)))
            layers[self.name] = self


def mixed(
    size: int = 0, input: Any = None, name: str | None = None, act: Activation | None = None,
    bias_attr: Any = False, layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """The sum of projections. Without `input`, write `with mixed(...) as m: m += projection`."""

    def finish(listed: Any) -> Layer:
        parts = as_list("mixed", listed)
        if not all(isinstance(part, Projection) for part in parts):
            raise WrongTypeError("mixed takes projections.", "Use full_matrix_projection(layer).")
        own = size or max(part.size for part in parts)
        parts = [replace(part, size=part.size or own) for part in parts]
        same_size("mixed", *parts, replace(parts[0], size=own))
        layer = _combined("mixed", new_name(name, "mixed"), parts, act, bias_attr or False)
        return add(layer, layer_attr)

    return _Mixed(finish) if input is None else finish(input)


def cos_sim(
    a: Layer, b: Layer, scale: float = 1, size: int = 1, name: str | None = None,
    layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """`scale` times the cosine of the angle between each row of a and that of b."""
    refuse_unless_default("cos_sim", size=(size, 1))
    same_size("cos_sim", *(pair := [vectors("cos_sim", x) for x in (a, b)]))

    def compute(a: Value, b: Value) -> Tensor:
        return scale * ops.cosine_similarity(a.rows, b.rows, keepdims=True)

    return add(Layer(new_name(name, "cos_sim"), "cos_sim", pair, 1, compute), layer_attr)


def scaling(input: Layer, weight: Layer, name: str | None = None, layer_attr: Any = None) -> Layer:
    """Each row of the input, times the one number in that row of `weight`."""
    name, pair = new_name(name, "scaling_layer"), [vectors("scaling", x) for x in (weight, input)]
    if weight.size != 1:
        raise ShapeError(f"scaling needs a weight of size 1, not {weight.size}.")
    return add(Layer(name, "scaling", pair, input.size, lambda w, x: w.rows * x.rows), layer_attr)


def slope_intercept(
    input: Layer, name: str | None = None, slope: float = 1.0, intercept: float = 0.0,
    layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """slope · input + intercept"""
    kind = "slope_intercept"
    part = replace(_whole(kind, input), compute=lambda rows: slope * rows + intercept)
    return add(_combined(kind, new_name(name, f"{kind}_layer"), [part], None), layer_attr)
