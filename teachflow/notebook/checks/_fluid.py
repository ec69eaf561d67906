"""Tries a student's Fluid code in a Program of its own, which is then dropped."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from teachflow.notebook.checks._loops import IterationLimit
from teachflow.notebook.exercises import Mistake, call, tr


def results(build: Callable[..., Any], **inputs: list[int]) -> list[int]:
    """Call `build` once on an int64 variable for each input, then run it on each set of values."""
    fluid = import_module("paddle.fluid")  # as the lesson does, through the import hook
    with fluid.program_guard(fluid.Program(), fluid.Program()), fluid.unique_name.guard():
        target = call(build, *(fluid.data(name, [1], "int64") for name in inputs))
        if isinstance(target, list | tuple):
            raise Mistake("You returned a list. Return only the Variable that holds the answer.")
        if not isinstance(target, fluid.Variable):
            raise Mistake(
                tr(
                    "You returned {target!r:.40}, which was fixed while the Program was being "
                    "built. Return a Variable that is computed from the function's arguments.",
                    target=target,
                )
            )
        exe = fluid.Executor(fluid.CPUPlace())
        feeds = [
            {name: np.array([value], "int64") for name, value in zip(inputs, values)}
            for values in zip(*inputs.values())
        ]
        with IterationLimit():
            return [exe.run(feed=feed, fetch_list=[target])[0].item() for feed in feeds]
