"""What holds of all the views: their own styles, named controls, and a fit in 800 pixels."""

import pytest
from playwright.sync_api import expect

from teachflow_widgets import assets
from tests.support import gallery
from tests.widgets.test_styles import SHEETS

LOOKS = """parts => parts.map(part => {
    const style = getComputedStyle(part);
    const names = "color fill stroke opacity font padding margin border background width height";
    return [part.getAttribute("class"), ...names.split(" ").map(name => style[name])].join(" ");
})"""
CUT_OFF = """parts => parts
    .filter(part => part.checkVisibility() && part.scrollWidth > part.clientWidth + 1)
    .map(part => part.className)"""


@pytest.fixture(scope="module")
def drawings():
    return gallery.drawings()


@pytest.fixture
def each_view(drawings, page):
    def each_view():
        page.set_viewport_size({"width": 800, "height": 900})
        for name, drawing in drawings.items():
            page.set_content(drawing.page())
            yield name

    return each_view()


def test_other_views_on_the_page_change_nothing(each_view, page):
    for name in each_view:
        alone = page.locator(".tf-view *").evaluate_all(LOOKS)
        for order in (sorted(SHEETS), sorted(SHEETS, reverse=True)):
            page.add_style_tag(content=assets.read(*order))
            assert page.locator(".tf-view *").evaluate_all(LOOKS) == alone, name


def test_controls_have_names_and_nothing_is_cut_off(each_view, page):
    for name in each_view:
        for role in ("button", "slider", "combobox", "spinbutton", "searchbox", "img"):
            assert f"- {role}\n" not in page.locator(".tf-view").aria_snapshot() + "\n", name
        panes = page.locator(".tf-view, .tf-toolbar, .tf-canvas, .tf-window, .tf-detail")
        assert panes.evaluate_all(CUT_OFF) == [], name


@pytest.mark.parametrize("name", ["stepper", "pipeline", "beam", "unrolled", "attention", "passes"])
def test_the_same_keys_work_every_view_with_steps(drawings, page, name):
    page.set_content(drawings[name].page())
    view, slider = page.locator(".tf-walk"), page.get_by_role("slider", name="Step")
    last = int(slider.get_attribute("max"))
    for key, step in [("End", last), ("ArrowLeft", last - 1), ("Home", 1), ("ArrowRight", 2)]:
        view.press(key)
        expect(view.locator(".tf-position")).to_have_text(f"Step {step} of {last}")
    view.press("Space")
    expect(view.locator("[name=play]")).to_have_text("Pause")
    view.press("Home")
    expect(view.locator("[name=play]")).to_have_text("Play")


def test_words_that_cannot_fit_say_which_way_to_scroll(drawings, page):
    page.set_viewport_size({"width": 500, "height": 900})
    page.set_content(drawings["unrolled"].page())
    expect(page.locator(".tf-more")).to_have_attribute("data-ways", "→")
    page.locator(".tf-walk").press("End")
    expect(page.locator(".tf-more")).to_have_attribute("data-ways", "←")
    expect(page.locator(".tf-copy-of.tf-lit")).to_be_in_viewport(ratio=0.99)
