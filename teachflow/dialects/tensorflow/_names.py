"""The names that the real TensorFlow has, read only when a program wants one that we lack."""

from pathlib import Path
from typing import Any

from teachflow.dialects import surface

_IN_KERAS = str(Path(__file__).with_name("keras") / "__init__.py")
surface.leave_out(
    "tensorflow",
    "ragged RaggedTensor RaggedTensorSpec",
    "is left out: teachflow has no ragged tensors.",
    "Pad the rows to one length, with Dataset.padded_batch or keras.utils.pad_sequences.",
)
WITHOUT_SAVED_MODEL = (
    "Write model.save('m.keras'), or to ship it model.export('m.onnx', format='onnx'). "
    "For a tf.Module, use tf.train.Checkpoint."
)
surface.leave_out("tensorflow", "saved_model", "is left out.", WITHOUT_SAVED_MODEL)
surface.leave_out(
    "tensorflow.data.experimental",
    "make_csv_dataset",
    "is left out.",
    "Read a table with pandas.read_csv, take out y = table.pop(label_name), and write "
    "tf.data.Dataset.from_tensor_slices((dict(table), y)).batch(batch_size).",
)
surface.leave_out(
    "tensorflow.keras",
    "applications",
    "is left out: teachflow has no pretrained Keras models.",
    "Train a small network of Conv2D layers, and reuse its layers in the same way.",
)


def real_names(owner: str) -> list[str]:
    return surface.real_names_beside(_IN_KERAS if "keras" in owner else __file__, owner)


def publish(namespace: dict[str, Any]) -> None:
    surface.publish(namespace, real_names)


def missing_attribute(thing: object, kind: str, name: str) -> AttributeError:
    if name.startswith("_"):  # Python and NumPy probe for these all the time
        return AttributeError(name)
    return surface.missing(kind, name, dir(thing), real_names(kind))
