"""The memory timeline, read with the keyboard and the pointer in a saved page."""

import numpy as np
import pytest
from playwright.sync_api import expect

import teachflow as flow


@pytest.fixture
def saved(tmp_path):
    w, adam = flow.Parameter(np.ones(1000, "float32"), "<b>w"), flow.optimizers.Adam()
    x = flow.Tensor(np.ones((10, 1000), "float32"))
    adam.minimize((x * w).sum())
    with flow.profile() as p:
        adam.minimize(flow.ops.tanh(x * w).sum())
    p.timeline.save(tmp_path / "timeline.html")
    return p, (tmp_path / "timeline.html").as_uri()


def test_it_opens_at_the_peak_and_reads_any_op(page, saved):
    profile, address = saved
    page.goto(address)
    readings, slider = page.locator("[data-reading]"), page.get_by_role("slider", name="Op")
    cursor, peak = page.locator("[data-cursor]"), f"{profile.peak_bytes / 1000:.0f} kB"
    expect(readings.first).to_contain_text(peak)
    expect(page.locator("[data-kind=parameter] text").first).to_have_text("<b>w")
    at_the_peak = cursor.bounding_box()
    slider.press("Home")
    kinds = ["parameter 4 kB", "optimizer state 8.01 kB", "activation 80 kB", "gradient 0 B"]
    expect(readings).to_contain_text(["At op 1 of", *kinds])
    assert cursor.bounding_box()["x"] < at_the_peak["x"] - 100
    page.mouse.move(at_the_peak["x"], at_the_peak["y"] + 50)
    expect(readings.first).to_contain_text(peak)


@pytest.mark.chromium
def test_each_kind_has_its_own_colour_in_each_theme(page, saved):
    page.goto(saved[1])
    colours = set()
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        bars = page.locator("[data-kind] .tf-solid")
        colours.update(bars.evaluate_all("bars => bars.map(bar => getComputedStyle(bar).fill)"))
    assert len(colours) == 8
