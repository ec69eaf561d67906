import numpy as np
import pytest

import teachflow as flow
from teachflow.core.errors import UsageError
from teachflow.dialects.paddle import fluid


@pytest.fixture
def weight():
    x = fluid.data("x", [None, 1])
    prediction = fluid.layers.fc(x, 1, param_attr=fluid.initializer.Constant(3))
    fluid.optimizer.SGD(0.125).minimize(fluid.layers.mean(prediction))
    return fluid.default_main_program().global_block().var("fc_0.w_0")


def test_a_parameter_is_a_card_with_its_name_and_present_value(weight):
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    exe.run(feed={"x": np.float32([[1]])})
    card = flow.show(weight)
    assert repr(card) == "fc_0.w_0: [1, 1] float32 · CPUPlace"
    assert ">2.875<" in card.drawing.svg()


def test_a_parameter_with_no_value_points_to_the_startup_program(weight):
    with pytest.raises(UsageError, match="startup program"):
        flow.show(weight)


def test_a_variable_that_keeps_no_value_shows_its_program():
    doubled = fluid.data("x", [None, 1]) * 2
    assert repr(flow.show(doubled)) == "Graph of ops: 1 forward"


def test_the_step_of_an_fc_does_not_list_its_input_as_a_result(weight):
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    with flow.record() as recording:
        exe.run(feed={"x": np.float32([[1], [2]])})
    product = recording.events[0]
    assert product.formula == "fc_0.tmp_0 = x @ fc_0.w_0"
    assert [output.name for output in product.outputs] == ["fc_0.tmp_0"]
