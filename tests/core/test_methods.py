"""A tensor's methods mean what NumPy's do, and PyTorch's spellings are told ours."""

from contextlib import nullcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import ops
from teachflow.core.place import using
from tests.support.refusals import refused

X = np.random.default_rng(0).uniform(-2, 120, (2, 1, 3))
CALLS = [
    "x.reshape(3,2)", "x.reshape((3,-1))", "x.reshape(-1)", "x.reshape([6])",
    "x.reshape(np.array([1,6]))", "x[0,0,:1].reshape(())", "x.flatten()", "x.ravel()",
    "x.squeeze()", "x.squeeze(1)", "x.T", "x.mT", "x.transpose()", "x.transpose(2,0,1)",
    "x.transpose((0,-1,1))", "x[0].transpose(1,0)", "x[0].transpose((0,1))", "x.swapaxes(0,-1)",
    "x.astype('int32')", "x.astype(float)", "x.copy()", "x.sum()", "x.sum(0)",
    "x.sum(axis=(0,2),keepdims=True)", "x.prod(2)", "x.cumsum()", "x.cumsum(2)", "x.mean()",
    "x.mean(axis=-1)", "x.var()", "x.var(2,ddof=1)", "x.std(axis=0,keepdims=True)", "x.max()",
    "x.max(2)", "x.min(axis=(0,1))", "x.argmax()", "x.argmin(axis=2,keepdims=True)", "x.argsort()",
    "x.argsort(0)", "x.any()", "x.all(axis=2)", "x[:0].any()", "x[:0].all(0)",
]  # fmt: skip
OF_NUMBERS = ["x.clip(30,90)", "x.clip(max=50)", "x.round()", "x.round(1)", "x.round(-1)", "+x"]


@pytest.mark.parametrize(
    ("call", "dtype"),
    [(call, dtype) for call in CALLS for dtype in ["float32", "uint8", "int64", "bool"]]
    + [(call, dtype) for call in OF_NUMBERS for dtype in ["float32", "int32"]],
)
def test_a_method_gives_what_numpys_does(call, dtype, place):
    x = X > 60 if dtype == "bool" else X.astype(dtype)
    expected = np.asarray(eval(call, {"x": x, "np": np}))
    with using(place):
        tensor = flow.Parameter(x, trainable=False)
        eager = eval(call, {"x": tensor, "np": np}).numpy()
    with flow.Program() as program:
        y = eval(call, {"x": flow.input("x", [None, 1, 3], dtype), "np": np})
    for got in (eager, *flow.Executor(place).run(program, {"x": x}, [y])):
        assert (got.shape, got.dtype.kind in "iu") == (expected.shape, expected.dtype.kind in "iu")
        assert_allclose(got, expected, rtol=1e-5)


def test_the_mean_of_booleans_goes_with_other_float32():
    assert ((flow.Tensor([1, 2]) == 1).mean() + flow.Tensor(1.0)).item() == 1.5


def test_conversions_to_python():
    x = flow.Parameter([[0.125, 2.5]])
    assert (x.size, x.tolist(), round(x.sum(), 1), round(x.max())) == (2, [[0.125, 2.5]], 2.6, 2)
    assert round(x, 1).numpy().tolist() == np.float32([[0.1, 2.5]]).tolist()
    assert ["cat", "dog"][x.argmax()] == "dog"
    with refused("one integer"):
        range(x.sum())


HABITS = {
    "x.sum().backward()": "gradients(loss",
    "x.grad": "gradients(loss",
    "x.requires_grad = False": "trainable",
    "flow.Tensor([1.0], requires_grad=True)": "Parameter",
    "flow.Parameter([1.0], requires_grad=False)": "trainable",
    "x.sum(dim=1)": "axis=",
    "x.mean(1, keepdim=True)": "keepdims=",
    "ops.softmax(x, dim=1)": "axis=",
    "ops.stack([x, x], dim=1)": "axis=",
    "ops.cat([x, x])": "concat",
    "x.view(-1)": "reshape",
    "x.permute(1, 0)": "transpose",
    "x.unsqueeze(0)": "expand_dims",
    "x.detach()": "stop_gradient",
    "x.size(0)": "x.shape[0]",
    "x.float()": "astype('float32')",
    "x.flatten(1)": "x.reshape(x.shape[0], -1)",
    "x.flatten(start_dim=1)": "x.reshape(x.shape[0], -1)",
    "x.transpose(0, 1)": "x.swapaxes(0, 1)",
    "x.transpose(-2, -1)": "swap nothing",
    "x[None].transpose(1, 2)": "x.swapaxes(1, 2)",
    "x[0] = 1": "ops.where",
}


@pytest.mark.parametrize("mode", [nullcontext, flow.Program])
@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_from_pytorch_is_told_our_spelling(habit, mode):
    x = flow.Parameter(np.ones((2, 3), "float32"))
    with refused(HABITS[habit]), mode():
        exec(compile(habit, "test_habit", "exec"), {"x": x, "flow": flow, "ops": ops})


def test_habits_are_not_offered():
    x = flow.Tensor(1.0)
    assert "reshape" in dir(x) and "view" not in dir(x) and not hasattr(x, "grad")


def test_an_unknown_size_says_how_to_ask_for_it():
    with flow.Program():
        x = flow.input("x", [None, 3])
        for mistake in (lambda: x.size(0), lambda: ops.arange(x.shape[0])):
            with refused("ops.shape_of(x)[0]"):
                mistake()
