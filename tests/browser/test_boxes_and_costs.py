"""Nested boxes and the profile, worked by keyboard in a saved page."""

from playwright.sync_api import expect

from teachflow.views.show import View
from teachflow_widgets.boxes import Box, Weight, draw_boxes
from teachflow_widgets.costs import Row, draw_costs


def test_boxes_open_and_close(page, tmp_path):
    inner = Box("<i>fc</i>", "Dense", weights=[Weight("kernel", (2, 3))])
    net = Box("", "Net", children=[Box("body", "Block", children=[inner])])
    View(draw_boxes(net)).save(tmp_path / "net.html")
    page.goto((tmp_path / "net.html").as_uri())
    kernel = page.get_by_text("kernel")
    expect(page.get_by_text("<i>fc</i>")).to_be_visible()
    expect(kernel).to_be_hidden()
    for key in ["Tab", "ArrowDown", "ArrowLeft", "ArrowRight", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(kernel).to_be_visible()
    for key in ["ArrowLeft"] * 3:
        page.keyboard.press(key)
    expect(page.get_by_text("<i>fc</i>")).to_be_hidden()
    page.get_by_role("button", name="Open all").click()
    expect(kernel).to_be_visible()


def test_the_profile_sorts(page, tmp_path):
    rows = [Row("<b>slow", "forward", 1, 2.0, 10), Row("large", "backward", 1, 0.001, 5_000_000)]
    View(draw_costs(rows, 3.0)).save(tmp_path / "profile.html")
    page.goto((tmp_path / "profile.html").as_uri())
    names = page.locator(".tf-name:visible")
    expect(names).to_have_text(["<b>slow", "large"])
    page.get_by_role("button", name="Memory").press("Enter")
    expect(names).to_have_text(["large", "<b>slow"])
    expect(page.get_by_role("button", pressed=True)).to_have_text("Memory")
