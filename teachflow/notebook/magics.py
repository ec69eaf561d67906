"""What `%load_ext teachflow` adds to a notebook.

The cell magics `%%step`, `%%live` and `%%mpiexec` (`jobs.py`), the line magic `%language`, short
tracebacks, advice after a restart (`restarts.py`), and a notice when a cell adds its ops again
(`_reruns.py`).
"""

import ast
import inspect
import re
from collections import ChainMap
from types import CodeType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import no_var_expand
from IPython.display import display

from teachflow.core.errors import TeachflowError, UsageError, suggestion
from teachflow.notebook import restarts
from teachflow.notebook._reruns import RerunNotice
from teachflow.notebook.jobs import mpiexec
from teachflow.views.live import live
from teachflow.views.show import show
from teachflow.views.tracebacks import show_briefly
from teachflow.watching.recording import record


class CellMagics:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._whole_cell = ""

    def cell_started(self, info: Any) -> None:
        self._whole_cell = info.raw_cell
        # Or a second run of a lesson's first cell would advise a reload, which nobody needs.
        self._shell.extension_manager.loaded.discard("teachflow")

    def step(self, line: str, cell: str) -> Any:
        """Run the cell, then step through its ops, forwards and backwards."""
        __tracebackhide__ = True
        _refuse_arguments("step", line)
        with record() as recording:  # which shows itself if the cell fails
            result = self._run(cell)
        display(show(recording))
        return result

    @no_var_expand  # or IPython would take the braces of a dict for a template
    def live(self, line: str, cell: str) -> Any:
        """Run the cell under a live loss curve. `%%live gradients=True as run` keeps the run."""
        __tracebackhide__ = True
        call, target = _live_call(line)
        run = eval(
            call, self._shell.user_global_ns, ChainMap({"<live>": live}, self._shell.user_ns)
        )
        if target:
            self._shell.user_ns[target] = run
        with run:
            return self._run(cell)

    def _run(self, body: str) -> Any:
        """Run the lines below the magic as if they were the cell, and return the last value."""
        __tracebackhide__ = True  # IPython leaves such frames out of a traceback
        shell, code = self._shell, body.strip("\n")
        whole = self._whole_cell if code in self._whole_cell else f"\n{body}"
        above, python = whole[: whole.rindex(code)], shell.transform_cell(code)
        filename = shell.compile.cache(above + python, shell.displayhook.prompt_count, whole)
        tree = ast.parse("\n" * above.count("\n") + python, filename)

        last = tree.body[-1] if tree.body and not code.rstrip().endswith(";") else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, filename, "exec"), shell.user_global_ns, shell.user_ns)
        if isinstance(last, ast.Expr):
            expression = compile(ast.Expression(last.value), filename, "eval")
            return eval(expression, shell.user_global_ns, shell.user_ns)
        return None


def language(line: str) -> None:
    """Show views, hints and figures in another language: `%language zh`, or `%language en`."""
    from teachflow.languages import set_language  # slow to import, and English has no use for it

    set_language(line.partition("#")[0].strip())


def load(ipython: InteractiveShell) -> None:
    if ipython.find_cell_magic("step"):  # %reload_ext must not make every notice appear twice
        return
    magics = CellMagics(ipython)
    ipython.register_magic_function(magics.step, "cell", "step")
    ipython.register_magic_function(magics.live, "cell", "live")
    ipython.register_magic_function(no_var_expand(mpiexec), "cell", "mpiexec")
    ipython.register_magic_function(language, "line", "language")
    ipython.events.register("pre_run_cell", magics.cell_started)
    ipython.events.register("post_run_cell", RerunNotice().cell_finished)
    restarts.load_ipython_extension(ipython)
    ipython.set_custom_exc(
        (TeachflowError, KeyboardInterrupt, TypeError, AttributeError), show_briefly
    )


def _live_call(line: str) -> tuple[CodeType, str | None]:
    """The call that `%%live OPTIONS as NAME` stands for, and the name."""
    named = re.search(r"(?:^|\s)as\s+([^\W\d]\w*)\s*(#.*)?$", line)
    try:
        call = ast.parse(f"live({line[: named.start()] if named else line}\n)", mode="eval").body
    except SyntaxError:
        call = None
    if not isinstance(call, ast.Call) or not all(
        isinstance(argument, ast.Dict | ast.Name) for argument in call.args
    ):
        raise UsageError(
            f"%%live takes the options of live() on its own line, but got {line.strip()!r}.",
            "Put the code on the lines below, as in: %%live log_scale=True, every=10 as run",
        )
    options = inspect.signature(live).parameters
    for keyword in call.keywords:
        if keyword.arg and keyword.arg not in options:
            fix = suggestion(keyword.arg, options) or f"It has {', '.join(options)}."
            raise UsageError(f"%%live has no option {keyword.arg!r}.", fix)
    call.func = ast.copy_location(ast.Name("<live>", ast.Load()), call)  # no name of the user's
    return compile(ast.Expression(call), "%%live", "eval"), named[1] if named else None


def _refuse_arguments(magic: str, line: str) -> None:
    if line.partition("#")[0].strip():
        raise UsageError(
            f"%%{magic} takes nothing on its own line, but got {line.strip()!r}.",
            f"Put the code on the lines below %%{magic}.",
        )
