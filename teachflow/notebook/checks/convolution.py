"""The checks of the lesson "Convolution"."""

from typing import Any

import numpy as np

from teachflow import nn, ops
from teachflow.core.errors import TeachflowError
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr


@exercise
def convolve(function: Any) -> str:
    rng = np.random.default_rng(0)
    for picture_shape, filter_shape in [((4, 4), (2, 2)), ((5, 7), (3, 2))]:
        picture, weights = rng.normal(size=picture_shape), rng.normal(size=filter_shape)
        result, right = call(function, picture.copy(), weights.copy()), _convolved(picture, weights)
        if np.shape(result) != right.shape:
            raise Mistake(
                tr(
                    "A filter of shape {filter_shape} fits on a picture of shape {picture_shape} "
                    "in {positions} positions. Your result has the shape {shape}.",
                    filter_shape=filter_shape,
                    picture_shape=picture_shape,
                    positions=right.shape,
                    shape=np.shape(result),
                )
            )
        expect(
            result,
            right,
            (_convolved(picture, weights[::-1, ::-1]), "Use the filter as it is, with no flip."),
            (right / weights.size, "Add the products up. Do not take their mean."),
            otherwise="For each position, multiply the window by the weights with `*`, and sum.",
        )
    return "The same weights are used at every position."


def _convolved(picture: Any, weights: Any) -> Any:
    return ops.conv2d(picture[None, None], weights[None, None]).numpy()[0, 0]


@exercise
def output_size(answer: Any) -> str:
    expect(
        answer,
        15,
        (14, "Add the padding on both sides, and remember the + 1 for the first position."),
        (15.5, "Round the quotient down: the filter cannot stop between two positions."),
        (30, "That is the size with a stride of 1."),
        otherwise="Put 32, 1, 5 and 2 into the formula above.",
    )
    return "(32 + 2 − 5) / 2 is 14.5. Rounded down and plus 1, that is 15."


@exercise
def colour_net(net: Any) -> str:
    if not isinstance(net, nn.Sequential):
        raise Mistake("Build it with `nn.Sequential(...)`.")
    if [type(part) for part in net] != [nn.Conv2d, nn.ReLU, nn.MaxPool2d, nn.Flatten, nn.Linear]:
        raise Mistake("It needs a `Conv2d`, a `ReLU`, a `MaxPool2d`, a `Flatten` and a `Linear`.")
    if net[0].weight.shape != (6, 3, 5, 5):
        raise Mistake("`Conv2d` takes the input's channels, the number of filters, and their size.")
    pictures = np.zeros((2, 3, 20, 20), "float32")
    if net[2](net[1](net[0](pictures))).shape != (2, 6, 8, 8):
        raise Mistake("Use no padding, a stride of 1 in the convolution, and `MaxPool2d(2)`.")
    hint = "The `Linear` takes channels × height × width numbers. Find the size after the pooling."
    with hinting(TeachflowError, "in_features", hint):
        if net(pictures).shape != (2, 4):
            raise Mistake("The last layer must give a score for each of the 4 classes.")
    return "Its shapes are [3, 20, 20], [6, 16, 16], [6, 8, 8], [384] and [4]."
