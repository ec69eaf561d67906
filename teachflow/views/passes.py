"""`show_passes`, which finds what each pass of `optimize` changes, and measures what that saves."""

import tracemalloc
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, Literal

from teachflow.compiler.optimizing import Pass, after_each_pass, with_targets
from teachflow.compiler.rewriting import Optimized
from teachflow.core.executor import Executor, Target
from teachflow.core.grouping import Operator
from teachflow.core.journal import undone
from teachflow.core.program import Node
from teachflow.core.watch import attached
from teachflow.views.graph import Graph
from teachflow.views.show import View
from teachflow_widgets.graph.model import Op
from teachflow_widgets.passes import Frame, Row, draw_passes
from teachflow_widgets.prose import listed, sentences
from teachflow_widgets.translation import ntr, ptr, tr, translatable

MOST_DRAWN, ROUNDS = 80, 3  # ops; and rounds of timing, each of as many runs
CHANGES = {  # the caption of the ops that a pass takes away, and its reason
    "prune": (
        translatable("unused"),
        translatable("No fetch, update or effect needs {count}: {ops}."),
    ),
    "fold": (translatable("constant"), translatable("Only constants go into {count}: {ops}.")),
    "merge": (
        translatable("repeated"),
        translatable("An earlier op has already computed the result of {count}: {ops}."),
    ),
    "fuse": (
        translatable("in a chain"),
        translatable("Elementwise ops in a chain can run as one. This applies to {count}: {ops}."),
    ),
}
OTHER_CHANGE = translatable("replaced"), translatable("The pass removes {count}: {ops}.")


def show_passes(
    program: Any,
    fetch_list: Any,
    feed: Mapping[str, Any] | None = None,
    passes: Sequence[str | Pass] | None = None,
) -> View:
    """Step through what `optimize(program, fetch_list, passes)` does, one pass at a time.

    With a feed, it runs each version a few times on the CPU, to measure its time and memory.
    Parameters and random streams are then put back.
    """
    core, targets = with_targets(program, fetch_list)
    before = Optimized(core, targets)
    names, versions = [tr("as written")], [before]
    story = tr("The Program has {count}.", count=_count(before.nodes))
    frames = [Frame(0, tr("As written"), story, _drawn(before))]
    for row, (name, after) in enumerate(after_each_pass(before, passes), 1):
        gone, new = _only_in(before, after), _only_in(after, before)
        caption, reason = CHANGES.get(name, OTHER_CHANGE)
        if gone:
            story = tr(reason, count=_count(gone), ops=_listed(gone))
            drawn = _drawn(before, gone, "going", tr(caption))
            frames.append(Frame(row, tr("Before {name}", name=name), story, drawn))
        story = tr("It finds nothing to do.")
        if gone or new:
            story = tr("That leaves {count}.", count=_count(after.nodes))
        if new:
            story = sentences(story, tr("New: {ops}.", ops=_listed(new)))
        drawn = _drawn(after, new, "added", ptr("an op", "new"))
        frames.append(Frame(row, tr("After {name}", name=name), story, drawn))
        names.append(name)
        versions.append(after if gone or new else versions[-1])  # which is measured only once
        before = after
    costs = {} if feed is None else _measured(versions, feed, targets)
    rows = [
        Row(name, len(v.nodes), *costs.get(v, (None, None))) for name, v in zip(names, versions)
    ]
    note = tr(
        "Time is the best of {count} runs. Memory is the most that a run allocates.",
        count=ROUNDS**2,
    )
    return View(
        draw_passes(rows, frames, note if costs else tr("Give a feed to see time and memory."))
    )


def _only_in(program: Optimized, other: Optimized) -> list[Node]:
    """A node that has only been given other inputs keeps its serial number."""
    known = {(node.serial, node.op) for node in other.nodes}
    return [node for node in program.nodes if (node.serial, node.op) not in known]


def _name(node: Node) -> str:
    return node.operator.name if "chain" in node.attrs else node.op.name


def _count(nodes: Sequence[Node]) -> str:
    return ntr("{n} op", "{n} ops", len(nodes))


def _listed(nodes: Sequence[Node]) -> str:
    counts = Counter(map(_name, nodes))
    names = [f"{name} ×{n}" if n > 1 else name for name, n in counts.most_common(6)]
    return tr("{ops} and others", ops=listed(names)) if len(counts) > 6 else listed(names)


def _drawn(
    program: Optimized,
    marked: Sequence[Node] = (),
    mark: Literal["going", "added"] = "going",
    caption: str = "",
) -> list[Op] | None:
    """Each node gets a box of its own, since a pass may take only a part of an operator."""
    if len(program.nodes) > MOST_DRAWN:
        return None
    boxes: dict[Operator | None, Operator] = {}
    apart = {}
    for node in program.nodes:
        whole = node.operator
        boxes[whole] = replace(whole, name=_name(node), forward=boxes.get(whole.forward))
        apart[node] = replace(node, operator=boxes[whole])
    graph = Graph(list(apart.values()), program)
    ids = {graph.op_ids[apart[node]] for node in marked}
    return [replace(op, mark=mark, caption=caption) if op.id in ids else op for op in graph.ops]


def _measured(
    versions: Sequence[Optimized], feed: Mapping[str, Any], targets: Sequence[Target]
) -> dict[Optimized, tuple[float, int]]:
    """The versions take turns, so that a busy moment does not count against one of them."""
    runs = {version: partial(Executor().run, version, feed, targets) for version in versions}
    with undone(), attached.emptied():
        rounds = [
            [min(_seconds(run) for _ in range(ROUNDS)) for run in runs.values()]
            for _ in range(ROUNDS)
        ]
        return {v: (min(times), _peak(runs[v])) for v, times in zip(runs, zip(*rounds))}


def _seconds(run: Callable[[], object]) -> float:
    """Not `timeit`, whose own code an error would name as the user's line."""
    start = perf_counter()
    run()
    return perf_counter() - start


def _peak(run: Callable[[], object]) -> int:
    """Not `profile`, to which a fused op is one step, whatever it holds on the way."""
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        run()
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not was_tracing:
            tracemalloc.stop()
