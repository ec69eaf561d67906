"""What crosses to and from a device? The table of op cases runs on the strict array too."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import ops
from teachflow.core.place import using
from teachflow_kernels.arrays import array_module
from tests.support.places import StrictPlace
from tests.support.strict_arrays import counting, xp

FEED = {"x": np.float32([[1, 2], [3, -4], [0, 1]]), "y": np.float32([[1], [0], [2]])}


def network(optimizer):
    with flow.Program() as program:
        x, y = flow.input("x", [None, 2]), flow.input("y", [None, 1])
        frozen = flow.Parameter([0.5, -0.5], dtype="float32", trainable=False)
        w = flow.Parameter([[0.1], [0.2]])
        loss = ops.mean((ops.tanh(x + frozen) @ w - y) ** 2)
        optimizer(0.1).minimize(loss)
    return program, loss, w


@pytest.mark.parametrize(
    "misuse",
    [
        np.asarray,
        np.exp,
        lambda x: x + np.ones(2),
        lambda x: np.ones(2) * x,
        lambda x: xp.maximum(x, np.ones(2)),
        lambda x: xp.concatenate([x, np.ones(2)]),
    ],
)
def test_the_strict_array_does_not_mix_with_numpy(misuse):
    with pytest.raises(TypeError):
        misuse(xp.ones(2))


def test_the_strict_array_counts_what_crosses():
    with counting() as transfers:
        x = xp.asarray(np.ones(3)) * 2
        assert x.sum() == 6
        x.get()
    assert transfers == {"to_device": 1, "waits": 1, "to_host": 1}


@pytest.mark.parametrize("name", ["SGD", "Momentum", "Adam"])
def test_a_training_step_copies_only_its_feeds_and_fetches(name):
    program, loss, w = network(getattr(flow.optimizers, name))
    executor = flow.Executor(StrictPlace())
    executor.run(program, FEED, [loss])
    with counting() as transfers:
        executor.run(program, FEED, [loss])
    assert transfers == {"to_device": 2, "to_host": 1}
    assert array_module(w.load()) is xp


def test_training_may_move_between_places(place):
    def train(places):
        program, loss, w = network(flow.optimizers.Adam)
        return [flow.Executor(p).run(program, FEED, [loss])[0] for p in places] + [w.numpy().sum()]

    cpu = flow.CPUPlace()
    assert_allclose(train([place, place, cpu, place]), train([cpu] * 4), rtol=1e-5)


def test_eager_training_stays_on_the_device(place):
    with using(place):
        w, optimizer = flow.Parameter([1.0, 2.0]), flow.optimizers.Momentum(0.25)
        optimizer.minimize(ops.sum(w * w))
    assert array_module(w.load()) is place.xp
    assert_allclose(w.numpy(), [0.5, 1.0])
