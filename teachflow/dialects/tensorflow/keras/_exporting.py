"""`model.export`, which traces the model as it acts outside training and writes an ONNX file."""

from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow._function import function
from teachflow.dialects.tensorflow._names import WITHOUT_SAVED_MODEL
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.files.onnx.export import write_onnx
from teachflow.files.reading import to_path


def export(
    model: Any,
    filepath: Any,
    format: str = "tf_saved_model",
    verbose: Any = None,
    input_signature: Any = None,
) -> None:
    if format != "onnx":
        raise UsageError(f"teachflow does not export to {format!r:.40}.", WITHOUT_SAVED_MODEL)
    if not input_signature and not model._network:
        fix = "Pass input_signature=[tf.TensorSpec([None, ...])], with the sizes of one sample."
        raise UsageError(f"{model.name} has no Input that gives its shape.", fix)

    def predict(*inputs: Any) -> Any:
        return model(inputs if inputs[1:] else inputs[0], training=False)

    specs = input_signature or [TensorSpec(x.shape, x.dtype) for x in model.inputs]
    graph = function(predict).get_concrete_function(*specs).graph
    outputs = {f"output_{number}": y for number, y in enumerate(graph.outputs)}
    write_onnx(graph, graph.parameters, outputs, to_path(filepath))
