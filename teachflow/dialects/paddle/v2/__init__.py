"""How does a Paddle v2 program go? In four steps: start, describe a network, train it, use it.

    paddle.init(use_gpu=False)
    cost = paddle.layer.classification_cost(input=output, label=target)
    parameters = paddle.parameters.create(cost)
    paddle.trainer.SGD(cost, parameters, paddle.optimizer.Adam()).train(reader)
    paddle.infer(output, parameters, samples)

Read `_graph.py`, `_network.py` and `trainer.py`, in that order.
"""

import sys

from teachflow.dialects.paddle import dataset, reader
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.reader import batch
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
    plot,
    pooling,
    trainer,
)
from teachflow.dialects.paddle.v2._flags import init
from teachflow.dialects.paddle.v2.inference import infer

__all__ = [
    "activation", "attr", "batch", "data_type", "dataset", "evaluator", "event", "infer",
    "inference", "init", "layer", "networks", "optimizer", "parameters", "plot", "pooling",
    "reader", "trainer",
]  # fmt: skip
publish(globals())

# The readers and data sets are Fluid's. This lets `import paddle.v2.dataset.mnist` find them.
for _shared in (reader, dataset, *(getattr(dataset, name) for name in dataset.__all__)):
    sys.modules[_shared.__name__.replace(".paddle.", ".paddle.v2.")] = _shared
