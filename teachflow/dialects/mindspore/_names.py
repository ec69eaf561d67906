"""The names that the real MindSpore has, read only when a program wants one that we lack."""

from typing import Any

from teachflow.dialects import surface

_SAME_AS = {"mindspore.ops.functional": "mindspore.ops"}
_MINDIR = "is for MindIR files, which teachflow neither reads nor writes."
WITHOUT_MINDIR = (
    "Save the weights with save_checkpoint and load them into the Cell, or export with "
    "file_format='ONNX'."
)
surface.leave_out("mindspore", "load load_mindir", _MINDIR, WITHOUT_MINDIR)
surface.leave_out("mindspore.nn", "GraphCell", _MINDIR, WITHOUT_MINDIR)


def real_names(owner: str) -> list[str]:
    return surface.real_names_beside(__file__, _SAME_AS.get(owner, owner))


def publish(namespace: dict[str, Any]) -> None:
    """Without an `__all__`, whatever the module has imported is public."""
    public = [name for name in namespace if not name.startswith("_") and name != "publish"]
    namespace.setdefault("__all__", public)
    surface.publish(namespace, real_names)


def missing_attribute(thing: object, name: str, *kinds: str) -> AttributeError:
    """For an object that is one of these kinds of thing in the real framework."""
    if name.startswith("_"):  # Python and NumPy probe for these all the time
        return AttributeError(name)
    real = [known for kind in kinds for known in real_names(kind)]
    return surface.missing(type(thing).__name__, name, dir(thing), real)
