import numpy as np
import pytest

import teachflow as flow


def test_an_assignment_starts_a_parameter_afresh():
    w = flow.Parameter(2.0)
    with flow.Program() as program:
        w.assign(w * 0.5)
        flow.optimizers.SGD(0.1).minimize(w * w)
    flow.Executor().run(program)
    assert w.item() == pytest.approx(0.8)


def test_a_value_computed_before_the_program_is_refused():
    w = flow.Parameter(2.0)
    tripled = w * 3
    with flow.Program(), pytest.raises(flow.TeachflowError, match="before the Program began"):
        flow.optimizers.SGD(0.1).minimize(tripled * w)


def test_numpy_cannot_silently_lose_a_gradient():
    with pytest.raises(flow.TeachflowError, match="went into NumPy"):
        flow.grad(lambda t: t * np.asarray(t))(1.0)


def test_a_wrong_gradient_is_reported_in_numbers_that_one_can_check():
    cube = flow.define_op("cube", lambda x: x**3, lambda g, out, x: g * 2 * x**2)
    with pytest.raises(flow.TeachflowError, match=r"which is 2: the rule gives 8, .* gives 12\."):
        flow.check_gradient(cube, [0.5, 2.0])


def test_a_number_that_does_not_fit_is_refused():
    with pytest.raises(flow.TeachflowError, match="300 does not fit in uint8"):
        flow.Tensor([44], "uint8") + 300
