import gc
import math
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import nn, ops
from teachflow.core.tensor import OPS
from teachflow.ops.tangents import _RULES
from tests.ops.test_table import CASES, eagerly, in_a_program, inputs_as, listed

X, V = np.array([0.5, -1.0, 2.0]), np.array([1.0, 2.0, -0.5])


@pytest.mark.parametrize("case", [case for case in CASES if case.order], ids=repr)
def test_each_op_agrees_with_finite_differences_or_is_refused_by_name(case, place):
    arrays, random = inputs_as("float64", case), np.random.default_rng(0)
    for moving in {*[(i,) for i in case.varying], tuple(case.varying)}:
        speeds = {i: random.normal(size=arrays[i].shape) for i in moving}

        def tangents(*inputs, speeds=speeds):
            def f(*some):
                given = dict(enumerate(inputs)) | dict(zip(speeds, some))
                return [y for y in listed(case.function(*given.values())) if y.dtype.kind == "f"]

            return flow.jvp(f, [inputs[i] for i in speeds], list(speeds.values()))[1]

        try:
            got, built = eagerly(tangents, arrays, place), in_a_program(tangents, arrays, place)[0]
        except flow.TeachflowError as error:
            name = error.problem.partition("no forward rule for ")[2].rstrip(".")
            assert name and name not in _RULES, error
            continue
        ahead, behind = (
            eagerly(case.function, [x + h * speeds[i] if i in speeds else x
                                    for i, x in enumerate(arrays)], place)
            for h in (1e-6, -1e-6)
        )  # fmt: skip
        slopes = [(a - b) / 2e-6 for a, b in zip(ahead, behind) if a.dtype.kind == "f"]
        for eager, from_program, slope in zip(got, built, slopes, strict=True):
            assert_allclose(eager, slope, rtol=1e-5, atol=1e-6, strict=True)
            assert_allclose(from_program, eager, rtol=1e-9, atol=1e-9)


def test_every_rule_is_for_an_op_that_exists():
    assert set(_RULES) <= set(OPS)


def test_a_network_agrees_with_reverse_mode_eagerly_and_under_jit():
    net = nn.Sequential(nn.Conv2d(1, 2, 2), nn.Tanh(), nn.Flatten(), nn.Linear(8, 3), nn.Softmax(1))
    x, v = np.random.default_rng(0).normal(size=(2, 5, 1, 3, 3)).astype("float32")
    expected = (flow.grad(lambda x: net(x)[:, 0].sum())(x).numpy() * v).sum((1, 2, 3))
    jitted = flow.jit(lambda x, v: flow.jvp(net, [x], [v]))
    with flow.no_grad():
        results = [flow.jvp(net, [x], [v]), flow.jvp(flow.jit(net), [x], [v]), jitted(x, v)]
    for _, tangent in results:
        assert_allclose(tangent.numpy()[:, 0], expected, atol=1e-6)


def test_a_size_that_is_unknown_may_be_stretched_in_the_run():
    with flow.Program() as program:
        x, y = flow.input("x", [None]), flow.input("y", [None])
        _, tangent = flow.jvp(lambda x: x * y, [x], [ops.ones_like(x)])
    assert_allclose(flow.Executor().run(program, {"x": [2], "y": [1, 2, 3]}, tangent), [[1, 2, 3]])


def cubes(x):
    return (x**3).sum()


def test_it_nests_with_grad_and_with_itself():
    (_, gradient), (slope, curvature) = flow.jvp(flow.value_and_grad(cubes), [X], [V])
    assert_allclose(slope.item(), gradient.numpy() @ V)
    assert_allclose(curvature.numpy(), 6 * X * V)

    def along(x):
        return flow.jvp(cubes, [x], [V])[1]

    assert_allclose(flow.grad(along)(X).numpy(), 6 * X * V)
    assert_allclose(flow.jvp(along, [X], [V])[1].item(), 6 * X * V @ V)


def test_an_inner_jvp_does_not_take_the_outer_tangent_for_its_own():
    def f(x):
        return x * flow.jvp(lambda y: x + y, [x], [1.0])[1]

    assert flow.jvp(f, [3.0], [1.0])[1].item() == 1


def test_a_parameter_moves_only_as_the_argument_and_a_constant_stays_put():
    w = flow.Parameter(3.0)
    _, tangents = flow.jvp(lambda x: {"a": x * w, "b": w, "c": ops.stop_gradient(x)}, [w], [2])
    assert {key: tangent.item() for key, tangent in tangents.items()} == {"a": 6, "b": 0, "c": 0}


def test_a_tensor_marked_to_stop_gradients_stops_tangents_too():
    def f(x):
        doubled = x * 2
        doubled.stop_gradient = True
        return doubled * x

    assert flow.jvp(f, [3.0], [1.0])[1].item() == flow.grad(f)(3.0).item() == 6


def test_memory_does_not_grow_with_the_chain():
    def peak(length):
        def chain(x):
            for _ in range(length):
                x = ops.tanh(x)
            return x

        x = np.ones(100_000)
        gc.collect()
        tracemalloc.start()
        flow.jvp(chain, [x], [x])
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(60) < 1.2 * peak(3)


def test_a_view_sees_each_value_and_then_its_tangent():
    with flow.record() as recording:
        flow.jvp(lambda x: -ops.sum(x), [X], [V])
    names = [event.op for event in recording.events]
    assert names == ["sum", "sum_tangent", "negative", "negative_tangent"]


def test_numpy_applies_the_op_and_python_is_refused():
    assert flow.jvp(np.sin, [0.0], [2.0])[1].item() == 2
    with pytest.raises(flow.TeachflowError, match="would lose its gradient"):
        flow.jvp(lambda x: x * math.sin(x), [1.0], [1.0])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((cubes, X, V), r"jvp\(f, \[x\], \[v\]\)"),
        ((cubes, [X], [V, V]), "a tangent for each"),
        ((cubes, [X], [V[:2]]), r"shape \[2\] belongs to an argument of shape \[3\]"),
        ((cubes, [3], [1]), "Only floats"),
        ((lambda x: x.item(), [3.0], [1.0]), "returns tensors, not float"),
        ((ops.max, [X], [V]), "no forward rule for max"),
        ((flow.define_op("negative", np.exp), [X], [V]), "no forward rule for negative"),
        ((lambda x: flow.Parameter(X).assign(x), [X], [V]), "no forward rule for assign"),
    ],
)
def test_mistakes_are_refused(arguments, words):
    with pytest.raises(flow.TeachflowError, match=words):
        flow.jvp(*arguments)


def test_a_branch_in_a_program_is_refused_and_not_taken_for_a_constant():
    with flow.Program(), pytest.raises(flow.TeachflowError, match="no forward rule for cond"):
        flow.jvp(lambda x: flow.cond(x > 0, lambda: x * 2, lambda: x), [flow.input("x", [])], [1])
