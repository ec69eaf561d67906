"""A missing GPU, or a full one, is a short refusal, after which all goes on as before."""

import sys
from importlib import import_module

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.core.place import current_place, gpu_count, using
from tests.support import strict_arrays
from tests.support.places import pretend_gpu
from tests.support.refusals import refused

MEGABYTE = 2**20
TOO_LARGE = np.zeros(4 * MEGABYTE, "float32")


def dialect(name):
    flow.enable()
    return import_module(name)


def used(gpu):
    return gpu.xp.get_default_memory_pool().used_bytes()


@pytest.fixture
def small_gpu(gpu):
    gpu.limit_memory(used(gpu) + 8 * MEGABYTE)
    return gpu


ASKING = {
    "CPUPlace()": lambda n: flow.CUDAPlace(n),
    "Use CPUPlace()": lambda n: dialect("paddle.fluid").cuda_places([n]),
    "use_gpu=False": lambda n: dialect("paddle.v2").init(use_gpu=True, gpu_id=n),
    "device_target='CPU'": lambda n: dialect("mindspore").set_device("GPU", n),
}


@pytest.mark.parametrize("fix", ASKING)
def test_a_missing_gpu_is_refused_in_the_dialects_own_words(fix, gpu):
    with refused("no GPU number 99", fix, "lower number", kind=RuntimeError):
        ASKING[fix](99)
    assert current_place() == flow.CPUPlace()


@pytest.mark.parametrize("fix", ASKING)
def test_so_is_a_missing_cupy(fix, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    with refused("CuPy is not installed", fix, kind=RuntimeError):
        ASKING[fix](0)


def test_so_is_a_missing_driver(monkeypatch):
    def no_driver():
        raise RuntimeError("cudaErrorInsufficientDriver")

    pretend_gpu(monkeypatch)
    monkeypatch.setattr(strict_arrays.xp.cuda.runtime, "getDeviceCount", no_driver)
    with refused("finds 0", "nvidia-smi"):
        flow.CUDAPlace(0)
    assert not dialect("paddle.fluid").is_compiled_with_cuda()
    assert dialect("tensorflow").config.list_physical_devices("GPU") == []


@pytest.mark.parametrize("device", ["0", 0.0, True, None])
def test_a_gpu_goes_by_its_number(device):
    with refused("goes by its number", kind=TypeError):
        flow.CUDAPlace(device)


def test_a_process_keeps_to_one_gpu(monkeypatch):
    first = pretend_gpu(monkeypatch)
    monkeypatch.setattr(strict_arrays.xp.cuda.runtime, "getDeviceCount", lambda: 2)
    with using(flow.CUDAPlace(1)), refused("has chosen GPU 1", "restart"):
        first.activate()


def test_the_dialects_can_ask_what_there_is(gpu):
    fluid, tf = dialect("paddle.fluid"), dialect("tensorflow")
    assert fluid.is_compiled_with_cuda()
    assert fluid.cuda_places() == [gpu]
    names = [device.name for device in tf.config.list_physical_devices()]
    assert names[:2] == ["/physical_device:CPU:0", "/physical_device:GPU:0"]
    assert len(tf.config.list_physical_devices("GPU")) == gpu_count()


def test_a_run_that_does_not_fit_changes_nothing_and_frees_its_memory(small_gpu):
    with flow.Program() as program:
        x, w = flow.input("x", [None, 1]), flow.Parameter(np.ones((1, 1024), "float32"))
        loss = ops.mean(ops.tanh(ops.tanh(x @ w)))
        flow.optimizers.SGD(1.0).minimize(loss)
    executor, before = flow.Executor(small_gpu), used(small_gpu)
    with refused("Out of memory", "smaller batch", kind=MemoryError) as kept_by_a_notebook:
        executor.run(program, {"x": np.ones((768, 1), "float32")}, loss)
    assert kept_by_a_notebook.value.written_at
    assert used(small_gpu) - before < MEGABYTE
    assert (w.numpy() == 1).all()
    executor.run(program, {"x": np.ones((64, 1), "float32")}, loss)
    assert (w.numpy() < 1).all()


def _run(place, make, feed=None):
    with flow.Program() as program:
        total = ops.sum(make())
    flow.Executor(place).run(program, feed, total)


def _inside(place, function):
    with using(place):
        function()


FILLING = {
    "feed": lambda gpu: _run(gpu, lambda: flow.input("x", [None]), {"x": TOO_LARGE}),
    "constant": lambda gpu: _run(gpu, lambda: flow.Tensor(TOO_LARGE)),
    "parameter": lambda gpu: _run(gpu, lambda: flow.Parameter(TOO_LARGE)),
    "tensor": lambda gpu: _inside(gpu, lambda: flow.Tensor(TOO_LARGE)),
    "operand": lambda gpu: _inside(gpu, flow.Tensor(TOO_LARGE).__neg__),
    "result": lambda gpu: _inside(gpu, lambda: ops.fill(TOO_LARGE.shape, 1)),
    "mindspore": lambda gpu: _inside(gpu, lambda: dialect("mindspore").Tensor(TOO_LARGE)),
    "tensorflow": lambda gpu: _inside(gpu, lambda: dialect("tensorflow").constant(TOO_LARGE)),
}


@pytest.mark.parametrize("way", FILLING)
def test_every_way_onto_a_full_gpu_is_refused(way, small_gpu):
    with refused("Out of memory", kind=MemoryError):
        FILLING[way](small_gpu)
    with using(small_gpu):
        assert ops.sum([1.0, 2.0]).item() == 3


@pytest.mark.parametrize("traced", [False, True])
def test_tensorflow_raises_its_own_error(traced, small_gpu):
    tf = dialect("tensorflow")

    def outer(x):
        return x[:, None] * x

    with tf.device("/GPU:0"), refused("Out of memory", kind=tf.errors.ResourceExhaustedError):
        (tf.function(outer) if traced else outer)(tf.ones(2048))


def test_main_memory_runs_out_in_the_same_way():
    with refused("fill: Unable to allocate", "smaller batch", kind=MemoryError):
        ops.fill([2**30, 2**28], 0)
