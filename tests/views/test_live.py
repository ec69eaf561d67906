from contextlib import nullcontext
from xml.etree import ElementTree

import numpy as np
import pytest

import teachflow as flow
from teachflow.core.watch import attached, observers


def test_a_terminal_gets_a_progress_line(fit, capsys):
    with flow.live() as run:
        losses = fit.train(25)
    assert run.losses == losses
    last = capsys.readouterr().err.split("\r")[-1]
    assert "25 steps" in last and f"loss {losses[-1]:.4g}" in last


def test_watching_ends_with_the_block_even_if_it_fails(fit):
    with pytest.raises(ZeroDivisionError), flow.live() as run:
        fit.train(2)
        raise ZeroDivisionError
    fit.train()
    assert len(run.losses) == 2
    assert "2 steps" in flow.show(run).drawing.svg()


def words(run):
    root = ElementTree.fromstring(flow.show(run).drawing.svg())
    return [element.text for element in root.iterfind(".//{*}text")]


def test_between_measured_steps_no_op_is_watched(fit):
    watched = []
    with flow.live():
        for _ in range(64):
            fit.train()
            watched.append(bool(observers()))
    assert watched[34:63] == [False] * 29


def test_series_come_from_functions_and_from_log(fit, capsys):
    with flow.live({"w": lambda: fit.w}, every=4) as run:
        fit.train(10)
        run.log("accuracy", np.float32([0.5]))
    assert [step for step, _ in run.series["w"]] == [0, 4, 8, 10]
    assert run.series["w"][0][1] == 0 and run.series["w"][-1][1] == fit.w.item()
    assert run.series["accuracy"] == [(10, 0.5)]
    assert "accuracy: 0.5" in words(run) and "accuracy 0.5" in capsys.readouterr().err


def test_a_series_draws_no_random_number_from_the_training_and_adds_no_loss():
    def noise():
        return flow.grad(lambda x: x * flow.ops.normal([]) * np.random.rand())(1.0)

    def weight(watcher):
        flow.seed(0)
        w = flow.Parameter(1.0)
        with watcher:
            for _ in range(5):
                flow.optimizers.SGD(0.1).minimize(w * flow.ops.normal([]) * np.random.rand())
        return w.item()

    run = flow.live({"noise": noise}, every=1)
    assert weight(run) == weight(nullcontext())
    assert len(run.losses) == 5


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda: 1 / 0, "failed. ZeroDivisionError"),
        (lambda: None, "needs one number at a time, but got None"),
        (lambda: np.ones(3), r"but got shape \[3\]"),
        (lambda: "0.5", "but got '0.5'"),
    ],
)
def test_a_series_that_fails_is_named_and_stops_the_step(fit, function, message):
    with pytest.raises(flow.TeachflowError, match=f"^The series 'test' .*{message}"):  # noqa: SIM117
        with flow.live({"test": function}):
            fit.train()
    assert fit.w.item() == 0 and attached.get() == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"series": {"test": 0.5}}, "dict from names to functions"),
        ({"series": len}, "dict from names to functions"),
        ({"series": {3: list}}, "string for a name"),
        ({"series": dict.fromkeys("abcdefghi", list)}, "8 series"),
        ({"every": 0}, "every is 0"),
        ({"earlier": [0.5, 0.2]}, "earlier takes a run"),
        ({"gradients": "yes"}, "gradients is True or False"),
        ({"log_scale": "y"}, "log_scale is True or False"),
        ({"name": 0.1}, "name is a string"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(flow.TeachflowError, match=message):
        flow.live(**options)


def test_earlier_runs_are_drawn_under_their_names_which_stay_text(fit):
    with flow.live(name="<b>$slow$") as slow:
        fit.train(30)
    with flow.live(earlier=[slow], log_scale=False) as run:
        fit.train(5)
    assert {f"<b>$slow$: {slow.losses[-1]:.3g}", f"this run: {run.losses[-1]:.3g}", "30"} <= set(
        words(run)
    )
    assert "log scale" in words(slow) and "log scale" not in words(run)


def descend(rate, steps):
    w = flow.Parameter(1.0)
    for _ in range(steps):
        flow.optimizers.SGD(rate).minimize(w * w)


@pytest.mark.parametrize(
    ("steps", "sentence"),
    [
        (10, "The loss is diverging: it has grown from 1 to 262144. Is the learning rate too"),
        (70, "The loss became inf at step 65. Is the learning rate too high?"),
    ],
)
def test_divergence_gets_a_sentence_in_the_picture_and_the_terminal(capsys, steps, sentence):
    with flow.live() as run:
        descend(1.5, steps)
    assert run.warnings[0].startswith(sentence) and sentence in " ".join(filter(None, words(run)))
    assert capsys.readouterr().err.count(sentence[:22]) == 1


def test_a_model_that_has_arrived_is_not_called_ill():
    w = flow.Parameter(0.0)
    with flow.live() as run:
        for _ in range(9):
            flow.optimizers.SGD(0.1).minimize(w * w)
    assert run.warnings == []


def test_parameters_that_take_turns_all_get_a_gradient():
    a, b = flow.Parameter(1.0), flow.Parameter(2.0)
    with flow.live() as run:
        for step in range(40):
            flow.optimizers.SGD(0.01).minimize((a * b) ** 2, [b] if step % 4 == 3 else [a])
    assert run.warnings == []


def test_an_update_by_hand_with_grad_is_measured():
    w = flow.Parameter([3.0, 4.0], "w")
    with flow.live(gradients=True, updates=True, every=1) as run:
        for _ in range(2):
            w.assign(w - 0.1 * flow.grad(lambda v: flow.ops.sum(v * v))(w))
    assert run.gradients == {"w": [(1, pytest.approx(10)), (2, pytest.approx(8))]}
    assert run.updates["w"][0] == (1, pytest.approx(0.2))


def test_layers_are_measured_on_any_device_and_a_channel_is_one_unit(place):
    with flow.Program() as program:
        filters = flow.Parameter(np.float32([1, 2, 3, -1]).reshape(4, 1, 1, 1), "filters")
        maps = flow.ops.relu(flow.ops.conv2d(flow.input("x", [1, 1, 2, 2]), filters))
        flow.optimizers.SGD(0.01).minimize(flow.ops.sum(maps))
    with flow.live(gradients=True, updates=True, dead_units=True) as run, flow.check_numerics():
        for _ in range(2):
            flow.Executor(place).run(program, {"x": np.float32([[[[1, 0], [0, 0]]]])})
    assert run.dead_units["filters"][0] == (1, 0.25)
    assert run.gradients["filters"][0] == (1, pytest.approx(3**0.5))


def test_the_figure_has_the_colours_of_the_live_picture(fit, tmp_path):
    with flow.live() as before:
        fit.train(3)
    with flow.live({"test loss": lambda: 1.0}, earlier=before, gradients=True) as run:
        fit.train(3)
    colours = {line.get_color() for axes in run.figure().axes for line in axes.lines}
    flow.show(run).save(tmp_path / "run.svg")
    picture = (tmp_path / "run.svg").read_text(encoding="utf-8")
    assert len(colours) == 4
    assert [colour for colour in colours if colour not in picture] == []


def test_the_figure_has_each_panel_and_line(fit, tmp_path):
    with flow.live({"_test loss $": lambda: 1.0}, gradients=True, log_scale=True) as run:
        fit.train(7)
    figure = run.figure()
    losses, gradients = figure.axes
    assert list(losses.lines[0].get_ydata()) == run.losses and losses.get_yscale() == "log"
    assert [text.get_text() for text in losses.get_legend().get_texts()] == ["loss", "_test loss $"]
    assert gradients.lines[0].get_xydata().tolist() == [list(p) for p in run.gradients["w"]]
    figure.savefig(tmp_path / "run.pdf")
