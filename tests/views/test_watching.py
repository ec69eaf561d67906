"""Every way of watching, in every dialect and mode."""

from contextlib import ExitStack

import numpy as np
import pytest

import teachflow as flow
from teachflow.core.watch import attached
from tests.views.trainers import B1, RATE, TRAINERS, W1, W2, XS, YS


def live_with_everything(model):
    with flow.live() as earlier:
        pass
    options = {"gradients": True, "updates": True, "dead_units": True, "log_scale": True}
    return flow.live({"test loss": model.test}, earlier=earlier, **options)


WATCHERS = {
    "record": lambda model: flow.record(),
    "live": lambda model: flow.live(),
    "live with everything": live_with_everything,
    "profile": lambda model: flow.profile(),
    "check_numerics": lambda model: flow.check_numerics(),
}


def weights_after_training(dialect, *watchers):
    flow.reset()
    with TRAINERS[dialect]() as model:
        with ExitStack() as stack:
            for watcher in watchers:
                stack.enter_context(WATCHERS[watcher](model))
            model.train(14)
        return [np.asarray(weight).tobytes() for weight in model.weights()]


@pytest.mark.parametrize("dialect", TRAINERS)
def test_watching_changes_no_bit_of_any_weight(dialect):
    unwatched = weights_after_training(dialect)
    assert unwatched[1] != B1.tobytes()
    for watcher in WATCHERS:
        assert weights_after_training(dialect, watcher) == unwatched, watcher
    assert weights_after_training(dialect, *WATCHERS) == unwatched
    assert attached.get() == ()


def by_hand(steps):
    """For each step: the loss, and by layer the gradient's length and the update's share."""
    w1, b1, w2 = (np.float64(weight) for weight in (W1, B1, W2))
    for _ in range(steps):
        hidden = np.maximum(XS @ w1 + b1, 0)
        error = hidden @ w2 - YS
        back = 2 * error / len(XS) @ w2.T * (hidden > 0)
        g1, gb, g2 = XS.T @ back, back.sum(0), hidden.T @ (2 * error / len(XS))
        sizes = np.array([np.linalg.norm([*g1, gb]), np.linalg.norm(g2)])
        weights = [np.linalg.norm([*w1, b1]), np.linalg.norm(w2)]
        yield np.mean(error**2), sizes, RATE * sizes / weights
        w1, b1, w2 = w1 - RATE * g1, b1 - RATE * gb, w2 - RATE * g2


@pytest.mark.parametrize("dialect", TRAINERS)
def test_the_measures_are_those_worked_out_by_hand(dialect):
    losses, sizes, shares = map(np.array, zip(*by_hand(15)))
    with TRAINERS[dialect]() as model, live_with_everything(model) as run:
        model.train(14)
    assert run.losses == pytest.approx(losses[:14], rel=1e-4)
    assert run.series["test loss"] == [
        (done, pytest.approx(losses[done], rel=1e-4)) for done in (0, 1, 3, 6, 10, 14)
    ]
    summed = len(XS) if dialect == "v2" else 1  # v2 differentiates the sum over the batch
    for measured, expected in ((run.gradients, sizes * summed), (run.updates, shares)):
        assert list(measured.values()) == [
            [(step, pytest.approx(layer[step - 1], rel=1e-3)) for step in (1, 2, 4, 7, 11)]
            for layer in expected.T
        ]
    first_layer = next(iter(run.gradients))
    assert run.dead_units == {first_layer: [(step, 0.25) for step in (1, 2, 4, 7, 11)]}
    assert run.warnings == []


@pytest.mark.parametrize("dialect", [name for name in TRAINERS if name != "v2"])
def test_parameters_without_a_gradient_are_named(dialect, capsys):
    with TRAINERS[dialect](cut=True) as model, flow.live() as run:
        model.train(6)
    [sentence] = run.warnings
    names = ("w1 and b1", "fc_1.w and fc_1.b", "first.weight and first.bias")
    assert sentence.partition(" get no gradient")[0] in names
    assert capsys.readouterr().err.count(sentence) == 1
