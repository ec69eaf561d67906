"""The numbers here are what TensorFlow 2.22 gave."""

from numpy.testing import assert_allclose

import teachflow as flow
from teachflow.core.place import using
from teachflow.dialects import tensorflow as tf
from teachflow_kernels.philox import Philox


def test_philox_gives_its_published_check_value():
    assert Philox((0, 0)).take(4).tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


def test_each_distribution_gives_tensorflows_numbers_on_every_device(place):
    tf.random.set_seed(1)
    with using(place):
        draws = [
            tf.random.uniform([3]),
            tf.random.normal([3]),
            tf.random.truncated_normal([9])[-2:],
            tf.random.truncated_normal([5], dtype=tf.float64)[-2:],
            tf.random.truncated_normal([5], dtype=tf.float16)[-1:],
            tf.random.normal([3], dtype=tf.float16)[:1],
            tf.random.uniform([3], dtype=tf.float16)[:1],
            tf.random.shuffle([1, 2, 3, 4]),
            tf.random.uniform([2], -5, 2**40, tf.int64),
        ]
    expected = [
        [0.16513085, 0.9014813, 0.6309742],
        [0.40308788, -1.0880208, -0.06309535],
        [0.88829905, 1.259856],
        [0.20106294, -0.84270941],
        [0.9487],
        [-1.177],
        [0.829],
        [1, 3, 4, 2],
        [137858837741, 1056425640033],
    ]
    for draw, numbers in zip(draws, expected, strict=True):
        assert_allclose(draw.numpy(), numbers, rtol=1e-3 if draw.dtype == tf.float16 else 1e-7)


def test_traced_calls_are_numbered_and_go_on_until_the_next_set_seed():
    tf.random.set_seed(5)
    pair = tf.function(lambda: tf.stack([tf.random.uniform([]), tf.random.uniform([])]))
    traced = [pair().numpy().tolist() for _ in range(2)]
    eager = [[tf.random.uniform([], seed=seed).numpy() for seed in (0, 1)] for _ in range(2)]
    assert traced == eager
    assert traced[0] != traced[1]
    tf.random.set_seed(5)
    assert pair().numpy().tolist() == traced[0]


def test_teachflows_seed_and_reset_reach_tensorflow():
    flow.seed(1)
    first = tf.random.uniform([]).numpy()
    flow.reset()
    assert tf.random.uniform([]).numpy() == first
    assert_allclose(first, 0.16513085)
