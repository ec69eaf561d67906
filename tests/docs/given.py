"""Run the examples of one page, in order: `python tests/docs/given.py docs/views.md`.

An example may leave out what its reader would have at hand. The function that is named after its
page yields that: for the first example, and again for the next if it needs something else.
"""

# ruff: noqa: F401

import sys
from pathlib import Path

import numpy as np
from sybil import Sybil
from sybil.parsers.markdown import PythonCodeBlockParser

import teachflow
import teachflow as flow
from teachflow import ops

CORE = {"teachflow": teachflow, "flow": flow, "ops": ops}


def a_line():
    xs = np.float32([[1], [2], [3]])
    ys = 2 * xs
    with flow.Program() as program:
        prediction = flow.input("x", [None, 1]) @ flow.Parameter([[0.0]], "w")
        loss = ops.mean((prediction - flow.input("y", [None, 1])) ** 2)
        flow.optimizers.SGD(0.01).minimize(loss)
    return locals()


def an_eager_line():
    x, w, optimizer = np.float32([[1], [2], [3]]), flow.Parameter([[0.0]]), flow.optimizers.SGD()
    y = 2 * x

    def predict(x):
        return flow.Tensor(x) @ w

    def test_loss():
        return ops.mean((predict(x) - y) ** 2)

    def train():
        for _ in range(5):
            optimizer.minimize(test_loss())

    return locals()


def a_classifier():
    import mindspore as ms
    from mindspore import nn, ops

    pictures, labels = (part[:8] for part in flow.datasets.fashion_mnist("test"))
    net = nn.SequentialCell(nn.Flatten(), nn.Dense(784, 10))
    data = ms.dataset.NumpySlicesDataset((pictures, np.int32(labels[:, 0])), ["x", "y"]).batch(4)
    criterion, adam = nn.CrossEntropyLoss(), nn.Adam(net.trainable_params())
    model = ms.Model(net, criterion, adam, metrics={"accuracy"})
    train_step = nn.TrainOneStepCell(nn.WithLossCell(net, criterion), adam)
    return locals()


def core():
    yield {"flow": flow}


def data():
    from PIL import Image

    header = "PassengerId,Survived,Pclass,Name,Sex,Age\n"
    rows = "".join(f"{n},{n % 2},{n % 3 + 1},No {n},{'fm'[n % 2]},{n or ''}\n" for n in range(10))
    for name in ("train.csv", "test.csv"):
        Path(name).write_text(header + rows)
    for name in ("cat", "dog"):
        Path("pets", name).mkdir(parents=True)
        Image.new("RGB", (9, 9)).save(f"pets/{name}/1.jpg")
    yield {}


def parallel():
    line = an_eager_line()
    yield CORE | line | {"xs": flow.Tensor(line["x"]), "ys": flow.Tensor(line["y"])}

    import mindspore as ms
    import mindspore.dataset as ds
    from mindspore import nn

    class Net(nn.Dense):
        def construct(self, pixels):
            return super().construct(pixels.astype(ms.float32).reshape(-1, 784) / 255)

    class Loss(nn.CrossEntropyLoss):
        def construct(self, scores, labels):
            return super().construct(scores, labels.astype(ms.int32))

    folder = str(Path(flow.datasets.__file__).parent / "bundled" / "fashion_mnist")
    net, loss = Net(784, 10), Loss()
    optimizer = nn.SGD(net.trainable_params())
    yield locals()


def saving():
    yield CORE | a_line()


def shipping():
    import onnxruntime

    yield locals() | CORE | a_line() | a_classifier()


def teaching():
    from typing import Any

    from teachflow.notebook.exercises import call, exercise, expect

    yield locals()


def tensorboard():
    line = an_eager_line()
    given = CORE | line | a_classifier() | {"accuracy": line["test_loss"]}
    yield given | {"training": given["data"], "validation": given["data"]}


def tensorflow():
    import tensorflow as tf

    yield locals() | CORE


def views():
    import paddle
    import tensorflow as tf

    def reader():
        return range(20)

    with teachflow.live() as first_run:
        an_eager_line()["train"]()
    yield locals() | CORE | an_eager_line()


def main(page):
    teachflow.enable()
    teachflow.seed(0)
    document = Sybil([PythonCodeBlockParser()]).parse(page)
    given = iter(globals().get(page.stem, list)())
    examples = list(document.examples())
    assert len(examples) >= page.read_text("utf-8").count("```python")
    for example in examples:
        document.namespace.update(next(given, {}), __name__="__main__")
        example.evaluate()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
