"""The views as a student meets them."""

import re
from pathlib import Path

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

SETUP = "%load_ext teachflow\n" + (Path(__file__).parents[1] / "support/line_fit.py").read_text()
STEP = "%%step\ntrain();"
BLANK_FRAMES = """async output => {
    const curves = [];
    while (new Set(curves).size < 4) {
        await new Promise(requestAnimationFrame);
        curves.push(output.querySelector("polyline")?.getAttribute("points"));
    }
    return curves.filter(curve => !curve).length;
}"""


def expect_step(view, number, name):
    expect(view.locator(".tf-position")).to_contain_text(f"Step {number} of")
    expect(view.locator(".tf-op-name")).to_have_text(name)
    expect(view.locator(".tf-op.tf-lit .tf-name")).to_have_text(name)


def expect_image(output):
    image = output.locator("img")
    expect(image).to_be_visible()
    assert image.evaluate("async image => (await image.decode(), image.naturalWidth)") > 300


@pytest.mark.everywhere
def test_stepping_by_slider_keys_buttons_and_clicks(lab):
    lab.create(SETUP, STEP, STEP)
    lab.run_all()
    view, other = lab.output(1), lab.output(2)
    expect_step(view, 1, "matmul")
    expect(view.locator(".tf-code-line.tf-lit")).to_contain_text("prediction = x @ w")
    expect(view.locator(".tf-place")).to_have_text("Cell In[1], line 11")

    slider = view.get_by_role("slider", name="Step")
    slider.fill("9")
    expect_step(view, 9, "matmul_grad")
    expect(view.locator(".tf-formula")).to_have_text("w@GRAD = xᵀ @ prediction@GRAD")
    expect(view.locator(".tf-results .tf-numbers")).to_have_text("-30")

    slider.click()
    for key, number, name in [
        ("Home", 1, "matmul"),
        ("ArrowLeft", 1, "matmul"),
        ("ArrowRight", 2, "subtract"),
        ("ArrowUp", 3, "power"),
        ("ArrowDown", 2, "subtract"),
        ("End", 10, "sgd"),
    ]:
        lab.page.keyboard.press(key)
        expect_step(view, number, name)
        assert lab.selected_cell() == 1
    names = ["w before", "w after", "w@GRAD", "learning_rate"]
    expect(view.locator(".tf-table-name")).to_have_text(names)
    expect(view.locator(".tf-numbers")).to_have_text(["0", "0.3", "-30", "0.01"])

    for button, number, name in [
        ("Previous", 9, "matmul_grad"),
        ("First", 1, "matmul"),
        ("Next", 2, "subtract"),
        ("Last", 10, "sgd"),
    ]:
        view.get_by_role("button", name=f"{button} step").click()
        expect_step(view, number, name)
    view.locator(".tf-op.tf-forward").last.click()
    expect_step(view, 4, "mean")
    expect_step(other, 1, "matmul")


def test_views_follow_the_theme_and_fit_a_narrow_window(lab):
    lab.create(SETUP, STEP)
    lab.run_all()
    stepper = lab.output(1).locator(".tf-stepper")
    expect(stepper).to_have_css("background-color", "rgb(255, 255, 255)")
    lab.page.set_viewport_size({"width": 800, "height": 900})
    lab.page.wait_for_function("document.querySelector('.tf-stepper').clientWidth < 700")
    stepper.get_by_role("slider").fill("9")
    too_wide = "panes => panes.filter(pane => pane.scrollWidth > pane.clientWidth).length"
    assert stepper.locator(".tf-toolbar, .tf-panes, .tf-panes > *").evaluate_all(too_wide) == 0
    lab.use_theme("JupyterLab Dark")
    expect(stepper).to_have_css("background-color", "rgb(22, 24, 29)")


@pytest.mark.everywhere
def test_the_curve_grows_during_a_blocking_loop_and_prints_stay(lab):
    loop = """%%live
import os, time
print("started")
while not os.path.exists("stop"):
    train()
    time.sleep(0.01)
print("finished")"""
    lab.create(SETUP, loop)
    lab.run(0)
    lab.start(1)
    output = lab.output(1)
    curve = output.locator(".tf-live polyline")
    try:
        earlier = curve.get_attribute("points")
        expect(curve).not_to_have_attribute("points", earlier)
        assert output.evaluate(BLANK_FRAMES) == 0
        expect(output).to_contain_text("started")
        saved_meanwhile = lab.save()
    finally:
        (lab.folder / "stop").touch()
    expect(output).to_contain_text(re.compile(r"started\s+finished"))
    expect(output.locator(".tf-live")).to_have_count(0)
    expect(output.locator("polyline")).to_be_visible()

    lab.open(saved_meanwhile)
    expect(output.locator("polyline")).to_be_visible()
    saved_meanwhile.cells[0].source += "\n# Changed by a stranger, so no longer trusted."
    lab.open(saved_meanwhile)
    expect_image(output)


def test_pictures_survive_reopening_distrust_and_export(lab, page, tmp_path):
    lab.create(SETUP, "program", STEP, "%%live\ntrain(50);")
    lab.run_all()
    expect(lab.output(3).locator(".tf-view:not(.tf-live) polyline")).to_be_visible()
    saved = lab.save()
    assert "jupyter.widget" not in nbformat.writes(saved)

    lab.open(saved)
    expect(lab.output(1).locator(".tf-op")).to_have_count(10)
    lab.output(2).get_by_role("button", name="Last step").click()
    expect_step(lab.output(2), 10, "sgd")
    expect(lab.output(3).locator("polyline")).to_be_visible()

    saved.cells[0].source += "\n# Changed by a stranger, so no longer trusted."
    lab.open(saved)
    for cell in (1, 2, 3):
        expect_image(lab.output(cell))
    expect(lab.output(2)).to_contain_text("trust the notebook")
    assert "mount(" not in lab.output(2).inner_text()

    export = tmp_path / "export.html"
    export.write_text(HTMLExporter().from_notebook_node(saved)[0], encoding="utf-8")
    page.goto(export.as_uri())
    expect(page.locator(".tf-picture")).to_have_count(3)
    page.get_by_role("button", name="Last step").click()
    expect_step(page, 10, "sgd")


def test_names_and_source_lines_stay_text(lab):
    name = "</script><img src=x onerror=window.broken=1>$a$"
    line = f"(t := flow.Tensor([1.0], name={name!r})) + len('<!-- <script> $b$')"
    lab.create(SETUP, f"%%step\n{line}", "flow.show(t)", "t @ flow.Tensor([[1.0], [2.0]])")
    lab.run_all()
    expect(lab.output(1).locator(".tf-code-line.tf-lit .tf-source")).to_have_text(line)
    expect(lab.output(1).locator(".tf-table-name").first).to_have_text(name)
    expect(lab.output(2).locator(".tf-title")).to_have_text(name)
    expect(lab.output(3).locator(".tf-name").first).to_contain_text("</script><img")
    expect(lab.page.locator(".jp-OutputArea img, mjx-container")).to_have_count(0)
    assert lab.page.evaluate("window.broken") is None
