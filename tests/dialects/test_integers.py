"""In every dialect an integer arrives whole or is refused, though the real ones wrap it around."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.mindspore.common.initializer import initializer
from teachflow.dialects.mindspore.dataset import transforms
from teachflow.dialects.paddle import fluid
from tests.support.integers import assert_whole_or_refused, near_a_limit
from tests.support.refusals import refused


def set_item(n, dtype):
    x = ms.Tensor([0], getattr(ms, dtype))
    x[0] = n
    return x


def in_fluid(build):
    def run(n, dtype):
        with fluid.program_guard(fluid.Program()):
            return fluid.Executor(fluid.CPUPlace()).run(fetch_list=[build(n, dtype)])[0]

    return run


def through_a_feeder(n, dtype):
    with fluid.program_guard(fluid.Program()):
        feeder = fluid.DataFeeder([fluid.data("x", [None, 1], dtype)], fluid.CPUPlace())
    return feeder.feed([(n,), (1,)])["x"]


def padded(n, dtype):
    empty = tf.data.Dataset.from_tensors(np.zeros(0, dtype))
    return next(iter(empty.padded_batch(1, [1], n)))


WAYS = {
    "tf.constant": lambda n, dtype: tf.constant([n, 1], dtype),
    "tf.Variable": lambda n, dtype: tf.Variable(n, dtype=dtype),
    "tf assign": lambda n, dtype: tf.Variable(0, dtype=dtype).assign(n),
    "tf operand": lambda n, dtype: tf.add(tf.zeros([1], dtype), [n]),
    "tf generator": lambda n, dtype: next(iter(tf.data.Dataset.from_generator(lambda: [n], dtype))),
    "tf padding": padded,
    "ms.Tensor": lambda n, dtype: ms.Tensor([n, 1], getattr(ms, dtype)),
    "ms item": set_item,
    "ms full": lambda n, dtype: ms.ops.full((1,), n, dtype=getattr(ms, dtype)),
    "ms initializer": lambda n, dtype: initializer(n, [1], getattr(ms, dtype)),
    "fluid feeder": through_a_feeder,
    "fluid fill": in_fluid(lambda n, dtype: fluid.layers.fill_constant([1], dtype, n)),
    "fluid fill like": in_fluid(
        lambda n, dtype: fluid.layers.fill_constant_batch_size_like(
            fluid.layers.ones([1], "float32"), [1], dtype, n
        )
    ),
}
# These read the integer as an int64 first.
WITHIN_INT64 = {
    "tf array": lambda n, dtype: tf.zeros([1], dtype) + np.array([n]),
    "tf range": lambda n, dtype: next(iter(tf.data.Dataset.range(n, n + 1, output_type=dtype))),
    "ms of a tensor": lambda n, dtype: ms.Tensor(ms.Tensor([n]), getattr(ms, dtype)),
    "ms set_data": lambda n, dtype: ms.Parameter(
        ms.Tensor([0], getattr(ms, dtype)), requires_grad=False
    ).set_data(ms.Tensor([n])),
    "ms masked_fill": lambda n, dtype: ms.ops.masked_fill(
        ms.Tensor([0], getattr(ms, dtype)), ms.Tensor([True]), n
    ),
    "ms arange": lambda n, dtype: ms.ops.arange(n, n + 1, dtype=getattr(ms, dtype)),
    "ms Fill": lambda n, dtype: transforms.Fill(n)(np.zeros(1, dtype)),
    "ms PadEnd": lambda n, dtype: transforms.PadEnd([1], n)(np.zeros(0, dtype)),
}


@pytest.mark.parametrize("way", WAYS | WITHIN_INT64)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(n=near_a_limit, dtype=st.sampled_from(["uint8", "int32", "int64"]))
def test_an_integer_arrives_whole_or_is_refused(way, n, dtype):
    if way in WAYS or abs(n) < 2**62:
        assert_whole_or_refused((WAYS | WITHIN_INT64)[way], n, dtype)


def test_fluids_range_must_fit():
    with refused("does not fit in int32"):
        fluid.layers.range(2**31 - 1, 2**31 + 1, 1, "int32")


def test_tensorflow_infers_nothing_wider_than_int64():
    assert tf.constant(2**70, tf.float32).numpy() == 2**70
    for value in (2**63, [2**63, 1], 2**70):
        with refused("does not fit in int64"):
            tf.constant(value)


def test_casts_wrap_around_as_the_real_ones_do():
    assert tf.cast(300, tf.uint8).numpy() == 44
    assert ms.Tensor(300).astype(ms.uint8).asnumpy() == 44
    assert transforms.TypeCast(ms.uint8)(np.array(300)) == 44
