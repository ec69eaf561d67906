"""How does a Recording become a stepper? Each event is tied to its op in a graph, and its line."""

import linecache
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from teachflow.core.recording import Event, Scene
from teachflow.core.tensor import Tensor
from teachflow.notebook.following import Follower
from teachflow.notebook.graph import Graph
from teachflow.notebook.origins import Explainer
from teachflow_widgets.cells import Tagged
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.graph.model import Op
from teachflow_widgets.numbers import Array
from teachflow_widgets.stepper import Listing, Moment, draw_stepper
from teachflow_widgets.values import Named

MOST_STEPS = 1000  # about a megabyte of notebook


def draw_scenes(scenes: Sequence[Scene], cut: bool = False) -> Drawing:
    graphs: dict[tuple[Op, ...], int] = {}  # runs of the same computation share one picture
    listings: dict[str, Listing] = {}
    moments: list[Moment] = []
    for run, scene in enumerate(scenes, 1):
        events, room = scene.events, MOST_STEPS - len(moments)
        cut = cut or len(events) > room
        if not events[:room]:
            continue
        graph, follower = Graph(scene.nodes, scene.program), Follower()
        explainer = Explainer(graph.op_ids)
        number = graphs.setdefault(graph.ops, len(graphs))
        which_run = [f"run {run} of {len(scenes)}"] if len(scenes) > 1 else []
        for event in events[:room]:
            if event.filename not in listings:
                lines = [_as_typed(line) for line in linecache.getlines(event.filename)]
                listings[event.filename] = Listing(event.source.label, lines)
            legend, tags = follower.picture(event) or ("", {})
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
                legend=legend,
                origins=explainer.origins(event),
            )
            moments.append(_with_short_names(moment) if event.phase == "update" else moment)
    note = f"More ran than there is room for: these are the first {len(moments):,} steps."
    return draw_stepper(list(graphs), moments, note if cut else "")


def _values(event: Event, tensors: list[Tensor], tags: dict[Tensor, Array]) -> list[Named]:
    arrays = {x: event.arrays[x] for x in tensors if isinstance(event.arrays.get(x), np.ndarray)}
    return [(x.name, Tagged(a, tags[x]) if x in tags else a) for x, a in arrays.items()]


def _with_short_names(update: Moment) -> Moment:
    """The step is about one parameter, so its `fc_0.w_0_velocity_0` can be just `velocity`."""
    if not update.outputs:
        return update
    parameter, *memory = (name for name, _ in update.outputs)
    pattern = re.compile(rf"{re.escape(parameter)}_(.+?)(_\d+)?")
    short = {name: found[1] for name in memory if (found := pattern.fullmatch(name))}
    formula = update.formula
    for name in sorted(short, key=len, reverse=True):
        formula = formula.replace(name, short[name])
    inputs = [(short.get(name, name), value) for name, value in update.inputs]
    outputs = [(short.get(name, name), value) for name, value in update.outputs]
    return replace(update, formula=formula, inputs=inputs, outputs=outputs)


def _as_typed(line: str) -> str:
    """IPython remembers `%load_ext teachflow` as the Python that it stands for."""
    return re.sub(r"get_ipython\(\)\.run_line_magic\('(\w+)', '(.*)'\)", r"%\1 \2", line)


def _context(event: Event) -> list[str]:
    layer = event.step.operator.layer
    return ([f"layer {layer}"] if layer else []) + [f"turn {turn}" for turn in event.turns]
