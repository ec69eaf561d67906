"""The checks of the lesson "A network from Modules"."""

from typing import Any

import numpy as np

from teachflow import nn
from teachflow.core.journal import undone
from teachflow.core.literals import is_tensor
from teachflow.core.tensor import Tensor
from teachflow.notebook.checks._gradients import expect_gradients
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr
from teachflow_widgets.numbers import Array


def _samples(width: int) -> Array:
    return np.random.default_rng(0).normal(0, 2, (20, width)).astype("float32")


def _made(kind: Any, *settings: Any) -> nn.Module:
    """A new one of the student's Modules, with our weights. Their random stream stays put."""
    if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
        raise Mistake("Give the check the class itself, with no brackets after its name.")
    with undone():
        module: nn.Module = kind(*settings)
    if any(value is ... for value in vars(module).values()):
        call(lambda: ...)  # which reports that the exercise is not answered yet
    random = np.random.default_rng(1)
    for parameter in module.parameters():
        parameter.assign(random.normal(0.1, 0.5, parameter.numpy().shape).astype(parameter.dtype))
    return module


@exercise
def parameter_count(answer: Any) -> str:
    expect(
        answer,
        67,
        (56, "Those are the weights. Each output of a `Linear` has a bias too."),
        (68, "There is a bias for each output of a layer, and not for each input."),
        (58, "Each layer has a bias for each of its outputs, and not just one."),
        (40, "That is the first `Linear`. Add the second."),
        (27, "That is the second `Linear`. Add the first."),
        (4, "There are 4 parameter tensors. Count the numbers in them."),
        otherwise="`Linear(a, b)` has b × a weights and b biases. `ReLU` has no parameters.",
    )
    return "8 × 4 + 8 = 40 in the first layer, and 3 × 8 + 3 = 27 in the second."


@exercise
def flower_net(net: Any) -> str:
    if not isinstance(net, nn.Sequential):
        raise Mistake("Put the layers into `nn.Sequential(...)`, with commas between them.")
    linears = [layer for layer in net if isinstance(layer, nn.Linear)]
    if len(linears) != 2:
        raise Mistake(
            tr(
                "It has {count} `Linear` layers. One hidden layer takes two: one that computes "
                "the hidden units, and one that computes the scores.",
                count=len(linears),
            )
        )
    first, last = linears
    if first.in_features != 4:
        raise Mistake("The first layer takes 4 features. The order is `Linear(inputs, outputs)`.")
    if (first.out_features, last.in_features) != (10, 10):
        raise Mistake("The 10 hidden units are the first layer's outputs and the last's inputs.")
    if last.out_features != 3:
        raise Mistake("The last layer needs 3 outputs: a score for each species.")
    kinds = [type(layer) for layer in net]
    if kinds[-1] in (nn.Softmax, nn.LogSoftmax):
        raise Mistake("End with the `Linear`. `CrossEntropyLoss` applies softmax to the scores.")
    if kinds[-1] is not nn.Linear:
        raise Mistake("End with the `Linear`, so that a score can be any number.")
    if kinds == [nn.Linear, nn.Linear]:
        raise Mistake("Two `Linear` layers in a row act as one. Put `nn.ReLU()` between them.")
    if kinds != [nn.Linear, nn.ReLU, nn.Linear]:
        raise Mistake("Use three layers, with `nn.ReLU()` in the middle.")
    return "A batch goes from [n, 4] to [n, 10], and then to [n, 3]."


@exercise
def residual(kind: Any) -> str:
    block, x = _made(kind, 5), _samples(5)
    linears = [part for part in block.modules() if isinstance(part, nn.Linear)]
    if len(linears) != 1:
        raise Mistake("Make one `nn.Linear` in `__init__`, and keep it in `self.linear`.")
    if linears[0].weight.shape != (5, 5):
        raise Mistake("The result is added to `x`, so use `nn.Linear(width, width)`.")
    out, z = call(block, Tensor(x)), linears[0](x).numpy()
    if not is_tensor(out):
        raise Mistake("Return a tensor. No gradient flows through a NumPy array.")
    expect(
        out.numpy(),
        x + z.clip(0),
        (z.clip(0), "That is the layer's result alone. Add `x` to it."),
        (x + z, "The activation function is missing. Use `ops.relu`."),
        ((x + z).clip(0), "Apply `ops.relu` first, and add `x` afterwards."),
        (z + z.clip(0), "You have overwritten `x`. Add the input, and not the layer's output."),
        (2 * z.clip(0), "You have overwritten `x`. Add the input, and not the layer's output."),
        otherwise="Pass `x` through the layer, then through `ops.relu`, and add `x` to the result.",
    )
    expect_gradients(out, block.parameters())
    return "This is a residual block. Its layer has to learn only what to change in x."


@exercise
def deep(kind: Any) -> str:
    for depth in (3, 1, 5):
        net, x = _made(kind, 4, depth), _samples(4)
        linears = [part for part in net.modules() if isinstance(part, nn.Linear)]
        if not net.parameters():
            raise Mistake("It has no layers. Keep an `nn.ModuleList` of them in `self.layers`.")
        if len(linears) == 1 < depth:
            raise Mistake(
                "It has only one layer. `[layer] * depth` repeats the same one, with the same "
                "weights. Call `nn.Linear(width, width)` once for each, in a loop."
            )
        if len(linears) != depth:
            raise Mistake(
                tr(
                    "With `depth` = {depth}, it has {count} `Linear` layers.",
                    depth=depth,
                    count=len(linears),
                )
            )
        right, linear = Tensor(x), Tensor(x)
        for layer in linears:
            right, linear = layer(right).clip(0), layer(linear)
        out = call(net, Tensor(x))
        expect(
            out.numpy() if is_tensor(out) else out,
            right.numpy(),
            (linear.numpy(), "Apply `ops.relu` after each layer."),
            (linear.clip(0).numpy(), "Apply `ops.relu` inside the loop, after each layer."),
            (linears[0](x).clip(0).numpy(), "Only the first layer ran. Return after the loop."),
            (linears[-1](x).clip(0).numpy(), "Give each layer the result of the one before."),
            (x, "That is the input. Keep each result: `x = ops.relu(layer(x))`."),
            otherwise="In `forward`, loop over `self.layers`. Apply each, and then `ops.relu`.",
        )
        expect_gradients(out, net.parameters())
    return "Each layer has weights of its own, and `parameters()` finds them all."
