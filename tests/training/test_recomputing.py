import copy
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow import nn, ops, recompute
from teachflow.ops.losses import binary_cross_entropy
from tests.support.steps import WAYS, training_step


def plain(f):
    return f


def chain(wrap, blocks, layers, width, more=list):
    flow.seed(0)

    def block():
        parts = [[nn.Linear(width, width), nn.Tanh(), *more()] for _ in range(layers)]
        return nn.Sequential(*sum(parts, []))  # noqa: RUF017

    return nn.Sequential(*[wrap(block()) for _ in range(blocks)])


def batch(*shape):
    return np.random.RandomState(0).randn(*shape).astype("float32")


def traced_peak(step):
    tracemalloc.start()
    try:
        step()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("way", [*WAYS, "gradients", "jitted model"])
def test_a_chain_of_64_layers_with_dropout_needs_much_less_memory(way):
    x, peaks = batch(1024, 32), []
    for wrap in (plain, recompute):
        net = chain(wrap, 8, 8, 32, lambda: [nn.Dropout(0.1)])
        step = training_step(way, flow.jit(net) if way == "jitted model" else net, x)
        if way == "gradients":

            def step(net=net):
                flow.gradients(net(x).sum(), net.parameters())

        step()
        with flow.profile() as p:
            step()
        peaks.append([p.peak_bytes, traced_peak(step)])
    assert max(np.divide(peaks[1], peaks[0])) < 0.35


@pytest.mark.parametrize("way", WAYS)
def test_training_is_the_same_to_the_last_bit_with_dropout_and_batch_norm(way):
    runs = []
    for wrap in (plain, recompute, lambda block: recompute(recompute(block))):
        net = chain(wrap, 2, 2, 6, lambda: [nn.BatchNorm1d(6), nn.Dropout(0.4)])
        step = training_step(way, net, batch(9, 6))
        losses = [step() for _ in range(3)]
        state = {name: value.tolist() for name, value in net.state_dict().items()}
        runs.append((losses, state, ops.uniform([2]).tolist(), net.eval()(batch(2, 6)).tolist()))
        assert state["1.2.num_batches_tracked"] == 3
    assert runs[0] == runs[1] == runs[2]


def test_the_passes_do_not_undo_it():
    feed, peaks, results = {"x": batch(1024, 32)}, [], []
    for wrap in (plain, recompute):
        net = chain(wrap, 8, 8, 32)
        with flow.Program() as program:
            slopes = flow.gradients(net(flow.input("x", [1024, 32])).sum(), net.parameters())
        with flow.profile() as p:
            results.append(flow.Executor().run(flow.optimize(program, slopes), feed, slopes)[0])
        peaks.append(p.peak_bytes)
    assert_array_equal(*results)
    assert peaks[1] < 0.35 * peaks[0]


noisy = flow.define_op("noisy", lambda x: x * np.float32(np.random.rand()), lambda g, y, x: g * y)


def awkward(x, w, leaked):
    """Values that leak, stop, repeat, come from outside, and pass through a branch."""
    h = ops.tanh(x * w + ops.normal([3])) ** 2
    leaked.append(ops.dropout(h, 0.5))
    with flow.no_grad():
        frozen = h * w
    h = noisy(ops.dropout(h, 0.5)) * frozen + ops.stop_gradient(h) * h[::-1]
    h = flow.cond(h.sum() > 0, lambda: h * w, lambda: h - w)
    return {"h": h, "twice": (h, x), "unused": ops.exp(h), "best": h.argmax(), "text": "a"}


@pytest.mark.parametrize("way", ["eager", "jit"])
def test_an_awkward_function_runs_once_and_keeps_its_gradients(way):
    found, w = [], flow.Parameter([0.5, -1.0, 2.0])
    for wrap in (plain, recompute):

        def slopes(x, wrap=wrap):
            x, leaked = x * w, []
            y = wrap(awkward)(x, w, leaked=leaked)
            loss = (y["h"] * y["twice"][0] + y["twice"][1] * leaked[0]).sum()
            assert len(leaked) == 1
            return flow.gradients(loss, [w, x, y["h"]])

        flow.seed(1)
        results = (flow.jit(slopes) if way == "jit" else slopes)(flow.Tensor([1.0, 2.0, 0.5]))
        found.append([g.numpy() for g in results])
    assert_allclose(*found, rtol=1e-5)


@pytest.mark.parametrize("run", [plain, flow.jit])
def test_second_and_third_derivatives(run):
    def f(x):
        return ops.tanh(x * ops.dropout(x + ops.fill([8], 1.0), 0.5)).sum()

    found = []
    for function in (f, recompute(f)):
        flow.seed(0)
        second = flow.grad(flow.grad(function))
        found.append([run(g)(flow.Tensor(0.3)).item() for g in (second, flow.grad(second))])
    assert_allclose(*found, rtol=1e-4)


def test_inside_a_loop():
    w, found = flow.Parameter([0.5, 0.9, 1.3]), []
    for wrap in (plain, recompute):
        body = wrap(lambda h: ops.tanh(h * w + ops.dropout(h, 0.5)))
        with flow.Program() as program:
            _, h = flow.while_loop(
                lambda n, h: n < 3, lambda n, h, f=body: [n + 1, f(h)], [0, w * 1]
            )
            slopes = flow.gradients(h.sum(), [w])
        flow.seed(0)
        found.append(flow.Executor().run(program, fetch_list=slopes))
    assert "redraw" in repr(program)
    assert_allclose(*found, rtol=1e-5)


def test_the_gradient_of_a_tensor_inside_is_right_in_a_program_and_refused_eagerly():
    w, inside = flow.Parameter(2.0), []

    @recompute
    def f():
        inside.append(w * 3)
        return inside[-1] ** 2

    with flow.Program() as program:
        slopes = flow.gradients(f(), [w, inside[-1]])
    assert flow.Executor().run(program, fetch_list=slopes) == [36, 12]
    with pytest.raises(flow.TeachflowError, match="made inside recompute"):
        flow.gradients(f(), [w, inside[-1]])


def test_a_program_is_saved_cloned_and_drawn(tmp_path):
    net, feed = chain(recompute, 2, 1, 4, lambda: [nn.Dropout(0.5)]), {"x": batch(3, 4)}
    with flow.Program() as program:
        loss = net(flow.input("x", [None, 4])).sum()
        flow.optimizers.SGD(0.1).minimize(loss)
    flow.save(program, tmp_path / "net.flow")
    [tested] = flow.Executor().run(program.clone(for_test=True), feed, [loss])
    assert_allclose(tested, net.eval()(feed["x"]).sum().item(), rtol=1e-6)
    losses = []
    for each in (flow.load(tmp_path / "net.flow"), program):
        flow.seed(0)
        with flow.record() as recording:
            losses.append([flow.Executor().run(each, feed, [loss.name]) for _ in range(2)])
    assert_array_equal(*losses)
    with flow.record() as eager:
        training_step("eager", net.train(), feed["x"])()
    for thing in (program, recording, eager):
        assert "tanh_again" in flow.show(thing).drawing.page().lower()
    assert "Recomputed" in flow.show(net, feed["x"]).drawing.page()


def test_jit_and_copies_follow_the_module_inside():
    net, x = chain(recompute, 1, 1, 4, lambda: [nn.Dropout(0.5)]), flow.Tensor(batch(3, 4))
    jitted, twin = flow.jit(net), copy.deepcopy(net).eval()
    with flow.no_grad():
        assert 0 in jitted(x).numpy()
        net[0].module[2].p = 0.0
        assert_array_equal(jitted(x).numpy(), twin(x).numpy())


@pytest.mark.parametrize("wrong", [flow.Tensor(1.0), nn.ReLU, lambda: 3])
def test_what_is_no_function_of_tensors_is_refused(wrong):
    with pytest.raises(TypeError, match="recompute needs"):
        recompute(wrong)()


def test_a_list_of_layers_is_told_to_become_a_sequential():
    with pytest.raises(TypeError, match=r"(?s)not a list\..*nn\.Sequential\(\*layers\)"):
        recompute([nn.ReLU(), nn.Tanh()])


def test_on_a_gpu(gpu):
    runs = []
    for wrap in (plain, recompute):
        net = chain(wrap, 2, 2, 6, lambda: [nn.Dropout(0.4)]).to(gpu)
        with flow.profile() as p:
            runs.append([training_step(way, net, batch(9, 6))() for way in ("eager", "jit") * 2])
        assert p.peak_bytes > 9 * 6 * 4
    assert runs[0] == runs[1]


def test_forward_mode_passes_through():
    assert flow.jvp(recompute(lambda x: x * x * flow.Parameter(2.0)), [3.0], [1.0])[1].item() == 12


@pytest.mark.parametrize("run", [plain, flow.jit])
def test_a_hessian_vector_product_passes_through(run):
    def product(x, v):
        return flow.jvp(flow.grad(recompute(lambda x: x * x * x)), [x], [v])[1]

    assert run(product)(flow.Tensor(2.0), flow.Tensor(0.5)).item() == 6


def test_it_repeats_every_op_that_the_passes_take_for_pure():
    with flow.Program() as program:
        x = flow.input("x", [None, 2])
        loss = recompute(lambda x: binary_cross_entropy(ops.sigmoid(x), x * 0).sum() ** 2)(x)
        [gradient] = flow.gradients(loss, [x])
    inside = {y for node in program.nodes if node.segment for y in node.outputs} - {loss}
    backward = [node for node in program.nodes if node.operator.phase == "backward"]
    assert inside and inside.isdisjoint(x for node in backward for x in node.inputs)
    [got] = flow.Executor().run(program, {"x": np.zeros((1, 2), "float32")}, [gradient])
    assert_allclose(got, [[2 * np.log(2)] * 2], rtol=1e-5)
