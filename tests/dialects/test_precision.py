"""What each dialect builds out of sums keeps its digits in float16 too."""

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from tests.support.precision import assert_close_to_float64, tall_tables


def in_fluid(build, *arrays):
    with fluid.program_guard(fluid.Program()):
        inputs = [fluid.data(f"x{i}", x.shape, x.dtype.name) for i, x in enumerate(arrays)]
        feed = {variable.name: x for variable, x in zip(inputs, arrays)}
        return fluid.Executor(fluid.CPUPlace()).run(feed=feed, fetch_list=[build(*inputs)])[0]


def clipped_step(table):
    """The length of this gradient is beyond float16."""
    with fluid.dygraph.guard():
        w = fluid.layers.create_parameter(table.shape, table.dtype.name, is_bias=True)
        fluid.layers.reduce_sum(w * fluid.dygraph.to_variable(table * 256)).backward()
        clip = fluid.clip.GradientClipByGlobalNorm(100.0)
        fluid.optimizer.SGD(1.0, parameter_list=[w], grad_clip=clip).minimize(w)
        return w.numpy()


def normalized_loss(x):
    return fluid.layers.sigmoid_cross_entropy_with_logits(x * 64, x * 0, normalize=True)


def labels(x):
    return ms.Tensor(np.arange(len(x)) % 2)


FUNCTIONS = {
    "tf mean": lambda x: tf.reduce_mean(x, 0),
    "tf deviation": lambda x: tf.math.reduce_std(x * 2048, 0),
    "tf norm": lambda x: tf.norm(x * 8),
    "tf l2 loss": lambda x: tf.nn.l2_loss(x[:15_000]),
    "tf clip": lambda x: tf.clip_by_norm(x * 256, 1000.0),
    "tf global clip": lambda x: tf.clip_by_global_norm([x * 256, None, x], 100.0)[0][0],
    "ms variance": lambda x: ms.Tensor(x).var(0, 1),
    "ms deviation": lambda x: ms.Tensor(x * 2048).std(0),
    "ms cross-entropy": lambda x: ms.ops.cross_entropy(ms.Tensor(x), labels(x)),
    "ms squared error": lambda x: ms.ops.mse_loss(ms.Tensor(x * 512), ms.Tensor(x * 0 + 736)),
    "fluid mean": lambda x: in_fluid(lambda x: fluid.layers.reduce_mean(x, 0), x),
    "fluid normalized loss": lambda x: in_fluid(normalized_loss, x),
    "fluid clip": clipped_step,
}


@pytest.mark.parametrize("name", FUNCTIONS)
@settings(derandomize=True, deadline=None, max_examples=3)
@given(table=tall_tables)
def test_a_long_sum_keeps_its_digits(name, table):
    assert_close_to_float64(lambda x: [FUNCTIONS[name](x)], table, "float16")


@pytest.mark.parametrize("dtype", ["uint8", "float16"])
def test_errors_are_measured_beyond_the_dtype_of_the_pixels(dtype):
    black, grey = np.zeros((300, 300), dtype), np.full((300, 300), 20, dtype)
    metric = ms.nn.MSE()
    metric.update(grey, black)
    assert metric.eval() == 400 * 300
    assert ms.ops.mse_loss(ms.Tensor(black), ms.Tensor(grey)).asnumpy() == 400
    assert ms.ops.l1_loss(ms.Tensor(black), ms.Tensor(grey)).asnumpy() == 20


def test_mindspore_widens_small_integers_where_the_real_one_does():
    x = ms.Tensor([200, 200], ms.uint8)
    assert_array_equal(x.cumsum(0).asnumpy(), np.int32([200, 400]), strict=True)
    assert_array_equal(x.prod().asnumpy(), np.int64(40_000), strict=True)
    assert ms.Tensor([2**24 + 1]).mean().asnumpy() == 2**24 + 1


def slope(function, values):
    x = tf.constant(values)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tape.gradient(y, x)


# The expected values from here on are those of TensorFlow 2.22 and Paddle 1.8.5.


def test_tensorflows_roots_pass_a_zero_gradient_on_as_zero():
    values = [0.0, 1.0, -1.0]
    assert_array_equal(slope(lambda x: tf.where(x > 0, tf.sqrt(x), 0), values), [0, 0.5, 0])
    assert_array_equal(slope(lambda x: tf.math.rsqrt(x) * 0, values[:2]), [0, 0])
    assert_array_equal(slope(tf.sqrt, values), [np.inf, 0.5, np.nan])
    assert_array_equal(slope(lambda x: slope(tf.sqrt, x), [4.0, 0.0]), [-0.03125, -np.inf])


@pytest.mark.parametrize("power", [tf.pow, lambda x, y: x**y])
def test_tensorflows_exponent_gets_no_gradient_from_a_negative_base(power):
    bases = tf.constant([-3.0, 0.0, 2.0])
    assert_allclose(slope(lambda y: power(bases, y), [2.0, 2.0, 2.0]), [0, 0, 2.7725887])


def test_fluids_cosine_of_zeros_and_of_tiny_rows():
    x, y = np.float32([[0, 0], [1, 2], [1e-10, 0]]), np.float32([[1, 2], [0, 0], [1e-10, 0]])
    assert_allclose(in_fluid(fluid.layers.cos_sim, x, y), [[0], [0], [1e-12]], rtol=1e-6)


def test_many_float16_tensors_and_gradients_add_up():
    ones = [np.float16([1])] * 3000
    assert tf.add_n(list(map(tf.constant, ones))).numpy() == 3000
    assert ms.ops.addn(list(map(ms.Tensor, ones))).item() == 3000
    assert flow.grad(lambda w: sum(w for _ in ones))(ones[0]).item() == 3000

    def loop(w):
        return flow.while_loop(lambda i, y: i < 3000, lambda i, y: [i + 1, y + w], [0, w * 0])[1]

    with flow.Program() as program:
        slope = flow.grad(loop)(flow.input("w", [1], "float16"))
    [got] = flow.Executor().run(program, {"w": ones[0]}, [slope])
    assert got == 3000 and got.dtype == "float16"


@pytest.mark.parametrize("tensor", [flow.Tensor, ms.Tensor, tf.constant])
def test_a_float_that_would_become_infinite_is_refused(tensor):
    x = tensor(np.float16([1000]))
    with pytest.raises(flow.TeachflowError, match="does not fit in float16"):
        x / 1e5
    with pytest.raises(flow.TeachflowError, match="does not fit in float32"):
        tensor([np.inf, -1e40])
    assert (x * -np.inf).numpy() == -np.inf and (x * 0 + 65510.0).numpy() == 65504
