"""Where do arrays live? A Place is a choice of array library: NumPy, or CuPy on one GPU."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from teachflow.core.errors import DeviceError
from teachflow_kernels.arrays import ArrayModule


class Place:
    xp: ArrayModule

    def activate(self) -> None:
        """Make this the device that `xp` puts new arrays on."""

    def limit_memory(self, size: int) -> None:
        """Let its arrays take at most this many bytes. Only a GPU has a pool to limit."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


class CPUPlace(Place):
    """Main memory, and NumPy."""

    xp = np

    def __repr__(self) -> str:
        return "CPUPlace"


class CUDAPlace(Place):
    """The memory of one NVIDIA GPU, and CuPy."""

    def __init__(self, device: int = 0) -> None:
        try:
            import cupy
        except ImportError:
            raise DeviceError(
                "CUDAPlace needs CuPy and an NVIDIA GPU, and CuPy is not installed.",
                "Use CPUPlace(), or `pip install cupy-cuda13x` (cupy-cuda12x for CUDA 12).",
            ) from None
        count = cupy.cuda.runtime.getDeviceCount() if cupy.cuda.is_available() else 0
        if device not in range(count):
            raise DeviceError(
                f"There is no GPU number {device!r}: CuPy finds {count} on this machine.",
                "Use CPUPlace(), or install the NVIDIA driver and check it with `nvidia-smi`.",
            )
        self.xp, self.device = cupy, device

    def activate(self) -> None:
        self.xp.cuda.Device(self.device).use()

    def limit_memory(self, size: int) -> None:
        with self.xp.cuda.Device(self.device):
            self.xp.get_default_memory_pool().set_limit(size=size)

    def __repr__(self) -> str:
        return f"CUDAPlace({self.device})"


_places: list[Place] = [CPUPlace()]


def current_place() -> Place:
    """Where new eager tensors go."""
    return _places[-1]


def set_default_place(place: Place) -> None:
    """Choose where they go outside any `using`."""
    place.activate()
    _places[0] = place


@contextmanager
def using(place: Place) -> Iterator[None]:
    place.activate()
    _places.append(place)
    try:
        yield
    finally:
        _places.pop()
