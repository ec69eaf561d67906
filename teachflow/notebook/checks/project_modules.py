from types import SimpleNamespace
from typing import Any

import numpy as np

from teachflow.notebook.checks._projects import beside, close, needs, try_op, written
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr
from teachflow.notebook.projects import autodiff, modules
from teachflow.watching.losses import LossObserver


@exercise
def find_parameters(function: Any) -> str:
    written(function)
    parameter = beside(function, "Parameter")

    def module(**parts: Any) -> Any:
        made = beside(function, "Module")()
        vars(made).update(parts)
        return made

    p, q = parameter(1.0), parameter(2.0)
    cases = [
        (p, {"a": p}, "A Parameter is found under the path that you were given."),
        (3, {}, "Anything else, such as a number, holds no parameters."),
        ("relu", {}, "Anything else, such as a string, holds no parameters."),
        (beside(function, "Tensor")(1.0), {}, "A plain Tensor is not a Parameter."),
        (module(w=p, size=3, b=q), {"a.w": p, "a.b": q}, "Add each attribute's name to the path."),
        (module(x=module(w=p), y=module(w=q)), {"a.x.w": p, "a.y.w": q}, "Search inner Modules."),
        (
            [p, len, module(w=q)],
            {"a.0": p, "a.2.w": q},
            "In a list, add each position to the path.",
        ),
        ((p, [q]), {"a.0": p, "a.1.0": q}, "Search a tuple as you search a list."),
    ]
    for value, right, hint in cases:
        found = function("a", value)
        if not isinstance(found, dict):
            raise Mistake("Always return a dictionary, which is empty if there are no parameters.")
        if set(found) != set(right):
            kind = type(value).__name__
            raise Mistake(
                tr(
                    "In a {kind} at 'a' you find {found}, not {right}. {hint}",
                    kind=kind,
                    found=list(found),
                    right=list(right),
                    hint=tr(hint),
                )
            )
        if any(found[path] is not right[path] for path in right):
            raise Mistake("The values must be the Parameters themselves, not arrays or copies.")
    return "Any Module can now list its parameters, however deeply they are nested."


@exercise
def linear(kind: Any) -> str:
    written(kind)
    layer = kind(200, 50)
    for name, shape in [("weight", (200, 50)), ("bias", (50,))]:
        if not isinstance(getattr(layer, name, None), beside(kind, "Parameter")):
            raise Mistake(
                tr("`self.{name}` must be a `Parameter`, or training will not find it.", name=name)
            )
        if (found := getattr(layer, name).data.shape) != shape:
            raise Mistake(
                tr(
                    "In `Linear(200, 50)`, `{name}` has the shape {found}, not {shape}.",
                    name=name,
                    found=found,
                    shape=shape,
                )
            )
    weight, spread = layer.weight.data, layer.weight.data.std()
    hints = [
        (spread < 1e-9, "Equal weights get equal gradients, and stay equal. Draw them at random."),
        (abs(weight.mean()) > spread / 5, "Draw from a normal distribution whose mean is 0."),
        (abs(spread - 0.01) < 0.001, "2 / inputs is the variance. Take its square root."),
        (abs(spread - 0.2) < 0.02, "Divide by the number of inputs, and not of outputs."),
        (
            abs(spread - 0.1) > 0.01,
            tr("With 200 inputs the deviation must be 0.1, not {spread:.1g}.", spread=spread),
        ),
        (close(weight, kind(200, 50).weight.data), "Two layers must not start alike. Set no seed."),
        (layer.bias.data.any(), "The bias starts as zeros."),
    ]
    for is_wrong, hint in hints:
        if is_wrong:
            raise Mistake(hint)

    layer, x = kind(2, 3), np.array([[2.0, 5.0], [1.0, -1.0]])
    layer.weight.data, layer.bias.data = np.array([[1.0, 0, 1], [0, 1, 1]]), np.array([0, 0, 10.0])
    out = call(layer, beside(kind, "Tensor")(x))
    expect(
        out.data,
        [[2, 5, 17], [1, -1, 10]],
        ([[2, 5, 7], [1, -1, 0]], "Add the bias."),
        otherwise="Multiply `x` by the weight with `@`, and add the bias.",
    )
    graph = autodiff.topological_order(out) if hasattr(out, "inputs") else []
    if layer.weight not in graph or layer.bias not in graph:
        raise Mistake("Compute with the Parameters, not their `.data`, or they get no gradient.")
    return "You wrote no gradient: `@` and `+` already have their rules."


@exercise
def sequential(kind: Any) -> str:
    written(kind)
    needs(kind, 1, find_parameters, "find_parameters")
    model = kind(lambda x: x + 1, lambda x: x * 10, lambda x: x - 3)
    with hinting(AttributeError, "'forward'", "A layer may be a function. Call it: `layer(x)`."):
        answer = call(model, 2)
    expect(
        answer,
        27,
        (-1, "Every layer gets the first `x`. Give each the result of the one before."),
        (3, "Only the first layer runs. Return after the loop, and not inside it."),
        (-9, "The layers run in reverse."),
        otherwise="Call each layer in order, on the result of the one before.",
    )
    expect(call(model, 2), 27, otherwise="A second call gives another result. Keep no state.")
    layer = beside(kind, "Module")()
    layer.weight = beside(kind, "Parameter")(1.0)
    if list(kind(abs, layer).parameters()) != ["layers.1.weight"]:
        raise Mistake("Keep the layers in `self.layers`, as a list or a tuple, and nowhere else.")
    return "A Sequential is a Module too, so it can be a layer of another one."


@exercise
def log_softmax(function: Any) -> str:
    written(function)
    for scores in (
        np.array([[1.0, 2.0, 4.0], [0.0, 3.0, 0.0]]),
        np.arange(8.0).reshape(2, 2, 2) ** 2,
    ):
        with hinting(ValueError, "broadcast", "Keep the axis that you reduce: `keepdims=True`."):
            answer, right = call(function, given := scores.copy()), modules.log_softmax(scores)
        if not close(given, scores):
            raise Mistake(
                "`scores` is changed afterwards. `-=` changes an array, and `-` does not."
            )
        expect(
            answer,
            right,
            (np.exp(right), "Those are the probabilities. Return their logarithms."),
            (-right, "The sign is wrong. The logarithm of a probability is never above 0."),
            otherwise=tr(
                "For the shape {shape}, the probabilities of each row must add up to 1. Take the "
                "maximum and the sum with `axis=-1, keepdims=True`.",
                shape=scores.shape,
            ),
        )
    for large, hint in [
        ([[1000.0, 1001.0]], "exp(1000) overflows. Subtract the largest score first."),
        ([[0.0, 1.0], [1000.0, 1001.0]], "Subtract each row's own largest score."),
        (
            [[0.0, 1000.0]],
            "A probability was rounded to 0. Subtract logarithms, and do not divide.",
        ),
    ]:
        if not close(function(np.array(large)), modules.log_softmax(np.array(large))):
            raise Mistake(tr("Try the scores {large}. {hint}", large=large, hint=tr(hint)))
    return "It stays finite for any finite scores. That is called numerically stable."


@exercise
def cross_entropy(kind: Any) -> str:
    written(kind)
    needs(kind, 4, log_softmax, "log_softmax")
    scores, labels = (
        np.array([[1.0, 2, 4], [0, 3, 0], [2, 1, 0], [0, 1, 3]]),
        np.array([2, 0, 1, 2]),
    )
    right, logs = modules.CrossEntropy(labels), modules.log_softmax(scores)
    loss = right.forward(scores)
    expect(
        call(kind(labels).forward, scores.copy()),
        loss,
        (-loss, "The loss is minus the logarithm, so that it is positive."),
        (4 * loss, "That is the sum over the samples. Take the mean."),
        (-logs[range(4), labels], "That is a loss for each sample. Take their mean."),
        (
            -logs[:, labels].mean(),
            "`[:, labels]` takes whole columns. Take one element of each row.",
        ),
        otherwise="From each row of `log_softmax(scores)`, take the element at that row's label.",
    )
    one_hot = np.eye(3)[labels]
    try_op(
        kind(labels),
        right,
        scores,
        hint="Start from the probabilities, and subtract 1 at each row's label.",
        mistakes=[
            (lambda g, *_: [g * (np.exp(logs) - one_hot)], "Divide by the number of samples."),
            (
                lambda g, *_: [g * (np.exp(logs) - one_hot) / 12],
                "Count the samples, not the scores.",
            ),
            (
                lambda g, *_: [g * (logs - one_hot) / 4],
                "Use the probabilities, not their logarithms.",
            ),
        ],
    )
    try_op(kind(labels), right, scores * 500, hint="Use `log_softmax` here too: exp overflows.")
    return "The right class's score is pushed up, and each other one down by its probability."


def _path(kind: Any, *settings: float) -> Any:
    """Where two parameters are after each of three steps, which all start from 0."""
    gradients = np.array([[4.0, -0.5, 0.0], [2.0, 3.0, 1e-4], [-1.0, 1.0, 2.0]])
    parameter = beside(kind, "Parameter")
    w, b = parameter([0.0, 0.0]), parameter([0.0])
    optimizer, path = kind({"w": w, "b": b}, *settings), []
    for gradient in gradients:
        w.grad, b.grad = gradient[:2].copy(), gradient[2:].copy()
        optimizer.step()
        if not all(isinstance(p.data, np.ndarray) for p in (w, b)):
            raise Mistake("Compute with the arrays `.data` and `.grad`, and not with tensors.")
        if (w.data.shape, b.data.shape) != ((2,), (1,)):
            raise Mistake("A parameter changed its shape. Keep separate state for each parameter.")
        path.append([*w.data, *b.data])
    if not np.any(path):
        raise Mistake("The parameters have not changed. Assign to the `.data` of each.")
    if not np.any(b.data):
        raise Mistake("Only one parameter changes. Update every one.")
    return np.array(path)


@exercise
def momentum(kind: Any) -> str:
    written(kind)
    path, right = _path(kind, 0.1, 0.75), _path(modules.Momentum, 0.1, 0.75)
    expect(
        path,
        right,
        (-right, "The parameters go uphill. Subtract the step."),
        (10 * right, "Multiply the velocity by the learning rate."),
        (right / 4, "Add the whole gradient to the velocity, with no factor (1 − momentum)."),
        (_path(modules.Momentum, 0.1, 0), "The velocity is forgotten. Store it in `self`."),
        (_path(modules.Momentum, 0.1, 0.9), "Use the argument `momentum`, and not always 0.9."),
        (np.vstack([[0, 0, 0], right[:2]]), "Update the velocity first, and then the parameter."),
        otherwise="Each parameter has its own velocity, which starts as zeros.",
    )
    return "With `momentum=0` it is plain gradient descent."


@exercise
def adam(kind: Any) -> str:
    written(kind)
    path, right = _path(kind, 0.1, 0.75, 0.99), _path(modules.Adam, 0.1, 0.75, 0.99)
    if not np.isfinite(path).all():
        raise Mistake(
            "There is a division by 0. `t` is 1 in the first step, and 1e-8 is added to √v."
        )
    expect(
        path[0, :2],
        first := right[0, :2],
        (-first, "The parameters go uphill. Subtract the step."),
        (2.5 * first, "Divide the two averages by 1 − β₁ᵗ and 1 − β₂ᵗ: the bias correction."),
        (10 * first, "Correct `v` as well as `m`, and multiply the step by the learning rate."),
        (first / 4, "Correct `m` as well as `v`."),
        (first / [4, 0.5], "Divide by the square root of `v`."),
        otherwise="In the first step, each element must move by `rate`, against its gradient.",
    )
    expect(
        path[:, :2],
        right[:, :2],
        (
            _path(modules.Adam, 0.1, 0, 0)[:, :2],
            "The averages are forgotten. Store them in `self`.",
        ),
        (_path(modules.Adam, 0.1)[:, :2], "Use the arguments `beta1` and `beta2`."),
        otherwise="The first step is right, and the second is not. Add 1 to `t` once in each step, "
        "not once for each parameter. Store the averages without their correction.",
    )
    expect(path, right, otherwise="A tiny gradient goes wrong. Add 1e-8 after the square root.")
    return "These are the same steps that `flow.optimizers.Adam` takes."


@exercise
def train(function: Any) -> str:
    written(function)
    w, x = beside(function, "Parameter")([[1.0]]), np.arange(23.0).reshape(23, 1)
    batches: list[list[float]] = []
    gradients: list[Any] = []

    def loss_function(out: Any, labels: Any) -> Any:
        if isinstance(out, np.ndarray):
            raise Mistake("The loss function takes the model's output first, and then the labels.")
        if not close(labels, -out.data[:, 0]):
            raise Mistake("The labels do not belong to the samples. Index `x` and `y` alike.")
        batches.append(out.data[:, 0].tolist())
        return beside(function, "apply")(autodiff.Mean(), out)

    optimizer = SimpleNamespace(step=lambda: gradients.append(w.grad))
    with LossObserver() as seen:
        function(
            lambda batch: batch @ w, loss_function, optimizer, given := x.copy(), -x[:, 0], 2, 10
        )
    sizes, samples = [len(batch) for batch in batches], [n for batch in batches for n in batch]
    tried = tr(
        "For 23 samples, 2 epochs and a batch size of 10, your batches have the sizes {sizes}.",
        sizes=sizes,
    )
    hints = [
        (not close(given, x), "The caller's `x` is changed. Shuffle the indices, and not `x`."),
        (sizes == [10, 10] * 2, tr("{tried} Use the last, smaller batch too.", tried=tried)),
        (sizes == [10, 10, 3], tr("{tried} Repeat them for each epoch.", tried=tried)),
        (sizes != [10, 10, 3] * 2, tr("{tried} Each epoch must have 10, 10 and 3.", tried=tried)),
        (sorted(samples) != sorted([*range(23)] * 2), "An epoch uses each sample exactly once."),
        (samples[:23] == sorted(samples[:23]), "Take the samples in a random order."),
        (samples[:23] == samples[23:], "Draw a new order for each epoch."),
        (len(gradients) != 6, "Call `optimizer.step()` once for each batch."),
        (any(g is None for g in gradients), "Call `backward(loss)` before `optimizer.step()`."),
        (len(seen.losses) != 6, "Call `report_loss(loss)` once for each batch."),
    ]
    for is_wrong, hint in hints:
        if is_wrong:
            raise Mistake(hint)
    return "This loop can train any model, with any loss and any optimizer."
