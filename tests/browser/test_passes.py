"""Stepping through the compiler's passes, in a saved page."""

import numpy as np
from playwright.sync_api import expect

import teachflow as flow
from teachflow import ops


def test_each_pass_marks_what_it_takes_away(page, tmp_path):
    def idle(program):
        return program

    idle.__name__ = "</script><b>"
    with flow.Program() as program:
        x = flow.input("<i>x</i>", [None])
        scale, _ = ops.sqrt(2.0), ops.exp(x)
        y = ops.mean(ops.tanh(x * scale) + ops.tanh(x * scale))
    feed, passes = {x.name: np.ones(9, "float32")}, ["prune", "fold", "merge", "fuse", idle]
    flow.show_passes(program, y, feed, passes).save(tmp_path / "view.html")
    page.goto((tmp_path / "view.html").as_uri())
    view = page.locator(".tf-walk")
    boxes, going = view.locator(".tf-op:visible"), view.locator(".tf-going:visible .tf-name")
    expect(boxes).to_have_count(8)
    for name, gone, left in [
        ("prune", ["exp"], 7),
        ("fold", ["sqrt"], 6),
        ("merge", ["multiply", "tanh"], 4),
        ("fuse", ["multiply", "tanh", "add"], 2),
    ]:
        view.get_by_role("button", name="Next").click()
        expect(going).to_have_text(gone)
        expect(view.locator(".tf-current .tf-name")).to_have_text(name)
        view.press("ArrowRight")
        expect(boxes).to_have_count(left)
    expect(view.locator(".tf-added:visible .tf-name")).to_have_text("multiply+tanh+add")
    view.locator("[data-row]").last.click()
    expect(view.locator(".tf-story")).to_have_text("After </script><b> It finds nothing to do.")
    expect(view.locator("b, i")).to_have_count(0)
