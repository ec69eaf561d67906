"""Advises running the cells above when a cell needs something that this kernel has not defined.

After a restart, the cell with `%load_ext teachflow` has not run either. So this module is an
extension too, which `teachflow lab` loads into every kernel. It changes nothing else.
"""

import builtins
import re
import sys
from difflib import get_close_matches
from traceback import walk_tb
from typing import Any

from IPython.core.error import UsageError

_RESTARTS = "After a restart of the kernel, every cell has to run again."


def load_ipython_extension(ipython: Any) -> None:
    ipython.events.register("post_run_cell", _cell_finished)  # IPython ignores a repeat


def _cell_finished(result: Any) -> None:
    if advice := _advice(getattr(result, "error_in_exec", None)):
        print(advice, _RESTARTS, sep="\n", file=sys.stderr)


def _advice(error: BaseException | None) -> str:
    if isinstance(error, UsageError) and re.search("`%%(step|live|mpiexec)` not found", str(error)):
        return "Run the cells above first, from the one with `%load_ext teachflow`."
    if type(error) is NameError and error.name and _may_be_defined_above(error):
        return f"If a cell above defines `{error.name}`, run the cells above first."
    return ""


def _may_be_defined_above(error: NameError) -> bool:
    """False for an error inside a module, and for a misspelling of a name that exists."""
    frame, _ = list(walk_tb(error.__traceback__))[-1]
    if frame.f_globals.get("__name__") != "__main__":
        return False
    name, known = str(error.name).lower(), [*frame.f_locals, *frame.f_globals]
    if len(name) > 3:  # `net` is not a misspelling of `next`
        known += vars(builtins)
    return not get_close_matches(name, [x.lower() for x in known if x[0] != "_"], cutoff=0.8)
