"""The line of the user's code that is running. Nodes and errors both remember it."""

import linecache
import os
import sys
from functools import cache
from types import FrameType
from typing import NamedTuple

OUR_PACKAGES = {"teachflow", "teachflow_kernels", "teachflow_widgets", "contextlib", "importlib"}


class Source(NamedTuple):
    filename: str
    line: int

    @property
    def text(self) -> str:
        return linecache.getline(self.filename, self.line).strip()

    @property
    def label(self) -> str:
        """The file as its author knows it: `train.py`, or `Cell In[3]` in a notebook."""
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        cell = shell and shell.compile.format_code_name(self.filename)
        return " ".join(cell) if cell else os.path.basename(self.filename)

    def __str__(self) -> str:
        return f"{self.label}, line {self.line}:  {self.text[:120]}".rstrip(": ")


def is_ours(frame: FrameType) -> bool:
    return _is_our_module(frame.f_globals.get("__name__"))


@cache
def _is_our_module(name: object) -> bool:
    return str(name).partition(".")[0] in OUR_PACKAGES


def user_source() -> Source:
    """The innermost line on the call stack that is not part of teachflow."""
    frame = sys._getframe(1)
    while frame.f_back and is_ours(frame):
        frame = frame.f_back
    return Source(frame.f_code.co_filename, frame.f_lineno)
