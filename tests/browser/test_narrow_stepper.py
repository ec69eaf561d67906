"""The stepper in the room that JupyterLab leaves of 800 pixels, with and without its side bar."""

import pytest

import teachflow as flow
from teachflow import nn, ops

EACH_STEP = """stepper => {
    const part = selector => stepper.querySelector(selector);
    const box = selector => part(selector).getBoundingClientRect();
    const slider = part("[type=range]");
    return Array.from({ length: slider.max }, (_, step) => {
        slider.value = step + 1;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        const [pane, line] = [box(".tf-rows"), box(".tf-code-line.tf-lit")];
        return {
            op: part(".tf-op-name").textContent,
            lit: line.top >= pane.top && line.bottom <= Math.min(pane.bottom, innerHeight),
            formula: box(".tf-formula").width / stepper.clientWidth,
        };
    });
}"""
ROWS = """parts => {
    const boxes = parts.map(part => part.getBoundingClientRect());
    return new Set(boxes.map(box => Math.round(box.y + box.height / 2))).size;
}"""


@pytest.fixture(scope="module")
def html():
    net, optimizer = nn.Sequential(nn.Linear(2, 3), nn.Linear(3, 1)), flow.optimizers.Adam(0.01)
    inputs, right_answers = flow.Tensor([[1.0, 2.0], [3.0, 4.0]]), flow.Tensor([[1.0], [0.0]])
    with flow.record() as recording:
        scores = net(inputs)
        loss = ops.mean(ops.sigmoid_cross_entropy(ops.tanh(scores) * 2.0 + 1.0, right_answers))
        optimizer.minimize(loss)
    return flow.show(recording).drawing.output()["text/html"]


@pytest.mark.parametrize(("width", "rows"), [(348, 2), (600, 1)])
def test_the_toolbar_the_formula_and_the_lit_line_fit(page, html, width, rows):
    page.set_viewport_size({"width": 800, "height": 600})
    page.set_content(f"<!DOCTYPE html><div style='width: {width}px'>{html}</div>")
    assert page.locator(".tf-toolbar > *").evaluate_all(ROWS) == 1
    assert page.locator(".tf-routes > *").evaluate_all(ROWS) == rows
    steps = page.locator(".tf-stepper").evaluate(EACH_STEP)
    assert steps[-1]["op"] == "adam"
    bracket = page.locator(".tf-formula").get_by_text("(1 − beta1_pow_acc)", exact=True)
    assert bracket.bounding_box()["height"] < 20  # on one line
    assert [step for step in steps if not step["lit"] or step["formula"] < 0.85] == []


def test_the_chain_rule_keeps_a_long_name_on_one_line(page):
    w = flow.Parameter([[1.0, 2.0]])
    with flow.record() as recording:
        scores_before_the_softmax = flow.Tensor([[1.234], [2.345]]) @ w
        flow.gradients(ops.sum(ops.sin(scores_before_the_softmax)), [w])
    html = flow.show(recording).drawing.output()["text/html"]
    page.set_content(f"<!DOCTYPE html><div style='width: 348px'>{html}</div>")
    page.locator(".tf-stepper").press("End")
    page.locator(".tf-askable").first.click()
    assert page.locator(".tf-path").first.bounding_box()["height"] <= 20
    assert page.locator(".tf-chain").bounding_box()["width"] < 330
