"""`%%live` and its options, in a real JupyterLab."""

import re

from playwright.sync_api import expect

SETUP = """%load_ext teachflow
import os, time
import numpy as np
import teachflow as flow

xs = np.float32([[1], [2], [3], [4]])
w1, w2 = flow.Parameter([[1.0, -1.0]], "hidden.w"), flow.Parameter([[0.1], [0.1]], "out.w")
def error():
    return flow.ops.mean((flow.ops.relu(xs @ w1) @ w2 - 2 * xs) ** 2)
def train(steps, parameters=None):
    for _ in range(steps):
        flow.optimizers.SGD(0.002).minimize(error(), parameters)"""
EVERYTHING = """%%live {"test loss": error, "w": lambda: w2[0]}, earlier=first, log_scale=True, \
gradients=True, updates=True, dead_units=True as second
train(30)
while not os.path.exists("enough"):
    train(1)
    time.sleep(0.05)"""
CLIPPED = """svg => {
    const frame = svg.getBoundingClientRect();
    return [...svg.querySelectorAll("text")].filter(text => {
        const box = text.getBoundingClientRect();
        return box.width && (box.right > frame.right || box.bottom > frame.bottom);
    }).map(text => text.textContent);
}"""


def test_every_panel_is_drawn_while_training_and_stays(lab):
    lab.page.set_viewport_size({"width": 800, "height": 1000})
    lab.create(SETUP, "%%live name='warm-up' as first\ntrain(20)", EVERYTHING, "second.figure()")
    lab.run(0)
    lab.run(1)
    lab.start(2)
    output = lab.output(2)
    labels = ["test loss:", "warm-up:", "gradient size", "update ÷ weight", "hidden: 50%"]
    try:
        for label in labels:
            expect(output.locator(".tf-live")).to_contain_text(label)
    finally:
        (lab.folder / "enough").touch()
    picture = output.locator(".tf-view:not(.tf-live) svg")
    expect(picture.locator("polyline")).to_have_count(3 + 1 + 2 + 2 + 1)
    assert picture.evaluate(CLIPPED) == []
    lab.run(3)
    expect(lab.output(3).locator("img")).to_have_count(1)


def test_trouble_is_put_in_words_and_the_curve_outlasts_a_failure(lab):
    lab.create(
        SETUP,
        "%%live\ntrain(8, [w2])\nraise ValueError('on purpose')",
        "%%live\nwith flow.check_numerics():\n"
        "    for _ in range(99):\n        flow.optimizers.SGD(2).minimize(flow.ops.sum(w2**2))",
        "%%live\ntrain(5)\nwhile True:\n    print('waiting')\n    time.sleep(1)",
        "%%live gradient=True\npass",
        "%%live train(5)\npass",
    )
    for cell in range(3):
        lab.run(cell)
    expect(lab.output(1)).to_contain_text("hidden.w gets no gradient")
    expect(lab.output(1)).to_contain_text("on purpose")
    expect(lab.output(2)).to_contain_text("The loss is diverging")
    expect(lab.output(2)).to_contain_text("power made inf out of finite numbers")

    lab.start(3)
    expect(lab.output(3)).to_contain_text("waiting")
    lab.command("notebook:interrupt-kernel")
    expect(lab.output(3)).to_contain_text("You stopped this cell")
    for cell in (1, 2, 3):
        expect(lab.output(cell).locator(".tf-view:not(.tf-live) .tf-picture")).to_be_visible()

    for cell, fix in ((4, "Did you mean 'gradients'?"), (5, "Put the code on the lines below")):
        lab.run(cell)
        expect(lab.output(cell)).to_contain_text(fix)


SLOW_FIT = """class Slow(flow.callbacks.Callback):
    def on_step_end(self, run):
        time.sleep(0 if os.path.exists("seen") else 0.2)

    def on_epoch_end(self, run):
        print("mine")

net, sgd = flow.nn.Linear(1, 1), flow.optimizers.SGD()
run = flow.fit(net, flow.nn.MSELoss(), sgd, [(xs, 2 * xs)] * 400, 2, callbacks=[Slow()])"""


def test_the_bar_of_fit_shows_and_is_not_saved(lab):
    lab.create(SETUP, SLOW_FIT)
    lab.run(0)
    lab.start(1)
    try:
        expect(lab.output(1)).to_contain_text(re.compile(r"epoch 1/2: +\d+%.*/400 .*loss"))
    finally:
        (lab.folder / "seen").touch()
    expect(lab.output(1)).to_contain_text("epoch 2/2  loss")
    [output] = lab.save().cells[1].outputs
    lines = [line.rstrip().partition("  loss")[0] for line in output.text.splitlines()]
    assert lines == ["mine", "epoch 1/2", "mine", "epoch 2/2"]
