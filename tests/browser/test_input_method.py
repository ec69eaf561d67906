"""Typing Chinese: until an input method commits its text, the keys are its own."""

import pytest
from playwright.sync_api import expect

import teachflow as flow
from teachflow import ops
from tests.support.language import Model

pytestmark = pytest.mark.chromium  # only its protocol can play an input method


class InputMethod:
    def __init__(self, page):
        self._send = page.context.new_cdp_session(page).send

    def compose(self, text):
        ends = {"selectionStart": len(text), "selectionEnd": len(text)}
        self._send("Input.imeSetComposition", {"text": text, **ends})

    def commit(self, text):
        self._send("Input.insertText", {"text": text})

    def press(self, key, code=229):
        self._send(
            "Input.dispatchKeyEvent",
            {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": code},
        )


@pytest.fixture
def ime(page):
    flow.set_language("zh")
    yield InputMethod(page)
    flow.set_language("en")


@pytest.fixture
def box(page, ime):
    weight, other = flow.Parameter([1.0, 2.0], "权重"), flow.Parameter([3.0, 4.0], "w1")
    longer = flow.Parameter([5.0, 6.0], "权重二")
    with flow.record() as recording:
        flow.optimizers.SGD(0.1).minimize(ops.mean(ops.tanh(ops.exp(longer) * other) * weight))
    page.set_content(flow.show(recording).drawing.page())
    page.locator(".tf-stepper").press("/")
    return page.get_by_role("searchbox")


def expect_step(page, number):
    expect(page.locator(".tf-position")).to_contain_text(f"第 {number} /")


def test_only_committed_text_is_searched_for(page, ime, box):
    ime.compose("tan")
    expect(box).to_have_value("tan")
    expect_step(page, 1)
    expect(page.locator(".tf-search output")).to_be_empty()
    ime.commit("权重")
    expect_step(page, 4)  # and not the first, which reads a longer name
    page.keyboard.press("Enter")
    expect(page.locator(".tf-search output")).to_contain_text("2 /")


@pytest.mark.parametrize("composing", [True, False], ids=["composing", "just after, in Safari"])
def test_the_keys_that_pick_characters_do_nothing_else(page, ime, box, composing):
    page.evaluate("window.heard = 0; addEventListener('keydown', () => heard++)")
    ime.compose("quan")
    ime.commit("权重")
    for key in ["Enter", "Escape", "ArrowDown", "ArrowRight", " ", "b"]:
        if composing:
            ime.compose("er")
        ime.press(key, 0 if composing else 229)
        expect_step(page, 4)
        expect(box).to_be_focused()
    expect(page.locator("[name=play]")).to_have_text("播放")
    assert page.evaluate("heard") == 0  # nor does a notebook hear them


def test_a_cancelled_composition_stays_at_the_match(page, ime, box):
    ime.commit("权重")
    page.keyboard.press("Enter")
    ime.compose("er")
    ime.compose("")
    expect(box).to_have_value("权重")
    expect(page.locator(".tf-search output")).to_contain_text("2 /")


@pytest.mark.parametrize(
    ("typed", "part", "shown"),
    [
        ("Ｗ１", ".tf-tables", "w1"),
        ("ｔａｎｈ", ".tf-op-name", "tanh"),
        ("反向", ".tf-heading .tf-phase", "反向"),
        ("更新后", ".tf-tables", "更新后"),
    ],
)
def test_it_finds_what_the_reader_sees(page, ime, box, typed, part, shown):
    ime.compose("x")
    ime.commit(typed)
    expect(page.locator(part)).to_contain_text(shown)


def test_it_finds_a_line_and_a_weights_update(page, ime, box):
    ime.commit(f"第{page.locator('.tf-code-line.tf-lit').get_attribute('data-line')}行")
    expect(page.locator(".tf-search output")).to_contain_text("1 /")
    box.fill("权重")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".tf-tables")).to_contain_text("权重 更新前")


def test_a_unit_is_picked_once_its_number_is_committed(page, ime):
    page.set_content(flow.show(Model("gru", "to be", 20).unroll()).drawing.page())
    picker, remark = page.locator("[name=unit]"), page.locator(".tf-sums .tf-aside")
    picker.fill("3")
    picker.select_text()
    ime.compose("12")
    expect(remark).to_contain_text(" 3 ")
    ime.commit("12")
    expect(remark).to_contain_text(" 12 ")
