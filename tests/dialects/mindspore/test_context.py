import pytest

import teachflow as flow
from teachflow.core.place import current_place
from teachflow.core.watch import observers
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import Tensor, context, nn
from tests.support.places import StrictPlace
from tests.support.refusals import refused


@pytest.fixture(autouse=True)
def defaults_afterwards():
    yield
    flow.reset()


def test_save_graphs_writes_each_graph_once(tmp_path):
    ms.set_context(mode=ms.GRAPH_MODE, save_graphs=True, save_graphs_path=tmp_path / "graphs")
    net = nn.Dense(1, 1)
    for rows in (1, 1, 2):
        net(Tensor([[1.0]] * rows))
    names = sorted(path.name for path in (tmp_path / "graphs").iterdir())
    assert names == ["00_Dense.html", "00_Dense.ir", "01_Dense.html", "01_Dense.ir"]
    assert "weight" in (tmp_path / "graphs/01_Dense.ir").read_text()


def test_a_dump_and_a_profile_are_written_when_switched_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ms.set_context(enable_dump=True, enable_profiling=True, profiling_options='{"output": "p"}')
    ms.ops.tanh(Tensor([1.0]))
    ms.set_context(enable_dump=False, enable_profiling=False)
    assert not observers()
    assert "0.7616" in (tmp_path / "dump.html").read_text()
    assert ">tanh<" in (tmp_path / "p/profile.html").read_text()


def test_the_device_target_picks_the_place(monkeypatch):
    place, limits = StrictPlace(), []
    place.limit_memory = limits.append
    monkeypatch.setattr(context, "CUDAPlace", lambda device: place)
    ms.set_context(variable_memory_max_size="1GB")
    assert ms.get_context("max_device_memory") == "1GB"
    ms.set_context(max_device_memory="0.5GB")
    ms.set_device("GPU")
    assert (current_place(), limits) == (place, [2**29])
    net = nn.Dense(1, 1, "ones", has_bias=False)
    nn.TrainOneStepCell(net, nn.Momentum(net.trainable_params(), [0.25], 0.9))(Tensor([[1.0]]))
    assert net.weight.asnumpy() == 0.75
    flow.reset()
    assert current_place() == flow.CPUPlace()


def test_max_device_memory_limits_the_pool(gpu):
    ms.set_context(device_target="GPU", max_device_memory="0.01GB")
    with refused("Out of memory", kind=MemoryError):
        ms.ops.zeros((2**22,), ms.float32)
    ms.set_context(max_device_memory="1024GB")
    assert ms.ops.zeros((2**22,), ms.float32).sum() == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"device_target": "Ascend"}, "device_target='CPU'"),
        ({"device_target": "cpu"}, "'CPU' or 'GPU'"),
        ({"max_device_memory": "2 gigs"}, "3.5GB"),
        ({"save_graph": True}, "'save_graphs'"),
        ({"save_graphs": "yes"}, "such as False"),
    ],
)
def test_a_refusal_changes_no_option(options, words):
    with refused(words):
        ms.set_context(mode=ms.GRAPH_MODE, **options)
    assert ms.get_context("mode") == ms.PYNATIVE_MODE
