"""The small training problem that the tests of the views share. It also runs as a notebook cell."""

import numpy as np

import teachflow as flow

with flow.Program() as program:
    x, y = flow.input("x", [None, 1]), flow.input("y", [None, 1])
    w = flow.Parameter([[0.0]], name="w")
    prediction = x @ w
    loss = flow.ops.mean((prediction - y) ** 2)
    flow.optimizers.SGD(0.01).minimize(loss)

xs = np.float32([[1], [2], [3], [4]])


def train(steps=1):
    feed = {"x": xs, "y": 2 * xs}
    return [float(flow.Executor().run(program, feed, [loss])[0]) for _ in range(steps)]
