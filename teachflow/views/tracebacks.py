"""Shows a refusal in a notebook as the student's own lines, the message and a picture.

An interrupt nearly always lands deep inside teachflow, so it is cut short in the same way.
"""

import textwrap
from linecache import getline
from types import TracebackType
from typing import Any

from IPython.core import interactiveshell
from IPython.display import display

from teachflow.core.errors import TeachflowError, add_notes
from teachflow.core.source import Source, is_installed, users_lines
from teachflow.views.show import View
from teachflow_widgets.clash import Operand, draw_clash
from teachflow_widgets.translation import tr

BOLD, PLAIN = "\x1b[1m", "\x1b[0m"
MOST_CALLERS = 3
MOST_OPERANDS = 3  # of more, only those that clash are drawn
WIDTH = 92  # JupyterLab would break a longer line itself, in the middle of a word


def show_briefly(
    shell: Any, kind: type, error: Any, trace: TracebackType, tb_offset: Any = None
) -> None:
    """IPython calls this in place of printing its own traceback. The cell has still failed."""
    if not issubclass(kind, TeachflowError | KeyboardInterrupt):
        add_notes(error)
        return shell.showtraceback((kind, error, trace), tb_offset=tb_offset)  # type: ignore[no-any-return]
    callers = _students_lines(error)
    if isinstance(error, TeachflowError):
        callers, message = [s for s in callers if s != error.source], str(error)
        if error.source.filename == interactiveshell.__file__:  # a magic itself has refused
            callers, message = [], message.replace(f"\n  At {error.source}", "")
    else:
        message = "You stopped this cell." + (f"\n  At {callers.pop()}" if callers else "")
    lines = [wrapped(f"Called from {source}") for source in callers[-MOST_CALLERS:]]
    name = kind.__name__
    lines.append(wrapped(f"{name}: {message}").replace(name, f"{BOLD}{name}{PLAIN}", 1))
    vars(error)["_render_traceback_"] = lines.copy  # IPython's hook for a traceback of one's own
    shell.showtraceback((kind, error, trace))
    if hasattr(error, "clashes") and error.operands:  # a ShapeError, perhaps as a dialect's class
        display(View(draw_clash(_operands(error))))


def wrapped(message: str, width: int = WIDTH) -> str:
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, message.splitlines()))


def _students_lines(error: BaseException) -> list[Source]:
    sources = [s for s in dict.fromkeys(users_lines(error)) if not is_installed(s.filename)]
    return [source for source in sources if not getline(*source).startswith("%%")]


def _operands(error: Any) -> list[Operand]:
    operands = []
    for number, (name, shape, dtype) in enumerate(error.operands):
        axes = {axis % len(shape) for which, axis in error.clashes if which == number and shape}
        label = name or tr("operand {number}", number=number + 1)
        operands.append(Operand(label, shape, str(dtype), axes))
    arrays = [operand for operand in operands if operand.dtype != "object"]
    guilty = [operands[which] for which in sorted({which for which, _ in error.clashes})]
    return guilty if guilty and len(arrays) > MOST_OPERANDS else arrays
