"""Lesson 3: wrong answers with their hints."""

import numpy as np

from teachflow.notebook.checks import backpropagation as check

WRONG = {
    check.by_hand: [
        ((16, 4), "sign of `for_b`"),
        ((-8, -2), "twice the error"),
        ((4, 1), "local derivative of the addition"),
        ((-4, -16), "only on the way to `w`"),
        ((0, 0), "forwards first"),
        ((-2, -4), "the other factor"),
        ((4, -4), "upstream gradient, −4"),
        ((-4, -4), "one op still"),
        ((16, -4), "sign of `for_w`"),
        ((0, -4), "`for_b` is right"),
    ],
    check.relu_backward: [
        (lambda g, z: z > 0, "local derivative"),
        (lambda g, z: g, "unchanged"),
        (lambda g, z: np.maximum(g, 0), "sign of the gradient"),
        (lambda g, z: g * np.maximum(z, 0), "ReLU's output"),
        (lambda g, z: np.where(z > 0, 0, g), "the opposite"),
        (lambda g, z: g if z > 0 else 0, "tests one number"),
        (lambda g, z: g @ (z > 0), "not with `@`"),
        (lambda g, z: g * (z > 1), "Keep `upstream`"),
        (lambda g, z: z, "Keep `upstream`"),
    ],
    check.matmul_backward: [
        (lambda g, x, w: g @ w.T, "two gradients"),
        (lambda g, x, w: (x.T @ g, g @ w.T), "comes first"),
        (lambda g, x, w: (g @ w, x @ g), "transpose `w`"),
        (lambda g, x, w: (g * w, g * x), "elementwise"),
        (lambda g, x, w: (w.T @ g, x.T @ g), "keeps its row"),
        (lambda g, x, w: (g @ x.T, w.T @ g), "made of `upstream` and `w`"),
        (lambda g, x, w: (g @ w.T, x @ g), "transpose `x`"),
        (lambda g, x, w: (g @ w.T, g.T @ x), "is transposed"),
        (lambda g, x, w: (g @ w.T, g @ x.T), "over the examples"),
        (lambda g, x, w: (g @ w.T, x.T @ g / len(x)), "already"),
    ],
    check.reciprocal_gradient: [
        (lambda g, out, x: -1 / x**2, "local derivative alone"),
        (lambda g, out, x: g * out * out, "sign is wrong"),
        (lambda g, out, x: -g * out, "with a square"),
        (lambda g, out, x: -g / out**2, "Divide by"),
        (lambda g, out, x: g, "derivative of 1 / x"),
    ],
}
