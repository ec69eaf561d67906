"""What `paddle.init` settles: where networks run, and where their random numbers start."""

from typing import Any

from teachflow.core.errors import DeviceError, UsageError, suggestion
from teachflow.core.journal import about_to_change
from teachflow.core.place import CPUPlace, CUDAPlace, Place
from teachflow.core.session import last_seed, on_reset, on_seed
from teachflow_kernels.creation import Stream

_HINTS = ["trainer_count", "log_period", "dot_period", "use_mkldnn", "cudnn_conv_workspace_in_mb"]


class _Flags:
    def __init__(self) -> None:
        self.stream = Stream()
        self.reset()

    def reset(self) -> None:
        self.place: Place = CPUPlace()
        self.follow(last_seed())

    def follow(self, seed: int | None) -> None:
        about_to_change(self.stream, "state")
        self.stream.restart(1 if seed is None else seed)  # unseeded, v2 still repeats itself


flags = _Flags()
on_reset.append(flags.reset)
on_seed.append(flags.follow)


def init(*, use_gpu: bool = False, gpu_id: int = 0, seed: int | None = None, **hints: Any) -> None:
    """Choose the device. A `seed` fixes initial values and dropout, and 0 makes them vary."""
    for name in hints:
        if name not in _HINTS:
            raise UsageError(
                f"teachflow's paddle.init does not support {name}.",
                suggestion(name, ["use_gpu", "gpu_id", "seed", *_HINTS]) or "Leave it out.",
            )
    if seed is not None and (not isinstance(seed, int) or seed < 0):
        raise UsageError(f"A seed is a whole number, 0 or more, not {seed!r:.40}.")
    try:
        flags.place = CUDAPlace(gpu_id) if use_gpu else CPUPlace()
    except DeviceError as error:
        error.fix = error.fix.replace("CPUPlace()", "use_gpu=False")
        raise
    if seed is not None:
        about_to_change(flags.stream, "state")
        flags.stream.restart(seed or None)
