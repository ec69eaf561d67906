"""The student's own names in the stepper, and the cell of a weight that is being followed."""

import numpy as np
import pytest
from playwright.sync_api import expect

import teachflow as flow
from tests.browser.test_in_jupyterlab import expect_step

CELL = """%%step
x, w = flow.Tensor([[1.0, 2.0]]), flow.Parameter([[1.0, 0.0], [0.0, 1.0]])
hidden = flow.ops.relu(x @ w)
hidden = hidden * 2
loss = flow.ops.mean(hidden)
flow.optimizers.SGD(0.1).minimize(loss)"""


def test_a_value_is_found_by_its_variable(lab):
    lab.create("%load_ext teachflow\nimport teachflow as flow", CELL)
    lab.run_all()
    view = lab.output(1)
    view.get_by_role("searchbox").fill("loss")
    expect_step(view, 4, "mean")
    expect(view.locator(".tf-table-name")).to_have_text(["hidden₂", "loss"])
    expect(view.locator(".tf-canvas")).to_contain_text("loss@GRAD")
    view.get_by_role("searchbox").fill("hidden")
    expect(view.locator(".tf-search output")).to_contain_text("of 4")


def follow(page, tmp_path, loss, label):
    with flow.record() as recording:
        flow.optimizers.SGD(1.0).minimize(loss())
    recording.save(tmp_path / "steps.html")
    page.goto((tmp_path / "steps.html").as_uri())
    page.get_by_role("combobox", name="Follow a weight").select_option(label=label)


def test_namesakes_are_both_followed(page, tmp_path):
    a, b = flow.Parameter(2.0, name="w"), flow.Parameter(5.0, name="w")
    follow(page, tmp_path, lambda: a * b, "w (1 of 2)")
    expect(page.locator(".tf-trail b")).to_have_text(["2", "5", "-3 (-5)"])
    expect(page.locator(".tf-followed")).to_have_text("2")
    page.get_by_role("combobox", name="Follow a weight").select_option(label="w (2 of 2)")
    expect(page.locator(".tf-trail b")).to_have_text(["5", "2", "3 (-2)"])
    expect(page.locator(".tf-followed")).to_have_text("5")


@pytest.mark.parametrize(("side", "frames"), [(8, 0), (12, 1)])  # as numbers, and as a picture
def test_the_followed_cell_shows_wherever_it_lies(page, tmp_path, side, frames):
    slopes = np.zeros((side, side), "float32")
    slopes[7, 6], slopes[0, 1] = 9, 4
    w = flow.Parameter(np.ones_like(slopes), name="w")
    follow(page, tmp_path, lambda: flow.ops.sum(w * slopes), "w")
    expect(page.locator(".tf-outside")).to_have_text("[7, 6]1")
    expect(page.locator(".tf-followed-spot")).to_have_count(frames)
    page.get_by_role("button", name="updated").click()
    expect(page.locator(".tf-followed")).to_have_text(["1", "-8 (-9)", "9"])
    page.get_by_role("combobox", name="Cell of the weight").select_option(label="[0, 1]")
    expect(page.locator(".tf-numbers .tf-followed")).to_have_text(["1", "-3", "4"])
    expect(page.locator(".tf-outside")).to_have_count(0)
    page.get_by_role("combobox", name="Follow a weight").select_option(index=0)
    expect(page.locator(".tf-followed")).to_have_count(0)
