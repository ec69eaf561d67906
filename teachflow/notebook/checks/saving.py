"""The checks of the lesson "Saving and resuming"."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.notebook.exercises import Mistake, as_function, call, exercise, expect, hinting


@exercise
def files(count: Any) -> str:
    expect(
        count,
        13,
        (6, "Those are the parameters. What does the optimizer keep?"),
        (7, "Momentum also keeps a velocity for each parameter."),
        (8, "There is a velocity for each parameter, not one for the whole network."),
        (10, "The biases have velocities too."),
        (12, "Nearly. One more persistable belongs to no layer."),
        (15, "The three layers share one learning rate."),
        otherwise="There is one file for each Variable, however many numbers it holds. Our one "
        "layer gave five files. Which of them would each further layer add?",
    )
    return "Three weights and three biases, a velocity for each of the six, and the learning rate."


@exercise
def resume(function: Any) -> str:
    as_function(function)
    with _line() as (fluid, exe, prediction, folder):
        fluid.optimizer.Momentum(0.01, 0.9).minimize(fluid.layers.mean(prediction))
        exe.run(fluid.default_startup_program())
        exe.run(feed={"hours": np.ones((1, 1), "float32")})
        fluid.io.save_persistables(exe, folder)
        saved = _weight_and_velocity(fluid)
        with fluid.scope_guard(fluid.Scope()):
            call(lambda: function(exe, folder) or "done")  # it has nothing to return
            weight, velocity = _weight_and_velocity(fluid)
    if weight is None:
        raise Mistake("The parameters have no values. Load them from `folder`.")
    if weight not in (saved[0], 3):
        raise Mistake("Those are another model's weights. Load from the argument `folder`.")
    if weight != saved[0]:
        raise Mistake(
            "The weight is back at its first value. If you run the startup program, do it before "
            "you load, or it overwrites what you loaded."
        )
    if velocity != saved[1]:
        raise Mistake("The weight is back, but its velocity is not. Load all the persistables.")
    return "The weights and their velocities are back, so training continues exactly."


@exercise
def predict(function: Any) -> str:
    x = np.array([[1], [5]], "float32")
    with _line() as (fluid, exe, prediction, folder):
        exe.run(fluid.default_startup_program())
        fluid.io.save_inference_model(folder, ["hours"], [prediction], exe)
        with fluid.scope_guard(fluid.Scope()), fluid.program_guard(fluid.Program()):
            hint = "This model's input has another name. Loading gives you the names to feed."
            with hinting(UsageError, "'hours' was not fed", hint):
                answer = call(function, folder, x)
    if isinstance(answer, fluid.Variable) or (
        isinstance(answer, list | tuple) and any(isinstance(v, fluid.Variable) for v in answer)
    ):
        raise Mistake("A target is a Variable, with no numbers in it. Run the Program to get them.")
    expect(
        answer,
        3 * x,
        ([], "The run fetched nothing. Pass the targets as its `fetch_list`."),
        otherwise="This model should turn 1 and 5 into 3 and 15. Feed `x` to the loaded Program.",
    )
    return "The model's input was called `hours`, and your function did not need to know."


@contextmanager
def _line() -> Iterator[tuple[Any, Any, Any, str]]:
    """The model 3 · hours, in Programs, a scope and a folder that the student's work never sees."""
    fluid = import_module("paddle.fluid")  # as the lesson does, through the import hook
    with (
        fluid.program_guard(fluid.Program(), fluid.Program()),
        fluid.unique_name.guard(),
        fluid.scope_guard(fluid.Scope()),
        TemporaryDirectory() as folder,
    ):
        hours = fluid.data("hours", [None, 1], "float32")
        three = fluid.ParamAttr(initializer=fluid.initializer.Constant(3.0))
        prediction = fluid.layers.fc(hours, 1, param_attr=three)
        yield fluid, fluid.Executor(fluid.CPUPlace()), prediction, folder


def _weight_and_velocity(fluid: Any) -> list[float | None]:
    found = map(fluid.global_scope().find_var, ["fc_0.w_0", "fc_0.w_0_velocity_0"])
    return [None if value is None else np.array(value.get_tensor()).item() for value in found]
