"""Any passes, in any order, leave all that a run does as it was, to the last bit."""

import random

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.compiler import fusing
from teachflow.core.journal import undone
from teachflow.ops import collectives

NAMES = ["prune", "fold", "merge", "fuse"]
noisy = flow.define_op(
    "noisy",
    lambda x: x + np.float32(np.random.rand()),
    gradient=lambda g, out, x: g,
    shape=lambda shape: shape,
)


def random_program(seed, log):
    choose = random.Random(seed)
    w, b = flow.Parameter(np.eye(3, dtype="float32")), flow.Parameter([0.5, -1.0, 2.0])
    state = flow.Parameter([1.0, 2.0, 3.0], trainable=False)

    def printed(x):
        return ops.tap(x, lambda array: log.append(array.tobytes()))

    def assigned(x):
        state.assign(ops.tanh(ops.mean(x, axis=0)))
        return x

    def looped(x, f):
        return flow.while_loop(lambda i, x: i < 2, lambda i, x: [i + 1, f(x)], [0, x])[1]

    recipes = [
        lambda x, y: x + y,
        lambda x, y: x - y,
        lambda x, y: y - x,
        lambda x, y: ops.tanh(x * y),
        lambda x, y: x * ops.sigmoid(x),
        lambda x, y: ops.where(x > y, x, 0.5),
        lambda x, y: x * 0.0,
        lambda x, y: x * -0.0,
        lambda x, y: x @ w + b,
        lambda x, y: x + state,
        lambda x, y: x[:, ::-1],
        lambda x, y: x[:, ::1],
        lambda x, y: ops.softmax(x, axis=0),
        lambda x, y: ops.softmax(x, axis=1),
        lambda x, y: x * ops.sqrt(flow.Tensor([1.0, 2.0, 3.0]) + 1),
        lambda x, y: x + ops.normal([3]),
        lambda x, y: ops.dropout(x),
        lambda x, y: ops.stop_gradient(x),
        lambda x, y: flow.recompute(lambda z: ops.tanh(ops.dropout(z) @ w))(x),
        lambda x, y: x + printed(flow.Tensor(2.0)),
        lambda x, y: printed(x),
        lambda x, y: assigned(x),
        lambda x, y: x + noisy(flow.Tensor(1.0)),
        lambda x, y: collectives.all_reduce(x),
        lambda x, y: flow.cond(ops.sum(x) > 0, lambda: printed(y), lambda: x * 2),
        lambda x, y: flow.cond(ops.sum(y) > 0, lambda: assigned(x), lambda: y),
        lambda x, y: looped(x, ops.dropout),
        lambda x, y: looped(x, lambda z: z * y),
    ]
    with flow.Program() as program:
        values = [flow.input("x", [None, 3]), ops.fill([5, 3], 1.0) * 0.3]
        for _ in range(12):
            recipe, x, y = choose.choice(recipes), *choose.choices(values[-4:], k=2)
            values += [recipe(x, y) for _ in range(choose.choice([1, 1, 2]))]
        if seed % 2:
            optimizer = choose.choice([flow.optimizers.SGD, flow.optimizers.Adam])(0.01)
            optimizer.minimize(ops.mean(ops.tanh(values[-1] @ w)))
    return program, [*choose.sample(values, 2), w, b, state]


def all_that_happens(program, fetches, log, place, monkeypatch):
    monkeypatch.setattr(collectives, "gathered_for", lambda action, x: log.append(action))
    log.clear()
    with undone():
        flow.seed(1)
        np.random.seed(1)
        for x in np.random.RandomState(0).randn(3, 5, 3).astype("float32"):
            for array in flow.Executor(place).run(program, {"x": x}, fetches):
                log.append((array.dtype, array.shape, array.tobytes()))
        return [*log, ops.normal([]).item(), np.random.rand()]


@pytest.mark.parametrize("seed", range(60))
def test_passes_in_any_order_change_no_result_and_no_effect(seed, monkeypatch):
    monkeypatch.setattr(fusing, "PIECE", 1 if seed % 3 else 1000)
    log, choose, place = [], random.Random(seed), flow.CPUPlace()
    program, fetches = random_program(seed, log)
    listing, wanted = repr(program), all_that_happens(program, fetches, log, place, monkeypatch)
    for passes in [None, choose.sample(NAMES, 4), choose.choices(NAMES, k=6)]:
        log.clear()
        optimized = flow.optimize(program, fetches, passes)
        assert log == []
        assert len(optimized.nodes) < len(program.nodes) or passes
        assert all_that_happens(optimized, fetches, log, place, monkeypatch) == wanted
    assert repr(program) == listing


@pytest.mark.parametrize("seed", range(4))
def test_on_each_device(seed, place, monkeypatch):
    log = []
    program, fetches = random_program(seed, log)
    wanted = all_that_happens(program, fetches, log, place, monkeypatch)
    optimized = flow.optimize(program, fetches)
    assert all_that_happens(optimized, fetches, log, place, monkeypatch) == wanted


@pytest.mark.parametrize("seed", range(4))
def test_the_result_can_be_shown_and_stepped(seed):
    program, fetches = random_program(seed, [])
    optimized = flow.optimize(program, fetches)
    with flow.record() as recording:
        flow.Executor().run(optimized, {"x": np.ones((5, 3), "float32")}, fetches)
    assert "Graph of ops" in repr(flow.show(optimized))
    assert "tf-stepper" in flow.show(recording).drawing.page()
