"""`teachflow run`, which runs a script as `python` would, with the dialects enabled."""

import argparse
import linecache
import shlex
import sys
import traceback
from contextlib import AbstractContextManager, nullcontext
from importlib.util import decode_source
from io import StringIO
from itertools import dropwhile, pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

from teachflow.core.errors import TeachflowError, UsageError, add_notes
from teachflow.core.source import is_ours
from teachflow.dialects import enable
from teachflow.files.reading import DATA, read_file
from teachflow.ops import mpi
from teachflow.training.parallel import rank, size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report",
        metavar="OUT.html",
        help="write one offline page: the graph, the first training step, the loss curve",
    )
    parser.add_argument(
        "--cpu", action="store_true", help="run on the CPU, whatever device the script asks for"
    )
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the script")


def main(options: argparse.Namespace) -> int:
    """Under `mpiexec`, a rank that fails takes the others with it."""
    mpi.join()  # now, or a rank that failed before joining would leave the others waiting
    status = 1
    try:
        status = _run(options)
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        raise
    finally:
        if status:
            mpi.stop_job(status)
    return status


def _run(options: argparse.Namespace) -> int:
    script = Path(options.script)
    if not script.is_file():
        raise UsageError(f"There is no script {options.script!r}.")
    enable(cpu=options.cpu)
    sys.argv = [options.script, *options.arguments]
    failure = None
    try:
        with _reporting(options.report):
            try:
                _execute(script)
            except (Exception, KeyboardInterrupt) as error:
                who = f"Rank {rank()} failed.\n" if size() > 1 else ""
                print(who + _explanation(failure := error), end="", file=sys.stderr)
                raise  # for the report to see
    except (Exception, KeyboardInterrupt) as error:
        if error is not failure:  # it is the report that could not be written
            raise
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    finally:
        if options.report is None and rank() == 0:
            _point_out_late_report(options.script, options.arguments)
    return 0


def _execute(script: Path) -> None:
    sys.path[0] = str(script.resolve().parent)
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = path = str(script.absolute())
    source = read_file(script, DATA)
    code = compile(source, path, "exec")
    # Views and errors quote the script as it ran, though it may be edited during a long run.
    linecache.cache[path] = len(source), None, StringIO(decode_source(source)).readlines(), path
    exec(code, vars(module))


def _point_out_late_report(script: str, arguments: list[str]) -> None:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    for flag, page in pairwise([*words, "out.html"]):
        if flag == "--report" and page.lower().endswith((".html", ".htm")):
            print(
                "teachflow wrote no report: after the script's name, --report belongs to the "
                f"script. For one, run: {shlex.join(['teachflow', 'run', flag, page, script])}",
                file=sys.stderr,
            )
            return


def _reporting(path: str | None) -> AbstractContextManager[Any]:
    if path is None:
        return nullcontext()
    from teachflow.views.report import report  # slow to import, and seldom needed

    return report(path)


def _explanation(error: BaseException) -> str:
    """The traceback, from the script's first line to its last."""
    if isinstance(error, SyntaxError) and "call to 'print'" in error.msg:
        return (
            f"{Path(error.filename or '').name}, line {error.lineno}: this print is Python 2. "
            "Python 3 needs brackets: print(...)\n"
        )
    frames = dropwhile(lambda entry: is_ours(entry[0]), traceback.walk_tb(error.__traceback__))
    # Our own frames help only if the fault is ours, which a deliberate refusal is not.
    hide_ours = isinstance(error, TeachflowError | KeyboardInterrupt)
    shown = [(frame, line) for frame, line in frames if not (hide_ours and is_ours(frame))]
    add_notes(error)
    report = traceback.TracebackException.from_exception(error)
    report.stack = traceback.StackSummary.extract(iter(shown))
    return "".join(report.format()).replace("teachflow.core.errors.", "")
