"""What do 8 bits cost a Fashion-MNIST classifier? Both files are scored in onnxruntime.

uv run python tests/benchmarks/quantization.py
"""

import tempfile
from pathlib import Path

import onnxruntime

import teachflow
from teachflow.dialects import mindspore as ms
from teachflow.dialects.mindspore import nn
from teachflow.dialects.mindspore.train import quant


def classifier():
    return nn.SequentialCell(
        *(nn.Conv2d(1, 8, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Conv2d(8, 16, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Flatten(), nn.Dense(256, 64), nn.ReLU(), nn.Dense(64, 10)),
    )


def train(net, epochs, rate):
    x, y = teachflow.datasets.fashion_mnist("train")
    data = ms.dataset.NumpySlicesDataset((x, y[:, 0]), ["image", "label"]).batch(50)
    ms.Model(net, nn.CrossEntropyLoss(), nn.Adam(net.trainable_params(), rate)).train(epochs, data)


def shipped(net, path):
    """The file's size, and its accuracy on the test pictures."""
    x, y = teachflow.datasets.fashion_mnist("test")
    ms.export(net, ms.Tensor(x[:1]), file_name=path, file_format="ONNX")
    session = onnxruntime.InferenceSession(path)
    [scores] = session.run(None, {session.get_inputs()[0].name: x})
    return path.stat().st_size, (scores.argmax(1) == y[:, 0]).mean()


def measure(folder, seed, epochs):
    """Before and after one more epoch at 8 bits."""
    teachflow.seed(seed)
    net = classifier()
    train(net, epochs, 0.005)
    train(net, 1, 0.0005)  # or the quantized one would win just by its smaller steps
    floats = shipped(net, folder / "floats.onnx")
    train(quant.convert_quant_network(net), 1, 0.0005)
    return floats, shipped(net, folder / "bytes.onnx")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(3):
            (big, before), (small, after) = measure(Path(scratch), seed, epochs=6)
            print(
                f"seed {seed}: {big} to {small} bytes ({small / big:.1%}), "
                f"accuracy {before:.1%} to {after:.1%}"
            )
