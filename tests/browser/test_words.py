"""Stepping through a beam search and an unrolled layer, and reading their Chinese."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

import teachflow as flow
from teachflow_widgets import fonts
from tests.support import language
from tests.support.language import Model, search

POEM = "白 日 依 山 尽"
MARKUP = ["<b>x</b>", "</script>", "$a$&amp;"]


@pytest.fixture
def visit(page, tmp_path):
    def visit(thing):
        flow.show(thing).save(tmp_path / "view.html")
        page.goto((tmp_path / "view.html").as_uri())
        return page.locator(".tf-walk")

    return visit


def test_the_tree_grows_a_word_at_a_time(visit):
    view = visit(search())
    twigs, story = view.locator(".tf-twig:visible .tf-word"), view.locator(".tf-story")
    expect(twigs).to_have_text(["is", "rains"])
    for _ in range(3):
        view.get_by_role("button", name="Next").click()
    expect(twigs).to_have_text(["is", "rains", "cold", "late", "<e>", "again"])
    expect(story).to_contain_text("2 kept, 1 finished, 1 dropped")
    expect(view.locator(".tf-paths .tf-sum")).to_have_text(["−1.43", "−1.56", "−1.02"])
    view.press("End")
    expect(view.locator(".tf-sentence")).to_have_text(["it rains <e>", "it is cold <e>"])
    twigs.first.click()
    expect(view.locator(".tf-position")).to_have_text("Step 2 of 7")


def test_the_result_brings_a_short_best_path_into_sight(visit):
    view = visit(search({"la": {"la": 0.9, "<e>": 0.1}}, "la", beam_size=30, max_words=30))
    view.press("End")
    expect(view.locator(".tf-best.tf-finished")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("cell", "settings"),
    [("gru", {}), ("gru", {"update_keeps": True}), ("lstm", {}), ("lstm", {"reverse": True})],
)
def test_the_sum_for_a_picked_unit_adds_up(visit, cell, settings):
    reading = Model(cell, POEM, **settings).unroll()
    view = visit(reading)
    view.get_by_label("Unit", exact=True).fill("3")
    for at in range(5)[:: -1 if settings.get("reverse") else 1]:
        expect(view.locator(".tf-story")).to_contain_text(f"After “{reading.words[at]}”")
        cells = view.locator(".tf-sums > :not(.tf-aside)").all_inner_texts()
        for formula, *sides in zip(cells[::3], cells[1::3], cells[2::3], strict=True):
            assert "((" not in sides[0]
            for side in sides:
                code = side[2:].translate(str.maketrans("−·", "-*")).replace("tanh", "Math.tanh")
                value = reading.values[formula[0]][at, 3]
                assert view.page.evaluate(code) == pytest.approx(value, abs=0.03)
        view.press("ArrowRight")


def test_a_click_picks_the_unit_and_the_word(visit):
    reading = Model("gru", POEM).unroll()
    view = visit(reading)
    state = view.locator("[data-step='2'] [data-symbol=h]")
    state.locator("image").click(position={"x": 40, "y": 24})  # squares of 16, four across
    expect(view.get_by_label("Unit", exact=True)).to_have_value("6")
    expect(view.locator(".tf-position")).to_have_text("Step 3 of 5")
    expect(state).to_have_text(f"{reading.values['h'][2, 6]:.2f}".replace("-", "−"))


def test_words_stay_text(visit):
    first, second, third = MARKUP
    view = visit(search({first: {second: 1}, second: {third: 1}}, [first]))
    view.press("End")
    expect(view.locator(".tf-sentence")).to_have_text(" ".join([*MARKUP, "<e>"]))
    view = visit(Model("gru", MARKUP).unroll())
    expect(view.locator(".tf-input + .tf-word")).to_have_text(MARKUP)
    expect(view.locator(".tf-story")).to_contain_text(first)


def test_our_font_draws_every_chinese_character_on_a_machine_with_none(launch, tmp_path):
    dejavu = fonts.folders()[0]
    settings = tmp_path / "fonts.conf"
    settings.write_text(
        f"<fontconfig><dir>{dejavu}</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(settings)}
    with launch(env=environment) as bare:
        page = bare.new_page()
        for name in ["view.svg", "view.html"]:
            flow.show(search({"依": {"山": 0.6, "然": 0.4}, "白": {"日": 1}}, "白 日 依")).save(
                tmp_path / name
            )
            page.goto((tmp_path / name).as_uri())
            page.evaluate("document.fonts.ready")
            # A Chinese character is as wide as the font's size. The box for a missing one is not.
            widths = page.locator("text.tf-word").evaluate_all(
                """texts => texts.flatMap(text => [...text.textContent].flatMap(
                    (letter, at) => letter > "\u3000" ? [text.getSubStringLength(at, 1)] : []))"""
            )
            assert len(widths) >= 5
            assert widths == pytest.approx([13] * len(widths), abs=0.5)


def test_both_views_step_in_jupyterlab(lab):
    lab.create(
        Path(language.__file__).read_text(encoding="utf-8") + "\nfrom teachflow import show",
        "show(search())",
        f"show(Model('lstm', {POEM!r}).unroll())",
    )
    lab.run_all()
    for cell, steps in [(1, 7), (2, 5)]:
        view = lab.output(cell).locator(".tf-walk")
        view.press("ArrowRight")
        view.press("ArrowUp")
        expect(view.locator(".tf-position")).to_have_text(f"Step 3 of {steps}")
        expect(view).to_be_focused()
