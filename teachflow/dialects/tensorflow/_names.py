"""Which names does the real TensorFlow have? Asked only when a program wants one that we lack."""

from typing import Any

from teachflow.core.errors import UnsupportedName
from teachflow.dialects import surface

_KERAS = ("keras", "initializers", "losses", "metrics", "optimizers")


def real_names(owner: str) -> list[str]:
    return surface.real_names_beside(__file__, owner)


def publish(namespace: dict[str, Any]) -> None:
    surface.publish(namespace, real_names)
    refuse = namespace["__getattr__"]

    def __getattr__(name: str) -> Any:
        if name in _KERAS and namespace["__name__"].endswith(".tensorflow"):
            raise UnsupportedName(
                f"tf.{name} is out of teachflow's scope: use tf.Module and tf.GradientTape."
            )
        return refuse(name)

    namespace["__getattr__"] = __getattr__


def missing_attribute(thing: object, kind: str, name: str) -> AttributeError:
    if name.startswith("_"):  # Python and NumPy probe for these all the time
        return AttributeError(name)
    return surface.missing(kind, name, dir(thing), real_names(kind))
