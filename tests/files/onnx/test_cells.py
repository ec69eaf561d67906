"""mindspore.export and mindspore.train.quant."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Tensor, nn, ops
from teachflow.dialects.mindspore.train import quant
from tests.files.onnx.running import onnx, session
from tests.support.refusals import refused


def pictures(count):
    return np.random.default_rng(count).normal(size=(count, 2, 6, 6)).astype("float32")


class Function(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def construct(self, x):
        return self.function(x)


def exported(net, example, folder):
    ms.export(net, Tensor(example), file_name=folder / "net", file_format="ONNX")
    model = session(folder / "net.onnx")
    return lambda x: model.run(None, {model.get_inputs()[0].name: x})[0]


def small_net():
    return nn.SequentialCell(
        nn.Conv2d(2, 4, 3, has_bias=True), nn.ReLU(), nn.Flatten(), nn.Dense(144, 3)
    )


LAYERS = {
    "dense": lambda: nn.Dense(6, 3, activation="tanh"),
    "same": lambda: nn.Conv2d(2, 4, 3, stride=2, group=2, has_bias=True),
    "transposed": lambda: nn.Conv2dTranspose(2, 3, 3, stride=2),
    "layer_norm": lambda: nn.LayerNorm((6,)),
    "batch_statistics": lambda: nn.BatchNorm2d(2, use_batch_statistics=True),
    "gelu": lambda: nn.SequentialCell(nn.GELU(), nn.GELU(approximate=False)),
    "activations": lambda: nn.SequentialCell(nn.ELU(), nn.LeakyReLU(), nn.ReLU6(), nn.Softmax()),
    "pools": lambda: nn.SequentialCell(nn.MaxPool2d(2), nn.AvgPool2d(2), nn.AdaptiveAvgPool2d(3)),
    "columns": lambda: Function(lambda x: x[:, [1, 0, 1]]),
    "view": lambda: Function(lambda x: x.view(x.shape[0], -1)),
    "primitive": lambda: Function(ops.Flatten()),
    "small_net": small_net,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_gives_our_answers_for_another_batch_size(name, tmp_path):
    net = LAYERS[name]()
    file = exported(net, pictures(1), tmp_path)
    assert_allclose(file(pictures(5)), net(Tensor(pictures(5))).asnumpy(), rtol=1e-5, atol=1e-5)


def test_an_embedding(tmp_path):
    net, words = nn.Embedding(9, 4), np.arange(6, dtype="int32").reshape(3, 2)
    assert_array_equal(exported(net, words[:1], tmp_path)(words), net(Tensor(words)).asnumpy())


def test_it_is_exported_for_testing_and_stays_in_training(tmp_path):
    net = nn.SequentialCell(nn.BatchNorm2d(2), nn.Dropout(p=0.5)).set_train()
    net(Tensor(pictures(4) + 3))
    before = net[0].moving_mean.asnumpy()
    file = exported(net, pictures(2), tmp_path)
    assert all(cell.training for _, cell in net.cells_and_names())
    assert_array_equal(net[0].moving_mean.asnumpy(), before)
    assert_allclose(
        file(pictures(3)), net.set_train(False)(Tensor(pictures(3))).asnumpy(), atol=1e-5
    )


def test_several_inputs_and_outputs(tmp_path):
    class Two(nn.Cell):
        def construct(self, a, b):
            return a + b, a * b

    a, b = np.ones((3, 2), "float32"), np.float32([2, 3])
    ms.export(Two(), Tensor(a[:1]), Tensor(b), file_name=tmp_path / "a.onnx", file_format="ONNX")
    got = session(tmp_path / "a.onnx").run(["output_0", "output_1"], {"a": a, "b": b})
    assert_array_equal(got, [a + b, a * b])


@pytest.mark.parametrize(
    "function",
    [lambda x: x.reshape(x.shape[0] * 2, -1), lambda x: x.swapaxes(0, 1).reshape(x.shape[0], -1)],
)
def test_a_network_that_needs_its_batch_size_keeps_it_and_warns(function, tmp_path):
    with pytest.warns(UserWarning, match="only inputs shaped like the example"):
        file = exported(Function(function), np.zeros_like(pictures(3)), tmp_path)
    assert_array_equal(file(pictures(3)), function(Tensor(pictures(3))).asnumpy())


@pytest.mark.parametrize("kind", [nn.RNN, nn.GRU, nn.LSTM])
def test_a_recurrent_layer_takes_batches_of_any_size(kind, tmp_path):
    net, x = kind(6, 4, batch_first=True), pictures(3)[:, 0]
    file = exported(net, np.zeros_like(x[:1]), tmp_path)
    assert_allclose(file(x), net(Tensor(x))[0].asnumpy(), atol=1e-5)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    ms.export(small_net(), Tensor(pictures(1)), file_name="~/我的 net.ONNX", file_format="ONNX")
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "home", tmp_path / "home/我的 net.ONNX"]


def test_a_file_or_a_folder_in_the_way_is_named_as_the_cause(tmp_path):
    (tmp_path / "net.onnx").mkdir()
    (tmp_path / "notes").touch()
    with refused("but there is a folder"):
        exported(small_net(), pictures(1), tmp_path)
    with refused("but there is a file"):
        exported(small_net(), pictures(1), tmp_path / "notes")


def calibrated(**settings):
    net = quant.convert_quant_network(small_net(), **settings).set_train()
    net(Tensor(pictures(20)))
    return net.set_train(False)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"num_bits": (4, 3)},
        {"per_channel": [True, False], "symmetric": True, "narrow_range": True},
    ],
    ids=str,
)
def test_a_quantized_file_holds_bytes_and_gives_our_answers(settings, tmp_path):
    net, path, x = calibrated(**settings), tmp_path / "net.onnx", pictures(9) * 2
    quant.export(net, Tensor(x[:1]), file_name=path, file_format="ONNX")
    weights = [w for w in onnx.load(path).graph.initializer if len(w.dims) > 1]
    assert [(w.name, w.data_type) for w in weights] == [
        ("0.weight.levels", onnx.TensorProto.UINT8),
        ("3.weight.levels", onnx.TensorProto.UINT8),
    ]
    [got] = session(path).run(None, {"input_data": x})
    # A value on the border of two levels may fall either way, so a few rows may differ by a step.
    gaps = np.abs(got - net(Tensor(x)).asnumpy()).max(axis=1)
    assert np.median(gaps) < 1e-5
    assert gaps.max() < 0.05


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
def test_conversion_keeps_the_parameters_and_training_moves_them_and_the_ranges(mode, place):
    ms.set_context(mode=mode)
    with flow.core.place.using(place):
        net, x = small_net(), Tensor(pictures(8))
        parameters, exact = net.trainable_params(), net(x).asnumpy()
        assert quant.convert_quant_network(net) is net
        assert list(map(id, net.trainable_params())) == list(map(id, parameters))
        assert 0 < np.abs(net(x).asnumpy() - exact).max() < 0.05
        before = net[0].weight.asnumpy()
        loss = nn.WithLossCell(net, nn.CrossEntropyLoss())
        nn.TrainOneStepCell(loss, nn.SGD(parameters, 0.1)).set_train()(x, Tensor([0] * 8))
        net.set_train(False)(x * 10)
        assert (net[0].weight.asnumpy() != before).all()
        assert net.parameters_dict()["0.fake_quant_input.maxq"].item() == pictures(8).max()


def test_a_model_that_was_compiled_before_the_conversion_trains_with_rounding():
    ms.set_context(mode=ms.GRAPH_MODE)
    net, data = small_net(), ms.dataset.NumpySlicesDataset((pictures(8), [0] * 8)).batch(8)
    model = ms.Model(net, nn.CrossEntropyLoss(), nn.SGD(net.trainable_params(), 0.1))
    model.train(1, data)
    quant.convert_quant_network(net)
    model.train(1, data)
    assert net[0].fake_quant_input.maxq.item() == pictures(8).max()


def test_exporting_ranges_that_were_never_observed_warns(tmp_path):
    net = quant.convert_quant_network(small_net())
    with pytest.warns(UserWarning, match="clips each layer's input to ±6"):
        quant.export(net, Tensor(pictures(1)), file_name=tmp_path / "net", file_format="ONNX")


def test_quant_delay_counts_training_steps():
    plain, x = nn.Dense(6, 2), Tensor(pictures(2))
    net = quant.convert_quant_network(copy.deepcopy(plain), quant_delay=2).set_train()
    assert [(net(x) == plain(x)).asnumpy().all() for _ in range(3)] == [True, True, False]


def test_a_checkpoint_keeps_the_ranges(tmp_path):
    net, fresh, x = calibrated(), quant.convert_quant_network(small_net()), Tensor(pictures(3))
    ms.save_checkpoint(net, tmp_path / "net.ckpt")
    ms.load_param_into_net(fresh, ms.load_checkpoint(tmp_path / "net.ckpt"))
    assert_array_equal(fresh(x).asnumpy(), net(x).asnumpy())


def test_the_classifier_shrinks_to_under_a_third_and_loses_under_two_points(tmp_path):
    from tests.benchmarks.quantization import measure

    (big, before), (small, after) = measure(tmp_path, seed=0, epochs=2)
    assert small < big / 3
    assert before > 0.7
    assert after > before - 0.02


X, ONNX = Tensor(pictures(1)), {"file_name": "net", "file_format": "ONNX"}


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: ms.export(small_net(), X, file_name="net", file_format="MINDIR"), "'MINDIR'"),
        (lambda: ms.export(small_net(), pictures(1), **ONNX), "a Tensor as an example"),
        (lambda: ms.export(small_net(), X[0], **ONNX), "4 axes"),
        (
            lambda: ms.export(Function(lambda x: x + ops.randn(6)), X, **ONNX),
            "randn (the op normal)",
        ),
        (lambda: ms.export(Function(lambda x: None), X, **ONNX), "no tensor"),
        (lambda: ms.export(Function(lambda x: x.asnumpy()), X, **ONNX), "not with NumPy"),
        (lambda: ms.export(small_net(), X, file_name="models/", file_format="ONNX"), "no file"),
        (lambda: quant.convert_quant_network(nn.ReLU()), "no Dense or Conv2d to quantize"),
        (lambda: quant.export(small_net(), X, **ONNX), "is not quantized"),
        (lambda: quant.export(calibrated(), X, file_name="net"), "file_format='ONNX'"),
        (lambda: quant.export(calibrated(), X, mean=0, **ONNX), "mean"),
        (lambda: quant.export(calibrated(num_bits=12), X, **ONNX), "8 bits or fewer"),
        (lambda: quant.convert_quant_network(calibrated()), "only once"),
        (lambda: quant.convert_quant_network(nn.Dense), "needs a Cell"),
        (lambda: calibrated(num_bits=1), "2 to 16"),
        (lambda: calibrated(num_bits=(8, 8, 8)), "(weights, inputs)"),
        (lambda: calibrated(per_channel=True), "(True, False)"),
        (lambda: calibrated(symmetric="yes"), "True or False"),
        (lambda: calibrated(quant_delay=-1), "0 or more"),
    ],
)
def test_refusals_leave_no_file(mistake, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with refused(words):
        mistake()
    assert list(tmp_path.iterdir()) == []
