"""What does a refusal look like in a notebook? The student's own lines, the message, a picture."""

import traceback
from types import TracebackType
from typing import Any

from IPython.display import display

from teachflow.core.errors import ShapeError, TeachflowError
from teachflow.core.source import Source, is_ours
from teachflow.notebook.show import View
from teachflow_widgets.clash import Operand, draw_clash

BOLD, PLAIN = "\x1b[1m", "\x1b[0m"
MOST_CALLERS = 3


def show_refusal(
    shell: Any, kind: type, error: TeachflowError, trace: TracebackType, tb_offset: Any = None
) -> None:
    """IPython calls this in place of printing its own traceback. The cell has still failed."""
    lines = [f"Called from {source}" for source in _callers(error, trace)[-MOST_CALLERS:]]
    lines.append(f"{BOLD}{kind.__name__}{PLAIN}: {error}")
    vars(error)["_render_traceback_"] = lines.copy  # IPython's hook for a traceback of one's own
    shell.showtraceback((kind, error, trace))
    if isinstance(error, ShapeError) and error.operands:
        display(View(draw_clash(_operands(error))))


def _callers(error: TeachflowError, trace: TracebackType) -> list[Source]:
    """The student's lines that led to the one which the message names."""
    sources = [
        Source(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(trace)
        if not is_ours(frame) and not frame.f_globals.get("__name__", "").startswith("IPython.")
    ]
    return [s for s in sources if s != error.source and not s.text.startswith("%%")]


def _operands(error: ShapeError) -> list[Operand]:
    operands = []
    for number, (name, shape, dtype) in enumerate(error.operands):
        axes = {axis % len(shape) for which, axis in error.clashes if which == number and shape}
        operands.append(Operand(name or f"operand {number + 1}", shape, str(dtype), axes))
    return operands
