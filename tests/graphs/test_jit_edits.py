"""`jit` never runs a stale trace, and does not trace again without need."""

import dataclasses
import functools
import random
import sys
import types
import warnings

import numpy as np
import pytest

import teachflow as flow
from teachflow import nn, ops, optimizers
from tests.support.modules import X, weights
from tests.support.places import StrictPlace

ONE = flow.Tensor(1.0)

NOTEBOOK = """
SCALE, OFFSETS, settings = 1.0, np.zeros(3, "float32"), {"gains": [1.0]}

def helper(x):
    return x * SCALE + OFFSETS

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3))
        self.dropout, self.unused, self.activation = nn.Dropout(0.5), nn.Linear(3, 3), ops.tanh

    def forward(self, x):
        return self.dropout(self.activation(self.body(helper(x)))) * sum(settings["gains"])

net, optimizer = Net(), optimizers.Adam(0.01)

def loss_of(x):
    return ops.mean(net(x) ** 2) + sum(ops.sum(w * w) for w in net.parameters()) * 0.01

@wrap
def step(x):
    optimizer.minimize(loss := loss_of(x))
    return loss

predict = wrap(lambda x: net(x))
measure = wrap(loss_of)
"""
EDITS = [
    "net.eval()",
    "net.train()",
    "net.dropout.training = not net.dropout.training",
    "net.dropout.p = r / 2",
    "net.activation = ops.sigmoid",
    "net.body[0] = nn.Linear(3, 3)",
    "net.body.append(nn.Linear(3, 3))",
    "net.body.insert(1, nn.ReLU())",
    "if len(net.body) > 1: del net.body[-1]",
    "net.body[0].weight = nn.Parameter(np.full((3, 3), r, 'float32'))",
    "net.body[0].weight.trainable = not net.body[0].weight.trainable",
    "net.unused = nn.Linear(3, 2)",
    "net.extra = None",
    "net.extra = nn.Parameter(r)",
    "if hasattr(net, 'extra'): del net.extra",
    "net.load_state_dict({k: v.numpy() // 2 + 1 for k, v in net.state_dict().items()})",
    "net.to(StrictPlace())",
    "net.to(flow.CPUPlace())",
    "net = Net()",
    "Net.forward = lambda self, x, k=r: self.body(x) * k",
    "optimizer.learning_rate = r / 10",
    "optimizer.learning_rate = lambda step, k=r: k / (10 + step)",
    "optimizer = optimizers.Momentum(0.01, r)",
    "SCALE = r",
    "OFFSETS[1] = r",
    "settings['gains'].append(r / 4)",
    "settings = {'gains': [r]}",
    "def helper(x, k=r): return x - k * SCALE",
]
CALLS = [
    "result = step(X[:8])",
    "result = step(X[8:12])",
    "result = predict(X[:8])",
    "with flow.no_grad(): result = predict(X[:8])",
    "optimizer.minimize(result := measure(X[:8]))",
]


def history(wrap, cells):
    flow.seed(0)
    names = {"np": np, "flow": flow, "nn": nn, "ops": ops, "optimizers": optimizers, "X": X}
    names |= {"wrap": wrap, "StrictPlace": StrictPlace, "result": ONE}
    exec(NOTEBOOK, names)
    for cell, r in cells:
        names["r"] = r
        exec(cell, names)
        yield cell, names["result"].tolist(), weights(names["net"])


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_in_a_notebook(seed):
    rng = random.Random(seed)
    cells = [(rng.choice(rng.choice([EDITS, CALLS, CALLS])), rng.random()) for _ in range(60)]
    assert list(history(flow.jit, cells)) == list(history(lambda f: f, cells))


@pytest.mark.parametrize("edit", EDITS)
def test_each_edit_between_two_calls(edit):
    cells = [(cell, 0.3) for cell in (CALLS[0], CALLS[2], edit, CALLS[0], CALLS[2])]
    assert list(history(flow.jit, cells)) == list(history(lambda f: f, cells))


class Counting(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.dropout, self.traces = nn.Linear(3, 3), nn.Dropout(0.5), 0
        self.losses = []

    def forward(self, x):
        self.traces += 1
        return self.dropout(self.linear(x))


def test_what_needs_no_new_trace():
    net, adam = Counting(), optimizers.Adam(0.1)
    step = flow.jit(lambda x: adam.minimize(ops.sum(net(x))))
    for epoch in range(1, 4):
        for training in (True, False):
            step(X)
            net.train(training)
        net.losses.append(ONE * epoch)
        net.epoch, net.dropout.p, adam.learning_rate = epoch, epoch / (2 * epoch), 0.1 / epoch
        net.load_state_dict(net.state_dict())
    assert net.traces == 2


@dataclasses.dataclass(slots=True)
class Slotted:
    k: float = 1.0


class Base:
    factor = 1.0

    def __init__(self):
        self._k = 1.0

    @property
    def k(self):
        return self._k * self.factor

    def __call__(self, x):
        return x * self.k


class Derived(Base):
    def __call__(self, x):
        return super().__call__(x)


class Traced(Base):
    @flow.jit
    def __call__(self, x):
        return x * self.own

    own = 1.0


def with_decorator(f):
    return functools.wraps(f)(lambda x: f(x))


@pytest.mark.parametrize(
    ("reading", "edit"),
    [
        ("lambda x: x * slotted.k", "slotted.k = 2.0"),
        ("lambda x: x * dataclasses.astuple(slotted)[0]", "slotted.k = 2.0"),
        ("lambda x: x * getattr(thing, '_' + 'k')", "thing._k = 2.0"),
        ("thing", "thing._k = 2.0"),
        ("thing.__call__", "type(thing).factor = 2.0"),
        ("lambda x: traced(x)", "traced.own = 2.0"),
        ("thing", "thing.factor = 2.0"),
        ("lambda x: type(thing)()(x)", "type(thing).factor = 2.0"),
        ("lambda x: x * config.k", "config.k = 2.0"),
        ("lambda x: x * imported()", "config.k = 2.0"),
        ("lambda x, get=table.get: x * get('k')", "table['k'] = 2.0"),
        ("lambda x: x * sum(table.values())", "table['new'] = 1.0"),
        ("lambda x: x * len(members)", "members.add(5)"),
        ("lambda x: x * T", "T = T * 2"),
        ("lambda x: x * abs(1)", "abs = lambda x: 2"),
        ("functools.partial(lambda t, x: x * t['k'], table)", "table['k'] = 2.0"),
        ("with_decorator(scaled)", "K = 2.0"),
        ("flow.no_grad()(scaled)", "K = 2.0"),
        ("flow.grad(scaled)", "K = 2.0"),
        ("lambda x, inner=flow.jit(scaled): inner(x)", "K = 2.0"),
        ("flow.grad(flow.define_op('op', abs, lambda g, out, x: g * K))", "K = 2.0"),
        ("scaled", "scaled.__code__ = (lambda x: x * 2).__code__"),  # as %autoreload does
    ],
)
def test_each_way_to_reach_a_value(reading, edit, monkeypatch):
    config = types.ModuleType("jit_config")
    monkeypatch.setitem(sys.modules, "jit_config", config)
    config.k = 1.0
    names = {name: globals()[name] for name in ("flow", "functools", "dataclasses")}
    names |= {"slotted": Slotted(), "thing": type("Fresh", (Derived,), {})(), "config": config}
    names |= {"table": {"k": 1.0}, "members": {1}, "T": ONE, "with_decorator": with_decorator}
    names["traced"] = Traced()
    exec("K = 1.0\nscaled = lambda x: x * K", names)
    exec("def imported():\n from jit_config import k\n return k", names)
    f = flow.jit(eval(reading, names))
    assert f(ONE).item() == 1
    exec(edit, names)
    assert f(ONE).item() == 2


def test_a_closure_variable_and_an_argument():
    k, given = 1.0, Slotted()
    f = flow.jit(lambda x, given: x * k * given.k)
    assert f(ONE, given).item() == 1
    k = 2.0
    assert f(ONE, given).item() == 2
    given.k = 3.0
    assert [f(ONE, given).item(), f(ONE, Slotted()).item()] == [6, 2]


def counting():
    state = Slotted(0.0)

    def f(x):
        state.k += 1
        return x * state.k

    return f


def counting_unnamed():
    state = Slotted(0.0)

    def f(x):
        state.k += 1
        return x * dataclasses.astuple(state)[0]

    return f


def drawing():
    rng = np.random.default_rng(0)
    return lambda x: x * rng.random()


def iterating():
    numbers = iter(range(100))
    return lambda x: x * next(numbers)


def hiding():
    get = functools.cache(lambda: nn.Sequential(nn.Linear(1, 1), nn.Dropout()))
    get()
    return lambda x: get()(x.reshape(1))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (counting, "reads and changes state.k"),
        (counting_unnamed, "reads and changes state.k"),
        (drawing, "reads and changes rng"),
        (lambda: lambda x: x * np.random.rand(), "NumPy's random numbers"),
        (iterating, "the iterator numbers"),
        (hiding, "a library is between"),
    ],
)
def test_a_function_that_a_trace_cannot_repeat_is_traced_each_time(make, reason):
    def results(wrap):
        flow.seed(0)
        f = wrap(make())
        return [f(ONE).item() for _ in range(12)]

    with pytest.warns(UserWarning, match=reason) as caught:
        assert results(flow.jit) == results(lambda f: f)
    assert len(caught) == 1


def test_a_function_that_sets_the_mode_sets_it_every_time():
    net = Counting()
    f = flow.jit(lambda x: net.eval()(x))
    for _ in range(3):
        net.train()
        f(X)
        assert not net.training


def test_only_steady_retracing_warns():
    f = flow.jit(lambda x, k: x * k)
    with warnings.catch_warnings(action="error"):
        for k in range(20):
            f(ONE, k), f(ONE, k)
    with pytest.warns(UserWarning, match="a plain argument keeps changing"):
        for k in range(20, 30):
            f(ONE, k)


def test_a_large_array_that_it_reads_warns():
    large = np.zeros(1_000_000)
    with pytest.warns(UserWarning, match="all of large"):
        flow.jit(lambda x: x / len(large))(ONE)
