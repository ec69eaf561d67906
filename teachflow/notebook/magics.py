"""What does `%load_ext teachflow` add to a notebook?

The cell magics `%%step` and `%%live`, short tracebacks (`tracebacks.py`), and a notice when a
cell that is run again adds its ops again (`reruns.py`).
"""

import ast
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.recording import record
from teachflow.notebook.live import live
from teachflow.notebook.reruns import RerunNotice
from teachflow.notebook.show import show
from teachflow.notebook.tracebacks import show_briefly


class CellMagics:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._whole_cell = ""

    def cell_started(self, info: Any) -> None:
        self._whole_cell = info.raw_cell

    def step(self, line: str, cell: str) -> Any:
        """Run the cell, then step through its ops, forwards and backwards."""
        __tracebackhide__ = True
        _refuse_arguments("step", line)
        recording = record()
        try:
            with recording:
                result = self._run(cell)
        except BaseException:
            if recording.scenes:  # what ran before the failure may explain it
                display(show(recording))
            raise
        display(show(recording))
        return result

    def live(self, line: str, cell: str) -> Any:
        """Run the cell under a live loss curve."""
        __tracebackhide__ = True
        _refuse_arguments("live", line)
        with live():
            return self._run(cell)

    def _run(self, body: str) -> Any:
        """Run the lines below the magic as if they were the cell, and return the last value."""
        __tracebackhide__ = True  # IPython leaves such frames out of a traceback
        shell, code = self._shell, body.strip("\n")
        whole = self._whole_cell if code in self._whole_cell else f"\n{body}"
        filename = shell.compile.cache(whole, shell.displayhook.prompt_count)
        lines_above = whole[: whole.rindex(code)].count("\n")
        tree = ast.parse("\n" * lines_above + shell.transform_cell(code), filename)

        last = tree.body[-1] if tree.body and not code.rstrip().endswith(";") else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, filename, "exec"), shell.user_global_ns, shell.user_ns)
        if isinstance(last, ast.Expr):
            expression = compile(ast.Expression(last.value), filename, "eval")
            return eval(expression, shell.user_global_ns, shell.user_ns)
        return None


def load(ipython: InteractiveShell) -> None:
    if ipython.find_cell_magic("step"):  # %reload_ext must not make every notice appear twice
        return
    magics = CellMagics(ipython)
    ipython.register_magic_function(magics.step, "cell", "step")
    ipython.register_magic_function(magics.live, "cell", "live")
    ipython.events.register("pre_run_cell", magics.cell_started)
    ipython.events.register("post_run_cell", RerunNotice().cell_finished)
    ipython.set_custom_exc((TeachflowError, KeyboardInterrupt), show_briefly)


def _refuse_arguments(magic: str, line: str) -> None:
    if line.partition("#")[0].strip():
        raise UsageError(
            f"%%{magic} takes nothing on its own line, but got {line.strip()!r}.",
            f"Put the code on the lines below %%{magic}.",
        )
