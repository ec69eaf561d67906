"""Every case of the table, in every mode and on every device. See tests/support/cases.py."""

import pkgutil
from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.core.journal import undone
from teachflow.core.place import using
from teachflow.core.tensor import OPS
from teachflow.core.watch import Observer
from teachflow_kernels import reuse
from teachflow_kernels.arrays import Opaque, array_module, host_copy
from tests.support.cases import families

FAMILIES = families()
CASES = [case for family in FAMILIES for case in family.CASES]
TOLERANCE = {"float32": 1e-4, "float64": 1e-9}


def table(keep=lambda case: True):
    return pytest.mark.parametrize("case", [case for case in CASES if keep(case)], ids=repr)


def listed(results):
    return list(results) if isinstance(results, list | tuple) else [results]


def inputs_as(dtype, case):
    return [x.astype(dtype) if x.dtype.kind == "f" else x for x in case.inputs]


def eagerly(function, arrays, place):
    with using(place):
        return [y.numpy() for y in listed(function(*map(flow.Tensor, arrays)))]


def in_a_program(function, arrays, place, declare=lambda shape: shape):
    """The results, and the tensors that stood for them while building."""
    with flow.Program() as program:
        inputs = [flow.input(f"x{i}", declare(x.shape), x.dtype) for i, x in enumerate(arrays)]
        outputs = listed(function(*inputs))
    feed = {tensor.name: array for tensor, array in zip(inputs, arrays)}
    return flow.Executor(place).run(program, feed, outputs), outputs


def score(function):
    """One number made from all float results. The sine makes every weight different and curved."""

    def scored(*inputs):
        results = [y for y in listed(function(*inputs)) if y.dtype.kind == "f"]
        return sum(ops.sum(ops.sin(ops.cast(y, "float64") + n)) for n, y in enumerate(results))

    return scored


def derivative(case, order):
    function = case.function
    for _ in range(order):
        function = flow.grad(score(function), case.varying)
    return function


def everything(case):
    """The results and their gradients: in a Program, a second derivative may be refused."""
    orders = range(min(case.order, 1) + 1)
    return lambda *inputs: [y for n in orders for y in listed(derivative(case, n)(*inputs))]


def assert_all_close(got, expected, tolerance):
    for mine, theirs in zip(got, expected, strict=True):
        assert mine.shape == np.shape(theirs)
        assert_allclose(mine, theirs, rtol=tolerance, atol=tolerance)


@table()
@pytest.mark.parametrize("dtype", TOLERANCE)
def test_values_match_the_plain_expression(case, dtype, place):
    arrays = inputs_as(dtype, case)
    got = eagerly(case.function, arrays, place)
    expected = [np.asarray(y) for y in listed(case.plain(*arrays))]
    assert_all_close(got, expected, TOLERANCE[dtype])
    assert [y.dtype.kind for y in got] == [y.dtype.kind for y in expected]


@pytest.mark.parametrize(
    ("case", "order"), [(case, n + 1) for case in CASES for n in range(case.order)], ids=repr
)
def test_gradients_match_finite_differences(case, order, place):
    arrays, nudge = inputs_as("float64", case), 1e-6
    gradients = eagerly(derivative(case, order), arrays, place)
    scored = score(derivative(case, order - 1))
    for position, gradient in zip(case.varying, gradients, strict=True):
        assert gradient.shape == arrays[position].shape
        for direction in np.random.default_rng(0).normal(size=(2, *gradient.shape)):
            scores = []
            for step in (nudge * direction, -nudge * direction):
                moved = [x + step if i == position else x for i, x in enumerate(arrays)]
                scores += eagerly(scored, moved, place)
            slope = (scores[0] - scores[1]) / (2 * nudge)
            assert_allclose((gradient * direction).sum(), slope, rtol=1e-5, atol=1e-6)


@table(lambda case: case.order == 1)
def test_a_fused_gradient_refuses_a_second_derivative(case):
    with pytest.raises(flow.TeachflowError, match="has no gradient"):
        in_a_program(derivative(case, 2), case.inputs, flow.CPUPlace())


@table()
@pytest.mark.parametrize("dtype", TOLERANCE)
def test_a_program_gives_the_eager_results_in_the_shapes_it_inferred(case, dtype, place):
    arrays = inputs_as(dtype, case)
    results, outputs = in_a_program(everything(case), arrays, place)
    assert_all_close(results, eagerly(everything(case), arrays, place), TOLERANCE[dtype])
    assert [y.dtype for y in outputs] == [y.dtype for y in results]
    assert case.sized_by_values or [y.shape for y in outputs] == [y.shape for y in results]


@table()
def test_generated_code_gives_exactly_what_the_loop_gave(case, place, monkeypatch):
    monkeypatch.setattr(reuse, "SMALLEST", 2)
    arrays = inputs_as("float32", case)
    with flow.Program() as program:
        inputs = [flow.input(f"x{i}", x.shape, x.dtype) for i, x in enumerate(arrays)]
        # New arrays, which `-x` overwrites unless a result may be a view of them.
        fresh = [x * 1 if x.dtype.kind == "f" else x for x in inputs]
        outputs = [*everything(case)(*fresh), *(-x for x in fresh if x.dtype.kind == "f")]
    feed = {tensor.name: array.copy() for tensor, array in zip(inputs, arrays)}
    with undone():  # so that random numbers come again
        first = flow.Executor(place).run(program, feed, outputs)
    second = flow.Executor(place).run(program, feed, outputs)
    for got, expected in zip([*second, *feed.values()], [*first, *arrays], strict=True):
        assert_array_equal(got, expected, strict=True)


@table()
def test_sizes_may_be_unknown_while_building(case):
    cpu = flow.CPUPlace()
    expected = eagerly(everything(case), case.inputs, cpu)
    declarations = [lambda shape: (None, *shape[1:]) if shape else ()]
    declarations += [] if case.needs_sizes else [lambda shape: (None,) * len(shape)]
    for declare in declarations:
        results, outputs = in_a_program(everything(case), case.inputs, cpu, declare)
        assert_all_close(results, expected, 1e-6)
        for result, output in zip(results, outputs):
            assert all(a in (None, b) for a, b in zip(output.shape, result.shape, strict=True))


class Inspector(Observer):
    """Holds each op to its shape rule and its device, and keeps a copy of every array."""

    def __init__(self, place):
        self.xp, self.arrays, self.op_names = place.xp, [], set()

    def ran(self, node, inputs, outputs):
        self.op_names.add(node.op.name)
        if node.op.kernel in reuse.MAKE_NEW_ARRAYS and self.xp is np:
            assert not any(np.may_share_memory(x, outputs[0]) for x in inputs), node.op
        for tensor, array in zip(node.outputs, outputs, strict=True):
            if not isinstance(array, Opaque):
                assert array_module(array) is self.xp, node.op
                assert array.dtype == tensor.dtype, node.op
                assert all(a in (None, b) for a, b in zip(tensor.shape, array.shape, strict=True))
                self.arrays.append((array, host_copy(array)))


@table()
def test_kernels_keep_to_their_device_and_change_no_array(case, place):
    arrays = inputs_as("float32", case)

    def function(*inputs):
        return everything(case)(*map(ops.identity, inputs))  # shows the inputs to the inspector

    with Inspector(place) as inspector:
        in_a_program(function, arrays, place)
    for array, copy in inspector.arrays:
        assert_array_equal(host_copy(array), copy)


def test_every_op_is_reached_by_a_case():
    for package in map(import_module, ["teachflow.ops", "teachflow.graphs"]):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    cpu = flow.CPUPlace()
    with Inspector(cpu) as inspector:
        for case in CASES:
            in_a_program(derivative(case, case.order), case.inputs, cpu)
    elsewhere = {name for family in FAMILIES for name in getattr(family, "TESTED_ELSEWHERE", [])}
    core = {name for name, op in OPS.items() if ".dialects." not in op.shape_rule.__module__}
    missing = sorted(core - inspector.op_names - elsewhere)
    assert not missing, f"add cases in tests/ops/cases/ for {missing}"
