"""Where does eager work run? On the Place that was chosen, or with none, where its data is."""

from importlib import import_module

import numpy as np
import pytest

import teachflow as flow
from teachflow.core.place import using
from teachflow_kernels.arrays import array_module
from tests.support.places import pretend_gpu
from tests.support.refusals import refused
from tests.support.strict_arrays import counting


@pytest.fixture
def tf():
    flow.enable()
    return import_module("tensorflow")


def kind(tensor):
    return tensor.device.split(":")[-2]


@pytest.mark.parametrize("traced", [False, True])
def test_tf_device_decides_whatever_the_operands(tf, traced, gpu):
    product = tf.function(lambda x, y: x * y) if traced else tf.multiply
    on_cpu = tf.constant([1.0, 2.0])
    with tf.device("/GPU:0"):
        on_gpu = product(on_cpu, on_cpu)
        with tf.device("/CPU:0"):
            back = product(on_gpu, on_gpu)
    mixed = product(on_cpu, on_gpu)
    assert list(map(kind, [on_cpu, on_gpu, back, mixed])) == ["CPU", "GPU", "CPU", "GPU"]
    assert mixed.numpy().tolist() == [1, 8]


def test_tf_device_inside_a_function_sends_its_graph_there(tf, gpu):
    @tf.function
    def double(x):
        with tf.device("/GPU:0"):
            return x * 2

    assert kind(double(tf.ones(2))) == "GPU"


@pytest.mark.parametrize("traced", [False, True])
def test_text_stays_on_the_host_among_numbers_that_do_not(tf, traced, gpu):
    def lengths(positions):
        words = tf.gather(tf.constant(["a", "bb", "ccc"]), positions + 1)
        return words, tf.strings.length(words) * 2

    with tf.device("/GPU:0"):
        words, doubled = (tf.function(lengths) if traced else lengths)(tf.constant([1, 0]))
    assert (kind(words), kind(doubled)) == ("CPU", "GPU")
    assert (words.numpy().tolist(), doubled.numpy().tolist()) == ([b"ccc", b"bb"], [6, 4])


def test_a_pipeline_runs_on_the_host_and_copies_only_its_batches(tf, monkeypatch):
    pretend_gpu(monkeypatch)
    with tf.device("/GPU:0"):
        data = tf.data.Dataset.from_tensor_slices(np.ones((12, 2), "float32"))
        data = data.map(lambda x: x * 2).batch(4)
        with counting() as transfers:
            batches = list(data)
    assert transfers == {"to_device": 3}
    assert [kind(batch) for batch in batches] == ["GPU"] * 3


def test_a_students_kernel_cannot_change_a_tensor_on_the_gpu(gpu):
    def vandal(x):
        x *= 2
        return x

    with using(gpu):
        x = flow.Tensor([1.0, 2.0])
        y = flow.define_op("vandal", vandal)(x)
    assert array_module(y.array) is gpu.xp
    assert (x.numpy().tolist(), y.numpy().tolist()) == ([1, 2], [2, 4])


def test_the_views_read_tensors_on_the_gpu(gpu):
    with using(gpu), flow.record() as recording, flow.profile() as profile:
        y = flow.Tensor([1.0, 2.0]) * 3
    assert recording.events[0].outputs[0].value.tolist() == [3, 6]
    assert [(cost.op, cost.bytes) for cost in profile.costs] == [("multiply", 8)]
    assert "CUDAPlace(0)" in repr(flow.show(y))


def test_using_needs_a_place():
    with refused("needs a Place"), using(flow.CPUPlace):
        pass
