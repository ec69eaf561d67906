"""The composed ops, far from 0 and on a dialect's tensors."""

import math

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.dialects import tensorflow as tf


def test_gelu_keeps_its_digits_far_below_zero():
    x = np.linspace(-12, 12, 4001, dtype="float32")
    exact = [v * math.erfc(-v / math.sqrt(2)) / 2 for v in x.tolist()]
    assert_allclose(ops.gelu(x).numpy(), exact, rtol=1e-5)
    assert_allclose(ops.gelu(x[1500:]).numpy(), exact[1500:], rtol=1.5e-6)


def test_logsumexp_of_huge_and_infinite_scores():
    x = np.float32([[1000, 1000], [-np.inf, 3], [-np.inf, -np.inf], [np.inf, 0]])
    assert_allclose(ops.logsumexp(x, 1).numpy(), [1000 + math.log(2), 3, -np.inf, np.inf])
    assert_allclose(flow.grad(ops.logsumexp)(x[1]).numpy(), [0, 1])


def test_layer_norm_of_a_row_that_is_far_from_zero():
    assert_allclose(ops.layer_norm(np.float32([4999, 5001])).numpy(), [-1, 1], rtol=1e-5)


def test_sorting_puts_nan_last_and_keeps_the_ends_of_a_dtype():
    for x in (np.float32([1, np.nan, -np.inf]), np.int8([127, -128, 0]), np.uint8([255, 0, 7])):
        assert_array_equal(ops.sort(x).numpy(), np.sort(x), strict=True)


def test_a_dialects_tensors_keep_their_gradients():
    x = tf.Variable([[1.0, 2.0], [3.0, 4.0]])
    with tf.GradientTape() as tape:
        y = ops.einsum("ij,ij", ops.tril(x), x)
    assert_array_equal(tape.gradient(y, x), [[2, 0], [6, 8]])
