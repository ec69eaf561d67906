"""`keras.saving`: whole models in files, and the names of your own classes in those."""

from typing import Any

from teachflow.dialects.tensorflow.keras._files import load_model, save_model  # noqa: F401
from teachflow.dialects.tensorflow.keras._settings import (
    custom_object_scope,
    families,
    find,
    publish_real,
    registered,
    serialize,
)


def register_keras_serializable(package: str = "Custom", name: str | None = None) -> Any:
    """A decorator, after which `load_model` knows this class or function."""

    def register(thing: Any) -> Any:
        registered[f"{package}>{name or thing.__name__}"] = thing
        return thing

    return register


def get_custom_objects() -> dict[str, Any]:
    return registered


def deserialize_keras_object(config: Any, custom_objects: Any = None) -> Any:
    if not isinstance(config, dict):
        return config
    family = str(config.get("module")).removeprefix("keras.")
    with custom_object_scope(custom_objects):
        return find(config, *([family] if family in families else ["layers", "models"]))


serialize_keras_object, CustomObjectScope = serialize, custom_object_scope

publish_real(globals())
