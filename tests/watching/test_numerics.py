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
    assert lines[1] == "  Given p, from 0 to 1: the first at fault is 0, at [0, 1]"
    assert lines[2].startswith("  At test_numerics.py") and "ops.log(p)" in lines[2]
    assert "log needs numbers above 0" in lines[3]


def test_a_broadcast_input_is_pointed_at_in_its_own_shape():
    divisor = flow.Tensor([[1.0], [0.0]], name="divisor")
    message = refusal(lambda: flow.Tensor(np.ones((3, 2, 4), "float32")) / divisor)
    assert "Given divisor, from 0 to 1: the first at fault is 0, at [1, 0]" in message


def test_a_nan_that_is_born_in_the_backward_pass_is_traced_to_the_forward_line():
    def length(x):
        return ops.sqrt(x * x)

    message = refusal(lambda: flow.grad(length)(0.0))
    assert message.startswith("sqrt_grad (in its divide) made inf")
    assert "return ops.sqrt(x * x)" in message and "slope at 0 is infinite" in message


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
