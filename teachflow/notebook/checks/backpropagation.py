"""The checks of the lesson "Backpropagation, number by number"."""

from typing import Any

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting


@exercise
def by_hand(for_w: Any, for_b: Any) -> str:
    expect(
        for_b,
        -4,
        (4, "The sign of `for_b` is wrong. The error is the prediction minus the target, 3 − 5."),
        (-2, "`for_b` is the error. The square's local derivative is twice the error."),
        (1, "`for_b` is only the local derivative of the addition. Multiply it by the upstream."),
        (-16, "`for_b` has the factor `x`, which is only on the way to `w`."),
        otherwise="Go forwards first: the prediction is 3 and the error is −2. Then start from 1.",
    )
    expect(
        for_w,
        -16,
        (-2, "For `w` you multiplied by `w`. The local derivative of `w * x` is the other factor."),
        (4, "`for_w` is only the local derivative. Multiply it by the upstream gradient, −4."),
        (-4, "`for_w` has one op still to go back through: the multiplication by `x`."),
        (16, "The sign of `for_w` is wrong. The prediction is too low, so raising `w` helps."),
        otherwise="`for_b` is right, and the same number reaches the product `w * x`. Go on.",
    )
    return "1 × (2 × −2) = −4 reaches the prediction. `b` gets −4 × 1, and `w` gets −4 × 4."


@exercise
def relu_backward(function: Any) -> str:
    upstream, z = np.array([[5.0, -2.0], [-3.0, 7.0]]), np.array([[0.1, 4.0], [-0.1, -6.0]])
    with hinting(ValueError, "truth value", "`if` tests one number. Multiply by `(z > 0)`."):
        got = call(function, upstream.copy(), z.copy())
    expect(
        got,
        upstream * (z > 0),
        (z > 0, "That is the local derivative. Multiply it by `upstream`."),
        (upstream, "That is `upstream` unchanged. Where `z` is negative, the result is 0."),
        (upstream.clip(0), "You tested the sign of the gradient. Test the sign of `z`."),
        (upstream * z.clip(0), "You multiplied by ReLU's output. Its derivative is 1 or 0."),
        (upstream * (z < 0), "That is the opposite. Keep `upstream` where `z` is positive."),
        (upstream @ (z > 0), "ReLU is elementwise, so multiply with `*`, and not with `@`."),
        otherwise="Keep `upstream` where `z` is positive, and give 0 elsewhere.",
    )
    return "A negative gradient is kept too. Only the sign of the forward value `z` matters."


@exercise
def matmul_backward(function: Any) -> str:
    # Square, so that a wrong product gives wrong numbers, which say more than a shape error.
    upstream, x, w = np.array([[[1, -2], [3, 5]], [[2, 7], [-1, 4]], [[6, 1], [-3, 8]]], float)
    got = call(function, upstream.copy(), x.copy(), w.copy())
    if not isinstance(got, tuple | list) or len(got) != 2:
        raise Mistake("Return two gradients: first the one for `x`, then the one for `w`.")
    for_x, for_w = upstream @ w.T, x.T @ upstream
    expect(
        got[0],
        for_x,
        (for_w, "The gradient for `x` comes first."),
        (upstream @ w, "For `x`, rows of `upstream` multiply rows of `w`, so transpose `w`."),
        (upstream * w, "`*` is elementwise. To add up the paths, use `@`."),
        (upstream * w.T, "`*` is elementwise. To add up the paths, use `@`."),
        (w.T @ upstream, "For `x`, each example keeps its row, so `upstream` goes on the left."),
        otherwise="The gradient for `x` is made of `upstream` and `w`, and has the shape of `x`.",
    )
    expect(
        got[1],
        for_w,
        (x @ upstream, "For `w`, columns of `x` multiply columns of `upstream`: transpose `x`."),
        (for_w.T, "The gradient for `w` is transposed. It has a row for each column of `x`."),
        (upstream @ x.T, "For `w`, the sum runs over the examples, so `x.T` goes on the left."),
        (for_w / 2, "Add up the examples. The mean's division is in `upstream` already."),
        otherwise="The one for `x` is right. The one for `w` is made of `x` and `upstream`.",
    )
    return "One matrix product in the forward pass needs two in the backward pass."


@exercise
def reciprocal_gradient(function: Any) -> str:
    g, x = np.array([3.0, -5.0], "float32"), np.array([2.0, 4.0], "float32")
    expect(
        call(function, Tensor(g), Tensor(1 / x), Tensor(x)),
        -g / x**2,
        (-1 / x**2, "That is the local derivative alone. Multiply it by the upstream, `g`."),
        (g / x**2, "The sign is wrong: as `x` grows, 1 / x falls."),
        (-g / x, "The derivative of 1 / x is −1 / x², with a square."),
        (-g * x**2, "Divide by x², or multiply by the square of `out`."),
        otherwise="Multiply `g` by the derivative of 1 / x, which is −1 / x².",
    )
    return "The rule multiplies by the upstream gradient, so it is right whichever ops follow."
