"""Pages that teachflow writes, opened from a file with no network."""

import numpy as np
from playwright.sync_api import expect

import teachflow as flow
from teachflow.views.report import report


def test_a_report_steps_and_requests_nothing(page, reported, tmp_path):
    path, requests = tmp_path / "report.html", []
    w = flow.Parameter([3.0], name="w")
    with report(path):
        for _ in range(5):
            flow.optimizers.SGD(0.25).minimize(flow.ops.mean(w * w))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.get_by_role("slider", name="Step").press("End")
    expect(page.locator(".tf-numbers")).to_have_text(["3", "1.5", "6", "0.25"])
    expect(page.locator(".tf-place")).to_contain_text("test_saved_pages.py, line")
    expect(page.locator("polyline")).to_be_visible()
    assert requests == reported(path.as_uri())


def test_the_stepper_follows_its_op_through_a_tall_graph(page, tmp_path):
    with flow.record() as recording:
        x = flow.Tensor([1.0])
        for _ in range(24):  # any more would be folded
            x = x + 1
    recording.save(tmp_path / "steps.html")
    page.goto((tmp_path / "steps.html").as_uri())
    last = page.locator(".tf-op").last
    expect(last).not_to_be_in_viewport()
    page.get_by_role("button", name="Last step").click()
    expect(last).to_be_in_viewport(ratio=1)


def test_the_slice_picker(page, tmp_path):
    flow.show(np.arange(24).reshape(3, 2, 4)).save(tmp_path / "card.html")
    page.goto((tmp_path / "card.html").as_uri())
    expect(page.get_by_text("23", exact=True)).to_be_hidden()
    page.get_by_role("slider", name="Slice").press("End")
    expect(page.get_by_text("23", exact=True)).to_be_visible()
    expect(page.get_by_text("7", exact=True)).to_be_hidden()


def test_a_long_formula_is_whole_and_a_pane_says_when_it_scrolls(page, tmp_path):
    w = flow.Parameter(np.ones((6, 4), "float32"), name="a_rather_long_name_for_a_weight")
    with flow.record() as recording:
        flow.optimizers.Adam().minimize(flow.ops.mean(w * w))
    recording.save(tmp_path / "steps.html")
    page.set_viewport_size({"width": 880, "height": 720})
    page.goto((tmp_path / "steps.html").as_uri())
    page.get_by_role("button", name="Last step").click()
    expect(page.locator(".tf-formula > *").last).to_be_in_viewport(ratio=1)
    cue = page.locator(".tf-detail + .tf-more")
    expect(cue).to_have_attribute("data-ways", "↓")
    page.locator(".tf-detail").evaluate("pane => pane.scrollTop = pane.scrollHeight")
    expect(cue).to_have_attribute("data-ways", "↑")
    page.get_by_role("button", name="First step").click()
    expect(cue).to_have_attribute("data-ways", "")
