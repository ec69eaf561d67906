"""Decides whether each answer is right, from inside the student's kernel.

It loads the lesson's checks before the first cell runs, and keeps that copy to itself. Verdicts go
to a file, so they outlive the kernel, and nothing that a cell prints can pass for one. The file's
first line has the points of each exercise.
"""

import builtins
import json
import sys
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from teachflow import notebook
from teachflow.notebook.exercises import exercise

NAME = "_course_check"  # a builtin, which %reset leaves alone
LONGEST_MESSAGE = 2000
_MOST_TRIES = 100  # noted for each exercise and outcome: a loop may call a check without end
_FORGOTTEN = ("checks.", "teachflow.notebook.checks.", "teachflow.notebook.exercises.")


def prepare(course: str, modules: dict[str, str], verdicts: str) -> None:
    """`modules` has the module of each function that the lesson calls."""
    functions, points = {}, {}
    earlier, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    _import_checks_from(course)
    for name, module in modules.items():
        functions[name] = public = getattr(import_module(module), name)
        if hasattr(public, "points"):  # others are helpers, which may load data or draw
            check = _private(Path(course), module, name) or public
            functions[name] = _noting(name, check, Path(verdicts))
            points[name] = next(n for n in (check.points, public.points, 1) if n is not None)
    sys.dont_write_bytecode = earlier
    _note(Path(verdicts), points)
    setattr(builtins, NAME, SimpleNamespace(**functions))
    # Forgotten, they are loaded afresh for the notebook, which may do as it likes with its copy.
    for name in [name for name in sys.modules if f"{name}.".startswith(_FORGOTTEN)]:
        del sys.modules[name]
    for part in ("checks", "exercises"):
        vars(notebook).pop(part, None)


def _import_checks_from(course: str) -> None:
    """The working folder has the students' checks, and never the private ones."""
    if spec := PathFinder.find_spec("checks", [course]):
        sys.modules["checks"] = package = module_from_spec(spec)
        package.__path__ = [str(Path(course, "checks"))]
        if spec.loader:
            spec.loader.exec_module(package)


def _private(course: Path, module: str, name: str) -> Any:
    topic = module.rpartition(".")[2]
    if not (course / "checks" / "private" / f"{topic}.py").is_file():
        return None
    private = vars(import_module(f"checks.private.{topic}"))
    for other, value in private.items():
        is_check = hasattr(value, "points") and hasattr(value, "__wrapped__")
        if is_check and not hasattr(import_module(module), value.__name__):
            raise ValueError(f"checks/private/{topic}.py has {other}, which replaces no check")
    check = private.get(name)
    return check if check is None or hasattr(check, "points") else exercise(check)


def _noting(name: str, check: Callable[..., Any], verdicts: Path) -> Callable[..., Any]:
    tries: Counter[str] = Counter()

    def judge(*answers: Any, **named: Any) -> Any:
        verdict = check(*answers, **named)
        tries[verdict.outcome] += 1
        if tries[verdict.outcome] <= _MOST_TRIES:
            _note(verdicts, [name, verdict.outcome, verdict.message[:LONGEST_MESSAGE]])
        return verdict

    return judge


def _note(verdicts: Path, entry: object) -> None:
    with verdicts.open("a", encoding="ascii") as file:
        file.write(json.dumps(entry) + "\n")
