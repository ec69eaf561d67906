"""What the table cannot say of fake quantization: its gradient on coarse stairs, and refusals."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from tests.support.refusals import refused


def test_the_gradient_goes_straight_through_except_where_it_clipped():
    x = flow.Tensor([-1.6, -1.4, 0.3, 2.4, 2.6])
    slopes = flow.grad(lambda x: ops.sum(3 * ops.fake_quantize(x, -1, 2, bits=2)))(x)
    assert slopes.numpy().tolist() == [0, 3, 3, 3, 0]


def test_it_takes_a_plain_list_with_whole_bounds():
    assert ops.fake_quantize([0.4, 0.6, 5.0], -1, 2, bits=2).numpy().tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([1, 2], 0, 1), "floats"),
        (([1.0], 1, -1), "less than high"),
        (([1.0], 0, 1, 2.5), "2 to 16"),
        (([1.0, 2.0], 0, np.ones(3, "float32")), "do not fit"),
    ],
)
def test_refusals(arguments, words):
    with refused(words):
        ops.fake_quantize(*arguments)
