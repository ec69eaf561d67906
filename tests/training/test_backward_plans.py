"""A backward pass that repeats becomes a Plan, and no result may tell."""

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.dialects.paddle import fluid
from teachflow.training import backward_plans

X = np.random.default_rng(0).normal(size=(12, 3)).astype("float32")


def minimizing():
    w, table, adam = flow.Parameter(X[:3]), flow.Parameter(X), flow.optimizers.Adam(0.1)
    for step in range(5):
        rows, state = ops.take(table, (np.arange(12) * step) % 12), X[:1]
        for t in range(12):
            state = ops.tanh(state @ w + rows[t])
        adam.minimize(ops.sum(state**2))
    return [w.numpy(), table.numpy()]


def with_grad():
    return [flow.grad(lambda x: ops.sum(ops.softmax(x) * x))(X * k).numpy() for k in range(4)]


def in_dygraph():
    with fluid.dygraph.guard():
        layer, found = fluid.dygraph.Linear(3, 2, act="tanh"), []
        for k in range(4):
            hidden = layer(fluid.dygraph.to_variable(X * k))
            fluid.layers.mean(hidden * hidden).backward()
            found += [hidden.gradient(), layer.weight.gradient()]
            layer.clear_gradients()
        return found


@pytest.mark.parametrize("train", [minimizing, with_grad, in_dygraph])
def test_a_plan_gives_what_the_walk_gives(train):
    backward_plans._seen.clear()
    flow.seed(0)
    with flow.record():  # which makes it walk
        walked = train()
    assert not backward_plans._seen
    flow.seed(0)
    np.testing.assert_equal(train(), walked)
    assert any(backward_plans._seen.values())


def test_a_gradient_that_repeats_can_still_be_differentiated():
    w = flow.Parameter(3.0)
    for _ in range(4):
        [slope] = flow.gradients(w * w * w, [w])
        assert flow.gradients(slope, [w])[0].item() == 18
        assert flow.grad(flow.grad(lambda x: x * x * x))(3.0).item() == 18
