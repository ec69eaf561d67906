"""Values and gradients of loops and branches are in the table: tests/ops/cases/control_flow.py."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import cond, ops, while_loop
from tests.support.refusals import refused


def test_one_program_loops_as_often_as_each_feed_says():
    with flow.Program() as program:
        n, x = flow.input("n", [], "int64"), flow.input("x", [])

        def power(x):
            return while_loop(lambda i, y: i < n, lambda i, y: [i + 1, y * x], [0, 1.0])[1]

        results = [power(x), flow.grad(power)(x)]
    for turns, expected in [(3, [8, 12]), (0, [1, 0]), (5, [32, 80])]:
        assert flow.Executor().run(program, {"n": turns, "x": 2.0}, results) == expected


def test_only_the_chosen_branch_runs():
    seen = []
    with flow.Program() as program:
        x = flow.input("x", [])
        cond(x < 0, lambda: ops.tap(-x, seen.append), lambda: ops.tap(x * 10, seen.append))
    for value in (-1.0, 2.0):
        flow.Executor().run(program, {"x": value})
    assert seen == [1, 20]


def test_a_variable_written_in_a_branch_in_a_loop():
    evens = flow.Parameter(0, trainable=False)

    def body(i):
        cond(i % 2 == 0, lambda: evens.assign(evens + 1), lambda: None)
        return i + 1

    with flow.Program() as program:
        while_loop(lambda i: i < 5, body, [0])
    assert [flow.Executor().run(program, fetch_list=evens) for _ in range(2)] == [[3], [6]]


def test_a_parameter_read_only_inside_a_loop_trains():
    with flow.Program() as program:
        w = flow.Parameter(2.0)
        _, cube = while_loop(lambda i, y: i < 3, lambda i, y: [i + 1, y * w], [0, 1.0])
        flow.optimizers.SGD(0.125).minimize(cube)
    assert flow.Executor().run(program, fetch_list=[cube, w]) == [8, 0.5]
    assert flow.Executor().run(program.clone(for_test=True), fetch_list=[cube, w]) == [0.125, 0.5]


def test_a_loop_value_may_grow():
    def doubled(x):
        return while_loop(lambda i, y: i < 2, lambda i, y: [i + 1, ops.concat([y, y])], [0, x])[1]

    with flow.Program() as program:
        x = flow.input("x", [1])
        y, slope = doubled(x), flow.grad(lambda x: ops.sum(doubled(x) ** 2))(x)
    assert y.shape == (None,)
    got = flow.Executor().run(program, {"x": [3.0]}, [y, slope])
    assert_array_equal(np.concatenate(got), [3, 3, 3, 3, 24])


def test_loop_values_may_swap_and_repeat():
    def f(x):
        _, a, b = while_loop(lambda i, a, b: i < 3, lambda i, a, b: [i + 1, b, a * b], [0, x, x])
        return a + b  # x³ + x⁵

    with flow.Program() as program:
        slope = flow.grad(f)(flow.input("x", []))
    assert_allclose(flow.Executor().run(program, {"x": 2.0}, slope), [3 * 4 + 5 * 16])


def test_an_interrupt_stops_an_endless_loop_and_changes_nothing():
    def interrupt(i):
        if i == 100:
            raise KeyboardInterrupt

    def body(i):
        count.assign(count + 1)
        return ops.tap(i + 1, interrupt)

    with flow.Program() as program:
        count, end = flow.Parameter(0, trainable=False), flow.input("end", [], "int64")
        while_loop(lambda i: i != end, body, [0])
    with pytest.raises(KeyboardInterrupt):
        flow.Executor().run(program, {"end": -1})
    assert flow.Executor().run(program, {"end": 4}, count) == [4]


def test_an_error_inside_a_loop_names_the_inner_line():
    def body(i):
        return i + ops.take(flow.Tensor([1, 1]), i)

    with flow.Program() as program:
        while_loop(lambda i: i < 5, body, [0])
    with refused("but got 2", "return i + ops.take", kind=IndexError):
        flow.Executor().run(program)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda x: cond(x < 0, lambda: x, lambda: x), "one true or false"),
        (lambda x: cond(x[0], lambda: x, lambda: x), "booleans"),
        (lambda x: cond(x[0] < 0, lambda: x, lambda: [x, x]), "same number of tensors"),
        (lambda x: cond(x[0] < 0, lambda: x, lambda: x < 0), "float32[2] one time and bool[2]"),
        (lambda x: while_loop(lambda y: y[0] < 9, lambda y: None, [x]), "returned nothing"),
        (lambda x: while_loop(lambda y: y[0] < 9, lambda y: [y, y], [x]), "returned 2"),
        (lambda x: while_loop(lambda y: ops.sum(y) < 9, ops.sum, [x]), "number of axes"),
    ],
)
def test_mistakes_are_refused_while_building(build, words):
    with refused(words), flow.Program():
        build(flow.input("x", [2]))


def test_a_value_cannot_escape_from_a_branch():
    inner = []
    with flow.Program():
        x = flow.input("x", [])
        cond(x < 0, lambda: inner.append(x * 2), lambda: None)
        with refused("inside of a loop or cond"):
            inner[0] + 1
