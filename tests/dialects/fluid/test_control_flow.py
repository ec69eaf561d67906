import numpy as np
import pytest

from teachflow import TeachflowError
from teachflow.dialects.paddle import fluid
from teachflow.ops import tap

layers = fluid.layers


def integer(value):
    return layers.fill_constant([1], "int64", value)


def test_the_gradient_through_a_plain_loop_variable_is_right():
    x = fluid.data("x", [1])
    x.stop_gradient = False
    start = [integer(0), layers.ones([1], "float32")]
    _, power = layers.while_loop(lambda i, p: i < 3, lambda i, p: [i + 1, p * x], start)
    fetched = fluid.Executor().run(
        feed={"x": np.float32([2])}, fetch_list=[power, *fluid.gradients(power, x)]
    )
    assert [array.item() for array in fetched] == [8, 12]


def test_a_body_can_swap_its_variables():
    start = [integer(0), integer(1), integer(2)]
    out = layers.while_loop(lambda i, a, b: i < 3, lambda i, a, b: [i + 1, b, a], start)
    assert [array.item() for array in fluid.Executor().run(fetch_list=out)] == [3, 2, 1]


def test_a_branch_writes_an_outer_variable_only_when_it_runs():
    flag = fluid.data("flag", [1], "bool")
    count = layers.create_global_var([1], 0, "int64", persistable=True)
    layers.cond(flag, lambda: layers.increment(count), lambda: count)
    exe = fluid.Executor()
    exe.run(fluid.default_startup_program())
    seen = [
        exe.run(feed={"flag": np.array([f])}, fetch_list=count)[0].item()
        for f in (True, False, True)
    ]
    assert seen == [1, 1, 2]


def test_a_while_that_never_writes_its_condition_is_refused():
    i = integer(0)
    with pytest.raises(TeachflowError, match="never end"), layers.While(i < 3).block():
        layers.increment(i)


def test_an_interrupted_loop_changes_nothing_and_the_executor_goes_on():
    def interrupt_at_100(turn):
        if turn == 100:
            raise KeyboardInterrupt

    limit = fluid.data("limit", [1], "int64")
    runs = layers.increment(layers.create_global_var([1], 0, "int64", persistable=True))
    [i] = layers.while_loop(
        lambda i: i != limit, lambda i: tap(i + 1, interrupt_at_100), [integer(0)]
    )
    exe = fluid.Executor()
    exe.run(fluid.default_startup_program())
    with pytest.raises(KeyboardInterrupt):
        exe.run(feed={"limit": np.array([-1])})
    assert exe.run(feed={"limit": np.array([5])}, fetch_list=[i, runs]) == [5, 1]
