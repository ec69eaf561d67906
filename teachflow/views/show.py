"""`show(thing)`, which picks the view that suits the thing.

>>> show([[1.0, 2.0], [3.0, 4.0]]).save("card.svg")  # as a cell's last line, it shows itself
"""

import os
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core import display
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.program import Block
from teachflow.core.tensor import Operand, to_array
from teachflow.core.variable import Variable
from teachflow.data.pipeline import Stage
from teachflow.files.reading import to_path
from teachflow.files.writing import write_file
from teachflow.nn.tree import Tree
from teachflow.text import Search, Unrolled
from teachflow.training.loop import Run
from teachflow.views.curves import apart
from teachflow.views.graph import Graph
from teachflow.views.modules import boxes, known_calls, preview
from teachflow.views.pipeline import draw_stages, is_reader
from teachflow.views.stepper import draw_scenes
from teachflow.views.text import draw_layer, draw_search
from teachflow.watching.losses import LossObserver
from teachflow.watching.memory import Timeline
from teachflow.watching.profiling import Profile
from teachflow.watching.recording import Recording
from teachflow_kernels.arrays import host_copy
from teachflow_kernels.text import dtype_name, readable
from teachflow_widgets.boxes import draw_boxes
from teachflow_widgets.card import Facts, draw_card
from teachflow_widgets.costs import Row, draw_costs
from teachflow_widgets.curve import draw_curve
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.graph.draw import draw_graph
from teachflow_widgets.timeline import Bar, draw_timeline
from teachflow_widgets.translation import tr


class View:
    """A picture that displays itself in a notebook, and can be saved."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing

    def save(self, path: str | PathLike[str]) -> None:
        """Write a page that works offline (.html), or a still picture (.svg or .png)."""
        forms: dict[str, Callable[[], str | bytes]]
        forms = {".html": self.drawing.page, ".svg": self.drawing.svg, ".png": self.drawing.png}
        suffix = Path(path).suffix.lower()
        if suffix not in forms:
            raise UsageError(
                f"A view cannot be saved as {Path(path).name!r}.",
                "End the name with .html, .svg or .png.",
            )
        content = forms[suffix]()
        write_file(destination(path), content.encode() if isinstance(content, str) else content)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return self.drawing.output()

    def __repr__(self) -> str:
        return self.drawing.summary


def show(thing: Any, /, *example: Any, **named: Any) -> View:
    """Draw a Program, a tensor, an array, a dataset, a reader, a Module or a watched run.

    Given a path, draw the Program, inference model or Keras model that is saved there. Given a
    Module, a Cell or a Layer, and example arguments, draw its parts with their shapes. Given a
    traced function, draw its latest graph, or the one for the example arguments that follow it.
    What `text.beam_search` and `text.unroll` return can be drawn too.
    """
    if isinstance(thing, str | PathLike):
        thing = display.model_at(thing)
    if isinstance(thing, Tree):
        calls = preview(thing, example, named) if example or named else known_calls(thing)
        return View(draw_boxes(boxes(thing, calls)))
    if example or named:
        if not hasattr(type(thing), "_describe_call_"):
            raise WrongTypeError(
                "show draws one thing, and only a Module or a traced function takes arguments.",
                "Call show once for each thing, or write show(tf.function(f), x).",
            )
        thing = thing._describe_call_(*example, **named)
    if hasattr(type(thing), "_describe_"):
        thing = thing._describe_()
    if isinstance(thing, View):
        return thing
    if isinstance(thing, Block):
        return View(draw_graph(Graph(thing.nodes, thing).ops))
    if isinstance(thing, Recording):
        return View(draw_scenes(thing.scenes, thing.cut, thing.failure))
    if isinstance(thing, Search):
        return View(draw_search(thing))
    if isinstance(thing, Unrolled):
        return View(draw_layer(thing))
    if isinstance(thing, Profile):
        return View(draw_costs([Row(**vars(cost)) for cost in thing.costs], thing.seconds))
    if isinstance(thing, Timeline):
        return View(draw_timeline(thing.ops, _bars(thing), thing.op_count))
    if isinstance(thing, Run):
        scores = {name: list(zip(thing.epoch_ends, xs)) for name, xs in thing.scores.items()}
        return View(draw_curve(thing.losses, scores))
    if isinstance(thing, LossObserver):
        return View(draw_curve(thing.losses, apart=apart(thing)))
    if isinstance(thing, Stage) or is_reader(thing):
        return View(draw_stages(thing))
    if isinstance(thing, Operand):
        return View(_tensor_card(thing))
    if hasattr(type(thing), "__array__") or isinstance(thing, list | tuple | int | float):
        array = to_array(thing)
        return View(draw_card(Facts(tr("array"), array.shape, str(array.dtype)), array))
    raise WrongTypeError(
        f"show cannot draw a {type(thing).__name__}.",
        "Give it a Program, a Module, a tensor, an array, a dataset, a reader or a recording.",
    )


def destination(path: str | PathLike[str]) -> Path:
    """Where a view or a report goes. Its folder must be there already."""
    file = to_path(path)
    if not os.path.isdir(file.parent):
        raise UsageError(
            f"Cannot write {str(path)!r}: there is no such folder.",
            "Name a file in a folder that exists and that you may write to.",
        )
    return file


def _bars(timeline: Timeline) -> list[Bar]:
    end, bars = len(timeline.ops) - 1, []
    for x in timeline.lifetimes:
        held = end if x.last_held is None else min(x.last_held, end)
        bars.append(Bar(x.name, x.kind, x.shape, x.bytes, x.born, min(x.last_used, end), held))
    return bars


def _tensor_card(operand: Operand) -> Drawing:
    tensor = operand.value if isinstance(operand, Variable) else operand.read()
    name, dtype = operand.name or tr("tensor"), dtype_name(operand.dtype)
    if tensor is None or tensor.array is None or tensor.dtype.kind == "O":
        return draw_card(Facts(name, operand.shape, dtype), None)
    array = tensor.array
    on_host = isinstance(array, np.ndarray | np.generic)
    place = "CPUPlace" if on_host else f"CUDAPlace({array.device.id})"
    return draw_card(Facts(name, array.shape, dtype, place), readable(host_copy(array)))
