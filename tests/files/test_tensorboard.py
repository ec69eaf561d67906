"""All that is written for TensorBoard is read back with TensorBoard's own reader."""

import io
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Tensor, nn, ops
from teachflow.dialects.paddle import fluid
from tests.support.refusals import refused

reader = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
PICTURES = np.random.default_rng(0).random((12, 1, 2, 3), "float32")


@pytest.fixture(params=[ms.GRAPH_MODE, ms.PYNATIVE_MODE], ids=["graph", "pynative"])
def mode(request):
    ms.set_context(mode=request.param)


def read(folder):
    return reader.EventAccumulator(str(folder), reader.STORE_EVERYTHING_SIZE_GUIDANCE).Reload()


def points(events, name):
    return {event.step: event.value for event in events.Scalars(name)}


def sheet(event):
    return np.array(Image.open(io.BytesIO(event.encoded_image_string)))


def recorded(folder, kind, value):
    with ms.SummaryRecord(folder) as record:
        record.add_value(kind, "x", value)
        assert record.record(7)
        return read(folder)  # before it is closed


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(6, 1)
        self.scalar, self.image = ops.ScalarSummary(), ops.ImageSummary()
        self.histogram = ops.HistogramSummary()

    def construct(self, x):
        self.scalar("brightness", x.mean())
        self.image("seen", x)
        self.histogram("pixels", x)
        return self.fc(x.reshape(-1, 6))


def fit(*callbacks):
    net, labels = Net(), PICTURES.sum(axis=(2, 3))
    data = ms.dataset.NumpySlicesDataset((PICTURES, labels), shuffle=False).batch(4)
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1), {"mse"})
    model.fit(2, data, data, callbacks=list(callbacks))
    return net, model.eval(data)["mse"]


def test_a_scalar(tmp_path):
    assert points(recorded(tmp_path / "新 folder", "scalar", Tensor([1.5])), "x") == {7: 1.5}


@pytest.mark.parametrize(
    ("values", "counts"),
    [
        ([0, 0, 30, np.nan, np.inf], [2, *[0] * 28, 1]),
        ([1e30, 1e30], [2]),
        ([True, False], [1, *[0] * 28, 1]),
        ([np.nan], [0]),
    ],
)
def test_a_histogram_counts_the_finite_values(tmp_path, values, counts):
    histogram = recorded(tmp_path, "histogram", values).Histograms("x")[0].histogram_value
    finite = [value for value in values if np.isfinite(value)]
    assert (histogram.bucket, histogram.num, histogram.sum) == (counts, len(finite), sum(finite))
    assert histogram.max == histogram.bucket_limit[-1] == max(finite, default=0)


def test_a_batch_is_one_sheet_with_eight_in_a_row(tmp_path):
    colours = np.random.default_rng(0).integers(256, size=(10, 3, 2, 3), dtype="uint8")
    pixels = sheet(recorded(tmp_path, "image", Tensor(colours)).Images("x")[0])
    assert pixels.shape == (4, 24, 3)
    assert_array_equal(pixels[2:, 3:6], colours[9].transpose(1, 2, 0))


@pytest.mark.parametrize(
    ("values", "greys"), [([0.2, 0.4, np.nan], [51, 102, 0]), ([-2, 0, 3], [0, 102, 255])]
)
def test_pixels_are_stretched_only_if_they_leave_0_to_1(tmp_path, values, greys):
    (event,) = recorded(tmp_path, "image", [[[values]]]).Images("x")
    assert sheet(event)[0, :, 0].tolist() == greys


def test_the_operators_give_each_runs_values_once(tmp_path, mode):
    net = Net()
    with ms.SummaryRecord(tmp_path) as record:
        for step in range(3):
            net(Tensor(PICTURES[step : step + 1]))
            record.record(step, plugin_filter=lambda kind: kind != "image")
        record.record(3)
    events = read(tmp_path)
    means = dict(enumerate(PICTURES[:3].mean(axis=(1, 2, 3))))
    assert points(events, "brightness") == pytest.approx(means)
    assert [event.histogram_value.num for event in events.Histograms("pixels")] == [6, 6, 6]
    assert not events.Tags()["images"]


def test_the_collector(tmp_path, mode):
    with flow.live() as run:
        net, mse = fit(ms.SummaryCollector(tmp_path, collect_freq=2))
    events = read(tmp_path)
    losses = {step: run.losses[step - 1] for step in (1, 2, 4, 6)}
    assert points(events, "loss/auto") == pytest.approx(losses)
    assert points(events, "brightness")[4] == pytest.approx(PICTURES[:4].mean())
    assert list(points(events, "mse/eval")) == [3, 6]
    assert points(events, "mse/eval")[6] == pytest.approx(mse)
    last = events.Histograms("fc.weight/auto")[-1].histogram_value
    assert_allclose(last.sum, net.fc.weight.asnumpy().sum(), rtol=1e-5)
    first = sheet(events.Images("input_data/auto")[0])
    assert_allclose(first[:, :3, 0], 255 * PICTURES[0, 0], atol=0.51)


def test_the_collector_takes_only_what_is_specified(tmp_path):
    wanted = {"histogram_regular": ".*bias", "collect_graph": False}
    fit(ms.SummaryCollector(tmp_path, collect_specified_data=wanted, keep_default_action=False))
    tags = read(tmp_path).Tags()
    assert tags["histograms"] == ["fc.bias/auto", "pixels"]
    assert (tags["scalars"], tags["images"]) == (["brightness"], ["seen"])


def test_a_pattern_that_matches_no_parameter_is_pointed_out(tmp_path):
    with pytest.warns(UserWarning, match="starts with 'bias'"):
        fit(ms.SummaryCollector(tmp_path, collect_specified_data={"histogram_regular": "bias"}))


def test_the_collector_counts_on_through_a_second_training(tmp_path):
    collector = ms.SummaryCollector(tmp_path, collect_freq=4)
    fit(collector)
    fit(collector)
    assert [event.step for event in read(tmp_path).Scalars("loss/auto")] == [1, 4, 8, 12]


def test_live_writes_all_that_it_draws(tmp_path):
    x = fluid.data("x", [None, 6])
    fluid.optimizer.SGD(0.1).minimize(fluid.layers.mean(fluid.layers.fc(x, 1)))
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    with flow.live({"score": lambda: 0.5}, every=2, gradients=True, tensorboard=tmp_path) as run:
        for _ in range(5):
            exe.run(feed={"x": PICTURES.reshape(-1, 6)})
        run.log_images("pictures", PICTURES)
    events = read(tmp_path)
    assert points(events, "loss") == pytest.approx(dict(enumerate(run.losses, 1)))
    assert points(events, "series/score") == dict(run.series["score"])
    assert points(events, "gradient_size/fc_0") == pytest.approx(dict(run.gradients["fc_0"]))
    biases = {e.step: e.histogram_value.sum for e in events.Histograms("weights/fc_0.b_0")}
    assert biases == pytest.approx({1: 0, 3: -0.2, 5: -0.4})
    assert events.Histograms("gradients/fc_0.b_0")[0].histogram_value.sum == pytest.approx(1)
    assert [event.step for event in events.Images("pictures")] == [5]


def test_two_records_never_share_a_file(tmp_path):
    assert ms.SummaryRecord(tmp_path).log_dir != ms.SummaryRecord(tmp_path).log_dir


def test_each_rank_is_a_run_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("PMI_SIZE", "2")
    for rank in (1, 0):
        monkeypatch.setenv("PMI_RANK", str(rank))
        recorded(tmp_path / "logs", "scalar", rank)
    assert points(read(tmp_path / "logs"), "x") == {7: 0}
    assert points(read(tmp_path / "logs" / "rank1"), "x") == {7: 1}


def test_tensorboard_does_not_take_our_tensorflow_for_the_real_one(tmp_path):
    script = """
import teachflow
teachflow.enable()
import tensorflow
from mindspore.train.summary import SummaryRecord
with SummaryRecord("logs") as record:
    record.add_value("scalar", "x", tensorflow.constant(2.5))
    record.record(1)
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
print(EventAccumulator("logs").Reload().Scalars("x")[0].value)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output == "2.5\n"


def test_without_the_extra_there_is_a_hint_and_no_folder(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    for start in (ms.SummaryRecord, ms.SummaryCollector, lambda at: flow.live(tensorboard=at)):
        with pytest.raises(ImportError, match=r"teachflow\[tensorboard\]"):
            start(tmp_path / "logs")
    assert not list(tmp_path.iterdir())


def collecting(wanted):
    return ms.SummaryCollector("logs", collect_specified_data=wanted)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda r: r.add_value("scalar", "x", Tensor([1, 2])), "Take its mean"),
        (lambda r: r.add_value("scalar", "x", "high"), "needs numbers"),
        (lambda r: r.add_value("histogram", "x", [[1], [1, 2]]), "needs numbers"),
        (lambda r: r.add_value("scalar", "", 1), "name is a string"),
        (lambda r: r.add_value("image", "x", np.zeros((2, 8, 8, 3))), "1 or 3 channels"),
        (lambda r: r.add_value("tensor", "x", 1), "cannot record"),
        (lambda r: r.record(1.5), "whole number"),
        (lambda r: r.record(1, plugin_filter="scalar"), "is a function"),
        (lambda r: (r.close(), r.record(1)), "closed"),
        (lambda r: ms.SummaryRecord(r.log_dir), "Cannot save"),
        (lambda r: ms.SummaryRecord("logs", file_prefix="../x"), "part of a file"),
        (lambda r: ms.SummaryRecord("logs", network=Net()), "network"),
        (lambda r: ops.ScalarSummary()("x", Tensor([1, 2])), "Take its mean"),
        (lambda r: collecting({"collect_graph": True}), "collect_graph"),
        (lambda r: collecting({"collect_metric": "no"}), "True or False"),
        (lambda r: ms.SummaryCollector("logs", keep_default_action="no"), "True or False"),
        (lambda r: collecting({"histogram_regular": 0}), "regular expression"),
        (lambda r: collecting({"histogram_regular": "*"}), "regular expression"),
        (lambda r: flow.live(tensorboard=True), "Expected a path"),
        (lambda r: flow.live().log_images("x", PICTURES), "only to TensorBoard"),
    ],
)
def test_refusals(tmp_path, monkeypatch, mistake, words):
    monkeypatch.chdir(tmp_path)
    with refused(words):
        mistake(ms.SummaryRecord("first"))
    assert [path.name for path in tmp_path.iterdir()] == ["first"]


def test_a_value_that_is_added_and_never_recorded_warns(tmp_path):
    with pytest.warns(UserWarning, match="'loss' was added"), ms.SummaryRecord(tmp_path) as record:
        record.add_value("scalar", "loss", 1.0)
