"""Paddle v2, whose programs have four steps: start, describe a network, train it, use it.

>>> init(use_gpu=False)
>>> x, y = (layer.data(name, data_type.dense_vector(1)) for name in "xy")
>>> output = layer.fc(x, size=1, act=activation.Linear())
>>> cost = layer.square_error_cost(output, y)
>>> weights = parameters.create(cost)
>>> trainer.SGD(cost, weights, optimizer.Adam()).train(lambda: [[([1.0], [2.0])]])
>>> infer(output, weights, [([3.0],)]).shape
(1, 1)

Read `_graph.py`, `_network.py` and `trainer.py`, in that order.
"""

import sys

from teachflow.dialects.paddle import dataset, reader
from teachflow.dialects.paddle._names import alias, publish
from teachflow.dialects.paddle.dataset import image
from teachflow.dialects.paddle.reader import batch
from teachflow.dialects.paddle.utils import plot
from teachflow.dialects.paddle.v2 import (
    activation,
    attr,
    data_type,
    evaluator,
    event,
    inference,
    layer,
    networks,
    optimizer,
    parameters,
    pooling,
    topology,
    trainer,
)
from teachflow.dialects.paddle.v2._flags import init
from teachflow.dialects.paddle.v2.inference import infer

__all__ = [
    "activation", "attr", "batch", "data_type", "dataset", "evaluator", "event", "image", "infer",
    "inference", "init", "layer", "networks", "optimizer", "parameters", "plot", "pooling",
    "reader", "topology", "trainer",
]  # fmt: skip
publish(globals())
alias(globals(), image, "image")
alias(globals(), plot, "plot")

# The readers and data sets are Fluid's. This lets `import paddle.v2.dataset.mnist` find them.
for _shared in (reader, dataset, *(getattr(dataset, name) for name in dataset.__all__)):
    sys.modules[_shared.__name__.replace(".paddle.", ".paddle.v2.")] = _shared
