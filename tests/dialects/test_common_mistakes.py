"""Mistakes from bug reports, and the parts of the frameworks that are left out."""

import importlib

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import paddle
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.paddle import fluid, v2
from tests.support.refusals import refused

SCORES = np.full((4, 3), 1 / 3, "float32")
ONE_HOT = np.eye(3)[[0, 1, 2, 0]]
PRICES = np.float32([0.3, 1.7, 0.2, 2.5])


def declared(loss):
    return lambda y: loss(
        fluid.data("s", [None, 3]), fluid.data("y", [None, y[0].size], str(y.dtype))
    )


def fed(y, data=fluid.data, shape=(-1, 1)):
    loss = fluid.layers.cross_entropy(fluid.data("s", [None, 3]), data("y", shape, dtype="int64"))
    fluid.Executor().run(feed={"s": SCORES, "y": y.reshape(4, -1)}, fetch_list=[loss])


def in_dygraph(y):
    with fluid.dygraph.guard():
        fluid.layers.cross_entropy(*map(fluid.dygraph.to_variable, (SCORES, y)))


def in_v2(y, kind=None):
    x = v2.layer.data("x", v2.data_type.dense_vector(3))
    label = v2.layer.data("label", kind or v2.data_type.integer_value(3))
    cost = v2.layer.classification_cost(v2.layer.fc(x, 3, act=v2.activation.Softmax()), label)
    trainer = v2.trainer.SGD(cost, v2.parameters.create(cost), v2.optimizer.Adam())
    trainer.train(lambda: [list(zip(SCORES, y))])


def in_mindspore(loss):
    return lambda y: loss(ms.Tensor(SCORES), ms.Tensor(y))


# Each with the words that it offers for one-hot rows, and for quantities.
LOSSES = {
    "fluid": (declared(fluid.layers.cross_entropy), "soft_label", "square_error_cost"),
    "fused": (declared(fluid.layers.softmax_with_cross_entropy), "soft_label", "square_error_cost"),
    "fed": (fed, "soft_label", "regression"),
    "unchecked feed": (lambda y: fed(y, fluid.layers.data, [1]), "soft_label", "regression"),
    "dygraph": (in_dygraph, "soft_label", "square_error_cost"),
    "v2": (in_v2, "one-hot", "square_error_cost"),
    "v2 vectors": (lambda y: in_v2(y, v2.data_type.dense_vector(3)), "one-hot", "square_error"),
    "sparse": (in_mindspore(ms.nn.SoftmaxCrossEntropyWithLogits(True)), "sparse=False", "MSELoss"),
    "nll": (in_mindspore(ms.nn.NLLLoss()), "one-hot", "MSELoss"),
    "tensorflow": (
        lambda y: tf.nn.sparse_softmax_cross_entropy_with_logits(y, SCORES),
        "tf.nn.softmax_cross_entropy_with_logits",
        "regression",
    ),
}


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("name", LOSSES)
def test_one_hot_labels_are_not_told_to_be_cast(name, dtype):
    loss, for_rows, _ = LOSSES[name]
    with refused(for_rows, "argmax") as caught:
        loss(ONE_HOT.astype(dtype))
    assert "astype" not in caught.value.fix


@pytest.mark.parametrize("shape", [(4,), (4, 1)])
@pytest.mark.parametrize("name", LOSSES)
def test_real_valued_labels_are_sent_to_a_regression_loss(name, shape):
    loss, _, for_quantities = LOSSES[name]
    with refused(for_quantities):
        loss(PRICES.reshape(shape))


def test_the_cores_losses_say_the_same():
    for loss in (flow.ops.cross_entropy, flow.nn.CrossEntropyLoss()):
        with refused("regression"):
            loss(flow.Tensor(SCORES), flow.Tensor(PRICES))
        with refused("argmax"):
            loss(flow.Tensor(SCORES), flow.Tensor(ONE_HOT.astype("int64")))


def test_a_feeder_says_when_it_drops_fractions(recwarn):
    feeder = fluid.DataFeeder([fluid.data("y", [None, 1], "int64")], fluid.CPUPlace())
    feeder.feed([(1.0,), (2.0,)])
    assert not recwarn
    with pytest.warns(UserWarning, match="square_error_cost"):
        feeder.feed([(1.0,), (2.5,)])


def test_a_source_without_a_length():
    class Rows:
        def __getitem__(self, index):
            return index

    with refused("Rows has __getitem__ but no __len__"):
        ms.dataset.GeneratorDataset(Rows(), ["x"])


def test_what_is_left_out_says_so():
    flow.enable()
    with refused("Paddle 2", "Fluid", "paddle.v2"):
        paddle.to_tensor([1.0])
    with refused("Paddle 2", kind=ImportError):
        importlib.import_module("paddle.nn.functional")
    with refused("no ragged tensors", "padded_batch"):
        tf.ragged.constant([[1], []])
    writer = importlib.import_module("mindspore.mindrecord").FileWriter
    for mindrecord in (writer, ms.dataset.MindDataset):
        with refused("MindRecord", "GeneratorDataset"):
            mindrecord("a.mindrecord")
    with refused("MindIR", "save_checkpoint"):
        ms.load("a.mindir")
    with refused("MINDIR", "ONNX"):
        ms.export(ms.nn.ReLU(), ms.Tensor([1.0]), file_name="a", file_format="MINDIR")
