"""From a point of the loss curve to the op behind it; and curves with a spike, or two losses."""

import pytest
from playwright.sync_api import expect

import teachflow as flow
from tests.support.spiking import train


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("travel") / "run.html"
    with flow.live(keep_steps=True) as run:
        train()
    flow.show(run).save(path)
    return path.as_uri(), run


def point(page, step):
    page.evaluate("scrollTo(0, 0)")  # an opened stepper is scrolled into view
    box = page.locator(f"[data-kept='{step}']").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_click_on_the_spike_opens_the_op_that_made_it(page, saved):
    address, _ = saved
    page.goto(address)
    expect(page.locator(".tf-travel .tf-footnote")).to_contain_text("Kept 24 of 60 steps: 1, ")
    page.mouse.click(*point(page, 1))
    expect(page.locator(".tf-visit-title")).to_have_text("Inside training step 1")
    page.mouse.click(*point(page, 37))
    expect(page.locator(".tf-visit-title")).to_have_text("Inside training step 37")
    expect(page.locator(".tf-op-name")).to_have_text("divide")
    expect(page.locator(".tf-op-name")).to_be_in_viewport()
    expect(page.locator(".tf-detail")).to_contain_text("0.001")
    expect(page.locator(".tf-code-line.tf-lit")).to_contain_text("/ scale")

    page.locator(".tf-travel").press("ArrowLeft")  # the same op, one step earlier
    expect(page.locator(".tf-visit-title")).to_have_text("Inside training step 36")
    expect(page.locator(".tf-op-name")).to_have_text("divide")
    expect(page.locator(".tf-detail")).not_to_contain_text("0.001 ")


def test_dragging_changes_the_maps_and_opens_nothing(page, saved):
    address, run = saved
    page.goto(address)
    page.get_by_role("combobox", name="Layer").select_option(index=1)
    page.mouse.move(*point(page, 1))
    page.mouse.down()
    seen = []
    for step in (1, 37, 60):
        page.mouse.move(*point(page, step), steps=3)
        expect(page.locator(".tf-story")).to_contain_text(f"Step {step} loss = ")
        seen += page.locator(".tf-map img").evaluate_all("maps => maps.map(map => map.src)")
    page.mouse.up()
    assert len(set(seen)) == 9
    last = [v.value for e in run.recording(60).events for v in e.inputs if v.name == "2.weight"]
    expect(page.locator("[data-kind=weights]")).to_contain_text(f"{abs(last[0]).max():.3g}")
    expect(page.locator(".tf-stepper")).to_have_count(0)


def test_the_keyboard_alone_gets_there_and_back(page, saved):
    page.goto(saved[0])
    for key, words in [("Tab", "Step 37 "), ("End", "Step 60 "), ("Home", "Step 1 ")]:
        page.keyboard.press(key)
        expect(page.locator(".tf-story")).to_contain_text(words)
    page.get_by_role("button", name="Spike").press("Enter")
    page.locator(".tf-travel").press("Enter")
    expect(page.locator(".tf-stepper")).to_be_focused()
    expect(page.locator(".tf-op-name")).to_have_text("divide")
    page.keyboard.press("End")
    expect(page.locator(".tf-detail .tf-phase")).to_have_text("update")
    expect(page.locator(".tf-story")).to_contain_text("Step 37 ")
    page.keyboard.press("Escape")
    expect(page.locator(".tf-travel")).to_be_focused()


GAN = """%%live keep_steps=True as run
for step in range(20):
    d_loss = (d * g) ** 2 + 5
    optimizer.minimize(d_loss, [d])
    g_loss = flow.ops.exp(g * (20.0 if step == 12 else 0.1))
    optimizer.minimize(g_loss, [g])"""
SETUP = """%load_ext teachflow
import teachflow as flow
d, g = flow.Parameter(1.0, "d"), flow.Parameter(1.0, "g")
optimizer = flow.optimizers.SGD(0.01, clip_norm=1.0)"""


def test_in_a_notebook_a_gan_has_two_curves_and_its_spike_leads_to_the_op(lab):
    lab.create(SETUP, GAN)
    lab.run(0)
    lab.run(1)
    output = lab.output(1)
    curve = output.locator(".tf-travel .tf-picture")
    expect(curve.locator("polyline")).to_have_count(2)
    for words in ("d_loss: 5", "g_loss: 1", "g_loss had a spike", "at step 26"):
        expect(curve).to_contain_text(words)
    output.get_by_role("button", name="Go to that op").click()
    expect(output.locator(".tf-op-name")).to_have_text("multiply")
    expect(output.locator(".tf-code-line.tf-lit")).to_contain_text("g_loss = ")


def test_on_a_phone_the_curve_keeps_its_size_and_scrolls_to_the_step(page, saved):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(saved[0])
    assert page.locator(".tf-travel .tf-picture").bounding_box()["width"] >= 700
    expect(page.locator("[data-kept='37']")).to_be_in_viewport()
    page.locator(".tf-travel").press("Home")
    expect(page.locator("[data-kept='1']")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
