"""Which parameters move, and by how much. The weight starts at 2, and the rate is 0.1."""

import gc
import weakref

import numpy as np
import pytest

from teachflow import TeachflowError
from teachflow.dialects.paddle import fluid

layers, dygraph = fluid.layers, fluid.dygraph
TWO = fluid.initializer.Constant(2.0)


def weight():
    return layers.create_parameter([1], "float32", name="w", default_initializer=TWO)


def minimize(loss):
    fluid.optimizer.SGD(0.1).minimize(loss)


def run(fetch="w", program=None, **feed):
    exe = fluid.Executor()
    exe.run(fluid.default_startup_program())
    return exe.run(program, feed, [fetch])[0].tolist()


def test_a_weight_that_is_clipped_first_trains_from_its_new_value():
    w = weight()
    layers.assign(layers.clip(w, -1, 1), w)
    minimize(w * w)
    assert run() == pytest.approx([0.8])


def test_a_second_loss_sees_the_weight_after_the_first_update():
    w = weight()
    for _ in range(2):
        minimize(w * w)
    assert run() == pytest.approx([1.28])


def test_a_branch_trains_what_it_computes_and_refuses_the_rest():
    w, always = weight(), layers.ones([1], "bool")
    layers.cond(always, lambda: minimize(w * w))
    assert run() == pytest.approx([1.6])
    outside = w * 3
    with pytest.raises(TeachflowError, match="outside"):
        layers.cond(always, lambda: minimize(outside * w))


def test_a_clone_is_frozen_and_trained_apart_from_its_original():
    loss = weight() * 3
    frozen, trained = (fluid.default_main_program().clone() for _ in range(2))
    frozen.global_block().var("w").trainable = False
    minimize(trained.global_block().var(loss.name))
    assert run(program=trained) == pytest.approx([1.7])
    assert run() == [2]


def test_a_test_clone_sees_the_weight_before_its_update():
    w = weight()
    minimize(w * w)
    size = layers.reduce_sum(w)
    assert run(size) == pytest.approx([1.6])
    assert run(size, fluid.default_main_program().clone(for_test=True)) == [2]


def test_a_persistable_result_can_stop_the_gradient():
    w = weight()
    tripled = w * 3
    tripled.persistable = tripled.stop_gradient = True
    minimize(tripled + w)
    assert run() == pytest.approx([1.9])


def test_every_largest_element_gets_the_whole_gradient():
    x = fluid.data("x", [3])
    x.stop_gradient = False
    [gradient] = fluid.gradients(layers.reduce_max(x), x)
    assert run(gradient, x=np.float32([2, 1, 2])) == [1, 0, 1]


def test_a_learning_rate_can_be_fed():
    rate = layers.create_global_var([1], 0.1, "float32", persistable=True, name="rate")
    fluid.optimizer.SGD(rate).minimize(weight() * 1)
    assert run(rate=np.float32([0.5])) == [1.5]


def test_the_scope_does_not_share_a_fed_array():
    fed = np.float32([5])
    layers.sums([fluid.data("x", [1])], out=weight())
    run(x=fed)
    fed[0] = 7
    assert np.array(fluid.global_scope().find_var("w").get_tensor()).tolist() == [5]


def test_an_unchecked_input_may_be_fed_with_more_axes():
    out = layers.fc(layers.data("x", [4]), 1, param_attr=TWO)
    assert run(out, x=np.ones((2, 2, 2), "float32")) == [[8], [8]]


def test_a_variable_as_a_truth_value_is_pointed_out():
    with pytest.warns(UserWarning, match="always true"):
        assert weight()


@pytest.mark.parametrize(
    "decide", [lambda c: 1 if c else 2, lambda c: c and 1, lambda c: c or 1, lambda c: not c]
)
def test_python_cannot_decide_on_a_comparison(decide):
    with pytest.raises(TeachflowError, match=r"layers\.cond"):
        decide(weight() < 0)


def test_pythons_while_on_a_variable_is_refused():
    with pytest.raises(TeachflowError, match="never stop"):
        while weight() < 0:
            break


class TestDygraph:
    @pytest.fixture(autouse=True)
    def layer(self):
        with dygraph.guard():
            self.layer = dygraph.Linear(1, 1, param_attr=TWO, bias_attr=False)
            self.x = dygraph.to_variable(np.float32([[1]]))
            yield

    def test_a_layer_in_eval_passes_gradients_once_another_trains(self):
        frozen = dygraph.Linear(1, 1, param_attr=TWO)
        frozen.eval()
        self.layer.train()
        frozen(self.layer(self.x)).backward()
        assert self.layer.weight.gradient() == 2

    def test_going_back_through_a_freed_result_is_refused(self):
        fake = self.layer(self.x)
        (fake * 2).backward()
        with pytest.raises(TeachflowError, match="detach"):
            (fake * 3).backward()

    def test_a_stopped_parameter_stays_stopped(self):
        other = dygraph.Linear(1, 1, bias_attr=False)
        optimizer = fluid.optimizer.SGD(0.1, [self.layer.weight, other.weight])
        for _ in range(3):
            loss = self.layer(self.x) + other(self.x)
            loss.backward()
            optimizer.minimize(loss)
            optimizer.clear_gradients()
            self.layer.weight.stop_gradient = True
        assert self.layer.weight.numpy() == pytest.approx(1.9)

    def test_activations_are_freed_without_the_garbage_collector(self):
        gc.disable()
        try:
            hidden = self.layer(self.x)
            array = weakref.ref(hidden._cell.load())
            layers.mean(layers.square(hidden)).backward()
            del hidden
            assert array() is None
        finally:
            gc.enable()
