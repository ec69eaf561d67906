"""The views on Colab's versions of the kernel and the widgets, with each output in an iframe."""

import ipywidgets
import pytest
from playwright.sync_api import expect

from tests.browser.frames import WIDGET, Frames, kernel_in
from tests.browser.test_in_jupyterlab import SETUP, STEP, expect_step
from tests.browser.test_playground import MODEL, PLAY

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

    error, picture = colab.run("a = flow.Tensor([[1.0, 2.0]])\na @ a")
    expect(error.locator("pre")).to_contain_text("At Cell In[4], line 2:  a @ a")
    expect(picture.locator(".tf-picture")).to_be_visible()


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


def test_the_playground_is_drawn_and_asks_for_the_custom_manager(colab):
    colab.run(MODEL)
    view, _ = colab.run(PLAY)
    [panel] = [output for output in colab.outputs if WIDGET in output["data"]]
    assert panel["metadata"]["custom_widget_manager"]
    expect(view.locator(".tf-boundary").first).to_be_attached()
