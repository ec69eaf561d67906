"""Places. A Place is a choice of array library: NumPy, or CuPy on one GPU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from teachflow.core.errors import DeviceError, WrongTypeError, out_of_memory
from teachflow.core.mode import Stack
from teachflow_kernels.arrays import Array, ArrayModule, array_module, move

cpu_only = False  # whether the CPU stands in for every device: `enable(cpu=True)` sets it
HOW_TO_RUN_ON_CPU = (
    "To run the program unchanged on the CPU, use `teachflow run --cpu`, or in a notebook "
    "teachflow.enable(cpu=True)."
)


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

    _in_use: int | None = None  # Plans and random streams know a library, but not which GPU

    def __new__(cls, device: int = 0) -> Any:
        return CPUPlace() if cpu_only else super().__new__(cls)

    def __init__(self, device: int = 0) -> None:
        if isinstance(device, bool) or not isinstance(device, int | np.integer):
            raise WrongTypeError(f"A GPU goes by its number, such as 0, not {device!r:.40}.")
        try:
            import cupy
        except ImportError:
            raise DeviceError(
                "CUDAPlace needs CuPy and an NVIDIA GPU, and CuPy is not installed.",
                "Use CPUPlace(), or `pip install cupy-cuda13x` (cupy-cuda12x for CUDA 12).\n"
                f"  {HOW_TO_RUN_ON_CPU}",
            ) from None
        if device not in range(count := gpu_count()):
            otherwise = (
                "a lower number: they count from 0"
                if count
                else "install the NVIDIA driver and check it with `nvidia-smi`"
            )
            raise DeviceError(
                f"There is no GPU number {device}: CuPy finds {count} on this machine.",
                f"Use CPUPlace(), or {otherwise}.\n  {HOW_TO_RUN_ON_CPU}",
            )
        self.xp, self.device = cupy, int(device)

    def activate(self) -> None:
        if CUDAPlace._in_use not in (None, self.device):
            raise DeviceError(
                f"A process computes on one GPU, and this one has chosen GPU {CUDAPlace._in_use}.",
                f"Keep to that one, or restart Python to use GPU {self.device}.",
            )
        self.xp.cuda.Device(self.device).use()
        CUDAPlace._in_use = self.device

    def limit_memory(self, size: int) -> None:
        with self.xp.cuda.Device(self.device):
            pool = self.xp.get_default_memory_pool()
            pool.free_all_blocks()  # the limit also counts blocks that are kept for reuse
            pool.set_limit(size=size)

    def __repr__(self) -> str:
        return f"CUDAPlace({self.device})"


def gpu_count() -> int:
    if cpu_only:
        return 0
    try:
        import cupy

        return int(cupy.cuda.runtime.getDeviceCount())
    except (ImportError, RuntimeError):  # no CuPy, no driver or no GPU
        return 0


_places: Stack[Place] = Stack("places")
_default: Place = CPUPlace()


def current_place() -> Place:
    """Where new eager tensors go."""
    chosen = _places.get()
    return chosen[-1] if chosen else _default


def module_for(arrays: Sequence[Array]) -> ArrayModule:
    """Where eager work runs: on the Place that was chosen, or with none, where its data is."""
    if chosen := _places.get():
        return chosen[-1].xp
    return array_module(*arrays) if _default.xp is np else _default.xp


def set_default_place(place: Place) -> None:
    """Choose where they go outside any `using`."""
    global _default
    place.activate()
    _default = place


@contextmanager
def using(place: Place) -> Iterator[None]:
    """Make tensors, and compute with them, on this Place."""
    if not isinstance(place, Place):
        raise WrongTypeError(f"using needs a Place, not {place!r:.60}.", "Write using(CPUPlace()).")
    place.activate()
    with _places.pushed(place):
        yield


def placed(array: Array, xp: ArrayModule = None) -> Array:
    """The array on the device of `xp`, or else of the current Place, provided that it fits."""
    try:
        return move(array, xp or current_place().xp)
    except MemoryError as error:
        raise out_of_memory(error) from None
