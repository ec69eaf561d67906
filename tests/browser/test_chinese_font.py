"""Our font reaches a view's Chinese wherever the view is put, and goes along into its files."""

import pytest
from playwright.sync_api import expect

import teachflow as flow
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.live import LivePicture
from tests.browser.test_finding_the_view import HOSTS, PAGE, stepper
from tests.support.gallery import network

LOADED = "async text => (await document.fonts.load('12px \"Teachflow Chinese\"', text)).length"


@pytest.fixture(autouse=True)
def chinese():
    flow.set_language("zh")
    yield
    flow.set_language("en")


@pytest.mark.parametrize("host", ["scripts stay in place", "a shadow tree"])
def test_each_output_keeps_its_language_and_has_its_font(page, host):
    page.set_content(PAGE)
    page.evaluate(HOSTS[host], stepper(2))
    flow.set_language("en")
    page.evaluate(HOSTS[host], stepper(2))
    for view in page.locator(".tf-stepper").all():
        view.press("End")
    expect(page.locator(".tf-position")).to_have_text(["第 2 / 2 步", "Step 2 of 2"])
    assert page.evaluate(LOADED, "暂停") == 1


def test_a_live_picture_has_its_font(page):
    widget = LivePicture(Drawing.of_words("损失"))
    page.evaluate(
        """async ([code, state]) => {
            const { default: widget } = await import(`data:text/javascript,${encodeURI(code)}`);
            const el = document.body.appendChild(document.createElement("div"));
            widget.render({ el, model: { get: name => state[name], on() {} } });
        }""",
        [widget._esm, widget.get_state()],
    )
    expect(page.locator(".tf-view[lang=zh]")).to_have_text("损失")
    assert page.evaluate(LOADED, "损失") == 1


def test_a_saved_graph_takes_only_the_font_that_it_needs(page):
    page.set_content(PAGE)
    for drawing in (Drawing.of_words("山"), flow.show(network(1)).drawing):
        page.evaluate(HOSTS["scripts stay in place"], drawing.output()["text/html"])
    with page.expect_download() as saved:
        page.locator("[data-save=svg]").first.click()
    svg = saved.value.path().read_text(encoding="utf-8")
    assert svg.count("@font-face") == 1
    assert f"U+{ord('前'):X}" in svg
