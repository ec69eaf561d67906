"""The code that a Plan becomes. A Program's first run is the loop, and later ones are that code."""

import ast
import gc
import tracemalloc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import teachflow as flow
from teachflow import ops
from teachflow.core import codegen
from teachflow.core.op import Op
from teachflow.core.watch import Observer
from teachflow.dialects.paddle import fluid
from teachflow.ops.shapes import same

SIDE = 32  # large enough for an array to be reused
SQUARE = np.random.default_rng(0).normal(size=(SIDE, SIDE)).astype("float32")
UNARY = [
    ops.tanh, ops.relu, ops.square, ops.negative, ops.sigmoid, ops.identity, ops.stop_gradient,
    lambda x: ops.sqrt(abs(x) + 1),
    lambda x: x.T,
    lambda x: x[::-1],
    lambda x: x.reshape(-1).reshape(SIDE, SIDE),
    lambda x: x * 0.5,
    lambda x: x - x[0],
    lambda x: x[:, :1] * x,
    lambda x: x - x.mean(axis=0),
    lambda x: ops.split(x, 1, 0)[0],
    lambda x: flow.cond(x[0, 0] > 0, lambda: x, lambda: -x * 2),
]  # fmt: skip
BINARY = [
    ops.add, ops.subtract, ops.multiply,
    lambda x, y: x / (y * y + 1),
    lambda x, y: ops.tanh(x @ y),
    lambda x, y: ops.where(x > y, x, y),
]  # fmt: skip


@pytest.fixture(autouse=True, params=[codegen.LINES_AT_ONCE, 3], ids=["whole", "in parts"])
def lines_at_once(request, monkeypatch):
    monkeypatch.setattr(codegen, "LINES_AT_ONCE", request.param)


def random_results(seed, *tensors):
    rng, values = np.random.default_rng(seed), list(tensors)

    def pick():
        return values[-1 - min(rng.geometric(0.5) - 1, len(values) - 1)]

    for _ in range(25):
        if rng.random() < 0.5:
            values.append(UNARY[rng.integers(len(UNARY))](pick()))
        else:
            values.append(BINARY[rng.integers(len(BINARY))](pick(), pick()))
    return [values[-1], *(values[i] for i in rng.integers(len(values), size=2))]


@pytest.mark.parametrize("seed", range(40))
def test_a_random_program_gives_the_eager_results_and_changes_nothing_that_it_is_given(seed):
    fed, w, constant = SQUARE.copy(), flow.Parameter(SQUARE.T * 0.5), flow.Tensor(SQUARE * 0.25)
    given = [fed, w.load(), constant.array]
    before = [x.copy() for x in given]
    expected = [y.numpy() for y in random_results(seed, constant, w, flow.Tensor(fed))]
    with flow.Program() as program:
        x = flow.input("x", [None if seed % 2 else SIDE, SIDE])
        results = random_results(seed, constant, w, x)
        gradients = flow.gradients(ops.sum(results[0] * w), [w])
    runs = [flow.Executor().run(program, {"x": fed}, results + gradients) for _ in range(3)]
    for run in runs:
        for got, wanted in zip(run + given, expected + runs[0][3:] + before, strict=True):
            assert_array_equal(got, wanted, strict=True)


def test_a_chain_works_in_one_array():
    fed = np.ones(250_000, "float32")
    with flow.Program() as program:
        x = flow.input("x", [None])
        for _ in range(10):
            x = ops.tanh(x * 2 + 1)
        total = ops.max(x)
    for _ in range(2):
        flow.Executor().run(program, {"x": fed}, [total])
    tracemalloc.start()
    try:
        flow.Executor().run(program, {"x": fed}, [total])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert fed.nbytes < peak < 1.2 * fed.nbytes


def test_an_array_that_is_stretched_only_at_run_time_is_not_reused():
    with flow.Program() as program:
        total = flow.input("a", [None, 2000]) * 2 + flow.input("b", [None, 2000])
    feed = {"a": np.ones((1, 2000), "float32"), "b": np.ones((3, 2000), "float32")}
    for _ in range(2):
        assert_array_equal(flow.Executor().run(program, feed, [total])[0], np.full((3, 2000), 3))


def test_what_a_users_kernel_keeps_is_not_overwritten():
    kept = []
    keep = Op("keep", lambda x: kept.append(x) or x * 0, same)
    with flow.Program() as program:
        doubled = flow.input("x", [SIDE, SIDE]) * 2
        result = keep(doubled) + ops.tanh(doubled)
    for _ in range(2):
        flow.Executor().run(program, {"x": SQUARE}, [result])
    assert_array_equal(kept[1], SQUARE * 2)


def test_a_view_that_starts_later_sees_every_op_and_keeps_what_it_saw():
    class Keeper(Observer):
        seen = ()

        def ran(self, node, inputs, outputs):
            self.seen += ((node.op.name, outputs[0]),)

    with flow.Program() as program:
        result = ops.relu(flow.input("x", [SIDE, SIDE]) * 2)
    for _ in range(2):
        flow.Executor().run(program, {"x": SQUARE}, [result])
    with Keeper() as keeper:
        flow.Executor().run(program, {"x": SQUARE}, [result])
    assert [name for name, _ in keeper.seen] == ["multiply", "relu"]
    assert_array_equal(keeper.seen[0][1], SQUARE * 2)


def test_a_failure_is_told_as_in_the_loop_and_changes_and_keeps_nothing():
    made, w = [], flow.Parameter([1.0, 2.0])
    note = Op("note", lambda x: made.append(weakref.ref(y := x + 1)) or y, same)
    with flow.Program() as program:
        waiting = note(w)
        w.assign(w * 2)
        picked = ops.take(w * 3, flow.input("i", [1], "int64"))
        result = picked + waiting

    def refusal():
        with pytest.raises(IndexError) as caught:
            flow.Executor().run(program, {"i": [5]}, [result])
        return caught.value

    in_the_loop = refusal()
    flow.Executor().run(program, {"i": [1]}, [result])
    in_the_code = refusal()
    gc.collect()
    assert made[-1]() is None
    assert str(in_the_code) == str(in_the_loop)
    assert in_the_code.problem.startswith("take") and "picked = ops.take" in str(in_the_code)
    assert w.numpy().tolist() == [2, 4]


def test_names_and_settings_never_become_code():
    text = "zebra')\nraise SystemExit\r\u2028#"
    scale = flow.define_op(text, lambda x, **settings: x * len(settings))
    with flow.Program() as program:
        result = scale(flow.input(text, [2]) + flow.Parameter([1.0], name=text), **{text: text})
    for _ in range(2):
        assert flow.Executor().run(program, {text: [1.0, 2.0]}, [result])[0].tolist() == [2, 3]
    [compiled] = program.plans.values()
    assert "zebra" not in "".join(compiled.plan(np).code.lines)
    printed = flow.python_code(program, [result])
    assert "zebra" in printed and "zebra" not in (tree := ast.dump(ast.parse(printed)))
    assert "SystemExit" not in tree


def test_the_printed_code_is_the_code_that_runs():
    with flow.Program() as program:
        result = ops.relu(flow.input("x", [None, SIDE]) @ flow.Tensor(SQUARE) + 1)
    [expected] = flow.Executor().run(program, {"x": SQUARE}, [result])
    [compiled] = program.plans.values()
    names = dict(compiled.plan(np).code.namespace)
    exec(flow.python_code(program, result), names)
    assert_array_equal(names["run"](SQUARE)[0], expected)


def test_a_program_is_not_printed_without_its_fetches():
    with flow.Program() as program:
        ops.tanh(flow.input("x", [None]))
    with pytest.raises(flow.TeachflowError, match="what is fetched"):
        flow.python_code(program)


def test_a_fused_op_is_printed_with_its_chain():
    with flow.Program() as program:
        result = ops.tanh(flow.input("x", [None]) * 2)
    outer, _, inner = flow.python_code(flow.optimize(program, [result]), result).partition("Inside")
    assert "op0(x0)" in outer and "# fused:" in outer and "np.tanh(" in inner


def test_a_jitted_function_a_loop_and_a_fluid_program_can_be_printed():
    jitted = flow.jit(lambda x: flow.while_loop(lambda y: y < 9, lambda y: [y @ y], [x]))
    with pytest.raises(flow.TeachflowError, match="not been traced"):
        flow.python_code(jitted)
    jitted(flow.Tensor([[2.0]]))
    assert "= matmul(" in flow.python_code(jitted).partition("# Inside op")[2]
    hidden = fluid.layers.fc(fluid.data("x", [None, 2]), 3)
    assert "fc_0.w_0 float32[2, 3]" in flow.python_code(fluid.default_main_program(), [hidden])
    with pytest.raises(flow.TeachflowError, match=r"teachflow\.jit"):
        flow.python_code(lambda x: x)
