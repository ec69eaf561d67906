"""Opening, zooming and saving a large graph, in JupyterLab."""

import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

import teachflow as flow

NETWORK = """
%load_ext teachflow
import numpy as np
import paddle.fluid as fluid

x = fluid.layers.fc(fluid.data("x", [None, 3]), 8)
for _ in range(12):
    x = x + fluid.layers.fc(fluid.layers.batch_norm(x), 8, act="relu")
fluid.optimizer.Adam().minimize(fluid.layers.mean(x))
exe = fluid.Executor(fluid.CPUPlace())
exe.run(fluid.default_startup_program());
"""
STEP = '%%step\nexe.run(feed={"x": np.eye(3, dtype="float32")});'


@pytest.fixture
def graph(lab):
    lab.create(NETWORK, "fluid.default_main_program()", "\n" * 60, "1 + 1")
    lab.run(0)
    lab.run(1)
    return lab.output(1)


def sheets(view):
    return [view.get_by_role("group", name=name, exact=True) for name in ("Graph", "Open group")]


def test_a_group_opens_by_mouse_or_keyboard_and_each_copy_has_its_own_names(lab, graph):
    overview, panel = sheets(graph)
    box = overview.get_by_role("button", name="block × 12").first
    expect(panel).to_be_hidden()
    box.click()
    expect(panel.locator(".tf-forward .tf-name")).to_have_text(
        ["batch_norm", "mul", "elementwise_add", "relu", "elementwise_add"]
    )
    panel.get_by_label("Copy").select_option(label="11 of 12: batch_norm_10, fc_11")
    expect(panel.locator(".tf-parameter .tf-label").last).to_have_text("fc_11.b_0")
    box.click()
    expect(panel).to_be_hidden()

    cell = lab.selected_cell()
    box.press("Enter")
    expect(box).to_have_attribute("aria-expanded", "true")
    lab.page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(box).to_be_focused()
    assert lab.selected_cell() == cell


def test_zoom_pan_and_fit_leave_the_wheel_to_the_notebook(lab, graph):
    overview, panel = sheets(graph)
    picture, keyboard, mouse = overview.locator(".tf-picture"), lab.page.keyboard, lab.page.mouse
    window = overview.locator(".tf-window")
    window.click(position={"x": 8, "y": 8})
    natural = picture.bounding_box()["width"]
    overview.get_by_role("button", name="Zoom in").click()
    for _ in range(4):
        keyboard.press("+")
    assert picture.bounding_box()["width"] == pytest.approx(natural * 1.25**5, rel=0.01)

    before, frame = picture.bounding_box(), window.bounding_box()
    keyboard.press("ArrowDown")
    assert picture.bounding_box()["y"] == pytest.approx(before["y"] - 60, abs=1)
    x, y = frame["x"] + 200, frame["y"] + 100
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 50, y, steps=5)
    mouse.up()
    assert picture.bounding_box()["x"] == pytest.approx(before["x"] + 50, abs=1)
    expect(panel).to_be_hidden()

    scrolled = window.evaluate("pane => pane.scrollTop")
    mouse.wheel(0, 40)
    moved = "([pane, top]) => pane.getBoundingClientRect().top < top - 20"
    lab.page.wait_for_function(moved, arg=[window.element_handle(), frame["y"]])
    assert window.evaluate("pane => pane.scrollTop") == scrolled
    assert picture.bounding_box()["width"] == before["width"]

    keyboard.down("Control")
    mouse.wheel(0, 100)
    keyboard.up("Control")
    shrunk = "([picture, width]) => picture.getBoundingClientRect().width < width - 20"
    lab.page.wait_for_function(shrunk, arg=[picture.element_handle(), before["width"]])
    keyboard.press("0")
    assert picture.bounding_box()["width"] == pytest.approx(natural, abs=1)
    assert lab.selected_cell() == 1
    keyboard.press("Shift+Enter")  # still the notebook's
    lab.page.wait_for_function("jupyterapp.shell.currentWidget.content.activeCellIndex === 2")


def test_a_picture_is_saved_in_the_light_theme(lab, graph):
    overview, panel = sheets(graph)
    overview.get_by_role("button", name="block × 12").first.click()
    lab.page.evaluate("document.body.dataset.jpThemeLight = 'false'")

    def saved(sheet, form):
        with lab.page.expect_download() as download:
            sheet.get_by_role("button", name=f"Save as {form}").click()
        return download.value

    svg = saved(panel, "SVG")
    texts = ElementTree.parse(svg.path()).findall(".//{*}text")
    assert svg.suggested_filename == "block_x12.svg"
    assert [text.get("fill") for text in texts if text.text == "relu"] == ["rgb(28, 36, 48)"]
    with Image.open(saved(overview, "PNG").path()) as png:
        assert png.width == 2 * int(overview.locator(".tf-picture").get_attribute("width"))
        colours = {colour[:3] for _, colour in png.getcolors(1 << 24)}
    assert {(255, 255, 255), (0x0B, 0x6B, 0xB3), (0xBF, 0x52, 0x00)} <= colours


def test_the_stepper_lights_a_group_and_the_op_inside_it(lab):
    lab.create(NETWORK, STEP)
    lab.run_all()
    view = lab.output(1)
    overview, panel = sheets(view)
    view.get_by_role("slider", name="Step").fill("16")  # two ops, two blocks of five, then four
    expect(overview.locator(".tf-op.tf-lit .tf-name")).to_have_text("block × 12")
    expect(panel.get_by_label("Copy")).to_have_value(re.compile("^3 of 12"))
    expect(panel.locator(".tf-op.tf-lit text")).to_have_text(["↓", "relu", "fc_3"])

    panel.locator(".tf-op.tf-backward", has_text="mul_grad").click()
    expect(view.locator(".tf-op-name")).to_have_text("mul_grad")
    expect(view.locator(".tf-context").first).to_have_text("layer fc_3")
    expect(overview.locator(".tf-op.tf-lit.tf-backward .tf-name")).to_have_text("block × 12")
    expect(panel.locator(".tf-op.tf-lit")).to_be_in_viewport()

    view.get_by_role("slider", name="Step").fill("63")
    expect(overview.locator(".tf-op.tf-lit .tf-name")).to_have_text("mean")
    expect(panel).to_be_hidden()


def test_a_saved_page_opens_groups_inside_groups_and_keeps_names_as_text(page, tmp_path):
    with flow.Program() as program:
        x = flow.input("<img src=x>$&", [2])
        for _ in range(3):
            for _ in range(30):
                x = flow.ops.tanh(x)
            x = flow.ops.relu(x)
    flow.show(program).save(tmp_path / "graph.html")
    page.goto((tmp_path / "graph.html").as_uri())
    overview, panel = sheets(page)
    overview.get_by_role("button", name="block × 3").click()
    panel.get_by_role("button", name="tanh × 30").click()
    expect(panel.locator(".tf-name")).to_have_text(["tanh"])
    expect(panel.locator(".tf-label").first).to_have_text("<img src=x>$&")
    panel.get_by_role("navigation").get_by_role("button", name="block × 3 (1)").click()
    expect(panel.locator(".tf-name")).to_have_text(["tanh × 30", "relu"])
    panel.get_by_role("button", name="Close").click()
    expect(panel).to_be_hidden()
