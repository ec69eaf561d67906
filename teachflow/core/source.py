"""The line of the user's code that is running. Nodes and errors both remember it."""

import linecache
import os
import sys
import warnings
from functools import cache, cached_property
from itertools import islice
from traceback import walk_tb
from types import CodeType, FrameType
from typing import Any, NamedTuple

from teachflow.core.statements import Statement, quote, statement_at

OUR_PACKAGES = {"teachflow", "teachflow_kernels", "teachflow_widgets", "contextlib", "importlib"}


class _Line(NamedTuple):
    filename: str
    line: int


class Source(_Line):
    """A file's name and a line's number. It also knows which statement of the line it means."""

    _instruction: tuple[CodeType, int] | None = None

    @cached_property
    def _offset(self) -> int | None:
        """Where the running expression starts in its line. It is looked up only when quoted."""
        if self._instruction is None:
            return None
        code, byte = self._instruction
        return next(islice(code.co_positions(), byte // 2, None))[2]

    def __getstate__(self) -> dict[str, int | None]:
        return {"_offset": self._offset}  # code cannot be pickled

    @property
    def statement(self) -> Statement:
        return statement_at(self.filename, self.line, self._offset)

    @property
    def text(self) -> str:
        """As much of the statement as is on this line."""
        return quote(self.filename, [self.statement]).get(self.line, "").strip()

    @property
    def is_in_ipython(self) -> bool:
        return is_installed(self.filename) and f"{os.sep}IPython{os.sep}" in self.filename

    @property
    def label(self) -> str:
        """The file as its author knows it: `train.py`, or `Cell In[3]` in a notebook."""
        shell = ipython_shell()
        return (shell and _cell_label(shell, self.filename)) or os.path.basename(self.filename)

    def __str__(self) -> str:
        return f"{self.label}, line {self.line}:  {self.text[:120]}".rstrip(": ")


_sources: dict[tuple[int, int], Source] = {}  # every op asks, and a loop gets the same answers
_SOURCES_REMEMBERED = 1000


def is_installed(filename: str) -> bool:
    """Whether the file is part of Python or of an installed package."""
    python = os.path.dirname(os.__file__) + os.sep
    return filename.startswith((python, "<frozen")) or f"-packages{os.sep}" in filename


def is_ours(frame: FrameType) -> bool:
    return _is_our_module(frame.f_globals.get("__name__"))


@cache
def _is_our_module(name: object) -> bool:
    return str(name).partition(".")[0] in OUR_PACKAGES


def user_source(ours: int = 0) -> Source:
    """The innermost line that is not part of teachflow. So many callers are known to be `ours`."""
    frame = sys._getframe(1 + ours)
    while frame.f_back and _is_our_module(frame.f_globals.get("__name__")):
        frame = frame.f_back
    code, byte = frame.f_code, frame.f_lasti
    if (source := _sources.get((id(code), byte))) is None:
        if len(_sources) >= _SOURCES_REMEMBERED:
            _sources.clear()
        source = _sources[id(code), byte] = Source(code.co_filename, frame.f_lineno)
        source._instruction = code, byte  # which keeps the code alive, and so its id unique
    return source


def warn(message: str) -> None:
    """Warn at the user's own line."""
    source = user_source()
    warnings.warn_explicit(message, UserWarning, source.filename, source.line)


def users_lines(error: BaseException) -> list[Source]:
    """Those that the error came through, outermost first."""
    frames = walk_tb(error.__traceback__)
    return [Source(frame.f_code.co_filename, line) for frame, line in frames if not is_ours(frame)]


def _cell_label(shell: Any, filename: str) -> str:
    """Empty for a file that is no cell."""
    if hasattr(shell.compile, "format_code_name"):
        return " ".join(shell.compile.format_code_name(filename) or ())
    # Colab's IPython 7 does not number a cell's file, so look for its text in the history.
    if filename not in getattr(linecache, "_ipython_cache", ()):
        return ""
    text, history = "".join(linecache.getlines(filename)).strip(), shell.history_manager
    inputs = list(enumerate(zip(history.input_hist_raw, history.input_hist_parsed)))
    for number, (typed, translated) in reversed(inputs):
        if text in (typed.strip(), translated.strip()):
            return f"Cell In[{number}]"
    return "Cell"


def ipython_shell() -> Any:
    """None in a script, which is spared the import."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
