import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import grad, ops
from tests.support.refusals import refused


def eagerly(function, x):
    return function(flow.Tensor(x)).numpy()


def in_a_program(function, x):
    with flow.Program() as program:
        result = function(flow.input("x", [None] * np.ndim(x)))
    return flow.Executor().run(program, {"x": x}, [result])[0]


@pytest.fixture(params=[eagerly, in_a_program])
def run(request):
    return request.param


def test_a_reused_value_gets_the_sum_of_its_gradients(run):
    def f(x):
        y = x * x
        return y * y + y + x

    assert run(grad(f), 2.0) == 4 * 8 + 2 * 2 + 1


def test_a_chain_of_ten_thousand_ops(run):
    def f(x):
        for _ in range(10_000):
            x = -x
        return x

    assert run(grad(f), 3.0) == 1


@pytest.mark.parametrize(("rows", "expected"), [(1, [[3, 3]]), (3, [[1, 1]] * 3)])
def test_an_unknown_batch_size_may_turn_out_to_be_one(run, rows, expected):
    gradient = grad(lambda x: ops.sum(x + ops.fill([3, 2], 1)))
    assert_array_equal(run(gradient, np.ones((rows, 2), "float32")), expected)


def test_gradients_nest(run):
    assert_allclose(run(grad(grad(grad(ops.sin))), 0.5), -np.cos(0.5), rtol=1e-6)


def test_an_inner_gradient_does_not_confuse_its_variable_with_the_outer_one(run):
    assert run(grad(lambda x: x * grad(lambda y: x + y)(x)), 5.0) == 1
    assert run(grad(lambda x: grad(lambda y: x * y)(2.0)), 5.0) == 1


def test_a_stopped_or_unused_value_has_gradient_zero(run):
    assert run(grad(lambda x: x * ops.stop_gradient(x)), 3.0) == 3
    assert run(grad(lambda x: ops.fill([], 1)), 3.0) == 0


def test_elements_that_tie_for_the_maximum_share_its_gradient(run):
    assert_array_equal(run(grad(ops.max), [1.0, 4.0, 4.0]), [0, 0.5, 0.5])


def test_no_gradient_is_computed_for_what_needs_none():
    with flow.Program() as program:
        loss = ops.sum(flow.input("x", [None, 2]) @ flow.Parameter([[1.0], [2.0]]))
        flow.optimizers.SGD().minimize(loss)
    assert [node.op.name for node in program.nodes].count("matmul") == 2


def test_several_arguments_and_a_parameter():
    w = flow.Parameter(3.0)
    assert_array_equal(grad(lambda a, b: a * b * b, (0, 1))(w, 2.0), [4, 12])


def test_what_has_no_gradient_is_refused():
    with refused("Only floats", "3.0"):
        grad(ops.square)(3)
    with refused("one number", "[2]", "mean"):
        grad(ops.square)([1.0, 2.0])
    with refused("needs a tensor", "lose the gradient"):
        grad(lambda x: x.item())(1.0)


def test_a_gradient_may_read_an_output_that_the_user_dropped():
    def loss(logits):
        return ops.sum(ops.softmax_with_cross_entropy(logits, [[1.0, 0.0]])[0])

    def first_slope(logits):
        return flow.grad(loss)(logits)[0, 0]

    assert flow.grad(first_slope)([[0.0, 0.0]]).numpy().tolist() == [[0.25, -0.25]]
