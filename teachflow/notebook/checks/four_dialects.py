"""The checks of the lesson "Four dialects"."""

from typing import Any

import numpy as np

from teachflow.notebook.checks._tensorflow import tf
from teachflow.notebook.exercises import Mistake, call, exercise, expect


@exercise
def dense(function: Any) -> str:
    # Square, so that a wrong product gives wrong numbers, which say more than a shape error.
    x, weight = np.array([[[1, 2], [-1, 0.5]], [[0.1, -0.4], [0.3, 0.2]]], "float32")
    bias = np.array([0.25, -0.5], "float32")
    answer = call(function, *map(tf.constant, (x, weight, bias)))
    expect(
        answer,
        np.tanh(x @ weight.T + bias),
        (np.tanh(x @ weight + bias), "MindSpore's weight has a row for each unit. Transpose it."),
        (np.tanh(weight @ x + bias), "`x` has a row for each sample, so it goes on the left."),
        (x @ weight.T + bias, "The layer ends with a tanh."),
        (np.tanh(x @ weight.T), "Add the bias."),
        (np.tanh(x @ weight.T) + bias, "The bias is added before the tanh."),
        otherwise="Multiply `x` by the transposed weight, add the bias, and take the tanh.",
    )
    if not isinstance(answer, tf.Tensor):
        raise Mistake("The numbers are right, but no tape can follow NumPy. Use `tf.tanh`.")
    return "The check's weight was square, so without the transpose there would have been no error."


@exercise
def rate(answer: Any) -> str:
    expect(
        answer,
        0.1,
        (0.002, "The mean's gradient is 50 times smaller than the sum's. Make up for that."),
        (0.002 / 50, "That is the way from Fluid to v2. Here we go from a sum to a mean."),
        (0.008, "4 was the size of our batch. This program's is 50."),
        otherwise="A step is the rate times the gradient, and v2's gradient is 50 times Fluid's.",
    )
    return "A gradient 50 times smaller needs a rate 50 times larger."


@exercise
def floor(answer: Any) -> str:
    expect(
        answer,
        2,
        (0, "The last layer now ends with a tanh. What is the most that it can give?"),
        (8, "That is the sum of the squared errors. Take their mean."),
        (4, "That is the squared error for a target of 3. The targets of 0 can be hit exactly."),
        (1, "That is the mean of the errors. Square them first."),
        (4.5, "That is for predicting 0 everywhere. A tanh can get nearer to 3 than that."),
        otherwise="A tanh stays between −1 and 1. How near can it get to each of the targets?",
    )
    return "A tanh never passes 1, so two of the four predictions miss by 2: (4 + 4) / 4."
