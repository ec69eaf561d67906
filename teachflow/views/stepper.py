"""Turns a Recording into a stepper, tying each event to its op in a graph and to its line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from textwrap import dedent

import numpy as np

from teachflow.core.source import Source
from teachflow.core.statements import quote
from teachflow.core.tensor import Tensor
from teachflow.views.cell_tracking import Follower
from teachflow.views.graph import Graph
from teachflow.views.origins import Explainer
from teachflow.views.routes import find_routes
from teachflow.watching.recording import Event, Failure, Scene
from teachflow_widgets.cells import Tagged
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.graph.model import Op
from teachflow_widgets.numbers import Array
from teachflow_widgets.prose import sentences
from teachflow_widgets.stepper import Listing, Moment, draw_stepper
from teachflow_widgets.translation import tr, translatable
from teachflow_widgets.values import Named

MOST_STEPS = 1000  # about a megabyte of notebook
LONGEST_LINE = 300


def draw_scenes(
    scenes: Sequence[Scene],
    cut: bool = False,
    failure: Failure | None = None,
    explains: bool = True,
) -> Drawing:
    """`explains` adds where each number came from, which takes most of the time."""
    graphs: dict[tuple[Op, ...], int] = {}  # runs of the same computation share one picture
    moments: list[Moment] = []
    runs, left_out = _runs(scenes, failure)
    listings = _listings(event.source for _, events in runs for event in events)
    for run, (scene, events) in enumerate(runs, 1):
        if not events:
            continue
        graph, follower = Graph(scene.nodes, scene.program), Follower()
        explainer = Explainer(graph.op_ids)
        number = graphs.setdefault(graph.ops, len(graphs))
        which_run = [tr("run {run} of {total}", run=run, total=len(runs))] * (len(runs) > 1)
        for event in events:
            error = failure.message if failure and event is failure.event else ""
            legend, tags = (None if error else follower.picture(event)) or ("", {})
            op = graph.op_ids[event.step.nodes[0]]
            moment = Moment(
                event.op,
                "update" if op in graph.joined_updates else event.phase,
                graph=number,
                op=op,
                listing=listings[event.filename],
                line=event.line,
                formula=event.formula,
                inputs=_values(event, event.step.inputs, tags),
                outputs=_values(event, event.step.outputs, tags),
                context=_context(event) + which_run,
                legend=tr(legend),
                origins=explainer.origins(event) if explains and not error else None,
                error=error,
            )
            moments.append(_with_short_names(moment, event) if event.phase == "update" else moment)
    nodes = [node for scene, events in runs if events for node in scene.nodes]
    routes = find_routes([events for _, events in runs], nodes)
    return draw_stepper(list(graphs), moments, routes, _note(moments, cut or left_out, failure))


def _runs(
    scenes: Sequence[Scene], failure: Failure | None
) -> tuple[list[tuple[Scene, list[Event]]], bool]:
    """The events that there is room for and the one that failed, and whether any are left out."""
    runs: dict[Scene, list[Event]] = {}
    room = MOST_STEPS
    for scene in scenes:
        events = scene.events
        runs[scene] = events[: max(room, 0)]
        room -= len(events)
    if failure and failure.scene and failure.event:
        events = runs.setdefault(failure.scene, [])
        if events and events[-1].step.operator is failure.event.step.operator:
            events.pop()  # the first half of the operator that failed
        events.append(failure.event)
    return list(runs.items()), room < 0


def _note(moments: Sequence[Moment], cut: bool, failure: Failure | None) -> str:
    failed = bool(failure and failure.event)
    notes = []
    if cut and failed:
        notes.append(
            tr(
                "More ran than the view can hold: these are the first {count:,} steps, "
                "and the one that failed.",
                count=len(moments) - 1,
            )
        )
    elif cut:
        words = translatable(
            "More ran than the view can hold: these are the first {count:,} steps."
        )
        notes.append(tr(words, count=len(moments)))
    if failure and failed:
        notes.append(tr("The run stopped in {op}, the last step.", op=moments[-1].name))
    elif failure:
        notes.append(tr("The run stopped between ops. {error}", error=failure.message))
    return sentences(*notes)


def _values(event: Event, tensors: list[Tensor], tags: dict[Tensor, Array]) -> list[Named]:
    arrays = {x: event.arrays[x] for x in tensors if isinstance(event.arrays.get(x), np.ndarray)}
    return [(x.label, Tagged(a, tags[x]) if x in tags else a) for x, a in arrays.items()]


def _with_short_names(update: Moment, event: Event) -> Moment:
    """The step is about one parameter, so its `fc_0.w_0_velocity_0` can be just `velocity`."""
    if not update.outputs:
        return update
    parameter, memory = event.step.outputs[0].name, [name for name, _ in update.outputs[1:]]
    pattern = re.compile(rf"{re.escape(parameter)}_(.+?)(_\d+)?")
    short = {name: found[1] for name in memory if (found := pattern.fullmatch(name))}
    formula = update.formula
    for name in sorted(short, key=len, reverse=True):
        formula = formula.replace(name, short[name])
    inputs = [(short.get(name, name), value) for name, value in update.inputs]
    outputs = [(short.get(name, name), value) for name, value in update.outputs]
    return replace(update, formula=formula, inputs=inputs, outputs=outputs)


def _listings(sources: Iterable[Source]) -> dict[str, Listing]:
    """Of each file, only the statements that ran ops: a stepper gets saved and shared."""
    by_file = defaultdict(list)
    for source in sources:
        by_file[source.filename].append(source)
    listings = {}
    for filename, found in by_file.items():
        lines = quote(filename, [source.statement for source in found])
        texts = [text[:LONGEST_LINE] for text in dedent("\n".join(lines.values())).split("\n")]
        listings[filename] = Listing(found[0].label, list(zip(lines, texts)))
    return listings


def _context(event: Event) -> list[str]:
    layer = event.step.operator.layer
    turns = [tr("iteration {number}", number=turn) for turn in event.turns]
    return [tr("layer {name}", name=layer), *turns] if layer else turns
