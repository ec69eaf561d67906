"""What the playground says when the loss is no longer finite."""

import weakref

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from tests.views.playground_models import MODELS


@pytest.fixture(autouse=True)
def leave_no_mode_on():
    yield
    flow.reset()


def trouble(step, **options):
    play = flow.playground(step, **options)
    while np.isfinite(play.losses).all():
        assert len(play.losses) < 60
        play.step()
    return play._training.trouble


def eagerly(loss, w, optimizer):
    return lambda: optimizer.minimize(loss(w))


def jitted(loss, w, optimizer):
    return flow.jit(eagerly(loss, w, optimizer))


def in_a_program(loss, w, optimizer):
    with flow.Program() as program:
        optimizer.minimize(loss(w))
    return lambda: flow.Executor().run(program)


def log_of_a_negative(w):
    return ops.sum(ops.log(w))


def slope_of_a_root(w):
    return ops.sum(ops.sqrt(w * w - 1) + w)


def after_a_harmless_nan(w):
    unused = ops.sqrt(-w)
    return ops.sum(ops.where(w > -100, ops.log(w), ops.stop_gradient(unused)))


def missing_data(w):
    return ops.sum(w * flow.Tensor([np.nan], name="ages"))


@pytest.mark.parametrize("way", [eagerly, jitted, in_a_program])
@pytest.mark.parametrize(
    ("loss", "words", "line"),
    [
        (log_of_a_negative, "at step 4. In step 4, log made NaN", "ops.log(w)"),
        (slope_of_a_root, "at step 2. In step 1, sqrt_grad", "ops.sqrt(w * w - 1)"),
        (after_a_harmless_nan, "at step 4. In step 4, log made NaN", "ops.log(w)"),
        (missing_data, "was already NaN when multiply read it", "w * flow.Tensor"),
    ],
)
def test_it_names_the_op_and_the_line_and_not_the_rate(way, loss, words, line):
    said = trouble(way(loss, flow.Parameter([1.0], "w"), flow.optimizers.SGD(0.3)))
    assert words in said
    assert line in said
    assert "learning rate" not in said


@pytest.mark.parametrize("model", [m for m in MODELS if "tensorflow" in m.__name__] + MODELS[1:2])
def test_it_blames_the_rate_when_the_numbers_blow_up(model):
    assert "Lower the learning rate" in trouble(model(1000.0)[0])


def test_a_weight_that_was_nan_from_the_start_is_named():
    step = eagerly(ops.sum, flow.Parameter([np.nan], "w"), flow.optimizers.SGD(0.3))
    assert "weight w was already NaN" in trouble(step)


def test_a_nan_from_numpy_is_put_down_to_no_op():
    assert "No op made it" in trouble(lambda: np.nan)


def test_the_first_cause_stays_until_reset_and_no_step_is_repeated():
    w, optimizer, calls = flow.Parameter([1.0]), flow.optimizers.SGD(0.3), []
    play = flow.playground(lambda: calls.append(optimizer.minimize(ops.sum(ops.sqrt(w)))))
    play.step(20)
    first = np.isnan(play.losses).argmax() + 1
    assert f"In step {first}, sqrt made NaN" in play._training.trouble
    play.reset()
    assert (len(calls), play._training.trouble) == (20, "")


def test_a_step_of_many_batches_does_not_hold_every_nan():
    w, optimizer, results, alive = flow.Parameter([-1.0, -1.0]), flow.optimizers.SGD(0.3), [], []

    def epoch():
        for _ in range(20):
            logs = ops.log(w)
            results.append(weakref.ref(logs.array))
            optimizer.minimize(ops.sum(logs))
        alive.append(sum(result() is not None for result in results))

    assert "In step 1, log made NaN" in trouble(epoch)
    assert alive == [1]
