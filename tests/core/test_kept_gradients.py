"""No gradient is dropped on the way: it flows, or the step that would lose it is refused."""

import copy
import math
import pickle
from collections import deque

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import teachflow as flow
from teachflow import ops
from teachflow.core.conversions import NUMPY_FUNCTIONS
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid

X = np.array([[0.5, 1.5], [2.0, 0.25]])
CALLS = {
    np.clip: lambda x: np.clip(x, 0.4, 1.8),
    np.where: lambda x: np.where(X > 1, x, 0.0),
    np.concatenate: lambda x: np.concatenate([x, X], axis=1),
    np.stack: lambda x: np.stack([x, x * x]),
    np.reshape: lambda x: np.reshape(x, 4),
    np.expand_dims: lambda x: np.expand_dims(x, 1),
    np.swapaxes: lambda x: np.swapaxes(x, 0, 1),
    np.einsum: lambda x: np.einsum("ij,kj", x, X),
    np.pad: lambda x: np.pad(x, 1),
    np.dot: lambda x: np.dot(X, x),
    np.std: lambda x: np.std(x, axis=0, keepdims=True),
}


@pytest.mark.parametrize("function", NUMPY_FUNCTIONS, ids=lambda function: function.__name__)
def test_a_numpy_function_applies_its_op(function):
    second = [X.T + 0.1] * (getattr(function, "nin", 1) - 1)
    call = CALLS.get(function, lambda x: function(x, *second))
    np.testing.assert_allclose(call(flow.Parameter(X)).numpy(), call(X))
    assert flow.check_gradient(call, X)


@pytest.mark.parametrize(
    "call",
    [np.arctan, np.median, np.linalg.inv, np.add.reduce, lambda w: np.sum(w, dtype="float16")],
)
def test_one_without_an_op_is_refused_only_where_a_gradient_would_be_lost(call):
    with pytest.raises(flow.TeachflowError, match="would lose this tensor's gradient"):
        call(flow.Parameter(X))
    assert np.array_equal(call(flow.Tensor(X)), call(X))


def test_numpy_on_a_parameter_in_a_program_follows_the_parameter():
    w = flow.Parameter([1.0], trainable=False)
    with flow.Program() as program:
        y = np.exp(w)
    w.assign([0.0])
    assert flow.Executor().run(program, {}, [y])[0] == 1


def test_reading_stays_easy():
    w = flow.Parameter(X)
    y = w * 1
    assert np.allclose(y, X) and np.array_equal(np.asarray(w), X) and not np.isnan(y).any()
    assert np.argmax(y) == 2 and np.round(y, 1)[1, 1] == 0.2 and np.shape(y) == (2, 2)
    assert float(y[0, 0]) == 0.5 and f"{y[0, 0]:.2f}" == "0.50"
    np.testing.assert_allclose(y, X)
    axes = Figure().subplots()
    for draw in (axes.plot, axes.imshow, axes.hist, axes.boxplot, axes.contour):
        draw(y)
    for draw in (axes.scatter, axes.bar, axes.plot, axes.fill_between):
        draw(y[0], y[1])
    axes.arrow(0, 0, y[0, 0], y[0, 1])


def test_an_array_on_the_left_of_an_operator_gives_a_tensor():
    x, total = flow.Tensor(X), np.zeros((2, 2))
    total += x
    for result in (X + x, X @ x, np.float32(2) * x, np.float32(2) < x, X == x, total):  # noqa: SIM300
        assert isinstance(result, flow.Tensor)
    assert np.array_equal((np.float32(1) < x).numpy(), X > 1)


def test_numpy_cannot_write_into_a_tensor():
    with pytest.raises(flow.TeachflowError, match="cannot write into"):
        np.fill_diagonal(flow.Parameter(X), 0)


@pytest.mark.parametrize(
    "combine",
    [
        lambda x: ops.sum([x * x, 3 * x]),
        lambda x: ops.sum([[x * x, 1.0], (3 * x, 2)]),
        lambda x: ops.sum(ops.stack([x * x, 3 * x, 7])),
        lambda x: ops.sum(x * [x, 3]),
        lambda x: ops.sum(ops.concat([[x * x], [3 * x]])),
        lambda x: copy.copy(x * x) + copy.deepcopy(3 * x),
    ],
)
def test_a_list_of_tensors_or_a_copy_keeps_the_gradient(combine):
    assert flow.grad(combine)(2.0).item() == 7
    with flow.Program() as program:
        slope = flow.grad(lambda x: ops.sum([x * x, 3 * x]))(flow.input("x", []))
    assert flow.Executor().run(program, {"x": 2.0}, [slope])[0] == 7


@pytest.mark.parametrize("wrap", [lambda y: y, lambda y: [y, y]])
def test_a_new_tensor_is_not_made_from_one_with_a_gradient(wrap):
    with pytest.raises(flow.TeachflowError, match="stack"):
        flow.Tensor(wrap(flow.Parameter(1.0) * 2))


def test_float_is_refused_only_on_what_grad_differentiates():
    w = flow.Parameter(3.0)
    with pytest.raises(flow.TeachflowError, match=r"ops\.sin"):
        flow.grad(lambda x: x * math.sin(x * w))(1.0)
    for constant in (lambda x: w * 1, lambda x: ops.floor(x * 3), lambda x: x.item() * 3):
        assert flow.grad(lambda x, constant=constant: x * float(constant(x)))(1.0).item() == 3


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w))]
)
def test_a_copied_parameter_learns_on_its_own(copied):
    w = flow.Parameter([1.0])
    v = copied(w)
    flow.optimizers.SGD(0.25).minimize(ops.sum(v * v))
    assert (w.item(), v.item()) == (1, 0.5)


def test_two_updates_in_one_program_are_those_of_eager_mode():
    def steps(g, d):
        flow.optimizers.SGD(0.1).minimize((d * g) ** 2, [d])
        flow.optimizers.Adam(0.1).minimize((d * g - 1) ** 2, [g])
        flow.optimizers.SGD(0.1).minimize(d * g)

    eager, static = ([flow.Parameter(1.0), flow.Parameter(2.0)] for _ in range(2))
    steps(*eager)
    with flow.Program() as program:
        steps(*static)
    flow.Executor().run(program)
    assert [w.item() for w in static] == [w.item() for w in eager]


def test_one_loss_is_minimized_once_for_each_parameter():
    with flow.Program():
        a, b = flow.Parameter(1.0), flow.Parameter(2.0)
        loss = a * b
        flow.optimizers.SGD().minimize(loss, [a])
        flow.optimizers.Adam().minimize(loss, [b])
        with pytest.raises(flow.TeachflowError, match="two steps"):
            flow.optimizers.SGD().minimize(loss)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.square(x) + 3 * x,
        lambda x: ms.Tensor([x * x, 3 * x]).sum(),
        lambda x: ops.sum([x * x, 3 * x]),
        lambda x: copy.copy(x * x) + copy.deepcopy(3 * x),
        lambda x: x * x + x * float(ms.ops.stop_gradient(x + 1)),
    ],
)
def test_mindspore_keeps_the_gradient(function):
    assert ms.grad(function)(ms.Tensor(2.0)).item() == 7


def test_mindspore_refuses_math_on_what_it_differentiates():
    w = ms.Parameter(ms.Tensor(1.0), "w")
    with pytest.raises(flow.TeachflowError, match="lose its gradient"):
        ms.grad(lambda: w * math.sin(w), None, [w])()


def test_dygraph_keeps_the_gradient():
    with fluid.dygraph.guard():
        x = fluid.dygraph.to_variable(np.float32([2]))
        x.stop_gradient = False
        (np.square(x) + copy.copy(x) + ops.sum([x, x])).backward()
        assert x.gradient() == 7
        with pytest.raises(flow.TeachflowError, match="to_variable copies"):
            fluid.dygraph.to_variable([x * 2])


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy])
def test_a_copied_dygraph_parameter_learns_on_its_own(copied):
    with fluid.dygraph.guard():
        w = fluid.Linear(1, 1).bias
        v = copied(w)
        loss = v * 2
        loss.backward()
        fluid.optimizer.SGD(1.0, parameter_list=[v]).minimize(loss)
        assert (w.numpy(), v.numpy()) == (0, -2)


def test_a_tape_follows_copies_and_gives_none_through_numpy():
    w = tf.Variable(2.0)
    v = copy.deepcopy(w)
    with tf.GradientTape(persistent=True) as tape:
        kept, lost = copy.copy(v * v), tf.constant(np.exp(w))
    assert float(tape.gradient(kept, v)) == 4
    assert tape.gradient(kept, w) is tape.gradient(lost, w) is None


def test_accuracy_is_computed_with_numpy():
    scores = flow.Parameter(X) * 1
    assert np.mean(ops.argmax(scores, 1) == [1, 1]) == np.mean(scores > 1) == 0.5
    assert round(scores[1, 1] / 2, 2) == 0.12
    with fluid.dygraph.guard():
        y = fluid.Linear(1, 1).bias + 2
        assert np.mean(y > 1) == 1 and f"{y:.1f}" == "2.0"


@pytest.mark.parametrize(("grad", "tensor"), [(flow.grad, flow.Tensor), (ms.grad, ms.Tensor)])
def test_inside_grad_only_an_explicit_read_gets_the_numbers(grad, tensor):
    def reads(x):
        if tensor is ms.Tensor:
            np.testing.assert_equal(np.asarray(x), X)
            if not np.__version__.startswith("2.0."):  # which asks just as np.array([x, x]) does
                np.testing.assert_equal(np.array(x), X)
        np.testing.assert_allclose(x, X)
        Figure().subplots().plot(x)
        return ops.sum(x)

    assert np.array_equal(grad(reads)(tensor(X)), np.ones((2, 2)))
    for hidden in (np.mean, np.exp, lambda xs: np.array(xs), lambda xs: np.float32(xs[0])):
        with pytest.raises(flow.TeachflowError, match="lose its gradient"):
            grad(lambda x, hidden=hidden: ops.sum(x) + hidden([x, x]))(tensor(X))


@pytest.mark.parametrize("data", [X, pd.DataFrame(X)])
def test_the_dot_method_of_an_array_or_a_table_is_refused(data):
    with pytest.raises(flow.TeachflowError, match=r"np\.dot"):
        data.dot(flow.Parameter(X) * 1).sum()
    assert np.array_equal(data.dot(flow.Tensor(X)), X @ X)


def test_a_column_times_a_parameter_keeps_the_gradient():
    column, w = pd.Series([1.0, 2.0]), flow.Parameter(np.zeros(2))
    flow.optimizers.SGD(1.0).minimize(ops.sum(column * w))
    assert w.numpy().tolist() == [-1, -2]
    assert isinstance(column * flow.Tensor(X[0]), pd.Series)


@pytest.mark.parametrize(
    "use",
    [
        lambda w: ops.fill([2], w),
        lambda w: ops.normal([2], std=w),
        lambda w: ops.uniform([2], high=w),
        lambda w: ops.mean(deque([w, w])),
        lambda w: fluid.layers.clip(w, 0, w),
        lambda w: fluid.layers.leaky_relu(w, w),
        lambda w: fluid.layers.assign([w, w]),
    ],
)
def test_a_parameter_is_not_read_as_a_setting(use):
    with fluid.dygraph.guard(), pytest.raises(flow.TeachflowError, match="no gradient would flow"):
        use(fluid.Linear(1, 1).bias)


def test_mindspore_differentiates_the_value_of_a_fill():
    assert ms.grad(lambda x: ms.ops.full((3,), x, dtype=ms.float32))(ms.Tensor(1.0)).item() == 3
