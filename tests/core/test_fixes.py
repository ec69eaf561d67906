"""A Fix line fits the mistake, or there is none."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops
from teachflow.core.errors import suggestion

X, Y = np.ones((8, 4), "float32"), np.arange(8) % 3
ONE_HOT = np.eye(3, dtype="float32")[Y]


def x():
    return flow.Tensor(X)


def minimize(loss):
    flow.optimizers.SGD(0.1).minimize(loss)


SLIPS = {  # the mistake, and words of its fix ("" for no fix)
    "counting from 1": (lambda: x()[8], "count from 0"),
    "far past the end": (lambda: x()[20], ""),
    "a small table": (lambda: nn.Embedding(2, 4)(Y), "a row for each id"),
    "few outputs": (lambda: nn.CrossEntropyLoss()(x()[:, :2], Y), "raise the number of classes"),
    "concat without a list": (lambda: ops.concat(x(), x()), ""),
    "stack without a list": (lambda: ops.stack(x(), x()), ""),
    "if on many values": (lambda: bool(x() > 0), "use where"),
    "grad(f, w)": (lambda: flow.grad(ops.square, flow.Parameter(1.0)), "grad(f)(x)"),
    "an integer array": (lambda: flow.grad(ops.sum)(Y), "astype"),
    "no return": (lambda: flow.grad(lambda w: None)(1.0), "`return`"),
    "an uncalled loss": (lambda: minimize(x), "Call it"),
    "a pair for a loss": (lambda: minimize((x(), x())), "loss alone"),
    "a model for a rate": (lambda: flow.optimizers.SGD(nn.Linear(2, 2)), "finds the parameters"),
    "one score a sample": (lambda: ops.cross_entropy(x()[:, 0], Y), "one score for each class"),
    "narrow one-hot rows": (lambda: ops.cross_entropy(x(), ONE_HOT), ""),
    "accuracy of one-hot rows": (lambda: ops.accuracy(x(), ONE_HOT), "argmax"),
    "few labels": (lambda: nn.CrossEntropyLoss()(x(), Y[:3]), "as many labels"),
    "MSE on classes": (lambda: nn.MSELoss()(x(), Y), ""),
    "few targets": (lambda: nn.MSELoss()(x(), X[:3]), "number of samples"),
    "another shape assigned": (lambda: flow.Parameter([1.0, 2.0]).assign(X), ""),
    "channels last": (lambda: nn.Conv2d(3, 2, 3)(np.ones((2, 5, 5, 3), "float32")), "transpose"),
    "too many axes": (lambda: nn.LSTM(4, 2)(X[None, None]), ""),
    "ids into an LSTM": (lambda: nn.LSTM(4, 2)(Y[None]), "Embedding"),
}


@pytest.mark.parametrize("name", SLIPS)
def test_the_fix_fits_or_is_absent(name):
    slip, words = SLIPS[name]
    with pytest.raises(flow.TeachflowError) as caught:
        slip()
    assert words in caught.value.fix if words else "Fix" not in str(caught.value)


def test_float64_is_blamed_only_where_there_is_one():
    for dtype in ("int64", "float64"):
        with pytest.raises(flow.TeachflowError, match="cannot mix") as caught:
            flow.Tensor(X.T, dtype) @ x()
        assert ("float64" in caught.value.fix) == (dtype == "float64")


@pytest.mark.parametrize(
    ("name", "known"),
    [("Session", "version"), ("Variable", "parallel"), ("dot", "dropout"), ("average", "arange")],
)
def test_another_word_is_not_offered_as_a_spelling(name, known):
    assert suggestion(name, [known]) == ""


@pytest.mark.parametrize(
    ("name", "known"),
    [("rleu", "relu"), ("RELU", "ReLU"), ("yy", "y"), ("crossentropy", "cross_entropy")],
)
def test_a_misspelling_is_corrected(name, known):
    assert repr(known) in suggestion(name, ["elu", known])
