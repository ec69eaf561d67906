"""The checks of the lesson "Training with a Model"."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from teachflow.notebook.checks._mindspore import in_mode, instance, ms
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr


@exercise
def steps(answer: Any) -> str:
    if not isinstance(answer, list | tuple) or not all(map(callable, answer)):
        raise Mistake("Give a list of transforms.")
    if any(isinstance(step, type) for step in answer):
        raise Mistake("One of them is a class. Make an instance, as in `vision.HWC2CHW()`.")
    picture = np.zeros((40, 40, 1), "uint8")
    picture[20:] = 255
    for step in answer:
        if type(step).__name__ == "Resize" and picture.shape == (1, 40, 40):
            raise Mistake("`Resize` expects the channel last, so it must come before `HWC2CHW`.")
        picture = step(picture)
    if picture.shape == (28, 28, 1):
        raise Mistake("The size is right, but the channel is still last.")
    if picture.shape != (1, 28, 28):
        raise Mistake(
            tr("The picture comes out as {shape}, and should be (1, 28, 28).", shape=picture.shape)
        )
    expect(
        [picture.min(), picture.max()],
        [-1, 1],
        ([0, 255], "The numbers still run from 0 to 255."),
        ([0, 1], "That runs from 0 to 1. Stretch it twice as far, and shift it down."),
        ([-1, 0], "Black is right, but white is 0. From −1 to 1 is a distance of 2."),
        otherwise="Choose `a` and `b` so that 0 becomes −1, and 255 becomes 1.",
    )
    expect(picture[0, [0, -1], 0], [-1, 1], otherwise="The picture is turned, or its negative.")
    return "The picture is resized and rescaled, and its channel comes first."


@exercise
def good_enough(kind: Any) -> str:
    losses, taken = np.array([0.9, 0.7, 0.6, 0.4, 0.8, 0.2, 0.1], "float32"), []
    with in_mode():
        callback = instance(kind, ms.train.Callback, 0.5)
        body = getattr(kind.on_train_step_end, "__code__", None)
        call(lambda: list(body.co_consts) if body else [])  # is the `...` still there?

        def step(loss: Any) -> Any:
            taken.append(loss)
            return loss

        network = ms.nn.Cell()
        network.construct = step
        data = ms.dataset.NumpySlicesDataset({"loss": losses}, shuffle=False)
        ms.train.Model(network).train(1, data, callbacks=[callback])
    expect(
        len(taken),
        4,
        (7, "The training ran to its end. Call `run_context.request_stop()`, with the brackets."),
        (1, "It stopped at once, with a loss of 0.9 and a goal of 0.5. Stop only below the goal."),
        otherwise="Compare the step's `net_outputs` with `self.goal`.",
    )
    return "With a goal of 0.5, the check's losses went 0.9, 0.7, 0.6, 0.4, and there it stopped."


@exercise
def renamed(function: Any) -> str:
    old = ["features.0.weight", "head.2.weight", "head.2.bias"]
    new = ["features.0.weight", "output.2.weight", "output.2.bias"]
    with in_mode():
        saved = {name: ms.Parameter(ms.Tensor(float(i)), name) for i, name in enumerate(old)}
        answer = call(function, saved)
        if not isinstance(answer, Mapping):
            raise Mistake("Return a dictionary from names to Parameters.")
        if new[0] not in answer:
            raise Mistake(tr("`{name}` has gone. Keep the other entries as they are.", name=new[0]))
        if missing := [name for name in new if name not in answer]:
            raise Mistake(
                tr("The network would find no `{name}`. Change the keys.", name=missing[0])
            )
        if not all(isinstance(answer[name], ms.Parameter) for name in new):
            raise Mistake("The names are right. Each value should be the Parameter that was saved.")
        values = [answer[name].item() for name in new]
    expect(values, [0, 1, 2], otherwise="The names are right, but the values have changed places.")
    return "Now every parameter finds a value under its own name."
