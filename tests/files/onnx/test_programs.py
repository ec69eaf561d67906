"""teachflow.export_onnx, on core and Fluid Programs."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import teachflow as flow
from teachflow import ops
from teachflow.dialects.paddle import fluid
from teachflow.files.onnx import export
from tests.files.onnx.running import onnx, run, session
from tests.support.refusals import refused

layers = fluid.layers
draw = np.random.default_rng(0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "模型 1.onnx"


def line():
    with flow.Program() as program:
        x, y = flow.input("x", [None, 1]), flow.input("y", [None, 1])
        prediction = ops.dropout(x, 0.1) @ flow.Parameter([[0.5]], name="w")
        flow.optimizers.SGD(0.1).minimize(ops.mean((prediction - y) ** 2))
    return program, prediction


def test_a_training_program_gives_its_present_prediction_for_any_batch(path):
    program, prediction = line()
    flow.Executor().run(program, {"x": [[1.0], [2.0]], "y": [[2.0], [4.0]]})
    w = program.find("w").numpy()
    flow.export_onnx(program, path, {"guess": prediction})
    assert [(x.name, x.shape) for x in session(path).get_inputs()] == [("x", ["batch", 1])]
    assert [y.name for y in session(path).get_outputs()] == ["guess"]
    for size in (1, 7):
        xs = draw.random((size, 1), "float32")
        assert_allclose(run(path, {"x": xs})[0], xs @ w, rtol=1e-6)
    assert w != 0.5
    assert program.find("w").numpy() == w


def test_the_same_program_gives_the_same_bytes_by_tensor_or_by_name(path):
    program, prediction = line()
    flow.export_onnx(program, path, prediction)
    first = path.read_bytes()
    flow.export_onnx(program, str(path), [prediction.name])
    assert path.read_bytes() == first


def test_a_fluid_network_trained_and_loaded_again(path, tmp_path):
    image = fluid.data("image", [None, 1, 12, 12], "float32")
    word, label = fluid.data("word", [None, 3], "int64"), fluid.data("label", [None, 1], "int64")
    seen = layers.batch_norm(layers.conv2d(image, 4, 3, padding=1), act="relu")
    seen = layers.dropout(layers.pool2d(seen, 3, "avg", 2, ceil_mode=True), 0.3)
    read = fluid.embedding(word, [9, 4], padding_idx=0)
    both = layers.concat([layers.fc(seen, 6, act="tanh"), layers.fc(read, 5)], axis=1)
    chances = layers.fc(both, 3, act="softmax")
    fluid.optimizer.Adam(0.05).minimize(layers.mean(layers.cross_entropy(chances, label)))
    feed = {"image": draw.random((5, 1, 12, 12), "float32"), "word": draw.integers(9, size=(5, 3))}
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    exe.run(feed={**feed, "label": draw.integers(3, size=(5, 1))})
    fluid.io.save_inference_model(tmp_path / "saved", list(feed), [chances], exe)
    loaded, _, targets = fluid.io.load_inference_model(tmp_path / "saved", exe)
    [expected] = exe.run(loaded, feed, targets)
    for program, outputs in [(fluid.default_main_program(), [chances]), (loaded, targets)]:
        flow.export_onnx(program, path, outputs)
        assert [x.name for x in session(path).get_inputs()] == ["image", "word"]
        assert_allclose(run(path, feed)[0], expected, atol=1e-5)


def test_a_weight_that_is_used_again_is_stored_once(path):
    w = flow.Parameter(draw.random((8, 8), "float32"), name="w")
    with flow.Program() as program:
        h = flow.input("h", [None, 8])
        for _ in range(5):
            h = h @ ops.fake_quantize(w, 0, 1)
    flow.export_onnx(program, path, h)
    [stored] = [x for x in onnx.load(path).graph.initializer if x.dims]
    assert (stored.name, len(stored.raw_data)) == ("w.levels", 64)


def with_output(function, shape=(None, 1, 4, 4), dtype="float32"):
    with flow.Program() as program:
        return program, function(flow.input("x", shape, dtype))


def test_a_refusal_names_the_line_and_keeps_the_earlier_file(path):
    path.write_bytes(b"earlier")
    program, y = with_output(lambda x: ops.tap(x) + 1)
    with refused("tap cannot be exported", "Written at test_programs.py", "ops.tap(x) + 1"):
        flow.export_onnx(program, path, y)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"earlier"]


def namesake(x):
    return flow.define_op("relu", lambda x: x + 1, lambda g, out, x: g)(x)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([lambda x: flow.cond(ops.sum(x) > 0, lambda: x, lambda: -x)], "cond cannot"),
        ([lambda x: x + ops.normal([4])], "normal cannot"),
        ([namesake], "relu cannot"),
        ([lambda x: ops.max_pool2d(x, 2, padding="SAME"), [None, 1, None, None]], "is open"),
        ([lambda x: ops.average_pool2d(x, 1, 1, 1, count_padding=True)], "as wide as"),
        ([lambda x: x + x, [2], "bool"], "add cannot be exported to ONNX on bool"),
        ([lambda x: ops.conv2d(x, x), [1, 1, 2, 2], "float64"], "conv2d cannot"),
        ([lambda x: ops.fake_quantize(x, 0, 1, bits=9)], "8 bits or fewer"),
        ([lambda x: ops.fake_quantize(x, 0, np.inf)], "not finite"),
        ([lambda x: ops.fake_quantize(x, 0, np.ones((4, 4), "float32"))], "several axes"),
        ([lambda x: x], "both an input and an output"),
        ([lambda x: []], "must be tensors"),
        ([lambda x: [np.ones(3)]], "must be tensors"),
        ([lambda x: [-x] * 2], "one name"),
        ([lambda x: "z"], "nothing named 'z'"),
        ([lambda x: line()[1]], "not computed by this Program"),
        ([lambda x: flow.grad(ops.sum)(x)], "no gradients"),
    ],
)
def test_refusals_leave_no_file(arguments, words, path):
    program, outputs = with_output(*arguments)
    with refused(words):
        flow.export_onnx(program, path, outputs)
    assert list(path.parent.iterdir()) == []


def test_other_mistakes(path, monkeypatch):
    program, prediction = line()
    with refused("needs a Program"):
        flow.export_onnx(prediction, path, prediction)
    with refused("Cannot save"):
        flow.export_onnx(program, path.parent, prediction)
    with refused("startup program"):
        unstarted = layers.fc(fluid.data("x", [None, 2], "float32"), 1)
        flow.export_onnx(fluid.default_main_program(), path, unstarted)
    monkeypatch.setattr(export, "LARGEST_FILE", 3)
    with refused("2 GB"):
        flow.export_onnx(program, path, prediction)
    assert list(path.parent.iterdir()) == []


@pytest.mark.parametrize("package", ["onnx", "onnxruntime"])
def test_without_the_extra_there_is_a_hint(package, path, monkeypatch):
    program, prediction = line()
    monkeypatch.setitem(sys.modules, package, None)
    with refused(f"package {package}.", "teachflow[onnx]", kind=ImportError):
        flow.export_onnx(program, path, prediction)
    assert not path.exists()
