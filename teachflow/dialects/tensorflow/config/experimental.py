"""The devices, and the names that older tutorials find under tf.config.experimental."""

from typing import NamedTuple

from teachflow.core.place import gpu_count
from teachflow.dialects.tensorflow._names import publish


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDevice(PhysicalDevice):
    pass


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The devices of this machine, or only those of type "CPU" or "GPU"."""
    return [
        PhysicalDevice(f"/physical_device:{kind}:{number}", kind)
        for kind, count in {"CPU": 1, "GPU": gpu_count()}.items()
        if device_type in (None, kind)
        for number in range(count)
    ]


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    found = list_physical_devices(device_type)
    return [LogicalDevice(name.replace("physical_", ""), kind) for name, kind in found]


def set_memory_growth(device: PhysicalDevice, enable: bool) -> None:
    """A hint: CuPy always takes memory as it is needed."""


__all__ = ["list_logical_devices", "list_physical_devices", "set_memory_growth"]
publish(globals())
