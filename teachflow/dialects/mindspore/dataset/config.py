"""The settings of datasets, and the seeded streams behind their random orders and transforms."""

import secrets
import sys
from weakref import WeakKeyDictionary

from teachflow.core.arguments import whole_number
from teachflow.core.journal import about_to_change, change
from teachflow.core.session import last_seed, on_reset, on_seed
from teachflow.dialects.mindspore._names import publish
from teachflow_kernels.creation import Stream

__all__ = [
    "get_num_parallel_workers", "get_prefetch_size", "get_seed", "set_num_parallel_workers",
    "set_prefetch_size", "set_seed",
]  # fmt: skip

_UNSEEDED = 5489  # what MindSpore answers before any seed is set
_DEFAULTS = {"workers": 8, "prefetch": 16}
_settings = dict(_DEFAULTS)
_seed = last_seed()
_streams: WeakKeyDictionary[Stream, int] = WeakKeyDictionary()  # and their seeds while none is set


def _new_stream(unseeded: int | None = None) -> Stream:
    """It goes on from epoch to epoch, and starts again whenever a seed is set."""
    unseeded = secrets.randbits(64) if unseeded is None else unseeded
    stream = Stream(unseeded if _seed is None else _seed)
    _streams[stream] = unseeded
    return stream


_transform_stream = _new_stream()  # shared, so that two random flips do not always agree


def set_seed(seed: int) -> None:
    """Make shuffles and random transforms repeat from run to run."""
    seed = whole_number("seed", seed, least=0)
    _restart(None if seed == _UNSEEDED else seed)


def get_seed() -> int:
    return _UNSEEDED if _seed is None else _seed


def set_num_parallel_workers(num: int) -> None:
    """How many files a TextFileDataset reads in turns. Nothing runs in parallel."""
    _settings["workers"] = whole_number("num", num)


def get_num_parallel_workers() -> int:
    return _settings["workers"]


def set_prefetch_size(size: int) -> None:
    """A hint: reading ahead changes no row."""
    _settings["prefetch"] = whole_number("size", size)


def get_prefetch_size() -> int:
    return _settings["prefetch"]


def _restart(seed: int | None) -> None:
    change(sys.modules[__name__], _seed=seed)
    for stream, unseeded in list(_streams.items()):
        about_to_change(stream, "state")
        stream.restart(unseeded if seed is None else seed)


on_seed.append(_restart)
on_reset.append(lambda: _settings.update(_DEFAULTS))
publish(globals())
