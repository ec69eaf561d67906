"""Segments: runs of nodes whose values are dropped, and computed again for the backward pass.

The backward pass meets a segment as one node. Its gradient rule applies the segment's ops again,
and walks back through those. Neither the user's Python nor an op with an effect runs twice.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from typing import Any

from teachflow.compiler.rewriting import is_pure
from teachflow.core.autodiff import Gradients, backward, each, flat, nodes_in_history, now
from teachflow.core.grouping import Operator, within
from teachflow.core.history import History
from teachflow.core.journal import Journal
from teachflow.core.op import Op
from teachflow.core.program import Block, Node, current_block
from teachflow.core.pruning import needed_for
from teachflow.core.tensor import OPS, Spec, Tensor
from teachflow.graphs.nests import leaves, map_structure
from teachflow.ops.functions import identity
from teachflow.ops.shapes import same
from teachflow_kernels.arrays import Array, ArrayModule, Opaque
from teachflow_kernels.creation import Stream
from teachflow_widgets.translation import translatable


def forgetting(compute: Callable[[], Any]) -> Any:
    """What `compute()` returns. Its ops become segments."""
    if block := current_block():
        start = len(block.nodes)
        result = compute()
        _mark(block, start)
        return result
    start = now()
    with _Draws() as draws:
        result = compute()
    results = [y for y in leaves(result) if isinstance(y, Tensor)]
    new = _shorten_history([*draws.among(nodes_in_history(results, start))], results)
    return map_structure(lambda y: new.get(y, y) if isinstance(y, Tensor) else y, result, True)


def _mark(block: Block, start: int) -> None:
    """In a Program the nodes stay as they are, and a Plan frees what the backward pass ignores."""
    nodes, mark = [], partial(_as_segments)  # a new object, so neighbours stay apart
    for node in block.nodes[start:]:
        if node.segment is None:
            if isinstance(stream := node.attrs.get("stream"), Stream):
                place = Tensor.symbolic(_BOOKMARK, block.new_name("bookmark"))
                block.tensors.add(place)
                nodes.append(Node(_bookmark, [], [place], {"stream": stream}, node.operator))
                nodes[-1].segment = mark
            node.segment = mark
        nodes.append(node)
    block.nodes[start:] = nodes


def _shorten_history(nodes: list[Node], results: list[Tensor]) -> dict[Tensor, Tensor]:
    """New tensors for the results, which remember whole segments and nothing inside them."""
    new: dict[Tensor, Tensor] = {}
    for node in _as_segments(nodes, (), results):
        outputs = [identity(y) for y in node.outputs]  # an op, so that tapes and views can follow
        inputs = [new.get(x, x) for x in node.inputs]
        History(Node(node.op, inputs, outputs, node.attrs, node.operator))
        for old, y in zip(node.outputs, outputs):
            new[old], y.name, y.stop_gradient = y, old.name, old.stop_gradient
            y.alias = old.alias
    for y in (y for node in nodes for y in node.outputs):
        y.is_forgotten = True
    return new


def _as_segments(
    nodes: list[Node], sources: Container[Tensor], results: list[Tensor] | None = None
) -> Iterator[Node]:
    """One node for each run of repeatable ones. If the `results` are known, it gives no others."""
    nodes = [*_with_redraws(nodes)]
    last_read = {x: node.serial for node in nodes for x in node.inputs}
    needed = set(results or ())
    for repeats, group in groupby(
        nodes, lambda node: _is_repeatable(node) and not any(y in sources for y in node.outputs)
    ):
        run = list(group)
        if not repeats:
            yield from run
            continue
        made = [y for node in run for y in node.outputs]
        if results is not None:
            made = [y for y in made if y in needed or last_read.get(y, 0) > run[-1].serial]
        yield _joined(run, made)


def _joined(run: list[Node], outputs: list[Tensor]) -> Node:
    """Its recipe is the same nodes, on tensors that hold no arrays."""
    made = {y for node in run for y in node.outputs}
    inputs = [*dict.fromkeys(x for node in run for x in node.inputs if x not in made)]
    twin = {x: Tensor.symbolic(x.spec, x.label) for x in [*inputs, *made]}
    for y in made:
        twin[y].stop_gradient = y.stop_gradient

    def twins(tensors: list[Tensor]) -> list[Tensor]:
        return [twin[x] for x in tensors]

    recipe = [replace(n, inputs=twins(n.inputs), outputs=twins(n.outputs)) for n in run]
    attrs = {"recipe": recipe, "given": twins(inputs), "made": twins(outputs)}
    return Node(_segment, inputs, outputs, attrs, replace(run[-1].operator, name="recompute"))


def _is_repeatable(node: Node) -> bool:
    """Printing, collectives, loops and the user's own ops run once, and their values are kept."""
    # A custom gradient may read the original tensors, and a view counts each seed as a step.
    if node.blocks or node.op.name in ("with_gradient", "seed_gradient"):
        return False
    return (is_pure(node) or node.op is _redraw) and node.operator.phase != "update"


def _segment_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    seeds = {y: g for y, g in zip(node.attrs["made"], arriving) if g is not None}
    again = cache(lambda old: Operator(f"{old.name}_again", "backward", old.layer, old.source))

    def gradients() -> Gradients:
        given = [_recall(x) if w or x.array is None else x for x, w in zip(node.inputs, wanted)]
        values, nodes = dict(zip(node.attrs["given"], given)), []
        for old in needed_for(seeds, node.attrs["recipe"]):
            inputs = [values[x] for x in old.inputs]
            with within(operator=again(old.operator)):
                outputs = old.op.apply(*inputs, **old.attrs)
            for y, output in zip(old.outputs, outputs):
                values[y], output.stop_gradient = output, y.stop_gradient
            nodes.append(Node(old.op, inputs, outputs, old.attrs, old.operator))
        sources = [x for x, want in zip(given, wanted) if want]
        found = backward(nodes, [(values[y], g) for y, g in seeds.items()], sources)
        return [found.get(x) for x in given]

    # A gradient that can be differentiated has a history too, which would hold all the values.
    return gradients() if current_block() else forgetting(gradients)


# Random numbers


class _Bookmark(Opaque):
    """Where a stream stood before an op drew from it."""

    def __init__(self, stream: Stream) -> None:
        self.stream, self.state = stream, stream.state


class _Draws(Journal):
    """Eager ops tell every open Journal before they draw. This one takes a bookmark each time."""

    def __init__(self) -> None:
        super().__init__()
        self.bookmarks: list[tuple[int, _Bookmark]] = []

    def note(self, owner: object, attribute: str, old: Any) -> None:
        if isinstance(owner, Stream):
            self.bookmarks.append((now(), _Bookmark(owner)))

    def among(self, nodes: list[Node]) -> Iterator[Node]:
        """The nodes as a Program would have them, with a bookmark before each random one."""
        for node in nodes:
            if isinstance(node.attrs.get("stream"), Stream):
                while self.bookmarks[1:] and self.bookmarks[1][0] < node.serial:
                    del self.bookmarks[0]
                place = Tensor.holding(self.bookmarks[0][1])
                yield Node(_bookmark, [], [place], {}, node.operator)
            yield node


def _with_redraws(nodes: list[Node]) -> Iterator[Node]:
    """Each bookmark and the random op after it become one op, which always draws the same."""
    for before, node in zip([None, *nodes], nodes):
        if before and before.op is _bookmark and "stream" in node.attrs:
            attrs = {name: value for name, value in node.attrs.items() if name != "stream"}
            inputs, attrs["drawn_by"] = before.outputs + node.inputs, node.op.name
            yield replace(node, op=_redraw, inputs=inputs, attrs=attrs)
        elif node.op is not _bookmark:
            yield node


def _draw_again(
    bookmark: _Bookmark, *inputs: Array, drawn_by: str, xp: ArrayModule, **attrs: Any
) -> Array:
    stream, latest = bookmark.stream, bookmark.stream.state
    stream.state = bookmark.state
    try:
        return OPS[drawn_by].run_checked(inputs, {**attrs, "stream": stream}, xp)
    finally:
        stream.state = latest


def _drawn_shape(bookmark: Any, *inputs: Any, drawn_by: str, **attrs: Any) -> Spec | list[Spec]:
    return OPS[drawn_by].shape_rule(*inputs, **attrs, stream=None)


_BOOKMARK = Spec(Opaque.shape, Opaque.dtype)
_bookmark = Op(
    "bookmark",
    _Bookmark,
    lambda stream: _BOOKMARK,
    flat,
    translatable("the random stream's position"),
)
_redraw = Op(
    "redraw", _draw_again, _drawn_shape, flat, translatable("{drawn_by} from {0}"), needs_xp=True
)
# The ops that start from it have other inputs than their originals, so no pass merges the two.
_recall = Op("recall", identity.kernel, same, each(lambda g, out, x: g), "{0}")
_segment = Op("segment", NotImplemented, NotImplemented, _segment_gradient)
del OPS["segment"]  # it is only walked, never run or saved
