from typing import Any

import numpy as np

from teachflow.notebook.checks._layers import (
    data_of,
    expect_array,
    expect_gradients,
    numbers,
    share_parameters,
)
from teachflow.notebook.checks._projects import beside, close, needs, try_op, written
from teachflow.notebook.exercises import Mistake, call, exercise, tr
from teachflow.notebook.projects import autodiff
from teachflow.notebook.projects import convolution as finished
from teachflow.notebook.projects.gradient_check import input_gradients

# The pictures' shape, the window's size and the stride. Each adds one difficulty to the one before.
_CASES = [
    ((1, 1, 2, 4), 2, 1),
    ((1, 1, 4, 5), 2, 1),
    ((2, 3, 4, 5), 2, 1),
    ((2, 3, 5, 7), 3, 2),
    ((2, 3, 6, 9), 3, 2),
]


def _tried(shape: tuple[int, ...], size: int, stride: int) -> str:
    return tr(
        "pictures of shape {shape}, the size {size} and the stride {stride}",
        shape=shape,
        size=size,
        stride=stride,
    )


def _result(function: Any, tried: str, hint: str, *arguments: Any) -> Any:
    """What the function returns. It must leave its arrays as they are."""
    given = [a.copy() if isinstance(a, np.ndarray) else a for a in arguments]
    try:
        answer = call(function, *given)
    except (ValueError, IndexError) as error:
        failure = tr("For {tried}, your code fails: {error}", tried=tried, error=error)
        raise Mistake(f"{failure}\n{tr(hint)}") from None
    if not all(map(close, given, arguments)):
        raise Mistake("Your code changes an array that it was given, which other ops use too.")
    return answer


@exercise
def pad(kind: Any) -> str:
    written(kind)
    for shape, padding in [((1, 1, 1, 2), 1), ((2, 3, 2, 4), 2), ((1, 1, 1, 2), 0)]:
        x, right = numbers(*shape), finished.Pad(padding)
        tried = tr("the shape {shape} and the padding {padding}", shape=shape, padding=padding)
        hint = "Add `padding` zeros on both sides of the last two axes."
        expect_array(
            _result(kind(padding).forward, tried, hint, x),
            out := right.forward(x),
            tried,
            (np.pad(x, padding), "Do not pad the batch and the channels."),
            hint=hint,
        )
        if not padding and not np.size(kind(0).backward(out, out, x)):
            raise Mistake("With a padding of 0 the gradient is empty: `[0:-0]` means `[0:0]`.")
        hint = "Take the part of `g` that is where `x` was. It starts at `padding`."
        try_op(kind(padding), right, x, hint=hint)
    return "The border does not depend on `x`, so its gradient is dropped."


@exercise
def im2col(function: Any) -> str:
    written(function)
    hints = [
        "Each column is one window, read row by row.",
        "The windows go from left to right, and then down.",
        "A column has the whole window of channel 0, then that of channel 1, and so on.",
        "The window in row `r` and column `c` starts at the pixel `(r * stride, c * stride)`.",
        "Pixels that do not fill a last window are left out.",
    ]
    for (shape, size, stride), hint in zip(_CASES, hints):
        x, tried = numbers(*shape), _tried(shape, size, stride)
        right = finished.im2col(x, size, stride)
        expect_array(
            _result(function, tried, hint, x, size, stride),
            right,
            tried,
            (right.swapaxes(1, 2), "Each window is a row. Make it a column."),
            (right[0], "Keep the batch axis, even for one picture."),
            (np.trunc(right), "The pixels became integers. Start from an array of floats."),
            hint=hint,
        )
    return "Every window is now a column, ready for a matrix product."


@exercise
def convolve(function: Any) -> str:
    written(function)
    needs(function, 2, im2col, "im2col")
    hint = "Reshape the filters to (filters, channels × size × size), and multiply the columns."
    for shape, size, stride in _CASES[1:]:
        x, filters = numbers(*shape), numbers(4, shape[1], size, size)
        right, tried = finished.convolve(x, filters, stride), _tried(shape, size, stride)
        batch, count, down, across = right.shape
        expect_array(
            _result(function, tried, hint, x, filters, stride),
            right,
            tried,
            (right.reshape(batch, count, -1), "Reshape the windows' axis to (down, across)."),
            (right.reshape(batch, count, across, down), "`down` comes before `across`."),
            (finished.convolve(x, filters, 1), "Use the argument `stride`."),
            (finished.convolve(x, filters[..., ::-1, ::-1], stride), "Do not flip the filters."),
            (
                np.moveaxis(right, 1, 3).reshape(right.shape),
                "The product has a column for each filter. It needs a row for each.",
            ),
            hint=hint,
        )
    return "One matrix product applies every filter to every window."


@exercise
def filter_gradient(function: Any) -> str:
    written(function)
    needs(function, 2, im2col, "im2col")
    hint = "Reshape `g` to (batch, filters, windows), and multiply it by the transposed columns."
    for shape, size, stride in _CASES[2:]:
        x, tried = numbers(*shape), _tried(shape, size, stride)
        g = numbers(len(x), 4, *finished.output_size(shape, size, stride))
        each = [finished.filter_gradient(g[[n]], x[[n]], size, stride) for n in range(len(x))]
        right = sum(each)
        expect_array(
            _result(function, tried, hint, g, x, size, stride),
            right,
            tried,
            (right / len(x), "Add the pictures' gradients. The loss has already taken the mean."),
            (each[0], "That is the first picture's gradient. Add those of all the pictures."),
            (np.reshape(each, (-1, shape[1], size, size)), "Sum over the batch."),
            (np.reshape(each, (4, -1, size, size)), "Sum over the batch."),
            (np.reshape(right, (4, -1)), "Reshape it to the shape of the filters."),
            (
                finished.filter_gradient(np.ones_like(g), x, size, stride),
                "Multiply each window by its upstream gradient in `g`.",
            ),
            hint=hint,
        )
    return "A weight is used in every window of every picture, so its gradient is a long sum."


@exercise
def col2im(function: Any) -> str:
    written(function)
    hint = "Use the loops and the slices of `im2col`, with the two sides of the `=` exchanged."
    for shape, size, stride in _CASES:
        columns = numbers(*finished.im2col(np.zeros(shape), size, stride).shape)
        tried = _tried(shape, size, stride)
        right = finished.col2im(columns, shape, size, stride)
        uses = finished.col2im(np.ones_like(columns), shape, size, stride)
        answer = _result(function, tried, hint, columns, shape, size, stride)
        only_overlaps = np.shape(answer) == shape and close(answer[uses < 2], right[uses < 2])
        expect_array(
            answer,
            right,
            tried,
            (right / np.maximum(uses, 1), "Where windows overlap, take the sum and not the mean."),
            hint="Where windows overlap, add their numbers: `+=`." if only_overlaps else hint,
        )
    return "Copying in the forward pass becomes adding in the backward pass."


@exercise
def convolution(kind: Any) -> str:
    written(kind)
    needs(kind, 3, convolve, "convolve")
    needs(kind, 4, filter_gradient, "filter_gradient")
    needs(kind, 5, col2im, "col2im")
    hint = (
        "Multiply the transposed filter matrix by `g`, reshaped to (batch, filters, windows). "
        "Give that to `col2im`, with `self.stride`."
    )
    for shape, size, stride in [_CASES[2], _CASES[4]]:
        x, filters = numbers(*shape), numbers(4, shape[1], size, size)
        try_op(kind(stride), finished.Convolution(stride), x, filters, hint=hint)
    return "With the gradient of its input, a convolution can follow another one."


@exercise
def max_pool(kind: Any) -> str:
    written(kind)
    needs(kind, 2, im2col, "im2col")
    needs(kind, 5, col2im, "col2im")
    for shape, size in [((1, 1, 2, 4), 2), ((2, 3, 4, 6), 2), ((2, 3, 7, 5), 3)]:
        x, right, tried = numbers(*shape), finished.MaxPool(size), _tried(shape, size, size)
        hint = "Take the largest number of each window, in each channel separately."
        expect_array(
            _result(kind(size).forward, tried, hint, x),
            out := right.forward(x),
            tried,
            (right.windows(x).mean(axis=2), "That is the mean of each window. Take the largest."),
            (out.reshape(*shape[:2], -1), "Reshape the windows' axis to (down, across)."),
            hint=hint,
        )
        hint = "Only the largest pixel of a window gets that window's `g`. The others get 0."
        try_op(kind(size), right, x, hint=hint)

    x, g = np.array([[[[3.0, 3], [1, 3]]]]), np.full((1, 1, 1, 1), 6.0)
    [gradient] = input_gradients(kind(2), g, x[:, :, :1, :1], [x])
    if not close(gradient.sum(), 6):
        raise Mistake(
            tr(
                "For the window [[3, 3], [1, 3]] and g = 6, your gradients add up to {sum:g}. "
                "Equal largest pixels must get 6 in total.",
                sum=gradient.sum(),
            )
        )
    return "The other pixels of a window get no gradient: a small change in them changes nothing."


@exercise
def conv2d(kind: Any, flatten: Any) -> str:
    written(kind, flatten)
    needs(kind, 1, pad, "Pad")
    needs(kind, 6, convolution, "Convolution")
    layer, right = kind(8, 32, 5, 2, 1), finished.Conv2d(8, 32, 5, 2, 1)
    first = {path: p.data for path, p in layer.parameters().items()}
    share_parameters(layer, right)
    weight, spread = first["weight"], first["weight"].std()
    hints = [
        (
            abs(weight.mean()) >= spread / 5,
            "Draw the weights from a normal distribution of mean 0.",
        ),
        (abs(spread - 0.5) < 0.05, "An output is a sum of inputs × size × size terms, not inputs."),
        (
            abs(spread - 0.1) > 0.01,
            tr("In `Conv2d(8, 32, 5)` the deviation is 0.1, not {spread:.1g}.", spread=spread),
        ),
        (first["bias"].any(), "The bias starts as zeros."),
    ]
    for is_wrong, hint in hints:
        if is_wrong:
            raise Mistake(hint)

    pictures = numbers(2, 8, 7, 9)
    x, twin = beside(kind, "Tensor")(pictures), autodiff.Tensor(pictures)
    out, wanted, weight, bias = call(layer, x), right(twin), right.weight.data, right.bias.data
    expect_array(
        data_of(out),
        wanted.data,
        tr("pictures of shape (2, 8, 7, 9), the size 5, the stride 2 and the padding 1"),
        (wanted.data - bias, "Add the bias."),
        (finished.convolve(pictures, weight, 2) + bias, "Pad the pictures first."),
        hint="Apply `Pad(self.padding)`, then `Convolution(self.stride)`, and then add the bias.",
    )
    expect_gradients(out, {"x": x, **layer.parameters()}, wanted, {"x": twin, **right.parameters()})
    call(layer, pictures)  # the first layer of a network gets an array

    x, twin = beside(kind, "Tensor")(pictures), autodiff.Tensor(pictures)
    out, wanted = call(flatten, x), finished.flatten(twin)
    hint = "Keep the batch axis, and join the other three."
    expect_array(data_of(out), wanted.data, tr("`flatten` and the shape (2, 8, 7, 9)"), hint=hint)
    expect_gradients(out, {"x": x}, wanted, {"x": twin})
    return "Your framework now has every layer of a convolutional network."
