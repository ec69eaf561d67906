"""A long sum in float16 or float32 gives what float64 gives, rounded: forward and backward."""

import numpy as np
import pytest
from hypothesis import given, settings

import teachflow as flow
from teachflow import ops
from teachflow.core.place import using
from teachflow.ops import composites, norms, reductions, selecting, weighted_losses
from teachflow.ops.matrices import einsum
from tests.support.precision import assert_close_to_float64, tall_tables
from tests.support.refusals import refused


def batch_norm(x):
    ones = flow.Tensor([1, 1], x.dtype)
    return ops.batch_norm(x, ones, ones, ones, ones).out


def pictures(x):
    return ops.reshape(x[:2500], [1, 2, 50, 50])


def first_row(x):
    return np.zeros(len(x), "int64")


def softmax_loss(x):
    return ops.softmax_with_cross_entropy(x.T, [0, 1])[0]


# Each takes a tall table of two columns, with numbers from 1 to 2.
FUNCTIONS = {
    "sum": lambda x: ops.sum(x / 64, 0),
    "mean": ops.mean,
    "mean of columns": lambda x: ops.mean(x, 0),
    "mean of transposed rows": lambda x: ops.mean(x.T, 1),
    "cumsum": lambda x: reductions.cumsum(x / 64, 0)[-1],
    "cumsum backwards": lambda x: reductions.cumsum(x / 64, 0, reverse=True)[0],
    "tied maximum": lambda x: ops.max(ops.minimum(x, 1) + (x - ops.stop_gradient(x)), 0),
    "broadcast": lambda x: ops.stop_gradient(x / 64) * x[0],
    "norm": lambda x: ops.norm(x * 8, 0),
    "safe norm": lambda x: norms.safe_norm(x * 8, 0, False),
    "p-norm": lambda x: norms.p_norm(x * 64, 3, 0, False),
    "global norm": lambda x: norms.global_norm([x, x * 2]),
    "cosine": lambda x: ops.cosine_similarity(x, ops.stop_gradient(x[::-1]) - 1, 0),
    "variance": lambda x: composites.variance(x * 640, 0, False, ddof=1),
    "standard deviation": lambda x: composites.standard_deviation(x * 2048, 0, False),
    "layer norm": lambda x: ops.layer_norm(x * 2048, axis=0, epsilon=1e-7),
    "batch norm": lambda x: batch_norm(x * 2048),
    "softmax": lambda x: ops.softmax(x, 0),
    "log-softmax": lambda x: ops.log_softmax(x, 0),
    "cross-entropy": softmax_loss,
    "soft cross-entropy": lambda x: ops.softmax_with_cross_entropy(x.T, x.T * 2.0**-13)[0],
    "weighted mean": lambda x: weighted_losses.weighted_mean(x, ops.ones_like(x)),
    "average pool": lambda x: ops.average_pool2d(pictures(x) * 64, None),
    "sequence pool": lambda x: ops.sequence_pool(x, [len(x)], "average"),
    "sequence softmax": lambda x: ops.sequence_softmax(x[:10_000, :1], [len(x[:10_000])]),
    "convolution": lambda x: ops.conv2d(ops.reshape(x, [1, 1, -1, 2]), x[None, None, :1]) / 64,
    "embedding": lambda x: ops.take(x, first_row(x)) / 64,
    "gather": lambda x: selecting.take_nd(x, first_row(x)[:, None]) / 64,
    "matmul": lambda x: ops.ones_like(x[:, :1]).T @ (x / 64),
    "einsum": lambda x: einsum(x / 64, inputs=("ij",), output="j"),
}


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("name", FUNCTIONS)
@settings(derandomize=True, deadline=None, max_examples=3)
@given(table=tall_tables)
def test_a_long_sum_keeps_its_digits(name, dtype, table):
    def value_and_gradient(array):
        function, x = FUNCTIONS[name], flow.Tensor(array)
        weights = np.random.default_rng(0).choice([0.75, 1.0], function(x).shape)
        scored = flow.grad(lambda x: ops.sum(ops.cast(function(x), "float64") * weights))
        return function(x), scored(x)

    assert_close_to_float64(value_and_gradient, table, dtype)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_wide_path_keeps_to_its_device_and_dtype(name, place):
    with using(place):
        x = flow.Tensor(np.linspace(1, 2, 6000).reshape(-1, 2), "float16")
        y, gradient = FUNCTIONS[name](x), flow.grad(lambda x: ops.mean(FUNCTIONS[name](x)))(x)
    assert y.dtype == gradient.dtype == np.float16
    assert type(gradient.array) is place.xp.ndarray


def test_a_program_with_an_open_batch_takes_a_float16_mean():
    with flow.Program() as program:
        x = flow.input("x", [None, 784], "float16")
        results = [ops.mean(x), flow.grad(ops.mean)(x)]
    mean, gradient = flow.Executor().run(program, {"x": np.full((128, 784), 0.5, "f2")}, results)
    assert (mean, gradient.sum(dtype="float64")) == pytest.approx((0.5, 1), rel=0.01)


def test_widening_lets_no_mixture_of_dtypes_through():
    with refused("float16", "float32"):
        ops.cosine_similarity(np.ones(2, "float16"), np.ones(2, "float32"))


@pytest.mark.parametrize("combine", [ops.sum, reductions.cumsum, reductions.prod])
def test_a_total_of_integers_does_not_wrap_around(combine):
    assert combine(flow.Tensor([127, 1], "uint8")).dtype == np.uint8
    with refused("does not fit in uint8", "int64"):
        combine(flow.Tensor([200, 200], "uint8"))


def test_the_cosine_with_zeros_is_zero_and_has_a_gradient():
    zeros, other = flow.Tensor([0.0, 0.0]), flow.Tensor([3.0, 4.0])
    assert ops.cosine_similarity(zeros, other).item() == 0
    assert np.isfinite(flow.grad(ops.cosine_similarity)(zeros, other).numpy()).all()
    assert ops.cosine_similarity(other * 1e-10, other).item() == pytest.approx(1)
