"""The playground in a real JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import NOTEBOOK

MODEL = """\
%load_ext teachflow
import numpy as np
import teachflow as flow
from teachflow import ops

flow.seed(0)
x = np.random.uniform(-1, 1, (200, 2)).astype("float32")
y = ((x**2).sum(axis=1, keepdims=True) < 0.5).astype("float32")
W, b = flow.Parameter(ops.normal([2, 6]).numpy(), "W"), flow.Parameter([0.0] * 6, "b")
V, c = flow.Parameter(ops.normal([6, 1]).numpy(), "V"), flow.Parameter([0.0], "c")
optimizer, taken, fail_at = flow.optimizers.Adam(0.03), [], None

def predict(x):
    return ops.sigmoid(ops.tanh(x @ W + b) @ V + c)

def step():
    rows = np.random.permutation(200)[:32]
    loss = ops.mean((predict(x[rows]) - y[rows]) ** 2)
    if len(taken) == fail_at:
        raise ValueError("<b>out of data</b>")
    optimizer.minimize(loss)
    taken.append(optimizer.learning_rate)
"""
PLAY = "play = flow.playground(step, predict, x, y)\nplay"
COMPARE = """\
played, count = W.numpy().tobytes(), len(play.losses)
play.reset()
for _ in range(count):
    step()
print("identical:", played == W.numpy().tobytes())
"""
IN_A_GUARD = """\
%load_ext teachflow
import numpy as np
import paddle.fluid as fluid
import teachflow as flow

def step():
    loss = layer(fluid.dygraph.to_variable(np.ones((1, 1), "float32")))
    loss.backward()
    optimizer.minimize(loss)

with fluid.dygraph.guard():
    layer = fluid.Linear(1, 1)
    optimizer = fluid.optimizer.SGD(0.5, parameter_list=layer.parameters())
    play = flow.playground(step)
play
"""


LOG_OF_A_NEGATIVE = """\
import teachflow as flow
w, optimizer = flow.Parameter(1.0, "w"), flow.optimizers.SGD(0.3)

def step():
    loss = flow.ops.log(w)
    optimizer.minimize(loss)

flow.playground(step)
"""


def press(view, name):
    view.get_by_role("button", name=name).click()


def steps_when(view, state):
    status = view.get_by_text(re.compile(f"^{state} at step"))
    expect(status).to_be_visible()
    return int(status.inner_text().split()[-1].replace(",", ""))


@pytest.mark.everywhere
def test_play_pause_step_reset_and_the_stepper(lab):
    lab.create(MODEL, PLAY, "print(6 * 7)", "print(len(taken), sorted(set(taken)))", COMPARE)
    lab.run(0)
    lab.run(1)
    view = lab.output(1)
    boundary = view.locator(".tf-boundary").first
    assert steps_when(view, "Ready") == 0
    first, rate = boundary.get_attribute("d"), view.get_by_label("Learning rate")
    expect(rate).to_have_value("")

    press(view, "Play")
    expect(boundary).not_to_have_attribute("d", first)
    lab.run(2)
    expect(lab.output(2)).to_contain_text("42")
    expect(view).to_contain_text("Playing at step")
    press(view, "Pause")
    paused = steps_when(view, "Paused")
    expect(rate).to_have_value("0.03")
    lab.run(3)
    expect(lab.output(3)).to_contain_text(f"{paused} [0.03]")

    press(view, "Reset")
    assert steps_when(view, "Ready") == 0
    expect(boundary).to_have_attribute("d", first)
    rate.select_option("0.1")
    view.get_by_role("button", name="Step").press("Enter")
    assert steps_when(view, "Paused") == 1
    lab.run(3)
    expect(lab.output(3)).to_contain_text(f"{paused + 1} [0.03, 0.1]")

    view.get_by_label("Open the next step in the stepper").check()
    position = view.locator(".tf-stepper .tf-position")
    expect(position).to_contain_text(re.compile(r"\b1\D+\d+"))
    view.locator(".tf-stepper input[type=range]").press("ArrowRight")
    expect(position).to_contain_text(re.compile(r"\b2\D+\d+"))
    press(view.locator(".tf-buttons"), "Play")
    expect(position).to_have_count(0)
    press(view, "Pause")
    assert steps_when(view, "Paused") > 1
    lab.run(4)
    expect(lab.output(4)).to_contain_text("identical: True")


def test_a_rate_chosen_before_the_first_step_in_a_guard_that_has_closed(lab):
    lab.create(IN_A_GUARD, "print(layer.bias.numpy())")
    lab.run(0)
    view = lab.output(0)
    view.get_by_label("Learning rate").select_option("3")
    press(view, "Step")
    assert steps_when(view, "Paused") == 1
    lab.run(1)
    expect(lab.output(1)).to_contain_text("[-3.]")


def test_an_error_stops_it_and_nothing_is_clipped_in_a_narrow_window(lab):
    lab.page.set_viewport_size({"width": 800, "height": 900})
    lab.create(MODEL + "fail_at = 25", PLAY)
    lab.run_all()
    view = lab.output(1)
    press(view, "Play")
    assert steps_when(view, "Stopped") == 25
    expect(view.get_by_role("alert")).to_contain_text("ValueError: <b>out of data</b>")
    expect(view.get_by_role("alert")).to_contain_text("line 20")
    overhang = """frame => Math.max(
        ...[...frame.querySelectorAll("button, select, label, pre, .tf-picture")]
            .map(part => part.getBoundingClientRect().right)
    ) - frame.getBoundingClientRect().right"""
    assert view.locator(".tf-playground").evaluate(overhang) <= 0
    press(view, "Reset")
    expect(view.get_by_role("alert")).to_have_count(0)


def test_a_nan_is_put_down_to_its_op_and_line(lab):
    lab.create(LOG_OF_A_NEGATIVE)
    lab.run_all()
    view = lab.output(0)
    press(view, "Play")
    assert steps_when(view, "Stopped") == 4
    alert = view.get_by_role("alert")
    expect(alert).to_contain_text("log made NaN")
    expect(alert).to_contain_text(re.compile(r"line 5: +loss = flow.ops.log\(w\)"))
    assert "learning rate" not in view.inner_text()

    lab.open(lab.save())
    expect(lab.output(0).get_by_text("log made NaN")).to_be_visible()


@pytest.mark.parametrize("paused", [True, False])
def test_a_reopened_notebook_shows_the_last_picture_and_how_to_play_again(lab, paused):
    lab.create(MODEL, PLAY)
    lab.run_all()
    view = lab.output(1)
    twin = view.locator(".tf-saved")
    press(view, "Play")
    expect(twin).to_contain_text(re.compile("at step [1-9]"))
    expect(twin).to_be_hidden()
    if paused:
        press(view, "Pause")
        expect(twin).to_contain_text(f"at step {steps_when(view, 'Paused'):,}.")
    last = view.locator(".tf-playground .tf-boundary").first.get_attribute("d")
    saved = lab.save()

    lab.open(saved)
    steps = re.search(r"at step ([1-9][\d,]*)\.", twin.text_content())[1]
    expect(twin.get_by_text(re.compile(f"^{steps} steps?$"))).to_be_visible()
    expect(twin.get_by_text("run the notebook down to this cell")).to_be_visible()
    expect(view.get_by_text("model not found")).to_have_count(1)  # JupyterLab has given up
    expect(view.get_by_text("model not found")).to_be_hidden()
    if paused:
        expect(twin.locator(".tf-boundary").first).to_have_attribute("d", last)

    saved.cells[0].source += "# Changed by a stranger, so no longer trusted."
    lab.open(saved)
    expect(view.locator("img")).to_be_visible()
    assert f">{steps} step" in view.locator("img").evaluate("img => atob(img.src.split(',')[1])")
    assert view.inner_text().strip().startswith(f"The playground at step {steps}. If its buttons")

    lab.run_all()
    assert steps_when(view, "Ready") == 0


def test_after_a_restart_it_says_why_the_buttons_do_nothing(lab):
    lab.create(MODEL, PLAY)
    lab.run_all()
    steps_when(lab.output(1), "Ready")
    lab.page.evaluate(f"{NOTEBOOK}.sessionContext.restartKernel()")
    expect(lab.output(1).locator(".tf-playground")).to_have_class(re.compile("disconnected"))
    marks = (
        lab.output(1)
        .locator(".jupyter-widgets-disconnected")
        .evaluate_all("parts => parts.map(part => getComputedStyle(part, '::before').content)")
    )
    [sentence] = [mark for mark in marks if mark != "none"]
    assert "The kernel has restarted" in sentence
