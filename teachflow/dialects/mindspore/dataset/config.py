"""Where do a dataset's random orders and transforms come from? From dice that obey a seed."""

import secrets
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.journal import about_to_change, change
from teachflow.core.session import last_seed, on_reset, on_seed
from teachflow.dialects.mindspore._names import publish

__all__ = [
    "get_num_parallel_workers", "get_prefetch_size", "get_seed", "set_num_parallel_workers",
    "set_prefetch_size", "set_seed",
]  # fmt: skip

_UNSEEDED = 5489  # what MindSpore answers before any seed is set
_DEFAULTS = {"workers": 8, "prefetch": 16}
_settings = dict(_DEFAULTS)


@dataclass(eq=False)
class _Seeding:
    seed: int | None


_seeding = _Seeding(last_seed())


class _Dice:
    """Random numbers that go on from pass to pass, and start again whenever a seed is set."""

    def __init__(self, unseeded: int | None = None) -> None:
        self._unseeded = secrets.randbits(64) if unseeded is None else unseeded
        self._since: _Seeding | None = None

    @property
    def state(self) -> Any:
        return self._since and (self._since, self._generator.bit_generator.state)

    @state.setter
    def state(self, state: Any) -> None:
        self._since = None
        if state:
            self._since, self._generator.bit_generator.state = state

    def rolling(self) -> np.random.Generator:
        about_to_change(self, "state")
        if self._since is not _seeding:
            self._since, seed = _seeding, _seeding.seed
            self._generator = np.random.default_rng(self._unseeded if seed is None else seed)
        return self._generator

    def new_seed(self) -> int:
        return int(self.rolling().integers(2**63))


_transform_dice = _Dice()  # shared, so that two random flips do not always fall the same way


def set_seed(seed: int) -> None:
    """Make shuffles and random transforms repeat from run to run."""
    seed = whole_number("seed", seed, least=0)
    _restart(None if seed == _UNSEEDED else seed)


def get_seed() -> int:
    return _UNSEEDED if _seeding.seed is None else _seeding.seed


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
    change(sys.modules[__name__], _seeding=_Seeding(seed))


on_seed.append(_restart)
on_reset.append(lambda: _settings.update(_DEFAULTS))
publish(globals())
