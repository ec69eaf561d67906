"""The checks of the lesson "Cells"."""

from typing import Any

import numpy as np

from teachflow.notebook.checks._mindspore import in_mode, instance, ms, numbers
from teachflow.notebook.exercises import Mistake, call, exercise, expect


@exercise
def residual(kind: Any) -> str:
    x = np.array([[1, -2, 3], [0.5, 4, -1]], "float32")
    with in_mode():
        cell = instance(kind, ms.nn.Cell, 3)
        first = cell.trainable_params()
        call(cell, ms.Tensor(x))
        if not first:
            raise Mistake(
                "Your Cell has no parameters. Make the layer in `__init__`, and keep it on `self`."
            )
        if [p.shape for p in first] != [(3, 3), (3,)]:
            raise Mistake("The Cell should have one `nn.Dense(size, size)`, and no other weights.")
        weight = np.arange(9, dtype="float32").reshape(3, 3) - 4
        first[0].set_data(ms.Tensor(weight))
        first[1].set_data(ms.Tensor([1.0, 1.0, 1.0]))
        answer = numbers(cell(ms.Tensor(x)))
    dense = x @ weight.T + 1
    expect(
        answer,
        x + dense,
        (dense, "That is the layer alone. Add the input to it."),
        (2 * dense, "You added the layer's result to itself. Keep the input under its own name."),
        otherwise="`construct` should return `x` plus what the layer on `self` makes of `x`.",
    )
    return "The gradient also passes through the `+ x`, which helps very deep networks learn."


@exercise
def valve(kind: Any) -> str:
    x, dout = np.array([3, -0.5, 0.25, -4], "float32"), np.array([0.5, 7, -9, -0.25], "float32")
    with in_mode():
        cell = instance(kind, ms.nn.Cell)
        out = call(cell, ms.Tensor(x))
        expect(numbers(out), x, otherwise="In the forward pass, the Cell must change nothing.")
        if not hasattr(kind, "bprop"):
            raise Mistake("The Cell needs a method called `bprop`.")
        answer = call(cell.bprop, ms.Tensor(x), out, ms.Tensor(dout))
    if not isinstance(answer, tuple) or len(answer) != 1:
        raise Mistake("Return a tuple with one gradient for each input: `(gradient,)`.")
    expect(
        numbers(answer[0]),
        dout.clip(-1, 1),
        (dout, "That passes the gradient on as it came. Clip it first."),
        (x.clip(-1, 1), "You clipped the values. The gradient is `dout`."),
        (dout * x.clip(-1, 1), "The values play no part here. Only `dout` does."),
        otherwise="Clip `dout` to between −1 and 1.",
    )
    return "Small gradients pass as they are, and the Cells before it never get a huge one."


@exercise
def adjustable(kind: Any) -> str:
    for mode in (ms.PYNATIVE_MODE, ms.GRAPH_MODE):
        with in_mode(mode):
            cell = instance(kind, ms.nn.Cell)
            call(lambda volume: volume, getattr(cell, "volume", 0))  # is the `...` still there?
            expect(numbers(call(cell, ms.Tensor(3.0))), 6, otherwise="The volume starts at 2.0.")
            before = list(cell.get_parameters())
            cell.turn(5.0)
            if not set(map(id, before)) <= set(map(id, cell.get_parameters())):
                raise Mistake(
                    "`turn` makes a new Parameter, so the graph must be compiled again. Keep the "
                    "one from `__init__`, and change what it holds."
                )
            unchanged = (
                "`turn` does not change the volume yet."
                if mode == ms.PYNATIVE_MODE
                else "That works in PyNative mode, but the graph kept the old volume. Make one "
                "Parameter in `__init__`, and have `turn` change what it holds."
            )
            answer = numbers(cell(ms.Tensor(3.0)))
            expect(
                answer, 15, (6, unchanged), otherwise="After `turn(5.0)`, it should multiply by 5."
            )
    if cell.trainable_params():
        raise Mistake("`turn` works, but an optimizer would train the volume. See `requires_grad`.")
    return "A graph holds the Parameter and not its value, so it reads it afresh at each call."
