"""Decides whether each answer is right, from inside the student's kernel.

It loads the lesson's checks before the first cell runs, and keeps that copy to itself. Verdicts go
to a file, so they outlive the kernel, and nothing that a cell prints can pass for one.
"""

import builtins
import json
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from teachflow import notebook

NAME = "_packaged_check"  # a builtin, which %reset leaves alone


def prepare(module: str, exercises: list[str], verdicts: str) -> None:
    packaged = import_module(f"teachflow.notebook.checks.{module}")
    checks = {name: _noting(name, getattr(packaged, name), Path(verdicts)) for name in exercises}
    setattr(builtins, NAME, SimpleNamespace(**checks))
    # Forgotten, they are loaded afresh for the notebook, which may do as it likes with its copy.
    for part in ("checks", "exercises"):
        delattr(notebook, part)
        for name in [name for name in sys.modules if name.startswith(f"teachflow.notebook.{part}")]:
            del sys.modules[name]


def _noting(name: str, check: Callable[..., Any], verdicts: Path) -> Callable[..., Any]:
    def judge(*answers: Any) -> Any:
        verdict = check(*answers)
        with verdicts.open("a", encoding="ascii") as file:
            file.write(json.dumps([name, verdict.outcome, verdict.message]) + "\n")
        return verdict

    return judge
