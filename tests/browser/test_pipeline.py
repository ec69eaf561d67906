"""The pipeline view as a student meets it."""

import nbformat
from nbconvert import HTMLExporter
from playwright.sync_api import expect

SETUP = "%load_ext teachflow\nimport teachflow, tensorflow as tf\ntf.random.set_seed(1)"
SHOW = "teachflow.show(tf.data.Dataset.range(4).shuffle(4).batch(3))"  # gives 2 1 0 3


def expect_waiting(view, labels):
    expect(view.locator(".tf-token:visible .tf-digits")).to_have_text(list(labels))


def steps_by_keyboard(view, keyboard):
    expect(view.locator(".tf-item:visible .tf-digits")).to_have_text(list("012321032103"))
    view.get_by_role("slider", name="Step").press("Home")
    expect(view.locator(".tf-item:visible")).to_have_count(1)
    for _ in range(3):
        keyboard.press("ArrowRight")
    expect_waiting(view, "0123")
    keyboard.press("ArrowRight")
    expect(view.locator(".tf-story")).to_contain_text("shuffle(4) draws sample 2 from its buffer")
    expect_waiting(view, "0132")
    expect(view.locator(".tf-held")).to_have_text(["3 of 4", "1 of 3"])
    keyboard.press("End")
    expect_waiting(view, "")


def test_samples_move_by_keyboard_and_can_be_followed(lab):
    lab.create(SETUP, SHOW)
    lab.run_all()
    view = lab.output(1)
    steps_by_keyboard(view, lab.page.keyboard)
    assert lab.selected_cell() == 1

    view.get_by_role("combobox", name="Follow a sample").select_option("2")
    followed = view.locator(".tf-item .tf-followed")
    expect(followed).to_have_text(["2"] * 3)
    assert len({path.get_attribute("fill") for path in followed.locator("path").all()}) == 1
    view.locator(".tf-item").first.click()
    expect(followed).to_have_text(["0"] * 3)

    view.get_by_role("button", name="Play").press("Space")
    expect(view.locator(".tf-position")).not_to_have_text("Step 10 of 10")
    expect(view.locator(".tf-position")).to_have_text("Step 10 of 10")
    expect(view.get_by_role("button", name="Play")).to_be_visible()

    lab.use_theme("JupyterLab Dark")
    expect(view.locator(".tf-pipeline")).to_have_css("background-color", "rgb(22, 24, 29)")


def test_it_needs_no_kernel_once_saved(lab, page, tmp_path):
    lab.create(SETUP, SHOW)
    lab.run_all()
    expect(lab.output(1).locator(".tf-pipeline")).to_be_visible()
    saved = lab.save()
    lab.open(saved)
    steps_by_keyboard(lab.output(1), lab.page.keyboard)

    exported, _ = HTMLExporter().from_notebook_node(nbformat.from_dict(saved))
    (tmp_path / "exported.html").write_text(exported, encoding="utf-8")
    page.goto((tmp_path / "exported.html").as_uri())
    steps_by_keyboard(page, page.keyboard)
