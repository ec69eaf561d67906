import sys

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops
from teachflow.compiler import fusing
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf


def wasteful(x):
    return ops.exp(x) + ops.exp(x)


@pytest.mark.parametrize(
    ("compiler", "tensor"),
    [(flow.jit, flow.Tensor), (tf.function, tf.constant), (ms.jit, ms.Tensor)],
)
def test_a_trace_is_optimized_unless_a_view_watches(compiler, tensor, monkeypatch):
    calls = []

    def counting(x):
        calls.append(x)
        return np.exp(x)

    counting.__module__ = ops.exp.kernel.__module__
    monkeypatch.setattr(ops.exp, "kernel", counting)
    f, x = compiler(wasteful), tensor(np.float32([1, 2]))
    quick = f(x).numpy()
    assert len(calls) == 1
    with flow.profile() as profile:
        watched = f(x).numpy()
    assert len(calls) == 3
    assert {cost.op: cost.calls for cost in profile.costs} == {"exp": 2, "add": 1}
    assert quick.tobytes() == watched.tobytes()
    assert len(f._describe_().nodes) == 3


def test_a_training_step_with_fused_ops_equals_the_eager_one(monkeypatch):
    monkeypatch.setattr(fusing, "PIECE", 1)
    monkeypatch.setattr(fusing, "OPS_THAT_PAY", 2)
    x = np.random.default_rng(0).normal(size=(16, 4)).astype("float32")

    def trained(wrap):
        flow.seed(0)
        net = nn.Sequential(nn.Linear(4, 8), nn.GELU(), nn.Dropout(0.3), nn.Linear(8, 4), nn.Tanh())
        adam = flow.optimizers.Adam(0.1)
        step = wrap(lambda x: adam.minimize(ops.mean((net(x) - x) ** 2)))
        for _ in range(3):
            step(flow.Tensor(x))
        return step, [w.numpy().tobytes() for w in net.parameters()]

    step, weights = trained(flow.jit)
    assert weights == trained(lambda step: step)[1]
    assert fusing.fused in [node.op for node in step._describe_()._optimized._program.nodes]


def test_the_work_of_optimizing_is_linear():
    def calls_for(length):
        with flow.Program() as program:
            y = flow.input("x", [3])
            for _ in range(length):
                y = ops.tanh(y * ops.sqrt(2.0)) + ops.tanh(y * ops.sqrt(2.0))
        calls = []
        sys.setprofile(lambda frame, event, arg: calls.append(None))
        try:
            flow.optimize(program, y)
        finally:
            sys.setprofile(None)
        return len(calls)

    assert calls_for(400) < 4.2 * calls_for(100)


def test_a_tensor_that_follows_the_users_array_is_neither_folded_nor_merged():
    first, second = np.ones((2, 3), "float32")
    a, b = ms.Tensor.from_numpy(first), ms.Tensor.from_numpy(second)
    f, x = ms.jit(lambda x: (x * (a * 2), x + a, x + b)), ms.Tensor(np.ones(3, "float32"))
    f(x)
    first[:] = 5
    assert [y.asnumpy()[0] for y in f(x)] == [10, 6, 2]
