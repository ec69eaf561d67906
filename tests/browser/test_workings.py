"""Pointing at a result in the stepper, in a real JupyterLab and on a saved page."""

import re

import numpy as np
from playwright.sync_api import expect

import teachflow as flow

LAYER = """%%step
x = flow.Tensor([[1.0, 2.0], [3.0, 4.0]])
w = flow.Parameter([[5.0, 6.0], [7.0, 8.0]], name="w")
flow.optimizers.SGD(0.1).minimize(flow.ops.sum((x @ w) * 10))"""


def test_a_result_tells_where_it_came_from(lab):
    lab.create("%load_ext teachflow\nimport teachflow as flow", LAYER)
    lab.run_all()
    view, keys = lab.output(1), lab.page.keyboard
    results, lit = view.locator(".tf-askable"), view.locator(".tf-tables .tf-read")
    arithmetic = view.locator(".tf-arithmetic")

    results.nth(2).hover()
    expect(lit).to_have_text(["3", "4", "5", "7"])
    expect(arithmetic).to_have_text("matmul_0[1, 0] = 3 · 5 + 4 · 7 = 43")

    results.nth(2).focus()
    keys.press("ArrowRight")
    keys.press("ArrowUp")
    expect(lit).to_have_text(["1", "2", "6", "8"])
    expect(view.locator(".tf-position")).to_contain_text("Step 1 of")
    assert lab.selected_cell() == 1

    keys.press("Escape")
    keys.press("End")
    keys.press("ArrowLeft")
    expect(view.locator(".tf-op-name")).to_have_text("matmul_grad")
    expect(view.locator(".tf-mirrored > title")).to_have_text(re.compile(r"^matmul\s"))
    results.nth(2).hover()
    expect(view.locator(".tf-chain")).to_contain_text("[0, 0]10×2=20")
    expect(view.locator(".tf-chain")).to_contain_text("[1, 0]10×4=40sum60")
    keys.press("Home")
    expect(view.locator(".tf-mirrored")).to_have_count(0)


def test_a_large_convolution_shows_its_window_and_names_stay_text(page, tmp_path):
    images = np.zeros((8, 1, 28, 28), "float32")
    images[0, 0, 10:13, 20:23] = np.arange(9).reshape(3, 3)
    with flow.record() as recording:
        pixels = flow.Parameter(images, name="<b>{0:0:1}</b>")
        flow.ops.conv2d(pixels, np.ones((2, 1, 3, 3), "float32"))
    recording.save(tmp_path / "steps.html")
    page.goto((tmp_path / "steps.html").as_uri())
    cell, window = page.locator(".tf-askable").nth(1), page.locator(".tf-excerpt").first
    before = cell.bounding_box()
    cell.hover()
    expect(window.locator(".tf-table-name")).to_have_text("<b>{0:0:1}</b>[0, 0, 10:13, 21:24]")
    expect(window.locator(".tf-read")).to_have_text(list("120450780"))
    expect(page.locator(".tf-answer")).to_have_text("27")
    expect(page.locator(".tf-working")).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".tf-spot")).to_have_count(2)
    assert cell.bounding_box() == before


def test_long_numbers_do_not_squeeze_the_picture_of_a_result(lab):
    setup = "%load_ext teachflow\nimport teachflow as flow\nx = flow.ops.normal([200, 3])"
    lab.create(setup, "%%step\nx * -1e-9;")
    lab.run_all()
    given, result = (lab.output(1).locator(".tf-preview img").nth(n) for n in (0, -1))
    expect(lab.output(1).locator(".tf-patch")).to_be_visible()
    assert result.bounding_box()["width"] == given.bounding_box()["width"]


def open_at(page, path, recording, op):
    recording.save(path / "steps.html")
    page.set_viewport_size({"width": 800, "height": 900})
    page.goto((path / "steps.html").as_uri())
    page.locator(".tf-stepper").focus()
    for _ in range([event.op for event in recording.events].index(op)):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".tf-op-name")).to_have_text(op)
    assert page.locator(".tf-working").evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    return page.locator(".tf-askable"), page.locator(".tf-arithmetic")


def test_adam_shows_both_moments_and_the_bias_correction(page, tmp_path):
    w = flow.Parameter([1.0, 2.0], name="w")
    with flow.record() as recording:
        flow.optimizers.Adam(0.1).minimize(flow.ops.sum(w * w))
    results, lines = open_at(page, tmp_path, recording, "adam")
    results.nth(1).hover()
    expect(lines).to_contain_text(
        [
            "= 2 − 0.1 · 0.3162 · 0.4 / (sqrt(0.016) + 1e-08) = 1.9",
            "= sqrt(1 − β₂ᵗ) / (1 − β₁ᵗ) = sqrt(1 − 0.999) / (1 − 0.9) = 0.3162",
            "= 0.9 · 0 + (1 − 0.9) · 4 = 0.4",
            "= 0.999 · 0 + (1 − 0.999) · 4² = 0.016",
        ]
    )
    expect(lines.last).to_be_in_viewport()


def test_batch_norm_and_einsum_show_their_sums(page, tmp_path):
    x = flow.Tensor([[1.0, 0.0], [5.0, 2.0]])
    with flow.record() as recording:
        flow.nn.BatchNorm1d(2)(x)
        flow.ops.einsum("ij,ij->j", x, x)
    results, lines = open_at(page, tmp_path, recording, "BatchNorm1d")
    results.filter(has_text="-1").first.focus()
    expect(lines).to_contain_text(
        [
            "= (1 − 3) · 1 / sqrt(4 + 1e-05) + 0 = -1",
            "mean = (1 + 5) / 2 = 3",
            "variance = ((1 − 3)² + (5 − 3)²) / 2 = 4",
        ]
    )
    results, lines = open_at(page, tmp_path, recording, "einsum")
    expect(lines).to_contain_text("= 1 · 1 + 5 · 5 = 26")


def test_an_lstm_shows_the_gates_of_that_step(page, tmp_path):
    x, weight = np.float32([[1, 0, 0, 0], [0, 0, 2, 0]]), np.float32([[0, 0, 0, 1]])
    with flow.record() as recording:
        flow.ops.lstm(x, [2], weight)
    results, lines = open_at(page, tmp_path, recording, "lstm")
    results.nth(1).hover()
    expect(lines.filter(has_text=re.compile("^forget gate"))).to_contain_text("(2 + 0) = 0.8808")
    expect(lines.filter(has_text=re.compile(r"^c\s"))).to_contain_text("0.8808 · 0.3808 + 0.5 · 0")


def test_check_numerics_names_a_weight_that_is_already_nan(lab):
    train = "flow.optimizers.SGD(9).minimize(w * w)"
    setup = "%load_ext teachflow\nimport teachflow as flow\nw = flow.Parameter(1.0, 'w')"
    lab.create(f"{setup}\nfor _ in range(60): {train}", f"with flow.check_numerics(): {train}")
    lab.run(0)
    lab.run(1)
    expect(lab.output(1)).to_contain_text("The weight w was already NaN when multiply read it.")
