"""A small network whose loss has a spike, because one batch is divided by almost nothing."""

import numpy as np

import teachflow as flow
from teachflow import nn, ops


def train(steps=60, bad=37, spread=1e-3):
    flow.seed(0)
    dice = np.random.default_rng(0)
    net = nn.Sequential(nn.Linear(6, 16), nn.ReLU(), nn.Linear(16, 1))
    optimizer = flow.optimizers.SGD(0.05, clip_norm=1.0)
    for step in range(1, steps + 1):
        raw = flow.Tensor(dice.normal(size=(12, 6)), "float32")
        scale = flow.Tensor(spread if step == bad else 1.0)
        x = ops.tanh(raw) / scale
        loss = ops.mean((net(x) - raw[:, :1]) ** 2)
        optimizer.minimize(loss)
    return net
