"""The playground without a browser: what it trains, what it draws, and what it refuses."""

import asyncio
import re
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects.paddle import fluid
from tests.views.playground_models import MODELS, X, Y, core_eager, fluid_dygraph, fluid_program

each_model = pytest.mark.parametrize("model", MODELS)


@pytest.fixture(autouse=True)
def leave_no_mode_on():
    yield
    flow.reset()


def bits(weights):
    return [np.asarray(weight).tobytes() for weight in weights()]


def plain_loop(model, rate, steps):
    flow.reset()
    step, _, weights = model(rate)
    with flow.live() as run:
        for _ in range(steps):
            step()
    trained = bits(weights)
    flow.reset()
    return trained, run.losses


@each_model
def test_it_trains_as_a_plain_loop_does_whatever_is_looked_at(model):
    expected, losses = plain_loop(model, 0.01, 6)
    step, predict, weights = model(0.01)
    play = flow.playground(step, predict, X, Y)
    for _ in range(2):
        play.next_step()
        play.step(2)
        flow.show(play)
        assert {event.phase for event in play.next_step().events} >= {"backward", "update"}
        play.step(4)
        assert bits(weights) == expected
        assert play.losses == losses
        play.reset()


@each_model
def test_the_rate_control_equals_building_the_model_with_that_rate(model):
    expected, _ = plain_loop(model, 0.003, 4)
    step, _, weights = model(0.01)
    first = bits(weights)
    play = flow.playground(step)
    play.step(3)
    assert play.learning_rate == 0.01
    play.learning_rate = 0.003
    play.reset()
    assert (bits(weights), play.losses) == (first, [])
    play.step(4)
    assert bits(weights) == expected


@each_model
def test_the_rate_changes_in_the_middle_of_a_run(model):
    def after(rate):
        flow.reset()
        step, _, weights = model(0.01)
        play = flow.playground(step)
        play.step(2)
        play.learning_rate = rate
        play.step()
        return bits(weights)

    assert after(0.01) == plain_loop(model, 0.01, 3)[0] != after(0.02)


def test_the_stepper_shows_the_step_that_comes_next():
    step, _, weights = core_eager(0.1)
    play = flow.playground(step)
    play.step(3)
    update = play.next_step().events[-1]
    play.step()
    assert np.array_equal(update.outputs[0].value, weights()[0])


def test_step_is_called_only_when_asked_and_reset_leaves_the_users_objects_alone():
    w, optimizer, calls = flow.Parameter(0.0), flow.optimizers.SGD(0.25), []
    batches = iter(range(9))

    def step():
        calls.append(next(batches))
        optimizer.minimize((w - 4) ** 2)

    play = flow.playground(step, lambda x: x[:, 0] * w, X, Y, learning_rate=0.1)
    play._ipython_display_()
    play.learning_rate = 0.25
    assert calls == []
    play.step(2)
    play._pressed("stepper", True)
    play.step()  # which closes the stepper, and does not record another
    play.reset()
    assert (calls, w.item()) == ([0, 1, 2, 3], 0)


def test_reset_leaves_a_newer_model_of_the_same_name_alone():
    model = SimpleNamespace(w=flow.Parameter(0.0, "w"))
    play = flow.playground(lambda: flow.optimizers.SGD(0.25).minimize((model.w - 4) ** 2))
    play.step()
    old, model.w = model.w, flow.Parameter(7.0, "w")
    play.reset()
    assert (old.item(), model.w.item()) == (0, 7)


@pytest.mark.parametrize("same_scope", [False, True])
def test_reset_leaves_a_newer_fluid_model_alone(same_scope):
    play = flow.playground(fluid_program(0.01)[0])
    play.step(2)
    if not same_scope:
        flow.reset()
    with fluid.program_guard(fluid.Program(), fluid.Program()), fluid.unique_name.guard():
        step, _, weights = fluid_program(0.01)
        step()
    trained = bits(weights)
    play.reset()
    assert bits(weights) == trained


def test_reset_rewinds_numpys_numbers_only_if_the_step_drew_some():
    w = flow.Parameter(0.0)
    play = flow.playground(lambda: flow.optimizers.SGD(0.25).minimize((w - 4) ** 2))
    play.step()
    first = np.random.rand()
    play.reset()
    assert np.random.rand() != first


def test_a_step_in_plain_numpy_returns_its_loss_and_the_panel_says_what_reset_cannot_do():
    w = np.array([3.0])

    def step(rate):
        w[:] -= rate * 2 * w
        return w**2

    play = flow.playground(step, learning_rate=0.25)
    play.step(2)
    assert play.losses == [1.5**2, 0.75**2]
    assert "Reset cannot undo it" in play._hint()


@each_model
def test_a_rate_that_is_set_before_the_first_step_is_used_in_it(model):
    expected, _ = plain_loop(model, 0.003, 2)
    step, _, weights = model(0.01)
    play = flow.playground(step, learning_rate=0.003)
    shown = [event.outputs for event in play.next_step().events if event.phase == "update"]
    play.step(2)
    assert (bits(weights), play.learning_rate, play._hint()) == (expected, 0.003, "")
    assert shown


@each_model
def test_a_rate_that_only_the_stepper_used_does_not_reach_the_optimizer(model):
    expected, _ = plain_loop(model, 0.01, 2)
    step, _, weights = model(0.01)
    flow.playground(step, learning_rate=0.5).next_step()
    step(), step()
    assert bits(weights) == expected


def test_the_control_shows_no_number_until_a_step_and_then_the_optimizers_own():
    w, optimizer = flow.Parameter(1.0), flow.optimizers.SGD(0.125)
    play = flow.playground(lambda: optimizer.minimize(w * w))
    play.next_step()
    assert play.learning_rate is None
    play.step()
    assert play.learning_rate == 0.125
    play.learning_rate = 0.25
    assert optimizer.learning_rate == 0.25
    optimizer.learning_rate = 0.5
    play.reset()
    assert play.learning_rate == optimizer.learning_rate == 0.5


def test_reset_undoes_a_decay_that_the_step_writes():
    w, optimizer = flow.Parameter(1.0), flow.optimizers.SGD(0.5)

    def step():
        optimizer.minimize(w * w)
        optimizer.learning_rate /= 2

    play = flow.playground(step)
    play.step(2)
    assert play.learning_rate == 0.125
    play.reset()
    assert play.learning_rate == 0.5
    play.step()
    play.learning_rate = 0.1
    play.reset()
    assert play.learning_rate == 0.1


def test_an_optimizer_that_is_made_in_the_step_gets_the_rate_too():
    w = flow.Parameter(8.0)
    play = flow.playground(lambda: flow.optimizers.SGD(1.0).minimize(w + 0))
    play.step()
    play.learning_rate = 2
    play.step(2)
    assert w.item() == 3


def test_it_steps_in_the_mode_that_it_was_made_in_from_any_thread():
    with fluid.dygraph.guard():
        step, predict, _ = fluid_dygraph(0.01)
        fluid.disable_dygraph()
        play = flow.playground(step, predict, X, Y)
    click = threading.Thread(target=play.step)
    click.start(), click.join()
    with flow.Program() as unrelated, flow.live() as run:
        play.step()
    assert (len(play.losses), run.losses, unrelated.nodes) == (2, play.losses[1:], [])


def test_a_step_with_no_loss_is_refused():
    with pytest.raises(flow.TeachflowError, match="no backward pass"):
        flow.playground(lambda: None).step()


def test_the_curves_of_the_last_three_rates_stay_after_a_reset():
    play = flow.playground(core_eager(0.1)[0])
    for rate in (0.1, 0.2, 0.3, 0.4, 0.5):
        play.reset()
        play.learning_rate = rate
        play.step(3)
    play.learning_rate = 0.05
    play.step()
    labels = set(re.findall(r">(rate [^<]+):", flow.show(play).drawing.svg()))
    assert labels == {"rate 0.2", "rate 0.3", "rate 0.4", "rate 0.5 → 0.05"}


def scheduled():
    loss = fluid.layers.mean(fluid.layers.fc(fluid.data("x", [None, 2]), 1))
    fluid.optimizer.SGD(fluid.layers.exponential_decay(0.1, 10, 0.5)).minimize(loss)
    fluid.Executor().run(fluid.default_startup_program())
    return lambda: fluid.Executor().run(feed={"x": X})


def two_rates():
    a, b = (ms.Parameter(ms.Tensor([1.0]), name) for name in "ab")
    optimizer = ms.nn.SGD([{"params": [a], "lr": 0.5}, {"params": [b]}])
    return lambda: optimizer((a, b)) and 1.0


@pytest.mark.parametrize("make", [scheduled, two_rates, lambda: lambda: 1.0])
def test_a_control_that_would_do_nothing_is_not_offered(make):
    step = make()
    play = flow.playground(step)
    play.step()
    assert play.learning_rate is None
    with pytest.raises(flow.TeachflowError, match=r"def step\(learning_rate\)"):
        play.learning_rate = 0.3
    early = flow.playground(step, learning_rate=0.3)
    with pytest.raises(flow.TeachflowError, match="one fixed rate"):
        early.step()
    early.step()


def picture(predict, x, y):
    return flow.show(flow.playground(lambda: 1.0, predict, x, y)).drawing.svg()


CORNERS = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]], "float32")


@pytest.mark.parametrize(
    ("predict", "y", "words"),
    [
        (lambda p: p[:, 0] > 0, [0, 1, 0, 1], "4 of 4 right"),
        (lambda p: p[:, 0] > 0, [0, 1, 1, 1], "3 of 4 right"),
        (lambda p: 0.1 * p[:, 1], [-1, -1, 1, 1], "4 of 4 right"),
        (lambda p: p @ CORNERS.T, [0, 1, 2, 0], "3 of 4 right"),
        (lambda p: p @ CORNERS.T, np.eye(4), "4 of 4 right"),
        (lambda p: p[:, 0], [1.0, 2.5, 3.0, 5.0], "prediction = 3<"),
        (lambda p: p[:, 0] * np.nan, [0, 1, 0, 1], "not finite"),
        (lambda p: np.zeros((len(p), 9)), [0, 1, 0, 1], "At most 8 classes"),
    ],
)
def test_two_features_give_a_boundary(predict, y, words):
    assert words in picture(predict, CORNERS, y)


def test_the_boundary_is_where_the_prediction_is_halfway():
    svg = picture(lambda p: p[:, 0], CORNERS, [0, 1, 0, 1])
    edge = re.search(r'd="M([^"]+)" class="tf-ring tf-boundary"', svg)[1]
    across = [float(point.split(",")[0]) for point in edge.split()]
    assert across == pytest.approx([np.interp(0.5, [-1.16, 1.16], [46, 302])] * 60, abs=0.1)


def test_one_feature_gives_a_curve_and_says_when_it_is_off_the_picture():
    x = np.arange(600.0)
    assert "500 points drawn" in picture(lambda p: 2 * p, x, 2 * x)
    assert "outside the plot" not in picture(lambda p: 2 * p, x, 2 * x)
    assert "outside the plot" in picture(lambda p: p + 1e6, x, 2 * x)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([None], "no brackets after step"),
        ([lambda x, y: 1], r"lambda: step\(x, y\)"),
        ([lambda: 1, abs], "also needs x and y"),
        ([lambda: 1, X, X, Y], "must be a function"),
        ([lambda: 1, abs, np.ones((5, 3)), np.ones(5)], "one or two features"),
        ([lambda: 1, abs, X, Y[:5]], "24 rows"),
        ([lambda: 1, abs, X * np.nan, Y], "NaN"),
        ([lambda: 1, lambda p: None, X, Y], "return"),
        ([lambda: 1, lambda p: Y, X, Y], "each row of its argument"),
        ([lambda: 1, abs, X, Y + 5], "class numbers"),
    ],
)
def test_what_cannot_work_is_refused_at_once(arguments, words):
    with pytest.raises(flow.TeachflowError, match=words):
        flow.playground(*arguments)


def test_only_one_plays_and_a_loss_that_overflows_stops_it():
    def runaway():
        w, optimizer = flow.Parameter(1.0), flow.optimizers.SGD(1e6)
        return flow.playground(lambda: optimizer.minimize(ops.square(w)))

    async def session():
        old = runaway()
        old.play()
        new = runaway()
        new.play()
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
        return old.losses, np.isfinite(new.losses).tolist()

    assert asyncio.run(session()) == ([], [True] * 4 + [False])
    with pytest.raises(flow.TeachflowError, match="needs a notebook"):
        runaway().play()
