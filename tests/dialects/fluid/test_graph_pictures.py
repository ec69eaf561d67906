import re

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects.paddle import fluid


@pytest.fixture
def network():
    prediction = fluid.layers.fc(fluid.data("x", [None, 1]), 1)
    fluid.optimizer.SGD(0.125).minimize(fluid.layers.mean(prediction))


def test_the_startup_program_draws_parameters_as_parameters(network):
    picture = flow.show(fluid.default_startup_program()).drawing.svg()
    drawn = re.findall(r'"tf-value tf-parameter"[^>]*><title>([^:]+)', picture)
    assert drawn == ["fc_0.w_0", "fc_0.b_0"]


def test_the_startup_program_shows_the_learning_rate_as_it_was_typed():
    fluid.optimizer.SGD(0.01).minimize(
        fluid.layers.mean(fluid.layers.fc(fluid.data("x", [1, 1]), 1))
    )
    assert ">= 0.01<" in flow.show(fluid.default_startup_program()).drawing.svg()


def test_the_backward_pass_shows_the_1_that_it_starts_from(network):
    assert ">= 1<" in flow.show(fluid.default_main_program()).drawing.svg()


def test_a_loop_shows_its_numbers_and_its_way_back():
    limit, area = fluid.data("limit", [1], "int64"), fluid.layers.fill_constant([1], "int64", 3)
    fluid.layers.while_loop(lambda area: area < limit, lambda area: [area * 2], [area])
    picture = flow.show(fluid.default_main_program()).drawing.svg()
    assert all(words in picture for words in (">= 3<", ">□ × 2<", "repeat, if tmp_0 is true"))


def test_a_step_that_checks_its_inputs_can_be_stepped_through():
    chances = fluid.layers.softmax(fluid.data("x", [None, 2]))
    fluid.layers.cross_entropy(chances, fluid.data("label", [None, 1], "int64"))
    with flow.record() as recording:
        fluid.Executor().run(feed={"x": np.float32([[1, 2]]), "label": np.int64([[1]])})
    assert repr(flow.show(recording)) == "Stepper: 2 forward."


def test_a_gradient_reads_the_very_input_that_is_drawn(network):
    picture = flow.show(fluid.default_main_program()).drawing.svg()
    [x] = re.findall(r'"tf-value tf-input" data-value="(\d+)"', picture)
    [reads] = re.findall(r'data-reads="([\d ]+)"[^>]*><title>mul_grad', picture)
    assert x in reads.split()
