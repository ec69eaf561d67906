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


def real_names(owner: str) -> list[str]:
    return surface.real_names_beside(_IN_KERAS if "keras" in owner else __file__, owner)


def publish(namespace: dict[str, Any]) -> None:
    surface.publish(namespace, real_names)


def missing_attribute(thing: object, kind: str, name: str) -> AttributeError:
    if name.startswith("_"):  # Python and NumPy probe for these all the time
        return AttributeError(name)
    return surface.missing(kind, name, dir(thing), real_names(kind))
