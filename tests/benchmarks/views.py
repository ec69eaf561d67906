"""Print what the graph, the stepper and the attention view cost, beside their budgets.

python tests/benchmarks/views.py

Times are CPU time, the median of five. The step is timed in Chromium, if that is installed. The
last two lines need distilgpt2, which `python tests/support/pretrained.py` downloads.
"""

import shutil
import statistics
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import teachflow
from teachflow.dialects.paddle import fluid
from teachflow.models import GPT

layers = fluid.layers


def lenet():
    x = fluid.data("image", [None, 1, 28, 28])
    for filters in (6, 16):
        x = layers.pool2d(layers.conv2d(x, filters, 5, act="relu"), 2, pool_stride=2)
    return layers.fc(layers.fc(x, 120, act="relu"), 84, act="relu")


def residual_blocks():
    x = layers.fc(fluid.data("x", [None, 13]), 32)
    for _ in range(50):
        x = x + layers.fc(layers.batch_norm(x), 32, act="relu")
    return x


def training_program(network):
    teachflow.reset()
    guess = layers.fc(network(), 10, act="softmax")
    loss = layers.mean(layers.cross_entropy(guess, fluid.data("label", [None, 1], "int64")))
    fluid.optimizer.Adam().minimize(loss)
    return fluid.default_main_program()


def seconds_to_show(thing):
    """All that a notebook waits for: the layout, the HTML and the still picture."""
    rounds = []
    for _ in range(5):
        start = time.process_time()
        teachflow.show(thing)._repr_mimebundle_()
        rounds.append(time.process_time() - start)
    return statistics.median(rounds)


def saved_kilobytes(thing, path):
    teachflow.show(thing).save(path)
    return path.stat().st_size / 1000


def one_training_step(program):
    rng, executor = np.random.default_rng(0), fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    feed = {"image": rng.random((64, 1, 28, 28), "float32"), "label": rng.integers(0, 10, (64, 1))}
    with teachflow.record() as recording:
        executor.run(program, feed=feed)
    return recording


def time_travel(program, path, steps=100):
    rng, executor = np.random.default_rng(0), fluid.Executor(fluid.CPUPlace())
    feed = {"image": rng.random((64, 1, 28, 28), "float32"), "label": rng.integers(0, 10, (64, 1))}
    clock = [time.process_time()]
    for watcher in (nullcontext(), teachflow.live(keep_steps=True)):
        with watcher as run:
            for _ in range(steps):
                executor.run(program, feed=feed)
        clock.append(time.process_time())
    size = saved_kilobytes(run, path)
    plain, kept, drawn = np.diff([*clock, time.process_time()])
    report("Time that keep_steps adds to LeNet", 100 * (kept / plain - 1), 100, "%")
    report("LeNet's time travel, drawn", 1000 * drawn, 10_000, "ms")
    report("LeNet's time travel, saved", size, 3000, "kB")


def step_milliseconds(browser, path, steps):
    """The CPU time of a fresh page's main thread for each step: script, layout and paint."""
    with browser.new_page() as page:
        page.goto(path.as_uri())
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        button = page.get_by_role("button", name="Next step").element_handle()
        clock = []
        for _ in range(steps):
            metrics = tools.send("Performance.getMetrics")["metrics"]
            clock += [1000 * m["value"] for m in metrics if m["name"] == "ThreadTime"]
            button.evaluate("""async button => {
                button.click();
                await new Promise(requestAnimationFrame);
                await new Promise(requestAnimationFrame);
            }""")
        return np.diff(clock)


def report(what, figure, budget, unit):
    verdict = "within" if figure <= budget else "OVER"
    print(f"{what:<44}{figure:>8,.0f} {unit}   {verdict} {budget:,} {unit}")


def attention_of_distilgpt2():
    model = GPT.from_pretrained("distilbert/distilgpt2")
    ids = model.tokenizer.encode(" ".join(["It is a truth universally acknowledged."] * 5))[:32]
    rounds = []
    for _ in range(5):
        start = time.process_time()
        output = teachflow.attention_maps(model, [ids])._repr_mimebundle_()
        rounds.append(time.process_time() - start)
    what = "distilgpt2's attention on 32 tokens"
    report(f"{what}, drawn", 1000 * statistics.median(rounds), 2000, "ms")
    report(f"{what}, stored", sum(map(len, output.values())) / 1000, 2000, "kB")


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "view.html"
    program = training_program(residual_blocks)
    report("50 residual blocks with Adam, drawn", 1000 * seconds_to_show(program), 2000, "ms")
    program = training_program(lenet)
    report("LeNet with Adam, drawn", 1000 * seconds_to_show(program), 500, "ms")
    report("LeNet's graph, saved", saved_kilobytes(program, path), 300, "kB")
    recording = one_training_step(program)
    report("LeNet's stepper at batch 64, saved", saved_kilobytes(recording, path), 1500, "kB")
    time_travel(program, path.with_name("travel.html"))
    if chromium := shutil.which("chromium") or shutil.which("chromium-browser"):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            rounds = [step_milliseconds(browser, path, len(recording.events)) for _ in range(5)]
        times = np.median(rounds, axis=0)
        report("A step in the browser, median", np.median(times), 50, "ms")
        report("A step in the browser, slowest", times.max(), 50, "ms")
attention_of_distilgpt2()
