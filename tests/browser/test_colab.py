"""The views on Colab's versions of the kernel and the widgets, with each output in an iframe."""

import re

import ipywidgets
import pytest
from playwright.sync_api import expect

from tests.browser.frames import WIDGET, Frames, kernel_in
from tests.browser.test_in_jupyterlab import SETUP, STEP, expect_step
from tests.browser.test_playground import MODEL, PLAY, press, steps_when

pytestmark = pytest.mark.skipif(
    not ipywidgets.__version__.startswith("7."), reason="It needs the lowest versions: see .ci/run"
)

# Colab draws only ipywidgets' own widgets, unless an output's metadata asks for its custom manager.
# Once anywidget has turned that on, a hook marks what is displayed, though not a cell's result.
GOOGLE_COLAB = """\
import sys
from types import SimpleNamespace

def mark(message):
    message["content"]["metadata"] |= {"custom_widget_manager": True}
    return message

sys.modules["google.colab.output"] = SimpleNamespace(
    enable_custom_widget_manager=lambda: get_ipython().display_pub.register_hook(mark),
    _widgets=SimpleNamespace(_installed_url=None),
)"""


@pytest.fixture
def colab(page, tmp_path):
    with kernel_in(tmp_path) as kernel:
        frames = Frames(page, kernel)
        assert frames.run(GOOGLE_COLAB) == []
        yield frames
        page.goto("about:blank")  # or it would go on asking a kernel that has gone


def test_the_stepper_and_a_refusal_name_their_cells(colab):
    colab.run(SETUP)
    [view] = colab.run(STEP)
    expect_step(view, 1, "matmul")
    expect(view.locator(".tf-place")).to_have_text("Cell In[2], line 11")
    view.get_by_role("slider", name="Step").press("End")
    expect_step(view, 10, "sgd")
    room = view.locator(".tf-panes").evaluate("e => parseFloat(getComputedStyle(e).maxHeight)")
    assert room == view.locator("html").evaluate("screen.availHeight") - 209  # not the frame's

    error, picture = colab.run("a = flow.Tensor([[1.0, 2.0]])\na @ a")
    expect(error.locator("pre")).to_contain_text("At Cell In[4], line 2:  a @ a")
    expect(picture.locator(".tf-picture")).to_be_visible()


def test_every_view_starts_alone_in_a_frame(colab, pytestconfig):
    colab.run(f"sys.path.append({str(pytestconfig.rootpath)!r})")
    views = colab.run(
        "from teachflow.notebook.show import View\n"
        "from tests.support.gallery import drawings\n"
        "display(*map(View, drawings().values()))"
    )
    walks = 0
    for view in views:
        expect(view.locator(".tf-view > img")).to_have_count(0)  # the still that a script replaces
        view.owner.scroll_into_view_if_needed()
        expect(view.locator(".tf-view").first).to_be_in_viewport()
        if view.locator(".tf-walk").count():
            view.locator(".tf-walk").first.press("End")
            position = view.locator(".tf-position").first
            expect(position).to_have_text(re.compile(r"\b(\d+) of \1\b"))
            walks += 1
    assert walks >= 6


def test_the_curve_grows_during_a_cell_and_leaves_a_picture(colab, tmp_path):
    colab.run(SETUP)
    loop = "while not os.path.exists('stop'):\n    train()\n    time.sleep(0.01)"
    cell = colab.start(f"%%live\nimport os, time\n{loop}")
    view = cell.frame_locator("iframe")
    curve = view.locator(".tf-live polyline")
    expect(curve).not_to_have_attribute("points", curve.get_attribute("points"))

    (tmp_path / "stop").touch()
    [view] = colab.finished(cell)
    expect(view.locator(".tf-view:not(.tf-live) polyline")).to_be_visible()


def test_the_playground_plays_between_cells_and_opens_the_stepper(colab):
    colab.run(MODEL)
    view, _ = colab.run(PLAY)
    [panel] = [output for output in colab.outputs if WIDGET in output["data"]]
    assert panel["metadata"]["custom_widget_manager"]
    boundary = view.locator(".tf-boundary").first
    first = boundary.get_attribute("d")

    press(view, "Play")
    expect(boundary).not_to_have_attribute("d", first)
    [answer] = colab.run("6 * 7")
    expect(answer.locator("pre")).to_have_text("42")
    steps_when(view, "Playing")
    press(view, "Pause")
    paused = steps_when(view, "Paused")

    view.get_by_label("Learning rate").select_option("0.1")
    press(view, "Step")
    expect(view.get_by_text(f"Paused at step {paused + 1:,}")).to_be_visible()
    [rates] = colab.run("taken[-2:]")
    expect(rates.locator("pre")).to_have_text("[0.03, 0.1]")

    view.get_by_label("Open the next step in the stepper").check()
    view.locator(".tf-stepper input[type=range]").press("ArrowRight")
    expect(view.locator(".tf-position")).to_contain_text("Step 2 of")
