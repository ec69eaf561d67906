import re

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid


def refusal(action):
    with pytest.raises(flow.TeachflowError) as caught, flow.check_numerics():
        action()
    assert len(str(caught.value).splitlines()) <= 8
    return str(caught.value)


def test_it_names_the_op_the_line_and_the_number_at_fault():
    p = flow.Tensor([[0.5, 0.0], [1.0, 0.0]], name="p")
    lines = refusal(lambda: ops.sum(p * ops.log(p))).splitlines()
    assert lines[0] == "log made -inf out of finite numbers, in 2 of its 4 results."
    assert lines[1] == "  Given p, from 0 to 1: the first bad value is 0, at [0, 1]"
    assert lines[2].startswith("  At test_numerics.py") and "ops.log(p)" in lines[2]
    assert "log needs numbers above 0" in lines[3]


def test_a_broadcast_input_is_pointed_at_in_its_own_shape():
    divisor = flow.Tensor([[1.0], [0.0]], name="divisor")
    message = refusal(lambda: flow.Tensor(np.ones((3, 2, 4), "float32")) / divisor)
    assert "Given divisor, from 0 to 1: the first bad value is 0, at [1, 0]" in message


def test_a_nan_that_is_born_in_the_backward_pass_is_traced_to_the_forward_line():
    def length(x):
        return ops.sqrt(x * x)

    message = refusal(lambda: flow.grad(length)(0.0))
    assert message.startswith("sqrt_grad (in its divide) made inf")
    assert "return ops.sqrt(x * x)" in message and "derivative at 0 is infinite" in message


def test_a_program_keeps_its_weights_and_overflow_blames_the_rate():
    with flow.Program() as program:
        w = flow.Parameter(1.0, "w")
        flow.optimizers.SGD(1.5).minimize(w * w)
    message = refusal(lambda: [flow.Executor().run(program) for _ in range(200)])
    assert "Written at" in message and "Lower the learning rate" in message
    assert abs(w.item()) == 2.0**64


def test_it_looks_inside_a_loop():
    with flow.Program() as program:
        start = flow.input("x", [])
        flow.while_loop(lambda x: x > -5, lambda x: [ops.log(x)], [start])
    assert refusal(lambda: flow.Executor().run(program, {"x": 2.0})).startswith("log made NaN")


def in_fluid():
    root = fluid.layers.sqrt(fluid.data("x", [1]))
    fluid.Executor(fluid.CPUPlace()).run(feed={"x": np.float32([-1])}, fetch_list=[root])


@pytest.mark.parametrize(
    "action",
    [
        in_fluid,
        lambda: tf.sqrt(-1.0),
        lambda: tf.function(lambda x: tf.sqrt(x))(tf.constant(-1.0)),
        lambda: ms.ops.sqrt(ms.Tensor(-1.0)),
    ],
)
def test_it_works_in_each_dialect(action):
    assert refusal(action).lower().startswith("sqrt made nan")


def test_an_infinity_that_was_asked_for_is_let_through():
    with flow.check_numerics():
        masked = flow.Tensor([1.0, 2.0]) + flow.Tensor([0.0, -np.inf])
        assert ops.softmax(masked).numpy().tolist() == [1, 0]
        assert ops.fill([1], np.inf).item() == np.inf
        assert tf.strings.join(["a", "b"]).numpy() == b"ab"


def eager(x):
    w = flow.Parameter([[1.0], [1.0]], "w")
    return lambda: flow.optimizers.SGD(9).minimize(ops.sum((flow.Tensor(x) @ w) ** 2))


def as_a_program(x):
    with flow.Program() as program:
        w = flow.Parameter([[1.0], [1.0]], "w")
        flow.optimizers.SGD(9).minimize(ops.sum((flow.input("x", [1, 2]) @ w) ** 2))
    return lambda: flow.Executor().run(program, {"x": x})


def under_jit(x):
    w, optimizer = flow.Parameter([[1.0], [1.0]], "w"), flow.optimizers.SGD(9)

    @flow.jit
    def step(x):
        optimizer.minimize(ops.sum((x @ w) ** 2))

    return lambda: step(flow.Tensor(x))


def with_fluid(x):
    out = fluid.layers.fc(fluid.data("x", [1, 2]), 1, param_attr="w", bias_attr=False)
    fluid.optimizer.SGD(9).minimize(fluid.layers.mean(out * out))
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    return lambda: executor.run(feed={"x": x})


def with_tensorflow(x):
    w = tf.Variable([[1.0], [1.0]], name="w")

    @tf.function
    def step(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum((x @ w) ** 2)
        w.assign_sub(9 * tape.gradient(loss, w))

    return lambda: step(tf.constant(x))


def with_mindspore(x):
    net = ms.nn.Dense(2, 1, has_bias=False)
    step = ms.nn.TrainOneStepCell(
        ms.nn.WithLossCell(net, ms.nn.MSELoss()), ms.nn.SGD(net.trainable_params(), 9.0)
    )
    return lambda: step(ms.Tensor(x), ms.Tensor([[5.0]]))


TRAINERS = [eager, as_a_program, under_jit, with_fluid, with_tensorflow, with_mindspore]


@pytest.mark.parametrize("trainer", TRAINERS)
def test_after_training_to_nan_it_names_the_weight(trainer):
    step = trainer(np.float32([[1, 2]]))
    for _ in range(60):
        step()
    message = refusal(step)
    assert re.match(r"The weight \S*w\S* was already NaN when \w+ read it, in 2 of its 2", message)
    assert "from the first step" in message


@pytest.mark.parametrize("trainer", TRAINERS)
def test_it_names_a_nan_that_was_fed(trainer):
    message = refusal(trainer(np.float32([[1, np.nan]])))
    assert re.match(r"(The fed input \S+|Input 1) was already NaN", message)
    assert "in 1 of its 2 numbers; the first is at [0, 1]." in message
    assert "missing values" in message


def test_eager_data_goes_by_its_variable_and_may_be_cleaned():
    ages = flow.Tensor([30.0, np.nan])
    assert refusal(lambda: ages * 2).startswith("The tensor ages was already NaN when multiply")
    with flow.check_numerics():
        assert ops.where(ages == ages, ages, 0).tolist() == [30, 0]


def test_an_infinite_weight_is_named():
    w = flow.Parameter(np.inf, "w")
    assert refusal(lambda: w * 2).startswith("The weight w was already inf when multiply read it.")


@pytest.mark.parametrize("kind", [flow.Tensor, flow.Parameter])
def test_a_mask_can_be_trained_through_but_not_made_into_nan(kind):
    w, mask = flow.Parameter([1.0, 2.0, 3.0]), kind([0.0, 0.0, -np.inf], name="mask")
    with flow.check_numerics():
        flow.optimizers.Adam(0.1).minimize(ops.softmax((w + mask) / 2)[0])
    assert w.tolist() == pytest.approx([0.9, 2.1, 3], abs=1e-4)
    message = refusal(lambda: mask * 0)
    assert message.startswith("multiply made NaN out of infinity, in 1 of its 3 results.")
    largest = 0.1 if kind is flow.Parameter else 0  # a Parameter has been trained too
    assert f"Given mask, from -inf to {largest}: the first bad value is -inf, at [2]" in message
