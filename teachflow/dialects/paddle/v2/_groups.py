"""`recurrent_group`, which repeats a step that the user describes for each token of a sequence.

The step is a small Network of its own. It starts from stand-ins, to which the group gives values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.paddle.v2._graph import (
    Layer,
    Value,
    add,
    all_or_none,
    as_layer,
    as_list,
    layers,
    new_name,
    open_groups,
    same_size,
    vectors,
)
from teachflow.dialects.paddle.v2._mixing import embedding
from teachflow.dialects.paddle.v2._network import Network
from teachflow.dialects.paddle.v2.activation import Linear, Softmax
from teachflow.dialects.paddle.v2.attr import Extra, Param
from teachflow.graphs.loops import while_loop
from teachflow.ops import lists, stepping
from teachflow.ops.creation import fill_along
from teachflow.ops.offsets import offsets_from
from teachflow_kernels.precision import FLOAT32


@dataclass
class StaticInput:
    """A layer that every step sees whole. `is_seq` and `size` only repeat what it says itself."""

    input: Layer
    is_seq: bool = False
    size: int | None = None


@dataclass
class GeneratedInput:
    """The embedding of the word that `beam_search` chose in the step before."""

    size: int
    embedding_name: str
    embedding_size: int


class _Memory(Layer):
    link: str | None  # the layer whose value it has one step later
    boot: Layer | None

    def set_input(self, layer: Layer) -> None:
        self.link = as_layer("set_input", layer).name


def memory(name: str | None, size: int, boot_layer: Layer | None = None) -> Layer:
    """What the layer called `name` gave in the step before. At first, `boot_layer` or zeros."""
    if not (group := open_groups.innermost("")):
        raise UsageError("memory belongs inside the step of a recurrent_group or a beam_search.")
    state = _Memory(new_name(None, "memory"), "memory", [], whole_number("size", size), None)
    state.link, state.boot = name and f"{name}@{group}", boot_layer
    if boot_layer is not None:
        same_size("memory", state, vectors("boot_layer", boot_layer))
    return add(state)


class Step:
    """Calls the user's function once, and finds what it needs from outside."""

    def __init__(self, name: str, step: Callable[..., Any], inputs: Any) -> None:
        self.stepped: dict[Layer, Layer] = {}  # each stand-in, with the layer that it stands for
        self.static: dict[Layer, Layer] = {}
        self.word: Layer | None = None  # stands for the last one generated
        with open_groups.pushed(name):
            self.out = step(*map(self._stand_in, as_list(name, inputs)))
        if isinstance(self.out, list | tuple):
            raise UsageError("In teachflow a step returns one layer.", "Join them with concat.")
        memories = [x for x in layers.values() if isinstance(x, _Memory)]
        self.links = {m: self._linked(m) for m in memories if m.name.endswith(f"@{name}")}
        self.network = Network(name, [self.out, *self.links.values()])
        for layer in self.network.layers:
            if layer.kind == "data":
                raise UsageError(
                    f"The step reaches {layer.name!r}, which is outside it.",
                    "Pass what it needs in `input`: as it is, or wrapped in StaticInput.",
                )
        self.boots = {state: state.boot for state in self.links if state.boot}
        self.outside = self.stepped | self.static | self.boots

    def _stand_in(self, given: Any) -> Layer:
        if isinstance(given, GeneratedInput):
            self.word = Layer(new_name(None, "word"), "word", [], given.size, None, is_id=True)
            table = Param(given.embedding_name)
            return embedding(add(self.word), given.embedding_size, param_attr=table)
        is_static = isinstance(given, StaticInput)
        real = as_layer("A step's input", given.input if is_static else given)
        if not is_static and not real.sequence:
            raise UsageError(f"{real.name!r} is no sequence.", "Wrap it in StaticInput.")
        layer = Layer(new_name(None, "input"), "input", [], real.size, None, is_id=real.is_id)
        layer.sequence = real.sequence if is_static else None
        (self.static if is_static else self.stepped)[layer] = real
        return add(layer)

    def _linked(self, state: _Memory) -> Layer:
        if state.link not in layers:
            raise UsageError(
                f"A memory refers to {state.link!r}, but the step has no such layer.",
                "Give the layer that makes the next state the memory's name.",
            )
        same_size("A memory", state, layers[state.link])
        return layers[state.link]

    def as_layer(self, name: str, kind: str, loop: Callable[..., Any]) -> Layer:
        """`loop` is given a Value for each stand-in, and a tensor for each weight, by name."""
        count, weights = len(self.outside), self.network.weights

        def compute(*operands: Any) -> Any:
            return loop(dict(zip(self.outside, operands)), dict(zip(weights, operands[count:])))

        parents = list(self.outside.values())
        layer = Layer(name, kind, parents, self.out.size, compute, list(weights.values()))
        layer.aligned = len(self.stepped)
        return layer


def recurrent_group(
    step: Callable[..., Layer], input: Any, reverse: bool = False, name: str | None = None
) -> Layer:
    """What `step` returns for each token of the input's sequences."""
    name = new_name(name, "recurrent_group")
    with all_or_none():
        body = Step(name, step, input)
        if not body.stepped or body.word or body.out.sequence:
            raise UsageError("recurrent_group goes from one token of a sequence to one row.")
        # A softmax is left for the group to apply, so that a cost can fuse with it.
        is_softmax = isinstance(body.out.activation, Softmax) and body.out.extra == Extra()
        layer = body.as_layer(name, "recurrent_group", partial(_loop, body, reverse, is_softmax))
        layer.activation, layer.is_id = Softmax() if is_softmax else Linear(), body.out.is_id
        return add(layer)


def _loop(
    body: Step, reverse: bool, scores: bool, outside: dict[Layer, Value], weights: dict[str, Tensor]
) -> Tensor:
    lengths: Any = next(iter(outside.values())).lengths
    order, item = ops.argsort(lengths, descending=True), list[Spec]()
    tokens = {x: stepping.by_position(outside[x].rows, lengths, reverse) for x in body.stepped}
    starts = [
        ops.take(outside[state].rows, order)
        if state in outside
        else fill_along(lengths, shape=(None, state.size), axis=0, value=0, dtype=FLOAT32)
        for state in body.links
    ]

    def turn(position: Tensor, results: Tensor, *states: Tensor) -> list[Tensor]:
        running = order[: ops.sum(ops.cast(lengths > position, "int64"))]
        given = {x: _of_samples(outside[x], running) for x in body.static}
        given |= {x: Value(s[: ops.shape_of(running)[0]]) for x, s in zip(body.links, states)}
        for x, items in tokens.items():
            given[x] = Value(lists.list_read(items, position, item=outside[x].rows.spec))
        values = body.network.apply(given, lambda weight: weights[weight.name])
        out: Any = values[body.out].scores if scores else values[body.out].rows
        item.append(out.spec)
        following = [values[layer].rows for layer in body.links.values()]
        return [position + 1, lists.list_write(results, position, out), *following]

    longest, first = ops.max(lengths), [Tensor(0, "int64"), lists.empty_list(), *starts]
    results = while_loop(lambda position, *rest: position < longest, turn, first)[1]
    return stepping.by_sequence(results, lengths, item[0], reverse)


def _of_samples(value: Value, chosen: Tensor) -> Value:
    if value.lengths is None:
        return Value(ops.take(value.rows, chosen))
    return Value(*stepping.take_sequences(value.rows, offsets_from(value.lengths), chosen))
