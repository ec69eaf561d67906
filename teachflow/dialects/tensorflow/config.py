"""TensorFlow's settings for the whole program."""

from typing import NamedTuple

from teachflow.core.place import gpu_count
from teachflow.dialects.tensorflow._function import functions_run_eagerly, run_functions_eagerly
from teachflow.dialects.tensorflow._names import publish


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The devices of this machine, or only those of type "CPU" or "GPU"."""
    return [
        PhysicalDevice(f"/physical_device:{kind}:{number}", kind)
        for kind, count in {"CPU": 1, "GPU": gpu_count()}.items()
        if device_type in (None, kind)
        for number in range(count)
    ]


__all__ = ["functions_run_eagerly", "list_physical_devices", "run_functions_eagerly"]
publish(globals())
