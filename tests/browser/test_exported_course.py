"""The pages of `teachflow export`, opened from disk with no network."""

import pytest
from playwright.sync_api import expect

from teachflow.cli import main

PHONE = {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "my course 课程"
    assert main(["export", str(folder)]) == 0
    return folder


def test_a_reader_follows_links_reads_a_formula_and_steps(page, site):
    page.goto((site / "index.html").as_uri())
    page.locator("main").get_by_role("link", name="32. Fitting a line").click()
    expect(page.locator("h1")).to_have_text("32. Fitting a line")

    fraction = page.locator("math[display=block] mfrac").first
    above, below = (part.bounding_box() for part in fraction.locator("> *").all())
    assert above["y"] + above["height"] <= below["y"]

    stepper = page.locator(".tf-stepper").first
    detail, slider = stepper.locator(".tf-detail"), stepper.locator("input[type=range]")
    expect(detail).to_contain_text("mul")
    slider.press("End")
    expect(detail).to_contain_text("sgd")

    page.locator("main a[href^='solutions/']").click()
    expect(page.locator("h1")).to_contain_text("Solutions to lesson 32")
    page.get_by_role("navigation").get_by_role("link", name="Start here").click()
    expect(page.locator("h1")).to_have_text("Start here")


def test_every_lesson_starts_its_views_and_asks_for_nothing(page, reported, site):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    addresses = [path.as_uri() for path in sorted(site.glob("*.html"))]
    for address in addresses:
        page.goto(address)
        found = page.evaluate("""() => ({
            stills: document.querySelectorAll('.tf-view > img').length,
            broken: [...document.images].filter(image => !image.naturalWidth).length,
            overflow: document.documentElement.scrollWidth > innerWidth,
        })""")
        assert found == {"stills": 0, "broken": 0, "overflow": False}, address
    assert [url for url in requests if not url.startswith("data:")] == reported(*addresses)


def test_on_a_phone_the_lessons_open_from_the_top(page, site):
    page.set_viewport_size(PHONE)
    page.goto((site / "05_playground.html").as_uri())
    menu, lessons = page.get_by_role("button", name="Lessons"), page.get_by_role("navigation")
    expect(page.locator("h1")).to_be_in_viewport()
    expect(lessons).to_be_hidden()
    page.get_by_role("heading", name="Recap").scroll_into_view_if_needed()
    expect(menu).to_be_in_viewport(ratio=1)
    menu.click()
    lessons.get_by_role("link", name="32. Fitting a line").click()
    expect(page.locator("h1")).to_have_text("32. Fitting a line")


@pytest.mark.parametrize("name", ["*_fitting_a_line", "*_playground"])
def test_on_a_phone_the_labels_of_charts_can_be_read(page, site, name):
    page.set_viewport_size(PHONE)
    page.goto(next(site.glob(f"{name}.html")).as_uri())
    labels = page.locator(".tf-picture text").evaluate_all("""labels => labels
        .filter(label => label.checkVisibility())
        .map(label => parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().a)""")
    assert min(labels) >= 9
    for figure in page.locator(".course-output > img").all():
        assert figure.evaluate("img => img.width / img.naturalWidth") > 0.59
    assert page.locator("html").evaluate("html => html.scrollWidth === html.clientWidth")
