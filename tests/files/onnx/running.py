"""Running an exported file in the real onnxruntime."""

import pytest

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")


def session(path):
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def run(path, feed):
    """The file lacks the inputs that its outputs do not need."""
    model = session(path)
    return model.run(None, {x.name: feed[x.name] for x in model.get_inputs()})
