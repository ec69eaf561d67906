import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import ops
from teachflow.training.optimizers import SGD, Adam, Momentum
from tests.support.refusals import refused

START, STEPS = np.array([1.0, -2.0, 0.5]), 5


def loss_of(w):
    return ops.sum(w**4)


def by_sgd(w):
    while True:
        w = w - 0.02 * 4 * w**3
        yield w


def by_momentum(w, nesterov=False):
    velocity = 0
    while True:
        gradient = 4 * w**3
        velocity = 0.8 * velocity + gradient
        w = w - 0.02 * (gradient + 0.8 * velocity if nesterov else velocity)
        yield w


def by_adam(w):
    m = v = 0
    for t in range(1, STEPS + 1):
        gradient = 4 * w**3
        m, v = 0.7 * m + 0.3 * gradient, 0.9 * v + 0.1 * gradient**2
        w = w - 0.02 * (m / (1 - 0.7**t)) / np.sqrt(v / (1 - 0.9**t))
        yield w


RACERS = {
    "sgd": (lambda: SGD(0.02), by_sgd),
    "momentum": (lambda: Momentum(0.02, 0.8), by_momentum),
    "nesterov": (lambda: Momentum(0.02, 0.8, nesterov=True), lambda w: by_momentum(w, True)),
    "adam": (lambda: Adam(0.02, 0.7, 0.9, epsilon=0), by_adam),
}
racers = pytest.mark.parametrize(("make", "by_hand"), RACERS.values(), ids=RACERS)


@racers
def test_eager_steps_match_plain_numpy(make, by_hand):
    w, optimizer = flow.Parameter(START), make()
    for _, expected in zip(range(STEPS), by_hand(START)):
        optimizer.minimize(loss_of(w))
        assert_allclose(w.numpy(), expected)


@racers
def test_steps_in_a_program_match_plain_numpy(make, by_hand, place):
    with flow.Program() as program:
        w = flow.Parameter(START)
        make().minimize(loss_of(w))
    for _, expected in zip(range(STEPS), by_hand(START)):
        assert_allclose(flow.Executor(place).run(program, fetch_list=w)[0], expected)


@pytest.mark.parametrize("optimizer", [SGD, Momentum, Adam])
def test_a_scalar_parameter_stays_a_scalar_with_a_fed_rate(optimizer):
    with flow.Program() as program:
        w = flow.Parameter(1.0)
        optimizer(flow.input("rate", [1])).minimize(w * 1)
    flow.Executor().run(program, {"rate": [0.25]})
    assert w.numpy().shape == ()
    assert_allclose(w.numpy(), 0.75, rtol=1e-4)


def test_all_gradients_are_taken_before_any_parameter_moves():
    a, b = flow.Parameter(2.0), flow.Parameter(3.0)
    SGD(1).minimize(a * b)
    assert (a.item(), b.item()) == (-1, 1)


def test_only_chosen_and_trainable_parameters_move():
    a, b, frozen = flow.Parameter(1.0), flow.Parameter(1.0), flow.Parameter(1.0, trainable=False)
    SGD(1).minimize(a + b + frozen, parameters=[a, frozen])
    assert (a.item(), b.item(), frozen.item()) == (0, 1, 1)


def test_mistakes_are_refused_and_move_nothing():
    w = flow.Parameter([1.0, 2.0])
    stale = ops.sum(w)
    SGD(1).minimize(stale)
    with refused("before the parameters last changed", "again"):
        SGD(1).minimize(stale)
    with refused("one number", "mean"):
        SGD(1).minimize(w * w)
    with refused("no parameter"):
        SGD(1).minimize(flow.Tensor(1.0))
    assert_allclose(w.numpy(), [0, 1])


@pytest.mark.parametrize(
    "make", [lambda: SGD(-1), lambda: SGD("0.1"), lambda: SGD(np.nan), lambda: Adam(beta1=1)]
)
def test_impossible_settings_are_refused(make):
    with refused("must be a number"):
        make()
