"""Print what `live()` costs in CPU time, beside each budget. It exits with 1 if one is missed.

python tests/benchmarks/live.py

Training runs in an in-process notebook shell, so the time includes every redraw and the final
picture. Watched and unwatched steps take turns, so that other load on the machine slows both.
They do so in random order, and what was built beforehand is frozen: a full garbage collection can
take longer than a step, and at a regular interval it would always fall on the same side.

Each figure is the median of several whole runs. The median step would hide the few that measure.
"""

import contextlib
import gc
import io
import random
import statistics
import sys
import time

import numpy as np
from IPython.core.interactiveshell import InteractiveShell

import teachflow as flow
from teachflow.core.grouping import Objective
from teachflow.dialects import mindspore as ms
from teachflow.dialects.paddle import fluid
from teachflow.watching.losses import unobserved

BLOCKS, WIDTH, BATCH, RUNS = 50, 32, 64, 3
EVERYTHING = {"gradients": True, "updates": True, "dead_units": True}
XS = np.random.default_rng(0).normal(size=(BATCH, WIDTH)).astype("float32")


def in_fluid():
    h = x = fluid.data("x", [None, WIDTH])
    for _ in range(BLOCKS):
        h = h + fluid.layers.fc(fluid.layers.batch_norm(h), WIDTH, act="relu")
    fluid.optimizer.Adam(1e-4).minimize(fluid.layers.mean(fluid.layers.square(h - x)))
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    return lambda: exe.run(feed={"x": XS})


def in_eager_mindspore():
    class Block(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.norm = ms.nn.BatchNorm1d(WIDTH)
            self.fc = ms.nn.Dense(WIDTH, WIDTH, activation="relu")

        def construct(self, h):
            return h + self.fc(self.norm(h))

    ms.context.set_context(mode=ms.PYNATIVE_MODE)
    net, x = ms.nn.SequentialCell([Block() for _ in range(BLOCKS)]), ms.Tensor(XS)
    loss = ms.nn.WithLossCell(net, ms.nn.MSELoss())
    step = ms.nn.TrainOneStepCell(loss, ms.nn.Adam(net.trainable_params(), 1e-4)).set_train()
    return lambda: step(x, x)


def seconds(action):
    start = time.process_time()
    action()
    return time.process_time() - start


@contextlib.contextmanager
def watched(**options):
    with contextlib.redirect_stdout(io.StringIO()), flow.live(**options) as run:
        yield run


def percent_added(step, options, steps, seed=0):
    gc.collect()
    gc.freeze()
    dice, plain, start = random.Random(seed), 0.0, time.process_time()
    with watched(**options):
        for _ in range(steps):
            for is_watched in dice.sample([True, False], 2):
                if is_watched:
                    step()
                else:
                    with unobserved():
                        plain += seconds(step)
    return 100 * ((time.process_time() - start - plain) / plain - 1)


def redraw_milliseconds(run):
    """With ten new losses before each redraw."""

    def redraw():
        run.losses.extend(run.losses[-10:])
        run._screen.redraw()

    return 1000 * statistics.median(seconds(redraw) for _ in range(51))


def measure():
    # Some seconds of training each. A shorter run pays a larger share for its final picture.
    for name, build, steps in (("Fluid", in_fluid, 500), ("MindSpore", in_eager_mindspore, 200)):
        step = build()
        percent_added(step, EVERYTHING, steps=3)  # imports and compiles
        for label, options in (("live()", {}), ("all panels", EVERYTHING)):
            runs = [percent_added(step, options, steps, seed) for seed in range(RUNS)]
            yield f"{name}, {steps} steps, {label}: % added", statistics.median(runs), 10

    flow.reset()
    step = in_fluid()
    for label, options in (("live()", {}), ("all panels", EVERYTHING)):
        with watched(**options) as run:
            for _ in range(200):
                step()
            milliseconds = redraw_milliseconds(run)
        yield f"{label}: ms a redraw", milliseconds, 5

    noise = np.random.default_rng(0).uniform(1, 2, 1_000_000).tolist()
    for count in (1000, 1_000_000):
        with watched() as run:
            for loss in noise[:count]:
                run.saw_loss(np.float32(loss), Objective("loss", ()))
            milliseconds = redraw_milliseconds(run)
        yield f"{count:,} steps: ms a redraw", milliseconds, 5
        output = flow.show(run).drawing.output()
        yield f"{count:,} steps: kB of output", sum(map(len, output.values())) / 1000, 150


InteractiveShell.instance().kernel = None  # which is how live() tells a notebook from a terminal
missed = False
for title, figure, budget in measure():
    print(
        f"{title:<46}{figure:7.1f}   budget {budget}{'   MISSED' * (figure > budget)}", flush=True
    )
    missed |= figure > budget
sys.exit(missed)
