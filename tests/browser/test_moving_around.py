"""The stepper's ways to get about, by mouse and by keyboard, and what a failure leaves behind."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_in_jupyterlab import SETUP, STEP, expect_step

NETWORK = """%load_ext teachflow
import numpy as np, paddle.fluid as fluid
x = fluid.data("x", [None, 4])
hidden = fluid.layers.fc(x, 3, act="tanh", param_attr=fluid.initializer.ConstantInitializer(0.5))
loss = fluid.layers.mean(fluid.layers.fc(hidden, 1))
fluid.optimizer.SGD(0.1).minimize(loss)
executor = fluid.Executor(fluid.CPUPlace())
executor.run(fluid.default_startup_program());"""
RUN_NETWORK = "%%step\nexecutor.run(feed={'x': np.ones((2, 4), 'float32')});"
LOOP = """%%step
with flow.Program() as counting:
    flow.while_loop(lambda i: i < 3, lambda i: [i + 1], [flow.Tensor(0) * 1])
flow.Executor().run(counting);"""


def press(lab, *keys):
    for key in keys:
        lab.page.keyboard.press(key)


def test_phases_search_clicks_and_play(lab):
    lab.create(SETUP, STEP)
    lab.run_all()
    view = lab.output(1)
    view.get_by_role("button", name="backward").click()
    expect_step(view, 5, "seed_gradient")
    expect(view.get_by_role("button", name="backward")).to_have_attribute("aria-current", "true")
    for key, number, name in [("u", 10, "sgd"), ("f", 1, "matmul"), ("b", 5, "seed_gradient")]:
        press(lab, key)
        expect_step(view, number, name)
    expect(lab.page.locator(".jp-CodeCell")).to_have_count(2)  # to JupyterLab, B means a new cell
    expect(view.get_by_role("button", name="Step over")).to_be_hidden()

    press(lab, "/")
    lab.page.keyboard.type("w@grad")
    expect_step(view, 9, "matmul_grad")
    expect(view.locator(".tf-search output")).to_have_text("1 of 2")
    press(lab, "Enter")
    expect_step(view, 10, "sgd")
    press(lab, "Shift+Enter")
    view.get_by_role("searchbox", name="Find a name").fill("no such thing")
    expect(view.locator(".tf-search output")).to_have_text("none found")
    expect_step(view, 9, "matmul_grad")
    press(lab, "Escape", "Home")
    expect_step(view, 1, "matmul")

    view.get_by_role("button", name="loss = ").click()
    expect_step(view, 2, "subtract")
    press(lab, "Enter")
    expect_step(view, 3, "power")
    view.locator(".tf-value.tf-input").first.click()
    expect(view.locator(".tf-op-name")).to_have_text(re.compile("matmul"))

    view.get_by_role("slider").fill("1")
    press(lab, " ")
    expect(view.locator(".tf-position")).not_to_have_text("Step 1 of 10")
    press(lab, "End")  # any move pauses
    expect(view.get_by_role("button", name="Play")).to_be_visible()
    view.get_by_role("slider").fill("8")
    view.get_by_role("button", name="Play").click()
    expect_step(view, 10, "sgd")
    expect(view.get_by_role("button", name="Play")).to_be_visible()


def test_stepping_over_and_out_of_layers_and_loops(lab):
    lab.create(NETWORK, RUN_NETWORK, "import teachflow as flow", LOOP)
    lab.run_all()
    view = lab.output(1)
    expect_step(view, 1, "mul")
    view.get_by_role("button", name="Step out").click()
    expect_step(view, 3, "tanh")
    over = view.get_by_role("button", name="Step over")
    expect(over).to_have_attribute("title", re.compile("layer fc_1"))
    over.click()
    expect_step(view, 5, "elementwise_add")
    press(lab, "Shift+ArrowLeft", "ArrowRight")
    expect_step(view, 4, "mul")

    view = lab.output(3)
    view.get_by_role("searchbox").fill("iteration 1")
    press(lab, "Escape", "Shift+ArrowUp", "Shift+ArrowRight")
    expect(view.locator(".tf-context")).to_have_text("iteration 2")
    expect(view.locator(".tf-op-name")).to_have_text("less")
    press(lab, "Shift+ArrowUp")
    expect(view.locator(".tf-op-name")).to_have_text("while")
    press(lab, "Shift+ArrowLeft")
    expect(view.locator(".tf-context")).to_have_count(0)
    press(lab, "Shift+ArrowRight")
    expect(view.locator(".tf-op-name")).to_have_text("while")


def test_following_a_weight_from_run_to_run(lab):
    lab.create(SETUP, "%%step\ntrain(2);")
    lab.run_all()
    view = lab.output(1)
    view.get_by_role("combobox", name="Follow a weight").select_option(label="w")
    expect(view.locator(".tf-trail b")).to_have_text(["0", "-30", "0.3 (+0.3)"])
    view.get_by_role("button", name="gradient").click()
    expect_step(view, 9, "matmul_grad")
    press(lab, "]")
    expect_step(view, 10, "sgd")
    press(lab, "]")
    expect(view.locator(".tf-trail b")).to_have_text(["0.3", "-25.5", "0.555 (+0.255)"])
    press(lab, "[", "[")
    expect_step(view, 9, "matmul_grad")


def test_every_control_has_a_name_and_fits_a_narrow_window(lab):
    lab.create(NETWORK, RUN_NETWORK)
    lab.run_all()
    view = lab.output(1)
    view.get_by_role("combobox", name="Follow a weight").select_option(label="fc_0.w_0")
    lab.page.set_viewport_size({"width": 800, "height": 900})
    lab.page.wait_for_function("document.querySelector('.tf-stepper').clientWidth < 700")
    frame = view.locator(".tf-stepper").bounding_box()
    for control in view.locator(".tf-bars :is(button, input, select)").all():
        expect(control).to_have_accessible_name(re.compile(r"\w"))
        box = control.bounding_box()
        assert frame["x"] <= box["x"] and box["x"] + box["width"] <= frame["x"] + frame["width"]

    broken_words = """source => [...source.childNodes].flatMap(node =>
        [...(node.data ?? "").matchAll(/\\w+/g)].filter(word => {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return range.getClientRects().length > 1;
        })).map(String)"""
    for width in (800, 1100):
        lab.page.set_viewport_size({"width": width, "height": 900})
        source = view.locator(".tf-lit .tf-source")
        assert source.bounding_box()["height"] > 20 and source.evaluate(broken_words) == []


@pytest.mark.parametrize("opening", ["%%step\nif True:", "with flow.record():"])
def test_a_failure_stays_on_screen_with_its_inputs(lab, opening):
    lab.create(SETUP, f"{opening}\n    rain = flow.Tensor([[1.0, 2.0]])\n    (rain * 3) @ rain")
    lab.run_all()
    view = lab.output(1)
    expect(view).to_contain_text("ShapeError")
    expect_step(view, 2, "matmul")
    expect(view.locator(".tf-phase")).to_have_text("✕ stopped here")
    expect(view.locator(".tf-table-name")).to_have_text(["multiply_0", "rain"])
    view.get_by_role("button", name="Previous step").click()
    expect_step(view, 1, "multiply")
    expect(view.locator(".tf-failed .tf-name")).to_have_text("matmul")


def test_an_interrupt_marks_the_op_that_was_running(lab):
    cell = """%%step
import time
def wait(x):
    while x.size == 3 and x[0] == 2:
        print("waiting", flush=True)
        time.sleep(1)
    return x
flow.define_op("wait", wait)(flow.Tensor([1.0, 2.0, 3.0]) * 2)"""
    lab.create(SETUP, cell)
    lab.run(0)
    lab.start(1)
    view = lab.output(1)
    expect(view).to_contain_text("waiting")
    lab.command("notebook:interrupt-kernel")
    expect_step(view, 2, "wait")
    expect(view.locator(".tf-formula")).to_have_text("KeyboardInterrupt")
    expect(view.locator(".tf-table-name")).to_have_text("multiply_0")
