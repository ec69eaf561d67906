"""A small network and its data, for the tests of training."""

import numpy as np

from teachflow import nn, ops


class Affine(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight = nn.Parameter(ops.normal([inputs, outputs], std=0.5))
        self.bias = nn.Parameter(np.zeros(outputs, "float32"))

    def forward(self, x):
        return x @ self.weight + self.bias


class Net(nn.Module):
    def __init__(self, dropout=0.0):
        super().__init__()
        self.body, self.dropout = nn.Sequential(Affine(3, 8), Affine(8, 8)), dropout
        self.head = Affine(8, 2)
        self.register_buffer("calls", 0)

    def forward(self, x):
        if self.training:
            self.calls = self.calls + 1
        return self.head(ops.dropout(ops.tanh(self.body(x)), self.dropout, self.training))


def cross_entropy(scores, labels):
    return ops.mean(ops.softmax_with_cross_entropy(scores, labels)[0])


X = np.random.default_rng(0).normal(size=(50, 3)).astype("float32")
Y = (X.sum(axis=1) > 0).astype("int64")
BATCHES = [(X[start : start + 16], Y[start : start + 16]) for start in range(0, 50, 16)]


def weights(model):
    return {name: value.numpy().tolist() for name, value in model.state_dict().items()}
