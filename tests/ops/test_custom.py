import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import check_gradient, define_op, grad, ops
from teachflow.core.tensor import OPS
from tests.support.refusals import refused


@pytest.fixture
def cube():
    return define_op("cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2, formula="{0}³")


def test_it_works_eagerly_to_second_order(cube):
    assert (cube(2.0).item(), grad(cube)(2.0).item(), grad(grad(cube))(2.0).item()) == (8, 12, 12)


def test_it_works_in_a_program_and_in_a_recording(cube, place):
    with flow.Program() as program:
        y = cube(flow.input("x", [None, 2]))
    with flow.record() as recording:
        assert_allclose(flow.Executor(place).run(program, {"x": [[1, 2]]}, y), [[[1, 8]]])
    assert y.shape == (None, 2)
    assert recording.events[0].formula == "y = x³"


def test_its_shape_is_found_by_trial_or_given():
    tried = define_op("tried", lambda x, axis: x.argmax(axis))
    told = define_op("told", lambda x: x[:, :1], shape=lambda shape: [shape[0], 1])
    with flow.Program():
        x = flow.input("x", [None, 4, 5])
        assert tried(x, axis=1).spec == ((None, 5), np.int64)
        assert told(flow.input("y", [None, 4])).shape == (None, 1)


def test_broadcasting_is_undone_for_the_student():
    times = define_op("times", np.multiply, lambda g, out, x, y: (g * y, g * x))
    assert check_gradient(times, [[1.0], [2.0]], [3.0, 4.0, 5.0])


def test_it_does_not_replace_an_op_of_the_same_name():
    define_op("add", np.subtract)
    define_op("mine", np.subtract)
    assert (flow.Tensor(1) + 1).item() == 2
    assert "mine" not in OPS


def test_a_kernel_cannot_change_its_input():
    x = flow.Tensor([1.0])
    with refused("vandal", "read-only"):
        define_op("vandal", lambda x: np.negative(x, out=x))(x)
    assert x.item() == 1


@pytest.mark.parametrize(
    ("gradient", "words"),
    [
        (None, "has no gradient"),
        (None, "Give define_op gradient="),
        (lambda g, x: g, "cannot be called"),
        (lambda g, out, x: None, "returned nothing"),
        (lambda g, out, x: (g, g), "returned 2"),
        (lambda g, out, x: ops.sum(g), "shape of its input"),
    ],
)
def test_a_missing_or_misshapen_gradient_is_refused(gradient, words):
    double = define_op("double", lambda x: 2 * x, gradient)
    with refused("double", words):
        grad(lambda x: ops.sum(double(x)))([1.0, 2.0])


def test_a_gradient_may_let_nothing_back():
    assert grad(define_op("wall", np.exp, lambda g, out, x: [None]))(1.0).item() == 0


def test_a_gradient_that_is_no_function_is_refused():
    with refused("double", "must be a function"):
        define_op("double", lambda x: 2 * x, 2)


@pytest.mark.parametrize("kernel", [lambda x: None, lambda x: (x, x)])
def test_a_kernel_must_return_one_array(kernel):
    with refused("mine", "Return one array"):
        define_op("mine", kernel)([1.0])


@pytest.mark.parametrize("formula", ["e^{x}", "{1}", "{", "{0.real}", "{0[a]}"])
def test_a_formula_that_no_view_could_fill_in_is_refused(formula):
    with refused("mine", "cannot be filled in", "{0} for the first input"):
        define_op("mine", np.exp, formula=formula)([1.0])


def test_a_formula_may_name_a_setting():
    scale = define_op("scale", lambda x, by: x * by, formula="{by:g} · {0}")
    with flow.record() as recording:
        scale(flow.Parameter([1.0], name="w"), by=2.0)
    assert recording.events[0].formula.endswith("= 2 · w")


def test_a_kernel_may_use_ops_and_leaves_none_in_the_program():
    with flow.Program() as program:
        y = define_op("mine", lambda x: ops.exp(x) * 2)(flow.input("x", [None]))
    assert [node.op.name for node in program.nodes] == ["mine"]
    assert_allclose(flow.Executor().run(program, {"x": [0.0]}, y), [[2]])


@pytest.mark.parametrize(
    "gradient", [lambda g, out, x: g * np.expm1(x), lambda g, out, x: g if x > 0 else -g]
)
def test_a_gradient_that_needs_numbers_in_a_program_is_told_to_use_ops(gradient):
    with flow.Program(), refused("gradient of mine asks for numbers", "not NumPy"):
        grad(define_op("mine", np.exp, gradient))(flow.input("x", []))


def test_a_gradient_that_multiplies_by_a_condition_is_told_of_where():
    with refused("cannot mix float32 with bool", "where(condition, x, 0)"):
        grad(define_op("ramp", lambda x: x.clip(0), lambda g, out, x: g * (x > 0)))(1.0)


def test_check_gradient_names_no_element_of_a_single_number():
    with refused("input 0 is wrong at 2: the rule gives 1", kind=AssertionError):
        check_gradient(define_op("mine", np.exp, lambda g, out, x: g), 2.0)


def test_check_gradient_accepts_a_right_rule(cube):
    assert check_gradient(cube, [1, -2])
    assert check_gradient(ops.take, np.float32([[1, 2], [3, 4]]), np.array([1, 1]))


@pytest.mark.parametrize(
    "wrong",
    [lambda g, out, x: g * 2 * x, lambda g, out, x: 3 * x**2, lambda g, out, x: g * np.nan],
    ids=["derivative", "chain rule", "nan"],
)
def test_check_gradient_catches_a_wrong_rule(wrong):
    with refused("input 0 is wrong at element", "Fix:", kind=AssertionError):
        check_gradient(define_op("cube", lambda x: x**3, wrong), [1.0, 2.0])
