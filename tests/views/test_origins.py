"""Each cell's working, held against what the step's kernels really do."""

import math
import re

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid
from teachflow.ops.layers import linear
from teachflow.ops.reductions import prod
from teachflow.views.graph import Graph
from teachflow.views.origins import Explainer
from teachflow_widgets import workings
from teachflow_widgets.excerpts import window
from tests.ops.test_table import CASES, everything

IDS, LABELS = np.array([[2, 0], [2, 3]]), np.array([2, 0, 1])
TARGETS = np.array([[0.25, 0.75], [0.5, 0.5]], "float32")
RUNNING = np.float32([0.5, -1]), np.float32([2, 0.25])
CORE = {
    "broadcast": (lambda a, b: (a + b) * a / b - b, (2, 1, 3), (4, 1)),
    "one tensor twice": (lambda a: a * a - (-a) ** 2 + a**3, (3,)),
    "scalars": (lambda a, b: ops.sum(a * b), (), ()),
    "functions": (lambda a: ops.log(ops.sigmoid(a)) + ops.tanh(ops.exp(a)) + ops.relu(a), (2, 3)),
    "choices": (lambda a, b: ops.where(a > b, a, ops.maximum(a, b)), (2, 3), (3,)),
    "matmul": (lambda a, b: a @ b, (2, 3), (3, 4)),
    "batched matmul": (lambda a, b: a @ b, (2, 1, 2, 3), (3, 3, 2)),
    "vectors": (lambda a, b, c: a @ b @ c + ops.sum(b @ c), (2,), (2, 3), (3,)),
    "linear": (linear, (2, 2, 3), (4, 3), (4,)),
    "linear on a row": (linear, (3,), (2, 3)),
    "a long sum": (lambda a, b: a @ b, (1, 40), (40, 2)),
    "sum": (lambda a: ops.sum(a, (0, -1)), (2, 3, 2)),
    "mean": (lambda a: ops.mean(ops.mean(a, 1, keepdims=True)), (2, 3)),
    "extremes": (lambda a: ops.max(a, 0) + ops.min(a) + prod(a, 0), (3, 2)),
    "argmax": (lambda a: a * ops.cast(ops.argmax(a, 0) + 1, "float32"), (3, 2)),
    "softmax": (lambda a: ops.softmax(a, 0) + ops.log_softmax(a), (3, 4)),
    "cross-entropy": (lambda a: ops.cross_entropy(ops.softmax(a), LABELS, 1), (3, 4)),
    "fused": (lambda a: ops.softmax_with_cross_entropy(a, LABELS)[0], (3, 4)),
    "soft labels": (lambda a: ops.softmax_with_cross_entropy(a, TARGETS)[0], (2, 2)),
    "soft, in two": (lambda a: ops.cross_entropy(ops.softmax(a), TARGETS), (2, 2)),
    "attention": (ops.attention, (2, 2, 3), (3, 3), (1, 3, 2)),
    "causal": (lambda *qkv: ops.attention(*qkv, causal=True), (3, 2), (3, 2), (3, 1)),
    "masked": (lambda *qkv: ops.attention(*qkv, LABELS != 1), (2, 2), (3, 2), (3, 2)),
    "layer norm": (ops.layer_norm, (2, 4), (4,), (4,)),
    "layer norm of two axes": (lambda a: ops.layer_norm(a, axis=1), (2, 2, 2)),
    "batch norm": (lambda *given: ops.batch_norm(*given, *RUNNING).out, (4, 2), (2,), (2,)),
    "batch norm in testing": (
        lambda *given: ops.batch_norm(*given, *RUNNING, False, axis=-1).out, (2, 2, 2), (2,), (2,),
    ),
    "einsum": (lambda *given: ops.einsum("bij,jk,k->ib", *given), (2, 2, 3), (3, 2), (2,)),
    "stretched einsum": (lambda a, b: ops.einsum("...i,...ij->...", a, b), (1, 3), (2, 1, 2)),
    "outer product": (lambda a, b: ops.einsum("i,j->ji", a, b), (2,), (3,)),
    "embedding": (lambda a: ops.take(a, IDS), (4, 3)),
    "moves": (lambda a, b: ops.concat([a.T, b], -1)[1:, ::2], (2, 3), (3, 1)),
    "conv": (lambda a, b: ops.conv2d(a, b, padding=1), (2, 2, 3, 4), (2, 2, 3, 2)),
    "grouped": (lambda a, b: ops.conv2d(a, b, 2, "SAME", (1, 2), 2), (1, 4, 4, 5), (4, 2, 2, 2)),
    "transposed": (lambda a, b: ops.conv2d_transpose(a, b, 2), (1, 2, 2, 2), (2, 3, 3, 2)),
    "max pool": (lambda a: ops.max_pool2d(a, 3, 2, 1), (1, 2, 4, 5)),
    "average pool": (lambda a: ops.average_pool2d(a, 3, 2, 1), (2, 1, 4, 5)),
    "global pool": (lambda a: ops.average_pool2d(a, None), (1, 2, 2, 3)),
}  # fmt: skip


def numbers(*shape):
    return np.asarray(np.random.default_rng(shape).normal(size=shape), "float32")


def in_the_core(function, *shapes):
    result = function(*(flow.Parameter(numbers(*s), name=f"p{i}") for i, s in enumerate(shapes)))
    flow.optimizers.SGD(0.1).minimize(ops.sum(result * flow.Tensor(numbers(*result.shape) + 0.1)))


def in_fluid():
    layers = fluid.layers
    x, label = fluid.data("x", [None, 1, 4, 4]), fluid.data("label", [None, 1], "int64")
    pooled = layers.pool2d(layers.conv2d(x, 2, 2, act="tanh"), 2, "max", 1)
    scores = layers.fc(pooled, 3) + layers.embedding(label, [3, 3])
    fluid.optimizer.SGD(0.1).minimize(layers.mean(layers.softmax_with_cross_entropy(scores, label)))
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    executor.run(feed={"x": numbers(3, 1, 4, 4), "label": LABELS[:, None]})


def in_tensorflow():
    x, w = tf.Variable(numbers(1, 4, 4, 2)), tf.Variable(numbers(2, 2, 2, 3))
    with tf.GradientTape() as tape:
        pooled = tf.nn.max_pool2d(tf.nn.conv2d(x, w, 1, "SAME"), 2, 2, "VALID")
        loss = tf.reduce_mean(tf.square(tf.nn.softmax(pooled)))
    tape.gradient(loss, [x, w])


def in_mindspore():
    net = ms.nn.SequentialCell([ms.nn.Dense(3, 2), ms.nn.Sigmoid()])
    ms.ops.GradOperation()(net)(ms.Tensor(numbers(2, 3)))


RUNS = {name: lambda case=case: in_the_core(*case) for name, case in CORE.items()}
RUNS |= {"Fluid": in_fluid, "TensorFlow": in_tensorflow, "MindSpore": in_mindspore}


def rerun(event, x, array):
    """The step's outputs if one input had been another array."""
    arrays = event.arrays | {x: array}
    for node in event.step.nodes:
        if node.data_inputs and node.outputs and node.outputs[0] in arrays:
            with np.errstate(all="ignore"):
                results = node.op.run_checked([arrays[t] for t in node.inputs], node.attrs, np)
            arrays.update(zip(node.outputs, results))
    return np.concatenate([np.ravel(arrays[y]) for y in event.step.outputs])


def changed(array, cell, number):
    array = np.array(array)
    array.flat[cell] = number
    return array


@pytest.fixture(params=RUNS)
def steps(request):
    """Each step that reads something, with the working of every cell of its outputs."""
    with flow.record() as recording:
        RUNS[request.param]()
    scene = recording.scenes[-1]
    explainer = Explainer(Graph(scene.nodes, scene.program).op_ids)
    found = []
    for event in scene.events:
        explain = explainer.origins(event).explain
        cells = [(i, c) for i, y in enumerate(event.outputs) for c in range(y.value.size)]
        if event.inputs and event.step.nodes[0].op.name != "seed_gradient":
            found.append((event, [explain(*cell) for cell in cells]))
            assert None not in found[-1][1], event.op
    assert any(event.phase == "backward" for event, _ in found)
    return found


def evaluate(text):
    text = re.sub(r"\{\d+:\d+:(.*?)\}|\[[\d,]+ more: (.*?)\]", lambda m: m[1] or m[2], text)
    for sign, python in zip("−·²^≥≤", ["-", "*", "**2", "**", ">=", "<="]):
        text = text.replace(sign, python)
    names = {"maximum": max, "minimum": min, "sign": np.sign, "float32": float}
    names |= {"sigmoid": lambda x: 1 / (1 + math.exp(-x)), "relu": lambda x: max(x, 0)}
    names |= {"identity": float, "fast_tanh": math.tanh}
    names["argmax"] = lambda *numbers: np.argmax(numbers)
    return eval(text, vars(math) | names)


def test_the_written_arithmetic_gives_the_cells_value(steps):
    for event, cells in steps:
        values = np.concatenate([np.ravel(y.value) for y in event.outputs])
        for working, value in zip(cells, values):
            assert evaluate(working.text) == pytest.approx(value, rel=5e-3, abs=5e-3), working.text
            for _, _, text, number in working.asides:
                assert evaluate(text) == pytest.approx(float(number), rel=5e-3, abs=5e-3), text
            for x, cell, number in re.findall(r"\{(\d+):(\d+):(.*?)\}", working.text):
                assert int(cell) in working.reads[int(x)]
                real = event.inputs[int(x)].value.flat[int(cell)]
                assert eval(number) == pytest.approx(real, rel=1e-3)


# These also read cells that cannot matter with these numbers, such as the branch not taken.
CHOOSING = ("where", "max", "min", "cross_entropy", "pool2d_grad", "take_grad", "lookup_table")


def test_the_lit_cells_are_those_that_the_result_depends_on(steps):
    for event, cells in steps:
        chooses = any(word in event.op for word in CHOOSING) and (
            event.phase == "backward" or event.op == "where" or "entropy" in event.op
        )
        for i, x in enumerate(event.step.inputs):
            array = event.arrays[x]
            before = rerun(event, x, array)
            for cell in range(array.size):
                others = {"f": [np.nan, 50, -50], "b": [True, False]}.get(array.dtype.kind, [0, 1])
                after = np.array([rerun(event, x, changed(array, cell, n)) for n in others])
                differs = ~np.isclose(after, before, rtol=1e-5, atol=1e-6)
                moved = differs.any(axis=0)
                lit = np.array([cell in working.reads.get(i, ()) for working in cells])
                if array.dtype.kind == "i" and event.phase == "backward":
                    assert moved[lit].any() or not lit.any()  # another id would pick other cells
                elif "pool" in event.op and chooses and "@GRAD" not in x.name:
                    continue  # the maxima and the pixels cannot be changed apart
                elif "conv" in event.op:  # only a NaN gets past a zero, but past padding too
                    assert (differs[1:].any(axis=0) <= lit).all() and (lit <= moved).all()
                elif event.op == "attention" and array.dtype.kind == "b":
                    assert (lit >= moved).all()  # a masked weight is 0 whatever else is masked
                else:
                    assert (lit >= moved).all() if chooses else (lit == moved).all(), event.op


def test_a_local_derivative_is_what_one_unit_of_upstream_gradient_gives(steps):
    for event, cells in steps:
        if not event.step.operator.forward:
            assert not any(working.chain for working in cells)
            continue
        [(i, g)] = [(i, x) for i, x in enumerate(event.step.inputs) if "@GRAD" in x.name]
        zeros = np.zeros_like(event.arrays[g])
        for cell in range(zeros.size):
            local = [w.chain.local[w.chain.cells == cell].sum() if w.chain else 0 for w in cells]
            real = rerun(event, g, changed(zeros, cell, 1)) - rerun(event, g, zeros)
            np.testing.assert_allclose(local, real, 1e-4, 1e-5)
        assert all((w.chain.inputs == i).all() for w in cells if w.chain)


@pytest.fixture
def origins(stepper_data):
    """The steps of a saved stepper, by name."""

    def run(function):
        with flow.record() as recording:
            function()
        return {s["name"]: s for s in stepper_data(flow.show(recording).drawing.page())["steps"]}

    return run


def test_a_score_too_large_for_float16_is_worked_out_as_the_kernel_does(origins):
    x = flow.Tensor(np.float16([[300], [200]]))
    [result] = origins(lambda: ops.attention(x, x, x))["attention"]["origins"]["results"]
    assert "exp(90000) / (exp(90000) + exp(60000))" in str(result["cells"][0])


def test_a_backward_step_names_its_forward_op(origins):
    steps = origins(lambda: in_the_core(*CORE["matmul"]))
    assert steps["matmul_grad"]["origins"]["forward"] == steps["matmul"]["op"]
    assert steps["matmul"]["origins"]["forward"] is None


def test_a_students_op_is_not_taken_for_ours_and_its_gradient_need_not_be_linear(origins):
    odd = flow.define_op("exp", lambda x: x + 1, gradient=lambda g, out, x: g * g)
    steps = origins(lambda: in_the_core(odd, (1,)))
    assert steps["exp"]["origins"]["results"] == []
    [cell] = steps["exp_grad"]["origins"]["results"][0]["cells"]
    assert "chain" not in cell
    assert evaluate(cell["text"]) == pytest.approx(float(cell["value"]), rel=1e-3)


def test_a_large_result_offers_cells_that_are_not_background_with_their_window(origins):
    image = np.zeros((8, 1, 28, 28), "float32")
    image[0, 0, 10:13, 20:23] = np.arange(9).reshape(3, 3)
    step = origins(lambda: ops.conv2d(image, np.ones((2, 1, 3, 3), "float32")))["conv2d"]
    [result] = step["origins"]["results"]
    assert result["patch"]["label"] == "[0, 0, 10:12, 20:23]"
    pixels = result["cells"][0]["windows"][0]
    assert pixels["label"] == "[0, 0, 10:13, 20:23]"
    assert pixels["rows"] == [list("012"), list("345"), list("678")]
    assert result["cells"][0]["value"] == "36"
    assert dict(result["cells"][0]["frames"])[step["inputs"][0]] == [35.7, 71.4, 10.7, 10.7]


def test_a_window_finds_the_square_when_channels_come_last():
    array = np.arange(2 * 9 * 9 * 6).reshape(2, 9, 9, 6)
    shown = window(array, array[1, 2:7:2, 3:6].ravel(), array[1, 4, 4, 5])
    assert (shown["label"], shown["note"]) == ("[1, 2:7:2, 3:6, 5]", "9 of the 54 cells read")


@pytest.mark.parametrize("odd", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("name", CORE)
def test_numbers_gone_wrong_are_still_stepped_through(name, odd, origins):
    function, *shapes = CORE[name]
    given = [flow.Parameter(changed(numbers(*shape), 0, odd)) for shape in shapes]
    steps = origins(lambda: flow.optimizers.SGD(0.1).minimize(ops.sum(function(*given))))
    assert steps["sgd"]["origins"]["results"]


@pytest.mark.parametrize("case", [case for case in CASES if case.order], ids=repr)
def test_every_op_of_the_table_is_explained_or_left_alone(case):
    with flow.record() as recording:
        everything(case)(*map(flow.Tensor, case.inputs))
    scene = recording.scenes[-1]
    explainer = Explainer(Graph(scene.nodes, scene.program).op_ids)
    for event in scene.events:
        for i, y in enumerate(y for y in event.outputs if isinstance(y.value, np.ndarray)):
            working = y.value.size and explainer.origins(event).explain(i, y.value.size - 1)
            if working and working.chain:
                total = working.chain.upstream @ working.chain.local
                assert total == pytest.approx(y.value.flat[-1], abs=1e-6)
            elif working and event.step.operator.forward and np.isfinite(y.value).all():
                assert not any("@GRAD" in event.inputs[x].name for x in working.reads), event.op


def test_empty_tensors_have_nothing_to_point_at(origins):
    empty = flow.Tensor(np.zeros((2, 0), "float32"))
    steps = origins(lambda: (empty @ empty.T, ops.sum(empty, 1), empty + 1))
    assert steps["add"]["origins"]["results"] == []
    assert {cell["text"] for cell in steps["matmul"]["origins"]["results"][0]["cells"]} == {"0"}


def test_a_page_that_runs_out_of_room_says_so(origins, monkeypatch):
    monkeypatch.setattr(workings, "MOST_BYTES", 100)
    steps = origins(lambda: in_the_core(*CORE["matmul"]))
    assert steps["matmul"]["origins"]["results"]
    assert steps["matmul_grad"]["origins"]["cut"]


def test_lenet_at_batch_64_is_explained_throughout_in_a_small_page(stepper_data):
    x, label = fluid.data("x", [None, 1, 28, 28]), fluid.data("label", [None, 1], "int64")
    for filters in (6, 16):
        x = fluid.nets.simple_img_conv_pool(x, filters, 5, 2, 2, act="relu")
    for size, act in [(120, "relu"), (84, "relu"), (10, "softmax")]:
        x = fluid.layers.fc(x, size, act=act)
    fluid.optimizer.SGD(0.1).minimize(fluid.layers.mean(fluid.layers.cross_entropy(x, label)))
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    with flow.record() as recording:
        executor.run(feed={"x": numbers(64, 1, 28, 28), "label": np.arange(64)[:, None] % 10})
    page = flow.show(recording).drawing.page()
    assert len(page.encode()) < 1_500_000
    bare = [step["name"] for step in stepper_data(page)["steps"] if not step["origins"]["results"]]
    assert bare == ["fill_constant"]  # the 1 that the backward pass starts from
