"""The checks of the lesson "Where the memory goes"."""

from typing import Any

import numpy as np

from teachflow import nn
from teachflow.core.journal import undone
from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr
from teachflow.training.gradients import gradients, no_grad
from teachflow.watching.profiling import profile


@exercise
def activation(answer: Any) -> str:
    expect(
        answer,
        8,
        (8e6 / 2**20, "That divides by 1,024 twice. Here a megabyte is a million bytes."),
        (2, "That counts millions of numbers. A float32 takes 4 bytes."),
        (8_000_000, "That is in bytes. A megabyte is a million of them."),
        (16, "That would be float64. A float32 takes 4 bytes."),
        (0.08, "That is one picture. The batch has 100."),
        otherwise="Multiply the four sizes, and then by the bytes of one number.",
    )
    return "2 million numbers, of 4 bytes each. Twice the batch would take twice as much."


@exercise
def adam(answer: Any) -> str:
    expect(
        answer,
        16,
        (4, "That is the weights alone. Each also has a gradient, and Adam's state."),
        (8, "That would do for SGD. Adam also keeps two numbers for each weight."),
        (12, "One is missing. Count the weight, its gradient and both of Adam's moments."),
        (16e9 / 2**30, "That divides by 1,024 three times. Here a gigabyte is a billion bytes."),
        (16e9, "That is in bytes. A gigabyte is a billion of them."),
        otherwise="Count the numbers that belong to one weight. Each takes 4 bytes.",
    )
    return "Four numbers for each weight make 16 GB, before any activation."


@exercise
def held(function: Any) -> str:
    layers, size = np.array([64, 64, 100]), np.array([8, 2, 20])
    expect(
        [call(function, int(n), int(k)) for n, k in zip(layers, size)],
        layers / size + size,
        (layers / size, "Those are the segments' inputs. One segment is also computed again."),
        (size, "That is the segment being computed again. Each segment's input is kept too."),
        (layers, "Only one segment's activations are held at a time. Add, do not multiply."),
        (layers + size, "Only one input is kept for each segment, not for each layer."),
        otherwise="How many segments are there? And how many activations has one of them?",
    )
    return "The sum is least when its two terms are equal, at a size of √layers."


@exercise
def forward(function: Any) -> str:
    with undone():
        layers = [nn.Sequential(nn.Linear(8, 8), nn.Tanh()) for _ in range(36)]
    net, x = nn.Sequential(*layers), Tensor(np.sin(np.arange(8000.0)).reshape(1000, 8), "float32")
    if isinstance(result := call(function, layers, x), nn.Module):
        raise Mistake("That is the network. Call it on `x`, and return the result.")
    expect(
        result,
        net(x).numpy(),
        otherwise="Apply every layer once, in order, and return the last result.",
    )
    peaks, found = [], []
    for is_plain in (True, False):
        with profile() as measured:
            y = net(x) if is_plain else call(function, layers, x)
            if not isinstance(y, Tensor) or not y.tracked:
                raise Mistake("The numbers are right, but no gradient can flow back through them.")
            loss = y.sum()
            with no_grad():  # as in `minimize`, the gradients keep no history
                each = gradients(loss, net.parameters())
            found.append([gradient.numpy() for gradient in each])
            del y, loss, each
        peaks.append(measured.peak_bytes)
    for right, got in zip(*found):
        if not np.allclose(got, right, atol=1e-3 * np.abs(right).max()):
            raise Mistake(
                "Some layers get no gradient, or a wrong one, so they could not train. Apply "
                "every layer to the result of the one before, outside `no_grad`."
            )
    fraction = peaks[1] / peaks[0]
    if fraction >= 1 / 3:
        raise Mistake(
            tr(
                "The result is right, but the peak is {fraction:.0%} of the plain one. Give "
                "`flow.recompute` several layers at a time: neither one, nor all. Which size "
                "makes `held` least for 36 layers?",
                fraction=fraction,
            )
        )
    return "The result is the same, in under a third of the memory."
