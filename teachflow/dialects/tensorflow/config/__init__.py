"""`tf.config`: the settings of the whole program."""

from teachflow.dialects.tensorflow._function import functions_run_eagerly, run_functions_eagerly
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.config import experimental
from teachflow.dialects.tensorflow.config.experimental import (
    list_logical_devices,
    list_physical_devices,
)

__all__ = [
    "experimental", "functions_run_eagerly", "list_logical_devices", "list_physical_devices",
    "run_functions_eagerly",
]  # fmt: skip
publish(globals())
