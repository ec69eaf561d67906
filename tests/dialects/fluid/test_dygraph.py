import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects.paddle import fluid

dygraph, layers = fluid.dygraph, fluid.layers
X = np.random.default_rng(0).normal(size=(8, 3)).astype("float32")


@pytest.fixture(autouse=True)
def dygraph_mode():
    with dygraph.guard():
        yield


def train(model, optimizer, steps):
    for _ in range(steps):
        loss = layers.mean(layers.square(model(dygraph.to_variable(X)) - 1))
        loss.backward()
        optimizer.minimize(loss)
        model.clear_gradients()


def numbers(owner):
    return {key: value.numpy() for key, value in owner.state_dict().items()}


def test_eval_turns_off_dropout_statistics_and_gradients():
    model = dygraph.Sequential(dygraph.BatchNorm(3), dygraph.Dropout(0.5))
    model.eval()
    out = model(dygraph.to_variable(X))
    assert out.numpy() == pytest.approx(X / 2, abs=1e-4)
    assert out.stop_gradient
    assert not model[0]._mean.numpy().any()
    model.train()
    assert (model(dygraph.to_variable(X)).numpy() == 0).any()
    assert model[0]._mean.numpy() == pytest.approx(0.1 * X.mean(axis=0), abs=1e-6)


def test_resuming_from_both_state_dicts_equals_going_on():
    def fresh():
        with fluid.unique_name.guard():
            model = dygraph.Linear(3, 1)
        return model, fluid.optimizer.Adam(0.1, parameter_list=model.parameters())

    model, optimizer = fresh()
    train(model, optimizer, 2)
    saved = numbers(model), numbers(optimizer)
    train(model, optimizer, 2)
    with dygraph.guard():
        resumed, its_optimizer = fresh()
        resumed.set_dict(saved[0])
        its_optimizer.set_dict(saved[1])
        train(resumed, its_optimizer, 2)
    assert resumed.weight.numpy().tolist() == model.weight.numpy().tolist()


def test_a_dict_that_does_not_fit_changes_nothing():
    model = dygraph.Linear(3, 1)
    before = model.weight.numpy()
    with pytest.raises(flow.TeachflowError, match=r"float32\[2\]"):
        model.set_dict({"weight": before + 1, "bias": np.zeros(2, "float32")})
    assert model.weight.numpy().tolist() == before.tolist()


def test_an_embedding_learns_only_the_rows_that_it_looked_up():
    table = dygraph.Embedding([4, 2])
    layers.reduce_sum(table(dygraph.to_variable(np.array([1, 1, 3])))).backward()
    assert table.weight.gradient()[:, 0].tolist() == [0, 2, 0, 1]


def test_detach_and_no_grad_stop_the_gradient():
    x = dygraph.to_variable(X)
    x.stop_gradient = False
    with dygraph.no_grad():
        untracked = x * 5
    layers.reduce_sum(x * x.detach() + untracked).backward()
    assert x.gradient().tolist() == X.tolist()


def test_each_backward_gives_live_one_loss():
    model = dygraph.Linear(3, 1)
    with flow.live() as run:
        train(model, fluid.optimizer.SGD(0.1, model.parameters()), 3)
    assert len(run.losses) == 3
    assert run.losses == sorted(run.losses, reverse=True)


def test_forgetting_to_set_the_layer_up_is_named():
    class Forgetful(dygraph.Layer):
        def __init__(self):
            self.head = dygraph.Linear(3, 1)

    with pytest.raises(flow.TeachflowError, match=r"super\(\).__init__"):
        Forgetful()(dygraph.to_variable(X))
