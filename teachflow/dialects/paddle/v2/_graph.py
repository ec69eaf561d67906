"""The one shared graph. Calling a layer computes nothing, and only adds a description to it.

A description says what the layer reads, which parameters it needs, and how to compute it with core
ops. `_network.py` turns some of them into a Program. Read that next.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from importlib import import_module
from itertools import count
from typing import Any

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.mode import Stack
from teachflow.core.naming import Labels, Nameable, expect_assignment, name_assigned
from teachflow.core.op import Op
from teachflow.core.program import Program, input, next_serial
from teachflow.core.session import on_reset
from teachflow.core.source import Source, user_source
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.v2._sparse import SparseRows
from teachflow.dialects.paddle.v2._weights import Weight, given
from teachflow.dialects.paddle.v2.activation import Activation, Linear
from teachflow.dialects.paddle.v2.attr import Extra

layers: dict[str, Layer] = {}
_labels = Labels()
on_reset.extend([layers.clear, _labels.clear])
open_groups: Stack[str] = Stack("v2_groups")  # the recurrent groups whose step is being described


@dataclass
class Value:
    """What a layer hands to the next, in a Program."""

    rows: Tensor  # one for each sample or, in a sequence, for each token
    lengths: Tensor | None = None  # of the sequences
    scores: Tensor | None = None  # what the rows are the softmax of
    fields: dict[str, Tensor] = field(default_factory=dict)  # what else `infer` may ask for
    sparse: SparseRows | None = None  # the same rows, without their zeros


@dataclass(eq=False, repr=False)
class Layer(Nameable):
    name: str
    kind: str  # what the views call its operator
    parents: Sequence[Layer]
    size: int
    compute: Callable[..., Tensor | Value] | None  # from each parent's Value, then each weight
    weights: Sequence[Weight] = ()
    _: KW_ONLY
    activation: Activation = field(default_factory=Linear)
    extra: Extra = field(default_factory=Extra)
    is_id: bool = False
    sparse: str = ""  # how a data layer is fed: see `data_type.py`
    aligned: int | None = None  # how many of the parents go row by row, if not all
    sequence: str | None = None  # the data layer that says how its rows form sequences
    picture: tuple[int, int] | None = None  # height and width
    metric: str | None = None  # an evaluator reports the mean of its rows under this name
    evaluators: list[Layer] = field(default_factory=list)  # those that watch it
    source: Source = field(default_factory=user_source)
    serial: int = field(default_factory=next_serial)

    @property
    def num_filters(self) -> int | None:
        return self.picture and self.size // math.prod(self.picture)

    def _describe_(self) -> Any:
        return import_module(f"{__package__}._network").sketch(self)

    def _apply_core_op(self, op: Op, operands: Sequence[Any], attrs: dict[str, Any]) -> list[Layer]:
        """An op from `teachflow.ops` or `define_op` becomes a layer with no parameters."""
        parents = [vectors(op.name, x) for x in operands if isinstance(x, Layer)]

        def compute(*values: Value) -> Tensor:
            rows = {parent: value.rows for parent, value in zip(parents, values)}
            return op(*(rows[x] if isinstance(x, Layer) else x for x in operands), **attrs)

        with Program():  # only to learn the size
            out = compute(*(Value(input(x.name, [None, x.size])) for x in parents))
        match out.shape:
            case (None, int(size)) if out.dtype == "float32":
                return [add(Layer(new_name(None, op.name), op.name, parents, size, compute))]
        raise ShapeError(
            f"{op.name} gives {out.dtype}{shape_text(out.shape)}, which cannot be a layer.",
            "A layer gives a row of float32 for each row that it is given.",
        )

    def __repr__(self) -> str:
        rows = "a sequence" if self.sequence else "one row"
        return f"<{self.kind} layer {self.name!r}: size {self.size}, {rows} for each sample>"


def new_name(name: str | None, stem: str) -> str:
    """The user's name for a layer, or the first free one of `__stem_0__`, `__stem_1__`, ..."""
    if name is None:
        names = (f"__{stem}_{number}__" for number in count())
        return next(new for new in names if not any(old.startswith(new) for old in layers))
    if not isinstance(name, str):
        raise WrongTypeError(
            f"A layer's name is a string, not {name!r:.40}.", "Pass it by keyword."
        )
    return name


def add(layer: Layer, layer_attr: Any = None, pools: bool = False) -> Layer:
    """Put the layer in the graph. Unless it `pools`, it has a row for each row of its parents."""
    if group := open_groups.innermost(""):
        own, layer.name = f"_{layer.name}.", f"{layer.name}@{group}"
        layer.weights = [
            w if w.attr.name else w._replace(name=w.name.replace(own, f"_{layer.name}.", 1))
            for w in layer.weights
        ]
    if layer.name in layers:
        raise UsageError(
            f"There is already a layer named {layer.name!r}.",
            "Choose another name. To build the network again, call teachflow.reset() first.",
        )
    if len({parent.sequence is None for parent in layer.parents[: layer.aligned]}) > 1:
        raise UsageError(
            f"{layer.kind} cannot pair sequences with single rows: it was given "
            f"{' and '.join(map(repr, layer.parents))}.",
            "Pool the sequence with last_seq or pooling, or make the other a sequence too.",
        )
    layer.extra = given("layer_attr", layer_attr, Extra, Extra())
    if layer.parents and not pools:
        layer.sequence = layer.parents[0].sequence
    layers[layer.name] = layer
    layer.is_named = not layer.name.startswith("__")
    name_assigned()
    if layer.is_named:
        _labels.setdefault(layer.name, 1)
    expect_assignment(_labels)
    return layer


@contextmanager
def all_or_none() -> Iterator[None]:
    """If one layer of several is refused, the earlier ones give their names back."""
    before = len(layers)
    try:
        yield
    except Exception:
        while len(layers) > before:
            layers.popitem()
        raise


def as_layer(where: str, thing: Any) -> Layer:
    if not isinstance(thing, Layer):
        raise WrongTypeError(
            f"{where} needs a layer, but got a {type(thing).__name__}.",
            "Pass what a paddle.layer function returned. Data comes later, from a reader.",
        )
    return thing


def as_list(where: str, things: Any) -> list[Any]:
    found = list(things) if isinstance(things, list | tuple) else [things]
    if not found:
        raise UsageError(f"{where} needs at least one layer, but got an empty list.")
    return found


def vectors(where: str, thing: Any) -> Layer:
    layer = as_layer(where, thing)
    if layer.is_id:
        raise WrongTypeError(
            f"{where} needs vectors, but {layer.name!r} holds ids.",
            "Turn ids into vectors with paddle.layer.embedding.",
        )
    return layer


def same_size(where: str, *parts: Any, fix: str = "") -> int:
    """The one size that all these layers or projections have."""
    if len(sizes := {part.size for part in parts}) > 1:
        found = " and ".join(str(part.size) for part in parts)
        raise ShapeError(f"{where} needs inputs of one size, but they have {found}.", fix)
    return int(sizes.pop())


def ids(where: str, thing: Any) -> Layer:
    layer = as_layer(where, thing)
    if not layer.is_id:
        raise WrongTypeError(
            f"{where} needs ids, but {layer.name!r} holds vectors.",
            "Give it a data layer of type integer_value or integer_value_sequence.",
        )
    return layer


def sequences(where: str, thing: Any) -> Layer:
    layer = vectors(where, thing)
    if not layer.sequence:
        raise UsageError(
            f"{where} needs sequences, but {layer.name!r} has one row for each sample.",
            "Give the data layer a type that ends in _sequence, and pool only after this layer.",
        )
    return layer
