"""The stepper's shape pictures, as Chromium draws them."""

import pytest
from playwright.sync_api import expect

import teachflow as flow


@pytest.fixture
def stepper(page, tmp_path):
    with flow.record() as recording:
        flow.Tensor([[1, 2, 3], [4, 5, 6]]).T + flow.Tensor([10, 20])
    recording.save(tmp_path / "steps.html")
    page.goto((tmp_path / "steps.html").as_uri())
    return page


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_cell_keeps_its_colour_and_its_tag(stepper, scheme):
    stepper.emulate_media(color_scheme=scheme)
    cells = stepper.locator(".tf-cell")
    expect(stepper.locator(".tf-results .tf-cell")).to_have_text(
        ["a11", "b14", "a22", "b25", "a33", "b36"]
    )
    colours = cells.evaluate_all("cells => cells.map(c => getComputedStyle(c).backgroundImage)")
    a, b = colours[0], colours[3]
    assert a != b
    assert colours == [a, a, a, b, b, b, a, b, a, b, a, b]
    first, beside, below = (cells.nth(n).bounding_box() for n in (6, 7, 8))
    assert first["y"] == beside["y"] < below["y"]
    assert first["x"] == below["x"] < beside["x"]


def test_pointing_at_a_cell_rings_where_it_went(stepper):
    stepper.locator(".tf-cell").nth(4).hover()
    expect(stepper.locator(".tf-twin .tf-cell-number")).to_have_text(["5", "5"])


def test_broadcasting_shows_the_copies(stepper):
    stepper.get_by_role("button", name="Next step").click()
    expect(stepper.locator(".tf-copy .tf-cell-number")).to_have_text(["10", "20", "10", "20"])
    expect(stepper.get_by_text("broadcast to [3, 2]")).to_be_visible()
