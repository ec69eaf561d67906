"""Choosing a head and a weight, and reading its arithmetic."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import teachflow as flow
from teachflow import Tensor, ops
from teachflow.models import GPT
from teachflow.text import Vocabulary

Q, K = Tensor([[1.0, 0.0], [0.0, 2.0], [2.0, 1.0]]), Tensor([[1.0, 0.0], [0.0, 1.0], [-1.0, 1.0]])
WORDS = ["the", "red", "apple"]
HIDDEN = np.triu(np.ones((3, 3), "float32"), 1)


@pytest.fixture
def visit(page, tmp_path):
    def visit(maps):
        maps.save(tmp_path / "view.html")
        page.goto((tmp_path / "view.html").as_uri())
        return page.locator(".tf-attention")

    return visit


def point_at(view, query, key, click=False):
    row = view.locator(".tf-queries:visible > *").nth(query).bounding_box()
    first = view.locator(".tf-chosen-row:visible").bounding_box()
    side = first["width"] / view.locator(".tf-keys:visible > *").count()
    place = first["x"] + (key + 0.5) * side, row["y"] + row["height"] / 2
    (view.page.mouse.click if click else view.page.mouse.move)(*place)


def gpt():
    flow.seed(0)
    model = GPT(12, 8, 8, 2, 3)
    for parameter in model.parameters():
        parameter.assign(ops.normal(parameter.shape) / 2)
    return model, Vocabulary(dict.fromkeys("白日依山尽黄河入海流", 1))


def test_pointing_writes_out_the_arithmetic_and_a_click_keeps_it(visit):
    view = visit(flow.attention_maps(lambda: ops.attention(Q, K, K, causal=True), words=WORDS))
    sums, story = view.locator(".tf-step-sum"), view.locator(".tf-story")
    point_at(view, 2, 2)
    expect(sums).to_have_text(
        [
            "[2, 1]",
            "[−1, 1]",
            "2 · (−1) + 1 · 1 = −1",
            "−1 / √2 = −0.707",
            "This key is not masked, so the score stays −0.707",
            "exp(−0.707)exp(1.41) + exp(0.707) + exp(−0.707) = 0.4936.63 = 0.0743",
        ]
    )
    point_at(view, 1, 2, click=True)
    point_at(view, 0, 0)
    expect(story).to_contain_text("“the” gives most weight to “the”: 1.00.")
    view.page.mouse.move(0, 0)
    expect(story).not_to_contain_text("head")  # there is only one
    expect(story).to_contain_text("“red” gives most weight to “red”: 0.80.")
    expect(sums.nth(4)).to_have_text("This key is masked, so the score becomes −∞")
    expect(sums.last).to_contain_text("= 0")


def test_a_long_dot_product_starts_with_the_numbers_that_are_listed(visit):
    x = Tensor([[1.0, 2, 3, 4, 5, 6, 7, 8]])
    sums = visit(flow.attention_maps(ops.attention, x, x, x)).locator(".tf-step-sum")
    expect(sums.first).to_contain_text("[1, 2, 3, 4, …]")
    expect(sums.nth(2)).to_have_text("1 · 1 + 2 · 2 + [6 more: 199] = 204")


@pytest.mark.parametrize(
    ("weights", "said"),
    [
        (lambda: ops.softmax(Q @ K.T - 1e9 * HIDDEN), "not scaled.*becomes −1e9"),
        (lambda: ops.softmax(Q @ K.T * 3 - 2 * HIDDEN), "−1 · 3 = −3.*by −2, to −5"),
        (lambda: ops.softmax(ops.tanh(Q @ K.T)), "^scoreNot found.*computed −0.762"),
        (lambda: ops.softmax(Q @ K.T, axis=0), "adds up to 0.38.*Check the axis"),
        (lambda: ops.dropout(ops.softmax(Q @ K.T)), "Dropout or a mask changed"),
        (lambda: ops.softmax(Q @ K.T * 1e30), "With 1e30 taken from every score"),
        (lambda: ops.softmax(Q @ K.T - np.inf), "Every score is −∞, which gives NaN"),
        (lambda: ops.softmax(Q @ K.T * np.nan), "NaN$"),
    ],
)
def test_it_says_what_the_model_did(visit, weights, said):
    view = visit(flow.attention_maps(lambda: weights() @ K))
    point_at(view, 0, 2)
    expect(view.locator(".tf-steps")).to_have_text(re.compile(said))


def test_the_keys_reach_every_head_and_weight(visit):
    model, vocabulary = gpt()
    maps = flow.attention_maps(model, [[2, 3, 4, 5], [7, 8, 9, 10]], words=vocabulary)
    view = visit(maps)
    view.get_by_label("Sample").focus()
    for key in ["ArrowDown", "Tab", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"]:
        view.page.keyboard.press(key)
    expect(view.locator(".tf-story")).to_contain_text("Layer 2, head 1")
    for key in ["ArrowUp", *["ArrowLeft"] * 4, "ArrowRight"]:
        view.locator(".tf-board").press(key)
    expect(view.locator(".tf-step-name .tf-wordlet")).to_have_text(["入", "河"])
    weight = float(view.locator(".tf-step-answer").last.text_content())
    assert weight == pytest.approx(maps.weights[2][1, 1, 2, 1], rel=5e-3)
    view.page.keyboard.press("Escape")
    view.page.keyboard.press("ArrowLeft")
    expect(view.locator(".tf-position")).to_have_text("Step 2 of 4")


def test_the_temperature_changes_the_chances(visit):
    model, vocabulary = gpt()
    view = visit(flow.attention_maps(model, [[2, 3, 4]], words=vocabulary))
    logits, slider = model([[2, 3, 4]])[0, -1], view.get_by_role("slider", name="Temperature")
    for temperature in (2, 0.5):
        slider.fill(str(temperature))
        best = ops.softmax(logits / temperature).max().item()
        expect(view.locator(".tf-chance").first).to_have_text(f"{best:.0%}")
    slider.press("Home")
    expect(view.locator(".tf-chance")).to_have_text(["100%", *["0%"] * 6])
    expect(view.locator(".tf-position")).to_have_text("Step 3 of 3")


def test_layers_of_different_lengths(visit):
    def translate():
        source = ops.attention(K, K, K)
        return ops.attention(Q[:2], source, source)

    view = visit(flow.attention_maps(translate, words=(["红", "苹果"], WORDS)))
    expect(view.locator(".tf-queries:visible > *")).to_have_text(WORDS)
    view.locator("[data-head='1 0']").click()
    expect(view.locator(".tf-queries:visible > *")).to_have_text(["红", "苹果"])
    expect(view.locator(".tf-keys:visible > *")).to_have_text(WORDS)
    expect(view.locator(".tf-position")).to_have_text("Step 2 of 2")


def test_words_stay_text(visit):
    words = ["<b>x</b>", "</script>", "{key}$&amp;"]
    view = visit(flow.attention_maps(ops.attention, Q, K, K, words=words))
    expect(view.locator(".tf-queries > *")).to_have_text(words)
    expect(view.locator(".tf-story")).to_contain_text(
        "“{key}$&amp;” gives most weight to “<b>x</b>”"
    )
    expect(view.locator("b")).to_have_count(0)


def test_in_a_notebook_the_arrows_stay_in_the_view(lab):
    code = "import teachflow as flow\nx = flow.Tensor([[1.0, 0.0], [0.0, 1.0]])\n"
    lab.create(code + "flow.attention_maps(flow.ops.attention, x, x, x, words=['a', 'b'])", "")
    lab.run(0)
    lab.output(0).locator(".tf-board").press("ArrowUp")
    expect(lab.output(0).locator(".tf-story")).to_contain_text("“a” gives most weight to “a”: 0.67")
    lab.output(0).locator(".tf-board").press("ArrowDown")
    assert lab.selected_cell() == 0
