"""Turns Programs, tensors and recordings into the plain data that `teachflow_widgets` draws.

show.py           `teachflow.show`, which picks the view: start here
graph.py          a Program
code.py           the Python that it becomes
modules.py        the parts of a Module, as boxes
stepper.py        a recording, op by op
cell_tracking.py  where a step moved each number
origins/          the arithmetic behind one number
routes.py         the steps of one layer, loop or weight
passes.py         what each pass of the compiler changes
pipeline.py       a data pipeline
elements.py       the shape, value and picture of one of its elements
lineage.py        the samples that an element holds
text.py           a beam search, and an unrolled recurrent layer
attention_maps/   the attention in any model
live.py           the loss curve of a running loop
curves.py         its losses, if it has several
travel.py         the steps of it that are kept, to be opened from the curve
screens.py        where that curve appears
tensorboard.py    the same numbers, for TensorBoard
playground/       Play, Step and Reset
report.py         the page of `teachflow run --report`
tracebacks.py     an error in a notebook
op_help.py        what `op??` prints

The libraries that draw are slow to import, so this file registers functions that load them when
they are first called.
"""

from typing import Any

from teachflow.core import display


def _show(thing: Any) -> Any:
    from teachflow.views.show import show

    return show(thing)


def _op_help(op: Any) -> str:
    from teachflow.views.op_help import definition

    return definition(op)


display.show, display.op_help = _show, _op_help
